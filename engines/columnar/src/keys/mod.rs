//! Keys as codes, and the dictionary that numbers them.

mod code;
mod dictionary;
mod rows;

pub use self::code::Code;
pub use self::dictionary::{Dictionary, UNKNOWN};
pub use self::rows::Keys;
