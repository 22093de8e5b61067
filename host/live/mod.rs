//! What a person sees while a command measures.

mod dashboard;
mod progress;

pub(crate) use dashboard::{Dashboard, Quit};
pub(crate) use progress::Progress;
