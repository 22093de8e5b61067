//! What one event does to the attempts of its partition.

use std::collections::VecDeque;

use cepbench_sdk::NO_TRIGGER;
use cepbench_sdk::queries::{AfterMatch, Extent, Keep, Link};
use serde::{Deserialize, Serialize};

use super::attempts::{Attempt, Attempts, Partition, add, retain};
use super::events::Visit;
use super::history::{History, NodeId, ROOT, Sources};
use super::output::Output;
use super::rules::{Cell, Rules, Step};
use super::scope::AttemptCells;
use crate::bits::each_bit;
use crate::column::{ints, ordinal, words};
use crate::outlet::CHUNK_ROWS;
use crate::row_test::{Outcomes, RowTest};
use crate::sink::Sink;

/// The history is never collected while it is smaller than this.
const FEW_NODES: usize = 4096;

/// What stays the same during one call.
pub struct Call<'a, 's> {
    pub rules: &'a Rules,
    pub sources: Sources<'a>,
    pub output: &'a mut Output,
    pub sink: &'a mut Sink<'s>,
}

impl Call<'_, '_> {
    #[inline(always)]
    fn holds(&self, test: &RowTest<Cell>, history: &History, node: NodeId, row: u32) -> bool {
        test.holds(&self.cells(history, node, row))
    }

