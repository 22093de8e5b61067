//! Workload files, `events` and the built-in suites, through the binary.

mod commands;
mod linear_road;
mod runs;
