//! Making result sets: planning them, running their rounds, and searching, merging and repeating.

mod capacity;
mod conduct;
mod extras;
mod lineup;
mod load;
mod merge;
mod pace_choice;
mod plan;
mod reproduce;
mod search;
#[cfg(test)]
mod simulated;
mod step;
mod sweep;

pub use capacity::{CapacityRequest, find_capacity};
pub use conduct::conduct;
pub use extras::{write_logs, write_profiles};
pub use lineup::{find_engine, sweep_options};
pub use merge::merge;
pub use pace_choice::PaceChoice;
pub use plan::{Plan, Request};
pub use reproduce::reproduce;
pub use step::{Observer, Step};
