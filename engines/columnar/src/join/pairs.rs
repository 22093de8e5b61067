use cepbench_sdk::queries::{Expr, Operation, Query, ValueType};

use super::{LEFT, RIGHT, Rest};
use crate::column::{ints, words};
use crate::expr::Op;
use crate::feeds::{Feed, Feeds, Inputs};
use crate::log::Log;
use crate::outlet::{CHUNK_ROWS, Outlet};
use crate::selects::Select;
use crate::sink::Sink;

/// The first two columns of each side's log.
const TIME: usize = 0;
const ID: usize = 1;

/// The kept events of both sides, and pairs of them that wait to be handed over.
pub struct Pairs {
    pub feeds: [Feed; 2],
    pub logs: [Log; 2],
    /// For each side, the pairs' rows in its log.
    pub rows: [Vec<u32>; 2],
    is_lookup: bool,
    /// A column is named by its side, and its place in that side's log.
    outlet: Outlet<(usize, usize)>,
}

impl Pairs {
    pub fn new(all_feeds: &mut Feeds, feeds: [Feed; 2], is_lookup: bool) -> Pairs {
        let logs = feeds.each_ref().map(|feed| {
            let (graph, mut log) = (all_feeds.graph(feed.stream), Log::default());
            for op in [Op::Time, Op::Target] {
                let expr = graph.intern(op, ValueType::Int);
                log.require(graph, expr);
            }
            log
        });
        Pairs { feeds, logs, rows: Default::default(), is_lookup, outlet: Outlet::default() }
    }

    pub fn add(&mut self, feeds: &mut Feeds, query: &Query, rest: &Rest, items: &[Expr]) {
        let select = Select { query, parts: &rest.parts, period_ns: [None; 2], items };
        self.outlet.add(&select, |leaf, value_type| {
            let Operation::Bound(bound) = leaf else { unreachable!("a join reads its two events") };
            let side = bound.slot as usize ^ usize::from(rest.is_mirrored);
            let stream = self.feeds[side].stream;
            let expr = feeds.leaf(stream, leaf, value_type);
            (side, self.logs[side].require(feeds.graph(stream), expr))
        });
    }

    pub fn remove(&mut self, query: u32) -> bool {
        self.outlet.selects.remove(query);
        self.outlet.selects.is_empty()
    }

    /// Logs this call's events, and gives the row of the first on each side.
    pub fn append(&mut self, inputs: &Inputs<'_>) -> [usize; 2] {
        [LEFT, RIGHT].map(|side| {
            let first = self.logs[side].rows();
            if let Some((input, selection)) = inputs.of(&self.feeds[side]) {
                self.logs[side].append(&input.values, selection);
            }
            first
        })
    }

    /// Adds the pair of `row` on `side` and `other_row` on the other.
    #[inline]
    pub fn push(&mut self, side: usize, row: usize, other_row: usize, sink: &mut Sink<'_>) {
        self.rows[side].push(row as u32);
        self.rows[1 - side].push(other_row as u32);
        if self.rows[LEFT].len() >= CHUNK_ROWS {
            self.flush(sink);
        }
    }

    #[inline(never)]
    pub fn flush(&mut self, sink: &mut Sink<'_>) {
        let Pairs { logs, rows, outlet, .. } = self;
        if rows[LEFT].is_empty() {
            return;
        }
        let times_ns = logs.each_ref().map(|log| ints(&log.column(TIME)));
        let ids = logs.each_ref().map(|log| words(&log.column(ID)));
        outlet.times_ns.resize(rows[LEFT].len(), 0);
        outlet.triggers.resize(rows[LEFT].len(), 0);
        outlet.targets.resize(rows[LEFT].len(), 0);
        let stamps = outlet.times_ns.iter_mut().zip(&mut outlet.triggers).zip(&mut outlet.targets);
        for (((time_ns, trigger), target), (&left, &right)) in
            stamps.zip(rows[LEFT].iter().zip(&rows[RIGHT]))
        {
            let left = (times_ns[LEFT][left as usize], ids[LEFT][left as usize]);
            let right = (times_ns[RIGHT][right as usize], ids[RIGHT][right as usize]);
            let left_is_later = (left.0 > right.0) | ((left.0 == right.0) & (left.1 > right.1));
            *time_ns = left.0.max(right.0);
            *trigger = if left_is_later { left.1 } else { right.1 };
            *target = if left_is_later & !self.is_lookup { right.1 } else { left.1 };
        }
        for ((side, place), vector) in &mut outlet.columns {
            vector.gather(&logs[*side].column(*place), &rows[*side]);
        }
        outlet.flush(sink);
        rows.iter_mut().for_each(Vec::clear);
    }
}
