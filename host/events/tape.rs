//! The tape: an input's events, written once in the contract's layout, for every pass to read.
//!
//! It is a scratch file of blocks. Each block is a [`BlockHeader`], a batch whose watermark is
//! still to be filled in, and the arrival time of each of its events.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::iter;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::batch_bytes::{decode_batch, encode_batch};
use crate::files::{ScratchFile, path_for_children};
use crate::model::{Event, Stream, Value};

const BUFFER_BYTES: usize = 64 << 10;
/// Where blocks may end early, they do so once their values take this much.
const FULL_BLOCK_BYTES: u64 = 64 << 20;

/// Clones share the file, which is gone once the last of them is dropped or the process ends.
///
/// It can be sent to a worker, which must read the message while the sender still holds the tape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tape {
    #[serde(serialize_with = "send_file", deserialize_with = "receive_file")]
    file: Arc<File>,
    pub events: u64,
    pub bytes: u64,
    /// The events in each block but the last. None if some blocks ended early.
    pub batch_size: Option<usize>,
}

/// What is known of a block without looking at its events.
#[derive(Clone, Copy, Default)]
pub struct BlockHeader {
    batch_bytes: u64,
    pub events: u64,
    pub latest_time_ns: i64,
    pub largest_event_bytes: u64,
}

pub struct TapeWriter<'a> {
    output: BufWriter<ScratchFile>,
    streams: &'a [Stream],
    batch_size: usize,
    may_end_blocks_early: bool,
    has_short_block: bool,
    written_events: u64,
    written_bytes: u64,
    /// The events of the next block.
    pending: Vec<Event>,
    pending_bytes: u64,
    batch: Vec<u8>,
}

pub struct TapeReader(BufReader<Playhead>);

/// Reads at a position of its own, since other readers share the file.
struct Playhead {
    file: Arc<File>,
    position: u64,
}

impl<'a> TapeWriter<'a> {
    /// Every block but the last gets exactly `batch_size` events.
    pub fn exact(streams: &'a [Stream], batch_size: usize) -> Result<Self> {
        Ok(TapeWriter {
            output: BufWriter::with_capacity(BUFFER_BYTES, ScratchFile::new()?),
            streams,
            batch_size,
            may_end_blocks_early: false,
            has_short_block: false,
            written_events: 0,
            written_bytes: 0,
            pending: Vec::new(),
            pending_bytes: 0,
            batch: Vec::new(),
        })
    }

    /// Large blocks end early, so that an input can be read even if no engine could take it in
    /// batches of this size.
    pub fn bounded(streams: &'a [Stream], batch_size: usize) -> Result<Self> {
        Ok(TapeWriter { may_end_blocks_early: true, ..TapeWriter::exact(streams, batch_size)? })
    }

    /// The events' ids must count up from 0.
    pub fn write(&mut self, event: Event) -> Result<()> {
        if self.pending.len() >= self.batch_size {
            self.end_block()?;
        } else if self.may_end_blocks_early && self.pending_bytes >= FULL_BLOCK_BYTES {
            self.has_short_block = true;
            self.end_block()?;
        }
        self.pending_bytes += event_bytes(&event);
        self.pending.push(event);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Tape> {
        if !self.pending.is_empty() {
            self.end_block()?;
        }
        let scratch = self.output.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(Tape {
            file: Arc::new(scratch.into_file()?),
            events: self.written_events,
            bytes: self.written_bytes,
            batch_size: (!self.has_short_block).then_some(self.batch_size),
        })
    }

    fn end_block(&mut self) -> Result<()> {
        let events = &self.pending;
        encode_batch(self.streams, events, &mut self.batch)?;
        let header = [
            self.batch.len() as u64,
            events.len() as u64,
            events.iter().map(|event| event.time_ns).fold(i64::MIN, i64::max).cast_unsigned(),
            events.iter().map(event_bytes).fold(0, u64::max),
        ];
        self.output.write_all(header.map(u64::to_le_bytes).as_flattened())?;
        self.output.write_all(&self.batch)?;
        for event in events {
            self.output.write_all(&event.arrival_ns.to_le_bytes())?;
        }
        self.written_events += events.len() as u64;
        self.written_bytes += (size_of_val(&header) + self.batch.len() + 8 * events.len()) as u64;
        self.pending.clear();
        self.pending_bytes = 0;
        Ok(())
    }
}

/// The size of an event's time and values, without the layout's own words.
pub fn event_bytes(event: &Event) -> u64 {
    let values = event.values.iter().map(|value| match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Int(_) | Value::Float(_) => 8,
        Value::String(text) => text.len() as u64,
    });
    8 + values.sum::<u64>()
}

impl Tape {
    /// The file is read and not mapped, since mapped pages count as the process's memory.
    pub fn reader(&self) -> TapeReader {
        let playhead = Playhead { file: self.file.clone(), position: 0 };
        TapeReader(BufReader::with_capacity(BUFFER_BYTES, playhead))
    }

    /// In arrival order. They end after an error.
    pub fn events(&self) -> impl Iterator<Item = Result<Event>> + use<> {
        let mut reader = Some(self.reader());
        let (mut batch, mut arrivals_ns) = (Vec::new(), Vec::new());
        let mut decoded = Vec::new().into_iter();
        iter::from_fn(move || {
            if decoded.len() == 0 {
                if let Err(error) =
                    reader.as_mut()?.read(&mut batch, &mut arrivals_ns).transpose()?
                {
                    reader = None;
                    return Some(Err(error));
                }
                decoded = decode_batch(&batch, &arrivals_ns).into_iter();
            }
            decoded.next().map(Ok)
        })
    }
}

