//! Which queries can give floats that two right engines round differently.

use crate::model::Type;
use crate::query::{AggregateFunction, Expr, Network, Operation, Query, Source};

/// For each query, whether a column may hold a computed float. All other answers must be equal.
///
/// This may say yes too often, which costs only time. The oracle gives each float's own tolerance.
pub(super) fn may_round(network: &Network) -> Vec<bool> {
    let mut rounds: Vec<bool> = Vec::new();
    for query in &network.queries {
        let has_floats = query.columns.iter().any(|column| column.ty == Type::Float);
        let mut feeders = query.sources().into_iter().filter_map(Source::query);
        let mut parts = query.expressions().into_iter().flat_map(Expr::parts);
        let computes = parts.any(|part| part.ty == Type::Float && !only_picks(query, part));
        rounds.push(has_floats && (computes || feeders.any(|feeder| rounds[feeder])));
    }
    rounds
}

/// Whether the operation hands on one of its inputs unchanged.
fn only_picks(query: &Query, part: &Expr) -> bool {
    use AggregateFunction::{First, Last, Max, Min};
    match part.operation {
        Operation::Literal(_)
        | Operation::Current(_)
        | Operation::Bound { .. }
        | Operation::Previous(_)
        | Operation::GroupKey(_)
        | Operation::Case { .. }
        | Operation::Coalesce(_) => true,
        Operation::Aggregate(place) => {
            matches!(query.aggregates[place as usize].function, Min | Max | First | Last)
        }
        _ => false,
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::model::{Field, Stream};
    use crate::query::{Declaration, check};

    fn network_of(texts: &[&str]) -> Network {
        let fields = vec![Field { name: "x".into(), ty: Type::Float }];
        let declare = |(text, number): (&&str, u32)| Declaration {
            name: format!("q{number}"),
            text: text.to_string(),
            emit: true,
            start_ns: None,
            stop_ns: None,
        };
        let queries: Vec<Declaration> = texts.iter().zip(0..).map(declare).collect();
        check(vec![Stream { time_columns: Vec::new(), name: "A".into(), fields }], &queries)
            .unwrap()
    }

    /// Query 0 copies a float, and query 1 computes one.
    pub fn network() -> Network {
        network_of(&["SELECT x FROM A", "SELECT x / 3 FROM A"])
    }

    #[test]
    fn a_computed_float_may_be_rounded_in_every_query_that_it_reaches() {
        let network = network_of(&[
            "SELECT sum(x) AS total FROM A WINDOW TUMBLING 1s",
            "SELECT total FROM q0",
            "SELECT total > 1 FROM q0",
            "SELECT max(x), coalesce(first(x), 0.5) FROM A WINDOW TUMBLING 1s",
        ]);
        assert_eq!(may_round(&network), [true, true, false, false]);
    }
}
