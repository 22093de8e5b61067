//! An input that has been read: its events on a tape, and the survey of what they are.

use std::iter;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::tape::{Tape, TapeWriter};
use crate::format::Survey;
use crate::model::{Batch, Event, Stream, Value};

const HASH_CHUNK_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub struct Recording {
    pub survey: Survey,
    pub tape: Tape,
}

impl Recording {
    /// The events over and over, until there are so many. Each lap starts one mean gap after the
    /// one before it ends.
    ///
    /// # Errors
    /// If there are no events, the tape cannot be written, or the times overflow.
    pub fn repeated(
        &self,
        streams: &[Stream],
        batch_size: usize,
        events: u64,
    ) -> Result<Recording> {
        let once = &self.survey;
        ensure!(once.events > 0, "there are no events to repeat");
        let period =
            |span_ns: u64| span_ns.saturating_add((span_ns / (once.events.max(2) - 1)).max(1));
        let time_period_ns = period(once.latest_ns.abs_diff(once.earliest_ns));
        let arrival_period_ns = period(once.last_arrival_ns);
        let in_lap = |event: Event, lap: u64| {
            let time_ns = event.time_ns.checked_add_unsigned(time_period_ns.checked_mul(lap)?)?;
            let arrival_ns = event.arrival_ns.checked_add(arrival_period_ns.checked_mul(lap)?)?;
            Some(Event { time_ns, arrival_ns, ..event })
        };
        let too_late = "repeating the input runs past the year 2262; give a longer one";

        let mut recorder = Recorder::new(streams, batch_size)?;
        for lap in 0..events.div_ceil(once.events) {
            for event in self.tape.events().take((events - recorder.events()) as usize) {
                recorder.add(in_lap(event?, lap).context(too_late)?)?;
            }
        }
        recorder.finish(once)
    }
}

/// Writes events to a tape, and surveys them on the way.
pub struct Recorder<'a> {
    streams: &'a [Stream],
    writer: TapeWriter<'a>,
    hash: Sha256,
    unhashed: Vec<u8>,
    events_by_stream: Vec<u64>,
    survey: Survey,
}

impl<'a> Recorder<'a> {
    pub fn new(streams: &'a [Stream], batch_size: usize) -> Result<Self> {
        Ok(Recorder {
            streams,
            writer: TapeWriter::bounded(streams, batch_size)?,
            hash: Sha256::new(),
            unhashed: Vec::new(),
            events_by_stream: vec![0; streams.len()],
            survey: Survey::default(),
        })
    }

    /// How many have been added.
    pub fn events(&self) -> u64 {
        self.survey.events
    }

    /// Numbers the event, whatever id it had.
    pub fn add(&mut self, mut event: Event) -> Result<()> {
        let survey = &mut self.survey;
        if survey.events == 0 {
            (survey.earliest_ns, survey.latest_ns) = (event.time_ns, event.time_ns);
        }
        event.id = survey.events;
        survey.events += 1;
        survey.earliest_ns = survey.earliest_ns.min(event.time_ns);
        survey.latest_ns = survey.latest_ns.max(event.time_ns);
        survey.last_arrival_ns = event.arrival_ns;
        let disorder_ns = survey.latest_ns.saturating_sub(event.time_ns);
        survey.out_of_order += u64::from(disorder_ns > 0);
        survey.largest_disorder_ns = survey.largest_disorder_ns.max(disorder_ns);
        self.events_by_stream[event.stream as usize] += 1;

        append_for_hash(&event, &mut self.unhashed);
        if self.unhashed.len() >= HASH_CHUNK_BYTES {
            self.hash.update(&self.unhashed);
            self.unhashed.clear();
        }
        self.writer.write(event)
    }

    /// What the events themselves cannot tell, such as how many were late, is taken from `sources`.
    ///
    /// # Errors
    /// If the tape cannot be written, or an event is later than `sources` allows.
    pub fn finish(self, sources: &Survey) -> Result<Recording> {
        let counted = self.survey;
        ensure!(
            counted.largest_disorder_ns <= sources.max_delay_ns,
            "the events are further out of order than their `max_delay` allows"
        );
        let names = self.streams.iter().map(|stream| stream.name.clone());
        let survey = Survey {
            events: counted.events,
            earliest_ns: counted.earliest_ns,
            latest_ns: counted.latest_ns,
            last_arrival_ns: counted.last_arrival_ns,
            out_of_order: counted.out_of_order,
            sha256: hex::encode(self.hash.chain_update(&self.unhashed).finalize()),
            mix: names.zip(self.events_by_stream).collect(),
            ..sources.clone()
        };
        Ok(Recording { survey, tape: self.writer.finish()? })
    }
}

/// Result sets store the hash, so these bytes can never change.
fn append_for_hash(event: &Event, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&event.stream.to_le_bytes());
    bytes.extend_from_slice(&event.time_ns.to_le_bytes());
    for value in &event.values {
        match value {
            Value::Null => bytes.push(0),
            Value::Bool(flag) => bytes.push(1 + u8::from(*flag)),
            Value::Int(number) => {
                bytes.push(3);
                bytes.extend_from_slice(&number.to_le_bytes());
            }
            Value::Float(number) => {
                bytes.push(4);
                bytes.extend_from_slice(&number.to_le_bytes());
            }
            Value::String(text) => {
                bytes.push(5);
                bytes.extend_from_slice(text.as_bytes());
                // UTF-8 never holds this byte, so it marks the end.
                bytes.push(0xff);
            }
        }
    }
}

/// Gives the watermark that follows each batch.
#[derive(Clone, Copy)]
pub struct Watermarks {
    max_delay_ns: i64,
    heartbeat_ns: Option<i64>,
    latest_ns: i64,
}

impl Watermarks {
    pub fn new(survey: &Survey) -> Watermarks {
        let Survey { max_delay_ns, heartbeat_ns, .. } = *survey;
        Watermarks { max_delay_ns, heartbeat_ns, latest_ns: i64::MIN }
    }

    /// After the next batch, given the greatest time in it.
    pub fn after(&mut self, latest_in_batch_ns: i64) -> i64 {
        self.latest_ns = self.latest_ns.max(latest_in_batch_ns);
        let since_beat_ns = self.heartbeat_ns.map_or(0, |every| self.latest_ns.rem_euclid(every));
        self.latest_ns.saturating_sub(since_beat_ns).saturating_sub(self.max_delay_ns)
    }
}

/// The events in batches of `batch_size`, the last of which may be smaller.
pub fn in_batches<E: Iterator<Item = Result<Event>>>(
    events: E,
    survey: &Survey,
    batch_size: usize,
) -> impl Iterator<Item = Result<Batch>> + use<E> {
    let mut input = events.fuse();
    let mut watermarks = Watermarks::new(survey);
    let capacity = batch_size.min(usize::try_from(survey.events).unwrap_or(usize::MAX));
    iter::from_fn(move || {
        let mut events = Vec::with_capacity(capacity);
        for event in input.by_ref().take(batch_size.max(1)) {
            match event {
                Ok(event) => events.push(event),
                Err(error) => return Some(Err(error)),
            }
        }
        let latest_ns = events.iter().map(|event| event.time_ns).max()?;
        Some(Ok(Batch { events, watermark_ns: watermarks.after(latest_ns) }))
    })
}
