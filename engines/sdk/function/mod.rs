//! The functions that queries call by name.

mod address;
mod calendar;
mod cast;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "regex")]
pub(crate) mod regex;
mod round;
#[cfg(test)]
mod tests;
mod text;

use crate::Value;

/// A function of the query language. Some need a feature of this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Function {
    ToInt,
    ToFloat,
    ToString,
    ToBool,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Asin,
    Radians,
    Pow,
    Atan2,
    Least,
    Greatest,
    Substr,
    Strpos,
    SplitPart,
    #[cfg(feature = "regex")]
    RegexpLike,
    #[cfg(feature = "regex")]
    RegexpExtract,
    CidrMatch,
    #[cfg(feature = "json")]
    ArrayContains,
    Year,
    Month,
    Day,
    Hour,
    Minute,
    DayOfWeek,
}

impl Function {
    /// The function with this name in the contract, if this build has it.
    pub fn named(name: &str) -> Option<Function> {
        Some(match name {
            "to_int" => Function::ToInt,
            "to_float" => Function::ToFloat,
            "to_string" => Function::ToString,
            "to_bool" => Function::ToBool,
            "floor" => Function::Floor,
            "ceil" => Function::Ceil,
            "round" => Function::Round,
            "sqrt" => Function::Sqrt,
            "exp" => Function::Exp,
            "ln" => Function::Ln,
            "sin" => Function::Sin,
            "cos" => Function::Cos,
            "asin" => Function::Asin,
            "radians" => Function::Radians,
            "pow" => Function::Pow,
            "atan2" => Function::Atan2,
            "least" => Function::Least,
            "greatest" => Function::Greatest,
            "substr" => Function::Substr,
            "strpos" => Function::Strpos,
            "split_part" => Function::SplitPart,
            #[cfg(feature = "regex")]
            "regexp_like" => Function::RegexpLike,
            #[cfg(feature = "regex")]
            "regexp_extract" => Function::RegexpExtract,
            "cidr_match" => Function::CidrMatch,
            #[cfg(feature = "json")]
            "array_contains" => Function::ArrayContains,
            "year" => Function::Year,
            "month" => Function::Month,
            "day" => Function::Day,
            "hour" => Function::Hour,
            "minute" => Function::Minute,
            "day_of_week" => Function::DayOfWeek,
            _ => return None,
        })
    }

    /// Applies the function to arguments of the types that it takes, any of which may be null.
    pub fn apply(self, arguments: &[Value<'_>]) -> Value<'static> {
        use Value::{Float, Int, Text};
        if arguments.iter().any(Value::is_null) {
            return Value::Null;
        }
        match (self, arguments) {
            (Function::ToInt, [value]) => cast::to_int(value).into(),
            (Function::ToFloat, [value]) => cast::to_float(value).into(),
            (Function::ToString, [value]) => cast::to_string(value).into(),
            (Function::ToBool, [value]) => cast::to_bool(value).into(),
            (Function::Floor, [Float(x)]) => x.floor().into(),
            (Function::Ceil, [Float(x)]) => x.ceil().into(),
            (Function::Round, [Int(x), Int(digits)]) => round::int(*x, *digits).into(),
            (Function::Round, [Float(x), Int(digits)]) => round::float(*x, *digits).into(),
            (Function::Sqrt, [Float(x)]) => x.sqrt().into(),
            // These come from `libm`, so that a native build gives the same bits as one in Wasm.
            (Function::Exp, [Float(x)]) => libm::exp(*x).into(),
            (Function::Ln, [Float(x)]) => libm::log(*x).into(),
            (Function::Sin, [Float(x)]) => libm::sin(*x).into(),
            (Function::Cos, [Float(x)]) => libm::cos(*x).into(),
            (Function::Asin, [Float(x)]) => libm::asin(*x).into(),
            (Function::Pow, [Float(base), Float(exponent)]) => libm::pow(*base, *exponent).into(),
            // Adding 0.0 turns -0.0 into 0.0.
            (Function::Atan2, [Float(y), Float(x)]) => libm::atan2(y + 0.0, x + 0.0).into(),
            (Function::Radians, [Float(degrees)]) => degrees.to_radians().into(),
            (Function::Least, _) => arguments.iter().min().map(owned).into(),
            (Function::Greatest, _) => arguments.iter().max().map(owned).into(),
            (Function::Substr, [Text(s), Int(from)]) => text::substr(s, *from, None).into(),
            (Function::Substr, [Text(s), Int(from), Int(length)]) => {
                text::substr(s, *from, Some(*length)).into()
            }
            (Function::Strpos, [Text(s), Text(part)]) => text::strpos(s, part).into(),
            (Function::SplitPart, [Text(s), Text(separator), Int(n)]) => {
                text::split_part(s, separator, *n).into()
            }
            #[cfg(feature = "regex")]
            (Function::RegexpLike, [Text(s), Text(pattern)]) => regex::is_match(s, pattern).into(),
            #[cfg(feature = "regex")]
            (Function::RegexpExtract, [Text(s), Text(pattern), Int(group)]) => {
                regex::extract(s, pattern, *group as usize).into()
            }
            (Function::CidrMatch, [Text(s), ranges @ ..]) => address::is_in_any(s, ranges).into(),
            #[cfg(feature = "json")]
            (Function::ArrayContains, [Text(s), wanted]) => json::contains(s, wanted).into(),
            (Function::Year, [Int(time_ns)]) => calendar::date(*time_ns).year.into(),
            (Function::Month, [Int(time_ns)]) => calendar::date(*time_ns).month.into(),
            (Function::Day, [Int(time_ns)]) => calendar::date(*time_ns).day.into(),
            (Function::Hour, [Int(time_ns)]) => calendar::hour(*time_ns).into(),
            (Function::Minute, [Int(time_ns)]) => calendar::minute(*time_ns).into(),
            (Function::DayOfWeek, [Int(time_ns)]) => calendar::day_of_week(*time_ns).into(),
            _ => unreachable!("the host checks types: {self:?} of {arguments:?}"),
        }
    }
}

fn owned(value: &Value<'_>) -> Value<'static> {
    value.borrowed().into_owned()
}
