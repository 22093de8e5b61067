//! The generators of a field's values.

use std::sync::Arc;

use foldhash::HashMap;

use crate::events::limits;
use crate::events::random::{Odds, Random, Zipf};
use crate::model::Value;

/// A recipe for values together with its state. Each pass starts from a clone of the fresh one.
#[derive(Clone, Debug, PartialEq)]
pub enum Generator {
    Constant(Value),
    UniformInt(i64, i64),
    Uniform(f64, f64),
    Normal {
        mean: f64,
        deviation: f64,
    },
    Exponential {
        mean: f64,
    },
    Zipf(Zipf),
    Chance(f64),
    /// The event's time.
    Time {
        unit_ns: i64,
    },
    /// A choice among constants.
    Pool(Vec<Value>, Odds),
    Choice(Vec<Generator>, Odds),
    Cycle {
        items: Vec<Generator>,
        next: usize,
    },
    Sequence(Box<Sequence>),
    From(Reference),
    /// A generator for each value of another field. Any other value gives null.
    Map(Reference, HashMap<Value, Generator>),
    Arithmetic(Box<Arithmetic>),
    Format(Box<Format>),
    /// Each value so many times in a row.
    Repeat {
        inner: Box<Generator>,
        times: u64,
        left: u64,
        value: Value,
    },
    Nulls {
        inner: Box<Generator>,
        share: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    /// An earlier field of the same event.
    Earlier(usize),
    /// A field of the latest event of a watched stream.
    Latest { watched: usize, field: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    pub start: Generator,
    pub step: Generator,
    pub bounds: Bounds,
    /// A walk bounces off its bounds, where a sequence starts again.
    pub is_walk: bool,
    pub per: Option<Reference>,
    pub last: HashMap<Value, Value>,
}

/// Of the same type as the values that they bound.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Option<Value>,
    pub max: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arithmetic {
    pub inner: Generator,
    pub times: Option<Generator>,
    pub plus: Option<Generator>,
    pub is_int: bool,
    /// Ten to the power of the decimals to keep.
    pub scale: Option<f64>,
    pub bounds: Bounds,
    /// How often a value out of bounds is drawn again before it is clamped.
    pub redraws: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pub inner: Generator,
    pub prefix: String,
    pub suffix: String,
    pub pool: HashMap<Value, Arc<str>>,
}

/// What a generator can see.
pub struct Scope<'a> {
    pub random: &'a mut Random,
    pub time_ns: i64,
    pub earlier: &'a [Value],
    pub latest: &'a [Vec<Value>],
    /// Set when a sequence has met too many keys.
    pub is_full: bool,
}

impl Scope<'_> {
    fn get(&self, reference: Reference) -> &Value {
        match reference {
            Reference::Earlier(field) => &self.earlier[field],
            Reference::Latest { watched, field } => {
                self.latest[watched].get(field).unwrap_or(&Value::Null)
            }
        }
    }
}

impl Generator {
    /// Does what [`Self::next`] would for the commonest kinds, and says whether it did. Writing the
    /// value straight into the event spares a stalled copy, which cost a third of an event's time.
    #[inline]
    pub fn push_plain(&self, random: &mut Random, time_ns: i64, values: &mut Vec<Value>) -> bool {
        match self {
            Generator::Pool(pool, odds) => match &pool[odds.draw(random)] {
                Value::String(text) => values.push(Value::String(text.clone())),
                value => values.push(value.clone()),
            },
            Generator::UniformInt(low, high) => values.push(Value::Int(random.int(*low, *high))),
            Generator::Time { unit_ns } => values.push(Value::Int(time_ns.div_euclid(*unit_ns))),
            _ => return false,
        }
        true
    }

    pub fn next(&mut self, scope: &mut Scope<'_>) -> Value {
        let random = &mut *scope.random;
        match self {
            Generator::Constant(value) => value.clone(),
            Generator::UniformInt(low, high) => Value::Int(random.int(*low, *high)),
            Generator::Uniform(low, high) => Value::float(random.uniform(*low, *high)),
            Generator::Normal { mean, deviation } => Value::float(random.normal(*mean, *deviation)),
            Generator::Exponential { mean } => Value::float(random.exponential(*mean)),
            Generator::Zipf(zipf) => Value::Int(zipf.draw(random)),
            Generator::Chance(chance) => Value::Bool(random.unit() < *chance),
            Generator::Time { unit_ns } => Value::Int(scope.time_ns.div_euclid(*unit_ns)),
            Generator::Pool(pool, odds) => pool[odds.draw(random)].clone(),
            Generator::Choice(items, odds) => items[odds.draw(random)].next(scope),
            Generator::Cycle { items, next } => {
                let index = *next;
                *next = (index + 1) % items.len();
                items[index].next(scope)
            }
            Generator::Sequence(sequence) => sequence.next(scope),
            Generator::From(reference) => scope.get(*reference).clone(),
            Generator::Map(reference, cases) => {
                cases.get_mut(scope.get(*reference)).map_or(Value::Null, |case| case.next(scope))
            }
            Generator::Arithmetic(arithmetic) => arithmetic.next(scope),
            Generator::Format(format) => format.next(scope),
            Generator::Repeat { inner, times, left, value } => {
                if *left == 0 {
                    (*value, *left) = (inner.next(scope), *times);
                }
                *left -= 1;
                value.clone()
            }
            Generator::Nulls { share, .. } if random.unit() < *share => Value::Null,
            Generator::Nulls { inner, .. } => inner.next(scope),
        }
    }

