use cepbench_sdk::NO_TRIGGER;
use cepbench_sdk::queries::{self, Hop, Operation, Query, ValueType};
use reference::expression::conjuncts;
use reference::first_start_ns;

use crate::column::{ints, words};
use crate::expr::Op;
use crate::feeds::{Feed, Feeds, Inputs};
use crate::log::Log;
use crate::outlet::Outlet;
use crate::selects::Select;
use crate::sink::Sink;

/// The first two columns of the log.
const TIME: usize = 0;
const TARGET: usize = 1;

/// With fewer events than this, it is not worth looking for those that can no longer be kept.
const FEW_EVENTS: usize = 1024;

/// `ORDER BY .. LIMIT` over the events of a tumbling or hopping window.
pub struct Ranking {
    feed: Feed,
    span: Hop,
    log: Log,
    /// The log's first row that a window still holds.
    first_row: usize,
    /// No window that starts before this is still open.
    start_ns: i64,
    /// How many events there may be before the losers are dropped.
    prune_at: usize,
    outlet: Outlet<Leaf>,
}

#[derive(PartialEq)]
enum Leaf {
    /// The column at this place in the log.
    Event(usize),
    Start,
    End,
}

impl Ranking {
    pub fn new(feeds: &mut Feeds, query: &Query, body: &queries::Ranking) -> Ranking {
        let stream = feeds.stream(body.source);
        let feed = feeds.add(stream, query, &conjuncts(&query.nodes, body.filter), Vec::new());
        let mut log = Log::default();
        for op in [Op::Time, Op::Target] {
            log.require_op(feeds.graph(stream), op, ValueType::Int);
        }
        let mut outlet = Outlet::default();
        let select = Select { top: Some(&body.top), ..Select::new(query, &[], &body.items) };
        outlet.add(&select, |leaf, value_type| match leaf {
            Operation::WindowStart => Leaf::Start,
            Operation::WindowEnd => Leaf::End,
            _ => {
                let expr = feeds.leaf(stream, leaf, value_type);
                Leaf::Event(log.require(feeds.graph(stream), expr))
            }
        });
        let span = body.span;
        Ranking { feed, span, log, first_row: 0, start_ns: i64::MIN, prune_at: FEW_EVENTS, outlet }
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        if let Some((input, selection)) = inputs.of(&self.feed) {
            self.log.append(&input.values, selection);
        }
        while self.find_window() && self.start_ns + self.span.length <= inputs.watermark_ns {
            self.fill_outlet();
            self.outlet.flush(sink);
            self.start_ns += self.span.every;
            self.prune_at = FEW_EVENTS;
        }
        let overlaps = self.span.every < self.span.length;
        if !overlaps && self.log.rows() - self.first_row >= self.prune_at {
            self.prune();
        }
        self.first_row -= self.log.trim(self.first_row);
    }

    /// Moves on to the oldest open window that has an event. Gives false if there is none.
    fn find_window(&mut self) -> bool {
        let times_ns = ints(&self.log.column(TIME));
        loop {
            self.first_row += times_ns[self.first_row..].partition_point(|&it| it < self.start_ns);
            let Some(&first_ns) = times_ns.get(self.first_row) else { return false };
            self.start_ns = self.start_ns.max(first_start_ns(self.span, first_ns));
            // An event before that start is in the gap between two windows.
            if first_ns >= self.start_ns {
                return true;
            }
        }
    }

    /// Makes the outlet's rows the events of the oldest open window.
    fn fill_outlet(&mut self) {
        let (start_ns, end_ns) = (self.start_ns, self.start_ns + self.span.length);
        let end_row = ints(&self.log.column(TIME)).partition_point(|&time_ns| time_ns < end_ns);
        let rows: Vec<u32> = (self.first_row as u32..end_row as u32).collect();
        let outlet = &mut self.outlet;
        outlet.times_ns.resize(rows.len(), end_ns - 1);
        outlet.triggers.resize(rows.len(), NO_TRIGGER);
        outlet.targets.extend_from_slice(&words(&self.log.column(TARGET))[self.first_row..end_row]);
        for (leaf, vector) in &mut outlet.columns {
            match *leaf {
                Leaf::Event(place) => vector.gather(&self.log.column(place), &rows),
                Leaf::Start => rows.iter().for_each(|_| vector.push_word(Some(start_ns as u64))),
                Leaf::End => rows.iter().for_each(|_| vector.push_word(Some(end_ns as u64))),
            }
        }
    }

    /// Keeps only the best so far. Where windows do not overlap, a loser has no other chance.
    fn prune(&mut self) {
        self.fill_outlet();
        let mut winners = self.outlet.take_winners();
        winners.iter_mut().for_each(|row| *row += self.first_row as u32);
        self.log.keep(&winners);
        self.first_row = 0;
        self.prune_at = FEW_EVENTS.max(4 * winners.len());
    }
}
