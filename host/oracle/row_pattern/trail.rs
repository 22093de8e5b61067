//! A partition's rows, those of them that the match so far has bound, and what expressions read there.

use std::collections::VecDeque;
use std::rc::Rc;

use super::plan::Plan;
use crate::model::Value;
use crate::oracle::accumulator::Accumulator;
use crate::oracle::evaluate::{Leaf, Scope};
use crate::oracle::occurrence::Occurrence;
use crate::oracle::rounding::Estimate;
use crate::query::{Navigation, Operation, Position};

/// A row's *place* is its number in its partition.
pub struct Trail {
    /// The rows from the start of the match on, and the few before it that `PREV` can read.
    rows: VecDeque<Rc<Occurrence>>,
    first_kept: usize,
    start: usize,
    /// The variable of each bound row, from the start.
    variables: Vec<u32>,
    /// For each variable, the places of its rows.
    places: Vec<Vec<usize>>,
    /// For each of the plan's running aggregates, its state and its result after each of its rows.
    running: Vec<Vec<(Accumulator, Estimate)>>,
    running_bytes: usize,
    /// How many matches the partition has had before this one.
    pub earlier_matches: i64,
}

impl Trail {
    pub fn new(plan: &Plan) -> Trail {
        Trail {
            rows: VecDeque::new(),
            first_kept: 0,
            start: 0,
            variables: Vec::new(),
            places: vec![Vec::new(); plan.pattern.variables.len()],
            running: vec![Vec::new(); plan.running_aggregates.len()],
            running_bytes: 0,
            earlier_matches: 0,
        }
    }

    /// The place of the match's first row.
    pub fn start(&self) -> usize {
        self.start
    }

    /// The place after its last bound row.
    pub fn end(&self) -> usize {
        self.start + self.variables.len()
    }

    /// The place of the next row to arrive.
    pub fn arrived(&self) -> usize {
        self.first_kept + self.rows.len()
    }

    pub fn row(&self, place: usize) -> &Rc<Occurrence> {
        &self.rows[place - self.first_kept]
    }

    pub fn places_of(&self, variable: u32) -> &[usize] {
        &self.places[variable as usize]
    }

    pub fn push_row(&mut self, event: &Rc<Occurrence>) {
        self.rows.push_back(event.clone());
    }

    /// Begins an empty match at a later place, and frees the rows that nothing can read any more.
    pub fn restart_at(&mut self, plan: &Plan, start: usize) {
        self.unbind_from(plan, self.start);
        self.start = start;
        while self.first_kept + plan.look_back < start {
            self.rows.pop_front();
            self.first_kept += 1;
        }
    }

    /// Binds the next row, and says whether it meets the variable's condition.
    pub fn bind(&mut self, plan: &Plan, variable: u32) -> bool {
        let place = self.end();
        self.variables.push(variable);
        self.places[variable as usize].push(place);
        for (states, &number) in self.running.iter_mut().zip(&plan.running_aggregates) {
            let aggregate = &plan.aggregates[number];
            if aggregate.atom.is_none_or(|read| read == variable) {
                let mut state = match states.last() {
                    Some((state, _)) => state.clone(),
                    None => Accumulator::new(aggregate),
                };
                state.add(aggregate, &self.rows[place - self.first_kept]);
                let result = state.result(aggregate);
                self.running_bytes += state_bytes(&state);
                states.push((state, result));
            }
        }
        Reading { plan, trail: self }.passes(&plan.pattern.variables[variable as usize].condition)
    }

    /// Takes back the rows from this place on.
    pub fn unbind_from(&mut self, plan: &Plan, place: usize) {
        while self.end() > place
            && let Some(variable) = self.variables.pop()
        {
            self.places[variable as usize].pop();
            for (states, &number) in self.running.iter_mut().zip(&plan.running_aggregates) {
                if plan.aggregates[number].atom.is_none_or(|read| read == variable)
                    && let Some((state, _)) = states.pop()
                {
                    self.running_bytes -= state_bytes(&state);
                }
            }
        }
    }

