//! Divides queries into groups that read nothing of each other.

use std::collections::BTreeMap;

use crate::query::plan::{Network, Source};

/// The ids of each group, rising.
pub(super) fn independent_groups(network: &Network) -> Vec<Vec<usize>> {
    // Each query points to an earlier one of its group, or to itself if it is the first.
    let mut links: Vec<usize> = (0..network.queries.len()).collect();
    for (id, query) in network.queries.iter().enumerate() {
        for feeder in query.sources().into_iter().filter_map(Source::query) {
            let (own, other) = (first_of_group(&mut links, id), first_of_group(&mut links, feeder));
            links[own.max(other)] = own.min(other);
        }
    }
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for id in 0..links.len() {
        groups.entry(first_of_group(&mut links, id)).or_default().push(id);
    }
    groups.into_values().collect()
}

/// Shortens the links that it follows.
fn first_of_group(links: &mut [usize], mut id: usize) -> usize {
    while links[id] != id {
        links[id] = links[links[id]];
        id = links[id];
    }
    id
}
