//! Holds the oracle's row patterns to Trino's. `.ci/full.d/trino` installs that and runs this.

use std::env;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::Deserialize;
use toml::toml;

use super::generator::Generator;
use super::row_pattern::RowPatternDraft;
use crate::conformance::case::{Prepared, TooLarge};
use crate::conformance::dice::Dice;
use crate::model::{QueryResult, Type, Value};
use crate::query::quote_string;
use crate::text::parse_duration_ns;
use crate::verify::difference_between;

/// Trino plans a table of literals slowly, and its search is the same on a short one.
const MOST_EVENTS: usize = 90;
const FIELDS: [(&str, &str); 4] =
    [("n", "bigint"), ("k", "varchar"), ("v", "bigint"), ("x", "double")];

/// `tests/trino/Ask.java`, which answers each line of SQL with a line of JSON.
struct Trino {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Rows(Vec<Vec<Value>>),
    Error(String),
}

impl Trino {
    fn start() -> Trino {
        let program = env::var("CEPBENCH_TEST_TRINO").expect("run this through .ci/full.d/trino");
        let mut process =
            Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Trino { replies: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    fn ask(&mut self, sql: &str) -> Reply {
        writeln!(self.process.stdin.as_mut().unwrap(), "{sql}").unwrap();
        serde_json::from_str(&self.replies.next().expect("Trino has ended").unwrap()).unwrap()
    }
}

impl Drop for Trino {
    fn drop(&mut self) {
        // This closes its input, at whose end it leaves.
        self.process.wait().unwrap();
    }
}

/// The same pattern in Trino's SQL, with the result's time, trigger and target as last columns.
fn sql(mut draft: RowPatternDraft, unit: &str, case: &Prepared) -> String {
    let (id, stream) =
        (0..).zip(&case.network.streams).find(|(_, s)| s.name == draft.stream).unwrap();
    let places = FIELDS.map(|(name, _)| stream.fields.iter().position(|f| f.name == name).unwrap());
    let mut rows = Vec::new();
    for event in case.input.batches().flat_map(|batch| batch.unwrap().events) {
        let cells = places.iter().zip(FIELDS).map(|(&place, (_, ty))| match &event.values[place] {
            Value::Int(number) => format!("{ty} '{number}'"),
            Value::Float(number) => format!("{ty} '{number}'"),
            Value::String(text) => format!("{ty} {}", quote_string(text)),
            _ => format!("CAST(NULL AS {ty})"),
        });
        if event.stream == id {
            let cells = Vec::from_iter(cells).join(", ");
            rows.push(format!("(bigint '{}', bigint '{}', {cells})", event.time_ns, event.id));
        }
    }

    if let Some(span) = draft.within.take() {
        let span_ns = parse_duration_ns(&format!("{span}{unit}")).unwrap();
        for (_, condition) in &mut draft.variables {
            let own = condition.as_deref().unwrap_or("TRUE");
            *condition = Some(format!("({own}) AND ts - FIRST(ts) < {span_ns}"));
        }
    }
    draft.measures.extend(["ts", "id", "FIRST(id)"].map(|text| (text.to_string(), Type::Int)));
    let table =
        format!("WITH {} (ts, id, n, k, v, x) AS (VALUES {})", draft.stream, rows.join(", "));
    format!("{table} {}", draft.text("*", "ts, id", unit))
}

fn result(mut values: Vec<Value>) -> QueryResult {
    let [Value::Int(time_ns), Value::Int(trigger), Value::Int(target)] =
        values.split_off(values.len() - 3)[..]
    else {
        panic!("a match has no rows: {values:?}");
    };
    QueryResult { time_ns, query: 0, trigger: Some(trigger as u64), target: target as u64, values }
}

#[test]
#[ignore = "needs Trino; .ci/full.d/trino runs it"]
fn random_row_patterns_agree_with_trino() {
    let wanted: usize = env::var("CEPBENCH_TEST_PATTERNS").map_or(1000, |n| n.parse().unwrap());
    let mut trino = Trino::start();
    let (mut agreed, mut with_matches, mut matches, mut refused) = (0, 0, 0, 0);
    for seed in 0.. {
        if agreed == wanted {
            break;
        }
        let mut generator = Generator { richness: 0.0, ..Generator::new(Dice::new(seed)) };
        let (mut case, _) = generator.input(format!("trino-{seed}"));
        let draft = generator.row_pattern_draft();
        case.rows.truncate(MOST_EVENTS);
        case.queries.push(toml! { name = "q" text = (draft.text("*", "time", generator.unit)) });
        let prepared = match case.prepare() {
            Err(error) if error.is::<TooLarge>() => continue,
            prepared => prepared.unwrap(),
        };
        // Agreeing on no matches proves less, so only a quarter of those are asked.
        let has_rows = case.rows.iter().any(|row| row.starts_with(&draft.stream));
        if !has_rows || (prepared.due.is_empty() && seed % 4 != 0) {
            continue;
        }

        let given: Vec<QueryResult> = match trino.ask(&sql(draft, generator.unit, &prepared)) {
            Reply::Rows(rows) => rows.into_iter().map(result).collect(),
            // Here a `SKIP TO` that cannot advance goes to the next row, and ints wrap.
            Reply::Error(why)
                if why.contains("AFTER MATCH SKIP failed") || why.contains("overflow") =>
            {
                refused += 1;
                continue;
            }
            Reply::Error(why) => panic!("seed {seed}: {why}\n{}", case.text()),
        };
        if let Some(difference) =
            difference_between(&prepared.network, &prepared.due, &given).unwrap()
        {
            panic!("seed {seed}: Trino's answer differs: {difference}\n{}", case.text());
        }
        agreed += 1;
        with_matches += usize::from(!given.is_empty());
        matches += given.len();
    }
    println!(
        "{agreed} patterns agree, {with_matches} of them with {matches} matches; Trino refused {refused} more"
    );
    assert!(with_matches * 2 > agreed, "only {with_matches} of {agreed} patterns have matches");
}
