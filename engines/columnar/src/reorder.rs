//! Puts events in the order of (time, id), for the operators that have state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cepbench_sdk::{Batch, Table};

use crate::column::Vector;

/// One stream's events that the watermark has reached, in order.
pub struct Settled<'a> {
    pub table: Table<'a>,
    /// Each row's place in the order of all streams.
    pub places: &'a [u64],
}

#[derive(Default)]
pub struct Reorder {
    /// The events above the watermark.
    waiting: BinaryHeap<Reverse<Ticket>>,
    /// By stream number: the events that were copied to wait, and those settled in this call.
    held: Vec<Rows>,
    settled: Vec<(Rows, Vec<u64>)>,
    /// It never passes the number of events that have arrived, so ids can stand in for places.
    next_place: u64,
    times_by_id: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    time_ns: i64,
    id: u64,
    stream: u32,
    row: u32,
}

#[derive(Default)]
struct Rows {
    times_ns: Vec<i64>,
    ids: Vec<u64>,
    columns: Vec<Vector>,
}

impl Rows {
    fn extend(&mut self, table: &Table<'_>) {
        self.times_ns.extend_from_slice(table.times_ns);
        self.ids.extend_from_slice(table.ids);
        self.take_types(table);
        self.columns.iter_mut().zip(&table.columns).for_each(|(own, new)| own.extend(new));
    }

    /// Becomes these rows of a table.
    fn gather(&mut self, table: &Table<'_>, rows: &[u32]) {
        self.clear();
        self.times_ns.extend(rows.iter().map(|&row| table.times_ns[row as usize]));
        self.ids.extend(rows.iter().map(|&row| table.ids[row as usize]));
        self.take_types(table);
        self.columns.iter_mut().zip(&table.columns).for_each(|(own, new)| own.gather(new, rows));
    }

    fn take_types(&mut self, table: &Table<'_>) {
        let missing = table.columns.iter().skip(self.columns.len());
        self.columns.extend(missing.map(|column| Vector::new(column.value_type())));
    }

    fn clear(&mut self) {
        self.times_ns.clear();
        self.ids.clear();
        self.columns.iter_mut().for_each(Vector::clear);
    }

    fn table(&self, stream: usize) -> Table<'_> {
        let columns = self.columns.iter().map(Vector::view).collect();
        Table { stream: stream as u32, times_ns: &self.times_ns, ids: &self.ids, columns }
    }
}

impl Reorder {
    /// Whether the batch can be used as it is: in order, settled, and with nothing left waiting.
    pub fn passes(&mut self, batch: &Batch<'_>, tables: &[Table<'_>]) -> bool {
        if !self.waiting.is_empty() {
            return false;
        }
        let times_ns = if let [only] = tables {
            only.times_ns
        } else {
            self.times_by_id.resize(batch.order.len(), 0);
            let times_by_id = self.times_by_id.as_mut_slice();
            for table in tables {
                for (&id, &time_ns) in table.ids.iter().zip(table.times_ns) {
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

    /// Takes new events, and gives back all that are not above the watermark.
    pub fn settle(&mut self, tables: &[Table<'_>], watermark_ns: i64) -> Vec<Settled<'_>> {
        let mut due = Vec::new();
        while self.waiting.peek().is_some_and(|first| first.0.time_ns <= watermark_ns) {
            due.extend(self.waiting.pop().map(|first| first.0));
        }
        for table in tables {
            let stream = table.stream;
            if self.held.len() <= stream as usize {
                self.held.resize_with(stream as usize + 1, Rows::default);
                self.settled.resize_with(stream as usize + 1, Default::default);
            }
            let held = &mut self.held[stream as usize];
            let rows = held.ids.len() as u32..;
            for (row, (&time_ns, &id)) in rows.zip(table.times_ns.iter().zip(table.ids)) {
                let ticket = Ticket { time_ns, id, stream, row };
                if time_ns <= watermark_ns {
                    due.push(ticket);
                } else {
                    self.waiting.push(Reverse(ticket));
                }
            }
            held.extend(table);
        }
        sort(&mut due);

        let rows = self.rows_by_stream(due.iter());
        self.settled.iter_mut().for_each(|(_, places)| places.clear());
        for ticket in &due {
            self.settled[ticket.stream as usize].1.push(self.next_place);
            self.next_place += 1;
        }
        for (stream, rows) in rows.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            self.settled[stream].0.gather(&self.held[stream].table(stream), rows);
        }
        self.compact();
        let streams = self.settled.iter().enumerate().filter(|(_, (_, places))| !places.is_empty());
        streams
            .map(|(stream, (rows, places))| Settled { table: rows.table(stream), places })
            .collect()
    }

    fn rows_by_stream<'a>(&self, tickets: impl Iterator<Item = &'a Ticket>) -> Vec<Vec<u32>> {
        let mut rows = vec![Vec::new(); self.held.len()];
        tickets.for_each(|ticket| rows[ticket.stream as usize].push(ticket.row));
        rows
    }

    /// Drops the held events that have settled, once they are the greater part.
    fn compact(&mut self) {
        if self.held.iter().map(|held| held.ids.len()).sum::<usize>() < 2 * self.waiting.len() + 64
        {
            return;
        }
        let mut tickets = std::mem::take(&mut self.waiting).into_vec();
        let rows = self.rows_by_stream(tickets.iter().map(|ticket| &ticket.0));
        for (stream, held) in self.held.iter_mut().enumerate() {
            let mut kept = Rows::default();
            kept.gather(&held.table(stream), &rows[stream]);
            held.clear();
            held.extend(&kept.table(stream));
        }
        let mut next_rows = vec![0; self.held.len()];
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
