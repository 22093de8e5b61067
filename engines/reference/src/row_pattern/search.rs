//! The search for the match from one start. It backtracks, and pauses when it needs a row that has
//! not come.
//!
//! It remembers each choice of which both ways have failed, with all that the conditions could read
//! there. The same choice is never tried again, so the time is not exponential in the rows.

use std::rc::Rc;

use cepbench_sdk::Value;
use cepbench_sdk::queries::{Navigation, Position, Query};
use foldhash::fast::FixedState;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::bindings::{Accumulators, Bindings};
use super::program::{Address, Instruction};
use super::rows::Rows;
use super::rules::Rules;
use super::scope::{MatchScope, RowReader, RowScope};

/// Failures are kept for later starts up to this many for each instruction and waiting row. More
/// than that are mostly of rows that have gone, or of situations that belong to one start.
const FAILURES_KEPT: usize = 8;

/// So many choices may fail before failures are remembered. Most searches end sooner, and for them
/// remembering would cost more than it saves.
const FAILURES_IGNORED: u32 = 32;

/// The repeats so far of each counted loop that the search is in, outermost first.
type Counters = SmallVec<[u32; 2]>;

pub enum Outcome {
    Match,
    NoMatch,
    NeedsRow,
}

/// What a search runs on.
pub struct Context<'a, R: RowReader> {
    pub reader: &'a R,
    pub query: &'a Query,
    pub rules: &'a Rules,
    pub rows: &'a Rows<R::Row>,
    pub match_number: i64,
    /// No row with an earlier time is still to come. None once no row at all is.
    pub now_ns: Option<i64>,
}

impl<'a, R: RowReader> Context<'a, R> {
    #[inline(always)]
    pub fn scope(
        &self,
        bindings: &'a Bindings,
        accumulators: Option<&'a Accumulators>,
    ) -> MatchScope<'a, R> {
        let Context { reader, rules, rows, match_number, .. } = *self;
        MatchScope { reader, pattern: &rules.pattern, rows, bindings, accumulators, match_number }
    }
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
    ignored_failures: u32,
    /// Whether `WITHIN` has hidden a row. A later start may see it, and so succeed where this failed.
    has_hit_deadline: bool,
    /// After a search has run into `WITHIN`, the next would go over nearly the same rows again. So it
    /// first waits for a row that can end a match.
    awaits_ending: bool,
    /// From the start up to the row with this number, none can.
    no_ending_before: u64,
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
    details: Option<Box<Details>>,
}

