//! When a phase's events happen: at a steady, random or ramping rate.

use super::limits;
use super::random::Random;
use crate::document::{Node, Parsed};

const DEFAULT_RATE: f64 = 1_000.0;

pub const KEYS: [&str; 5] = ["rate", "end_rate", "events", "duration", "random"];

#[derive(Clone, Debug)]
pub struct Clock {
    /// Events a second at the start, and its change in each second.
    rate: f64,
    slope: f64,
    /// Whether the gaps are exponential, which makes a Poisson process.
    random: bool,
    /// Both are infinite where a file's end decides.
    expected_events: f64,
    duration_ns: f64,
    /// Whether `expected_events` is the exact count, or the duration decides.
    is_counted: bool,
}

/// How far a clock has run.
#[derive(Default)]
pub struct Progress {
    events: u64,
    /// The events expected up to the next one's time.
    position: f64,
}

impl Clock {
    pub fn parse(table: &Node) -> Parsed<Clock> {
        let events = table.read("events", |events| events.count(0..=limits::GENERATED_EVENTS))?;
        let events = events.map(|events| events as f64);
        let duration_ns = table.read("duration", Node::positive_duration_ns)?.map(|ns| ns as f64);
        let rate = match (table.read("rate", Node::non_negative)?, events.zip(duration_ns)) {
            (rate, None) => rate.unwrap_or(DEFAULT_RATE),
            (_, Some((events, duration_ns))) => {
                let reason = "follows from `events` and `duration`; give two of the three";
                table.forbid(&["rate", "end_rate"], reason)?;
                events * 1e9 / duration_ns
            }
        };
        let end_rate = table.read("end_rate", Node::non_negative)?.unwrap_or(rate);
        let mean_rate = (rate + end_rate) / 2.0;
        if mean_rate == 0.0 && duration_ns.is_none() {
            return Err(table.fault("a `rate` of 0 is a pause, and needs a `duration`"));
        }
        if rate.max(end_rate) > 1e15 {
            return Err(table.fault("a rate is at most 1e15 events a second"));
        }
        if events.is_none() && duration_ns.is_none() {
            table
                .forbid(&["end_rate"], "needs `duration` or `events`, to say when it is reached")?;
        }
        let duration_ns =
            duration_ns.or(events.map(|events| events * 1e9 / mean_rate)).unwrap_or(f64::INFINITY);
        Ok(Clock {
            rate,
            slope: if end_rate == rate { 0.0 } else { (end_rate - rate) * 1e9 / duration_ns },
            random: table.read("random", Node::flag)?.unwrap_or(false),
            // The margin keeps a rounding error from adding an event at the very end.
            expected_events: events.unwrap_or(mean_rate * duration_ns / 1e9 * (1.0 - 1e-14)),
            duration_ns,
            is_counted: events.is_some(),
        })
    }

    /// None where only a file's end stops the clock.
    pub fn expected_events(&self) -> Option<f64> {
        self.expected_events.is_finite().then_some(self.expected_events)
    }

    pub fn is_ramp(&self) -> bool {
        self.slope != 0.0
    }

    /// The next event's time from the start of the phase, or none at its end.
    #[inline]
    pub fn tick(&self, progress: &mut Progress, random: &mut Random) -> Option<i64> {
        if self.random {
            progress.position += random.exponential(1.0);
        } else {
            progress.position = progress.events as f64;
        }
        let has_ended = self.has_ended(progress);
        progress.events += 1;
        if has_ended { None } else { Some(self.time_ns(progress.position)) }
    }

    #[inline]
    fn has_ended(&self, progress: &Progress) -> bool {
        let reached = if self.is_counted { progress.events as f64 } else { progress.position };
        reached >= self.expected_events
    }

    /// How long the phase has lasted, once its clock or its file has ended.
    pub fn elapsed_ns(&self, progress: &Progress) -> i64 {
        // A fixed count of events with random gaps takes as long as those gaps happen to be.
        let has_fixed_duration = !(self.is_counted && self.random);
        if has_fixed_duration && self.has_ended(progress) {
            self.duration_ns.round() as i64
        } else {
            self.time_ns(progress.position)
        }
    }

    /// Solves `rate * t + slope * t^2 / 2 = position`, in a form that does not lose digits.
    fn time_ns(&self, position: f64) -> i64 {
        let mut mean_rate = self.rate;
        if self.is_ramp() {
            let square = self.rate * self.rate + 2.0 * self.slope * position;
            mean_rate = (self.rate + square.max(0.0).sqrt()) / 2.0;
        }
        // The cast turns the 0/0 at the start of a ramp from rest into 0.
        (position * 1e9 / mean_rate + 0.5) as i64
    }
}
