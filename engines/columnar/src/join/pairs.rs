use std::ops::Range;

use cepbench_sdk::NO_TRIGGER;
use cepbench_sdk::queries::{Expr, Operation, Query, Source, ValueType};
use reference::{LEFT, RIGHT};

use super::on::On;
use super::plan::{Method, Plan, Rest};
use crate::archive::Archive;
use crate::column::{NO_ROW, ints, words};
use crate::expr::Op;
use crate::feeds::{Feed, Feeds, Inputs};
use crate::log::Log;
use crate::outlet::{CHUNK_ROWS, Outlet};
use crate::selects::Select;
use crate::sink::Sink;

/// The first two columns of each side's log.
const TIME: usize = 0;
const TARGET: usize = 1;

/// The kept events of both sides, and pairs of them that wait to be handed over.
pub struct Pairs {
    pub feeds: [Feed; 2],
    pub logs: [Log; 2],
    /// For each side, the pairs' rows in its log.
    pub rows: [Vec<u32>; 2],
    pub on: On,
    pub is_outer: [bool; 2],
    is_lookup: bool,
    /// The logs' columns for an event's trigger, and for what orders the events of one time. With
    /// raw events only, their ids are both, and their targets too.
    trigger_column: usize,
    order_column: usize,
    /// In an outer join: for each side and row, whether it has been in a pair.
    is_paired: [Vec<bool>; 2],
    /// A column is named by its side, and its place in that side's log.
    outlet: Outlet<(usize, usize)>,
}

impl Pairs {
    pub fn new(feeds: &mut Feeds, plan: &Plan) -> Pairs {
        let is_raw = plan.feeds.iter().all(|it| matches!(feeds.source(it.stream), Source::Raw(_)));
        let ops = [Op::Time, Op::Target, Op::Trigger, Op::Place];
        let logs = plan.feeds.each_ref().map(|feed| {
            let mut log = Log::default();
            for op in if is_raw { &ops[..2] } else { &ops } {
                log.require_op(feeds.graph(feed.stream), op.clone(), ValueType::Int);
            }
            log
        });
        let (trigger_column, order_column) = if is_raw { (TARGET, TARGET) } else { (2, 3) };
        Pairs {
            feeds: plan.feeds.clone(),
            logs,
            rows: Default::default(),
            on: On::default(),
            is_outer: plan.is_outer,
            is_lookup: matches!(plan.method, Method::Lookup { .. }),
            trigger_column,
            order_column,
            is_paired: Default::default(),
            outlet: Outlet::default(),
        }
    }

    pub fn add(&mut self, feeds: &mut Feeds, query: &Query, rest: &Rest, items: &[Expr]) {
        self.on = On::new(feeds, (&self.feeds, &mut self.logs), query, &rest.on);
        let select = Select::new(query, &rest.filter, items);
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

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.logs.iter_mut().for_each(|log| log.archive(archive));
        archive.keep(&mut self.is_paired);
    }

