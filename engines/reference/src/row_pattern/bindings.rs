//! A match so far, and how expressions read it.

use std::borrow::Cow;

use cepbench_sdk::queries::{Navigation, Operation, Position, Query, RowPattern};
use cepbench_sdk::{Accumulator, Event, Retention, Scope, Value};

use super::rows::Rows;

/// The variable that each row of a match is bound to.
pub struct Bindings {
    /// By offset.
    pub variables: Vec<u32>,
    /// For each variable, the offsets of its rows.
    offsets: Vec<Vec<usize>>,
}

impl Bindings {
    pub fn new(pattern: &RowPattern) -> Bindings {
        Bindings { variables: Vec::new(), offsets: vec![Vec::new(); pattern.variables.len()] }
    }

    /// How many rows are bound.
    pub fn length(&self) -> usize {
        self.variables.len()
    }

    pub fn push(&mut self, variable: u32) {
        self.offsets[variable as usize].push(self.variables.len());
        self.variables.push(variable);
    }

    pub fn truncate(&mut self, length: usize) {
        for variable in self.variables.drain(length..) {
            self.offsets[variable as usize].pop();
        }
    }

    /// How many rows a variable has or, with none, the match.
    pub fn count(&self, variable: Option<u32>) -> usize {
        variable.map_or(self.length(), |variable| self.offsets[variable as usize].len())
    }

    /// The offset of one of a variable's rows or, with none, of the match's.
    pub fn find(&self, variable: Option<u32>, position: Position) -> Option<usize> {
        let last = self.count(variable).checked_sub(1)?;
        let place = match position {
            Position::First(skipped) => Some(skipped as usize).filter(|&place| place <= last)?,
            Position::Last(skipped) => last.checked_sub(skipped as usize)?,
        };
        Some(variable.map_or(place, |variable| self.offsets[variable as usize][place]))
    }

    pub fn read<'a>(&self, rows: &'a Rows, navigation: Navigation) -> Value<'a> {
        let offset = self.find(navigation.variable, navigation.position);
        let row = offset.and_then(|offset| rows.before(offset, navigation.back));
        row.map_or(Value::Null, |row| row.get(navigation.attribute))
    }
}

/// Some of a query's aggregates over a match, at their places in the query's list.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Accumulators(Vec<Option<Accumulator>>);

impl Accumulators {
    pub fn new(query: &Query, is_wanted: impl Fn(usize) -> bool) -> Accumulators {
        let accumulators = query.aggregates.iter().enumerate().map(|(place, aggregate)| {
            is_wanted(place).then(|| Accumulator::new(&query.nodes, aggregate, Retention::Growing))
        });
        Accumulators(accumulators.collect())
    }

    pub fn add(&mut self, query: &Query, variable: u32, row: &Event) {
        for (accumulator, aggregate) in self.0.iter_mut().zip(&query.aggregates) {
            if let Some(accumulator) = accumulator
                && aggregate.atom.is_none_or(|wanted| wanted == variable)
            {
                accumulator.add(&query.nodes, aggregate, row);
            }
        }
    }
}

/// A match as its conditions and measures read it.
pub struct MatchScope<'a> {
    pub pattern: &'a RowPattern,
    pub rows: &'a Rows,
    pub bindings: &'a Bindings,
    /// None if the expressions read no aggregate.
    pub accumulators: Option<&'a Accumulators>,
    pub match_number: i64,
}

impl Scope for MatchScope<'_> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Row(navigation) => self.bindings.read(self.rows, *navigation),
            Operation::Aggregate(place) => {
                let accumulator = self.accumulators.and_then(|all| all.0[*place as usize].as_ref());
                accumulator.expect("an aggregate that is read is kept").value()
            }
            Operation::Classifier => {
                let variable = self.bindings.variables[self.bindings.length() - 1];
                Value::Text(Cow::Borrowed(&self.pattern.variables[variable as usize].name))
            }
            Operation::MatchNumber => Value::Int(self.match_number),
            _ => unreachable!("a row pattern reads only its match"),
        }
    }
}
