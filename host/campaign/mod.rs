//! Making result sets: planning them, running their rounds, and searching, merging and repeating.

mod capacity;
mod conduct;
mod extras;
mod load;
mod merge;
mod plan;
mod reproduce;
mod search;

pub use capacity::{CapacityRequest, find_capacity};
pub use conduct::{Observer, Step, conduct};
pub use extras::{write_logs, write_profiles};
pub use merge::merge;
pub use plan::{PaceChoice, Plan, Request};
pub use reproduce::{Discrepancy, discrepancies, reproduce};