    /// The next value of a generator of durations, and at least 0.
    pub fn duration_ns(&mut self, random: &mut Random) -> i64 {
        let mut scope = Scope { random, time_ns: 0, earlier: &[], latest: &[], is_full: false };
        if let Value::Int(ns) = self.next(&mut scope) { ns.max(0) } else { 0 }
    }
}

fn as_float(value: &Value) -> f64 {
    match value {
        Value::Int(number) => *number as f64,
        Value::Float(number) => *number,
        _ => f64::NAN,
    }
}

/// Exact for two ints, a float for other numbers, and null where either is null.
fn combine(a: &Value, b: &Value, ints: fn(i64, i64) -> i64, floats: fn(f64, f64) -> f64) -> Value {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Value::Int(ints(*a, *b)),
        _ => Value::float(floats(as_float(a), as_float(b))),
    }
}

fn add(a: &Value, b: &Value) -> Value {
    combine(a, b, i64::saturating_add, |a, b| a + b)
}

impl Bounds {
    /// The bound that the value lies beyond.
    fn crossed(&self, value: &Value) -> Option<&Value> {
        let below = self.min.as_ref().filter(|min| value < *min && !value.is_null());
        below.or(self.max.as_ref().filter(|max| value > *max))
    }

    fn clamp(&self, value: Value) -> Value {
        self.crossed(&value).cloned().unwrap_or(value)
    }
}

impl Sequence {
    fn next(&mut self, scope: &mut Scope<'_>) -> Value {
        let key = self.per.map_or(&Value::Null, |per| scope.get(per)).clone();
        let Some(last) = self.last.get_mut(&key) else {
            let first = self.bounds.clamp(self.start.next(scope));
            scope.is_full |= self.last.len() >= limits::SEQUENCE_KEYS;
            self.last.insert(key, first.clone());
            return first;
        };
        let stepped = add(last, &self.step.next(scope));
        *last = self.bounds.clamp(match self.bounds.crossed(&stepped) {
            None => stepped,
            Some(bound) if self.is_walk => {
                add(bound, &combine(bound, &stepped, i64::saturating_sub, |a, b| a - b))
            }
            Some(_) => self.start.next(scope),
        });
        last.clone()
    }
}

impl Arithmetic {
    fn next(&mut self, scope: &mut Scope<'_>) -> Value {
        let mut value = self.draw(scope);
        for _ in 0..self.redraws {
            if self.bounds.crossed(&value).is_none() {
                return value;
            }
            value = self.draw(scope);
        }
        self.bounds.clamp(value)
    }

    fn draw(&mut self, scope: &mut Scope<'_>) -> Value {
        let mut value = self.inner.next(scope);
        if let Some(times) = &mut self.times {
            value = combine(&value, &times.next(scope), i64::saturating_mul, |a, b| a * b);
        }
        if let Some(plus) = &mut self.plus {
            value = add(&value, &plus.next(scope));
        }
        match (value, self.scale) {
            (Value::Float(number), _) if self.is_int => Value::Int(number.round() as i64),
            (Value::Float(number), Some(scale)) => {
                Value::float((number * scale).round() / scale + 0.0)
            }
            (Value::Int(number), _) if !self.is_int => Value::Float(number as f64),
            (value, _) => value,
        }
    }
}

impl Format {
    fn next(&mut self, scope: &mut Scope<'_>) -> Value {
        const MOST_POOLED: usize = 10_000;
        let value = self.inner.next(scope);
        if let Some(text) = self.pool.get(&value) {
            return Value::String(text.clone());
        }
        let middle: &dyn std::fmt::Display = match &value {
            Value::Null => return Value::Null,
            Value::Bool(flag) => flag,
            Value::Int(number) => number,
            Value::Float(number) => number,
            Value::String(text) => text,
        };
        let text: Arc<str> = format!("{}{middle}{}", self.prefix, self.suffix).into();
        if self.pool.len() < MOST_POOLED {
            self.pool.insert(value, text.clone());
        }
        Value::String(text)
    }
}
