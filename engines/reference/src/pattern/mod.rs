//! Patterns, by the matching rules of docs/queries.md.

mod bindings;
mod partition;
mod rules;

use std::collections::VecDeque;

use cepbench_sdk::queries::{AfterMatch, Attribute, Extent, Keep, Pattern, Query};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Stamp, holds};

use self::bindings::Bindings;
use self::partition::Partition;
use self::rules::{Attempt, Rules};
use crate::keyed::{Key, KeyOf, Keyed, pop_expired};
use crate::operator::{Operator, Output};

pub struct Matcher {
    rules: Rules,
    partitions: Keyed<Partition>,
    /// When the attempts that began with one event run out of time, soonest first.
    deadlines: VecDeque<(i64, Key)>,
    /// The attempts that the event in hand has made.
    made: Vec<Attempt>,
}

impl Matcher {
    pub fn new(query: &Query, pattern: Pattern) -> Matcher {
        let (partitions, deadlines, made) = Default::default();
        Matcher { rules: Rules::new(query, pattern), partitions, deadlines, made }
    }
}

fn partition_key<'a>(pattern: &Pattern, event: &'a Event) -> KeyOf<'a> {
    let atom = pattern.atoms.iter().find(|atom| event.source == atom.source);
    let fields = &atom.expect("a pattern sees only its own streams").partition_by;
    fields.iter().map(|&field| event.get(Attribute::Field(field))).collect()
}

impl Operator for Matcher {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let Matcher { rules, partitions, deadlines, made } = self;
        let pattern = &rules.pattern;
        let key = partition_key(pattern, event);
        let opening = rules.offer(query, 0, event);
        if opening.is_none() && partitions.get(&key).is_none() {
            return;
        }
        let (kept_key, partition) = partitions.get_or_insert(&key, Partition::default);
        if partition.stopped {
            return;
        }
        let place = partition.next_place;
        partition.next_place += 1;

        if let Some(opening) = opening
            && !(pattern.keep == Keep::First && partition.has_attempts())
        {
            rules.apply(&opening, place, &rules.empty, made);
        }
        let has_begun = !made.is_empty();
        for (step, attempts) in partition.waiting.iter_mut().enumerate() {
            if !attempts.is_empty()
                && let Some(offer) = rules.offer(query, step, event)
            {
                attempts.retain(|attempt| rules.apply(&offer, place, attempt, made));
            }
        }
        if has_begun && pattern.keep == Keep::Last {
            partition.retain(|bindings| bindings.length > 1);
        }

        if !made.is_empty() {
            let is_match = |attempt: &mut Attempt| {
                attempt.step == pattern.steps.len() && pattern.absent.is_empty()
            };
            let matches = made.extract_if(.., is_match).map(|attempt| attempt.bindings);
            let mut matches: Vec<Rc<Bindings>> = matches
                .filter(|found| holds(&query.nodes, pattern.filter, &found.scope()))
                .collect();
            partition.extend(made.drain(..));
            if let Some(after) = pattern.after_match.filter(|_| !matches.is_empty()) {
                after_match(after, &mut matches, partition);
            }
            for found in matches {
                output.push(query, event.completes(found.target), &pattern.items, &found.scope());
            }
        }

        match pattern.within {
            Some(Extent::Duration(ns)) if has_begun => {
                deadlines.push_back((event.time_ns() + ns, Rc::clone(kept_key)));
            }
            Some(Extent::Events(count)) => {
                partition.expire(|bindings| place + 1 - bindings.first_place >= count, drop);
            }
            _ => {}
        }
        if partition.is_blank() {
            partitions.remove(&key);
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        let pattern = &self.rules.pattern;
        let Some(Extent::Duration(within_ns)) = pattern.within else { return };
        let end_ns = |bindings: &Bindings| bindings.first_time_ns + within_ns;
        while let Some((_, key)) = pop_expired(&mut self.deadlines, |due| due.0 <= now_ns) {
            let Some(partition) = self.partitions.get_mut(&key) else { continue };
            let ended = |Attempt { step, bindings, .. }| {
                if step == pattern.steps.len()
                    && holds(&query.nodes, pattern.filter, &bindings.scope())
                {
                    let stamp = Stamp::closing(end_ns(&bindings), bindings.target);
                    output.push(query, stamp, &pattern.items, &bindings.scope());
                }
            };
            partition.expire(|bindings| end_ns(bindings) <= now_ns, ended);
            if partition.is_blank() {
                self.partitions.remove(&key);
            }
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.partitions, &self.deadlines));
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.partitions, self.deadlines) = state.take()?;
        Ok(())
    }
}

/// Keeps the matches that the clause emits, and ends the attempts that it ends.
fn after_match(after: AfterMatch, matches: &mut Vec<Rc<Bindings>>, partition: &mut Partition) {
    matches.sort_by(|a, b| (a.first_place, &a.trail).cmp(&(b.first_place, &b.trail)));
    match after {
        AfterMatch::Consume => partition.waiting.clear(),
        AfterMatch::Skip | AfterMatch::Stop => {
            matches.truncate(1);
            partition.waiting = Vec::new();
            partition.stopped = after == AfterMatch::Stop;
        }
        AfterMatch::Once => {
            matches.dedup_by_key(|found| found.first_place);
            partition.retain(|bindings| {
                matches.binary_search_by_key(&bindings.first_place, |m| m.first_place).is_err()
            });
        }
    }
}
