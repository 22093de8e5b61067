//! The bounds on what a workload may ask for. `docs/workloads.md` lists them for users.

pub const WORKLOAD_BYTES: u64 = 64 << 20;
/// A workload's keys and queries, once templates and counts have been expanded.
pub const EXPANDED_BYTES: usize = 256 << 20;
/// Of values that templates make, and of suites within suites. TOML and JSON have bounds of their own.
pub const NESTING: usize = 32;
pub const TEMPLATE_BYTES: usize = 16 << 10;
/// What working out all of a workload's templates may take. Many steps earn more time.
pub const TEMPLATE_MEMORY_BYTES: u64 = 512 << 20;
pub const TEMPLATE_SECONDS: u64 = 3;
pub const STEPS_FOR_A_FURTHER_SECOND: u64 = 5_000_000;
pub const FUEL_PER_TEMPLATE: u64 = 2_000_000;
pub const FUEL_PER_WORKLOAD: u64 = 100_000_000;
/// Of all streams together.
pub const FIELDS: usize = 10_000;
pub const QUERIES: u64 = 200_000;
pub const SOURCES: u64 = 1_000;
pub const SUITE_ENTRIES: usize = 10_000;
pub const BATCH_SIZE: u64 = 10_000_000;