    #[inline(always)]
    fn cells<'h>(
        &'h self,
        history: &'h History,
        node: NodeId,
        candidate_row: u32,
    ) -> AttemptCells<'h> {
        AttemptCells {
            rules: self.rules,
            columns: self.sources.columns,
            history,
            node,
            candidate_row,
        }
    }

    /// The attempt as it waits at a step: with its side of the step's lead. `newest` has the atom
    /// and the log's row of its last event.
    #[inline(always)]
    fn waiting(
        &self,
        history: &History,
        step: &Step,
        attempt: Attempt,
        newest: (u32, u32),
    ) -> Attempt {
        let Some(lead) = &step.lead else { return attempt };
        let (atom, row) = (newest.0 as usize, newest.1 as usize);
        let bits = match lead.shortcuts.get(atom) {
            Some(&Some(place)) => {
                let column = &self.sources.columns[place];
                (!column.is_null(row)).then(|| words(column)[row])
            }
            _ => lead.threshold.first(&self.cells(history, attempt.node, 0)),
        };
        let Some(bits) = bits else {
            return Attempt { outcomes: Outcomes::NONE, ..attempt };
        };
        let threshold = if lead.is_float { ordinal(f64::from_bits(bits)) } else { bits as i64 };
        Attempt { threshold, outcomes: lead.outcomes, ..attempt }
    }

    /// The atoms of a step that an event may fit.
    #[inline(always)]
    fn fits(&self, step: &Step, visit: &Visit) -> Fits {
        let atoms = visit.atoms & (step.atoms | step.guards);
        let Some(lead) = step.lead.as_ref().filter(|lead| atoms & lead.atom != 0) else {
            return Fits { atoms, without_lead: atoms, value: 0 };
        };
        let (column, row) = (&self.sources.columns[lead.column], visit.log_row as usize);
        let without_lead = atoms & !lead.atom;
        let atoms = if column.is_null(row) { without_lead } else { atoms };
        Fits { atoms, without_lead, value: ints(column)[row] }
    }

    #[inline(never)]
    fn report(&mut self, history: &History, found: &Attempt, time_ns: i64, trigger: u64) {
        self.output.push(self.rules, history, found, time_ns, trigger);
        if self.output.rows() >= CHUNK_ROWS {
            self.output.flush(self.sources.columns, self.sink);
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

/// The atoms of a step that an event may fit, with and without that of the step's lead, and the
/// event's side of the lead.
#[derive(Clone, Copy)]
struct Fits {
    atoms: u64,
    without_lead: u64,
    value: i64,
}

impl Fits {
    #[inline(always)]
    fn for_attempt(self, attempt: &Attempt) -> u64 {
        let passes = attempt.outcomes.has(self.value.cmp(&attempt.threshold));
        if passes { self.atoms } else { self.without_lead }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Matching {
    pub attempts: Attempts,
    pub history: History,
    #[serde(skip)]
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
    /// Those that wait at the step in hand, and cannot take the place of the one that they come from.
    repeats: Vec<Attempt>,
    /// A bit for each later step that has been given an attempt.
    occupied: u64,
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

    /// How much the last collection had to look at. Partitions count for little: each event until
    /// the next one may make a new partition, so at full weight their number would grow without end.
    pub fn live_size(&self) -> usize {
        self.live_nodes + self.live_attempts + self.attempts.partitions() / 16
    }

    #[inline(never)]
    pub fn visit_all(&mut self, call: &mut Call<'_, '_>, visits: &[Visit]) {
        let mut most_nodes = FEW_NODES + 2 * self.live_size();
        for visit in visits {
            self.visit(call, visit);
            if self.history.size() >= most_nodes {
                self.collect(call, visit.time_ns);
                most_nodes = FEW_NODES + 2 * self.live_size();
            }
        }
    }

    /// It takes the steps from the last to the first, so that no new attempt is offered the event.
    #[inline(always)]
    fn visit(&mut self, call: &mut Call<'_, '_>, visit: &Visit) {
        let Matching { attempts, history, made, deadlines, .. } = self;
        let rules = call.rules;
        let mut partition = attempts.partition(visit.partition as usize);
        let (reading, oldest) = call.clock(visit.time_ns, partition.header.events);
        partition.header.events += 1;
        let begins =
            visit.atoms & rules.steps[0].atoms != 0 && may_begin(&partition, rules, oldest);

        let mut occupied = partition.header.occupied;
        let mut unvisited = occupied;
        made.occupied = 0;
        while let Some(number) = unvisited.checked_ilog2() {
            unvisited ^= 1 << number;
            let step = &rules.steps[number as usize];
            let fits = call.fits(step, visit);
            if fits.atoms == 0 && !step.is_strict {
                continue;
            }
            let (list, later) =
                partition.lists[number as usize..].split_first_mut().expect("it is a step");
            retain(
                list,
                #[inline(always)]
                |attempt| {
                    if !call.survives(history, number, attempt, oldest) {
                        return false;
                    }
                    match fits.for_attempt(attempt) {
                        0 => step.link(attempt.taken) != Link::Strict,
                        atoms => offer(
                            call,
                            history,
                            (made, later),
                            (number, step),
                            attempt,
                            (visit, atoms),
                        ),
                    }
                },
            );
            if !made.repeats.is_empty() {
                list.append(&mut made.repeats);
            }
            occupied ^= u64::from(list.is_empty()) << number;
        }

        let nodes_before = history.size();
        if begins {
            let step = &rules.steps[0];
            let Visit { place: first_place, target, .. } = *visit;
            let (node, taken, threshold, outcomes) = (ROOT, 0, 0, Outcomes::NONE);
            let empty =
                Attempt { start: reading, first_place, target, node, taken, threshold, outcomes };
            let mut attempt = call.waiting(history, step, empty, (u32::MAX, 0));
            let atoms = call.fits(step, visit).for_attempt(&attempt);
            let (list, later) = partition.lists.split_first_mut().expect("there is a step");
            offer(call, history, (made, later), (0, step), &mut attempt, (visit, atoms));
            if attempt.node != ROOT {
                add(list, attempt);
            }
            if !made.repeats.is_empty() {
                list.append(&mut made.repeats);
            }
            occupied |= u64::from(!list.is_empty());
        }
        partition.header.occupied = occupied | made.occupied;
        if history.size() > nodes_before {
            if rules.keep != Keep::All {
                make_way(call, history, &mut partition, oldest, visit.place);
            }
            if let Some(Extent::Duration(ns)) = rules.within
                && rules.ends_in_not
            {
                deadlines.push_back((visit.time_ns + ns, visit.partition));
            }
        }

        if !made.matches.is_empty() {
            if let Some(after) = rules.after_match {
                choose_matches(call, history, after, &mut made.matches, &mut partition);
            }
            let frame = call.sources.frames[visit.log as usize].as_ref();
            let trigger =
                frame.expect("the visit is of this stream").triggers[visit.frame_row as usize];
            for found in &made.matches {
                call.report(history, found, visit.time_ns, trigger);
            }
            made.matches.clear();
        }
    }

    /// Gives the matches whose final `NOT` has held until the watermark.
    pub fn complete_absences(&mut self, call: &mut Call<'_, '_>, watermark_ns: i64) {
        let (_, oldest) = call.clock(watermark_ns, 0);
        let end = call.rules.end();
        while let Some((_, number)) = self.deadlines.pop_front_if(|it| it.0 <= watermark_ns) {
            let mut partition = self.attempts.partition(number as usize);
            if partition.header.checked_ns.replace(watermark_ns) != Some(watermark_ns) {
                partition
                    .retain_at(end, |attempt| call.survives(&self.history, end, attempt, oldest));
            }
        }
    }

    /// Ends the attempts that have run out of time, and drops the history that only they needed.
    #[inline(never)]
    pub fn collect(&mut self, call: &mut Call<'_, '_>, now_ns: i64) {
        let Matching { attempts, history, .. } = self;
        if call.rules.within.is_some() {
            for number in 0..attempts.partitions() {
                let mut partition = attempts.partition(number);
                let (_, oldest) = call.clock(now_ns, partition.header.events);
                partition.retain(|step, attempt| call.survives(history, step, attempt, oldest));
            }
        }
        attempts.shrink();
        self.live_attempts = history.collect(call.rules, attempts);
        self.live_nodes = history.size();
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
    place: u64,
) {
    partition.retain(|step, attempt| {
        call.survives(history, step, attempt, oldest)
            && (attempt.first_place == place
                || history.node(attempt.node).place != attempt.first_place)
    });
}

/// Binds the event to an attempt, for each of these atoms that it fits. `later` has the lists of the
/// steps after the attempt's. Gives whether the attempt stays, or has become one that takes its place.
#[inline(always)]
fn offer(
    call: &Call<'_, '_>,
    history: &mut History,
    (made, later): (&mut Made, &mut [Vec<Attempt>]),
    (number, step): (u32, &Step),
    place: &mut Attempt,
    (visit, atoms): (&Visit, u64),
) -> bool {
    let (rules, attempt) = (call.rules, *place);
    let link = step.link(attempt.taken);
    let mut has_fitted = false;
    let mut is_replaced = false;
    for atom in each_bit(atoms & step.atoms) {
        let is_filled = step.is_all_of && history.last_of(attempt.node, atom).is_some();
        let test = &rules.atoms[atom as usize].test;
        if is_filled || !call.holds(test, history, attempt.node, visit.log_row) {
            continue;
        }
        has_fitted = true;
        let (node, count) = history.bind(rules, attempt.node, atom, visit, &call.sources);
        let mut next = Attempt { node, taken: attempt.taken.saturating_add(1), ..attempt };
        if count == 1 && rules.target == Some(atom) {
            next.target = visit.target;
        }
        if step.max.is_none_or(|max| next.taken < max) {
            let repeat = call.waiting(history, step, next, (atom, visit.log_row));
            if link == Link::Any || is_replaced {
                made.repeats.push(repeat);
            } else {
                (*place, is_replaced) = (repeat, true);
            }
        }
        if next.taken >= step.min {
            next.taken = 0;
            for reached in number + 1..step.moves_up_to + 1 {
                if reached == rules.end() && !rules.ends_in_not {
                    made.matches.push(next);
                } else {
                    let moved = call.waiting(
                        history,
                        &rules.steps[reached as usize],
                        next,
                        (atom, visit.log_row),
                    );
                    add(&mut later[(reached - number - 1) as usize], moved);
                    made.occupied |= 1 << reached;
                }
            }
        }
    }
    if link == Link::Strict || (link == Link::Next && has_fitted) {
        return is_replaced;
    }
    let guards = if attempt.taken == 0 { atoms & step.guards } else { 0 };
    !each_bit(guards).any(|guard| {
        call.holds(&rules.atoms[guard as usize].test, history, attempt.node, visit.log_row)
    })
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
    if !call.rules.filter.is_empty() {
        matches.retain(|found| call.holds(&call.rules.filter, history, found.node, 0));
    }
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
