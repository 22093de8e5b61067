use std::collections::BTreeMap;

use crate::workload::{Due, Pace, Tempo, select};

use super::*;

const TICKS: &str = "[stream.T]\nn = 'int'\n[[source]]\nevents = 5\nfields.n = { sequence = 0 }\n";

fn texts(loaded: &Loaded) -> Vec<&str> {
    loaded.workload.network.queries.iter().map(|query| query.text.as_str()).collect()
}

#[test]
fn params_work_in_every_kind_of_key() {
    let text = r#"
        description = "{{ n }} events"
        batch_size = "{{ n // 2 }}"
        max_delay = "{{ n }}ms"
        params = { n = 4, ty = "int", loud = true }
        let.values = "{{ range(n) }}"
        stream.T.x = "{{ ty }}"
        source = [{ events = "{{ n }}", fields.x = { cycle = "{{ values }}" } }]
        query = [{ text = "SELECT {{ loud }}, {{ \"it's\" | quote }} FROM T", emit = "{{ loud }}" }]
        pace = { rate = "{{ n * 10 }}", random = "{{ loud }}", due = "event", duration = "1s" }"#;
    let loaded = load_with(text, &[("n", "6"), ("ty", "float")]);
    let workload = &loaded.workload;
    assert_eq!((workload.description.as_str(), workload.batch_size), ("6 events", 3));
    assert_eq!(loaded.survey.max_delay_ns, 6 * MS);
    assert_eq!(loaded.column(0), "0.0 1.0 2.0 3.0 4.0 5.0");
    assert_eq!(texts(&loaded), ["SELECT true, 'it''s' FROM T"]);
    assert_eq!(Vec::from_iter(workload.params.values()), ["6", "float", "true", "1"]);
    let tempo = Some(Tempo::Rate { per_second: 60.0, random: true });
    let duration_ns = Some(1_000_000_000);
    assert_eq!(workload.pace, Pace { tempo, due: Due::Event, batch_size: None, duration_ns });
}

#[test]
fn a_bad_override_is_refused_with_its_remedy() {
    let text = format!(
        "params = {{ queries = 1, link = 'any' }}\nchoices.link = ['any', 'next']\n{TICKS}"
    );
    for (set, parts) in [
        (("querys", "2"), "no param `querys`; did you mean `queries`?"),
        (("queries", "many"), "takes a number, not `many`"),
        (("link", "nxt"), "`link`: `nxt`; did you mean `next`?"),
    ] {
        assert_refused(try_load(&with(Definition::from_text("w", &text), &[set])), &[parts]);
    }
}

#[test]
fn a_fault_names_its_line_and_remedy() {
    for (line, parts) in [
        ("max_dealy = '1s'", ["w.toml:1:1", "did you mean `max_delay`?"]),
        ("max_delay = 5", ["w.toml:1:1", "not a duration"]),
        ("max_delay = 5s", ["w.toml:1:", "in quotes"]),
        ("description = “x”", ["w.toml:1:", "curly quotes"]),
        ("description = \"C:\\Users\"", ["w.toml:1:", "single quotes"]),
        ("batch_size = 0", ["w.toml:1:1", "from 1 to 10000000, not `0`"]),
        (
            "params.n = 1\nbatch_size = '{{ m }}'",
            ["w.toml:2:1", "unknown param `m`; did you mean `n`?"],
        ),
        ("pace = { rate = 1, speed = 2 }", ["w.toml:1:20", "exclude each other"]),
        ("query = [{ text = 'SELECT m FROM T' }]", ["w.toml:1:12", "query `q0`"]),
        (
            "query = [{ text = 'SELECT n FROM T', start = '2s', stop = '1s' }]",
            [":1:52", "after `start`"],
        ),
    ] {
        refuses(&format!("{line}\n{TICKS}"), &parts);
    }
}