    /// Logs this call's events, and gives the row of the first on each side.
    pub fn append(&mut self, inputs: &Inputs<'_>) -> [usize; 2] {
        [LEFT, RIGHT].map(|side| {
            let first = self.logs[side].rows();
            if let Some((input, selection)) = inputs.of(&self.feeds[side]) {
                self.logs[side].append(&input.values, selection);
            }
            if self.is_outer_join() {
                self.is_paired[side].resize(self.logs[side].rows(), false);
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

    fn is_outer_join(&self) -> bool {
        !self.is_lookup && self.is_outer != [false; 2]
    }

    #[inline(never)]
    pub fn flush(&mut self, sink: &mut Sink<'_>) {
        if self.is_outer_join() {
            self.keep_true_pairs();
        }
        if !self.rows[LEFT].is_empty() {
            if self.is_lookup {
                self.stamp_by_left();
            } else {
                self.stamp_by_later();
            }
            self.hand_over(sink);
        }
    }

    /// Drops the pairs that fail `ON`, and notes the events of the others.
    fn keep_true_pairs(&mut self) {
        let passes = self.on.tester(&self.logs);
        let mut kept = 0;
        for place in 0..self.rows[LEFT].len() {
            let pair = [self.rows[LEFT][place], self.rows[RIGHT][place]];
            if passes(pair) {
                for side in [LEFT, RIGHT] {
                    self.rows[side][kept] = pair[side];
                    self.is_paired[side][pair[side] as usize] = true;
                }
                kept += 1;
            }
        }
        self.rows.iter_mut().for_each(|rows| rows.truncate(kept));
    }

    fn stamp_by_left(&mut self) {
        let (log, rows) = (&self.logs[LEFT], &self.rows[LEFT]);
        let times_ns = ints(&log.column(TIME));
        let [triggers, targets] = [self.trigger_column, TARGET].map(|it| words(&log.column(it)));
        self.outlet.times_ns.extend(rows.iter().map(|&row| times_ns[row as usize]));
        self.outlet.triggers.extend(rows.iter().map(|&row| triggers[row as usize]));
        self.outlet.targets.extend(rows.iter().map(|&row| targets[row as usize]));
    }

    /// The later event of a pair completes it, and the earlier one is its target.
    fn stamp_by_later(&mut self) {
        let Pairs { logs, rows, outlet, .. } = self;
        let times_ns = logs.each_ref().map(|log| ints(&log.column(TIME)));
        let [orders, triggers, targets] = [self.order_column, self.trigger_column, TARGET]
            .map(|column| logs.each_ref().map(|log| words(&log.column(column))));
        outlet.times_ns.resize(rows[LEFT].len(), 0);
        outlet.triggers.resize(rows[LEFT].len(), 0);
        outlet.targets.resize(rows[LEFT].len(), 0);
        let stamps = outlet.times_ns.iter_mut().zip(&mut outlet.triggers).zip(&mut outlet.targets);
        let is_raw = self.order_column == TARGET;
        for (((time_ns, trigger), target), (&left, &right)) in
            stamps.zip(rows[LEFT].iter().zip(&rows[RIGHT]))
        {
            let (left, right) = (left as usize, right as usize);
            let (left_ns, right_ns) = (times_ns[LEFT][left], times_ns[RIGHT][right]);
            let (left_order, right_order) = (orders[LEFT][left], orders[RIGHT][right]);
            let left_is_later =
                (left_ns > right_ns) | ((left_ns == right_ns) & (left_order > right_order));
            *time_ns = left_ns.max(right_ns);
            if is_raw {
                *trigger = if left_is_later { left_order } else { right_order };
                *target = if left_is_later { right_order } else { left_order };
            } else if left_is_later {
                (*trigger, *target) = (triggers[LEFT][left], targets[RIGHT][right]);
            } else {
                (*trigger, *target) = (triggers[RIGHT][right], targets[LEFT][left]);
            }
        }
    }

    fn hand_over(&mut self, sink: &mut Sink<'_>) {
        for ((side, place), vector) in &mut self.outlet.columns {
            let (column, rows) = (self.logs[*side].column(*place), &self.rows[*side]);
            if self.is_outer[1 - *side] {
                vector.gather_or_null(&column, rows);
            } else {
                vector.gather(&column, rows);
            }
        }
        self.outlet.flush(sink);
        self.rows.iter_mut().for_each(Vec::clear);
    }

    /// Gives the results of those of a side's rows that were in no pair. Their time has run out.
    pub fn report_unpaired(
        &mut self,
        side: usize,
        expired: Range<usize>,
        within_ns: i64,
        sink: &mut Sink<'_>,
    ) {
        let log = &self.logs[side];
        let (times_ns, targets) = (ints(&log.column(TIME)), words(&log.column(TARGET)));
        for row in expired.filter(|&row| !self.is_paired[side][row]) {
            self.outlet.stamp(times_ns[row] + within_ns - 1, NO_TRIGGER, targets[row]);
            self.rows[side].push(row as u32);
            self.rows[1 - side].push(NO_ROW);
        }
        self.hand_over(sink);
    }

    /// As [`Log::trim`].
    pub fn trim(&mut self, side: usize, dead: usize) -> usize {
        let dropped = self.logs[side].trim(dead);
        if self.is_outer_join() {
            self.is_paired[side].drain(..dropped);
        }
        dropped
    }
}
