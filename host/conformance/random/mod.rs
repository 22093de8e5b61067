//! Seeded random workloads over the whole grammar, or over as much of it as an engine accepts.
//!
//! No answer may hang on how an engine rounds. So floats in the input are small multiples of a
//! quarter, and only such floats are summed or passed to later queries. What right engines round
//! differently, such as `sin` or `stddev`, stands only at the outside of a column.

mod call;
mod events;
mod expression;
mod generator;
mod pattern;
mod query;
mod row_pattern;
#[cfg(test)]
mod split_tests;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod trino;
mod window;
mod workload;
