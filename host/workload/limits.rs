//! The bounds on what a workload may ask for. `docs/workloads.md` lists them for users.

pub const WORKLOAD_BYTES: u64 = 64 << 20;
/// A workload's keys and queries, once templates and counts have been expanded.
pub const EXPANDED_BYTES: usize = 256 << 20;
/// Of values that templates make, and of suites within suites. TOML and JSON have bounds of their own.
pub const NESTING: usize = 32;
pub const TEMPLATE_BYTES: usize = 16 << 10;
pub const FUEL_PER_TEMPLATE: u64 = 2_000_000;
pub const FUEL_PER_WORKLOAD: u64 = 100_000_000;
/// In one table of a workload or suite, and the fields of all streams together.
pub const KEYS: usize = 10_000;
pub const QUERIES: u64 = 200_000;
pub const SOURCES: u64 = 1_000;
pub const SUITE_ENTRIES: usize = 10_000;
pub const BATCH_SIZE: u64 = 10_000_000;
pub const GENERATED_EVENTS: u64 = 10_000_000_000;
/// Events of one source that `delay` holds back at once.
pub const DELAYED_EVENTS: usize = 5_000_000;
/// Keys for which `per` keeps a sequence or a walk.
pub const SEQUENCE_KEYS: usize = 5_000_000;
pub const LOOPS: u64 = 1_000_000;
pub const ROW_BYTES: usize = 16 << 20;
pub const COLUMNS: usize = 100_000;
/// How far down a file its header may be.
pub const HEAD_LINES: usize = 200;
