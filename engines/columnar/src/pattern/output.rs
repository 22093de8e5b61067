use cepbench_sdk::Column;
use cepbench_sdk::queries::{Operation, Pattern, Query};
use reference::expression::conjuncts;

use super::attempts::Attempt;
use super::events::Events;
use super::history::History;
use super::rules::Rules;
use crate::column::NO_ROW;
use crate::feeds::Feeds;
use crate::outlet::Outlet;
use crate::selects::Select;
use crate::sink::Sink;

/// Matches on their way to becoming results.
pub struct Output {
    outlet: Outlet<Leaf>,
    /// The atoms that the results read, each with the matches' rows in its log.
    rows: Vec<(u32, Vec<u32>)>,
}

#[derive(PartialEq)]
enum Leaf {
    /// An entry of [`Output::rows`], and a place among the logged columns.
    Field(usize, usize),
    Aggregate(u32),
}

impl Output {
    pub fn new(feeds: &mut Feeds, events: &mut Events, query: &Query, pattern: &Pattern) -> Output {
        let mut outlet = Outlet::default();
        let mut rows: Vec<(u32, Vec<u32>)> = Vec::new();
        let parts =
            conjuncts(&query.nodes, pattern.filter.filter(|_| pattern.after_match.is_none()));
        outlet.add(&Select::new(query, &parts, &pattern.items), |leaf, value_type| match leaf {
            Operation::Aggregate(place) => Leaf::Aggregate(*place),
            Operation::Bound(bound) => {
                let entry = rows.iter().position(|it| it.0 == bound.slot).unwrap_or_else(|| {
                    rows.push((bound.slot, Vec::new()));
                    rows.len() - 1
                });
                let expr = feeds.leaf(events.stream_of(bound.slot), leaf, value_type);
                Leaf::Field(entry, events.require(feeds, bound.slot, expr))
            }
            _ => unreachable!("a match reads its events and aggregates"),
        });
        Output { outlet, rows }
    }

    pub fn rows(&self) -> usize {
        self.outlet.rows()
    }

    pub fn push(
        &mut self,
        rules: &Rules,
        history: &History,
        found: &Attempt,
        time_ns: i64,
        trigger: u64,
    ) {
        self.outlet.stamp(time_ns, trigger, found.target);
        for (atom, rows) in &mut self.rows {
            rows.push(history.last_of(found.node, *atom).map_or(NO_ROW, |node| node.row));
        }
        for (leaf, vector) in &mut self.outlet.columns {
            if let Leaf::Aggregate(place) = *leaf {
                vector.push(&history.aggregate(rules, found.node, place));
            }
        }
    }

    #[inline(never)]
    pub fn flush(&mut self, columns: &[Column<'_>], sink: &mut Sink<'_>) {
        if self.rows() == 0 {
            return;
        }
        for (leaf, vector) in &mut self.outlet.columns {
            if let Leaf::Field(entry, column) = *leaf {
                vector.gather_or_null(&columns[column], &self.rows[entry].1);
            }
        }
        self.outlet.flush(sink);
        self.rows.iter_mut().for_each(|(_, rows)| rows.clear());
    }
}
