use crate::format::Pacing;
use crate::workload::{Due, Input, Pace, Tempo};

/// What overrides a workload's `[pace]`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PaceChoice {
    pub tempo: Option<Tempo>,
    /// Makes a rate or an interval random, the workload's own too.
    pub is_random: bool,
    pub due: Option<Due>,
    pub batch_size: Option<usize>,
    pub duration_ns: Option<u64>,
}

impl PaceChoice {
    pub(super) fn over(self, own: Pace, input: &Input) -> Pace {
        let mut tempo = self.tempo.or(own.tempo);
        let mut batch_size = self.batch_size.or(own.batch_size);
        let duration_ns = self.duration_ns.or(own.duration_ns);
        if tempo.is_none() && self.is_random {
            tempo = Some(Pacing::DEFAULT_TEMPO);
            batch_size = batch_size.or(Some(Pacing::default_batch_size(input, duration_ns)));
        }
        if let Some(Tempo::Rate { random, .. } | Tempo::Interval { random, .. }) = &mut tempo {
            *random |= self.is_random;
        }
        Pace { tempo, due: self.due.unwrap_or(own.due), batch_size, duration_ns }
    }
}
