use super::error::QueryError;
use super::*;
use crate::model::{Field, Stream, Type, Value};

fn streams() -> Vec<Stream> {
    let stream = |name: &str, fields: &[(&str, Type)]| Stream {
        time_columns: Vec::new(),
        name: name.to_string(),
        fields: fields.iter().map(|&(name, ty)| Field { name: name.to_string(), ty }).collect(),
    };
    let awkward = [
        "value", "first", "start", "last", "count", "events", "target", "from", "end", "case",
        "in", "window", "group", "desc", "distinct", "not", "a \"b\"", "größe",
    ];
    vec![
        stream(
            "A",
            &[("k", Type::String), ("v", Type::Int), ("price", Type::Float), ("ok", Type::Bool)],
        ),
        stream("B", &[("k", Type::Int), ("v", Type::Float)]),
        stream("Order", &awkward.map(|name| (name, Type::Int))),
        stream("Next", &[("v", Type::Int)]),
    ]
}

fn declare(name: &str, text: &str) -> Declaration {
    Declaration { name: name.into(), text: text.into(), emit: true, start_ns: None, stop_ns: None }
}

#[track_caller]
fn checked(text: &str) -> Query {
    let network = check(streams(), &[declare("q", text)]).unwrap_or_else(|error| panic!("{error}"));
    network.queries.into_iter().next().unwrap()
}

fn refusal(queries: &[(&str, &str)]) -> QueryError {
    let declarations: Vec<_> = queries.iter().map(|(name, text)| declare(name, text)).collect();
    check(streams(), &declarations).expect_err(queries[0].1)
}

fn item(expr: &str) -> Expr {
    let Body::Select(branches) = checked(&format!("SELECT {expr} FROM A")).body else {
        unreachable!()
    };
    branches[0].items[0].clone()
}

fn depth(expr: &Expr) -> usize {
    1 + expr.operands().into_iter().map(depth).max().unwrap_or(0)
}

#[test]
fn an_error_points_at_the_place_and_suggests_the_nearest_name() {
    let error =
        refusal(&[("fine", "SELECT * FROM A"), ("big", "SELECT k\nFROM A WHERE pirce > 1")]);
    assert_eq!(error.query, 1);
    assert_eq!(
        error.to_string(),
        "query `big`, line 2, column 14: `A` has no field `pirce`; did you mean `price`?\n  |\n\
         2 | FROM A WHERE pirce > 1 \n  |              ^^^^^"
    );
}

#[test]
fn operators_bind_as_in_sql_and_sugar_is_spelled_out() {
    for (written, meant) in [
        ("1 + v * 2 - 3", "(1 + (v * 2)) - 3"),
        ("-v * 2", "(-v) * 2"),
        ("ok OR NOT v = 1 AND ok", "ok OR ((NOT (v = 1)) AND ok)"),
        ("k || 'x' LIKE 'a%'", "(k || 'x') LIKE 'a%'"),
        ("v BETWEEN 1 AND 2 AND ok", "(v >= 1 AND v <= 2) AND ok"),
        ("v NOT BETWEEN 1 AND 2", "NOT (v >= 1 AND v <= 2)"),
        ("v NOT IN (1)", "NOT (v IN (1))"),
        ("v + 1 is not null", "NOT ((v + 1) IS NULL)"),
        ("CASE WHEN ok THEN 1 END", "CASE WHEN ok THEN 1 ELSE NULL END"),
        ("price > 1", "price > 1.0"),
        ("time - 1.5s -- a comment\n", "event_time(A) - 1500000000"),
    ] {
        assert_eq!(item(written), item(meant), "{written}");
    }
    assert_eq!(item("-9223372036854775808").operation, Operation::Literal(Value::Int(i64::MIN)));
    assert_eq!(item("'it''s'").operation, Operation::Literal(Value::String("it's".into())));
}

