//! Remedies for what people write from their habits in SQL.

use crate::query::lexer::Token;

const CLAUSES: [&str; 13] = [
    "ON",
    "WHERE",
    "WINDOW",
    "GROUP",
    "HAVING",
    "ORDER",
    "PARTITION",
    "WITHIN",
    "USING",
    "KEEP",
    "AFTER",
    "TARGET",
    "THROTTLE",
];

/// For a parser that took `before`, and cannot go on with `rest`.
pub(super) fn remedy(before: &[Token], rest: &[Token]) -> Option<&'static str> {
    let is_among = |token: &Token, words: &[&str]| words.iter().any(|word| token.is(word));
    let is_next = |words: &[&str]| rest.first().is_some_and(|token| is_among(token, words));
    let has = |[first, second]: [&str; 2], tokens: &[Token]| {
        tokens.windows(2).any(|pair| pair[0].is(first) && pair[1].is(second))
    };
    let around: Vec<Token> = before[before.len().saturating_sub(2)..]
        .iter()
        .chain(rest.iter().take(4))
        .copied()
        .collect();
    let is_join = before.iter().any(|token| is_among(token, &["JOIN", "LOOKUP"]));
    let is_row_pattern = has(["MATCH_RECOGNIZE", "("], before);
    let follows = |words: &[&str]| before.last().is_some_and(|token| is_among(token, words));

    Some(if has(["CROSS", "JOIN"], &around) {
        "there is no CROSS JOIN; write JOIN with no ON"
    } else if is_next(&["."]) {
        "a name that holds a dot goes in double quotes, as in `\"process.args\"` or `e.\"process.args\"`"
    } else if is_next(&["|"]) && !is_row_pattern {
        "write OR, or `||` to join strings"
    } else if is_row_pattern && follows(&["RUNNING", "FINAL"]) {
        "with one row for each match, RUNNING and FINAL change nothing; leave them out"
    } else if has(["SELECT", "DISTINCT"], &around) {
        "there is no SELECT DISTINCT; use a WINDOW with GROUP BY"
    } else if has(["(", "SELECT"], &around) {
        "there are no subqueries; declare another query, and read it by its name"
    } else if is_next(&["OVER"]) {
        "there is no OVER; write WINDOW after FROM and WHERE"
    } else if is_next(&["JOIN"]) && is_join {
        "a join has two sides; for a third, join this query's results in another"
    } else if !is_next(&CLAUSES) {
        return None;
    } else if is_row_pattern {
        "a row pattern's clauses go in the order PARTITION BY, ORDER BY, MEASURES, ONE ROW PER MATCH, \
         AFTER MATCH SKIP, PATTERN, WITHIN, DEFINE, and only WHERE follows its bracket"
    } else if is_next(&["THROTTLE"]) {
        "THROTTLE ends a plain select; to throttle these results, read them in another query"
    } else if has(["FROM", "PATTERN"], before) {
        "a pattern's clauses go in the order PARTITION BY, WITHIN, USING, KEEP, AFTER MATCH, TARGET, WHERE"
    } else if is_join {
        "a join's clauses go in the order ON, WITHIN, WHERE"
    } else {
        "clauses go in the order WHERE, WINDOW, GROUP BY, HAVING, ORDER BY, and the last three need WINDOW"
    })
}
