//! Cuts a network down to some of its queries.

use super::plan::{Body, Network, Query, Source};

impl Network {
    /// Keeps one query and those that it reads, directly or through others. Only that one then emits
    /// results. An id that no query has keeps none.
    pub fn isolate(&mut self, id: usize) {
        let mut is_kept: Vec<bool> = (0..self.queries.len()).map(|each| each == id).collect();
        // A query reads only earlier ones, so one pass from the end finds them all.
        for each in (0..self.queries.len()).rev() {
            if is_kept[each] {
                for read in self.queries[each].sources().into_iter().filter_map(Source::query) {
                    is_kept[read] = true;
                }
            }
        }

        let kept: Vec<usize> = (0..is_kept.len()).filter(|&each| is_kept[each]).collect();
        *self = self.part(&kept);
        for (query, old_id) in self.queries.iter_mut().zip(kept) {
            query.emit &= old_id == id;
        }
    }

    /// These queries, numbered anew from 0. The ids rise, and include all that the queries read.
    pub fn part(&self, ids: &[usize]) -> Network {
        let mut queries: Vec<Query> = ids.iter().map(|&id| self.queries[id].clone()).collect();
        for source in queries.iter_mut().flat_map(sources_mut) {
            if let Source::Derived(read) = source {
                *read = ids.partition_point(|&id| id < *read as usize) as u32;
            }
        }
        Network { streams: self.streams.clone(), queries }
    }
}

fn sources_mut(query: &mut Query) -> Vec<&mut Source> {
    match &mut query.body {
        Body::Select(branches) => branches.iter_mut().map(|branch| &mut branch.source).collect(),
        Body::Window(window) => vec![&mut window.source],
        Body::Join(join) => vec![&mut join.left, &mut join.right],
        Body::Ranking(ranking) => vec![&mut ranking.source],
        Body::RowPattern(pattern) => vec![&mut pattern.source],
        Body::Pattern(pattern) => pattern.atoms.iter_mut().map(|atom| &mut atom.source).collect(),
    }
}
