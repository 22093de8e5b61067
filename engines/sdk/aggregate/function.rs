/// An aggregate of the query language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub enum AggregateFunction {
    Count,
    CountDistinct,
    Sum,
    Avg,
    Min,
    Max,
    First,
    Last,
    VarSamp,
    VarPop,
    StddevSamp,
    StddevPop,
    Median,
    Percentile,
    MinBy,
    MaxBy,
    Ema,
}

impl AggregateFunction {
    /// The aggregate with this name in the contract.
    #[inline]
    pub fn named(name: &str) -> Option<AggregateFunction> {
        Some(match name {
            "count" => Self::Count,
            "count_distinct" => Self::CountDistinct,
            "sum" => Self::Sum,
            "avg" => Self::Avg,
            "min" => Self::Min,
            "max" => Self::Max,
            "first" => Self::First,
            "last" => Self::Last,
            "var_samp" => Self::VarSamp,
            "var_pop" => Self::VarPop,
            "stddev_samp" => Self::StddevSamp,
            "stddev_pop" => Self::StddevPop,
            "median" => Self::Median,
            "percentile" => Self::Percentile,
            "min_by" => Self::MinBy,
            "max_by" => Self::MaxBy,
            "ema" => Self::Ema,
            _ => return None,
        })
    }
}

/// Whether events will leave an aggregate again. Where they do not, less has to be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub enum Retention {
    Growing,
    Sliding,
}
