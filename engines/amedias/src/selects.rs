//! Selects: clients of primitive profiles, notified as soon as an event arrives.

use cepbench_sdk::queries::Branch;
use cepbench_sdk::{Results, Row};

use crate::client::Client;
use crate::filter::{Filter, Subscription};
use crate::pool::ProfileId;
use crate::slot::slot;

#[derive(Default)]
pub struct Selects {
    /// By query id.
    queries: Vec<Option<Box<Select>>>,
    /// By stream and profile, each query and branch that subscribes.
    subscribers: Vec<Vec<Vec<(u32, u32)>>>,
}

struct Select {
    client: Client,
    branches: Vec<Branch>,
    subscriptions: Vec<Subscription>,
}

impl Selects {
    /// # Errors
    /// With the reason, if a branch is outside the model.
    pub fn add(
        &mut self,
        client: Client,
        branches: Vec<Branch>,
        filters: &mut [Filter],
    ) -> Result<(), String> {
        let conditions = branches.iter().map(|branch| (branch.source, branch.filter));
        let subscriptions = client.subscribe(conditions, filters)?;
        for (branch, &Subscription { stream, profile }) in (0..).zip(&subscriptions) {
            slot(slot(&mut self.subscribers, stream), profile as usize).push((client.id, branch));
        }
        let place = slot(&mut self.queries, client.id as usize);
        *place = Some(Box::new(Select { client, branches, subscriptions }));
        Ok(())
    }

    /// Does nothing if the query is not a select.
    pub fn remove(&mut self, id: u32, filters: &mut [Filter]) {
        let Some(select) = self.queries.get_mut(id as usize).and_then(Option::take) else { return };
        for Subscription { stream, profile } in select.subscriptions {
            filters[stream].unsubscribe(profile);
        }
    }

    pub fn notify(&mut self, event: Row<'_>, matched: &[ProfileId], results: &mut Results) {
        let Some(by_profile) = self.subscribers.get_mut(event.stream() as usize) else { return };
        let stamp = event.stamp();
        for &profile in matched {
            let Some(subscribers) = by_profile.get_mut(profile as usize) else { continue };
            subscribers.retain(|&(id, branch)| {
                let Some(select) = &self.queries[id as usize] else { return false };
                if select.client.sees(stamp.time_ns) {
                    let items = &select.branches[branch as usize].items;
                    select.client.notify(stamp, items, &event, results);
                }
                true
            });
        }
    }
}
