//! The part of matching that is done on whole columns.

use cepbench_sdk::Column;
use cepbench_sdk::queries::{Extent, Link, Pattern, Query, Shape};
use reference::expression::{conjuncts, reads_only_current};

use crate::dictionary::Dictionary;
use crate::expr::{Frame, Id};
use crate::feeds::{Feed, Feeds, Inputs};
use crate::keys::Keys;
use crate::log::Log;

/// An event that may do something to its partition's attempts.
#[derive(Clone, Copy)]
pub struct Visit {
    /// A bit for each atom that it fits, as far as the event alone can tell.
    pub atoms: u64,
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
    /// By row of the stream in hand, the atoms that it may fit.
    masks: Vec<u64>,
}

/// Whether an event that fits no atom can end an attempt.
fn counts_every_event(pattern: &Pattern) -> bool {
    let repeats_strictly = |shape: &Shape| matches!(shape, Shape::Repeat(repeat) if repeat.link == Link::Strict && repeat.max != Some(1));
    matches!(pattern.within, Some(Extent::Events(_)))
        || pattern.steps.iter().any(|it| it.link == Link::Strict || repeats_strictly(&it.shape))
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
                streams.push(Stream { number, key, atoms: Vec::new(), all, log: Log::default() });
            }
            let mut parts = conjuncts(&query.nodes, atom.condition);
            parts.retain(|&part| reads_only_current(&query.nodes, part));
            streams[log].atoms.push((1 << place, feeds.add(number, query, &parts, Vec::new())));
            logs.push(log);
        }
        let (columns, partitions, visits, masks) = Default::default();
        Events { streams, logs, columns, partitions, visits, masks }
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

    pub fn columns(&self) -> Vec<Column<'_>> {
        self.columns.iter().map(|&(log, place)| self.streams[log].log.column(place)).collect()
    }

    pub fn logged(&self) -> usize {
        self.streams.iter().map(|stream| stream.log.rows()).sum()
    }

    /// Logs a call's events and lists their visits. Gives each stream's frame, by log number.
    #[inline(never)]
    pub fn take<'a>(&mut self, inputs: &Inputs<'a>) -> Vec<Option<Frame<'a>>> {
        self.visits.clear();
        let frame = |stream: &Stream| Some(inputs.stream(stream.number)?.values.frame);
        let frames: Vec<Option<Frame<'a>>> = self.streams.iter().map(frame).collect();
        for log in 0..self.streams.len() {
            self.take_stream(inputs, log);
        }
        if self.streams.len() > 1 {
            let places: Vec<&[u64]> =
                frames.iter().map(|frame| frame.map_or(&[][..], |it| it.places)).collect();
            // The stable sort merges the streams' runs.
            self.visits.sort_by_key(|visit| places[visit.log as usize][visit.frame_row as usize]);
        }
        frames
    }

    fn take_stream(&mut self, inputs: &Inputs<'_>, log: usize) {
        let stream = &mut self.streams[log];
        let Some(input) = inputs.stream(stream.number) else { return };
        let selection = |feed| inputs.of(feed).map_or(&[][..], |(_, selection)| selection);
        // Atoms that every event may fit are noted once, and not for each event.
        let (universal, selective): (Vec<_>, Vec<_>) =
            stream.atoms.iter().partition(|(_, feed)| selection(feed).len() == input.values.rows());
        self.masks.clear();
        self.masks.resize(input.values.rows(), universal.iter().map(|(bit, _)| bit).sum());
        let masks = self.masks.as_mut_slice();
        for (bit, feed) in selective {
            for &row in selection(feed) {
                masks[row as usize] |= bit;
            }
        }
        let fitting: Vec<u32>;
        let rows = match stream.all.as_ref().or(universal.first().map(|(_, feed)| feed)) {
            Some(feed) => selection(feed),
            None => {
                fitting = (0..masks.len() as u32).filter(|&row| masks[row as usize] != 0).collect();
                &fitting
            }
        };
        if rows.is_empty() {
            return;
        }
        let mut numbers = Vec::new();
        self.partitions.insert(&Keys::at(&input.values, &stream.key, rows), &mut numbers);
        let first_row = stream.log.rows() as u32;
        stream.log.append(&input.values, rows);
        let visits = rows.iter().zip(numbers).enumerate();
        self.visits.extend(visits.map(|(place, (&frame_row, partition))| Visit {
            atoms: masks[frame_row as usize],
            partition,
            log: log as u32,
            log_row: first_row + place as u32,
            frame_row,
        }));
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
