//! One operator over whole columns. The loops on numbers are plain enough to be vectorised, and
//! run over null rows too; the rare operators go row by row through the SDK's evaluator.

use bytemuck::{Pod, cast, cast_slice};
use cepbench_sdk::queries::{BinaryOperator as Op, UnaryOperator, ValueType};
use cepbench_sdk::{Column, Texts, Value, Values, like};

use super::texts::like_constant;
use crate::column::select::{SHORT_TEXT, compare_short};
use crate::column::{Vector, flags, length, ordinal, text_at, words};

/// An operator's right operand, whose constant is never null, or a function's argument.
#[derive(Clone, Copy)]
pub enum Right<'a> {
    Column(Column<'a>),
    Constant(&'a Value<'a>),
}

impl<'a> Right<'a> {
    pub fn get(&self, row: usize) -> Value<'a> {
        match self {
            Right::Column(column) => column.get(row),
            Right::Constant(value) => value.borrowed(),
        }
    }

    #[inline]
    fn text(&self, row: usize) -> &'a [u8] {
        match self {
            Right::Column(Column { values: Values::Text(texts), .. }) => texts.get(row),
            Right::Constant(Value::Text(text)) => text.as_bytes(),
            _ => unreachable!("both operands have one type"),
        }
    }

    fn validity(&self) -> Option<&'a [u64]> {
        match self {
            Right::Column(column) => column.validity,
            Right::Constant(_) => None,
        }
    }

    #[inline]
    fn zip<T: Pod, U>(&self, left: &[T], apply: impl Fn(T, T) -> U) -> Vec<U> {
        let constant: T = match self {
            Right::Column(column) => {
                let right: &[T] = cast_slice(words(column));
                return left.iter().zip(right).map(|(&a, &b)| apply(a, b)).collect();
            }
            Right::Constant(Value::Int(number)) => cast(*number),
            Right::Constant(Value::Float(number)) => cast(*number),
            Right::Constant(_) => unreachable!("both operands have one type"),
        };
        left.iter().map(|&a| apply(a, constant)).collect()
    }
}

fn bitmap(rows: usize, is_set: impl Fn(usize) -> bool) -> Vec<u64> {
    let word = |first: usize| {
        (first..rows.min(first + 64))
            .fold(0, |word, row| word | u64::from(is_set(row)) << (row % 64))
    };
    (0..rows).step_by(64).map(word).collect()
}

fn both_valid(a: Option<&[u64]>, b: Option<&[u64]>) -> Vec<u64> {
    match (a, b) {
        (Some(a), Some(b)) => a.iter().zip(b).map(|(a, b)| a & b).collect(),
        _ => a.or(b).unwrap_or_default().to_vec(),
    }
}

pub fn repeat(value: &Value<'_>, value_type: ValueType, rows: usize) -> Vector {
    match value {
        Value::Int(number) => Vector::of_words(value_type, vec![*number as u64; rows], vec![]),
        Value::Float(number) => Vector::of_words(value_type, vec![number.to_bits(); rows], vec![]),
        Value::Boolean(flag) => Vector::of_flags(vec![u8::from(*flag); rows], vec![]),
        Value::Text(text) => {
            let offsets = (0..=rows).map(|row| (row * text.len()) as u32).collect();
            Vector::of_texts(offsets, text.as_bytes().repeat(rows), vec![])
        }
        Value::Null => Vector::of_nulls(value_type, rows),
    }
}

#[inline]
fn map_numbers<T: Pod, U: Pod>(
    column: &Column<'_>,
    value_type: ValueType,
    apply: impl Fn(T) -> U,
) -> Vector {
    let words = words(column).iter().map(|&word| cast(apply(cast(word)))).collect();
    Vector::of_words(value_type, words, both_valid(column.validity, None))
}

/// It is null where the result is not finite.
#[inline]
pub fn map_floats(column: &Column<'_>, apply: impl Fn(f64) -> f64) -> Vector {
    let words: Vec<u64> = words(column).iter().map(|&word| cast(apply(cast(word)))).collect();
    let mut validity = both_valid(column.validity, None);
    invalidate(&mut validity, &words, |word| !f64::from_bits(word).is_finite());
    Vector::of_words(ValueType::Float, words, validity)
}

pub fn ordinals(column: &Column<'_>) -> Vector {
    map_numbers(column, ValueType::Int, ordinal)
}

