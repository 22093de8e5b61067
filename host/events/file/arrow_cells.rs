//! The cells of an Arrow array, by the array's own type.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, types as arrow};
use arrow_schema::{DataType, TimeUnit};

use super::cell::Cell;

const DAY_NS: i128 = 86_400_000_000_000;

/// One column of a batch of rows.
pub struct ArrowCells {
    column: ArrayRef,
    /// For a dictionary, its values and each row's place among them.
    dictionary: Option<(ArrayRef, Vec<usize>)>,
}

/// What a column is, if its cells cannot be read.
pub fn unreadable_kind(ty: &DataType) -> Option<String> {
    match ty {
        DataType::Dictionary(_, values) if !matches!(**values, DataType::Dictionary(..)) => {
            unreadable_kind(values)
        }
        DataType::Struct(_) => Some("nested (a struct)".into()),
        DataType::Map(..) => Some("nested (a map)".into()),
        DataType::Union(..) => Some("nested (a union)".into()),
        DataType::Dictionary(..)
        | DataType::RunEndEncoded(..)
        | DataType::Interval(_)
        | DataType::Decimal256(..) => Some(format!("of the type {ty}")),
        _ if ty.is_nested() => Some("nested (a list)".into()),
        _ => None,
    }
}

impl ArrowCells {
    pub fn new(column: &ArrayRef) -> ArrowCells {
        // An empty dictionary has only null rows, and no places to look up.
        let dictionary = column.as_any_dictionary_opt().filter(|it| !it.values().is_empty());
        let dictionary = dictionary.map(|it| (it.values().clone(), it.normalized_keys()));
        ArrowCells { column: column.clone(), dictionary }
    }

    pub fn get(&self, row: usize) -> Option<Cell<'_>> {
        match &self.dictionary {
            Some(_) if self.column.is_null(row) => None,
            Some((values, places)) => cell(values, places[row]),
            None => cell(&self.column, row),
        }
    }
}

fn cell(array: &dyn Array, row: usize) -> Option<Cell<'_>> {
    if array.is_null(row) {
        return None;
    }
    let float = |number: f64| number.is_finite().then_some(Cell::Float(number));
    match array.data_type() {
        DataType::Utf8 => Some(Cell::Text(array.as_string::<i32>().value(row))),
        DataType::LargeUtf8 => Some(Cell::Text(array.as_string::<i64>().value(row))),
        DataType::Utf8View => Some(Cell::Text(array.as_string_view().value(row))),
        DataType::Binary => Some(text_or_bytes(array.as_binary::<i32>().value(row))),
        DataType::LargeBinary => Some(text_or_bytes(array.as_binary::<i64>().value(row))),
        DataType::BinaryView => Some(text_or_bytes(array.as_binary_view().value(row))),
        DataType::FixedSizeBinary(_) => Some(Cell::Bytes(array.as_fixed_size_binary().value(row))),
        DataType::Boolean => Some(Cell::Bool(array.as_boolean().value(row))),
        DataType::Float16 => float(array.as_primitive::<arrow::Float16Type>().value(row).to_f64()),
        DataType::Float32 => float(array.as_primitive::<arrow::Float32Type>().value(row).into()),
        DataType::Float64 => float(array.as_primitive::<arrow::Float64Type>().value(row)),
        ty => Some(meaning(ty, stored_integer(array, row)?)),
    }
}

/// Older writers of Parquet do not mark their text as text.
fn text_or_bytes(bytes: &[u8]) -> Cell<'_> {
    str::from_utf8(bytes).map_or(Cell::Bytes(bytes), Cell::Text)
}

/// What the integer that a type stores stands for.
fn meaning(ty: &DataType, stored: i128) -> Cell<'static> {
    let in_ns = |unit: &TimeUnit| match unit {
        TimeUnit::Second => stored * 1_000_000_000,
        TimeUnit::Millisecond => stored * 1_000_000,
        TimeUnit::Microsecond => stored * 1_000,
        TimeUnit::Nanosecond => stored,
    };
    match ty {
        // With a zone, the number counts from 1970 UTC, and the zone says only how to show it.
        DataType::Timestamp(unit, Some(zone)) if !zone.is_empty() => Cell::Instant(in_ns(unit)),
        DataType::Timestamp(unit, _) => Cell::Local(in_ns(unit)),
        DataType::Date32 => Cell::Date(stored * DAY_NS),
        DataType::Date64 => Cell::Date(in_ns(&TimeUnit::Millisecond)),
        DataType::Time32(unit) | DataType::Time64(unit) => Cell::Clock(in_ns(unit)),
        DataType::Duration(unit) => Cell::Decimal { digits: in_ns(unit), scale: 0 },
        DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale) => Cell::Decimal { digits: stored, scale: *scale },
        _ => Cell::Decimal { digits: stored, scale: 0 },
    }
}

fn stored_integer(array: &dyn Array, row: usize) -> Option<i128> {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    fn read<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array, row: usize) -> i128 {
        array.as_primitive::<T>().value(row).into()
    }
    let read = match array.data_type() {
        DataType::Int8 => read::<arrow::Int8Type>,
        DataType::Int16 => read::<arrow::Int16Type>,
        DataType::Int32 => read::<arrow::Int32Type>,
        DataType::Int64 => read::<arrow::Int64Type>,
        DataType::UInt8 => read::<arrow::UInt8Type>,
        DataType::UInt16 => read::<arrow::UInt16Type>,
        DataType::UInt32 => read::<arrow::UInt32Type>,
        DataType::UInt64 => read::<arrow::UInt64Type>,
        DataType::Decimal32(..) => read::<arrow::Decimal32Type>,
        DataType::Decimal64(..) => read::<arrow::Decimal64Type>,
        DataType::Decimal128(..) => read::<arrow::Decimal128Type>,
        DataType::Date32 => read::<arrow::Date32Type>,
        DataType::Date64 => read::<arrow::Date64Type>,
        DataType::Timestamp(Second, _) => read::<arrow::TimestampSecondType>,
        DataType::Timestamp(Millisecond, _) => read::<arrow::TimestampMillisecondType>,
        DataType::Timestamp(Microsecond, _) => read::<arrow::TimestampMicrosecondType>,
        DataType::Timestamp(Nanosecond, _) => read::<arrow::TimestampNanosecondType>,
        DataType::Time32(Second) => read::<arrow::Time32SecondType>,
        DataType::Time32(Millisecond) => read::<arrow::Time32MillisecondType>,
        DataType::Time64(Microsecond) => read::<arrow::Time64MicrosecondType>,
        DataType::Time64(Nanosecond) => read::<arrow::Time64NanosecondType>,
        DataType::Duration(Second) => read::<arrow::DurationSecondType>,
        DataType::Duration(Millisecond) => read::<arrow::DurationMillisecondType>,
        DataType::Duration(Microsecond) => read::<arrow::DurationMicrosecondType>,
        DataType::Duration(Nanosecond) => read::<arrow::DurationNanosecondType>,
        // The type `Null`, and those that are refused before any row is read.
        _ => return None,
    };
    Some(read(array, row))
}
