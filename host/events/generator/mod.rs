//! Generated events: which stream comes next, and the generator of each field.

mod field;
pub mod parse;

use anyhow::{Result, ensure};

pub use self::field::Generator;
use self::field::Scope;
use super::limits;
use super::random::{Odds, Random};
use super::setting::stream_number;
use crate::document::{Kind, Node, Parsed};
use crate::model::{Event, Stream, Value};

pub const KEYS: [&str; 3] = ["mix", "cycle", "fields"];

/// The generators of one source. Streams and phases that take a field from the same line of the
/// workload share one, so that a sequence or a walk carries on across them.
#[derive(Clone, Debug, Default)]
pub struct Recipes {
    generators: Vec<Recipe>,
    /// The streams whose latest event some generator reads.
    watched: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Recipe {
    offset: usize,
    /// `Stream.field` where it was first used, which seeds its draws.
    name: String,
    generator: Generator,
}

/// The streams of one phase.
#[derive(Clone, Debug, Default)]
pub struct Mix {
    members: Vec<Member>,
    /// None where the streams take turns.
    odds: Option<Odds>,
}

#[derive(Clone, Debug)]
struct Member {
    stream: usize,
    /// How many events it makes in its turn.
    run: u64,
    /// For each field, its place in the source's recipes.
    generators: Vec<usize>,
}

/// Whose turn it is, and how many events that member has made in it.
#[derive(Default)]
pub struct Turn {
    member: usize,
    made: u64,
}

impl Mix {
    /// `layers` are the tables whose `fields` count, innermost first.
    pub fn parse(
        table: &Node,
        layers: &[&Node],
        streams: &[Stream],
        recipes: &mut Recipes,
    ) -> Parsed<Mix> {
        let layers: Vec<&Node> = layers.iter().filter_map(|layer| layer.get("fields")).collect();
        layers.iter().try_for_each(|fields| check_names(fields, streams))?;
        let choice = table.one_of(&["stream", "mix", "cycle"])?;
        let shares: Vec<(usize, Option<&Node>)> = match choice {
            Some(Node { kind: Kind::Table(shares), .. }) => (shares.iter())
                .map(|share| Ok((stream_number(share, &share.key, streams)?, Some(share))))
                .collect::<Parsed<_>>()?,
            Some(names) => (names.items().iter())
                .map(|name| Ok((stream_number(name, &name.text()?, streams)?, None)))
                .collect::<Parsed<_>>()?,
            None if streams.len() == 1 => vec![(0, None)],
            None => {
                return Err(table.fault("say what to generate, with `stream`, `mix` or `cycle`"));
            }
        };
        let is_weighted = choice.is_some_and(|choice| &*choice.key == "mix");
        let (mut members, mut weights) = (Vec::new(), Vec::new());
        for (stream, share) in shares {
            let weight = match share {
                Some(share) if is_weighted => share.non_negative()?,
                Some(share) => share.count(0..=limits::GENERATED_EVENTS)? as f64,
                None => 1.0,
            };
            if weight > 0.0 {
                let generators = (0..streams[stream].fields.len())
                    .map(|field| recipes.add(table, &layers, streams, stream, field))
                    .collect::<Parsed<_>>()?;
                members.push(Member { stream, run: weight as u64, generators });
                weights.push(weight);
            }
        }
        let odds = parse::odds(choice.unwrap_or(table), &weights)?;
        Ok(Mix { members, odds: is_weighted.then_some(odds) })
    }
}

/// Insists that each key of `fields` is a field of some stream, or a stream with some of its fields.
fn check_names(fields: &Node, streams: &[Stream]) -> Parsed<()> {
    fn names(stream: &Stream) -> impl Iterator<Item = &str> {
        stream.fields.iter().map(|field| field.name.as_str())
    }
    for entry in fields.entries()? {
        if let Some(stream) = streams.iter().find(|stream| stream.name == *entry.key) {
            let mut inner = entry.entries()?.iter();
            if let Some(field) = inner.find(|field| names(stream).all(|name| *name != *field.key)) {
                return Err(field.unknown("field", &field.key, names(stream)));
            }
        } else if streams.iter().flat_map(names).all(|name| *name != *entry.key) {
            let known = streams.iter().flat_map(|stream| names(stream).chain([&*stream.name]));
            return Err(entry.unknown("field or stream", &entry.key, known));
        }
    }
    Ok(())
}

impl Recipes {
    fn add(
        &mut self,
        table: &Node,
        layers: &[&Node],
        streams: &[Stream],
        stream: usize,
        field: usize,
    ) -> Parsed<usize> {
        let (stream_name, field_name) =
            (&streams[stream].name, &streams[stream].fields[field].name);
        let name = format!("{stream_name}.{field_name}");
        let node = layers.iter().find_map(|fields| {
            let own = fields.entry(stream_name).and_then(|own| own.entry(field_name));
            own.or(fields.entry(field_name))
        });
        let node = node.ok_or_else(|| {
            let example = format!("{field_name} = {{ choice = [...] }}");
            table.fault(format!("nothing generates {name}; add `{example}` to [source.fields]"))
        })?;
        let generator = Generator::parse_field(node, streams, stream, field, &mut self.watched)?;
        let is_same = |known: &Recipe| {
            known.offset == node.offset
                && known.name.ends_with(&format!(".{field_name}"))
                && known.generator == generator
        };
        if let Some(place) = self.generators.iter().position(is_same) {
            return Ok(place);
        }
        self.generators.push(Recipe { offset: node.offset, name, generator });
        Ok(self.generators.len() - 1)
    }
}

/// The state of a source's generators during one pass.
pub struct Maker<'a> {
    recipes: &'a Recipes,
    generators: Vec<(Generator, Random)>,
    streams: Random,
    /// The values of the latest event of each watched stream.
    latest: Vec<Vec<Value>>,
}

