//! One function over whole columns. The common ones have a loop of their own, and the others go row
//! by row through the SDK.

use std::net::IpAddr;

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, Function, Value, Values};
use smallvec::SmallVec;

use super::kernels::{Right, map_floats};
use super::texts::{map_texts, test_texts};
use crate::column::Vector;

pub fn call(
    function: Function,
    arguments: &[Right<'_>],
    rows: usize,
    value_type: ValueType,
) -> Vector {
    let special = match arguments {
        [Right::Column(column), rest @ ..] => {
            let constant = |argument: &Right<'_>| match argument {
                Right::Constant(value) if !value.is_null() => Some(value.borrowed().into_owned()),
                _ => None,
            };
            let constants: Option<SmallVec<[Value<'_>; 2]>> = rest.iter().map(constant).collect();
            constants.and_then(|constants| of_one_column(function, column, &constants))
        }
        _ => None,
    };
    special.unwrap_or_else(|| {
        let mut values: SmallVec<[Value<'_>; 3]> = arguments.iter().map(|_| Value::Null).collect();
        let results = (0..rows).map(|row| {
            values
                .iter_mut()
                .zip(arguments)
                .for_each(|(value, argument)| *value = argument.get(row));
            function.apply(&values)
        });
        Vector::of_values(value_type, results)
    })
}

/// The function of a column and then constants, if it has a loop of its own.
fn of_one_column(
    function: Function,
    column: &Column<'_>,
    constants: &[Value<'_>],
) -> Option<Vector> {
    Some(match (function, column.values, constants) {
        (Function::Floor, Values::Float(_), []) => map_floats(column, f64::floor),
        (Function::Ceil, Values::Float(_), []) => map_floats(column, f64::ceil),
        (Function::Sqrt, ..) => map_floats(column, f64::sqrt),
        (Function::Radians, ..) => map_floats(column, f64::to_radians),
        (Function::Exp, ..) => map_floats(column, libm::exp),
        (Function::Ln, ..) => map_floats(column, libm::log),
        (Function::Sin, ..) => map_floats(column, libm::sin),
        (Function::Cos, ..) => map_floats(column, libm::cos),
        (Function::Asin, ..) => map_floats(column, libm::asin),
        (Function::Pow, _, [Value::Float(2.0)]) => map_floats(column, |base| base * base),
        (Function::SplitPart, _, [Value::Text(separator), Value::Int(place @ 1..)]) => {
            let &[separator] = separator.as_bytes() else { return None };
            let before = usize::try_from(place - 1).ok()?;
            map_texts(column, |text| text.split(|&byte| byte == separator).nth(before))
        }
        (Function::CidrMatch, _, ranges) => {
            let ranges: Vec<(IpAddr, u32)> = ranges.iter().map(range).collect::<Option<_>>()?;
            test_texts(column, |text| {
                let address: IpAddr = str::from_utf8(text).ok()?.parse().ok()?;
                Some(
                    ranges
                        .iter()
                        .any(|&(network, bits)| shared_bits(address, network) >= Some(bits)),
                )
            })
        }
        _ => return None,
    })
}

/// A network, and how many of its leading bits an address must share.
fn range(text: &Value<'_>) -> Option<(IpAddr, u32)> {
    let Value::Text(text) = text else { return None };
    let (network, bits) = text.split_once('/')?;
    Some((network.parse().ok()?, bits.parse().ok()?))
}

/// None if the addresses are of different versions.
fn shared_bits(a: IpAddr, b: IpAddr) -> Option<u32> {
    match (a, b) {
        (IpAddr::V4(a), IpAddr::V4(b)) => Some((a.to_bits() ^ b.to_bits()).leading_zeros()),
        (IpAddr::V6(a), IpAddr::V6(b)) => Some((a.to_bits() ^ b.to_bits()).leading_zeros()),
        _ => None,
    }
}
