use std::collections::VecDeque;

use cepbench_sdk::queries::{Hop, Query, Window};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Retention, holds};

use super::group::{Ending, Group, Summary, admit, evict};
use super::top::{Numbered, Ranked, best};
use crate::keyed::{Key, Keyed, pop_expired};
use crate::operator::{Operator, Output};

/// `HOPPING d EVERY e`, and `TUMBLING d`, which hops by its own length.
///
/// The groups are those of the oldest open window. When it closes, the events that the next one
/// does not hold are taken out, so an event is added once however many windows it is in.
pub struct Hopping {
    window: Window,
    hop: Hop,
    /// Of the oldest window that has an event.
    start_ns: Option<i64>,
    groups: Keyed<Group>,
    /// The time and key of each event in the groups, kept only if windows overlap.
    members: VecDeque<(i64, Key)>,
}

/// The start of the first window that ends after `time_ns`.
pub fn first_start_ns(hop: Hop, time_ns: i64) -> i64 {
    let ended_ns = time_ns - hop.length;
    ended_ns + (hop.every - ended_ns.rem_euclid(hop.every))
}

impl Hopping {
    pub fn new(window: Window, hop: Hop) -> Hopping {
        Hopping { window, hop, start_ns: None, groups: Keyed::default(), members: VecDeque::new() }
    }

    fn close(&self, query: &Query, start_ns: i64, output: &mut Output<'_>) {
        let summaries = self.groups.iter().map(|(key, group)| Summary {
            key,
            group,
            ending: Ending::Clock(start_ns..start_ns + self.hop.length),
        });
        let Some(top) = &self.window.top else {
            return summaries.for_each(|summary| summary.report(query, &self.window, output));
        };
        let passing: Vec<Summary<'_>> =
            summaries.filter(|summary| holds(&query.nodes, self.window.having, summary)).collect();
        let by_key = |a: usize, b: usize| passing[a].key.cmp(passing[b].key);
        for Ranked { place, row_number } in best(&query.nodes, top, &passing, by_key) {
            let candidate = &passing[place];
            let numbered = Numbered { candidate, row_number };
            output.push(query, candidate.stamp(), &self.window.items, &numbered);
        }
    }
}

impl Operator for Hopping {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, _: &mut Output<'_>) {
        let Some(key) = admit(query, &self.window, event) else { return };
        let start_ns = self.start_ns.unwrap_or_else(|| first_start_ns(self.hop, event.time_ns()));
        if event.time_ns() < start_ns {
            // It falls in the gap between two windows.
            return;
        }
        self.start_ns = Some(start_ns);
        let overlaps = self.hop.every < self.hop.length;
        let retention = if overlaps { Retention::Sliding } else { Retention::Growing };
        let (key, group) = self.groups.get_or_insert(&key, || Group::new(query, retention, event));
        group.add(query, event);
        if overlaps {
            self.members.push_back((event.time_ns(), Rc::clone(key)));
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        while let Some(start_ns) = self.start_ns.filter(|start| start + self.hop.length <= now_ns) {
            self.close(query, start_ns, output);
            let next_ns = start_ns + self.hop.every;
            if self.members.back().is_some_and(|newest| newest.0 >= next_ns) {
                while let Some((_, key)) = pop_expired(&mut self.members, |old| old.0 < next_ns) {
                    evict(&mut self.groups, query, &key);
                }
                self.start_ns = Some(next_ns);
            } else {
                self.start_ns = None;
                self.groups = Keyed::default();
                self.members = VecDeque::new();
            }
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.start_ns, &self.groups, &self.members));
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.start_ns, self.groups, self.members) = state.take()?;
        Ok(())
    }
}
