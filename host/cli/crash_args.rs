//! The arguments of `run` that add passes with crashes.

use crate::campaign::CrashRequest;
use crate::format::MOST_CRASHES;

#[derive(clap::Args)]
#[command(next_help_heading = "Recovery")]
pub(super) struct CrashArgs {
    /// Add a pass in which the engine is killed so many times, and recovers
    #[arg(long, value_name = "N", conflicts_with = "live", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_CRASHES)))]
    crashes: Option<u32>,

    /// The events from one checkpoint to the next; several values are a sweep [default: a tenth of the input]
    #[arg(long, value_name = "EVENTS,..", value_delimiter = ',', requires = "crashes", value_parser = parse_events)]
    checkpoint_every: Vec<u64>,
}

impl CrashArgs {
    pub fn request(&self) -> Option<CrashRequest> {
        Some(CrashRequest { count: self.crashes?, intervals_events: self.checkpoint_every.clone() })
    }
}

fn parse_events(text: &str) -> Result<u64, String> {
    let events = text.trim().parse().ok().filter(|&events| events > 0);
    events.ok_or("write a whole number of events above 0, such as 10000".to_string())
}
