//! Reads a generator, and makes sure that it gives values of its field's type.

use foldhash::HashMap;

use super::field::{Arithmetic, Bounds, Format, Generator, Reference, Sequence};
use crate::document::{Kind, Node, Parsed};
use crate::events::random::{Odds, Zipf};
use crate::model::{Stream, Type, Value};
use crate::text::DURATION_UNITS;

/// Kinds that draw a number afresh each time.
const DRAWS: [&str; 4] = ["uniform", "normal", "exponential", "zipf"];
const OTHER_NUMBERS: [&str; 3] = ["sequence", "walk", "time"];
const OTHER_KINDS: [&str; 4] = ["choice", "cycle", "chance", "from"];
const ARITHMETIC: [&str; 5] = ["times", "plus", "min", "max", "decimals"];
const FINISHES: [&str; 3] = ["format", "repeat", "nulls"];
/// Keys that only some kinds take.
const OPTIONS: [(&str, &[&str]); 4] = [
    ("step", &["sequence", "walk"]),
    ("per", &["sequence", "walk"]),
    ("weights", &["choice"]),
    ("map", &["from"]),
];
const REDRAWS: u32 = 100;
const DELAY_READS_NOTHING: &str =
    "a delay cannot read the event; give a duration or a distribution";

/// The keys that a generator's table may have.
pub fn keys() -> Vec<&'static str> {
    let options = OPTIONS.map(|(key, _)| key);
    [&DRAWS[..], &OTHER_NUMBERS, &OTHER_KINDS, &ARITHMETIC, &FINISHES, &options].concat()
}

struct Parser<'a> {
    streams: &'a [Stream],
    /// The stream and the field that is generated; none for a generator of durations.
    place: Option<(usize, usize)>,
    watched: &'a mut Vec<usize>,
}

impl Generator {
    /// Adds to `watched` the streams whose latest event the generator reads.
    pub(super) fn parse_field(
        node: &Node,
        streams: &[Stream],
        stream: usize,
        field: usize,
        watched: &mut Vec<usize>,
    ) -> Parsed<Generator> {
        let ty = streams[stream].fields[field].ty;
        Parser { streams, place: Some((stream, field)), watched }.generator(node, ty)
    }

    /// A generator of nanoseconds, whose amounts are written as durations.
    pub fn parse_duration(node: &Node) -> Parsed<Generator> {
        Parser { streams: &[], place: None, watched: &mut Vec::new() }.generator(node, Type::Int)
    }
}

pub fn odds(place: &Node, weights: &[f64]) -> Parsed<Odds> {
    Odds::weighted(weights).ok_or_else(|| {
        place.fault(format!("`{}` needs a share above 0, and a finite sum", place.key))
    })
}

fn pair<'a>(node: &'a Node, form: &str) -> Parsed<(&'a Node, &'a Node)> {
    match node.items() {
        [first, second] => Ok((first, second)),
        _ => Err(node.fault(format!("`{}` takes two values: {form}", node.key))),
    }
}

fn share(node: &Node) -> Parsed<f64> {
    let share = node.non_negative()?;
    if share <= 1.0 { Ok(share) } else { Err(node.expected("from 0 to 1")) }
}

