//! The counts of steps move as the measures say.

use super::run;

const FILTER: &str = "counter_filter_steps";
const COMPOSITE: &str = "counter_composite_steps";

fn counts<const N: usize>(
    metric: &str,
    workload: &str,
    params: &[&str],
    options: [&str; N],
) -> [f64; N] {
    let summary = run(workload, params, &options);
    options.map(|each| summary.value(each, metric))
}

/// The values 0 to 9 each have a profile. Value 4 has 9 more, and value 7 has 4 more.
fn one_attribute(events: &str) -> String {
    format!(
        "stream.T.n = 'int'\n[[source]]\nevents = 4000\nfields.n = {events}\n\
         [[query]]\ncount = 23\n\
         text = 'SELECT n FROM T WHERE n = {{{{ i if i < 10 else 4 if i < 19 else 7 }}}}'"
    )
}

#[test]
fn a_search_takes_one_step_for_each_subrange_that_it_tries() {
    // With the gaps at both ends there are 12 subranges, and that of 7 is the ninth.
    let options = ["search=natural", "search=binary", "search=V2", "search=V1", "search=V3"];
    let [natural, binary, v2, v1, v3] = counts(FILTER, &one_attribute("7"), &[], options);
    assert_eq!([natural, binary, v2], [9.0, 3.0, 2.0].map(|steps| 4000.0 * steps));
    // The first 32 events come before the node has learned from any.
    assert_eq!([v1, v3], [9.0, 2.0].map(|first| 32.0 * first + 3968.0));
}

#[test]
fn v3_puts_many_profiles_before_many_events_and_v1_does_not() {
    let events = one_attribute("{ cycle = [9, 9, 9, 4] }");
    let [v1, v3, v2] = counts(FILTER, &events, &[], ["search=V1", "search=V3", "search=V2"]);
    let near = |steps: f64, each: f64| (steps / 4000.0 - each).abs() < 0.1;
    assert!(near(v1, 1.25) && near(v3, 1.75) && near(v2, 7.75), "{v1} {v3} {v2}");
}

#[test]
fn the_adaptive_search_is_linear_only_where_that_pays() {
    let options = ["search=adaptive", "search=binary", "search=V1"];
    let [adaptive, binary, v1] = counts(FILTER, &one_attribute("9"), &[], options);
    assert!(adaptive < 1.1 * v1 && adaptive < 0.5 * binary, "{adaptive} {binary} {v1}");
    let even = one_attribute("{ uniform = [0, 9] }");
    let [adaptive, binary, v1] = counts(FILTER, &even, &[], options);
    assert!(adaptive == binary && v1 > 1.5 * binary, "{adaptive} {binary} {v1}");
}

const ORDERS: [&str; 4] = [
    "search=binary,order=natural",
    "search=binary,order=A1",
    "search=binary,order=A2",
    "search=binary,order=adaptive",
];

/// Profiles cover a tenth of `narrow`'s domain, and nine tenths of `wide`'s.
fn two_attributes(phases: &str) -> String {
    format!(
        "stream.T = {{ wide = 'int', narrow = 'int' }}\n\
         [[source]]\nevents = 6000\nphase = [{phases}]\n\
         fields = {{ wide = {{ uniform = [0, 9] }}, narrow = {{ uniform = [0, 9] }} }}\n\
         [[query]]\ncount = 9\n\
         text = 'SELECT wide FROM T WHERE wide = {{{{ i }}}} AND narrow = 0'"
    )
}

/// Most events lie in the small zero-subdomain of `wide`, and outside the large one of `narrow`.
const SKEWED: &str = "{ fields.wide = { choice = [9, 0], weights = [19, 1] }, \
                        fields.narrow = { choice = [0, 9], weights = [19, 1] } }";

#[test]
fn for_even_events_a1_and_a2_both_test_the_narrow_attribute_first() {
    let [natural, a1, a2, adaptive] =
        counts(FILTER, &two_attributes("{ name = 'even' }"), &[], ORDERS);
    assert!(a1 == a2 && a2 == adaptive && a2 < 0.6 * natural, "{natural} {a1} {a2} {adaptive}");
}

#[test]
fn for_skewed_events_a2_finds_the_order_that_a1_misses() {
    let [natural, a1, a2, _] = counts(FILTER, &two_attributes(SKEWED), &[], ORDERS);
    assert!(a2 == natural && a1 > 1.2 * a2, "{natural} {a1} {a2}");
}

#[test]
fn the_adaptive_order_follows_a_change_of_events() {
    let workload = two_attributes(&format!("{SKEWED}, {{ events = 14000 }}"));
    let [_, _, a2, adaptive] = counts(FILTER, &workload, &[], ORDERS);
    assert!(adaptive < 0.8 * a2, "{adaptive} {a2}");
}

#[test]
fn the_adaptive_order_follows_a_change_of_profiles() {
    let params = ["profiles=200", "events=2000", "remove=true"];
    let [natural, _, a2, adaptive] = counts(FILTER, "amedias/changing", &params, ORDERS);
    assert!(adaptive < 0.9 * a2.min(natural), "{natural} {a2} {adaptive}");
}

const METHODS: [&str; 3] = ["composite=one-step", "composite=two-step", "composite=adaptive"];

#[test]
fn one_step_tests_only_the_sequences_that_wait() {
    let params = ["profiles=200", "events=200", "groups=20"];
    let [one, two, adaptive] = counts(COMPOSITE, "amedias/composite", &params, METHODS);
    // Each profile is opened, marked and closed.
    assert_eq!([one, adaptive], [600.0; 2]);
    // Each is opened, and tested at every closing event up to the one after its own.
    let tests: u32 = (1..=20).map(|group| 10 * (group + 1).min(20)).sum();
    assert_eq!(two, f64::from(200 + tests));
}

#[test]
fn the_adaptive_method_takes_two_steps_while_marks_save_nothing() {
    // In the first phase every step waits when its event comes, and in the second none does.
    let workload = "stream.T.n = 'int'\n[[source]]\nevents = 1000\n\
                    phase = [{ fields.n = { cycle = [0, 1] } }, { fields.n = 1 }]\n\
                    [[query]]\ncount = 5\n\
                    text = 'SELECT a.n FROM PATTERN T a[n = 0] -> T b[n = 1]'";
    let summary = run(workload, &[], &METHODS);
    let [one, two, adaptive] = METHODS.map(|method| summary.value(method, COMPOSITE));
    assert_eq!([one, two], [7500.0, 10_000.0]);
    assert!(adaptive < 5200.0, "{adaptive}");
    assert_eq!(summary.value(METHODS[2], "counter_composite_switches"), 2.0);
}
