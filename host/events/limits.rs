//! The bounds on events and their files. `docs/workloads.md` lists them for users.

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
/// That the list or pattern of one source names.
pub const FILES: usize = 100_000;
