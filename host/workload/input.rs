//! A workload's input, as events or as batches with watermarks.

use std::iter;

use anyhow::{Result, ensure};

use super::{Survey, Workload};
use crate::events::Pass;
use crate::model::{Batch, Event};

impl Workload {
    pub(super) fn pass(&self, max_delay_ns: Option<i64>) -> Pass<'_> {
        Pass::new(&self.sources, &self.network.streams, self.most_arrivals, max_delay_ns)
    }

    /// From now on the input is only its first so many arrivals, late ones included.
    pub fn truncate(&mut self, events: u64) {
        self.most_arrivals = self.most_arrivals.min(events);
    }

    /// The events that are not late, numbered, in arrival order. They end after an error, which
    /// means that a file has changed since the survey.
    pub fn events<'a>(&'a self, survey: &Survey) -> impl Iterator<Item = Result<Event>> + use<'a> {
        let mut pass = self.pass(Some(survey.max_delay_ns));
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
