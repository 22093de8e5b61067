//! Composite detection: from the primitive profiles that an event matched to the sequences.
//!
//! Each profile lists steps of sequences. In two steps it lists all that use it, and each is tested
//! to see whether it waits. In one step, a step is listed, or marked, only while it waits.

use std::rc::Rc;

use cepbench_sdk::queries::{Attribute, BoundAttribute, Operation};
use cepbench_sdk::{Results, Row, Value};
use smallvec::SmallVec;

use crate::backlog::{Backlog, Event, Filtered};
use crate::filter::{Filter, Subscription};
use crate::options::Composite;
use crate::pool::ProfileId;
use crate::sequence::{Attempt, Sequence, Steps};
use crate::slot::slot;

/// The least loss, in steps, for which the adaptive method changes.
const LEAST_REGRET: i64 = 64;

#[derive(Default)]
pub struct Composer {
    is_adaptive: bool,
    is_one_step: bool,
    /// By query id.
    sequences: Vec<Option<Box<Sequence>>>,
    /// By query id, and apart from the sequences so that testing a step is quick.
    states: Vec<State>,
    streams: Vec<Stream>,
    backlog: Backlog,
    /// The steps of all sequences.
    step_count: i64,
    /// How many steps the other method would have saved of late.
    regret: i64,
    touched: Vec<u32>,
    matches: Vec<Attempt>,
    pub steps: u64,
    pub switches: u64,
}

/// Sets of one sequence's steps. All are empty once it has ended.
#[derive(Clone, Copy, Default)]
struct State {
    all: Steps,
    lasting: Steps,
    waiting: Steps,
    listed: Steps,
    /// Those that the event in hand fills.
    fitted: Steps,
}

#[derive(Default)]
struct Stream {
    /// By profile.
    lists: Vec<List>,
    /// By field, whether some sequence reads it from a match.
    is_read: Vec<bool>,
}

#[derive(Default)]
struct List {
    /// Each is a query id and one of its steps.
    entries: Vec<(u32, u32)>,
    /// The steps that use the profile, listed or not.
    users: i64,
}

impl Composer {
    pub fn new(method: Composite, stream_count: usize) -> Composer {
        Composer {
            is_adaptive: method == Composite::Adaptive,
            is_one_step: method != Composite::TwoStep,
            streams: (0..stream_count).map(|_| Stream::default()).collect(),
            ..Composer::default()
        }
    }

    pub fn add(&mut self, sequence: Sequence) {
        let Sequence { client, subscriptions, .. } = &sequence;
        for node in &client.nodes {
            if let Operation::Bound(BoundAttribute {
                slot: step,
                attribute: Attribute::Field(field),
            }) = node.operation
            {
                let stream = &mut self.streams[subscriptions[step as usize].stream];
                *slot(&mut stream.is_read, field as usize) = true;
            }
        }
        for &Subscription { stream, profile } in subscriptions {
            slot(&mut self.streams[stream].lists, profile as usize).users += 1;
        }
        self.step_count += subscriptions.len() as i64;
        let id = client.id as usize;
        *slot(&mut self.states, id) = State {
            all: Steps::MAX >> (Steps::BITS as usize - subscriptions.len()),
            lasting: sequence.lasting(),
            waiting: sequence.waiting(),
            ..State::default()
        };
        *slot(&mut self.sequences, id) = Some(Box::new(sequence));
        self.enlist(id);
    }

    /// Does nothing if the query is not a sequence, or has ended.
    pub fn remove(&mut self, id: u32, filters: &mut [Filter]) {
        let id = id as usize;
        let Some(sequence) = self.sequences.get_mut(id).and_then(Option::take) else { return };
        self.states[id] = State::default();
        self.step_count -= sequence.subscriptions.len() as i64;
        for Subscription { stream, profile } in sequence.subscriptions {
            self.streams[stream].lists[profile as usize].users -= 1;
            filters[stream].unsubscribe(profile);
        }
    }

