//! The functions and aggregates of checked queries. The contract calls each by its `name`.

/// Defines an enum together with the name of each variant, and the list of them all.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $kind {
            $($(#[$about])* $variant,)*
        }

        impl $kind {
            pub const ALL: &[$kind] = &[$($kind::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($kind::$variant => $name,)*
                }
            }
        }
    };
}

named! {
    /// The arguments have exactly the types given here. A null argument gives null, and so does a
    /// float result that is not finite. A character is a Unicode scalar value.
    Function {
        /// `(float | string | bool) -> int`. A float is cut toward zero. A string is an optional sign
        /// and ASCII digits, perhaps between spaces. True is 1. Null if it is no int of 64 bits.
        ToInt = "to_int",
        /// `(string | bool) -> float`. A string is a decimal number with an optional sign, point and
        /// exponent, perhaps between spaces; any other gives null. An int takes the unary `ToFloat`.
        ToFloat = "to_float",
        /// `(int | bool) -> string`: decimal digits, or `true` or `false`.
        ToString = "to_string",
        /// `(int | float | string) -> bool`. A number is true unless it is 0. A string is `true` or
        /// `false` in any case, perhaps between spaces; any other gives null.
        ToBool = "to_bool",
        /// `(float) -> float`.
        Floor = "floor",
        /// `(float) -> float`.
        Ceil = "ceil",
        /// `(x: int | float, digits: int) -> the type of x`. Halves round away from zero.
        ///
        /// An int is rounded exactly to a multiple of `10^-digits`, and is null if that does not fit.
        ///
        /// For a float, let `s` be the float nearest to `10^|digits|`. With `digits >= 0` it is
        /// `round(x * s) / s`, or `x` if `x * s` is not finite. Otherwise it is `round(x / s) * s`,
        /// or 0 if `s` is not finite.
        Round = "round",
        /// `(float) -> float`, as are the next five.
        Sqrt = "sqrt",
        Exp = "exp",
        Ln = "ln",
        Sin = "sin",
        Cos = "cos",
        Asin = "asin",
        /// `(degrees: float) -> float`.
        Radians = "radians",
        /// `(base: float, exponent: float) -> float`.
        Pow = "pow",
        /// `(y: float, x: float) -> float`. An argument of -0.0 counts as 0.0.
        Atan2 = "atan2",
        /// `(T, ..) -> T`, for one or more of any one type, by the order of `<`.
        Least = "least",
        /// As `Least`.
        Greatest = "greatest",
        /// `(s: string, from: int [, length: int]) -> string`: those characters that exist among the
        /// `length` places that begin at `from`, or among all from there. Place 1 is the first
        /// character, 0 is just before it, and -1 is the last. A negative length gives null.
        Substr = "substr",
        /// `(s: string, part: string) -> int`: the place from 1 of the character where `part` first
        /// occurs, or 0. An empty part occurs at 1.
        Strpos = "strpos",
        /// `(s: string, separator: string, n: int) -> string`: `s` is split from the left, and part 1
        /// is the first and -1 the last. Null if there is no such part, or the separator is empty.
        SplitPart = "split_part",
        /// `(s: string, re: string literal) -> bool`: whether `re` matches anywhere in `s`. It is in
        /// RE2's syntax without `\p`, and `regex-lite` compiles it. `\d`, `\s`, `\w`, `\b` and `(?i)`
        /// know only ASCII.
        RegexpLike = "regexp_like",
        /// `(s: string, re: string literal, group: int literal) -> string`: that group of the leftmost
        /// match, where 0 is all of it. The group exists. Null if nothing matches, or the group takes
        /// no part in the match.
        RegexpExtract = "regexp_extract",
        /// `(address: string, range: string literal, ..) -> bool`: whether it is in any of the ranges.
        /// Each is `network/length`, with no bits set past the length. An IPv4 address is in no IPv6
        /// range, nor the reverse. Null unless `std::net::IpAddr` can parse the address.
        CidrMatch = "cidr_match",
        /// `(text: string, x: any type) -> bool`: whether the JSON array in `text` has an element that
        /// equals `x`. Null if it is no JSON array. A string equals only a string, and a bool a bool.
        /// Two ints of 64 bits compare as ints, and other numbers as floats.
        ArrayContains = "array_contains",
        /// `(nanoseconds since 1970: int) -> int`, in UTC, as are the rest.
        Year = "year",
        /// 1 to 12.
        Month = "month",
        /// 1 to 31.
        Day = "day",
        Hour = "hour",
        Minute = "minute",
        /// Monday is 1, and Sunday 7.
        DayOfWeek = "day_of_week",
    }
}

impl Function {
    /// The place from which its arguments must be literals, if there is one.
    pub fn first_literal(self) -> Option<usize> {
        match self {
            Function::RegexpLike | Function::RegexpExtract | Function::CidrMatch => Some(1),
            _ => None,
        }
    }
}

named! {
    /// An aggregate skips the events that fail its filter, and those whose `x` is null. With none
    /// left, a count is 0 and any other is null. A float result that is not finite is null.
    AggregateFunction {
        /// `() -> int` counts events, and `(x: any type) -> int` values.
        Count = "count",
        /// `(x: any type) -> int`.
        CountDistinct = "count_distinct",
        /// `(x: int | float) -> the type of x`. Ints wrap.
        Sum = "sum",
        /// `(x: int | float) -> float`.
        Avg = "avg",
        /// `(x: T) -> T`, for any type, as are the next three.
        Min = "min",
        Max = "max",
        First = "first",
        Last = "last",
        /// `(x: float) -> float`: the squared distances from the mean, over `n - 1`. Null for one value.
        VarSamp = "var_samp",
        /// `(x: float) -> float`: the squared distances from the mean, over `n`.
        VarPop = "var_pop",
        /// `(x: float) -> float`: the square root of `VarSamp`, and null where that is.
        StddevSamp = "stddev_samp",
        /// `(x: float) -> float`: the square root of `VarPop`, and null where that is.
        StddevPop = "stddev_pop",
        /// `(x: float) -> float`: the middle value, or the mean of the two, which does not overflow.
        Median = "median",
        /// `(x: T, numerator: int literal, denominator: int literal) -> T`, for any type: of the `n`
        /// values in ascending order, the one at `max(1, ceil(n * numerator / denominator))`, counted
        /// from 1. The denominator is a power of ten up to 10^18, and the share is from 0 to 1.
        Percentile = "percentile",
        /// `(x: T, y: any type) -> T`: `x` of the earliest event with the least `y`. It skips the
        /// events whose `y` is null, and not those whose `x` is.
        MinBy = "min_by",
        /// As `MinBy`, for the earliest event with the greatest `y`.
        MaxBy = "max_by",
        /// `(x: float, a: float literal) -> float`, with `0 < a <= 1`: the first value that it ranges
        /// over, and then `a * x + (1 - a) * previous` for each later one.
        Ema = "ema",
    }
}