type Details = (Vec<Value<'static>>, Option<Rc<Accumulators>>);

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
            ignored_failures: 0,
            has_hit_deadline: false,
            awaits_ending: false,
            no_ending_before: 0,
        }
    }

    /// Gets ready for the next start, from which there are so many rows.
    #[inline]
    pub fn restart(&mut self, rules: &Rules, available_rows: usize) {
        self.bindings.truncate(0);
        self.address = 0;
        self.counters.clear();
        self.accumulators = self.empty_accumulators.clone();
        self.choices.clear();
        let most_failures =
            available_rows.saturating_mul(FAILURES_KEPT * rules.program.instructions.len());
        if self.has_hit_deadline || self.failures.len() >= most_failures {
            self.failures = HashSet::default();
            self.ignored_failures = 0;
        }
        self.awaits_ending |= self.has_hit_deadline;
        self.has_hit_deadline = false;
        if available_rows == 0 {
            // It may serve another partition next.
            self.awaits_ending = false;
            self.no_ending_before = 0;
        }
    }

    /// Goes on from where it paused. The start must be a row that has come.
    pub fn run(&mut self, context: &Context<'_, impl RowReader>) -> Outcome {
        let deadline_ns = (context.rules.pattern.within)
            .map(|within_ns| context.reader.time_ns(context.rows.bound(0)) + within_ns);
        let is_late = |time_ns| deadline_ns.is_some_and(|deadline_ns| time_ns >= deadline_ns);
        if self.awaits_ending
            && let Some(outcome) = self.await_ending(context, is_late)
        {
            return outcome;
        }
        loop {
            let instruction = context.rules.program.instructions[self.address];
            let goes_on = match instruction {
                Instruction::Accept => return Outcome::Match,
                Instruction::Bind(variable) => {
                    let row = context.rows.get(self.bindings.length());
                    match row.map(|row| context.reader.time_ns(row)).or(context.now_ns) {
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

    /// The outcome, for as long as no row in reach of the start can end a match.
    #[inline(never)]
    fn await_ending(
        &mut self,
        context: &Context<'_, impl RowReader>,
        is_late: impl Fn(i64) -> bool,
    ) -> Option<Outcome> {
        let Context { reader, query, rules, rows, now_ns, .. } = *context;
        let mut offset = self.no_ending_before.saturating_sub(rows.number(0)) as usize;
        while let Some(row) = rows.get(offset) {
            if is_late(reader.time_ns(row)) {
                return Some(Outcome::NoMatch);
            }
            if rules.endings.may_end(&query.nodes, &RowScope(reader, row)) {
                self.awaits_ending = false;
                return None;
            }
            offset += 1;
            self.no_ending_before = rows.number(offset);
        }
        Some(if now_ns.is_none_or(is_late) { Outcome::NoMatch } else { Outcome::NeedsRow })
    }

    /// Binds the next row, and gives whether it meets the variable's condition.
    fn bind(&mut self, context: &Context<'_, impl RowReader>, variable: u32) -> bool {
        if let Some(accumulators) = &mut self.accumulators {
            let row = RowScope(context.reader, context.rows.bound(self.bindings.length()));
            Rc::make_mut(accumulators).add(context.query, variable, &row);
        }
        self.bindings.push(variable);
        self.address += 1;
        context.reader.meets(variable, &context.scope(&self.bindings, self.accumulators.as_deref()))
    }

    /// Follows an instruction that reads no row. Gives false at a choice that has failed before.
    #[inline(always)]
    fn follow(&mut self, context: &Context<'_, impl RowReader>, instruction: Instruction) -> bool {
        let next = self.address + 1;
        self.address = match instruction {
            Instruction::Choose { first, second } => return self.choose(context, first, second),
            Instruction::Jump(address) => address,
            Instruction::PushCounter => {
                self.counters.push(0);
                next
            }
            Instruction::TestCounter { repeat, exit } => match *self.counter() {
                count if count < repeat.min => next,
                count if Some(count) == repeat.max => exit,
                _ if repeat.greedy => return self.choose(context, next, exit),
                _ => return self.choose(context, exit, next),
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

    /// Takes the first of two ways, unless this choice has failed before.
    #[inline]
    fn choose(
        &mut self,
        context: &Context<'_, impl RowReader>,
        first: Address,
        second: Address,
    ) -> bool {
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
        self.address = first;
        true
    }

    fn counter(&mut self) -> &mut u32 {
        self.counters.last_mut().expect("the search is in a counted loop")
    }

    /// Goes back to the latest choice that has a way left. Gives false if none has.
    fn backtrack(&mut self, context: &Context<'_, impl RowReader>) -> bool {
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
            if self.ignored_failures < FAILURES_IGNORED {
                self.ignored_failures += 1;
            } else {
                self.failures.insert(self.situation(context));
            }
        }
        false
    }

    #[inline(never)]
    fn situation(&self, context: &Context<'_, impl RowReader>) -> Situation {
        let mut values: Vec<Value<'static>> =
            self.counters.iter().map(|&count| Value::Int(count.into())).collect();
        if context.rules.conditions_read_match_number {
            values.push(Value::Int(context.match_number));
        }
        for &navigation in &context.rules.remembered {
            self.add_remembered(context, navigation, &mut values);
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
        context: &Context<'_, impl RowReader>,
        navigation: Navigation,
        values: &mut Vec<Value<'static>>,
    ) {
        let (Position::First(skipped) | Position::Last(skipped)) = navigation.position;
        let count = self.bindings.count(navigation.variable).min(skipped as usize + 1);
        values.push(Value::Int(count as i64));
        let scope = context.scope(&self.bindings, None);
        let read = |position| scope.navigate(Navigation { position, ..navigation }).into_owned();
        match navigation.position {
            Position::First(_) => values.push(read(navigation.position)),
            Position::Last(_) => values.extend((0..count as u32).map(Position::Last).map(read)),
        }
    }
}
