//! Cuts a network down to one query.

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

        let mut new_ids = Vec::new();
        for (old_id, mut query) in std::mem::take(&mut self.queries).into_iter().enumerate() {
            new_ids.push(self.queries.len() as u32);
            if !is_kept[old_id] {
                continue;
            }
            for source in sources_mut(&mut query) {
                if let Source::Derived(read) = source {
                    *read = new_ids[*read as usize];
                }
            }
            query.emit &= old_id == id;
            self.queries.push(query);
        }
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
