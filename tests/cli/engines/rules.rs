//! Random queries in the shapes that ordinary rules have, where little can be shared.

use rand::RngExt;

use super::events::STREAMS;
use super::queries::Queries;

/// A condition on the candidate event, which may read the first event and the one before.
fn condition(it: &mut Queries, own: &str) -> String {
    let tests = [
        "v > prev(v)",
        "v * 2 <= e0.v + 3",
        "s != e0.s",
        "x >= prev(x)",
        "b = e0.b",
        "k = e0.k OR v > 10",
        "coalesce(e0.k, 9) > k",
        "prev(k) IS NULL OR v < 0",
        "e0.v > -10",
        "abs(v - e0.v) < 12",
        "count(@) < 2",
        "coalesce(avg(@.v), 0) < v",
        "v > 0",
        "k < 2",
    ];
    it.maybe(0.8, |it| format!("[{}]", it.list(2, " AND ", |it| it.pick(&tests).replace('@', own))))
}

pub fn pattern(it: &mut Queries) -> String {
    let mut steps = format!("A e0{}[{}]", it.pick(&["", "", "", "{1,2}"]), it.test(""));
    let last = it.0.random_range(1..=3);
    for step in 1..=last {
        let [stream, other] = [(); 2].map(|()| it.pick(&STREAMS[..2]));
        let link = it.pick(&["", "", "", "STRICT ", "ANY "]);
        let repeat = it.pick(&["", "", "", "+", "*", "?", "{2}", "{2,} STRICT", "(AND)", "(OR)"]);
        if !matches!(repeat, "*" | "?") {
            steps += &it.maybe(0.15, |_| format!(" -> NOT C g{step}[v > e0.v]"));
        }
        let condition = condition(it, &format!("e{step}"));
        steps += &match repeat.strip_prefix('(').and_then(|word| word.strip_suffix(')')) {
            Some(word) => format!(" -> {link}({stream} e{step}{condition} {word} {other} f{step})"),
            None => format!(" -> {link}{stream} e{step}{repeat}{condition}"),
        };
    }
    let within = it.pick(&["12ns", "12ns", "5 EVENTS"]);
    let ends_in_not = within == "12ns" && it.0.random_bool(0.3);
    let (absent, after) = if ends_in_not {
        (" -> NOT C absent[v < e0.v]", "")
    } else {
        ("", it.pick(&["", "", "CONSUME", "SKIP", "ONCE", "STOP"]))
    };
    let after = if after.is_empty() { String::new() } else { format!("AFTER MATCH {after}") };
    let partition = it.pick(&["", "", "PARTITION BY b", "PARTITION BY u", "PARTITION BY s, b"]);
    let keep = it.pick(&["", "", "KEEP FIRST", "KEEP LAST"]);
    let shown = format!("e{}", it.0.random_range(0..=last));
    let target = it.maybe(0.3, |_| format!("TARGET {shown}"));
    let filter = it.maybe(0.3, |it| format!("WHERE {}", it.test(&format!("{shown}."))));
    let aggregate = it.pick(&["count(@)", "sum(@.v)", "max(@.s)", "count(DISTINCT @.k)"]);
    format!(
        "SELECT e0.n AS id, {}, {} FROM PATTERN {steps}{absent} {partition} WITHIN {within} {keep}
         {after} {target} {filter}",
        it.item(&format!("{shown}.")),
        aggregate.replace('@', &shown),
    )
}

