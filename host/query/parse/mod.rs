//! A recursive-descent parser from text to [`syntax`](super::syntax).

mod cursor;
mod expression;
mod habits;
mod pattern;
mod query;
mod row_pattern;
mod window;

use super::error::{Fault, Place};
use super::limits;
use super::syntax::Query;
use cursor::Parser;

pub(super) fn parse(text: &str) -> Result<Query, Fault> {
    if text.len() > limits::TEXT_BYTES {
        let most_mib = limits::TEXT_BYTES >> 20;
        return Place::default().fault(format!("the text is over {most_mib} MiB; split the query"));
    }
    let mut parser = Parser::new(text)?;
    let query = parser.query()?;
    parser.end()?;
    Ok(query)
}
