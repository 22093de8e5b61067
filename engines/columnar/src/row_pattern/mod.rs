//! `MATCH_RECOGNIZE`, by `reference`'s search. Its rows are those of a log, and whatever a condition
//! reads of a single row is computed beforehand, on whole columns.

mod automaton;
mod screen;

use std::collections::VecDeque;

use cepbench_sdk::queries::{
    Attribute, Navigation, Operation, Position, Query, RowPattern, ValueType,
};
use cepbench_sdk::{Column, Scope, Value};
use reference::expression::{conjuncts, leaves, operands};
use reference::row_pattern::{MatchScope, Partition, RowReader, Rows, Screening, Shared};

use self::screen::Screen;
use crate::archive::Archive;
use crate::column::{NO_ROW, ints, words};
use crate::expr::{Op, raw_leaf};
use crate::feeds::{Feed, Feeds, Inputs};
use crate::keys::Dictionary;
use crate::keys::Keys;
use crate::log::Log;
use crate::outlet::{CHUNK_ROWS, Outlet};
use crate::row_test::{Anchor, Cells, RowTest, single_events};
use crate::selects::Select;
use crate::sink::Sink;

/// The first three columns of the log.
const TIME: usize = 0;
const TRIGGER: usize = 1;
const TARGET: usize = 2;

/// How to find a row. Its attribute does not count.
type Route = Navigation;

/// A row, and a column of the log.
type Cell = (Route, usize);

pub struct RowMatcher {
    /// With the measures put in the places of the columns that they fill.
    query: Query,
    feed: Feed,
    within_ns: Option<i64>,
    /// By variable.
    tests: Vec<RowTest<Cell>>,
    screen: Option<Screen>,
    log: Log,
    /// By field, its column in the log if it is read as it is.
    fields: Vec<Option<usize>>,
    /// How many rows the log may have before those that no partition needs are dropped.
    collect_at: usize,
    keys: Dictionary,
    partitions: Vec<Partition<u32>>,
    shared: Shared,
    /// When the search from each waiting row runs out of time, soonest first, and its partition.
    deadlines: VecDeque<(i64, u32)>,
    outlet: Outlet<Operation>,
}

/// Makes `WHERE` and the items read the match itself, and not a row of its columns.
fn inline_measures(query: &Query, pattern: &RowPattern) -> Query {
    let of_match = |position, attribute| {
        Operation::Row(Navigation { variable: None, position, back: 0, attribute })
    };
    let mut inlined = query.clone();
    let mut unvisited = [&pattern.items, pattern.filter.as_slice()].concat();
    while let Some(expr) = unvisited.pop() {
        let operation = &query.nodes[expr as usize].operation;
        unvisited.extend(operands(operation));
        let Operation::Current(attribute) = *operation else { continue };
        inlined.nodes[expr as usize].operation = match attribute {
            Attribute::Time => of_match(Position::Last(0), Attribute::Time),
            Attribute::Field(column) => match pattern.partition_by.get(column as usize) {
                Some(&field) => of_match(Position::First(0), Attribute::Field(field)),
                None => {
                    let measure = pattern.measures[column as usize - pattern.partition_by.len()];
                    query.nodes[measure as usize].operation.clone()
                }
            },
        };
    }
    inlined
}

/// The row that a leaf of a variable's condition reads, if it reads one.
fn anchor(variable: u32, leaf: &Operation) -> Option<Anchor<Route>> {
    let Operation::Row(navigation) = *leaf else { return None };
    let mut route = Route { attribute: Attribute::Time, ..navigation };
    if route.position == Position::Last(0) && route.variable == Some(variable) {
        route.variable = None;
    }
    let is_candidate =
        route.variable.is_none() && route.position == Position::Last(0) && route.back == 0;
    Some(Anchor { event: route, may_be_missing: !is_candidate })
}

