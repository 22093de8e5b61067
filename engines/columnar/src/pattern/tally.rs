//! The common aggregates of numbers, as a few words that an attempt can copy.

use cepbench_sdk::queries::{Aggregate, Query, ValueType};
use cepbench_sdk::{AggregateFunction as Function, Column, Value};
use serde::{Deserialize, Serialize};

use super::events::Events;
use crate::column::{ints, mirror_negative, nearest_float};
use crate::feeds::Feeds;
use crate::window::Form;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    count: i64,
    /// The sum, or the bits of the value that is picked.
    value: i128,
}

pub struct Tallied {
    function: Function,
    is_float: bool,
    /// Its input, as a place among the logged columns. `min` and `max` take a float's ordinal.
    column: usize,
}

impl Tallied {
    /// None if the aggregate needs an accumulator.
    pub fn new(
        feeds: &mut Feeds,
        events: &mut Events,
        query: &Query,
        aggregate: &Aggregate,
        atom: u32,
    ) -> Option<Tallied> {
        use Function::{Avg, Count, First, Last, Max, Min, Sum};
        let Form { function, input, input_type, .. } =
            Form::new(feeds, events.stream_of(atom), query, aggregate);
        match (function, input_type) {
            (Count, _)
            | (Sum | Avg, ValueType::Int)
            | (Min | Max | First | Last, ValueType::Int | ValueType::Float) => {
                let column = events.require(feeds, atom, input);
                Some(Tallied { function, is_float: input_type == ValueType::Float, column })
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn add(&self, tally: Tally, columns: &[Column<'_>], row: usize) -> Tally {
        let column = &columns[self.column];
        if column.is_null(row) {
            return tally;
        }
        let input = || ints(column)[row];
        let value = match self.function {
            Function::Count => 0,
            Function::Sum | Function::Avg => tally.value + i128::from(input()),
            Function::Min if tally.count > 0 => input().min(tally.value as i64).into(),
            Function::Max if tally.count > 0 => input().max(tally.value as i64).into(),
            Function::First if tally.count > 0 => tally.value,
            _ => input().into(),
        };
        Tally { count: tally.count + 1, value }
    }

    #[inline(always)]
    pub fn value(&self, Tally { count, value }: Tally) -> Value<'static> {
        let float = |bits: i64| Value::Float(f64::from_bits(bits as u64));
        match self.function {
            Function::Count => Value::Int(count),
            _ if count == 0 => Value::Null,
            Function::Avg => Value::Float(nearest_float(value) / count as f64),
            Function::Min | Function::Max if self.is_float => float(mirror_negative(value as i64)),
            _ if self.is_float => float(value as i64),
            _ => Value::Int(value as i64),
        }
    }
}
