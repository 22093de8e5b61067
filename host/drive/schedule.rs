//! When events are due. Every engine gets the same schedule, and none can delay it.

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Exp1};

use super::feed::Moment;
use crate::format::{Cut, Due, Pacing, Tempo};
use crate::text::format_duration;
use crate::workload::{Input, Pace};

const DEFAULT_RATE: f64 = 100_000.0;
const DEFAULT_DURATION_NS: u64 = 2_000_000_000;
/// With the default tempo, batches shrink until there are this many, to support percentiles.
const DEFAULT_BATCHES: u64 = 1000;
const MOST_DEFAULT_BATCH_SIZE: u64 = 100;
/// The host remembers when each event or batch was due, so their number is bounded.
const MOST_MARKS: u64 = 10_000_000;

impl Pacing {
    /// For a workload that does not say. It is fixed, so that result sets can be compared.
    pub const DEFAULT_TEMPO: Tempo = Tempo::Rate { per_second: DEFAULT_RATE, random: false };

    /// What goes with the default tempo, in a paced run of this length.
    pub fn default_batch_size(input: &Input, duration_ns: Option<u64>) -> usize {
        let seconds = duration_ns.unwrap_or(DEFAULT_DURATION_NS) as f64 / 1e9;
        let events = input.events().min((DEFAULT_RATE * seconds) as u64);
        let batch_size = (events / DEFAULT_BATCHES).clamp(1, MOST_DEFAULT_BATCH_SIZE);
        (batch_size as usize).min(input.batch_size)
    }

    /// # Errors
    /// If the input cannot be read, or not even its first batch is due in time.
    pub fn resolve(pace: Pace, input: &Input) -> Result<Pacing> {
        let most_ns = pace.duration_ns.unwrap_or(DEFAULT_DURATION_NS);
        let batch_size = pace.batch_size.unwrap_or_else(|| match pace.tempo {
            Some(_) => input.batch_size,
            None => Pacing::default_batch_size(input, pace.duration_ns),
        });
        let tempo = pace.tempo.unwrap_or(Pacing::DEFAULT_TEMPO);
        let mut pacing = Pacing { tempo, due: pace.due, batch_size, events: 0, duration_ns: 0 };
        let most_events = match pace.due {
            Due::Event => MOST_MARKS,
            Due::Batch => MOST_MARKS.saturating_mul(batch_size as u64),
        };

        let mut schedule = Schedule::new(&pacing);
        for batch in (Input { batch_size, ..input.clone() }).batches() {
            let batch = batch?;
            let marks = schedule.marks(batch.events.iter().map(Moment::of));
            let due_ns = marks.last().map_or(0, |mark| mark.due_ns);
            ensure!(
                pacing.events > 0 || due_ns <= most_ns,
                "the first batch of {batch_size} events takes {} to arrive, longer than the paced \
                 run; raise the pace's `duration` (--pace-for), or lower its `batch_size`",
                format_duration(due_ns as i64)
            );
            if due_ns > most_ns || pacing.events >= most_events {
                break;
            }
            pacing.events += batch.events.len() as u64;
            pacing.duration_ns = due_ns;
        }
        Ok(pacing)
    }

    /// The part of `input` that the paced run takes, in its batches.
    pub fn cut(&self, input: &Input) -> Input {
        let cut = Cut { events: Some(self.events), ..input.cut };
        Input { batch_size: self.batch_size, cut, ..input.clone() }
    }
}

/// Says that the first `events` events are due by `due_ns`. `latest_time_ns` is the latest event time
/// among them.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub events: u64,
    pub latest_time_ns: i64,
    pub due_ns: u64,
}

pub(super) struct Schedule {
    pacing: Pacing,
    random: ChaCha8Rng,
    now_ns: f64,
    /// When the first mark was due. Times count from there, so that a run starts without a wait.
    origin_ns: Option<f64>,
    latest_time_ns: i64,
}

impl Schedule {
    pub fn new(pacing: &Pacing) -> Schedule {
        Schedule {
            pacing: *pacing,
            random: ChaCha8Rng::seed_from_u64(0),
            now_ns: 0.0,
            origin_ns: None,
            latest_time_ns: i64::MIN,
        }
    }

    /// The next batch's marks: one for each event, or only the last if they are due together.
    pub fn marks(&mut self, batch: impl ExactSizeIterator<Item = Moment>) -> Vec<Mark> {
        let events = batch.len();
        let spacing_in_batch_ns = match self.pacing.tempo {
            Tempo::Interval { mean_ns, random } => {
                self.gap_ns(mean_ns as f64, random) / events as f64
            }
            _ => 0.0,
        };
        let mut marks = Vec::new();
        for (place, event) in batch.enumerate() {
            self.now_ns = match self.pacing.tempo {
                Tempo::Interval { .. } => self.now_ns + spacing_in_batch_ns,
                Tempo::Rate { per_second, random } => {
                    self.now_ns + self.gap_ns(1e9 / per_second, random)
                }
                Tempo::Replay { speed } => event.arrival_ns as f64 / speed,
            };
            self.latest_time_ns = self.latest_time_ns.max(event.time_ns);
            if self.pacing.due == Due::Event || place + 1 == events {
                let origin_ns = *self.origin_ns.get_or_insert(self.now_ns);
                let due_ns = (self.now_ns - origin_ns).round() as u64;
                marks.push(Mark {
                    events: event.id + 1,
                    latest_time_ns: self.latest_time_ns,
                    due_ns,
                });
            }
        }
        marks
    }

    fn gap_ns(&mut self, mean_ns: f64, is_random: bool) -> f64 {
        let factor: f64 = if is_random { Exp1.sample(&mut self.random) } else { 1.0 };
        mean_ns * factor
    }
}
