//! Where emitted results wait to be read.
//!
//! `emit` only stamps and copies them. Reading them there would delay the engine, and push its data
//! out of the processor's caches.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::clock::Clock;
use super::frontier::Frontier;
use crate::engine::Outlet;
use crate::files::ScratchFile;
use crate::format::{Failure, Status};

/// Beyond this, results wait in a temporary file.
const MOST_HELD_BYTES: usize = 256 << 20;
/// An engine that emits without end must not fill the disk.
const MOST_SPILLED_BYTES: u64 = 8 << 30;

/// When results were emitted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stamp {
    /// In the schedule's time.
    pub at_ns: u64,
    pub frontier: Frontier,
}

/// The only state that the loop shares with an instance, which may emit from another thread.
pub(crate) struct Inbox {
    clock: Arc<dyn Clock>,
    /// The clock's reading at which the schedule's time is 0.
    origin_ns: u64,
    frontier: Frontier,
    is_closed: bool,
    host_ns: u64,
    most_held_bytes: usize,
    /// All of it has been written once, so that `emit` meets no page fault within it.
    buffer: Vec<u8>,
    used_bytes: usize,
    held: VecDeque<(Stamp, Range<usize>)>,
    /// Everything in it was emitted after all that is held.
    spill: Option<Spill>,
    spill_error: Option<io::Error>,
}

impl Inbox {
    pub fn new(clock: Arc<dyn Clock>) -> Inbox {
        Inbox {
            clock,
            origin_ns: 0,
            frontier: Frontier::default(),
            is_closed: false,
            host_ns: 0,
            most_held_bytes: MOST_HELD_BYTES,
            buffer: Vec::new(),
            used_bytes: 0,
            held: VecDeque::new(),
            spill: None,
            spill_error: None,
        }
    }

    /// Sets what results are stamped with from now on.
    pub fn advance(&mut self, frontier: Frontier, origin_ns: u64) {
        self.frontier = frontier;
        self.origin_ns = origin_ns;
    }

    /// For one of so many inboxes that are filled at the same time.
    pub fn share_room_among(&mut self, inboxes: usize) {
        self.most_held_bytes = MOST_HELD_BYTES / inboxes;
    }

    /// Called once `finish` has returned.
    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// The host's own time inside `emit`, so far.
    pub fn host_ns(&self) -> u64 {
        self.host_ns
    }

    pub fn used_bytes(&self) -> usize {
        self.used_bytes
    }

    /// Takes the page faults of the next so many bytes now, and not while an engine waits.
    pub fn make_room(&mut self, bytes: usize) {
        let wanted = (self.used_bytes + bytes).min(self.most_held_bytes);
        if self.buffer.len() < wanted {
            // Zeroes could be left unwritten.
            self.buffer.resize(wanted, 1);
        }
    }

