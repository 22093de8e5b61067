//! Puts events in the order that queries see, for the operators that have state.
//!
//! An event's *place* is its number in that order, over all the streams of a stage.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use cepbench_sdk::Batch;
use serde::{Deserialize, Serialize};

use crate::column::compare_rows;
use crate::feeds::Feeds;
use crate::table::{OwnedTable, Table};

#[derive(Default, Serialize, Deserialize)]
pub struct Reorder {
    /// The events above the watermark.
    waiting: BinaryHeap<Reverse<Ticket>>,
    /// By stream number.
    streams: Vec<Stream>,
    /// With only raw streams it never passes the number of events that have arrived, so ids can
    /// stand in for places.
    next_place: u64,
    #[serde(skip)]
    times_by_id: Vec<i64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stream {
    /// The events that were copied to wait.
    held: OwnedTable,
    /// The events that settled in this call, and their places.
    #[serde(skip)]
    settled: OwnedTable,
    #[serde(skip)]
    places: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Ticket {
    time_ns: i64,
    trigger: u64,
    stream: u32,
    row: u32,
}

impl Ticket {
    /// Only derived events can tie, and then their streams and values decide.
    fn ties_with(&self, other: &Ticket) -> bool {
        (self.time_ns, self.trigger) == (other.time_ns, other.trigger)
    }
}

/// A ticket for each row of a table, whose rows are numbered from `first_row`.
fn tickets<'a>(table: &'a Table<'_>, first_row: usize) -> impl Iterator<Item = Ticket> + 'a {
    let stream = table.stream as u32;
    let stamps = table.times_ns.iter().zip(table.triggers).zip(first_row as u32..);
    stamps.map(move |((&time_ns, &trigger), row)| Ticket { time_ns, trigger, stream, row })
}

impl Reorder {
    /// Whether the batch can be used as it is: in order, settled, and with nothing left waiting.
    /// `read` has those of its tables that operators read.
    pub fn passes(&mut self, batch: &Batch<'_>, tables: &[Table<'_>], read: &[&Table<'_>]) -> bool {
        if !self.waiting.is_empty() {
            return false;
        }
        let times_ns = if let [only] = read {
            only.times_ns
        } else if 4 * read.iter().map(|table| table.times_ns.len()).sum::<usize>()
            < batch.order.len()
        {
            // It costs less to merge these few than to look at all.
            return false;
        } else {
            self.times_by_id.resize(batch.order.len(), 0);
            let times_by_id = self.times_by_id.as_mut_slice();
            for table in tables {
                for (&id, &time_ns) in table.triggers.iter().zip(table.times_ns) {
                    times_by_id[(id - batch.first_id) as usize] = time_ns;
                }
            }
            times_by_id
        };
        let Some((&last_ns, earlier)) = times_ns.split_last() else { return true };
        let falls = earlier.iter().zip(&times_ns[1..]).fold(false, |any, (a, b)| any | (a > b));
        let passes = !falls && last_ns <= batch.watermark_ns;
        if passes {
            self.next_place = batch.first_id + batch.order.len() as u64;
        }
        passes
    }

    /// Gives the events their places without copying them, if each table is in order and settled
    /// and nothing is left waiting. The watermark is none at the end of the input.
    pub fn place_if_in_order(&mut self, tables: &[&Table<'_>], watermark_ns: Option<i64>) -> bool {
        let is_ready = |table: &&Table<'_>| {
            let stamps = table.times_ns.iter().zip(table.triggers);
            table.times_ns.last() <= Some(&watermark_ns.unwrap_or(i64::MAX))
                && stamps.is_sorted_by(|earlier, later| earlier < later)
        };
        if !self.waiting.is_empty() || !tables.iter().all(is_ready) {
            return false;
        }
        self.make_room(tables);
        if let [only] = tables {
            let places = &mut self.streams[only.stream].places;
            places.clear();
            places.extend(self.next_place..self.next_place + only.times_ns.len() as u64);
            self.next_place += places.len() as u64;
            return true;
        }
        if let [first, second] = tables {
            return self.merge([first, second]);
        }
        let mut all: Vec<Ticket> = tables.iter().flat_map(|table| tickets(table, 0)).collect();
        // The stable sort merges runs.
        all.sort();
        if all.windows(2).any(|pair| pair[0].ties_with(&pair[1])) {
            return false;
        }
        self.give_places(&all);
        true
    }

    /// Gives the events of two sorted tables their places. Gives false if two of them tie.
    #[inline(never)]
    fn merge(&mut self, [first, second]: [&Table<'_>; 2]) -> bool {
        let streams = self.streams.get_disjoint_mut([first.stream, second.stream]);
        let [of_first, of_second] = streams.expect("they are two streams").map(|it| &mut it.places);
        of_first.resize(first.times_ns.len(), 0);
        of_second.resize(second.times_ns.len(), 0);
        let (mut a, mut b, mut has_tie) = (0, 0, false);
        while a < of_first.len() && b < of_second.len() {
            // Each place is written until its event's turn has come, so the merge needs no branch.
            let place = self.next_place + (a + b) as u64;
            (of_first[a], of_second[b]) = (place, place);
            let (same_time, triggers) =
                (first.times_ns[a] == second.times_ns[b], [first.triggers[a], second.triggers[b]]);
            let is_first = (first.times_ns[a] < second.times_ns[b])
                | (same_time & (triggers[0] < triggers[1]));
            has_tie |= same_time & (triggers[0] == triggers[1]);
            (a, b) = (a + usize::from(is_first), b + usize::from(!is_first));
        }
        let rest = of_first[a..].iter_mut().chain(&mut of_second[b..]);
        rest.zip(self.next_place + (a + b) as u64..).for_each(|(slot, place)| *slot = place);
        if !has_tie {
            self.next_place += (of_first.len() + of_second.len()) as u64;
        }
        !has_tie
    }

    /// Takes new events, and settles all that are not above the watermark.
    pub fn settle(&mut self, tables: &[&Table<'_>], watermark_ns: Option<i64>, feeds: &Feeds) {
        let mut due = Vec::new();
        if watermark_ns.is_none() {
            due.extend(self.waiting.drain().map(|first| first.0));
        }
        let watermark_ns = watermark_ns.unwrap_or(i64::MAX);
        while self.waiting.peek().is_some_and(|first| first.0.time_ns <= watermark_ns) {
            due.extend(self.waiting.pop().map(|first| first.0));
        }
        self.make_room(tables);
        for table in tables {
            let held = &mut self.streams[table.stream].held;
            for ticket in tickets(table, held.rows()) {
                if ticket.time_ns <= watermark_ns {
                    due.push(ticket);
                } else {
                    self.waiting.push(Reverse(ticket));
                }
            }
            held.extend(table);
        }
        sort(&mut due);
        if feeds.has_derived_streams() {
            self.break_ties(&mut due, feeds);
        }

        self.give_places(&due);
        let rows = self.rows_by_stream(due.iter());
        for (number, (stream, rows)) in self.streams.iter_mut().zip(&rows).enumerate() {
            if !rows.is_empty() {
                stream.settled.gather(&stream.held.view(number), rows);
            }
        }
        self.compact();
    }

    /// The events that [`Reorder::settle`] has just settled, by rising stream number.
    pub fn settled(&self) -> Vec<Table<'_>> {
        let streams = self.streams.iter().enumerate().filter(|(_, it)| !it.places.is_empty());
        streams.map(|(number, stream)| stream.settled.view(number)).collect()
    }

    /// The places of a stream's events in this call.
    pub fn places(&self, stream: usize) -> &[u64] {
        &self.streams[stream].places
    }

    fn make_room(&mut self, tables: &[&Table<'_>]) {
        if let Some(last) = tables.last().filter(|last| last.stream >= self.streams.len()) {
            self.streams.resize_with(last.stream + 1, Stream::default);
        }
    }

    fn give_places(&mut self, sorted: &[Ticket]) {
        self.streams.iter_mut().for_each(|stream| stream.places.clear());
        for ticket in sorted {
            self.streams[ticket.stream as usize].places.push(self.next_place);
            self.next_place += 1;
        }
    }

    /// Sorts the events that have one time and trigger by their streams, values and targets.
    fn break_ties(&self, sorted: &mut [Ticket], feeds: &Feeds) {
        let held: Vec<Table<'_>> =
            self.streams.iter().enumerate().map(|(number, it)| it.held.view(number)).collect();
        let by_contents = |table: &Table<'_>, a: usize, b: usize| {
            let mut by_column = table.columns.iter().map(|column| compare_rows(column, a, b));
            let by_values = by_column.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal);
            by_values.then(table.targets[a].cmp(&table.targets[b]))
        };
        for tied in sorted.chunk_by_mut(Ticket::ties_with).filter(|tied| tied.len() > 1) {
            tied.sort_unstable_by(|a, b| {
                if a.stream == b.stream {
                    by_contents(&held[a.stream as usize], a.row as usize, b.row as usize)
                } else {
                    feeds.source(a.stream as usize).cmp(&feeds.source(b.stream as usize))
                }
            });
        }
    }

    fn rows_by_stream<'a>(&self, tickets: impl Iterator<Item = &'a Ticket>) -> Vec<Vec<u32>> {
        let mut rows = vec![Vec::new(); self.streams.len()];
        tickets.for_each(|ticket| rows[ticket.stream as usize].push(ticket.row));
        rows
    }

    /// Drops the held events that have settled, once they are the greater part.
    fn compact(&mut self) {
        let held_rows: usize = self.streams.iter().map(|stream| stream.held.rows()).sum();
        if held_rows < 2 * self.waiting.len() + 64 {
            return;
        }
        let mut tickets = std::mem::take(&mut self.waiting).into_vec();
        let rows = self.rows_by_stream(tickets.iter().map(|ticket| &ticket.0));
        for (number, Stream { held, .. }) in self.streams.iter_mut().enumerate() {
            let mut kept = OwnedTable::default();
            kept.gather(&held.view(number), &rows[number]);
            held.clear();
            held.extend(&kept.view(number));
        }
        let mut next_rows = vec![0; self.streams.len()];
        for Reverse(ticket) in &mut tickets {
            ticket.row = next_rows[ticket.stream as usize];
            next_rows[ticket.stream as usize] += 1;
        }
        self.waiting = tickets.into();
    }
}

/// Sorts by spreading the tickets over as many spans of time, which leaves few to compare.
fn sort(tickets: &mut Vec<Ticket>) {
    if tickets.len() < 64 || tickets.is_sorted() {
        return tickets.sort_unstable();
    }
    let (earliest_ns, latest_ns) = (tickets.iter().map(|ticket| ticket.time_ns))
        .fold((i64::MAX, i64::MIN), |(low, high), time_ns| (low.min(time_ns), high.max(time_ns)));
    let range_ns = latest_ns.abs_diff(earliest_ns);
    let shift = (range_ns / tickets.len() as u64).checked_ilog2().unwrap_or(0);
    let span_of = |ticket: &Ticket| (ticket.time_ns.abs_diff(earliest_ns) >> shift) as usize;
    let mut starts = vec![0; (range_ns >> shift) as usize + 2];
    tickets.iter().for_each(|ticket| starts[span_of(ticket) + 1] += 1);
    (1..starts.len()).for_each(|span| starts[span] += starts[span - 1]);
    let mut spread = tickets.clone();
    for ticket in tickets.iter() {
        let start = &mut starts[span_of(ticket)];
        spread[*start] = *ticket;
        *start += 1;
    }
    spread.chunk_by_mut(|a, b| span_of(a) == span_of(b)).for_each(<[_]>::sort_unstable);
    *tickets = spread;
}
