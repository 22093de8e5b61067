//! The work of one instance: some of the events, or some of the queries.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use super::own_events::OwnEvents;
use crate::drive::feed::{Feed, Parcel};
use crate::drive::inbox::Stamp;
use crate::drive::reader::ResultReader;
use crate::engine::{ResultTable, result_tables};
use crate::format::{Failure, Status};
use crate::query::{Network, Split};

/// Stands for an id that an instance has made up. No event has it, so the result is wrong.
const UNKNOWN_ID: u64 = u64::MAX - 1;

/// Overwrites a parcel with the next batch. False at the end.
type ReadParcel<'a> = Box<dyn FnMut(&mut Parcel) -> Result<bool> + 'a>;

pub(super) struct Share {
    /// The whole input, with this instance's queries numbered from 0.
    pub feed: Feed,
    /// The true id of each of those queries.
    pub query_ids: Vec<usize>,
    /// None if it gets all events.
    events: Option<OwnEvents>,
}

impl Share {
    /// At most one for each thread.
    ///
    /// # Errors
    /// With the failure `unsupported`, if the work has to be split and cannot be.
    pub fn all(feed: &Feed, split: &Split, threads: usize) -> Result<Vec<Share>> {
        let share = |network: Arc<Network>, query_ids, events| Share {
            feed: Feed { input: feed.input.clone(), network },
            query_ids,
            events,
        };
        let with_all_queries = |events| {
            share(feed.network.clone(), Vec::from_iter(0..feed.network.queries.len()), events)
        };
        Ok(match split {
            Split::Events(router) => {
                let parts = OwnEvents::split(feed, router.clone(), threads)?;
                parts.into_iter().map(Some).map(with_all_queries).collect()
            }
            Split::Queries { groups, .. } => {
                let of_ids = |ids: Vec<usize>| share(Arc::new(feed.network.part(&ids)), ids, None);
                deal(groups, threads).into_iter().map(of_ids).collect()
            }
            Split::Impossible { .. } if threads == 1 => vec![with_all_queries(None)],
            Split::Impossible { .. } => {
                let reason = format!("the workload {}", split.explain(&feed.network));
                bail!(Failure::new(Status::Unsupported, reason))
            }
        })
    }

    pub fn event_count(&self) -> u64 {
        self.events.as_ref().map_or(self.feed.input.events(), OwnEvents::count)
    }

    pub fn parcels(&self) -> Result<ReadParcel<'_>> {
        if let Some(events) = &self.events {
            let mut parcels = events.parcels()?;
            return Ok(Box::new(move |parcel| parcels.read(parcel)));
        }
        let mut parcels = self.feed.parcels();
        Ok(Box::new(move |parcel| parcels.read(parcel)))
    }

    fn true_event_id(&self, own_id: u64) -> u64 {
        match &self.events {
            Some(events) => events.true_id(own_id).unwrap_or(UNKNOWN_ID),
            None => own_id,
        }
    }
}

/// Gives the largest groups out first, each to the instance that has the fewest queries.
fn deal(groups: &[Vec<usize>], threads: usize) -> Vec<Vec<usize>> {
    let mut groups: Vec<&Vec<usize>> = groups.iter().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    let mut parts: Vec<Vec<usize>> = vec![Vec::new(); threads.min(groups.len())];
    for group in groups {
        parts.iter_mut().min_by_key(|part| part.len()).expect("there is a thread").extend(group);
    }
    parts.iter_mut().for_each(|part| part.sort_unstable());
    parts
}

/// Hands one instance's results to the reader of the whole answer, with their true ids.
pub(super) struct Merging<'a, R> {
    pub share: &'a Share,
    pub whole_network: &'a Network,
    pub reader: &'a Mutex<R>,
}

impl<R: ResultReader> ResultReader for Merging<'_, R> {
    fn read(&mut self, own: &ResultTable, stamp: Stamp) -> Result<()> {
        let query = self.share.query_ids[own.query as usize] as u32;
        let bytes = own.renumbered(query, |id| self.share.true_event_id(id));
        for table in result_tables(self.whole_network, &bytes) {
            let mut table = table?;
            table.is_values_only = own.is_values_only;
            self.reader.lock().expect("a panic ends the pass").read(&table, stamp)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_stay_whole_and_instances_get_nearly_as_many_queries() {
        let groups = [vec![0], vec![1, 3, 5], vec![2], vec![4]];
        assert_eq!(deal(&groups, 2), [vec![1, 3, 5], vec![0, 2, 4]]);
        assert_eq!(deal(&groups, 7).len(), 4);
    }
}
