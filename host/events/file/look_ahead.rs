//! Where a workload names no decimal mark or order of dates, finds the cells that prove them.

use std::sync::OnceLock;

use anyhow::Result;

use super::binding::BoundRows;
use super::cell::Cell;
use super::date::{self, Day, ORDERS, Order};
use super::description::{EventFile, Spelling};
use super::number::{self, Mark};
use crate::model::{Stream, Type};

/// The decimal mark of the first number that shows one.
pub fn decimal_mark(file: &EventFile, streams: &[Stream]) -> Result<Option<Mark>> {
    once(&file.found_mark, || {
        let (mut rows, mut joined) = (BoundRows::open(file, streams)?, String::new());
        while rows.advance()? {
            let fields = streams[rows.stream].fields.iter().enumerate();
            let numbers = fields.filter(|(_, field)| matches!(field.ty, Type::Int | Type::Float));
            let mut cells: Vec<_> = numbers.filter_map(|(place, _)| rows.field(place)).collect();
            if file.has_times() && matches!(file.spelling, Spelling::Number(_)) {
                cells.push(rows.time(&mut joined)?);
            }
            let mark = cells.iter().find_map(|(_, cell)| number::evidence(cell.text().trim()));
            if mark.is_some() {
                return Ok(mark);
            }
        }
        Ok(None)
    })
}

/// The only order of day, month and year that fits the rows' times.
pub fn date_order(file: &EventFile, streams: &[Stream]) -> Result<Option<Order>> {
    once(&file.found_order, || {
        let (mut rows, mut joined) = (BoundRows::open(file, streams)?, String::new());
        let mut orders = ORDERS.map(|(_, order)| order).to_vec();
        while orders.len() > 1 && file.has_times() && rows.advance()? {
            let (column, Cell::Text(time)) = rows.time(&mut joined)? else { continue };
            if let Some(Day::Unordered(numbers)) = date::parse(time).map(|written| written.day) {
                orders.retain(|order| order.date(numbers).is_some());
                if orders.is_empty() {
                    let fault = "is no date in any order; mend it";
                    return Err(rows.rows.cell_error(column, time, fault));
                }
            }
        }
        Ok((orders.len() == 1).then(|| orders[0]))
    })
}

fn once<T: Copy>(known: &OnceLock<T>, find: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(value) = known.get() {
        return Ok(*value);
    }
    let found = find()?;
    Ok(*known.get_or_init(|| found))
}
