//! Making result sets: planning them, running their rounds, and searching, merging and repeating.

mod capacity;
mod capacity_request;
mod conduct;
mod crash_request;
mod extras;
mod folders;
mod fresh_check;
mod lineup;
mod load;
mod merge;
mod old_encodings;
mod pace_choice;
mod packing;
mod plan;
mod probe_input;
mod provenance;
mod reproduce;
mod round_plan;
mod scenario_run;
mod search;
#[cfg(test)]
mod simulated;
mod step;
mod stored_events;
mod supplies;
mod sweep;

pub use capacity::find_capacity;
pub use capacity_request::CapacityRequest;
pub use conduct::conduct;
pub use crash_request::CrashRequest;
pub use extras::{write_logs, write_profiles};
pub use lineup::{find_engine, sweep_options};
pub use merge::merge;
pub use pace_choice::PaceChoice;
pub use plan::{Plan, Request};
pub use reproduce::reproduce;
pub use step::{Observer, Step};
pub use supplies::Supplies;
