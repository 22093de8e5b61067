//! Plays one source: its phases in turn, and its events in order of arrival.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use anyhow::{Context, Result, ensure};

use super::clock::Progress;
use super::file::{EventFile, Reader};
use super::generator::{Generator, Maker, Turn};
use super::limits;
use super::random::Random;
use super::sort::{RUN_BYTES, Sorted};
use super::source::{Content, Phase, Source, Timing};
use super::traffic::Traffic;
use crate::model::{Event, Stream, Value};

/// An event that has yet to get its id and `arrival_ns`.
pub struct Arrival<'a> {
    /// On the same clock as event times, and never falling.
    pub at_ns: i64,
    pub phase: Option<&'a str>,
    pub event: Event,
}

/// An arrival that is held back. The earliest is the greatest, for the heap.
struct Delayed<'a> {
    arrival: Arrival<'a>,
    /// Its place in the order sent.
    number: u64,
}

impl Ord for Delayed<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.arrival.at_ns, other.number).cmp(&(self.arrival.at_ns, self.number))
    }
}

impl PartialOrd for Delayed<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Delayed<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Delayed<'_> {}

pub struct Player<'a> {
    source: &'a Source,
    streams: &'a [Stream],
    phases_left: &'a [Phase],
    playing: Option<Playing<'a>>,
    maker: Maker<'a>,
    gaps: Random,
    delays: Random,
    /// The greatest time so far. A row that steps back in time is sent now.
    now_ns: i64,
    sent: u64,
    delayed: BinaryHeap<Delayed<'a>>,
}

/// The state of the current phase.
struct Playing<'a> {
    phase: &'a Phase,
    /// None lets a file keep its own times.
    start_ns: Option<i64>,
    progress: Progress,
    turn: Turn,
    delay: Option<Generator>,
    reader: Option<FileEvents<'a>>,
    traffic: Option<Traffic<'a>>,
    lap: Lap,
}

/// The events of one lap of a file, in the order in which they are sent.
enum FileEvents<'a> {
    AsWritten(Box<Reader<'a>>),
    Sorted(Sorted),
}

impl<'a> FileEvents<'a> {
    fn open(file: &'a EventFile, streams: &'a [Stream]) -> Result<FileEvents<'a>> {
        let mut reader = Reader::open(file, streams)?;
        if file.sort {
            Sorted::new(|| reader.next(), streams, RUN_BYTES).map(FileEvents::Sorted)
        } else {
            Ok(FileEvents::AsWritten(Box::new(reader)))
        }
    }

    fn next(&mut self) -> Result<Option<Event>> {
        match self {
            FileEvents::AsWritten(reader) => reader.next(),
            FileEvents::Sorted(sorted) => sorted.next(),
        }
    }
}

/// One reading of a file that may be looped.
#[derive(Default)]
struct Lap {
    number: u64,
    rows: u64,
    /// The least and greatest of the file's own times.
    earliest_ns: i64,
    latest_ns: i64,
    /// What is added to the file's times.
    shift_ns: i128,
}

impl Lap {
    /// From the earliest row to one mean gap after the latest, where the next lap starts.
    fn period_ns(&self) -> i128 {
        let span_ns = i128::from(self.latest_ns) - i128::from(self.earliest_ns);
        span_ns + (span_ns / i128::from(self.rows.max(2) - 1)).max(1)
    }
}

