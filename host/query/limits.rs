//! Bounds on queries, far above real use. They let the host and engines recurse over a query, and
//! size things by it, without checks of their own.

pub const TEXT_BYTES: usize = 4 << 20;
/// A chain of `AND`, `OR` or `||` is balanced, so it adds only the logarithm of its length.
pub const EXPRESSION_DEPTH: usize = 200;
pub const AGGREGATES: usize = 1_000;
/// Of `GROUP BY`, `PARTITION BY`, `ORDER BY` or `BY`.
pub const KEYS: usize = 100;
pub const ATOMS: usize = 1_000;
/// So that the open atoms of a group fit in one word.
pub const GROUP_ATOMS: usize = 64;
/// Of `n EVENTS`, `LIMIT n` and `{n,m}`.
pub const COUNT: u32 = 1_000_000_000;
/// The hopping windows that hold any one instant.
pub const OVERLAPPING_WINDOWS: i64 = 1_000_000;
/// The columns that `*` stands for, in all queries together: a few bytes of text can copy thousands.
pub const COPIED_COLUMNS: usize = 20_000_000;
/// The longest chain of queries that each read the one before.
pub const NETWORK_DEPTH: usize = 1_000;
/// The terms of a row pattern, with each `PERMUTE` written out.
pub const ROW_TERMS: usize = 50_000;
/// Of the brackets in a row pattern.
pub const ROW_PATTERN_DEPTH: usize = 50;
/// Of `FIRST`, `LAST` and `PREV`.
pub const ROW_OFFSET: u32 = 1_000;
/// Of one compiled regular expression.
pub const REGEX_BYTES: usize = 1 << 20;
