use super::Split;
use crate::model::{Field, Stream, Type};
use crate::query::{Declaration, check};

/// The queries are called `q0`, `q1` and so on.
fn explained(texts: &[&str]) -> String {
    let stream = |name: &str, fields: [&str; 3]| Stream {
        name: name.into(),
        fields: fields.map(|name| Field { name: name.into(), ty: Type::Int }).into(),
        time_columns: Vec::new(),
    };
    let declarations = texts.iter().enumerate().map(|(id, text)| Declaration {
        name: format!("q{id}"),
        text: text.to_string(),
        emit: true,
        start_ns: None,
        stop_ns: None,
    });
    let streams = vec![stream("A", ["k", "j", "v"]), stream("B", ["v", "id", "k"])];
    let network = check(streams, &declarations.collect::<Vec<_>>()).unwrap();
    Split::of(&network).explain(&network)
}

#[track_caller]
fn assert_key(texts: &[&str], fields: &str) {
    let due = format!("splits by key, since no query relates events that differ in {fields}");
    assert_eq!(explained(texts), due);
}

#[track_caller]
fn assert_unsplit(texts: &[&str], obstacle: &str) {
    let said = explained(texts);
    assert!(said.starts_with("cannot be split") && said.contains(obstacle), "{said}");
}

const BY_K: &str = "SELECT k, count(*) AS n FROM A WINDOW TUMBLING 3 EVENTS GROUP BY k";

#[test]
fn each_kind_of_query_gives_its_key() {
    assert!(explained(&["SELECT v FROM A WHERE k > 1"]).starts_with("splits by event"));
    for text in [
        BY_K,
        "SELECT v FROM A THROTTLE 1s BY v + 1, k",
        "SELECT v FROM A WINDOW TUMBLING 1s ORDER BY v LIMIT 1 BY k",
        "SELECT k FROM A WINDOW TUMBLING 1s GROUP BY j, k ORDER BY sum(v) LIMIT 1 BY k",
        "SELECT * FROM A MATCH_RECOGNIZE (PARTITION BY k MEASURES count(*) AS n PATTERN (X X) \
         DEFINE X AS v > 0)",
    ] {
        assert_key(&[text], "`A.k`");
    }
    let partitioned = "SELECT a.v FROM PATTERN A a -> B b PARTITION BY k WITHIN 5 EVENTS";
    assert_key(&[partitioned], "`A.k` and `B.k`");
    for text in [
        "SELECT a.v FROM A a FULL JOIN B b ON b.id = a.k AND a.v < b.v WITHIN 1s",
        "SELECT a.v FROM A a LOOKUP B b ON a.k = b.id",
        "SELECT a.v FROM PATTERN A a -> B b[id = a.k] -> NOT A c[b.id = k] WITHIN 1s",
    ] {
        assert_key(&[text], "`A.k` and `B.id`");
    }
}

#[test]
fn the_key_is_all_the_fields_that_suit_every_query() {
    let by_both = "SELECT count(*) FROM A WINDOW RUNNING GROUP BY j, k";
    assert_key(&[by_both], "`A.j` and `A.k`");
    assert_key(&[by_both, BY_K], "`A.k`");
    assert_key(&[BY_K, "SELECT count(*) FROM B WINDOW RUNNING GROUP BY v"], "`A.k` and `B.v`");
}

#[test]
fn a_key_is_followed_through_other_queries_only_where_it_is_copied() {
    let reader = "SELECT count(*) FROM q0 WINDOW RUNNING GROUP BY k";
    assert_key(&[BY_K, reader], "`A.k`");
    assert_key(&["SELECT j AS k FROM A UNION ALL SELECT id FROM B", reader], "`A.j` and `B.id`");
    let outer = |item: &str| format!("SELECT {item} FROM A a LEFT JOIN B b ON a.k = b.k WITHIN 1s");
    assert_key(&[&outer("a.k"), reader], "`A.k` and `B.k`");
    for feeder in [
        &outer("b.k"),
        "SELECT k + 1 AS k FROM A",
        "SELECT k FROM A UNION ALL SELECT j FROM A",
        "SELECT b.k FROM PATTERN A a -> B b? -> A c PARTITION BY k WITHIN 1s",
    ] {
        assert_unsplit(&[feeder, reader], "no one field of each stream holds the key of `q1`");
    }
}

#[test]
fn a_query_that_relates_all_events_is_named_with_the_reason() {
    assert_unsplit(&["SELECT sum(v) FROM A WINDOW SLIDING 3 EVENTS"], "no field in GROUP BY");
    assert_unsplit(&["SELECT a.v FROM A a JOIN B b ON a.k = b.k WITHIN 3 EVENTS"], "all keys");
    assert_unsplit(&["SELECT a.v FROM A a JOIN A b ON a.k = b.j WITHIN 1s"], "no one field");
    let top = "SELECT k FROM A WINDOW TUMBLING 1s GROUP BY k ORDER BY sum(v) LIMIT 1";
    assert_unsplit(&[top], "LIMIT");
    for ending in [
        "WITHIN 3 EVENTS",
        "WITHIN 1s USING STRICT",
        "WITHIN 1s KEEP FIRST",
        "WITHIN 1s AFTER MATCH SKIP",
        "-> A c WITHIN 1s",
    ] {
        let text = format!("SELECT a.v FROM PATTERN A a -> B b[k = a.k] {ending}");
        assert_unsplit(&[&text], "`q0` has no PARTITION BY");
    }
}

#[test]
fn queries_with_different_keys_are_split_into_groups_that_read_nothing_of_each_other() {
    let by_j = "SELECT count(*) FROM A WINDOW RUNNING GROUP BY j";
    assert_eq!(
        explained(&[BY_K, by_j, "SELECT n FROM q0"]),
        "splits by query, into at most 2 parts; not by key, since `q1` needs `A.j`, and earlier \
         queries `A.k`"
    );
}
