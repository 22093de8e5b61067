//! A whole random workload: its streams, its events and its network of queries.

use toml::{Table, toml};

use super::events::raw_streams;
use super::generator::{COMMON_FIELDS, Generator, Readable};
use crate::conformance::abilities::Abilities;
use crate::conformance::case::{Case, Prepared, TooLarge};
use crate::conformance::dice::Dice;
use crate::conformance::feature::Kind;
use crate::model::{Field, Stream};
use crate::query::{Declaration, check};

const QUERIES: usize = 10;
/// Drawn as well, so that as many which have no results can be left out.
const SPARE_QUERIES: usize = 4;
/// Only the first so many queries may feed others.
const FEEDERS: usize = 4;
/// A query is drawn again while it uses something that the engine declines, up to this often.
const MOST_DRAWS: u32 = 400;
/// Each further draw is a little plainer than the one before.
const RICHNESS_KEPT: f64 = 0.99;

impl Case {
    /// The same seed gives the same case to all engines that accept the same features.
    pub fn random(seed: u64, abilities: &Abilities) -> Case {
        let mut dice = Dice::new(seed);
        // A pattern's attempts can explode, however it is bounded. Such a draw is rare.
        loop {
            let mut generator = Generator::new(dice);
            let case = generator.case(format!("random-{seed}"), abilities);
            match case.prepare() {
                Err(error) if error.is::<TooLarge>() => dice = generator.dice,
                Ok(prepared) => return case.without_spares(&prepared),
                Err(error) => panic!("the case {} is not valid: {error:#}", case.name),
            }
        }
    }

    fn without_spares(&self, Prepared { network, due, .. }: &Prepared) -> Case {
        let is_silent = |id: usize| due.iter().all(|due| due.result.query as usize != id);
        let mut ids: Vec<usize> = (0..self.queries.len()).collect();
        ids.sort_by_key(|&id| id >= FEEDERS && is_silent(id));
        self.with_queries(network, &ids[..QUERIES])
    }
}

/// A query as drawn. Its `start_ns` and `stop_ns` count in the generator's unit.
struct Draft {
    declaration: Declaration,
    feeds: bool,
    is_decided_late: bool,
}

impl Generator {
    pub fn new(mut dice: Dice) -> Generator {
        let unit = dice.pick(&["ms", "ms", "ns", "ns", "us", "s"]);
        let richness = dice.pick(&[0.0, 0.4, 1.0, 1.0, 1.0]);
        Generator { dice, streams: raw_streams(), unit, richness, reads_late_stream: false }
    }

    /// A case that has no queries yet, and the time that its events span.
    pub fn input(&mut self, name: String) -> (Case, i64) {
        let mut settings = Table::new();
        let (header, rows, span) = self.events(&mut settings);
        let streams = self.streams.iter().map(|stream| {
            let fields =
                stream.fields.iter().map(|(name, ty)| (name.to_string(), ty.to_string().into()));
            (stream.name.clone(), Table::from_iter(fields).into())
        });
        settings.insert("stream".into(), Table::from_iter(streams).into());
        let source = toml! { stream_column = "type" time = "ts" time_unit = (self.unit) };
        settings.insert("source".into(), vec![source].into());
        (Case { name, settings, header, rows, queries: Vec::new() }, span)
    }

    fn case(&mut self, name: String, abilities: &Abilities) -> Case {
        let (mut case, span) = self.input(name);
        let streams: Vec<Stream> = self.streams.iter().map(schema).collect();
        let is_network = self.adds(0.5);
        // Queries of one kind share the most, in an engine that shares work.
        let only_kind = self.dice.chance(0.4).then(|| self.kind(abilities));
        let mut feeders: Vec<Declaration> = Vec::new();
        for number in 0..QUERIES + SPARE_QUERIES {
            let name = format!("q{number}");
            let feeds = is_network && number < FEEDERS && self.dice.chance(0.6);
            let kind = only_kind.unwrap_or_else(|| self.kind(abilities));
            let is_covered = |draft: &Draft| {
                let declarations =
                    [&feeders[..], std::slice::from_ref(&draft.declaration)].concat();
                // A query that is not valid is kept, so that loading the case shows why.
                let Ok(network) = check(streams.clone(), &declarations) else { return true };
                abilities.covers(&network.queries[feeders.len()])
            };

            let richness = self.richness;
            let mut draft = self.draft(&name, kind, feeds, span);
            for draws in 1..MOST_DRAWS {
                if abilities.is_complete() || is_covered(&draft) {
                    break;
                }
                self.richness *= RICHNESS_KEPT;
                // A feeder's columns may be just what the engine declines.
                draft = self.draft(&name, kind, feeds && draws < MOST_DRAWS / 2, span);
            }
            self.richness = richness;

            case.queries.push(self.table(&draft.declaration));
            if draft.feeds {
                let fields = COMMON_FIELDS.to_vec();
                self.streams.push(Readable {
                    name,
                    fields,
                    is_decided_late: draft.is_decided_late,
                });
                feeders.push(draft.declaration);
            }
        }
        case
    }

    fn kind(&mut self, abilities: &Abilities) -> Kind {
        use Kind::{Join, Pattern, Ranking, RowPattern, Select, Window};
        let weights =
            [(Select, 4), (Window, 5), (Ranking, 1), (Join, 3), (Pattern, 6), (RowPattern, 3)];
        let accepted = weights.into_iter().filter(|(kind, _)| abilities.has_kind(*kind));
        let kinds: Vec<Kind> = accepted.flat_map(|(kind, weight)| vec![kind; weight]).collect();
        if kinds.is_empty() { Select } else { self.dice.pick(&kinds) }
    }

    /// One that `feeds` others has the common fields as its columns.
    fn draft(&mut self, name: &str, kind: Kind, feeds: bool, span: i64) -> Draft {
        self.reads_late_stream = false;
        let text = match kind {
            Kind::Select => self.select(feeds),
            Kind::Window => self.window(feeds),
            Kind::Ranking => self.ranking(feeds),
            Kind::Join => self.join(feeds),
            Kind::Pattern => self.pattern(feeds),
            Kind::RowPattern => self.row_pattern(feeds),
        };
        let start = self.dice.between(0, span / 2);
        let stop = start + self.dice.between(1, span / 2 + 1);
        let declaration = Declaration {
            name: name.to_string(),
            text,
            emit: !feeds || self.dice.chance(0.5),
            start_ns: self.adds(0.12).then_some(start),
            stop_ns: (self.adds(0.12) && !self.reads_late_stream).then_some(stop),
        };
        let is_decided_late = kind == Kind::RowPattern || self.reads_late_stream;
        Draft { declaration, feeds, is_decided_late }
    }

    fn table(&self, declaration: &Declaration) -> Table {
        let Declaration { name, text, emit, start_ns, stop_ns } = declaration.clone();
        let mut query = toml! { name = name text = text };
        if !emit {
            query.insert("emit".into(), false.into());
        }
        for (key, offset) in [("start", start_ns), ("stop", stop_ns)] {
            if let Some(offset) = offset {
                query.insert(key.into(), format!("{offset}{}", self.unit).into());
            }
        }
        query
    }
}

fn schema(stream: &Readable) -> Stream {
    let fields = stream.fields.iter().map(|(name, ty)| Field { name: name.to_string(), ty: *ty });
    Stream { name: stream.name.clone(), fields: fields.collect(), time_columns: Vec::new() }
}