#[test]
fn a_drawn_query_depends_on_the_seed_and_not_on_the_count() {
    let text = format!(
        "params.n = 3\n{TICKS}[[query]]\nname = 'big'\ncount = '{{{{ n }}}}'\n\
         text = 'SELECT {{{{ i }}}} FROM T WHERE n > {{{{ randint(0, 1000000) }}}}'\n\
         [[query]]\nwhen = '{{{{ n > 100 }}}}'\ntext = 'SELECT n FROM T'"
    );
    let (few, many) = (load(&text), load_with(&text, &[("n", "5")]));
    assert_eq!(texts(&few), texts(&many)[..3]);
    assert_eq!(many.workload.network.queries.last().unwrap().name, "big4");
    assert_ne!(texts(&few), texts(&load_with(&text, &[("seed", "4294967295")])));
}

#[test]
fn a_workload_beyond_a_limit_is_refused() {
    let query = |keys: &str| format!("{TICKS}[[query]]\n{keys}");
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    refuses(&query(&format!("text = '{endless}'")), &["more than 2000000 steps"]);
    refuses(&query("text = 'SELECT n FROM T'\ncount = 1e9"), &["from 0 to 200000"]);
    refuses(&query("text = '{{ \"x\" * 9000000 }}'\ncount = 999"), &["over 256 MiB"]);
    refuses(&query("text = '{% include \"w.toml\" %}'"), &["cannot include"]);
    refuses(&TICKS.replace("events = 5", "duration = '999d'"), &["at most 10000000000 events"]);
    refuses(&format!("let.x = {}{}", "[".repeat(9_999), "]".repeat(9_999)), &["w.toml:1:"]);
    refuses(
        &format!("let.x = '{{{{ {}{} }}}}'", "[".repeat(40), "]".repeat(40)),
        &["nested over 32"],
    );
}

#[test]
fn no_template_overflows_the_stack() {
    let workload = |template: &str| format!("let.x = '''{template}'''\n{TICKS}");
    let chain = |link: &str, count| format!("{{{{ 1{} }}}}", link.repeat(count));
    assert_eq!(load(&workload(&chain("+1", 8_000))).events.len(), 5);
    refuses(&workload(&chain("+1", 100_000)), &["at most 16 KiB"]);
    let nest = format!("{{% set x = {}x{} %}}", "[".repeat(40), "]".repeat(40));
    let printed = format!("{{% set x = 1 %}}{}{{{{ x | string }}}}", nest.repeat(170));
    assert_eq!(load(&workload(&printed)).events.len(), 5);
    refuses(&workload("{% set n = namespace() %}{% set n.x = n %}{{ n }}"), &["namespace"]);
    refuses(&workload("{%- macro m() %}{{ m() }}{% endmacro %}"), &["no macros"]);
    refuses(&workload("{% for a in [1] recursive -%}{{ loop([a]) }}{% endfor %}"), &["no macros"]);
}

#[test]
fn times_that_a_chain_of_spans_would_overflow_are_refused() {
    let first =
        format!("{TICKS}[[query]]\ntext = 'SELECT max(n) AS n FROM T WINDOW TUMBLING 60000d'\n");
    assert_eq!(load(&first).events.len(), 5);
    let second = "[[query]]\ntext = 'SELECT max(n) FROM q0 WINDOW TUMBLING 60000d'";
    refuses(&(first + second), &["must fit in 64 bits"]);
}

