//! Workloads: queries and the events that they run on.

mod pace;

pub use pace::{Due, Pace, Tempo};
