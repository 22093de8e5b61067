use std::collections::VecDeque;
use std::rc::Rc;

use cepbench_sdk::queries::{Query, Top, Window};
use cepbench_sdk::{evaluate, holds};

use super::admit;
use super::group::{Ending, Group, Summary, evict};
use crate::Event;
use crate::aggregate::Mode;
use crate::keyed::{Key, Keyed, pop_expired};
use crate::operator::{Operator, Output};

/// `HOPPING d EVERY e`, and `TUMBLING d`, which hops by its own length.
///
/// The groups are those of the oldest open window. When it closes, the events that the next one
/// does not hold are taken out, so an event is added once however many windows it is in.
pub struct Hopping {
    window: Window,
    length_ns: i64,
    every_ns: i64,
    /// Of the oldest window that has an event.
    start_ns: Option<i64>,
    groups: Keyed<Group>,
    /// The time and key of each event in the groups, kept only if windows overlap.
    members: VecDeque<(i64, Key)>,
}

impl Hopping {
    pub fn new(window: Window, length_ns: i64, every_ns: i64) -> Hopping {
        let (groups, members) = Default::default();
        Hopping { window, length_ns, every_ns, start_ns: None, groups, members }
    }

    fn overlaps(&self) -> bool {
        self.every_ns < self.length_ns
    }

    /// The start of the first window that ends after `time_ns`.
    fn first_start_ns(&self, time_ns: i64) -> i64 {
        let ended_ns = time_ns - self.length_ns;
        ended_ns + (self.every_ns - ended_ns.rem_euclid(self.every_ns))
    }

    fn close(&self, query: &Query, start_ns: i64, output: &mut Output<'_>) {
        let summaries = self.groups.iter().map(|(key, group)| Summary {
            key,
            group,
            ending: Ending::Clock(start_ns..start_ns + self.length_ns),
        });
        let mut passing: Vec<Summary<'_>> =
            summaries.filter(|summary| holds(&query.nodes, self.window.having, summary)).collect();
        if let Some(top) = self.window.top {
            keep_best(query, top, &mut passing);
        }
        passing.iter().for_each(|summary| summary.report(query, &self.window, output));
    }
}

fn keep_best(query: &Query, top: Top, summaries: &mut Vec<Summary<'_>>) {
    let limit = usize::try_from(top.limit).unwrap_or(usize::MAX);
    if summaries.len() > limit {
        summaries.select_nth_unstable_by(limit, |a, b| {
            let [x, y] = [a, b].map(|summary| evaluate(&query.nodes, top.order_by, summary));
            let by_value = if top.descending { y.cmp(&x) } else { x.cmp(&y) };
            x.is_null().cmp(&y.is_null()).then(by_value).then_with(|| a.key.cmp(b.key))
        });
        summaries.truncate(limit);
    }
}

impl Operator for Hopping {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, _: &mut Output<'_>) {
        let Some(key) = admit(query, &self.window, event) else { return };
        let start_ns = self.start_ns.unwrap_or_else(|| self.first_start_ns(event.time_ns()));
        if event.time_ns() < start_ns {
            // It falls in the gap between two windows.
            return;
        }
        self.start_ns = Some(start_ns);
        let mode = if self.overlaps() { Mode::Sliding } else { Mode::Growing };
        let (key, group) = self.groups.get_or_insert(&key, || Group::new(query, mode));
        group.add(query, event);
        if mode == Mode::Sliding {
            self.members.push_back((event.time_ns(), Rc::clone(key)));
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        while let Some(start_ns) = self.start_ns.filter(|start| start + self.length_ns <= now_ns) {
            self.close(query, start_ns, output);
            let next_ns = start_ns + self.every_ns;
            if self.members.back().is_some_and(|newest| newest.0 >= next_ns) {
                while let Some((_, key)) = pop_expired(&mut self.members, |old| old.0 < next_ns) {
                    evict(&mut self.groups, query, &key);
                }
                self.start_ns = Some(next_ns);
            } else {
                (self.start_ns, self.groups, self.members) = Default::default();
            }
        }
    }
}
