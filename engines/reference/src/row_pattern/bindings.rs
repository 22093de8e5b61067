//! A match so far.

use cepbench_sdk::queries::{Position, Query, RowPattern};
use cepbench_sdk::{Accumulator, Retention, Scope, Value};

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

    #[inline]
    pub fn push(&mut self, variable: u32) {
        self.offsets[variable as usize].push(self.variables.len());
        self.variables.push(variable);
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        for &variable in &self.variables[length..] {
            self.offsets[variable as usize].pop();
        }
        self.variables.truncate(length);
    }

    /// How many rows a variable has or, with none, the match.
    pub fn count(&self, variable: Option<u32>) -> usize {
        variable.map_or(self.length(), |variable| self.offsets[variable as usize].len())
    }

    /// The offset of one of a variable's rows or, with none, of the match's.
    #[inline(always)]
    pub fn find(&self, variable: Option<u32>, position: Position) -> Option<usize> {
        let last = self.count(variable).checked_sub(1)?;
        let place = match position {
            Position::First(skipped) => Some(skipped as usize).filter(|&place| place <= last)?,
            Position::Last(skipped) => last.checked_sub(skipped as usize)?,
        };
        Some(variable.map_or(place, |variable| self.offsets[variable as usize][place]))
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

    /// The value of an aggregate that is wanted.
    pub fn get(&self, place: u32) -> Value<'_> {
        self.0[place as usize].as_ref().expect("an aggregate that is read is kept").value()
    }

    pub fn add(&mut self, query: &Query, variable: u32, row: &impl Scope) {
        for (accumulator, aggregate) in self.0.iter_mut().zip(&query.aggregates) {
            if let Some(accumulator) = accumulator
                && aggregate.atom.is_none_or(|wanted| wanted == variable)
            {
                accumulator.add(&query.nodes, aggregate, row);
            }
        }
    }
}