impl<'a> Maker<'a> {
    pub fn new(recipes: &'a Recipes, seed: i64, label: &str) -> Maker<'a> {
        let generators = recipes.generators.iter().enumerate().map(|(place, recipe)| {
            let earlier = &recipes.generators[..place];
            let version = earlier.iter().filter(|other| other.name == recipe.name).count();
            let random = Random::new(seed, &format!("{label} {} {version}", recipe.name));
            (recipe.generator.clone(), random)
        });
        Maker {
            recipes,
            generators: generators.collect(),
            streams: Random::new(seed, &format!("{label} mix")),
            latest: vec![Vec::new(); recipes.watched.len()],
        }
    }

    #[inline(always)]
    pub fn make(&mut self, mix: &Mix, turn: &mut Turn, time_ns: i64) -> Result<Event> {
        let member = match &mix.odds {
            Some(odds) => &mix.members[odds.draw(&mut self.streams)],
            None => {
                if turn.made == mix.members[turn.member].run {
                    let is_last = turn.member + 1 == mix.members.len();
                    *turn = Turn { member: if is_last { 0 } else { turn.member + 1 }, made: 0 };
                }
                turn.made += 1;
                &mix.members[turn.member]
            }
        };
        let mut values = Vec::with_capacity(member.generators.len());
        for place in &member.generators {
            let (generator, random) = &mut self.generators[*place];
            if generator.push_plain(random, time_ns, &mut values) {
                continue;
            }
            let mut scope =
                Scope { random, time_ns, earlier: &values, latest: &self.latest, is_full: false };
            let value = generator.next(&mut scope);
            ensure!(
                !scope.is_full,
                "`per` in the generator of {} meets over {} keys; draw the key from fewer values",
                self.recipes.generators[*place].name,
                limits::SEQUENCE_KEYS
            );
            values.push(value);
        }
        if let Some(place) = self.recipes.watched.iter().position(|each| *each == member.stream) {
            self.latest[place].clone_from(&values);
        }
        Ok(Event { id: 0, stream: member.stream as u32, time_ns, arrival_ns: 0, values })
    }
}