    /// Keeps an event until its turn comes, if it matched a step's profile.
    pub fn hold(&mut self, row: Row<'_>, matched: &[ProfileId]) {
        let stream = row.stream() as usize;
        let Stream { lists, is_read } = &self.streams[stream];
        let is_used =
            |&profile: &ProfileId| lists.get(profile as usize).is_some_and(|l| l.users > 0);
        let profiles: SmallVec<_> = matched.iter().copied().filter(is_used).collect();
        if profiles.is_empty() {
            return;
        }
        let values = is_read.iter().zip(&row.table.columns).map(|(&is_read, column)| {
            if is_read { column.get(row.index).into_owned() } else { Value::Null }
        });
        let event = Event { time_ns: row.time_ns(), id: row.id(), values: values.collect() };
        self.backlog.push(Filtered { event: Rc::new(event), stream, profiles });
    }

    /// Composes the events up to the watermark.
    pub fn run(&mut self, watermark_ns: i64, filters: &mut [Filter], results: &mut Results) {
        while let Some(filtered) = self.backlog.pop(watermark_ns) {
            let idle = self.test_lists(&filtered);
            let mut marks = 0;
            while let Some(id) = self.touched.pop() {
                marks += self.advance(id, &filtered.event, filters, results);
            }
            if self.is_adaptive {
                self.weigh(idle, marks);
            }
        }
    }

    /// Finds the steps that the event fills. Gives the number that use its profiles and do not wait.
    fn test_lists(&mut self, filtered: &Filtered) -> i64 {
        let mut idle = 0;
        for &profile in &filtered.profiles {
            let list = &mut self.streams[filtered.stream].lists[profile as usize];
            self.steps += list.entries.len() as u64;
            idle += list.users;
            list.entries.retain(|&(id, step)| {
                let (state, step) = (&mut self.states[id as usize], 1 << step);
                if state.waiting & step != 0 {
                    if state.fitted == 0 {
                        self.touched.push(id);
                    }
                    state.fitted |= step;
                    idle -= 1;
                }
                let kept = if self.is_one_step { state.waiting & state.lasting } else { state.all };
                if kept & step == 0 {
                    state.listed &= !step;
                }
                kept & step != 0
            });
        }
        idle
    }

    /// Gives the number of steps that begin to wait.
    fn advance(
        &mut self,
        id: u32,
        event: &Rc<Event>,
        filters: &mut [Filter],
        results: &mut Results,
    ) -> i64 {
        let state = &mut self.states[id as usize];
        let sequence = self.sequences[id as usize].as_mut().expect("a step of it waits");
        let fitted = std::mem::take(&mut state.fitted);
        if !sequence.advance(event, fitted, &mut self.matches, results) {
            self.remove(id, filters);
            return 0;
        }
        let still_waiting = state.waiting & (state.lasting | !fitted);
        state.waiting = sequence.waiting();
        let marks = (state.waiting & !still_waiting).count_ones();
        self.steps += self.enlist(id as usize);
        marks.into()
    }

    /// Lists the steps of a sequence that the method needs listed, and gives their number.
    #[inline]
    fn enlist(&mut self, id: usize) -> u64 {
        let (state, Some(sequence)) = (&mut self.states[id], &self.sequences[id]) else { return 0 };
        let mut missing = if self.is_one_step { state.waiting } else { state.all } & !state.listed;
        state.listed |= missing;
        let count = missing.count_ones();
        while let Some(step) = missing.checked_ilog2() {
            missing ^= 1 << step;
            let Subscription { stream, profile } = sequence.subscriptions[step as usize];
            self.streams[stream].lists[profile as usize].entries.push((id as u32, step));
        }
        count.into()
    }

    /// One step pays for marks, and two steps for tests of idle steps. The method changes once it
    /// has lost more than a change can cost, which is to list every step.
    fn weigh(&mut self, idle: i64, marks: i64) {
        let loss = if self.is_one_step { marks - idle } else { idle - marks };
        self.regret = (self.regret + loss).max(0);
        if self.regret > self.step_count.max(LEAST_REGRET) {
            self.is_one_step = !self.is_one_step;
            self.regret = 0;
            self.switches += 1;
            for id in 0..self.sequences.len() {
                self.steps += self.enlist(id);
            }
        }
    }
}
