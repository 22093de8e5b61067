use cepbench_sdk::queries::{Attribute, Position, Query, Skip};
use cepbench_sdk::{Event, evaluate, holds};

use super::bindings::{Accumulators, Bindings, MatchScope};
use super::rows::Rows;
use super::rules::Rules;
use super::search::{Context, Outcome, Search};
use crate::operator::Output;

/// The rows of one `PARTITION BY` key, and the search among them.
#[derive(Default)]
pub struct Partition {
    pub rows: Rows,
    matches: i64,
    /// The search from the first row, while it waits for another.
    search: Option<Box<Search>>,
}

/// What all the partitions of a query share.
pub struct Shared {
    pub rules: Rules,
    /// A search that no partition needs now, so that most rows allocate none.
    pub spare: Option<Box<Search>>,
}

impl Partition {
    pub fn is_waiting(&self) -> bool {
        self.search.is_some()
    }

    /// Whether a new partition would behave in the same way.
    pub fn is_blank(&self, rules: &Rules) -> bool {
        self.rows.is_empty() && (self.matches == 0 || !rules.reads_match_number)
    }

    /// Gives every match that is decided, now that no row with a time below `now_ns` is to come.
    /// With none, no row at all is.
    pub fn run(
        &mut self,
        query: &Query,
        Shared { rules, spare }: &mut Shared,
        now_ns: Option<i64>,
        output: &mut Output<'_>,
    ) {
        let search = self.search.take().or_else(|| spare.take());
        let mut search = search.unwrap_or_else(|| Box::new(Search::new(query, rules)));
        while self.rows.available() > 0 {
            let match_number = self.matches + 1;
            let context = Context { query, rules, rows: &self.rows, match_number, now_ns };
            let next_start = match search.run(&context) {
                Outcome::NeedsRow => {
                    self.search = Some(search);
                    return;
                }
                Outcome::NoMatch => 1,
                Outcome::Match => {
                    report(&context, &search.bindings, output);
                    self.matches += 1;
                    resume_offset(rules.pattern.skip, &search.bindings)
                }
            };
            self.rows.skip(next_start, rules.history_rows);
            search.restart(rules, self.rows.available());
        }
        *spare = Some(search);
    }
}

/// Where the next search starts after a match.
fn resume_offset(skip: Skip, bindings: &Bindings) -> usize {
    let offset = match skip {
        Skip::PastLastRow => Some(bindings.length()),
        Skip::ToNextRow => None,
        Skip::ToFirst(variable) => bindings.find(Some(variable), Position::First(0)),
        Skip::ToLast(variable) => bindings.find(Some(variable), Position::Last(0)),
    };
    offset.unwrap_or(1).max(1)
}

/// Gives a match's result, if it passes `WHERE`.
fn report(context: &Context<'_>, bindings: &Bindings, output: &mut Output<'_>) {
    let Context { query, rules: Rules { pattern, .. }, rows, match_number, .. } = *context;
    let mut accumulators = Accumulators::new(query, |_| true);
    if !query.aggregates.is_empty() {
        for (offset, &variable) in bindings.variables.iter().enumerate() {
            accumulators.add(query, variable, rows.bound(offset));
        }
    }
    let accumulators = Some(&accumulators);
    let scope = MatchScope { pattern, rows, bindings, accumulators, match_number };
    let (first, last) = (rows.bound(0), rows.bound(bindings.length() - 1));
    let keys = pattern.partition_by.iter().map(|&field| first.get(Attribute::Field(field)));
    let measures = pattern.measures.iter().map(|&measure| evaluate(&query.nodes, measure, &scope));
    let row = Event::derived(query.id, last.completes(first.stamp.target), keys.chain(measures));
    if holds(&query.nodes, pattern.filter, &row) {
        output.push(query, row.stamp, &pattern.items, &row);
    }
}
