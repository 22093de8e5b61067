//! The parts of `ON` that have to be tested pair by pair: in a lookup, which takes the first pair
//! that passes, and in an outer join, which must know whether any does.

use cepbench_sdk::queries::{Expr, Operation, Query};
use cepbench_sdk::{Column, Value};

use crate::expr::raw_leaf;
use crate::feeds::{Feed, Feeds};
use crate::log::Log;
use crate::row_test::{Anchor, Cells, RowTest, single_events};

/// A side, and a place in its log.
type Cell = (usize, usize);

#[derive(Default)]
pub struct On(Option<RowTest<Cell>>);

impl On {
    pub fn new(
        all_feeds: &mut Feeds,
        (feeds, logs): (&[Feed; 2], &mut [Log; 2]),
        query: &Query,
        parts: &[Expr],
    ) -> On {
        let anchor_of = |leaf: &Operation| match leaf {
            Operation::Bound(it) => Some(Anchor { event: it.slot as usize, may_be_missing: false }),
            _ => None,
        };
        let keep = |side: usize, expr| {
            let graph = all_feeds.graph(feeds[side].stream);
            let id = graph.add(&query.nodes, expr, &mut raw_leaf);
            (side, logs[side].require(graph, id))
        };
        On((!parts.is_empty()).then(|| {
            RowTest::new(&query.nodes, parts, &single_events(&query.nodes, anchor_of), keep)
        }))
    }

    /// A test of a left row and a right row of the logs.
    pub fn tester<'a>(&'a self, logs: &'a [Log; 2]) -> impl Fn([u32; 2]) -> bool + 'a {
        let test = self.0.as_ref().map(|test| (test, logs.each_ref().map(Log::views)));
        move |rows| test.as_ref().is_none_or(|(test, columns)| test.holds(&Pair { columns, rows }))
    }
}

struct Pair<'a> {
    columns: &'a [Vec<Column<'a>>; 2],
    rows: [u32; 2],
}

impl Cells<Cell> for Pair<'_> {
    #[inline(always)]
    fn find(&self, (side, place): Cell) -> Option<(&Column<'_>, usize)> {
        Some((&self.columns[side][place], self.rows[side] as usize))
    }

    fn other(&self, _: &Operation) -> Value<'_> {
        unreachable!("a join reads only its two events")
    }
}