impl RowMatcher {
    pub fn new(feeds: &mut Feeds, query: &Query, pattern: &RowPattern) -> RowMatcher {
        let stream = feeds.stream(pattern.source);
        let key = feeds.fields(stream, &pattern.partition_by);
        let feed = feeds.add(stream, query, &[], key);
        let mut log = Log::default();
        for op in [Op::Time, Op::Trigger, Op::Target] {
            log.require_op(feeds.graph(stream), op, ValueType::Int);
        }

        let mut tests = Vec::new();
        for (number, variable) in (0..).zip(&pattern.variables) {
            let parts = conjuncts(&query.nodes, variable.condition);
            let keep = |route, expr| {
                let graph = feeds.graph(stream);
                let id = graph.add(&query.nodes, expr, &mut raw_leaf);
                (route, log.require(graph, id))
            };
            tests.push(RowTest::new(
                &query.nodes,
                &parts,
                &single_events(&query.nodes, |leaf| anchor(number, leaf)),
                keep,
            ));
        }

        let screen = Screen::new(feeds.graph(stream), &mut log, query, pattern);

        // Measures, aggregates and the search itself read fields as they are.
        let shared = Shared::new(query, pattern);
        let query = inline_measures(query, pattern);
        let mut exprs = [&pattern.items, pattern.filter.as_slice()].concat();
        for aggregate in &query.aggregates {
            exprs.extend(aggregate.arguments.iter().chain(&aggregate.filter));
        }
        let read = leaves(&query.nodes, &exprs).into_iter().filter_map(|leaf| match leaf {
            Operation::Current(attribute) | Operation::Row(Navigation { attribute, .. }) => {
                Some(*attribute)
            }
            _ => None,
        });
        let mut fields = Vec::new();
        for attribute in read.chain(shared.attributes_read(&query)) {
            if let Attribute::Field(field) = attribute {
                fields.resize(fields.len().max(field as usize + 1), None);
                let id = feeds.fields(stream, &[field])[0];
                fields[field as usize] = Some(log.require(feeds.graph(stream), id));
            }
        }

        let mut outlet = Outlet::default();
        let parts = conjuncts(&query.nodes, pattern.filter);
        outlet.add(&Select::new(&query, &parts, &pattern.items), |leaf, _| leaf.clone());
        RowMatcher {
            query,
            feed,
            within_ns: pattern.within,
            tests,
            screen,
            log,
            fields,
            collect_at: 0,
            keys: Dictionary::default(),
            partitions: Vec::new(),
            shared,
            deadlines: VecDeque::new(),
            outlet,
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.log.archive(archive);
        self.keys.archive(archive);
        if let Some(screen) = &mut self.screen {
            screen.archive(archive);
        }
        archive.keep(&mut self.partitions);
        archive.keep(&mut self.deadlines);
        archive.keep(&mut self.collect_at);
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        let first_row = self.log.rows() as u32;
        let mut numbers = Vec::new();
        if let Some((input, selection)) = inputs.of(&self.feed) {
            self.keys.insert(&Keys::at(&input.values, &self.feed.key, selection), &mut numbers);
            self.partitions.resize_with(self.keys.bound(), Partition::default);
            self.log.append(&input.values, selection);
        }
        self.search(inputs, first_row, &numbers, sink);
        self.outlet.flush(sink);
        if self.log.rows() >= self.collect_at {
            self.collect();
        }
    }

    /// Gives each partition its new rows, and then searches once in each that has had any, or whose
    /// time has run out.
    fn search(
        &mut self,
        inputs: &Inputs<'_>,
        first_row: u32,
        numbers: &[u32],
        sink: &mut Sink<'_>,
    ) {
        let RowMatcher { query, partitions, shared, deadlines, outlet, .. } = self;
        let columns = self.log.views();
        let times_ns = ints(&columns[TIME]);
        let (triggers, targets) = (words(&columns[TRIGGER]), words(&columns[TARGET]));
        let mut report = |scope: &MatchScope<'_, Reader<'_>>| {
            let (first, last) = scope.ends();
            let (first, last) = (*first as usize, *last as usize);
            outlet.stamp(times_ns[last], triggers[last], targets[first]);
            for (leaf, vector) in &mut outlet.columns {
                vector.push(&scope.read(leaf));
            }
            if outlet.rows() >= CHUNK_ROWS {
                outlet.flush(sink);
            }
        };

        let (mut due, mut earlier) = (Vec::new(), Vec::with_capacity(numbers.len()));
        for (row, &number) in (first_row..).zip(numbers) {
            let rows = &mut partitions[number as usize].rows;
            let newest = rows.newest().copied().unwrap_or(NO_ROW);
            if newest == NO_ROW || newest < first_row {
                due.push(number);
            }
            earlier.push(newest);
            rows.push(row);
        }
        if let Some(screen) = &mut self.screen {
            screen.append(&columns, &earlier);
        }
        let (tests, fields, screen) = (&self.tests, &self.fields, self.screen.as_ref());
        let reader = Reader {
            tests,
            screen,
            within_ns: self.within_ns,
            columns: &columns,
            fields,
            times_ns,
        };
        while let Some((_, number)) = deadlines.pop_front_if(|it| it.0 <= inputs.watermark_ns) {
            due.push(number);
        }
        let has_stopped = query.stop.is_some_and(|stop_ns| stop_ns <= inputs.watermark_ns);
        let now_ns = Some(inputs.watermark_ns).filter(|_| !inputs.is_last && !has_stopped);
        if now_ns.is_none() {
            due = (0..partitions.len() as u32).collect();
        }
        for number in due {
            partitions[number as usize].run(query, shared, &reader, now_ns, &mut report);
        }
        if let Some(within_ns) = self.within_ns {
            for (row, &number) in (first_row..).zip(numbers) {
                if partitions[number as usize].rows.start().is_some_and(|&start| start <= row) {
                    deadlines.push_back((times_ns[row as usize] + within_ns, number));
                }
            }
        }
    }

    /// Drops the rows and the keys that no partition needs.
    fn collect(&mut self) {
        let mut kept = Vec::new();
        for row in self.partitions.iter_mut().flat_map(|partition| partition.rows.all_mut()) {
            kept.push(*row);
            *row = kept.len() as u32 - 1;
        }
        self.log.keep(&kept);
        if let Some(screen) = &mut self.screen {
            screen.keep(&kept);
        }
        self.keys.sweep(|key| self.partitions[key].is_blank(&self.shared));
        // Free partitions count for little. Each row of the wait may make a new one, so at full
        // weight their number would grow without end.
        self.collect_at = 3 * kept.len() + self.keys.len() + self.partitions.len() / 8 + 1024;
    }
}

struct Reader<'a> {
    tests: &'a [RowTest<Cell>],
    screen: Option<&'a Screen>,
    within_ns: Option<i64>,
    columns: &'a [Column<'a>],
    fields: &'a [Option<usize>],
    times_ns: &'a [i64],
}

