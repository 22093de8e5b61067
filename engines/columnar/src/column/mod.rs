//! Columns that the engine owns, and the loops that move and test them.
//!
//! A *selection* is a list of rising row numbers. One as long as its table is the whole table.

pub mod gather;
pub mod select;
mod vector;
mod view;
mod words;

pub use vector::{NO_ROW, Vector};
pub use view::{
    compare_rows, compare_values, flags, ints, length, mirror_negative, nearest_float, ordinal,
    slice, text_at, texts, words,
};
pub use words::Words;