impl<'a> Player<'a> {
    pub fn new(source: &'a Source, streams: &'a [Stream]) -> Player<'a> {
        let random = |purpose| Random::new(source.seed, &format!("{} {purpose}", source.label));
        let mut player = Player {
            source,
            streams,
            phases_left: &source.phases,
            playing: None,
            maker: Maker::new(&source.recipes, source.seed, &source.label),
            gaps: random("gaps"),
            delays: random("delays"),
            now_ns: i64::MIN,
            sent: 0,
            delayed: BinaryHeap::new(),
        };
        player.begin_phase(source.start_ns);
        player
    }

    fn begin_phase(&mut self, start_ns: Option<i64>) {
        self.playing = self.phases_left.split_off_first().map(|phase| Playing {
            phase,
            start_ns,
            progress: Progress::default(),
            turn: Turn::default(),
            delay: phase.delay.clone(),
            reader: None,
            traffic: None,
            lap: Lap::default(),
        });
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Arrival<'a>>> {
        // Whatever is sent later arrives at `now_ns` or after, so those due by then can go.
        while self.delayed.peek().is_none_or(|first| first.arrival.at_ns > self.now_ns) {
            let Some(arrival) = self.send()? else { break };
            if self.delayed.is_empty() && arrival.at_ns == self.now_ns {
                return Ok(Some(arrival));
            }
            ensure!(
                self.delayed.len() < limits::DELAYED_EVENTS,
                "{} holds back over {} events at once; lower its `delay` or its `rate`",
                self.source.label,
                limits::DELAYED_EVENTS
            );
            self.sent += 1;
            self.delayed.push(Delayed { arrival, number: self.sent });
        }
        Ok(self.delayed.pop().map(|delayed| delayed.arrival))
    }

    /// The next event in the order sent.
    #[inline(always)]
    fn send(&mut self) -> Result<Option<Arrival<'a>>> {
        while let Some(playing) = &mut self.playing {
            let phase = playing.phase;
            let start_ns = i128::from(playing.start_ns.unwrap_or(0));
            let offset_ns = match &phase.timing {
                Timing::Clock(clock) => clock.tick(&mut playing.progress, &mut self.gaps),
                Timing::Written | Timing::AtOnce => Some(0),
            };
            let event = match (offset_ns, &phase.content) {
                (None, _) => None,
                (Some(offset_ns), Content::Generated(mix)) => {
                    let time_ns = self.source.fit(start_ns + i128::from(offset_ns))?;
                    Some(self.maker.make(mix, &mut playing.turn, time_ns)?)
                }
                (Some(_), Content::Traffic(roads)) => {
                    let begin = || Traffic::new(roads, self.source.seed, &self.source.label);
                    match playing.traffic.get_or_insert_with(begin).next() {
                        Some(event) => {
                            let time_ns = self.source.fit(start_ns + i128::from(event.time_ns))?;
                            Some(Event { time_ns, ..event })
                        }
                        None => None,
                    }
                }
                (Some(offset_ns), Content::File { file, .. }) => {
                    match playing.read(self.streams)? {
                        Some(event) if matches!(phase.timing, Timing::Written) => {
                            Some(self.source.shift(event, file, playing.lap.shift_ns)?)
                        }
                        Some(event) => {
                            let time_ns = self.source.fit(start_ns + i128::from(offset_ns))?;
                            Some(Event { time_ns, ..event })
                        }
                        None => None,
                    }
                }
            };
            let Some(event) = event else {
                let end_ns = playing.end_ns().max(self.now_ns.into());
                self.begin_phase(Some(end_ns.try_into().unwrap_or(i64::MAX)));
                continue;
            };
            self.now_ns = self.now_ns.max(event.time_ns);
            let delay_ns = playing.delay.as_mut().map_or(0, |d| d.duration_ns(&mut self.delays));
            let at_ns = self.now_ns.saturating_add(delay_ns);
            return Ok(Some(Arrival { at_ns, phase: phase.name.as_deref(), event }));
        }
        Ok(None)
    }
}

impl Source {
    /// Moves an event's time, and with it the times in its fields.
    fn shift(&self, mut event: Event, file: &EventFile, shift_ns: i128) -> Result<Event> {
        event.time_ns = self.fit(i128::from(event.time_ns) + shift_ns)?;
        for field in &file.time_fields[event.stream as usize] {
            if let Value::Int(time_ns) = &mut event.values[*field] {
                *time_ns = self.fit(i128::from(*time_ns) + shift_ns)?;
            }
        }
        Ok(event)
    }

    fn fit(&self, time_ns: i128) -> Result<i64> {
        let fitting = i64::try_from(time_ns).ok().filter(|time_ns| *time_ns < i64::MAX);
        fitting.with_context(|| {
            format!("{} runs past the year 2262; shorten it or raise its `rate`", self.label)
        })
    }
}

impl<'a> Playing<'a> {
    /// The file's next row, going round again where it loops.
    fn read(&mut self, streams: &'a [Stream]) -> Result<Option<Event>> {
        let Content::File { file, loops } = &self.phase.content else { return Ok(None) };
        let lap = &mut self.lap;
        while lap.number < *loops {
            let reader = match &mut self.reader {
                Some(reader) => reader,
                None => self.reader.insert(FileEvents::open(file, streams)?),
            };
            if let Some(event) = reader.next()? {
                if lap.number == 0 && lap.rows == 0 {
                    (lap.earliest_ns, lap.latest_ns) = (event.time_ns, event.time_ns);
                    let start_ns = self.start_ns.unwrap_or(event.time_ns);
                    lap.shift_ns = i128::from(start_ns) - i128::from(event.time_ns);
                }
                lap.rows += u64::from(lap.number == 0);
                lap.earliest_ns = lap.earliest_ns.min(event.time_ns);
                lap.latest_ns = lap.latest_ns.max(event.time_ns);
                return Ok(Some(event));
            }
            self.reader = None;
            let is_cut =
                matches!(&self.phase.timing, Timing::Clock(it) if it.expected_events().is_some());
            ensure!(
                is_cut
                    || *loops == 1
                    || lap.rows.saturating_mul(*loops) <= limits::GENERATED_EVENTS,
                "{loops} loops of {} rows make over {} events; lower `loops`",
                lap.rows,
                limits::GENERATED_EVENTS
            );
            lap.number = if lap.rows == 0 { *loops } else { lap.number + 1 };
            lap.shift_ns += lap.period_ns();
        }
        Ok(None)
    }

    fn end_ns(&self) -> i128 {
        let start_ns = i128::from(self.start_ns.unwrap_or(0));
        match &self.phase.timing {
            Timing::Clock(clock) => start_ns + i128::from(clock.elapsed_ns(&self.progress)),
            Timing::Written if self.lap.rows > 0 => {
                i128::from(self.lap.earliest_ns) + self.lap.shift_ns
            }
            Timing::Written | Timing::AtOnce => start_ns,
        }
    }
}
