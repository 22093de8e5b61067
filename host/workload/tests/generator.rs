use std::collections::HashMap;

use super::*;

fn workload(events: u32, fields: &[(&str, &str, &str)]) -> String {
    let types: String = fields.iter().map(|(name, ty, _)| format!("{name} = '{ty}'\n")).collect();
    let recipes: String = fields.iter().map(|(name, _, how)| format!("{name} = {how}\n")).collect();
    format!("[stream.T]\n{types}[[source]]\nevents = {events}\n[source.fields]\n{recipes}")
}

fn sample(ty: &str, recipe: &str) -> Vec<f64> {
    load(&workload(20_000, &[("x", ty, recipe)])).numbers(0)
}

fn share(numbers: &[f64], holds: impl Fn(f64) -> bool) -> f64 {
    numbers.iter().filter(|number| holds(**number)).count() as f64 / numbers.len() as f64
}

#[track_caller]
fn assert_near(found: f64, due: f64) {
    assert!((found - due).abs() < 0.012, "{found} is not near {due}");
}

#[test]
fn a_mix_of_one_to_nine_at_a_thousand_a_second_delivers_that() {
    let text =
        "[stream.A]\n[stream.B]\n[[source]]\nrate = 1000\nduration = '30s'\nmix = { A = 1, B = 9 }";
    let survey = load(text).survey;
    assert_eq!((survey.events, super::rate(&survey)), (30_000, 1_000.0));
    assert!(survey.mix["A"].abs_diff(3_000) < 150, "{:?}", survey.mix);
    let exact = load(&text.replace("mix", "cycle")).survey;
    assert_eq!((exact.mix["A"], exact.mix["B"]), (3_000, 27_000));
}

#[test]
fn each_distribution_has_its_shape() {
    let dice = sample("int", "{ uniform = [1, 6] }");
    (1..=6).for_each(|face| assert_near(share(&dice, |x| x == f64::from(face)), 1.0 / 6.0));
    assert_near(share(&sample("float", "{ uniform = [2, 4] }"), |x| x < 2.5), 0.25);
    let normal = sample("float", "{ normal = [100, 5] }");
    assert_near(share(&normal, |x| x < 100.0), 0.5);
    assert_near(share(&normal, |x| (x - 100.0).abs() < 5.0), 0.6827);
    assert_near(share(&sample("float", "{ exponential = 3 }"), |x| x > 3.0), 0.3679);
    let weighted = sample("int", "{ choice = [1, 2, 3], weights = [0.2, 0, 0.6] }");
    assert_near(share(&weighted, |x| x == 1.0), 0.25);
    assert!(!weighted.contains(&2.0));
}

#[test]
fn zipf_ranks_fall_off_by_their_skew() {
    for skew in [0.0, 0.5, 1.0, 2.0] {
        let ranks = sample("int", &format!("{{ zipf = [10, {skew}] }}"));
        let weight = |rank: i32| f64::from(rank).powf(-skew);
        let total: f64 = (1..=10).map(weight).sum();
        (1..=10).for_each(|k| assert_near(share(&ranks, |x| x == f64::from(k)), weight(k) / total));
    }
}

#[test]
fn a_draw_out_of_bounds_is_drawn_again() {
    let half = sample("float", "{ normal = [0, 1], min = 0 }");
    assert!(half.iter().all(|x| *x > 0.0));
    assert_near(share(&half, |x| x < 1.0), 0.6827);
}

#[test]
fn generators_without_chance_give_exactly_their_values() {
    for (ty, recipe, values) in [
        ("int", "{ sequence = 10, step = -3 }", "10 7 4 1 -2"),
        ("int", "{ sequence = 1, max = 3 }", "1 2 3 1 2"),
        ("int", "{ sequence = 1, repeat = 2, times = 10, plus = 1 }", "11 11 21 21 31"),
        ("int", "{ walk = 0, step = 4, max = 10 }", "0 4 8 8 8"),
        ("int", "{ sequence = 9007199254740993 , step = 0 }", &["9007199254740993"; 5].join(" ")),
        ("int", "{ time = 'us' }", "0 1000 2000 3000 4000"),
        ("float", "{ sequence = 0, step = 0.1, decimals = 1 }", "0.0 0.1 0.2 0.3 0.4"),
        (
            "string",
            "{ cycle = ['a', { sequence = 1, format = 'k{}!' }] }",
            r#""a" "k1!" "a" "k2!" "a""#,
        ),
        ("bool", "{ chance = 1, nulls = 1 }", "null null null null null"),
    ] {
        assert_eq!(load(&workload(5, &[("x", ty, recipe)])).column(0), values, "{recipe}");
    }
}