pub fn row_pattern(it: &mut Queries) -> String {
    let patterns = [
        "X Y+ Z",
        "X Y*? Z",
        "(X | Y)+ Z",
        "(X Y?){2,3} Z*",
        "X{2,} (Y | Z){1,2}",
        "PERMUTE(X, Y, Z)",
        "X (Y+ | Z)* X",
    ];
    let tests = [
        "v > PREV(v)",
        "v <= PREV(v, 2) + 5",
        "s != FIRST(s)",
        "x >= X.x",
        "coalesce(LAST(Y.v, 1), 0) < v",
        "sum(v) < 15",
        "count(X.*) < 3",
        "k < 3",
        "b OR MATCH_NUMBER() % 2 = 0",
    ];
    let [x, y, z] = [(); 3].map(|()| it.pick(&tests));
    let pattern = it.pick(&patterns);
    let measure = it.pick(&["Y.s", "CLASSIFIER()", "MATCH_NUMBER()", "max(Z.v) - 1", "PREV(X.x)"]);
    let partition = it.pick(&["", "PARTITION BY b", "PARTITION BY u", "PARTITION BY s, b"]);
    let skip = it.pick(&["PAST LAST ROW", "PAST LAST ROW", "TO NEXT ROW", "TO LAST Y"]);
    let within = it.pick(&["", "WITHIN 15ns", "WITHIN 40ns"]);
    let filter = it.pick(&["", "", "WHERE length > 2 OR id % 2 = 0"]);
    format!(
        "SELECT * FROM A MATCH_RECOGNIZE ({partition}
         MEASURES FIRST(n) AS id, count(*) AS length, {measure} AS measure AFTER MATCH SKIP {skip}
         PATTERN ({pattern}) {within} DEFINE X AS {x}, Y AS {y}, Z AS {z}) {filter}"
    )
}

pub fn window(it: &mut Queries) -> String {
    let aggregates = it.list(3, ", ", |it| {
        let aggregate = it.pick(&[
            "count(DISTINCT s)",
            "count(*)",
            "sum(v)",
            "min(x)",
            "max(s)",
            "last(b)",
            "median(v)",
            "percentile(s, 0.9)",
            "var_samp(v)",
            "min_by(s, v)",
            "max_by(k, x)",
            "ema(abs(v), 0.5)",
        ]);
        format!("{aggregate}{}", it.pick(&["", "", " FILTER (WHERE k < 2)"]))
    });
    let timed = it.pick(&["TUMBLING 30ns", "HOPPING 50ns EVERY 15ns", "HOPPING 7ns EVERY 20ns"]);
    let limit = it.pick(&["LIMIT 1", "LIMIT 3", "LIMIT 2 WITH TIES"]);
    let by = it.pick(&["", "BY b"]);
    let item = it.item("");
    match it.0.random_range(0..5) {
        0 => format!(
            "SELECT n AS id, {item}, row_number(), window_end FROM A WINDOW {timed}
             ORDER BY {} {limit} {by}",
            it.pick(&["k", "k DESC, s", "x DESC"])
        ),
        1 => format!(
            "SELECT row_number() AS id, s, {aggregates} FROM A WINDOW {timed} GROUP BY s, b
             HAVING min(n) % 5 > 0 ORDER BY {} {limit} {by}",
            it.pick(&["count(*) DESC", "max(k), s DESC"])
        ),
        2 => format!("SELECT count(*) AS id, {aggregates} FROM A WINDOW {timed} GROUP BY k"),
        3 => {
            format!("SELECT n AS id, {item} FROM A THROTTLE 9ns {}", it.pick(&["", "BY u", "BY s"]))
        }
        _ => format!(
            "SELECT n AS id, {item}, {aggregates} FROM A WINDOW {} GROUP BY {}",
            it.pick(&["RUNNING", "SLIDING 25ns", "SLIDING 4 EVENTS"]),
            it.pick(&["u", "s"])
        ),
    }
}

pub fn join(it: &mut Queries) -> String {
    let right = it.pick(&["A", "B", "B"]);
    let key = it.pick(&["l.s = r.s", "r.u = l.u", "l.k = r.k AND l.b = r.b", "l.v > r.v + 25"]);
    let rest =
        it.pick(&["", "", " AND l.v < r.v", " AND l.v + r.v > 9", " AND l.b", " AND r.v > 0"]);
    let pairing = match it.pick(&["LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "LEFT LOOKUP", "LOOKUP"])
    {
        lookup if lookup.ends_with("LOOKUP") => format!("{lookup} {right} r ON {key}{rest}"),
        join => format!("{join} {right} r ON {key}{rest} WITHIN 12ns"),
    };
    let filter = it.pick(&["", "", "WHERE r.n IS NULL", "WHERE l.v > 0"]);
    format!("SELECT r.n AS id, {}, {} FROM A l {pairing} {filter}", it.item("l."), it.item("r."))
}
