use super::Value;

/// A computed float may be off by this share of itself, besides the error that the oracle bounds.
const RELATIVE_TOLERANCE: f64 = 1e-9;

/// One result of a query. Results sort by time first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct QueryResult {
    pub time_ns: i64,
    /// The query's place in the order declared.
    pub query: u32,
    /// The event that completed it, or none where the clock did.
    pub trigger: Option<u64>,
    pub target: u64,
    pub values: Vec<Value>,
}

/// A result of the right answer, with how far an engine's floats may be from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Expected {
    /// With each sum exact, and rounded once.
    pub result: QueryResult,
    /// For each value, a bound on the rounding error of a right engine. It is 0 for a float that is
    /// only copied or picked, and for all that is no float. Values past the list's end have 0.
    pub(crate) errors: Vec<f64>,
}

impl Expected {
    /// How far the value in this column may be off. It is 0 unless that is a computed float.
    pub fn tolerance(&self, column: usize) -> f64 {
        match (self.result.values.get(column), self.errors.get(column)) {
            (Some(Value::Float(number)), Some(&error)) if error > 0.0 => {
                error + RELATIVE_TOLERANCE * number.abs()
            }
            _ => 0.0,
        }
    }

    /// Whether an engine's result counts as this one.
    pub fn accepts(&self, given: &QueryResult) -> bool {
        let due = &self.result;
        let agrees = |column: usize| match (&due.values[column], &given.values[column]) {
            (Value::Float(a), Value::Float(b)) => (a - b).abs() <= self.tolerance(column),
            (a, b) => a == b,
        };
        (due.time_ns, due.query, due.trigger, due.target)
            == (given.time_ns, given.query, given.trigger, given.target)
            && due.values.len() == given.values.len()
            && (0..due.values.len()).all(agrees)
    }
}

/// Whether two computed floats count as the same answer: they differ by at most 1e-9 of the larger.
///
/// This knows nothing of where they came from. [`Expected::accepts`] is the harness's own test: it
/// allows a copied float no difference, and a sum the error of adding its terms in any order.
pub fn floats_agree(a: f64, b: f64) -> bool {
    (a - b).abs() <= RELATIVE_TOLERANCE * a.abs().max(b.abs())
}