pub fn unary(operator: UnaryOperator, column: &Column<'_>, value_type: ValueType) -> Vector {
    use UnaryOperator::{Abs, AsciiLower, AsciiUpper, IsNull, Negate, Not, ToFloat};
    let rows = 0..length(column);
    match (operator, column.values) {
        (IsNull, _) => {
            Vector::of_flags(rows.map(|row| column.is_null(row).into()).collect(), vec![])
        }
        (Not, Values::Boolean(flags)) => {
            let negated = flags.iter().map(|flag| flag ^ 1).collect();
            Vector::of_flags(negated, both_valid(column.validity, None))
        }
        (Negate, Values::Int(_)) => map_numbers(column, value_type, i64::wrapping_neg),
        (Abs, Values::Int(_)) => map_numbers(column, value_type, i64::wrapping_abs),
        (ToFloat, Values::Int(_)) => map_numbers(column, value_type, |number: i64| number as f64),
        (Negate, Values::Float(_)) => map_numbers(column, value_type, |number: f64| -number),
        (Abs, Values::Float(_)) => map_numbers(column, value_type, f64::abs),
        (AsciiLower | AsciiUpper, Values::Text(Texts { offsets, bytes })) => {
            let bytes = &bytes[offsets[0] as usize..offsets[rows.end] as usize];
            let bytes = if operator == AsciiLower {
                bytes.to_ascii_lowercase()
            } else {
                bytes.to_ascii_uppercase()
            };
            let offsets = offsets.iter().map(|offset| offset - offsets[0]).collect();
            Vector::of_texts(offsets, bytes, both_valid(column.validity, None))
        }
        _ => {
            let values = rows.map(|row| cepbench_sdk::unary(operator, column.get(row)));
            Vector::of_values(value_type, values)
        }
    }
}

pub fn binary(operator: Op, left: &Column<'_>, right: Right<'_>, value_type: ValueType) -> Vector {
    let validity = both_valid(left.validity, right.validity());
    match (left.values, value_type, right) {
        (Values::Int(a), ValueType::Int, _) => int_arithmetic(operator, a, right, validity),
        (Values::Float(a), ValueType::Float, _) => float_arithmetic(operator, a, right, validity),
        (Values::Int(a), ..) => Vector::of_flags(compare(operator, a, right), validity),
        (Values::Float(a), ..) => Vector::of_flags(compare(operator, a, right), validity),
        (Values::Text(texts), _, Right::Constant(Value::Text(text)))
            if matches!(operator, Op::Equal | Op::NotEqual) && text.len() <= SHORT_TEXT =>
        {
            Vector::of_flags(equal_short(&texts, text.as_bytes(), operator == Op::Equal), validity)
        }
        (Values::Text(_), _, Right::Constant(Value::Text(pattern))) if operator == Op::Like => {
            like_constant(left, pattern.as_bytes())
        }
        (Values::Text(texts), ValueType::Boolean, _) => {
            let pairs = (0..length(left)).map(|row| (texts.get(row), right.text(row)));
            let flags = pairs.map(|(a, b)| u8::from(test_texts(operator, a, b)));
            Vector::of_flags(flags.collect(), validity)
        }
        (Values::Boolean(_), _, Right::Column(right)) if matches!(operator, Op::And | Op::Or) => {
            logic(operator == Op::Or, left, &right, validity.is_empty())
        }
        _ => {
            let apply = |row| cepbench_sdk::binary(operator, &left.get(row), &right.get(row));
            Vector::of_values(value_type, (0..length(left)).map(apply))
        }
    }
}

fn int_arithmetic(operator: Op, left: &[i64], right: Right<'_>, mut validity: Vec<u64>) -> Vector {
    let words = match operator {
        Op::Add => right.zip(left, |a, b| a.wrapping_add(b) as u64),
        Op::Subtract => right.zip(left, |a, b| a.wrapping_sub(b) as u64),
        Op::Multiply => right.zip(left, |a, b| a.wrapping_mul(b) as u64),
        Op::Divide => right.zip(left, |a, b| if b == 0 { 0 } else { a.wrapping_div(b) as u64 }),
        _ => right.zip(left, |a, b| if b == 0 { 0 } else { a.wrapping_rem(b) as u64 }),
    };
    let may_be_zero = matches!(right, Right::Column(_) | Right::Constant(Value::Int(0)));
    if matches!(operator, Op::Divide | Op::Remainder) && may_be_zero {
        invalidate(&mut validity, &right.zip(left, |_, divisor| divisor), |divisor| divisor == 0);
    }
    Vector::of_words(ValueType::Int, words, validity)
}

fn float_arithmetic(
    operator: Op,
    left: &[f64],
    right: Right<'_>,
    mut validity: Vec<u64>,
) -> Vector {
    let words = match operator {
        Op::Add => right.zip(left, |a, b| (a + b).to_bits()),
        Op::Subtract => right.zip(left, |a, b| (a - b).to_bits()),
        Op::Multiply => right.zip(left, |a, b| (a * b).to_bits()),
        Op::Divide => right.zip(left, |a, b| (a / b).to_bits()),
        _ => right.zip(left, |a, b| (a % b).to_bits()),
    };
    invalidate(&mut validity, &words, |word| !f64::from_bits(word).is_finite());
    Vector::of_words(ValueType::Float, words, validity)
}