#[test]
fn a_workload_saved_by_windows_is_the_same_workload() {
    let text = format!("description = 'Café'\n{TICKS}").replace('\n', "\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = text.chars().map(|c| c as u8).collect();
    let scratch = Folder::new();
    let path = scratch.write("w.toml", latin).path("w.toml");
    assert_refused(select(path.to_str().unwrap()), &["w.toml, line 1", "save the file as UTF-8"]);
    for bytes in [utf16, format!("\u{feff}{text}").into_bytes()] {
        let scratch = Folder::new();
        let path = scratch.write("w.toml", bytes).path("w.toml");
        let loaded = try_load(&select(path.to_str().unwrap()).unwrap()[0].definition).unwrap();
        assert_eq!((loaded.workload.description.as_str(), loaded.events.len()), ("Café", 5));
    }
}

const FROM_A_PARAM: &str =
    "params.file = 'e.csv'\n[stream.T]\nn = 'int'\n[[source]]\nfile = '{{ file }}'\nrate = 1";

#[test]
fn a_stored_workload_opens_only_the_files_stored_with_it() {
    let scratch = Folder::new();
    scratch.write("stored", "n\n11").write("other.csv", "n\n22");
    let mut definition = Definition::from_text("w", FROM_A_PARAM);
    definition.files = Some(BTreeMap::from([("e.csv".to_string(), scratch.path("stored"))]));
    let loaded = try_load(&definition).unwrap();
    assert_eq!(loaded.column(0), "11");
    assert_eq!(loaded.workload.files(), [("e.csv".to_string(), scratch.path("stored"))]);
    let other = with(definition, &[("file", scratch.path("other.csv").to_str().unwrap())]);
    assert_refused(try_load(&other), &["not among those stored"]);
}

#[test]
fn a_file_that_changes_after_the_survey_is_not_read_again() {
    let scratch = Folder::new();
    let path = scratch.write("e.csv", "n\n1\n2").path("e.csv");
    let definition =
        with(Definition::from_text("w", FROM_A_PARAM), &[("file", path.to_str().unwrap())]);
    let Loaded { workload, survey, .. } = try_load(&definition).unwrap();
    scratch.write("e.csv", "n\n1");
    assert_eq!(workload.events(&survey).map(Result::unwrap).count(), 2);
}

#[test]
fn a_float_param_stays_a_float_when_it_is_set() {
    let text =
        format!("params.by = 2.0\n{TICKS}[[query]]\ntext = 'SELECT n / {{{{ by }}}} FROM T'");
    assert_eq!(texts(&load_with(&text, &[("by", "2")])), ["SELECT n / 2.0 FROM T"]);
    refuses(&text.replace("2.0", "nan"), &["w.toml:1:", "finite number"]);
}

#[test]
fn a_workload_that_draws_in_any_way_has_a_seed() {
    let rows = "stream.T.n = 'int'\nsource = [{ rate = 1, csv = \"n\\n1\" }]";
    for text in [
        format!("{rows}\nlet.x = '{{{{ randint (1, 2) }}}}'"),
        format!("{rows}\nlet.x = '{{% set draw = randint %}}{{{{ draw(1, 2) }}}}'"),
        "stream.T.n = 'int'\nlet.s = { events = 1, fields.n = [1, 2] }\nsource.phase = '{{ s }}'"
            .into(),
    ] {
        assert_eq!(Definition::from_text("w", &text).param_names().unwrap(), ["seed"], "{text}");
    }
    assert!(load(rows).workload.params.is_empty());
}

#[test]
fn only_inline_events_are_spared_from_templates() {
    let text = "stream.T.csv = 'int'\nlet.jsonl = '{{ 1 + 1 }}'\n[[source]]\nevents = 1\n\
                fields.csv = '{{ jsonl }}'";
    assert_eq!(load(text).column(0), "2");
}

#[test]
fn a_template_with_no_sound_meaning_is_refused() {
    for (template, part) in [
        ("IN {{ [[1] * 99999] * 99999 }}", "cannot stand in text"),
        ("{{ uniform(5, 1) }}", "needs low <= high"),
        ("{{ normal(0, -1) }}", "a deviation of 0 or more"),
        ("{{ exponential(-1) }}", "a mean of 0 or more"),
        ("{{ 1 | pprint }}", "unknown filter"),
    ] {
        refuses(&format!("let.x = '{template}'\n{TICKS}"), &["w.toml:1:", part]);
    }
}
