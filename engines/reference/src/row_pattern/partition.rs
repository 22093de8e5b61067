use cepbench_sdk::queries::{Attribute, Position, Query, RowPattern, Skip};
use serde::{Deserialize, Serialize};

use super::bindings::{Accumulators, Bindings};
use super::rows::Rows;
use super::rules::Rules;
use super::scope::{MatchScope, RowReader, RowScope, Screening};
use super::search::{Context, Outcome, Search};

/// What all the partitions of a query share.
pub struct Shared {
    rules: Rules,
    /// A search that no partition needs now, so that most rows allocate none.
    spare: Option<Box<Search>>,
}

impl Shared {
    pub fn new(query: &Query, pattern: &RowPattern) -> Shared {
        Shared { rules: Rules::new(query, pattern), spare: None }
    }

    /// What the search itself reads of rows, besides the arguments of aggregates.
    pub fn attributes_read(&self, query: &Query) -> Vec<Attribute> {
        let mut attributes = self.rules.endings.attributes(&query.nodes);
        attributes.extend(self.rules.remembered.iter().map(|navigation| navigation.attribute));
        attributes
    }
}

/// The rows of one `PARTITION BY` key, and the search among them.
#[derive(Serialize, Deserialize)]
pub struct Partition<R> {
    pub rows: Rows<R>,
    matches: i64,
    /// The search from the first row, while it waits for another. A snapshot leaves it out, since a
    /// new search over the same rows comes to the same point.
    #[serde(skip)]
    search: Option<Box<Search>>,
}

impl<R> Default for Partition<R> {
    fn default() -> Self {
        Partition { rows: Rows::default(), matches: 0, search: None }
    }
}

impl<R> Partition<R> {
    /// Whether a new partition would behave in the same way.
    pub fn is_blank(&self, shared: &Shared) -> bool {
        self.rows.is_empty() && (self.matches == 0 || !shared.rules.reads_match_number)
    }

    /// Reports every match that is decided, now that no row with a time below `now_ns` is to come.
    /// With none, no row at all is.
    pub fn run<Reader: RowReader<Row = R>>(
        &mut self,
        query: &Query,
        Shared { rules, spare }: &mut Shared,
        reader: &Reader,
        now_ns: Option<i64>,
        report: &mut impl FnMut(&MatchScope<'_, Reader>),
    ) {
        let search = self.search.take().or_else(|| spare.take());
        let mut search = search.unwrap_or_else(|| Box::new(Search::new(query, rules)));
        while self.rows.available() > 0 {
            if search.bindings.length() == 0 {
                match reader.screen(&self.rows, now_ns) {
                    Screening::Search => {}
                    Screening::Skip(starts) => {
                        self.rows.skip(starts, rules.history_rows);
                        search.restart(rules, self.rows.available());
                        continue;
                    }
                    Screening::Wait => {
                        search.restart(rules, 0);
                        break;
                    }
                }
            }
            let match_number = self.matches + 1;
            let context = Context { reader, query, rules, rows: &self.rows, match_number, now_ns };
            let next_start = match search.run(&context) {
                Outcome::NeedsRow => {
                    self.search = Some(search);
                    return;
                }
                Outcome::NoMatch => 1,
                Outcome::Match => {
                    let accumulators = accumulate(&context, &search.bindings);
                    report(&context.scope(&search.bindings, Some(&accumulators)));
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

/// All of the query's aggregates over a match.
fn accumulate(context: &Context<'_, impl RowReader>, bindings: &Bindings) -> Accumulators {
    let mut accumulators = Accumulators::new(context.query, |_| true);
    if !context.query.aggregates.is_empty() {
        for (offset, &variable) in bindings.variables.iter().enumerate() {
            let row = RowScope(context.reader, context.rows.bound(offset));
            accumulators.add(context.query, variable, &row);
        }
    }
    accumulators
}