impl RowReader for Reader<'_> {
    type Row = u32;

    #[inline]
    fn time_ns(&self, row: &u32) -> i64 {
        self.times_ns[*row as usize]
    }

    #[inline]
    fn get<'a>(&'a self, row: &'a u32, attribute: Attribute) -> Value<'a> {
        let column = match attribute {
            Attribute::Time => TIME,
            Attribute::Field(field) => self.fields[field as usize].expect("the field is logged"),
        };
        self.columns[column].get(*row as usize)
    }

    #[inline]
    fn meets(&self, variable: u32, scope: &MatchScope<'_, Self>) -> bool {
        self.tests[variable as usize].holds(scope)
    }

    #[inline]
    fn screen(&self, rows: &Rows<u32>, now_ns: Option<i64>) -> Screening {
        let Some(screen) = self.screen else { return Screening::Search };
        screen.judge(rows, |row| {
            let deadline_ns = self.within_ns.map(|within_ns| self.time_ns(&row) + within_ns);
            now_ns.is_some_and(|now_ns| deadline_ns.is_none_or(|deadline_ns| now_ns < deadline_ns))
        })
    }
}

impl Cells<Cell> for MatchScope<'_, Reader<'_>> {
    #[inline(always)]
    fn find(&self, (route, column): Cell) -> Option<(&Column<'_>, usize)> {
        Some((&self.reader.columns[column], *self.row(route)? as usize))
    }

    fn other(&self, leaf: &Operation) -> Value<'_> {
        self.read(leaf)
    }
}
