use super::{assert_agrees_on_random_events, conform, right_and_results};

#[test]
#[ignore = "needs adapters/build"]
fn a_tree_agrees_with_the_oracle_on_the_selects_that_it_accepts() {
    let [right, results] = right_and_results(&conform("a-tree", 100).exits(0));
    assert!(right >= 80 && results >= 1000, "{right} queries, {results} results");
}

#[test]
#[ignore = "needs adapters/build"]
fn a_tree_is_given_every_form_of_condition_that_it_has() {
    let queries = [
        "SELECT n FROM A",
        "SELECT n FROM A WHERE f",
        "SELECT n FROM A WHERE f = FALSE OR v IS NULL",
        "SELECT n FROM A WHERE k IN ('p', 'Ré', 'it''s') AND v NOT IN (1, -2)",
        "SELECT n FROM A WHERE NOT (x >= 0.25 AND 3 > v)",
        "SELECT n FROM B WHERE x BETWEEN -0.5 AND 1 AND k IS NOT NULL",
        "SELECT n FROM A WHERE x = 0 UNION ALL SELECT n FROM B WHERE w <> 2",
    ];
    assert_agrees_on_random_events("a-tree", 0..12, &queries);
}
