//! Event files: the keys that describe them, and their reading from bytes up to events.
//!
//! A [`raw::RawFile`] gives bytes. Its [`rows::Table`] splits them into rows of [`cell::Cell`]s, in
//! one module for each format. [`binding`] finds the cells that the workload names, and the
//! [`Reader`] gives them their fields' types.

mod arrow_cells;
mod binding;
pub mod cell;
pub mod columnar;
pub mod date;
pub mod delimited;
mod description;
pub mod head;
mod json;
pub mod json_array;
mod json_words;
mod keys;
pub mod layout;
pub mod lines;
mod look_ahead;
pub mod number;
pub mod place;
pub mod raw;
mod reader;
pub mod row;
pub mod rows;
pub mod time;
mod values;
pub mod zeek;

pub use self::description::EventFile;
pub use self::keys::{CONTENTS, KEYS};
pub use self::lines::read_text;
pub use self::reader::Reader;
pub use self::time::parse_instant_ns;