/// Makes null the rows whose values are bad.
#[inline]
fn invalidate<T: Copy>(validity: &mut Vec<u64>, values: &[T], is_bad: impl Fn(T) -> bool) {
    if values.iter().fold(false, |any, &value| any | is_bad(value)) {
        let good = bitmap(values.len(), |row| !is_bad(values[row]));
        *validity = both_valid(Some(&good), (!validity.is_empty()).then_some(validity));
    }
}

fn compare<T: Pod + PartialOrd>(operator: Op, left: &[T], right: Right<'_>) -> Vec<u8> {
    match operator {
        Op::Equal => right.zip(left, |a, b| u8::from(a == b)),
        Op::NotEqual => right.zip(left, |a, b| u8::from(a != b)),
        Op::Less => right.zip(left, |a, b| u8::from(a < b)),
        Op::LessOrEqual => right.zip(left, |a, b| u8::from(a <= b)),
        Op::Greater => right.zip(left, |a, b| u8::from(a > b)),
        _ => right.zip(left, |a, b| u8::from(a >= b)),
    }
}

/// Whether each row's equality to a short text is as `wanted`.
#[inline(never)]
fn equal_short(texts: &Texts<'_>, text: &[u8], wanted: bool) -> Vec<u8> {
    let mut flags = vec![0; texts.offsets.len() - 1];
    compare_short(texts, text, flags.iter_mut(), |flag, is_equal| {
        *flag = u8::from(is_equal == wanted)
    });
    flags
}

#[inline]
fn test_texts(operator: Op, a: &[u8], b: &[u8]) -> bool {
    match operator {
        Op::Equal => a == b,
        Op::NotEqual => a != b,
        Op::Less => a < b,
        Op::LessOrEqual => a <= b,
        Op::Greater => a > b,
        Op::GreaterOrEqual => a >= b,
        _ => like(a, b),
    }
}

/// `OR` if one true operand `settles` it, and `AND` if one false operand does.
fn logic(settles: bool, left: &Column<'_>, right: &Column<'_>, has_no_nulls: bool) -> Vector {
    let (a, b) = (flags(left), flags(right));
    if has_no_nulls {
        let flags = a.iter().zip(b).map(|(a, b)| if settles { a | b } else { a & b });
        return Vector::of_flags(flags.collect(), vec![]);
    }
    let is_settled = |row: usize| {
        (!left.is_null(row) & (a[row] == u8::from(settles)))
            | (!right.is_null(row) & (b[row] == u8::from(settles)))
    };
    let validity =
        bitmap(a.len(), |row| is_settled(row) | !(left.is_null(row) | right.is_null(row)));
    let flags = (0..a.len()).map(|row| u8::from(is_settled(row) == settles));
    Vector::of_flags(flags.collect(), validity)
}

/// A bit for each row in which a condition is true.
fn holding(test: &Column<'_>) -> Vec<u64> {
    // The product gathers the lowest bits of eight bytes in its top byte.
    let eight =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let word = |flags: &[u8]| {
        let (octets, rest) = flags.as_chunks::<8>();
        let last = rest.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag & 1));
        octets.iter().rfold(last, |bits, flags| bits << 8 | eight(flags))
    };
    let mut bits: Vec<u64> = flags(test).chunks(64).map(word).collect();
    bits.iter_mut().zip(test.validity.unwrap_or_default()).for_each(|(bits, valid)| *bits &= valid);
    bits
}

pub fn choose(test: &Column<'_>, then: &Column<'_>, otherwise: &Column<'_>) -> Vector {
    let (rows, bits) = (length(test), holding(test));
    let holds = |row: usize| bits[row / 64] >> (row % 64) & 1 == 1;
    let mut validity = Vec::new();
    if then.validity.or(otherwise.validity).is_some() {
        let valid =
            |column: &Column<'_>, word: usize| column.validity.map_or(u64::MAX, |it| it[word]);
        let words = bits.iter().enumerate();
        validity
            .extend(words.map(|(at, bits)| bits & valid(then, at) | !bits & valid(otherwise, at)));
    }
    match then.values {
        Values::Text(_) => {
            let mut vector = Vector::new(ValueType::Text);
            for row in 0..rows {
                vector.push_text(text_at(if holds(row) { then } else { otherwise }, row));
            }
            vector
        }
        Values::Boolean(_) => {
            Vector::of_flags(pick(flags(then), flags(otherwise), holds), validity)
        }
        Values::Int(_) | Values::Float(_) => Vector::of_words(
            then.value_type(),
            pick(words(then), words(otherwise), holds),
            validity,
        ),
    }
}

#[inline]
fn pick<T: Copy>(then: &[T], otherwise: &[T], holds: impl Fn(usize) -> bool) -> Vec<T> {
    let pairs = then.iter().zip(otherwise).enumerate();
    pairs.map(|(row, (&a, &b))| std::hint::select_unpredictable(holds(row), a, b)).collect()
}