impl Parser<'_> {
    fn generator(&mut self, node: &Node, ty: Type) -> Parsed<Generator> {
        match &node.kind {
            Kind::Table(_) => self.table(node, ty),
            Kind::List(_) => self.choice(node, node, ty),
            _ => self.constant(node, ty).map(Generator::Constant),
        }
    }

    fn constant(&self, node: &Node, ty: Type) -> Parsed<Value> {
        Ok(match ty {
            Type::Int if self.place.is_none() => Value::Int(node.duration_ns()?),
            Type::Int => Value::Int(node.int()?),
            Type::Float => Value::Float(node.number()?),
            Type::String => Value::String(node.text()?.into()),
            Type::Bool => Value::Bool(node.flag()?),
        })
    }

    fn amount(&self, node: &Node) -> Parsed<f64> {
        if self.place.is_none() { Ok(node.duration_ns()? as f64) } else { node.number() }
    }

    fn spread(&self, node: &Node) -> Parsed<f64> {
        let spread = self.amount(node)?;
        if spread >= 0.0 { Ok(spread) } else { Err(node.expected("0 or more")) }
    }

    fn items(&mut self, list: &Node, ty: Type) -> Parsed<Vec<Generator>> {
        if list.items().is_empty() {
            return Err(list.fault(format!("`{}` needs at least one value", list.key)));
        }
        list.items().iter().map(|item| self.generator(item, ty)).collect()
    }

    fn table(&mut self, table: &Node, ty: Type) -> Parsed<Generator> {
        let kinds = [&DRAWS[..], &OTHER_NUMBERS, &OTHER_KINDS].concat();
        table.allow(&keys())?;
        let kind = table.one_of(&kinds)?.ok_or_else(|| {
            table.fault(format!(
                "the generator of `{}` needs one of {}",
                table.key,
                kinds.join(", ")
            ))
        })?;
        for (key, kinds) in OPTIONS.iter().filter(|(_, kinds)| !kinds.contains(&&*kind.key)) {
            table.forbid(&[key], &format!("goes with `{}`", kinds.join("` or `")))?;
        }
        if ty != Type::String {
            table.forbid(&["format"], &format!("makes a string, and the field is of type {ty}"))?;
        }

        let has_arithmetic = ARITHMETIC.iter().any(|key| table.get(key).is_some());
        let is_draw = DRAWS.contains(&&*kind.key);
        let is_number = has_arithmetic || is_draw || OTHER_NUMBERS.contains(&&*kind.key);
        let number_ty = match ty {
            Type::String if table.get("decimals").is_some() => Type::Float,
            Type::String => Type::Int,
            _ => ty,
        };
        let (mut generator, mut made) =
            self.kind(table, kind, if is_number { number_ty } else { ty })?;
        let is_numeric = |ty| matches!(ty, Type::Int | Type::Float);
        let lacks_number = is_number && !(is_numeric(made) && is_numeric(number_ty));
        // Anything can be written as a string, and ints and floats convert to each other.
        let can_convert = made == ty || ty == Type::String || (is_numeric(made) && is_numeric(ty));
        if lacks_number || !can_convert {
            return Err(kind.fault(format!(
                "`{}` as written here cannot give a {ty}; change the generator or the field's type",
                kind.key
            )));
        }
        let needs_other_number = made != number_ty && (is_number || ty != Type::String);
        if has_arithmetic || needs_other_number {
            generator = self.arithmetic(table, generator, number_ty, is_draw)?;
            made = number_ty;
        }
        if made != ty || table.get("format").is_some() {
            generator = format(table, generator)?;
        }
        if let Some(times) = table.read("repeat", |times| times.count(1..=i64::MAX as u64))? {
            generator =
                Generator::Repeat { inner: generator.into(), times, left: 0, value: Value::Null };
        }
        if let Some(share) = table.read("nulls", share)? {
            generator = Generator::Nulls { inner: generator.into(), share };
        }
        Ok(generator)
    }

    /// The bare generator and the type that it gives, which is `ty` where it has the choice.
    fn kind(&mut self, table: &Node, kind: &Node, ty: Type) -> Parsed<(Generator, Type)> {
        Ok(match &*kind.key {
            "uniform" => {
                let (low, high) = pair(kind, "[lowest, highest]")?;
                if self.amount(low)? > self.amount(high)? {
                    return Err(kind.fault("`uniform` takes the lowest value first"));
                }
                match (self.constant(low, ty), self.constant(high, ty)) {
                    (Ok(Value::Int(low)), Ok(Value::Int(high))) => {
                        (Generator::UniformInt(low, high), Type::Int)
                    }
                    _ => (Generator::Uniform(self.amount(low)?, self.amount(high)?), Type::Float),
                }
            }
            "normal" => {
                let (mean, deviation) = pair(kind, "[mean, standard deviation]")?;
                let (mean, deviation) = (self.amount(mean)?, self.spread(deviation)?);
                (Generator::Normal { mean, deviation }, Type::Float)
            }
            "exponential" => (Generator::Exponential { mean: self.spread(kind)? }, Type::Float),
            "zipf" => {
                let (n, skew) = pair(kind, "[number of values, skew]")?;
                if skew.non_negative()? > 100.0 {
                    return Err(skew.expected("a skew from 0 to 100"));
                }
                (Generator::Zipf(Zipf::new(n.count(1..=1 << 53)?, skew.number()?)), Type::Int)
            }
            "chance" => (Generator::Chance(share(kind)?), Type::Bool),
            "time" if self.place.is_none() => return Err(kind.fault(DELAY_READS_NOTHING)),
            "time" => (Generator::Time { unit_ns: kind.word(&DURATION_UNITS)? }, Type::Int),
            "cycle" => (Generator::Cycle { items: self.items(kind, ty)?, next: 0 }, ty),
            "choice" => (self.choice(table, kind, ty)?, ty),
            "from" => self.copy(table, kind, ty)?,
            _ => (self.sequence(table, kind, ty)?, ty),
        })
    }

    fn choice(&mut self, table: &Node, list: &Node, ty: Type) -> Parsed<Generator> {
        let items = self.items(list, ty)?;
        let odds = table.read("weights", |node| {
            let weights: Vec<f64> =
                node.items().iter().map(Node::non_negative).collect::<Parsed<_>>()?;
            if weights.len() != items.len() {
                let (weights, items) = (weights.len(), items.len());
                return Err(
                    node.fault(format!("{weights} weights for {items} values; give one each"))
                );
            }
            odds(node, &weights)
        })?;
        let odds = odds.unwrap_or(Odds::even(items.len()));
        let constants = items.iter().map(|item| match item {
            Generator::Constant(value) => Some(value.clone()),
            _ => None,
        });
        Ok(match constants.collect() {
            Some(pool) => Generator::Pool(pool, odds),
            None => Generator::Choice(items, odds),
        })
    }

    fn sequence(&mut self, table: &Node, start: &Node, ty: Type) -> Parsed<Generator> {
        let is_walk = &*start.key == "walk";
        let step = match table.read("step", |step| self.generator(step, ty))? {
            Some(step) => step,
            None if is_walk => return Err(start.fault("a walk needs a `step`, such as [-1, 1]")),
            None => Generator::Constant(Value::Int(1)),
        };
        Ok(Generator::Sequence(Box::new(Sequence {
            start: self.generator(start, ty)?,
            step,
            bounds: self.bounds(table, ty)?,
            is_walk,
            per: table.read("per", |per| Ok(self.reference(per)?.0))?,
            last: HashMap::default(),
        })))
    }

    fn copy(&mut self, table: &Node, from: &Node, ty: Type) -> Parsed<(Generator, Type)> {
        let (reference, from_ty) = self.reference(from)?;
        let Some(map) = table.get("map") else { return Ok((Generator::From(reference), from_ty)) };
        let cases = map.entries()?.iter().map(|case| {
            let key = self.constant(&case.with(Kind::Text(case.key.to_string())), from_ty)?;
            Ok((key, self.generator(case, ty)?))
        });
        Ok((Generator::Map(reference, cases.collect::<Parsed<_>>()?), ty))
    }

    /// `field` is an earlier field of the event, and `Stream.field` is of that stream's latest one.
    fn reference(&mut self, node: &Node) -> Parsed<(Reference, Type)> {
        let Some((stream, place)) = self.place else {
            return Err(node.fault(DELAY_READS_NOTHING));
        };
        let (name, own) = (node.text()?, &self.streams[stream].fields);
        match own.iter().position(|field| field.name == name) {
            Some(field) if field < place => return Ok((Reference::Earlier(field), own[field].ty)),
            Some(_) => {
                let reader = &own[place].name;
                let remedy = format!("declare `{name}` before `{reader}` in its stream");
                return Err(node.fault(format!("fields are made in order; {remedy}")));
            }
            None => {}
        }
        let mut known: Vec<String> = own[..place].iter().map(|field| field.name.clone()).collect();
        for (number, stream) in self.streams.iter().enumerate() {
            for (field, each) in stream.fields.iter().enumerate() {
                let qualified = format!("{}.{}", stream.name, each.name);
                if qualified == name {
                    return Ok((Reference::Latest { watched: self.watch(number), field }, each.ty));
                }
                known.push(qualified);
            }
        }
        Err(node.unknown("field", &name, known.iter().map(String::as_str)))
    }

    /// Gives the stream's place among the watched ones, and adds it if it is new.
    fn watch(&mut self, stream: usize) -> usize {
        if let Some(place) = self.watched.iter().position(|each| *each == stream) {
            return place;
        }
        self.watched.push(stream);
        self.watched.len() - 1
    }

    fn bounds(&self, table: &Node, ty: Type) -> Parsed<Bounds> {
        let min = table.read("min", |min| self.constant(min, ty))?;
        let max = table.read("max", |max| self.constant(max, ty))?;
        match table.get("max") {
            Some(node) if min > max => Err(node.expected("at least `min`")),
            _ => Ok(Bounds { min, max }),
        }
    }

    fn arithmetic(
        &mut self,
        table: &Node,
        inner: Generator,
        ty: Type,
        is_draw: bool,
    ) -> Parsed<Generator> {
        let times = table.read("times", |times| match times.int() {
            Ok(whole) => Ok(Generator::Constant(Value::Int(whole))),
            Err(_) => self.generator(times, Type::Float),
        })?;
        let decimals = table.read("decimals", |decimals| decimals.count(0..=15))?;
        // A sequence keeps to its bounds itself, before it is scaled or shifted.
        let is_sequence = matches!(inner, Generator::Sequence(_));
        Ok(Generator::Arithmetic(Box::new(Arithmetic {
            inner,
            times,
            plus: table.read("plus", |plus| self.generator(plus, ty))?,
            is_int: ty == Type::Int,
            scale: decimals.map(|decimals| 10_u64.pow(decimals as u32) as f64),
            bounds: if is_sequence { Bounds::default() } else { self.bounds(table, ty)? },
            redraws: if is_draw { REDRAWS } else { 0 },
        })))
    }
}

fn format(table: &Node, inner: Generator) -> Parsed<Generator> {
    let parts = table.read("format", |format| match format.text()?.split_once("{}") {
        Some((prefix, suffix)) => Ok((prefix.to_string(), suffix.to_string())),
        None => Err(format.expected("text with {} where the value goes")),
    })?;
    let (prefix, suffix) = parts.unwrap_or_default();
    Ok(Generator::Format(Box::new(Format { inner, prefix, suffix, pool: HashMap::default() })))
}
