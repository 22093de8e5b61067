//! One pass over a workload's input: sources merged, late events dropped, ids and watermarks added.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::iter;

use anyhow::{Result, ensure};

use super::driver::{Arrival, Driver};
use super::{Survey, Workload};
use crate::model::{Batch, Event};

impl Workload {
    /// From now on the input is only its first so many arrivals, late ones included.
    pub fn truncate(&mut self, events: u64) {
        self.most_arrivals = self.most_arrivals.min(events);
    }

    /// The events that are not late, numbered, in arrival order. They end after an error, which
    /// means that a file has changed since the survey.
    pub fn events<'a>(&'a self, survey: &Survey) -> impl Iterator<Item = Result<Event>> + use<'a> {
        let mut pass = Pass::new(self, Some(survey.max_delay_ns));
        let (events, late) = (survey.events, survey.late);
        let times_ns = survey.earliest_ns..=survey.latest_ns;
        until_error(move || {
            let event = pass.next()?.map(|arrival| arrival.event);
            let is_as_surveyed = match &event {
                Some(event) => event.id < events && times_ns.contains(&event.time_ns),
                None => (pass.events, pass.late) == (events, late),
            };
            ensure!(is_as_surveyed, "the input of {} changed while in use; run again", self.origin);
            Ok(event)
        })
    }

    /// The events in batches of `batch_size`, the last of which may be smaller.
    pub fn batches<'a>(
        &'a self,
        survey: &Survey,
        batch_size: usize,
    ) -> impl Iterator<Item = Result<Batch>> + use<'a> {
        let mut input = self.events(survey);
        let max_delay_ns = survey.max_delay_ns;
        let capacity = batch_size.min(usize::try_from(survey.events).unwrap_or(usize::MAX));
        let mut latest_ns = i64::MIN;
        until_error(move || {
            let mut events = Vec::with_capacity(capacity);
            for event in input.by_ref().take(batch_size.max(1)) {
                let event = event?;
                latest_ns = latest_ns.max(event.time_ns);
                events.push(event);
            }
            let since_beat_ns = self.heartbeat_ns.map_or(0, |every| latest_ns.rem_euclid(every));
            let watermark_ns = latest_ns.saturating_sub(since_beat_ns).saturating_sub(max_delay_ns);
            Ok((!events.is_empty()).then_some(Batch { events, watermark_ns }))
        })
    }
}

fn until_error<T>(mut next: impl FnMut() -> Result<Option<T>>) -> impl Iterator<Item = Result<T>> {
    let mut has_ended = false;
    iter::from_fn(move || {
        let item = if has_ended { None } else { next().transpose() };
        has_ended = !matches!(item, Some(Ok(_)));
        item
    })
}

pub struct Pass<'a> {
    merge: Merge<'a>,
    arrivals_left: u64,
    max_delay_ns: u64,
    first_arrival_ns: Option<i64>,
    latest_ns: i64,
    pub events: u64,
    pub late: u64,
    pub out_of_order: u64,
    pub largest_disorder_ns: u64,
}

impl<'a> Pass<'a> {
    pub fn new(workload: &'a Workload, max_delay_ns: Option<i64>) -> Pass<'a> {
        let streams = &workload.network.streams;
        let drivers = workload.sources.iter().map(|source| Driver::new(source, streams)).collect();
        Pass {
            merge: Merge { drivers, heads: Vec::new(), order: BinaryHeap::new() },
            arrivals_left: workload.most_arrivals,
            max_delay_ns: max_delay_ns.map_or(u64::MAX, i64::unsigned_abs),
            first_arrival_ns: None,
            latest_ns: i64::MIN,
            events: 0,
            late: 0,
            out_of_order: 0,
            largest_disorder_ns: 0,
        }
    }

    /// The next event that is not late.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Arrival<'a>>> {
        while self.arrivals_left > 0 {
            self.arrivals_left -= 1;
            let Some(mut arrival) = self.merge.next()? else { break };
            self.latest_ns = self.latest_ns.max(arrival.event.time_ns);
            let disorder_ns = self.latest_ns.abs_diff(arrival.event.time_ns);
            self.largest_disorder_ns = self.largest_disorder_ns.max(disorder_ns);
            if disorder_ns > self.max_delay_ns {
                self.late += 1;
                continue;
            }
            self.out_of_order += u64::from(disorder_ns > 0);
            let first_ns = *self.first_arrival_ns.get_or_insert(arrival.at_ns);
            arrival.event.arrival_ns = arrival.at_ns.abs_diff(first_ns);
            arrival.event.id = self.events;
            self.events += 1;
            return Ok(Some(arrival));
        }
        Ok(None)
    }
}

/// Sources in order of arrival. Ties go to the source that is written first.
struct Merge<'a> {
    drivers: Vec<Driver<'a>>,
    heads: Vec<Option<Arrival<'a>>>,
    order: BinaryHeap<Reverse<(i64, usize)>>,
}

impl<'a> Merge<'a> {
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Arrival<'a>>> {
        if let [only] = &mut self.drivers[..] {
            return only.next();
        }
        for (index, driver) in self.drivers.iter_mut().enumerate().skip(self.heads.len()) {
            let head = driver.next()?;
            self.order.extend(head.as_ref().map(|head| Reverse((head.at_ns, index))));
            self.heads.push(head);
        }
        let Some(mut first) = self.order.peek_mut() else { return Ok(None) };
        let Reverse((_, index)) = *first;
        let head = self.drivers[index].next()?;
        match &head {
            Some(head) => *first = Reverse((head.at_ns, index)),
            None => drop(PeekMut::pop(first)),
        }
        Ok(std::mem::replace(&mut self.heads[index], head))
    }
}
