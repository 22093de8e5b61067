//! Puts events in the order of their times in bounded memory: a merge sort through a scratch file.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};

use super::batch_bytes::{decode_batch, encode_batch};
use crate::files::ScratchFile;
use crate::model::{Event, Stream, Value};

/// The memory that events take before they are sorted and written out as one run.
pub const RUN_BYTES: usize = 128 << 20;
/// A run is written and read back in this many blocks, and merging holds one block of each run.
const BLOCKS_IN_A_RUN: usize = 1_024;

/// Events in the order of their times. Those with equal times keep their order.
pub struct Sorted {
    runs: Vec<Run>,
    /// The time of the next event of each run that has one, and the run's number.
    heads: BinaryHeap<Reverse<(i64, usize)>>,
    /// None if all events fit in one run.
    spill: Option<Spill>,
}

#[derive(Default)]
struct Run {
    ready: VecDeque<Event>,
    on_disk: VecDeque<Block>,
}

struct Block {
    place: Range<u64>,
    events: usize,
}

struct Spill {
    file: File,
    length: u64,
    bytes: Vec<u8>,
}

impl Sorted {
    /// Takes all events of `next`, and holds about `run_bytes` of them at a time.
    pub fn new(
        mut next: impl FnMut() -> Result<Option<Event>>,
        streams: &[Stream],
        run_bytes: usize,
    ) -> Result<Sorted> {
        let mut sorted = Sorted { runs: Vec::new(), heads: BinaryHeap::new(), spill: None };
        let (mut events, mut held_bytes) = (Vec::new(), 0);
        while let Some(event) = next()? {
            held_bytes += memory_bytes(&event);
            events.push(event);
            if held_bytes >= run_bytes {
                sorted.write_run(&mut events, streams).context(
                    "cannot write the scratch file of `sort`; free some space, or name another folder in TMPDIR",
                )?;
                held_bytes = 0;
            }
        }
        events.sort_by_key(|event| event.time_ns);
        sorted.runs.push(Run { ready: events.into(), on_disk: VecDeque::new() });
        for run in 0..sorted.runs.len() {
            sorted.queue_head(run)?;
        }
        Ok(sorted)
    }

    pub fn next(&mut self) -> Result<Option<Event>> {
        let Some(Reverse((_, run))) = self.heads.pop() else { return Ok(None) };
        let event = self.runs[run].ready.pop_front();
        self.queue_head(run)?;
        Ok(event)
    }

    /// Sorts the events, and moves them to the scratch file.
    fn write_run(&mut self, events: &mut Vec<Event>, streams: &[Stream]) -> Result<()> {
        let spill = match &mut self.spill {
            Some(spill) => spill,
            None => {
                let file = ScratchFile::new()?.into_file()?;
                self.spill.insert(Spill { file, length: 0, bytes: Vec::new() })
            }
        };
        events.sort_by_key(|event| event.time_ns);
        // The layout of a batch needs ids that follow each other. The real ones are given later.
        for (event, id) in events.iter_mut().zip(0..) {
            event.id = id;
        }
        let mut run = Run::default();
        for block in events.chunks(events.len().div_ceil(BLOCKS_IN_A_RUN)) {
            encode_batch(streams, block, &mut spill.bytes)?;
            spill.file.write_all_at(&spill.bytes, spill.length)?;
            let place = spill.length..spill.length + spill.bytes.len() as u64;
            spill.length = place.end;
            run.on_disk.push_back(Block { place, events: block.len() });
        }
        events.clear();
        self.runs.push(run);
        Ok(())
    }

    /// Enters a run's next event in `heads`, reading its next block if need be.
    fn queue_head(&mut self, number: usize) -> Result<()> {
        let run = &mut self.runs[number];
        if run.ready.is_empty()
            && let (Some(block), Some(spill)) = (run.on_disk.pop_front(), &mut self.spill)
        {
            spill.bytes.resize((block.place.end - block.place.start) as usize, 0);
            let read = spill.file.read_exact_at(&mut spill.bytes, block.place.start);
            read.context("cannot read the scratch file of `sort`")?;
            run.ready = decode_batch(&spill.bytes, &vec![[0; 8]; block.events]).into();
        }
        if let Some(event) = run.ready.front() {
            self.heads.push(Reverse((event.time_ns, number)));
        }
        Ok(())
    }
}

fn memory_bytes(event: &Event) -> usize {
    /// What the allocator and a shared string's counters add.
    const OVERHEAD: usize = 32;
    let text_bytes = event.values.iter().map(|value| match value {
        Value::String(text) => text.len() + OVERHEAD,
        _ => 0,
    });
    size_of::<Event>() + size_of_val(&event.values[..]) + OVERHEAD + text_bytes.sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::random::Random;
    use crate::model::{Field, Type};

    #[test]
    fn any_size_of_run_gives_the_stable_order_and_bounds_what_is_held() {
        let stream = |ty| Stream {
            name: "S".into(),
            fields: vec![Field { name: "f".into(), ty }],
            time_columns: Vec::new(),
        };
        let streams = [stream(Type::Int), stream(Type::String)];
        let mut random = Random::new(1, "sort");
        let event = |number: i64| {
            let (stream, value) = match random.index(3) {
                0 => (0, Value::Int(number)),
                1 => (1, Value::String(format!("é{number}").into())),
                _ => (1, Value::Null),
            };
            Event {
                id: 0,
                stream,
                time_ns: random.int(-50, 50),
                arrival_ns: 0,
                values: vec![value],
            }
        };
        let shuffled: Vec<Event> = (0..9_000).map(event).collect();
        let mut due = shuffled.clone();
        due.sort_by_key(|event| event.time_ns);

        for (run_bytes, most_held) in
            [(1, 9_000), (10_000, 300), (300_000, 3_000), (1 << 30, 9_000)]
        {
            let mut input = shuffled.iter().cloned();
            let mut sorted = Sorted::new(|| Ok(input.next()), &streams, run_bytes).unwrap();
            assert_eq!(sorted.spill.is_some(), run_bytes < 1 << 30);
            let mut found = Vec::new();
            while let Some(event) = sorted.next().unwrap() {
                found.push(Event { id: 0, ..event });
                if found.len() % 500 == 1 {
                    assert!(
                        sorted.runs.iter().map(|run| run.ready.len()).sum::<usize>() <= most_held
                    );
                }
            }
            assert_eq!(found, due, "runs of {run_bytes} bytes");
        }
    }
}
