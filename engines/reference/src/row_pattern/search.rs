//! The search for the match from one start. It backtracks, and pauses when it needs a row that has
//! not come.
//!
//! It remembers each choice of which both ways have failed, with all that the conditions could read
//! there. The same choice is never tried again, so the time is not exponential in the rows.

use std::rc::Rc;

use cepbench_sdk::queries::{Navigation, Position, Query};
use cepbench_sdk::{Value, holds};
use foldhash::fast::FixedState;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::bindings::{Accumulators, Bindings, MatchScope};
use super::program::{Address, Instruction, choose};
use super::rows::Rows;
use super::rules::Rules;

/// Failures are kept for later starts up to this many for each instruction and waiting row. More
/// than that are mostly of rows that have gone, or of situations that belong to one start.
const FAILURES_KEPT: usize = 8;

/// The repeats so far of each counted loop that the search is in, outermost first.
type Counters = SmallVec<[u32; 2]>;

pub enum Outcome {
    Match,
    NoMatch,
    NeedsRow,
}

/// What a search runs on.
pub struct Context<'a> {
    pub query: &'a Query,
    pub rules: &'a Rules,
    pub rows: &'a Rows,
    pub match_number: i64,
    /// No row with an earlier time is still to come. None once no row at all is.
    pub now_ns: Option<i64>,
}

pub struct Search {
    pub bindings: Bindings,
    address: Address,
    counters: Counters,
    /// Of the aggregates that conditions read, if there are any.
    accumulators: Option<Rc<Accumulators>>,
    /// The same, over no rows.
    empty_accumulators: Option<Rc<Accumulators>>,
    choices: Vec<Choice>,
    failures: HashSet<Situation, FixedState>,
    /// Whether `WITHIN` has hidden a row. A later start may see it, and so succeed where this failed.
    has_hit_deadline: bool,
}

/// A choice that is being tried, and the state to go back to.
struct Choice {
    address: Address,
    /// None once the second way is being tried.
    untried: Option<Address>,
    length: usize,
    counters: Counters,
    accumulators: Option<Rc<Accumulators>>,
}

/// All that decides whether the search can go on to a match.
#[derive(PartialEq, Eq, Hash)]
struct Situation {
    row_number: u64,
    address: Address,
    /// None for the many patterns that have no counter and read nothing of the match so far.
    details: Option<Box<(Vec<Value<'static>>, Option<Rc<Accumulators>>)>>,
}

impl Search {
    pub fn new(query: &Query, rules: &Rules) -> Search {
        let accumulators = (rules.is_in_condition.contains(&true))
            .then(|| Rc::new(Accumulators::new(query, |place| rules.is_in_condition[place])));
        Search {
            bindings: Bindings::new(&rules.pattern),
            address: 0,
            counters: Counters::new(),
            empty_accumulators: accumulators.clone(),
            accumulators,
            choices: Vec::new(),
            failures: HashSet::default(),
            has_hit_deadline: false,
        }
    }

    /// Gets ready for the next start, from which there are so many rows.
    pub fn restart(&mut self, rules: &Rules, available_rows: usize) {
        self.bindings.truncate(0);
        self.address = 0;
        self.counters.clear();
        self.accumulators = self.empty_accumulators.clone();
        self.choices.clear();
        let most_failures =
            available_rows.saturating_mul(FAILURES_KEPT * rules.program.instructions.len());
        if self.has_hit_deadline || self.failures.len() > most_failures {
            self.failures = HashSet::default();
        }
        self.has_hit_deadline = false;
    }

    /// Goes on from where it paused. The start must be a row that has come.
    pub fn run(&mut self, context: &Context<'_>) -> Outcome {
        let deadline_ns = (context.rules.pattern.within)
            .map(|within_ns| context.rows.bound(0).time_ns() + within_ns);
        let is_late = |time_ns| deadline_ns.is_some_and(|deadline_ns| time_ns >= deadline_ns);
        loop {
            let instruction = context.rules.program.instructions[self.address];
            let goes_on = match instruction {
                Instruction::Accept => return Outcome::Match,
                Instruction::Bind(variable) => {
                    let row = context.rows.get(self.bindings.length());
                    match row.map(|row| row.time_ns()).or(context.now_ns) {
                        None => false,
                        Some(time_ns) if is_late(time_ns) => {
                            self.has_hit_deadline = true;
                            false
                        }
                        Some(_) if row.is_none() => return Outcome::NeedsRow,
                        Some(_) => self.bind(context, variable),
                    }
                }
                _ => self.follow(context, instruction),
            };
            if !goes_on && !self.backtrack(context) {
                return Outcome::NoMatch;
            }
        }
    }