    /// An `emit` that could not be stored ends the engine's call, but is not the engine's fault.
    pub fn check_storage(&mut self) -> Result<()> {
        match self.spill_error.take() {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    }

    /// Hands over one `emit` after another, as long as there is time for its number of bytes.
    pub fn read_while(
        &mut self,
        has_time_for: impl Fn(usize) -> bool,
        mut read: impl FnMut(Stamp, &[u8]) -> Result<()>,
    ) -> Result<()> {
        while let Some((stamp, range)) =
            self.held.pop_front_if(|(_, range)| has_time_for(range.len()))
        {
            read(stamp, &self.buffer[range])?;
        }
        if !self.held.is_empty() {
            return Ok(());
        }
        self.used_bytes = 0;
        match self.spill.take_if(|spill| has_time_for(spill.bytes as usize)) {
            Some(spill) => spill.read(read),
            None => Ok(()),
        }
    }

    fn hold(&mut self, stamp: Stamp, results: &[u8]) {
        let range = self.used_bytes..self.used_bytes + results.len();
        if range.end <= self.buffer.len() {
            self.buffer[range.clone()].copy_from_slice(results);
        } else {
            self.buffer.truncate(range.start);
            self.buffer.extend_from_slice(results);
        }
        self.used_bytes = range.end;
        self.held.push_back((stamp, range));
    }

    fn spill(&mut self, stamp: Stamp, results: &[u8]) -> io::Result<u64> {
        let spill = match &mut self.spill {
            Some(spill) => spill,
            None => self.spill.insert(Spill::create()?),
        };
        spill.write(stamp, results)?;
        Ok(spill.bytes)
    }
}

impl Outlet for Inbox {
    fn emit(&mut self, results: &[u8]) -> Result<(), Failure> {
        let now_ns = self.clock.now_ns();
        if self.is_closed {
            return Err(Failure::new(Status::Wrong, "emitted results after `finish` had returned"));
        }
        let stamp = Stamp { at_ns: now_ns.saturating_sub(self.origin_ns), frontier: self.frontier };
        let held_bytes = self.used_bytes + self.held.len() * size_of::<(Stamp, Range<usize>)>();
        if self.spill.is_none() && held_bytes + results.len() <= self.most_held_bytes {
            self.hold(stamp, results);
        } else {
            match self.spill(stamp, results) {
                Ok(bytes) if bytes <= MOST_SPILLED_BYTES => {}
                Ok(_) => {
                    let most_gib = MOST_SPILLED_BYTES >> 30;
                    let reason = format!("emitted over {most_gib} GiB before any could be read");
                    return Err(Failure::new(Status::OutOfMemory, reason));
                }
                Err(error) => {
                    self.spill_error = Some(error);
                    return Err(Failure::new(Status::Crashed, "its results could not be stored"));
                }
            }
        }
        self.host_ns += self.clock.now_ns() - now_ns;
        Ok(())
    }
}

/// A file without a name, in which each `emit` is its stamp, its length and its bytes.
struct Spill {
    file: BufWriter<ScratchFile>,
    bytes: u64,
}

impl Spill {
    fn create() -> io::Result<Spill> {
        Ok(Spill { file: BufWriter::with_capacity(1 << 16, ScratchFile::new()?), bytes: 0 })
    }

    fn write(&mut self, stamp: Stamp, results: &[u8]) -> io::Result<()> {
        let Stamp { at_ns, frontier: Frontier { events, watermark_ns } } = stamp;
        let header = [at_ns.into(), events.into(), watermark_ns, results.len() as i128];
        self.file.write_all(header.map(i128::to_le_bytes).as_flattened())?;
        self.file.write_all(results)?;
        self.bytes += (size_of_val(&header) + results.len()) as u64;
        Ok(())
    }

    fn read(self, mut read: impl FnMut(Stamp, &[u8]) -> Result<()>) -> Result<()> {
        let written = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        let mut file = BufReader::new(written.into_file()?);
        let mut results = Vec::new();
        while !file.fill_buf()?.is_empty() {
            let mut header = [[0; 16]; 4];
            file.read_exact(header.as_flattened_mut())?;
            let [at_ns, events, watermark_ns, length] = header.map(i128::from_le_bytes);
            results.resize(length as usize, 0);
            file.read_exact(&mut results)?;
            let frontier = Frontier { events: events as u64, watermark_ns };
            read(Stamp { at_ns: at_ns as u64, frontier }, &results)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drive::clock::SystemClock;

    #[test]
    fn results_beyond_the_memory_limit_wait_unread_and_keep_their_order_and_stamps() {
        let mut inbox = Inbox { most_held_bytes: 1000, ..Inbox::new(Arc::new(SystemClock::new())) };
        inbox.make_room(150);
        let emits = (0..50).map(|number: u8| {
            let frontier = Frontier { events: number.into(), watermark_ns: -i128::from(number) };
            (frontier, vec![number; 100 - usize::from(number)])
        });
        let emits: Vec<(Frontier, Vec<u8>)> = emits.collect();
        for (frontier, results) in &emits {
            inbox.advance(*frontier, 0);
            inbox.emit(results).unwrap();
        }
        assert!(inbox.buffer.len() <= 1000);

        let mut seen = Vec::new();
        let keep = |stamp: Stamp, results: &[u8]| {
            seen.push((stamp.frontier, results.to_vec()));
            Ok(())
        };
        inbox.read_while(|_| true, keep).unwrap();
        assert_eq!(seen, emits);
    }
}
