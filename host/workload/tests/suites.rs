use super::*;
use crate::workload::{Selection, select};

fn unfold(scratch: &Folder, suite: &str) -> Result<Vec<Selection>> {
    select(scratch.write("s/suite.toml", suite).path("s/suite.toml").to_str().unwrap())
}

#[test]
fn an_outer_suite_overrides_the_suites_that_it_lists() {
    let suite =
        "[[entry]]\nworkload = 'quick'\nname = 'deep'\nset.queries = 7\nsweep.depth = [3, 4]";
    let selections = unfold(&Folder::new(), suite).unwrap();
    let [filter, _, pattern, _] = &selections[..] else { panic!("{selections:?}") };
    assert_eq!(filter.definition.name, "deep/cepben/filter");
    assert_eq!(
        (&*filter.definition.set["queries"], &*filter.definition.set["events"]),
        ("7", "400000")
    );
    assert_eq!(filter.sweep, []);
    assert_eq!(pattern.sweep, [("depth".to_string(), vec!["3".to_string(), "4".to_string()])]);
}

#[test]
fn paths_in_a_suite_are_from_its_folder() {
    let scratch = Folder::new();
    let workload =
        "params.file = ''\n[stream.T]\nn = 'int'\n[[source]]\nfile = '{{ file }}'\nrate = 1";
    scratch.write("s/w/w.toml", workload).write("s/e.csv", "n\n5");
    let selections =
        unfold(&scratch, "[[entry]]\nworkload = 'w/w.toml'\nset.file = 'e.csv'").unwrap();
    assert_eq!(try_load(&selections[0].definition).unwrap().column(0), "5");
}

#[test]
fn an_unsound_suite_is_refused_with_its_remedy() {
    let filter = "[[entry]]\nworkload = 'cepben/filter'\n";
    for (suite, parts) in [
        (format!("{filter}{filter}set.queries = 1"), [":3:", "a `name` of its own"]),
        (format!("{filter}set.querys = 1"), [":3:", "did you mean `queries`?"]),
        (format!("{filter}sweep.queries = []"), [":3:", "needs values"]),
        (filter.replace("filter", "filtre"), [":2:", "did you mean `cepben/filter`?"]),
        (filter.replace("cepben/filter", "suite.toml"), ["suite.toml -> ", "without end"]),
    ] {
        assert_refused(unfold(&Folder::new(), &suite), &parts);
    }
}