    /// Binds the next row, and gives whether it meets the variable's condition.
    fn bind(&mut self, context: &Context<'_>, variable: u32) -> bool {
        let Context { query, rules, rows, match_number, .. } = *context;
        if let Some(accumulators) = &mut self.accumulators {
            Rc::make_mut(accumulators).add(query, variable, rows.bound(self.bindings.length()));
        }
        self.bindings.push(variable);
        self.address += 1;
        let scope = MatchScope {
            pattern: &rules.pattern,
            rows,
            bindings: &self.bindings,
            accumulators: self.accumulators.as_deref(),
            match_number,
        };
        holds(&query.nodes, rules.pattern.variables[variable as usize].condition, &scope)
    }

    /// Follows an instruction that reads no row. Gives false at a choice that has failed before.
    fn follow(&mut self, context: &Context<'_>, instruction: Instruction) -> bool {
        let next = self.address + 1;
        self.address = match instruction {
            Instruction::Choose { first, second } => {
                if !self.failures.is_empty() && self.failures.contains(&self.situation(context)) {
                    return false;
                }
                self.choices.push(Choice {
                    address: self.address,
                    untried: Some(second),
                    length: self.bindings.length(),
                    counters: self.counters.clone(),
                    accumulators: self.accumulators.clone(),
                });
                first
            }
            Instruction::Jump(address) => address,
            Instruction::PushCounter => {
                self.counters.push(0);
                next
            }
            Instruction::TestCounter { repeat, exit } => match *self.counter() {
                count if count < repeat.min => next,
                count if Some(count) == repeat.max => exit,
                _ => return self.follow(context, choose(repeat.greedy, next, exit)),
            },
            Instruction::Increment { most } => {
                let count = self.counter();
                *count = most.min(*count + 1);
                next
            }
            Instruction::PopCounter => {
                self.counters.pop();
                next
            }
            Instruction::Bind(_) | Instruction::Accept => unreachable!("`run` follows these"),
        };
        true
    }

    fn counter(&mut self) -> &mut u32 {
        self.counters.last_mut().expect("the search is in a counted loop")
    }

    /// Goes back to the latest choice that has a way left. Gives false if none has.
    fn backtrack(&mut self, context: &Context<'_>) -> bool {
        while let Some(choice) = self.choices.last_mut() {
            self.bindings.truncate(choice.length);
            self.counters.clone_from(&choice.counters);
            self.accumulators.clone_from(&choice.accumulators);
            if let Some(address) = choice.untried.take() {
                self.address = address;
                return true;
            }
            self.address = choice.address;
            self.choices.pop();
            self.failures.insert(self.situation(context));
        }
        false
    }

    fn situation(&self, context: &Context<'_>) -> Situation {
        let mut values: Vec<Value<'static>> =
            self.counters.iter().map(|&count| Value::Int(count.into())).collect();
        if context.rules.conditions_read_match_number {
            values.push(Value::Int(context.match_number));
        }
        for &navigation in &context.rules.remembered {
            self.add_remembered(context.rows, navigation, &mut values);
        }
        let has_details = !values.is_empty() || self.accumulators.is_some();
        Situation {
            row_number: context.rows.number(self.bindings.length()),
            address: self.address,
            details: has_details.then(|| Box::new((values, self.accumulators.clone()))),
        }
    }

    /// Adds how many of the rows that a navigation counts are bound, and those that it may read.
    fn add_remembered(
        &self,
        rows: &Rows,
        navigation: Navigation,
        values: &mut Vec<Value<'static>>,
    ) {
        let (Position::First(skipped) | Position::Last(skipped)) = navigation.position;
        let count = self.bindings.count(navigation.variable).min(skipped as usize + 1);
        values.push(Value::Int(count as i64));
        let read =
            |position| self.bindings.read(rows, Navigation { position, ..navigation }).into_owned();
        match navigation.position {
            Position::First(_) => values.push(read(navigation.position)),
            Position::Last(_) => values.extend((0..count as u32).map(Position::Last).map(read)),
        }
    }
}
