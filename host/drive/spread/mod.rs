//! Passes in which several instances of an engine share the work, each on a thread of its own.

mod gate;
mod lane;
mod own_events;
mod share;
mod team;
mod total;

pub(crate) use team::Team;
