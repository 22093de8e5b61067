use super::error::QueryError;
use super::*;
use crate::model::{Field, Stream, Type, Value};

fn streams() -> Vec<Stream> {
    let stream = |name: &str, fields: &[(&str, Type)]| Stream {
        time_columns: vec!["ts".to_string()],
        name: name.to_string(),
        fields: fields.iter().map(|&(name, ty)| Field { name: name.to_string(), ty }).collect(),
    };
    let awkward = [
        "value", "first", "start", "last", "count", "events", "target", "from", "end", "case",
        "in", "window", "group", "desc", "distinct", "not", "a \"b\"", "größe", "left", "throttle",
        "interval", "filter", "cast", "by", "with", "measures", "define", "one", "running",
        "permute",
    ];
    vec![
        stream(
            "A",
            &[("k", Type::String), ("v", Type::Int), ("price", Type::Float), ("ok", Type::Bool)],
        ),
        stream("B", &[("k", Type::Int), ("v", Type::Float)]),
        stream("Order", &awkward.map(|name| (name, Type::Int))),
        stream("Next", &[("v", Type::Int)]),
        stream("Log", &[("process.args", Type::String)]),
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
                format!("SELECT {f} FROM Order WHERE 1 < {f} THROTTLE 1s BY {f}"),
                format!("SELECT {f} FROM Order WINDOW TUMBLING 1s ORDER BY {f} LIMIT 1 BY {f}"),
                format!(
                    "SELECT * FROM Order MATCH_RECOGNIZE (PARTITION BY {f} MEASURES {f}.{f} AS {f} \
                     AFTER MATCH SKIP TO {f} PATTERN ({f}+ {f}) DEFINE {f} AS 1 < {f})"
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
        ("SELECT v FROM A UNION ALL SELECT v FROM B", "CAST the int AS float"),
        ("SELECT * FROM A UNION ALL SELECT * FROM B", "the first has 4 and this has 2"),
        ("SELECT * FROM A WINDOW SLIDING 1s", "only in a plain select"),
        ("SELECT v FROM A WINDOW TUMBLING 1s GROUP BY v + 1", "add it to GROUP BY"),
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
        ("SELECT 1 FROM A OUTER JOIN B WITHIN 1s", "LEFT, RIGHT or FULL"),
        ("SELECT 1 FROM A a CROSS JOIN B b WITHIN 1s", "JOIN with no ON"),
        ("SELECT 1 FROM A LEFT JOIN B WITHIN 3 EVENTS", "by the clock"),
        ("SELECT 1 FROM A a RIGHT LOOKUP B b ON TRUE", "write LEFT LOOKUP"),
        ("SELECT 1 FROM A JOIN B ON TRUE JOIN Next WITHIN 1s", "a join has two sides"),
        ("SELECT 1 FROM A JOIN B WHERE TRUE WITHIN 1s", "order ON, WITHIN, WHERE"),
        ("SELECT DISTINCT k FROM A", "no SELECT DISTINCT"),
        ("SELECT CAST(price AS string) FROM A", "cannot become a string"),
        ("SELECT CAST(v AS date) FROM A", "expected INT, FLOAT"),
        ("SELECT ok | ok FROM A", "write OR"),
        ("SELECT INTERVAL '1 hour' FROM A", "only a number"),
        ("SELECT INTERVAL '1' MONTH FROM A", "NANOSECOND to DAY"),
        ("SELECT substr(k) FROM A", "takes 2 or 3 arguments, not 1"),
        ("SELECT sqrt(k) FROM A", "`sqrt` needs a number"),
        ("SELECT regexp_like(k, k) FROM A", "cannot be computed"),
        ("SELECT regexp_like(k, '(') FROM A", "is not valid"),
        ("SELECT regexp_like(k, '((a{99}){99}){999}') FROM A", "is not valid"),
        ("SELECT regexp_extract(k, '(a)', 2) FROM A", "of the match, to 1"),
        ("SELECT cidr_match(k, '10.0.0.0/33') FROM A", "no range of addresses"),
        ("SELECT abs(v) FILTER (WHERE ok) FROM A", "only an aggregate"),
        ("SELECT percentile(v, 95) FROM A WINDOW RUNNING", "from 0 to 1"),
        ("SELECT ema(v, 0) FROM A WINDOW RUNNING", "above 0"),
        ("SELECT row_number() FROM A WINDOW TUMBLING 1s", "ORDER BY .. LIMIT"),
        ("SELECT v FROM A WINDOW TUMBLING 1s ORDER BY sum(v) LIMIT 1", "add it to GROUP BY"),
        ("SELECT 1 FROM A WINDOW RUNNING THROTTLE 1s", "ends a plain select"),
        ("SELECT classifier() FROM A", "only in the MEASURES"),
        ("SELECT process.args FROM Log", "write `\"process.args\"`"),
        ("SELECT e.process.args FROM Log e", "`e.\"process.args\"`"),
        ("SELECT 1 FROM PATTERN Log e PARTITION BY process.args", "goes in double quotes"),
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
fn left_is_a_keyword_before_a_join_unless_the_query_shows_it_to_be_an_alias() {
    for (text, outer) in [
        ("SELECT A.v FROM A LEFT JOIN B WITHIN 1s", Some(Outer::Left)),
        ("SELECT A.v FROM A full outer join B WITHIN 1s", Some(Outer::Full)),
        ("SELECT a.v FROM A a RIGHT OUTER JOIN B WITHIN 1s", Some(Outer::Right)),
        ("SELECT A.v FROM A INNER JOIN B WITHIN 1s", None),
        ("SELECT A.v FROM A left LOOKUP B ON ok", Some(Outer::Left)),
        ("SELECT price FROM A LEFT LOOKUP B ON ok", Some(Outer::Left)),
        ("SELECT LEFT.v FROM A LEFT LOOKUP B ON ok", None),
        ("SELECT price FROM A left LOOKUP B right ON ok", None),
        ("SELECT price FROM A right lookup B ON ok", None),
    ] {
        let Body::Join(join) = checked(text).body else { panic!("{text}") };
        assert_eq!(join.outer, outer, "{text}");
    }
}

fn row_pattern(clauses: &str) -> String {
    format!("SELECT * FROM A MATCH_RECOGNIZE ({clauses})")
}

#[test]
fn a_row_patterns_sugar_is_spelled_out() {
    for (written, meant) in [
        (
            "ORDER BY ts ASC MEASURES X.ts AS m PATTERN (X) WITHIN INTERVAL '1.5' MINUTES",
            "MEASURES LAST(X.time, 0) AS m AFTER MATCH SKIP PAST LAST ROW PATTERN (X) WITHIN 90s",
        ),
        (
            "MEASURES PREV(FIRST(X.v + X.price)) AS m, count(X) AS n PATTERN (X{,2} Y??  Z)",
            "MEASURES PREV(FIRST(X.v), 1) + PREV(FIRST(X.price)) AS m, count(X.*) AS n \
             PATTERN (X{0,2} Y{0,1}? Z)",
        ),
        (
            "MEASURES MATCH_ROWTIME() AS m AFTER MATCH SKIP TO Y PATTERN (PERMUTE(X, Y, Z))",
            "MEASURES time AS m AFTER MATCH SKIP TO LAST Y \
             PATTERN (X Y Z | X Z Y | Y X Z | Y Z X | Z X Y | Z Y X)",
        ),
    ] {
        assert_eq!(checked(&row_pattern(written)).body, checked(&row_pattern(meant)).body);
    }
}

#[test]
fn each_fault_in_a_row_pattern_is_named() {
    let deep = format!("MEASURES 1 AS m PATTERN {}X", "(".repeat(100_000));
    let permutations = format!("MEASURES 1 AS m PATTERN (PERMUTE({}))", ["X"; 100].join(","));
    for (clauses, fault) in [
        ("ORDER BY v MEASURES 1 AS m PATTERN (X)", "write `time` or `ts`"),
        ("ORDER BY time DESC MEASURES 1 AS m PATTERN (X)", "always in order of time"),
        ("MEASURES 1 AS m PARTITION BY k PATTERN (X)", "go in the order PARTITION BY"),
        ("MEASURES 1 AS m ALL ROWS PER MATCH PATTERN (X)", "no ALL ROWS"),
        ("MEASURES 1 AS m PATTERN (X* | Y)", "pattern can match no rows"),
        ("MEASURES 1 AS m PATTERN (X (Y?)+)", "group can match no rows"),
        ("MEASURES 1 AS m PATTERN (^X)", "no anchors"),
        ("MEASURES 1 AS m PATTERN (X {- Y -})", "no exclusion"),
        ("MEASURES 1 AS m PATTERN (X Y) SUBSET U = (X, Y)", "no SUBSET"),
        ("MEASURES 1 AS m PATTERN (X) WITHIN 3 EVENTS", "WITHIN a duration"),
        ("MEASURES 1 AS m PATTERN (Up) DEFINE UP AS ok", "did you mean `Up`?"),
        ("MEASURES 1 AS m PATTERN (X) DEFINE X AS ok, X AS ok", "defined twice"),
        ("MEASURES 1 AS m AFTER MATCH SKIP TO Y PATTERN (X)", "not in the PATTERN"),
        ("MEASURES NEXT(v) AS m PATTERN (X)", "no NEXT"),
        ("MEASURES FINAL LAST(v) AS m PATTERN (X)", "leave them out"),
        ("MEASURES LAST(X.v + Y.v) AS m PATTERN (X Y)", "pick one row"),
        ("MEASURES sum(X.v + v) AS m PATTERN (X Y)", "one alias"),
        ("MEASURES LAST(PREV(v)) AS m PATTERN (X)", "go inside PREV"),
        ("MEASURES LAST(1) AS m PATTERN (X)", "reads no row"),
        ("MEASURES LAST(v, -1) AS m PATTERN (X)", "from 0 to 1000"),
        (&deep, "nested more than"),
        (&permutations, "each order of a PERMUTE"),
    ] {
        let error = refusal(&[("q", &row_pattern(clauses))]).to_string();
        assert!(error.contains(fault) && error.contains('^'), "{fault}\n{error}");
    }
}

#[test]
fn only_plain_selects_read_a_row_pattern_at_any_remove() {
    let rows = declare("rows", &row_pattern("MEASURES v AS v PATTERN (X+)"));
    let copy = declare("copy", "SELECT * FROM rows");
    for reader in [
        declare("q", "SELECT count(*) FROM copy WINDOW RUNNING"),
        declare("q", "SELECT v FROM copy THROTTLE 1s"),
        Declaration { stop_ns: Some(1), ..declare("q", "SELECT v FROM copy") },
    ] {
        let error = check(streams(), &[rows.clone(), copy.clone(), reader]).unwrap_err();
        assert_eq!(error.query, 2);
        assert!(error.to_string().contains("comes from a row pattern"), "{error}");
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
        ("round(", ")"),
        ("CAST(", " AS float)"),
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
    mangle(text);
    mangle(&row_pattern(
        "MEASURES count(X.*) FILTER (WHERE ok) AS é, PREV(LAST(v, 1)) AS m AFTER MATCH SKIP TO X \
         PATTERN (PERMUTE(X{,2}?, Y | Z)+) WITHIN INTERVAL '1' DAY DEFINE X AS CAST(k AS bool)",
    ));
}

/// Checks the text with many parts of it cut out or repeated.
fn mangle(text: &str) {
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