    /// How many bound rows a variable has or, with none, the match.
    fn count_of(&self, variable: Option<u32>) -> usize {
        variable.map_or(self.variables.len(), |variable| self.places_of(variable).len())
    }

    /// The place of one of those rows, by its number among them.
    fn nth_of(&self, variable: Option<u32>, nth: usize) -> usize {
        variable.map_or(self.start + nth, |variable| self.places_of(variable)[nth])
    }

    fn find(&self, navigation: Navigation) -> Option<&Occurrence> {
        let count = self.count_of(navigation.variable);
        let nth = match navigation.position {
            Position::First(offset) => Some(offset as usize).filter(|&nth| nth < count)?,
            Position::Last(offset) => count.checked_sub(offset as usize + 1)?,
        };
        let place = self.nth_of(navigation.variable, nth).checked_sub(navigation.back as usize)?;
        Some(self.row(place))
    }

    /// All that conditions can still learn from the rows bound so far. Two matches that have the same
    /// description and the same end fare alike on every row to come.
    pub fn describe(&self, plan: &Plan) -> Vec<Value> {
        let mut values = Vec::new();
        for &navigation in &plan.remembered {
            let (Position::First(offset) | Position::Last(offset)) = navigation.position;
            let count = self.count_of(navigation.variable).min(offset as usize + 1) as u32;
            values.push(Value::Int(count.into()));
            let value_at = |position| match self.find(Navigation { position, ..navigation }) {
                Some(row) => row.attribute(navigation.attribute).into_owned(),
                None => Value::Null,
            };
            match navigation.position {
                Position::First(_) => values.push(value_at(navigation.position)),
                // The later ones take its place as more rows are bound.
                Position::Last(_) => values.extend((0..count).map(Position::Last).map(value_at)),
            }
        }
        for (states, &number) in self.running.iter().zip(&plan.running_aggregates) {
            let aggregate = &plan.aggregates[number];
            match states.last() {
                Some((state, _)) => state.describe(aggregate, &mut values),
                None => Accumulator::new(aggregate).describe(aggregate, &mut values),
            }
        }
        values
    }

    pub fn heap_bytes(&self) -> usize {
        let lists = self.places.len() + self.running.len();
        let words = 2 * self.rows.len() + 3 * self.variables.len() + 9 * lists;
        words * size_of::<usize>() + self.running_bytes
    }
}

fn state_bytes(state: &Accumulator) -> usize {
    2 * size_of::<(Accumulator, Estimate)>() + state.heap_bytes()
}

/// What conditions and measures read.
pub struct Reading<'a> {
    pub plan: &'a Plan,
    pub trail: &'a Trail,
}

impl Scope for Reading<'_> {
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        let Reading { plan, trail } = *self;
        match *leaf {
            Operation::Row(navigation) => Leaf::Event(trail.find(navigation), navigation.attribute),
            Operation::MatchNumber => Leaf::int(trail.earlier_matches + 1),
            Operation::Classifier => {
                let last = trail.variables[trail.variables.len() - 1];
                let name = &plan.pattern.variables[last as usize].name;
                Leaf::Computed(Estimate::exact(Value::String(name.as_str().into())))
            }
            Operation::Aggregate(number) => {
                let running = plan.running_aggregates.binary_search(&(number as usize)).ok();
                if let Some((_, result)) = running.and_then(|place| trail.running[place].last()) {
                    return Leaf::Computed(result.clone());
                }
                let aggregate = &plan.aggregates[number as usize];
                let rows = (0..trail.count_of(aggregate.atom))
                    .map(|nth| &**trail.row(trail.nth_of(aggregate.atom, nth)));
                Leaf::Computed(Accumulator::over(aggregate, rows))
            }
            _ => unreachable!("the checker allows no {leaf:?} in a row pattern"),
        }
    }
}
