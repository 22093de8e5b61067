//! The part of matching that is done on whole columns.

use cepbench_sdk::Column;
use cepbench_sdk::queries::{Extent, Link, Pattern, Query, Shape};
use reference::expression::{conjuncts, reads_only_current};
use smallvec::SmallVec;

use super::rules::atoms_of;
use crate::archive::Archive;
use crate::column::select::{append_if, narrow};
use crate::expr::{Frame, Id};
use crate::feeds::{Feed, Feeds, Input, Inputs};
use crate::keys::{Dictionary, Keys, UNKNOWN};
use crate::log::Log;

/// An event that may do something to its partition's attempts.
#[derive(Clone, Copy)]
pub struct Visit {
    /// A bit for each atom that it fits, as far as the event alone can tell.
    pub atoms: u64,
    pub time_ns: i64,
    pub place: u64,
    pub target: u64,
    pub partition: u32,
    /// Its stream's log, and its rows there and in the stream's frame.
    pub log: u32,
    pub log_row: u32,
    pub frame_row: u32,
}

/// One of the pattern's streams.
struct Stream {
    number: usize,
    key: Vec<Id>,
    /// Each atom's bit, and the events that may fit it.
    atoms: Vec<(u64, Feed)>,
    /// All its events, if even one that fits no atom has an effect.
    all: Option<Feed>,
    log: Log,
    /// In this call: by row, the atoms that it may fit; the rows that may have an effect; and their
    /// partitions.
    masks: Vec<u64>,
    rows: Vec<u32>,
    numbers: Vec<u32>,
}

pub struct Events {
    /// By log number.
    streams: Vec<Stream>,
    /// By atom, the number of its stream's log.
    logs: Vec<usize>,
    /// The logged columns of all streams, each as its log and its place there.
    columns: Vec<(usize, usize)>,
    pub partitions: Dictionary,
    /// This call's, in order.
    pub visits: Vec<Visit>,
    /// The atoms that can begin an attempt.
    beginning: u64,
}

/// Whether an event that fits no atom can end an attempt.
fn counts_every_event(pattern: &Pattern) -> bool {
    let repeats_strictly = |shape: &Shape| matches!(shape, Shape::Repeat(repeat) if repeat.link == Link::Strict && repeat.max != Some(1));
    matches!(pattern.within, Some(Extent::Events(_)))
        || pattern.steps.iter().any(|it| it.link == Link::Strict || repeats_strictly(&it.shape))
}

impl Stream {
    fn find_rows(&mut self, inputs: &Inputs<'_>, input: &Input<'_>) {
        let selection = |feed| inputs.of(feed).map_or(&[][..], |(_, selection)| selection);
        // Atoms that every event may fit are noted once, and not for each event.
        let is_universal = |feed| selection(feed).len() == input.values.rows();
        let universal = self.atoms.iter().filter(|(_, feed)| is_universal(feed));
        let universal: u64 = universal.map(|(bit, _)| bit).sum();
        self.masks.clear();
        self.masks.resize(input.values.rows(), universal);
        let masks = self.masks.as_mut_slice();
        for (bit, feed) in self.atoms.iter().filter(|(bit, _)| universal & bit == 0) {
            for &row in selection(feed) {
                masks[row as usize] |= bit;
            }
        }
        self.rows.clear();
        match &self.all {
            Some(feed) => self.rows.extend_from_slice(selection(feed)),
            None if universal != 0 => self.rows.extend_from_slice(input.all_rows()),
            None => append_if(&mut self.rows, input.all_rows(), |row| masks[row] != 0),
        }
    }

    /// Leaves a partition in `numbers` for each row, or none at all.
    fn make_partitions(&mut self, input: &Input<'_>, beginning: u64, partitions: &mut Dictionary) {
        self.numbers.clear();
        append_if(&mut self.numbers, &self.rows, |row| self.masks[row] & beginning != 0);
        // Where many rows begin, one pass over all costs less than two passes.
        let takes_all = 2 * self.numbers.len() >= self.rows.len() || self.key.is_empty();
        let rows = if takes_all { &self.rows } else { &self.numbers };
        if !rows.is_empty() {
            partitions.insert(&Keys::at(&input.values, &self.key, rows), &mut self.numbers);
        }
        if !takes_all {
            self.numbers.clear();
        }
    }

    /// Drops the rows that have no partition.
    fn find_partitions(&mut self, input: &Input<'_>, partitions: &Dictionary) {
        if self.numbers.len() < self.rows.len() {
            partitions.find(&Keys::at(&input.values, &self.key, &self.rows), &mut self.numbers);
            narrow(&mut self.rows, |place, _| self.numbers[place] != UNKNOWN);
            narrow(&mut self.numbers, |_, number| number != UNKNOWN as usize);
        }
    }

