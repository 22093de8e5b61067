use crate::format::Crashes;

/// What the user asked of the passes with crashes.
pub struct CrashRequest {
    pub count: u32,
    /// Each makes a scenario. With none, the interval follows from the input's length.
    pub intervals_events: Vec<u64>,
}

impl CrashRequest {
    pub(super) fn for_input(&self, interval_events: Option<u64>, events: u64) -> Crashes {
        match interval_events {
            Some(checkpoint_events) => Crashes { count: self.count, checkpoint_events },
            None => Crashes::usual(self.count, events),
        }
    }
}
