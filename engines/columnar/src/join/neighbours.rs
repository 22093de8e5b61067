use super::pairs::Pairs;
use super::{LEFT, Matcher, RIGHT, places};
use crate::expr::Operand;
use crate::feeds::{Feeds, Inputs};
use crate::keys::{Code, Keys};
use crate::selects::Sink;

/// A join within a few events: each event is compared with the other side's last ones.
pub struct Neighbours {
    count: usize,
    /// For each side, the places of the key's parts in its log, and the code of each row's key.
    key_columns: [Vec<usize>; 2],
    codes: [Vec<Code>; 2],
    /// For each new event of one side, how many rows of the other side's log are earlier.
    earlier: [Vec<u32>; 2],
}

impl Neighbours {
    pub fn new(feeds: &mut Feeds, pairs: &mut Pairs, count: usize) -> Neighbours {
        let key_columns = [LEFT, RIGHT].map(|side| {
            let feed = &pairs.feeds[side];
            let graph = feeds.graph(feed.stream);
            feed.key.iter().map(|&part| pairs.logs[side].require(graph, part)).collect()
        });
        Neighbours { count, key_columns, codes: Default::default(), earlier: Default::default() }
    }

    fn keys<'a>(&self, pairs: &'a Pairs, side: usize) -> Keys<'a> {
        let log = &pairs.logs[side];
        let parts = self.key_columns[side].iter().map(|&part| Operand::Borrowed(log.column(part)));
        Keys::new(parts, log.rows())
    }

    fn count_earlier(&mut self, [left, right]: &[Vec<u64>; 2], first: [usize; 2]) {
        let [of_left, of_right] = &mut self.earlier;
        of_left.resize(left.len(), 0);
        of_right.resize(right.len(), 0);
        let (mut l, mut r) = (0, 0);
        while l < left.len() && r < right.len() {
            // Each count is written until its event's turn has come, so the merge needs no branch.
            (of_left[l], of_right[r]) = ((first[RIGHT] + r) as u32, (first[LEFT] + l) as u32);
            (l, r) = (l + usize::from(left[l] <= right[r]), r + usize::from(right[r] <= left[l]));
        }
        of_left[l..].fill((first[RIGHT] + r) as u32);
        of_right[r..].fill((first[LEFT] + l) as u32);
    }
}

impl Matcher for Neighbours {
    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>) {
        if pairs.feeds.iter().all(|feed| inputs.of(feed).is_none()) {
            return;
        }
        let first = pairs.append(inputs);
        self.count_earlier(&pairs.feeds.each_ref().map(|feed| places(inputs, feed)), first);
        let mut rows = std::mem::take(&mut pairs.rows);
        let keys = [LEFT, RIGHT].map(|side| self.keys(pairs, side));
        for (codes, keys) in self.codes.iter_mut().zip(&keys) {
            codes.resize(keys.rows(), Code::NOTHING);
            let codes = codes.as_mut_slice();
            keys.for_each(|row, code| codes[row] = code);
        }

        let most = self.count * (self.earlier[LEFT].len() + self.earlier[RIGHT].len());
        rows.iter_mut().for_each(|rows| rows.resize(most, 0));
        let mut found = 0;
        let may_have_nulls = keys[LEFT].may_have_nulls();
        for (side, other) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
            let [own_rows, other_rows] = rows.get_disjoint_mut([side, other]).expect("two sides");
            let (own_rows, other_rows) = (&mut own_rows[..], &mut other_rows[..]);
            let (codes, other_codes) = (&self.codes[side][first[side]..], &self.codes[other][..]);
            for back in 1..=self.count {
                for (row, (&code, &earlier)) in
                    (first[side]..).zip(codes.iter().zip(&self.earlier[side]))
                {
                    let other_row = (earlier as usize).wrapping_sub(back);
                    let Some(&other_code) = other_codes.get(other_row) else { continue };
                    let is_pair = if may_have_nulls || !code.is_exact() {
                        code == other_code
                            && !keys[side].has_null(row)
                            && keys[side].equals(row, &keys[other], other_row)
                    } else {
                        code.is_surely(other_code)
                    };
                    (own_rows[found], other_rows[found]) = (row as u32, other_row as u32);
                    found += usize::from(is_pair);
                }
            }
        }
        drop(keys);
        rows.iter_mut().for_each(|rows| rows.truncate(found));
        pairs.rows = rows;
        pairs.flush(sink);
        for log in pairs.logs.iter_mut().filter(|log| log.rows() > 4 * self.count) {
            log.keep((log.rows() - self.count) as u32..log.rows() as u32);
        }
    }
}