#[test]
fn a_walk_is_kept_for_each_key_and_other_fields_can_follow_it() {
    let loaded = load(&workload(
        2_000,
        &[
            ("key", "int", "[1, 2]"),
            (
                "bid",
                "int",
                "{ walk = { from = 'key', times = 1000 }, step = [-1, 1], per = 'key' }",
            ),
            ("ask", "float", "{ from = 'bid', plus = 0.5 }"),
            ("lot", "int", "{ from = 'key', map = { 1 = 10, 2 = 20 } }"),
        ],
    ));
    let [keys, bids, asks, lots] = [0, 1, 2, 3].map(|field| loaded.numbers(field));
    let mut last = HashMap::new();
    for (place, (key, bid)) in keys.into_iter().zip(bids).enumerate() {
        match last.insert(key as i64, bid) {
            Some(before) => assert_eq!(f64::abs(bid - before), 1.0),
            None => assert_eq!(bid, key * 1_000.0),
        }
        assert_eq!((asks[place], lots[place]), (bid + 0.5, key * 10.0));
    }
}

#[test]
fn a_field_can_follow_the_latest_event_of_another_stream() {
    let text = "[stream]\nA.id = 'int'\nB.of = 'int'\n[[source]]\nevents = 6\ncycle = ['B', 'A', 'B']\n\
                fields = { id = { sequence = 7 }, of = { from = 'A.id' } }";
    assert_eq!(load(text).column(0), "null 7 7 7 8 8");
}

#[test]
fn a_new_field_leaves_the_others_alone() {
    let x = ("x", "float", "{ normal = [0, 1] }");
    let (alone, beside) = (workload(50, &[x]), workload(50, &[("y", "int", "[1, 2]"), x]));
    assert_eq!(load(&alone).column(0), load(&beside).column(1));
}

#[test]
fn an_unsound_generator_is_refused_with_its_remedy() {
    for (ty, recipe, part) in [
        ("int", "{ unifrom = [1, 2] }", "did you mean `uniform`?"),
        ("int", "{ uniform = [2, 1] }", "lowest value first"),
        ("int", "{ normal = 5 }", "[mean, standard deviation]"),
        ("int", "{ choice = [1, 2], weights = [1] }", "1 weights for 2 values"),
        ("int", "{ choice = [1], weights = [0] }", "a share above 0"),
        ("int", "[]", "at least one value"),
        ("int", "['a']", "a whole number, not `a`"),
        ("int", "{ chance = 0.5 }", "cannot give a"),
        ("bool", "{ uniform = [0, 1] }", "cannot give a"),
        ("int", "{ zipf = [0, 1] }", "from 1 to"),
        ("int", "{ from = 'x' }", "fields are made in order"),
        ("int", "{ cycle = [1], step = 2 }", "goes with `sequence` or `walk`"),
    ] {
        refuses(&workload(1, &[("x", ty, recipe)]), &["w.toml:6:", part]);
    }
    refuses("[stream.T]\nx = 'int'\n[[source]]\nevents = 1", &["nothing generates T.x"]);
}

#[test]
fn every_kind_of_draw_gives_the_same_events_on_every_platform() {
    let text = workload(
        2_000,
        &[
            ("a", "float", "{ normal = [0, 1] }"),
            ("b", "float", "{ exponential = 1 }"),
            ("c", "string", "{ zipf = [1000000, 0.9] }"),
            ("d", "float", "{ walk = 0, step = { uniform = [-1, 1] }, nulls = 0.1 }"),
        ],
    );
    let keys = "[[source]]\nrandom = true\nend_rate = 5000\ndelay = { exponential = '1ms' }";
    assert_eq!(
        load(&text.replace("[[source]]", keys)).survey.sha256,
        "33f5b79ee57dfd13724aadc036a3359377471e9c7fe2a3ed5681c8391657e94a"
    );
}
