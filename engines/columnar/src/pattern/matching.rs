//! What one event does to the attempts of its partition.

use std::collections::VecDeque;

use cepbench_sdk::queries::{AfterMatch, Extent, Keep, Link};
use cepbench_sdk::{Column, NO_TRIGGER};

use super::attempts::{Attempt, Attempts, Partition, each_bit};
use super::events::Visit;
use super::history::{History, NodeId, ROOT};
use super::output::Output;
use super::rules::{Cell, Rules, Step};
use super::scope::AttemptCells;
use crate::expr::Frame;
use crate::outlet::CHUNK_ROWS;
use crate::row_test::RowTest;
use crate::sink::Sink;

/// The history is never collected while it is smaller than this.
const FEW_NODES: usize = 1024;

/// What stays the same during one call.
pub struct Call<'a, 's> {
    pub rules: &'a Rules,
    pub columns: &'a [Column<'a>],
    pub output: &'a mut Output,
    pub sink: &'a mut Sink<'s>,
}

impl Call<'_, '_> {
    #[inline(always)]
    fn holds(&self, test: &RowTest<Cell>, history: &History, node: NodeId, row: u32) -> bool {
        let Call { rules, columns, .. } = *self;
        test.holds(&AttemptCells { rules, columns, history, node, candidate_row: row })
    }

    fn report(&mut self, history: &History, found: &Attempt, time_ns: i64, trigger: u64) {
        self.output.push(self.rules, history, found, time_ns, trigger);
        if self.output.rows() >= CHUNK_ROWS {
            self.output.flush(self.columns, self.sink);
        }
    }

    /// Whether an attempt began at `oldest` or later. If not, it ends, and if it was waiting at the
    /// final `NOT` it is a match.
    #[inline(always)]
    fn survives(&mut self, history: &History, step: u32, attempt: &Attempt, oldest: i64) -> bool {
        if attempt.start >= oldest {
            return true;
        }
        if let Some(Extent::Duration(ns)) = self.rules.within
            && step == self.rules.end()
        {
            self.report(history, attempt, attempt.start + ns - 1, NO_TRIGGER);
        }
        false
    }

    /// What `WITHIN` reads for an event at this time that follows so many in its partition, and
    /// the earliest start of an attempt that may still bind it.
    #[inline(always)]
    fn clock(&self, time_ns: i64, events: i64) -> (i64, i64) {
        match self.rules.within {
            None => (0, 0),
            Some(Extent::Duration(ns)) => (time_ns, time_ns.saturating_sub(ns - 1)),
            Some(Extent::Events(count)) => (events, events.saturating_sub_unsigned(count - 1)),
        }
    }
}

pub struct Matching {
    pub attempts: Attempts,
    pub history: History,
    made: Made,
    /// With a final `NOT`: when the attempts that began with one event run out of time, soonest
    /// first, and their partition.
    deadlines: VecDeque<(i64, u32)>,
    /// How many nodes and attempts the last collection left.
    live_nodes: usize,
    live_attempts: usize,
}

/// What the event in hand has made.
#[derive(Default)]
struct Made {
    /// Each with its step.
    attempts: Vec<(u32, Attempt)>,
    matches: Vec<Attempt>,
}

impl Matching {
    pub fn new(rules: &Rules) -> Matching {
        Matching {
            attempts: Attempts::new(rules.steps.len()),
            history: History::new(rules.needs_trails()),
            made: Made::default(),
            deadlines: VecDeque::new(),
            live_nodes: 0,
            live_attempts: 0,
        }
    }

    /// How much the last collection had to look at.
    pub fn live_size(&self) -> usize {
        self.live_nodes + self.live_attempts + self.attempts.partitions() / 2
    }

    #[inline(always)]
    pub fn visit(&mut self, call: &mut Call<'_, '_>, visit: &Visit, frame: &Frame<'_>) {
        let Matching { attempts, history, made, deadlines, .. } = self;
        let rules = call.rules;
        let mut partition = attempts.partition(visit.partition as usize);
        let row = visit.frame_row as usize;
        let time_ns = frame.times_ns[row];
        let (reading, oldest) = call.clock(time_ns, partition.header.events);
        partition.header.events += 1;

        if visit.atoms & rules.steps[0].atoms != 0 && may_begin(&partition, rules, oldest) {
            let (first_place, target) = (frame.places[row], frame.targets[row]);
            let empty = Attempt { start: reading, first_place, target, node: ROOT, taken: 0 };
            offer(call, history, made, (0, &rules.steps[0]), &empty, (visit, frame));
        }
        let has_begun = !(made.attempts.is_empty() && made.matches.is_empty());
        for number in each_bit(partition.header.occupied) {
            let step = &rules.steps[number as usize];
            if step.is_strict || visit.atoms & (step.atoms | step.guards) != 0 {
                partition.retain_at(
                    number,
                    #[inline(always)]
                    |attempt| {
                        call.survives(history, number, attempt, oldest)
                            && offer(call, history, made, (number, step), attempt, (visit, frame))
                    },
                );
            }
        }
        if has_begun {
            if rules.keep != Keep::All {
                make_way(call, history, &mut partition, oldest);
            }
            if let Some(Extent::Duration(ns)) = rules.within
                && rules.ends_in_not
            {
                deadlines.push_back((time_ns + ns, visit.partition));
            }
        }

        for &(step, attempt) in &made.attempts {
            partition.add(step, attempt);
        }
        made.attempts.clear();
        if !made.matches.is_empty() {
            if let Some(after) = rules.after_match {
                choose_matches(call, history, after, &mut made.matches, &mut partition);
            }
            for found in made.matches.drain(..) {
                call.report(history, &found, time_ns, frame.triggers[row]);
            }
        }
        if history.size() >= FEW_NODES + 2 * self.live_size() {
            self.collect(call, time_ns);
        }
    }