#[test]
fn operands_are_made_to_agree_and_null_takes_its_neighbours_type() {
    for expr in ["v + price", "coalesce(NULL, v, price)", "CASE WHEN NULL THEN v ELSE 0.5 END"] {
        let expr = item(expr);
        assert_eq!(expr.ty, Type::Float);
        assert!(expr.operands().iter().all(|operand| operand.ty != Type::Int), "{expr:?}");
    }
    let union = checked("SELECT NULL AS x, NULL FROM A UNION ALL SELECT k, NULL FROM A");
    let columns: Vec<_> = union.columns.iter().map(|column| (&*column.name, column.ty)).collect();
    assert_eq!(columns, [("x", Type::String), ("", Type::Int)]);
}

#[test]
fn keywords_serve_as_names() {
    for field in &streams()[2].fields {
        let quoted = quote_name(&field.name);
        let bare =
            if field.name == "not" || field.name.contains(' ') { &quoted } else { &field.name };
        for f in [&quoted, bare] {
            for text in [
                format!("SELECT {f}, {f} + 1 AS {f} FROM Order WHERE {f} > 1 AND {f} NOT IN (1)"),
                format!(
                    "SELECT {f}, count({f}) FROM Order o WINDOW TUMBLING 1s GROUP BY {f} ORDER BY {f} DESC LIMIT 1"
                ),
                format!(
                    "SELECT o.{f} FROM PATTERN Order o+[{f} > prev({f})] PARTITION BY {f} WITHIN 1s"
                ),
            ] {
                assert_eq!(checked(&text).columns[0].name, field.name);
            }
        }
    }
    checked(
        "SELECT target.v FROM PATTERN Next first -> NEXT Next target -> Next n WITHIN 1s TARGET target",
    );
    checked("SELECT left.v FROM A AS left JOIN B right WITHIN 1s");
}

