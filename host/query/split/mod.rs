//! How a network's work can be divided among instances that never talk to each other.

mod choice;
mod groups;
mod keys;
mod needs;
mod origins;
#[cfg(test)]
mod tests;

pub use choice::{Router, Split};
