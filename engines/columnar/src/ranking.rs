use cepbench_sdk::queries::{self, Hop, Operation, Query, ValueType};
use cepbench_sdk::{Column, NO_TRIGGER, Values};
use reference::expression::conjuncts;
use reference::first_start_ns;

use crate::archive::Archive;
use crate::column::{ints, slice, words};
use crate::expr::{Frame, Op};
use crate::feeds::{Feed, Feeds, Inputs};
use crate::log::Log;
use crate::outlet::Outlet;
use crate::selects::{Select, Selects};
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

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.log.archive(archive);
        archive.keep(&mut self.first_row);
        archive.keep(&mut self.start_ns);
        archive.keep(&mut self.prune_at);
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        if let Some((input, selection)) = inputs.of(&self.feed) {
            self.log.append(&input.values, selection);
        }
        while self.find_window() && self.start_ns + self.span.length <= inputs.watermark_ns {
            self.with_window(|selects, frame, rows| selects.run_on(frame, rows, sink));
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

    /// The log's row at which the oldest open window's frame begins. Columns can be cut only there.
    fn frame_start(&self) -> usize {
        self.first_row / 64 * 64
    }

    /// Gives `use_it` a frame that borrows from the log, and the oldest open window's rows in it.
    fn with_window<T>(&self, use_it: impl FnOnce(&Selects, Frame<'_>, &[u32]) -> T) -> T {
        let (start_ns, end_ns) = (self.start_ns, self.start_ns + self.span.length);
        let end_row = ints(&self.log.column(TIME)).partition_point(|&time_ns| time_ns < end_ns);
        let rows = self.frame_start()..end_row;
        let bounds = self.outlet.columns.iter().map(|(leaf, _)| match leaf {
            Leaf::Event(_) => Vec::new(),
            Leaf::Start => vec![start_ns; rows.len()],
            Leaf::End => vec![end_ns; rows.len()],
        });
        let bounds: Vec<Vec<i64>> = bounds.collect();
        let columns =
            self.outlet.columns.iter().zip(&bounds).map(|((leaf, _), bounds)| match *leaf {
                Leaf::Event(place) => slice(&self.log.column(place), rows.clone()),
                Leaf::Start | Leaf::End => Column { validity: None, values: Values::Int(bounds) },
            });
        let frame = Frame {
            times_ns: &vec![end_ns - 1; rows.len()],
            triggers: &vec![NO_TRIGGER; rows.len()],
            targets: &words(&self.log.column(TARGET))[rows.clone()],
            places: &[],
            columns: &columns.collect::<Vec<Column<'_>>>(),
        };
        let selection: Vec<u32> =
            ((self.first_row - rows.start) as u32..rows.len() as u32).collect();
        use_it(&self.outlet.selects, frame, &selection)
    }

    /// Keeps only the best so far. Where windows do not overlap, a loser has no other chance.
    fn prune(&mut self) {
        let mut winners = self.with_window(Selects::winners);
        winners.iter_mut().for_each(|row| *row += self.frame_start() as u32);
        self.log.keep(&winners);
        self.first_row = 0;
        self.prune_at = FEW_EVENTS.max(3 * winners.len());
    }
}