#[test]
fn each_fault_is_named() {
    for (text, fault) in [
        ("", "expected SELECT, but the query ends"),
        ("SELECT k FORM A", "did you mean FROM?"),
        ("SELECT k, FROM A", "expected an expression, but found `FROM`"),
        ("SELECT k FROM A WERE v > 1", "did you mean WHERE?"),
        ("SELECT k FROM A UNION SELECT k FROM A", "did you mean UNION ALL?"),
        ("SELECT 'a FROM A", "never closed"),
        ("SELECT v == 1 FROM A", "write `=`"),
        ("SELECT 9223372036854775808 FROM A", "64-bit int"),
        ("SELECT 1e999 FROM A", "does not fit a float"),
        ("SELECT k FROM a", "did you mean `A`?"),
        ("SELECT lenght(k) FROM A", "did you mean `length`?"),
        ("SELECT k + 1 FROM A", "needs a number, but this is a string"),
        ("SELECT k FROM A WHERE k = 1", "this is an int, but it meets a string"),
        ("SELECT k FROM A WHERE v", "needs a bool"),
        ("SELECT CASE v WHEN 1 THEN 2 END FROM A", "CASE WHEN x = 1"),
        ("SELECT sum(v) FROM A", "needs a WINDOW"),
        ("SELECT v FROM A UNION ALL SELECT v FROM B", "multiply the int by 1.0"),
        ("SELECT * FROM A UNION ALL SELECT * FROM B", "the first has 4 and this has 2"),
        ("SELECT * FROM A WINDOW SLIDING 1s", "only in a plain select"),
        ("SELECT v FROM A WINDOW SLIDING 1s GROUP BY v + 1", "add it to GROUP BY"),
        ("SELECT sum(max(v)) FROM A WINDOW SLIDING 1s", "inside another"),
        ("SELECT sum(DISTINCT v) FROM A WINDOW SLIDING 1s", "only `count`"),
        ("SELECT sum(v) AS n FROM A WINDOW SLIDING 1s HAVING n > 1", "AS name"),
        ("SELECT window_end FROM A WINDOW SLIDING 1s", "HOPPING or SESSION"),
        ("SELECT 1 FROM A WINDOW SLIDING 1s INCLUSIVE", "found `INCLUSIVE`"),
        ("SELECT 1 FROM A WINDOW SLIDING 5min", "not a duration"),
        ("SELECT 1 FROM A WINDOW SLIDING 0 EVENTS", "from 1 to"),
        ("SELECT 1 FROM A WINDOW TUMBLING 0s", "above 0"),
        ("SELECT 1 FROM A WINDOW HOPPING 1d EVERY 1ns", "more than 1000000 windows"),
        ("SELECT 1 FROM A WINDOW SESSION 1s ORDER BY sum(v) LIMIT 1", "TUMBLING duration"),
        ("SELECT sum(v) FROM A WINDOW TUMBLING 1s ORDER BY 1 LIMIT 1", "column's number"),
        ("SELECT v FROM A JOIN B WITHIN 1s", "as in `A.v`"),
        ("SELECT 1 FROM A JOIN A WITHIN 1s", "its own alias"),
        ("SELECT 1 FROM A LEFT JOIN B WITHIN 1s", "no outer joins"),
        ("SELECT 1 FROM A a LEFT JOIN B b WITHIN 1s", "the only join is the inner one"),
        ("SELECT 1 FROM A a LEFT OUTER JOIN B b WITHIN 1s", "the only join is the inner one"),
        ("SELECT 1 FROM A a INNER JOIN B b WITHIN 1s", "the only join is the inner one"),
        ("SELECT 1 FROM A JOIN B ON TRUE JOIN Next WITHIN 1s", "a join has two sides"),
        ("SELECT 1 FROM A JOIN B WHERE TRUE WITHIN 1s", "order ON, WITHIN, WHERE"),
        ("SELECT DISTINCT k FROM A", "no SELECT DISTINCT"),
        ("SELECT CAST(v AS float) FROM A", "no casts"),
        ("SELECT sum(v) OVER () FROM A", "no OVER"),
        ("SELECT 1 FROM A WHERE v IN (SELECT k FROM B)", "no subqueries"),
        ("SELECT k FROM A GROUP BY k WINDOW TUMBLING 1s", "order WHERE, WINDOW, GROUP BY"),
        ("SELECT 1 FROM PATTERN A a WITHIN 1s PARTITION BY k", "order PARTITION BY, WITHIN"),
        ("SELECT 1 FROM A WHERE k = \"x\"", "a string takes single ones"),
        ("SELECT 1 FROM A JOIN B ON TRUE", "expected WITHIN"),
        ("SELECT v FROM PATTERN A a", "as in `a.v`"),
        ("SELECT 1 FROM PATTERN A -> B b", "an alias after the stream"),
        ("SELECT 1 FROM PATTERN A a* -> B b", "first step cannot be optional"),
        ("SELECT 1 FROM PATTERN NOT A a -> B b", "cannot begin with NOT"),
        ("SELECT 1 FROM PATTERN A a -> NOT A n -> B b?", "after a NOT cannot be optional"),
        ("SELECT 1 FROM PATTERN A a -> ANY NOT A n -> B b", "takes no link"),
        ("SELECT 1 FROM PATTERN A a -> NOT B b WITHIN 3 EVENTS", "needs a deadline"),
        ("SELECT 1 FROM PATTERN A a -> NOT B b WITHIN 1s AFTER MATCH SKIP", "cannot be combined"),
        ("SELECT b.v FROM PATTERN A a -> NOT B b WITHIN 1s", "under NOT"),
        ("SELECT 1 FROM PATTERN (A a+ AND B b)", "takes no quantifier"),
        ("SELECT 1 FROM PATTERN (A a AND B b OR B c)", "expected `[`, AND or `)`"),
        ("SELECT 1 FROM PATTERN (A a AND B b[v > a.v])", "same group"),
        ("SELECT 1 FROM PATTERN A a[v > b.v] -> B b", "later step"),
        ("SELECT 1 FROM PATTERN A a{3,2}", "from 3 to"),
        ("SELECT 1 FROM PATTERN A a -> B b{0}", "from 1 to"),
        ("SELECT 1 FROM PATTERN A a -> B b PARTITION BY k", "needs one type"),
        ("SELECT 1 FROM PATTERN A a -> B b+[prev(k) IS NULL]", "differs in type"),
        ("SELECT prev(v) FROM PATTERN A a+", "only in the condition"),
        ("SELECT count(*) FROM PATTERN A a+", "names an alias"),
        ("SELECT sum(a.v + b.v) FROM PATTERN A a -> B b", "one alias"),
    ] {
        let error = refusal(&[("q", text)]).to_string();
        assert!(error.contains(fault) && error.contains('^'), "{text}\n{error}");
    }
}

