//! Tells when a program that compiles itself as it runs has stopped getting faster.

/// A smaller gain is within the noise between two spans.
const LEAST_GAIN: f64 = 1.05;
/// A compiler may pause between two tiers, so one span without a gain is not enough.
const SPANS_WITHOUT_GAIN: u32 = 2;

/// Groups passes into spans that are long enough to compare.
pub(super) struct Levelling {
    least_span_ns: u64,
    span_began_ns: u64,
    span_events: u64,
    span_flowed_ns: u64,
    best_ns_per_event: f64,
    spans_without_gain: u32,
}

impl Levelling {
    pub fn new(least_span_ns: u64, now_ns: u64) -> Levelling {
        Levelling {
            least_span_ns,
            span_began_ns: now_ns,
            span_events: 0,
            span_flowed_ns: 0,
            best_ns_per_event: f64::INFINITY,
            spans_without_gain: 0,
        }
    }

    /// Takes a pass that ended at `now_ns`, in which events flowed for `flowed_ns`.
    pub fn add_pass(&mut self, events: u64, flowed_ns: u64, now_ns: u64) {
        self.span_events += events;
        self.span_flowed_ns += flowed_ns;
        if now_ns - self.span_began_ns < self.least_span_ns {
            return;
        }
        let ns_per_event = self.span_flowed_ns as f64 / self.span_events as f64;
        if ns_per_event * LEAST_GAIN < self.best_ns_per_event {
            self.best_ns_per_event = ns_per_event;
            self.spans_without_gain = 0;
        } else {
            self.spans_without_gain += 1;
        }
        self.span_began_ns = now_ns;
        self.span_events = 0;
        self.span_flowed_ns = 0;
    }

    pub fn is_level(&self) -> bool {
        self.spans_without_gain >= SPANS_WITHOUT_GAIN
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many passes of one event each it takes, with these times, in spans of at least 100 ns.
    fn passes_until_level(times_ns: &[u64]) -> Option<usize> {
        let mut levelling = Levelling::new(100, 0);
        let mut now_ns = 0;
        let place = times_ns.iter().position(|&time_ns| {
            now_ns += time_ns;
            levelling.add_pass(1, time_ns, now_ns);
            levelling.is_level()
        });
        place.map(|place| place + 1)
    }

    #[test]
    fn the_rate_is_level_after_two_spans_without_a_gain() {
        assert_eq!(passes_until_level(&[500, 500, 500, 500]), Some(3));
        assert_eq!(passes_until_level(&[900, 500, 500, 200, 198, 205, 200]), Some(6));
        assert_eq!(passes_until_level(&[900, 700, 500, 300, 200]), None);
    }

    #[test]
    fn small_gains_add_up() {
        assert_eq!(passes_until_level(&[1000, 960, 920, 880, 845, 810, 780]), None);
    }

    #[test]
    fn short_passes_are_judged_together() {
        assert_eq!(passes_until_level(&[25; 20]), Some(12));
    }
}
