//! What all the parts of a random workload are drawn with.

use crate::conformance::dice::Dice;
use crate::model::Type;

/// Something that an expression can read where it stands, as text.
pub type Leaf = (String, Type);

/// Every stream has these. `n` numbers the raw events.
pub const COMMON_FIELDS: [(&str, Type); 4] =
    [("n", Type::Int), ("k", Type::String), ("v", Type::Int), ("x", Type::Float)];

/// A raw or derived stream that a query may read.
#[derive(Clone)]
pub struct Readable {
    pub name: String,
    pub fields: Vec<(&'static str, Type)>,
    /// It comes from a row pattern, so only a select with no throttle and no `stop` may read it.
    pub is_decided_late: bool,
}

pub struct Generator {
    pub dice: Dice,
    pub streams: Vec<Readable>,
    /// The unit of all times and durations. In nanoseconds, a span's last instant can tie with an event.
    pub unit: &'static str,
    /// How often queries take optional parts, from 0 to 1.
    pub richness: f64,
    /// Whether the query being drawn reads a stream that is decided late.
    pub reads_late_stream: bool,
}

impl Generator {
    /// Whether to add an optional part that the richest queries have with this probability.
    pub fn adds(&mut self, probability: f64) -> bool {
        self.dice.chance(probability * self.richness)
    }

    pub fn duration(&mut self, most: i64) -> String {
        format!("{}{}", self.dice.between(1, most), self.unit)
    }

    /// One that any query may read.
    pub fn stream(&mut self) -> Readable {
        let timely: Vec<&Readable> = self.streams.iter().filter(|s| !s.is_decided_late).collect();
        self.dice.pick(&timely).clone()
    }
}