#[test]
fn a_query_reads_only_earlier_ones_and_a_cycle_is_shown_with_its_path() {
    let says = |queries: &[(&str, &str)], fault: &str| {
        let error = refusal(queries).to_string();
        assert!(error.contains(fault), "{error}");
    };
    let [p, q, r] = ["SELECT * FROM p", "SELECT * FROM q", "SELECT * FROM r"];
    says(&[("p", q), ("q", r), ("r", p)], "cycle: `p` -> `q` -> `r` -> `p`");
    says(&[("p", p)], "cycle: `p` -> `p`");
    says(&[("p", q), ("q", "SELECT * FROM A")], "declare it earlier than `p`");
    says(
        &[("p", "SELECT * FROM A"), ("p", "SELECT * FROM A")],
        "an earlier query has the same name",
    );
    says(&[("A", "SELECT * FROM B")], "a stream has the same name");
    says(&[("p", "SELECT v, v FROM A"), ("q", "SELECT v FROM p")], "several columns named `v`");
}

#[test]
fn a_short_text_cannot_copy_columns_without_end() {
    let wide = format!("SELECT {} FROM A", ["v"; 5_000].join(","));
    let copies = ["SELECT * FROM wide"; 5_000].join(" UNION ALL ");
    assert!(refusal(&[("wide", &wide), ("q", &copies)]).to_string().contains("list those needed"));
}

#[test]
fn long_chains_and_lists_stay_shallow() {
    let terms: Vec<String> = (0..20_000).map(|n| format!("v = {n}")).collect();
    assert_eq!(depth(&item(&terms.join(" OR "))), 17);
    assert_eq!(depth(&item(&format!("ok IN ({})", terms.join(",")))), 3);
}

#[test]
fn deep_nesting_works_up_to_the_limit_and_is_refused_beyond_it() {
    for (open, close) in [
        ("(", ")"),
        ("abs(", ")"),
        ("- ", ""),
        ("", " + 1"),
        ("coalesce(1, ", ")"),
        ("CASE WHEN ok THEN ", " END"),
    ] {
        let nested = |levels: usize| format!("{}v{}", open.repeat(levels), close.repeat(levels));
        item(&nested(limits::EXPRESSION_DEPTH - 1));
        let error = refusal(&[("q", &format!("SELECT {} FROM A", nested(100_000)))]).to_string();
        assert!(error.contains("nested more than") && error.len() < 1_000, "{error}");
    }
    let doubling = format!("SELECT ok{} FROM A", " BETWEEN ok AND ok".repeat(100));
    assert!(refusal(&[("q", &doubling)]).to_string().contains("BETWEEN is nested"));
}

#[test]
fn mangled_text_is_refused_or_accepted_without_a_panic() {
    let text = "SELECT a.k AS \"é\", count(b) FROM PATTERN A a[k LIKE 'é%'\t] -> ANY A b{1,3} NEXT\r\n\
                [v > prev(v)] -> NOT (A c OR A d) -- é\n WITHIN 1.5e3ms INCLUSIVE\u{1b}";
    let cuts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    for (from, to) in
        cuts.iter().flat_map(|from| cuts.iter().step_by(3).map(move |to| (*from, *to)))
    {
        let mangled = format!("{}{}", &text[..from], &text[to..text.len() - from % 2]);
        if let Err(error) = check(streams(), &[declare("q", &mangled)]) {
            assert!(!error.to_string().contains('\u{1b}'), "{error}");
        }
    }
}
