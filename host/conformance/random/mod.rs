//! Seeded random workloads over the whole grammar.
//!
//! Floats in the input are small multiples of a quarter, and only such floats are summed or passed
//! to later queries. So every sum is exact, and no answer hangs on how an engine rounds.

mod dice;
mod events;
mod expression;
mod pattern;
mod query;

use toml::{Table, toml};

use super::case::{Case, Prepared, TooLarge};
use crate::model::Type;
use dice::Dice;

const QUERIES: usize = 10;
/// Drawn as well, so that as many which have no results can be left out.
const SPARE_QUERIES: usize = 4;
/// Only the first so many queries may feed others.
const FEEDERS: usize = 4;

/// A raw or derived stream that a query may read.
#[derive(Clone)]
struct Readable {
    name: String,
    fields: Vec<(&'static str, Type)>,
}

/// Every stream has these. `n` numbers the raw events.
const COMMON_FIELDS: [(&str, Type); 4] =
    [("n", Type::Int), ("k", Type::String), ("v", Type::Int), ("x", Type::Float)];

struct Generator {
    dice: Dice,
    streams: Vec<Readable>,
    /// The unit of all times and durations. In nanoseconds, a span's last instant can tie with an event.
    unit: &'static str,
    /// How often queries take optional parts. Plain ones suit engines that support little.
    richness: f64,
}

impl Case {
    /// The same seed gives the same case everywhere.
    pub fn random(seed: u64) -> Case {
        let mut dice = Dice::new(seed);
        // A pattern's attempts can explode, however it is bounded. Such a draw is rare.
        loop {
            let unit = dice.pick(&["ms", "ms", "ns", "ns", "us", "s"]);
            let richness = dice.pick(&[0.0, 0.4, 1.0, 1.0, 1.0]);
            let mut generator = Generator { dice, streams: events::raw_streams(), unit, richness };
            let case = generator.case(format!("random-{seed}"));
            match case.prepare() {
                Err(error) if error.is::<TooLarge>() => dice = generator.dice,
                Ok(prepared) => return case.without_spares(&prepared),
                Err(error) => panic!("the case {} is not valid: {error:#}", case.name),
            }
        }
    }

    fn without_spares(&self, Prepared { network, due, .. }: &Prepared) -> Case {
        let mut ids: Vec<usize> = (0..self.queries.len()).collect();
        ids.sort_by_key(|&id| {
            id >= FEEDERS && due.iter().all(|result| result.result.query as usize != id)
        });
        self.with_queries(network, &ids[..QUERIES])
    }
}

impl Generator {
    fn case(&mut self, name: String) -> Case {
        let mut settings = Table::new();
        let (header, rows, span) = self.events(&mut settings);
        let streams = self.streams.iter().map(|stream| {
            let fields =
                stream.fields.iter().map(|(name, ty)| (name.to_string(), ty.to_string().into()));
            (stream.name.clone(), Table::from_iter(fields).into())
        });
        settings.insert("stream".into(), Table::from_iter(streams).into());
        let unit = self.unit;
        let source = toml! { stream_column = "type" time = "ts" time_unit = unit };
        settings.insert("source".into(), vec![source].into());

        let is_network = self.adds(0.5);
        // Queries of one kind share the most, in an engine that shares work.
        let kind = self.dice.chance(0.4).then(|| self.kind());
        let mut queries = Vec::new();
        for number in 0..QUERIES + SPARE_QUERIES {
            let name = format!("q{number}");
            let feeds = is_network && number < FEEDERS && self.dice.chance(0.6);
            let kind = kind.unwrap_or_else(|| self.kind());
            let text = self.query(kind, feeds);
            let mut query = toml! { name = (name.clone()) text = text };
            if feeds && self.dice.chance(0.5) {
                query.insert("emit".into(), false.into());
            }
            let start = self.dice.between(0, span / 2);
            if self.adds(0.12) {
                query.insert("start".into(), format!("{start}{unit}").into());
            }
            if self.adds(0.12) {
                let stop = start + self.dice.between(1, span / 2 + 1);
                query.insert("stop".into(), format!("{stop}{unit}").into());
            }
            if feeds {
                self.streams.push(Readable { name, fields: COMMON_FIELDS.to_vec() });
            }
            queries.push(query);
        }
        Case { name, settings, header, rows, queries }
    }

    /// Whether to add an optional part that the richest queries have with this probability.
    fn adds(&mut self, probability: f64) -> bool {
        self.dice.chance(probability * self.richness)
    }

    fn duration(&mut self, most: i64) -> String {
        format!("{}{}", self.dice.between(1, most), self.unit)
    }

    fn stream(&mut self) -> Readable {
        self.dice.pick(&self.streams)
    }
}