    /// Gives the matches whose final `NOT` has held until the watermark.
    pub fn complete_absences(&mut self, call: &mut Call<'_, '_>, watermark_ns: i64) {
        let mut due = Vec::new();
        while let Some((_, partition)) = self.deadlines.pop_front_if(|it| it.0 <= watermark_ns) {
            due.push(partition);
        }
        due.sort_unstable();
        due.dedup();
        let (_, oldest) = call.clock(watermark_ns, 0);
        let end = call.rules.end();
        for number in due {
            let mut partition = self.attempts.partition(number as usize);
            partition.retain_at(end, |attempt| call.survives(&self.history, end, attempt, oldest));
        }
    }

    /// Ends the attempts that have run out of time, and drops the history that only they needed.
    #[inline(never)]
    pub fn collect(&mut self, call: &mut Call<'_, '_>, now_ns: i64) {
        let Matching { attempts, history, .. } = self;
        for number in 0..attempts.partitions() {
            let mut partition = attempts.partition(number);
            let (_, oldest) = call.clock(now_ns, partition.header.events);
            partition.retain(|step, attempt| call.survives(history, step, attempt, oldest));
        }
        attempts.shrink();
        let new_ids = history.collect(call.rules, attempts.all_mut().map(|attempt| attempt.node));
        self.live_nodes = history.size();
        self.live_attempts = 0;
        for attempt in attempts.all_mut() {
            attempt.node = new_ids[attempt.node as usize];
            self.live_attempts += 1;
        }
    }
}

/// Whether the empty attempt is offered the event.
#[inline(always)]
fn may_begin(partition: &Partition<'_>, rules: &Rules, oldest: i64) -> bool {
    // Under `KEEP FIRST` all of a partition's attempts began with one event, and end together.
    let is_taken = || partition.any_attempt().is_some_and(|attempt| attempt.start >= oldest);
    !partition.header.is_stopped && (rules.keep != Keep::First || !is_taken())
}

/// Once an attempt has begun under `KEEP FIRST` or `LAST`, ends those that have run out of time,
/// and the earlier ones that have just one event.
#[inline(never)]
fn make_way(
    call: &mut Call<'_, '_>,
    history: &History,
    partition: &mut Partition<'_>,
    oldest: i64,
) {
    partition.retain(|step, attempt| {
        call.survives(history, step, attempt, oldest)
            && history.node(attempt.node).place != attempt.first_place
    });
}

/// Adds to `made` what comes of binding the event to an attempt. Gives whether that attempt stays.
#[inline(always)]
fn offer(
    call: &Call<'_, '_>,
    history: &mut History,
    made: &mut Made,
    (number, step): (u32, &Step),
    attempt: &Attempt,
    (visit, frame): (&Visit, &Frame<'_>),
) -> bool {
    let rules = call.rules;
    let mut has_fitted = false;
    let mut is_guarded = false;
    let guards = if attempt.taken == 0 { step.guards } else { 0 };
    for atom in each_bit(visit.atoms & (step.atoms | guards)) {
        let is_filled = step.is_all_of && history.last_of(attempt.node, atom).is_some();
        let test = &rules.atoms[atom as usize].test;
        if is_filled || !call.holds(test, history, attempt.node, visit.log_row) {
            continue;
        }
        if guards & (1 << atom) != 0 {
            is_guarded = true;
            continue;
        }
        has_fitted = true;
        let (node, count) = history.bind(rules, attempt.node, atom, visit, frame);
        let mut next = Attempt { node, taken: attempt.taken.saturating_add(1), ..*attempt };
        if count == 1 && rules.target == Some(atom) {
            next.target = frame.targets[visit.frame_row as usize];
        }
        if step.max.is_none_or(|max| next.taken < max) {
            made.attempts.push((number, next));
        }
        if next.taken >= step.min {
            next.taken = 0;
            for later in number + 1..step.moves_up_to + 1 {
                if later == rules.end() && !rules.ends_in_not {
                    made.matches.push(next);
                } else {
                    made.attempts.push((later, next));
                }
            }
        }
    }
    let link = if attempt.taken == 0 { step.first_link } else { step.later_link };
    !is_guarded && (link == Link::Any || (link == Link::Next && !has_fitted))
}

/// Keeps the matches that `AFTER MATCH` emits, and ends the attempts that it ends.
#[inline(never)]
fn choose_matches(
    call: &Call<'_, '_>,
    history: &History,
    after: AfterMatch,
    matches: &mut Vec<Attempt>,
    partition: &mut Partition<'_>,
) {
    matches.retain(|found| call.holds(&call.rules.filter, history, found.node, 0));
    if matches.is_empty() {
        return;
    }
    let least_first = |a: &Attempt, b: &Attempt| {
        let by_trail = || history.trail(a.node).cmp(&history.trail(b.node));
        a.first_place.cmp(&b.first_place).then_with(by_trail)
    };
    match after {
        AfterMatch::Consume => partition.clear(),
        AfterMatch::Skip | AfterMatch::Stop => {
            matches[0] = matches.iter().copied().min_by(least_first).expect("there is a match");
            matches.truncate(1);
            partition.clear();
            partition.header.is_stopped = after == AfterMatch::Stop;
        }
        AfterMatch::Once => {
            matches.sort_unstable_by(least_first);
            matches.dedup_by_key(|found| found.first_place);
            partition.retain(|_, attempt| {
                matches.binary_search_by_key(&attempt.first_place, |it| it.first_place).is_err()
            });
        }
    }
}