    fn list_visits(&mut self, input: &Input<'_>, log: u32, visits: &mut Vec<Visit>) {
        let (first_row, frame) = (self.log.rows() as u32, input.values.frame);
        self.log.append(&input.values, &self.rows);
        let (masks, events) = (self.masks.as_slice(), self.rows.iter().zip(&self.numbers));
        visits.extend(events.enumerate().map(|(place, (&frame_row, &partition))| Visit {
            atoms: masks[frame_row as usize],
            time_ns: frame.times_ns[frame_row as usize],
            place: frame.places[frame_row as usize],
            target: frame.targets[frame_row as usize],
            partition,
            log,
            log_row: first_row + place as u32,
            frame_row,
        }));
    }
}

impl Events {
    pub fn new(feeds: &mut Feeds, query: &Query, pattern: &Pattern) -> Events {
        let mut streams: Vec<Stream> = Vec::new();
        let mut logs = Vec::new();
        for (place, atom) in pattern.atoms.iter().enumerate() {
            let number = feeds.stream(atom.source);
            let log = streams.iter().position(|it| it.number == number).unwrap_or(streams.len());
            if log == streams.len() {
                let key = feeds.fields(number, &atom.partition_by);
                let all =
                    counts_every_event(pattern).then(|| feeds.add(number, query, &[], vec![]));
                let (atoms, log, masks, rows, numbers) = Default::default();
                streams.push(Stream { number, key, atoms, all, log, masks, rows, numbers });
            }
            let mut parts = conjuncts(&query.nodes, atom.condition);
            parts.retain(|&part| reads_only_current(&query.nodes, part));
            streams[log].atoms.push((1 << place, feeds.add(number, query, &parts, Vec::new())));
            logs.push(log);
        }
        let (columns, partitions, visits) = Default::default();
        Events {
            streams,
            logs,
            columns,
            partitions,
            visits,
            beginning: atoms_of(&pattern.steps[0].shape),
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.partitions.archive(archive);
        self.streams.iter_mut().for_each(|stream| stream.log.archive(archive));
    }

    pub fn log_of(&self, atom: u32) -> usize {
        self.logs[atom as usize]
    }

    pub fn stream_of(&self, atom: u32) -> usize {
        self.streams[self.log_of(atom)].number
    }

    /// Has an expression logged for the events of an atom's stream. Gives its place in
    /// [`Events::columns`].
    pub fn require(&mut self, feeds: &mut Feeds, atom: u32, expr: Id) -> usize {
        let log = self.log_of(atom);
        let stream = &mut self.streams[log];
        let column = (log, stream.log.require(feeds.graph(stream.number), expr));
        self.columns.iter().position(|&other| other == column).unwrap_or_else(|| {
            self.columns.push(column);
            self.columns.len() - 1
        })
    }

    pub fn columns(&self) -> SmallVec<[Column<'_>; 8]> {
        self.columns.iter().map(|&(log, place)| self.streams[log].log.column(place)).collect()
    }

    pub fn logged(&self) -> usize {
        self.streams.iter().map(|stream| stream.log.rows()).sum()
    }

    /// Logs a call's events and lists their visits. Gives each stream's frame, by log number.
    #[inline(never)]
    pub fn take<'a>(&mut self, inputs: &Inputs<'a>) -> SmallVec<[Option<Frame<'a>>; 2]> {
        self.visits.clear();
        // Only an event that may begin an attempt makes a partition, and the others need one.
        for stream in &mut self.streams {
            if let Some(input) = inputs.stream(stream.number) {
                stream.find_rows(inputs, input);
                stream.make_partitions(input, self.beginning, &mut self.partitions);
            }
        }
        for (log, stream) in (0..).zip(&mut self.streams) {
            if let Some(input) = inputs.stream(stream.number) {
                stream.find_partitions(input, &self.partitions);
                stream.list_visits(input, log, &mut self.visits);
            }
        }
        if self.streams.len() > 1 {
            // The stable sort merges the streams' runs.
            self.visits.sort_by_key(|visit| visit.place);
        }
        let frame = |stream: &Stream| Some(inputs.stream(stream.number)?.values.frame);
        self.streams.iter().map(frame).collect()
    }

    /// Drops all logged events but these, and renumbers them. Each is an atom and a row of its log,
    /// and each log's rows never fall.
    pub fn keep<'a>(&mut self, bound: impl Iterator<Item = (u32, &'a mut u32)>) {
        let mut kept = vec![Vec::new(); self.streams.len()];
        for (atom, row) in bound {
            let kept = &mut kept[self.log_of(atom)];
            if kept.last() != Some(row) {
                kept.push(*row);
            }
            *row = kept.len() as u32 - 1;
        }
        for (stream, rows) in self.streams.iter_mut().zip(kept) {
            stream.log.keep(&rows);
        }
    }
}