impl TapeReader {
    /// Another reader, which goes on from the same block.
    pub fn fork(&self) -> TapeReader {
        let Playhead { file, position } = self.0.get_ref();
        let position = position - self.0.buffer().len() as u64;
        let playhead = Playhead { file: file.clone(), position };
        TapeReader(BufReader::with_capacity(BUFFER_BYTES, playhead))
    }

    /// Overwrites both buffers with the next block's. None at the end of the tape.
    pub fn read(
        &mut self,
        batch: &mut Vec<u8>,
        arrivals_ns: &mut Vec<[u8; 8]>,
    ) -> Result<Option<BlockHeader>> {
        self.read_block(batch, arrivals_ns).context("cannot read the events back from the disk")
    }

    fn read_block(
        &mut self,
        batch: &mut Vec<u8>,
        arrivals_ns: &mut Vec<[u8; 8]>,
    ) -> io::Result<Option<BlockHeader>> {
        if self.0.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut words = [[0; 8]; 4];
        self.0.read_exact(words.as_flattened_mut())?;
        let header = BlockHeader {
            batch_bytes: u64::from_le_bytes(words[0]),
            events: u64::from_le_bytes(words[1]),
            latest_time_ns: i64::from_le_bytes(words[2]),
            largest_event_bytes: u64::from_le_bytes(words[3]),
        };
        batch.resize(header.batch_bytes as usize, 0);
        self.0.read_exact(batch)?;
        arrivals_ns.resize(header.events as usize, [0; 8]);
        self.0.read_exact(arrivals_ns.as_flattened_mut())?;
        Ok(Some(header))
    }
}

impl Read for Playhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read_at(buffer, self.position)?;
        self.position += length as u64;
        Ok(length)
    }
}

fn send_file<S: Serializer>(file: &Arc<File>, serializer: S) -> Result<S::Ok, S::Error> {
    path_for_children(file).map_err(ser::Error::custom)?.serialize(serializer)
}

fn receive_file<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<File>, D::Error> {
    let path = PathBuf::deserialize(deserializer)?;
    let cannot_open = |error| de::Error::custom(format!("cannot open {}: {error}", path.display()));
    File::open(&path).map(Arc::new).map_err(cannot_open)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::model::{Field, Type};

    fn stream(types: &[Type]) -> Stream {
        let fields = types.iter().map(|&ty| Field { name: ty.to_string(), ty });
        Stream { name: "S".into(), fields: fields.collect(), time_columns: Vec::new() }
    }

    fn random_value(ty: Type, random: &mut ChaCha8Rng) -> Value {
        match ty {
            _ if random.random_ratio(1, 20) => Value::Null,
            Type::Int => Value::Int(random.random()),
            Type::Float => Value::Float([-0.0, 1.5, f64::MAX][random.random_range(0..3)]),
            Type::String => Value::String("é\0".repeat(random.random_range(0..4)).into()),
            Type::Bool => Value::Bool(random.random()),
        }
    }

    #[test]
    fn a_tape_gives_back_its_events_at_any_batch_size_and_after_being_sent() {
        let streams = [
            stream(&[Type::String, Type::Bool, Type::Int]),
            stream(&[]),
            stream(&[Type::Float, Type::String]),
        ];
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut events = Vec::new();
        for id in 0..700 {
            let stream = random.random_range(0..3);
            let fields = &streams[stream as usize].fields;
            let values = fields.iter().map(|field| random_value(field.ty, &mut random)).collect();
            events.push(Event { id, stream, time_ns: random.random(), arrival_ns: 3 * id, values });
        }
        for batch_size in [1, 7, 350, 1000] {
            let mut writer = TapeWriter::exact(&streams, batch_size).unwrap();
            events.iter().for_each(|event| writer.write(event.clone()).unwrap());
            let tape = writer.finish().unwrap();
            assert_eq!(tape.bytes, tape.file.metadata().unwrap().len());

            let sent: Tape = serde_json::from_str(&serde_json::to_string(&tape).unwrap()).unwrap();
            let read: Vec<Event> = sent.events().map(Result::unwrap).collect();
            // Unlike equality, the text tells the two zeros apart.
            assert_eq!(format!("{read:?}"), format!("{events:?}"));
        }
    }

    #[test]
    fn a_bounded_tape_ends_a_large_block_early_and_says_so() {
        let streams = [stream(&[Type::String])];
        let text = Value::String("x".repeat(FULL_BLOCK_BYTES as usize / 2).into());
        let mut writer = TapeWriter::bounded(&streams, 1000).unwrap();
        for id in 0..3 {
            let values = vec![text.clone()];
            writer.write(Event { id, stream: 0, time_ns: 0, arrival_ns: 0, values }).unwrap();
        }
        let tape = writer.finish().unwrap();
        let first = tape.reader().read(&mut Vec::new(), &mut Vec::new()).unwrap().unwrap();
        assert_eq!((tape.batch_size, first.events), (None, 2));
    }
}
