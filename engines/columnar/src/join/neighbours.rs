use reference::{LEFT, RIGHT};

use super::matcher::Matcher;
use super::pairs::Pairs;
use crate::archive::Archive;
use crate::expr::Operand;
use crate::feeds::{Feeds, Inputs};
use crate::keys::{Code, Keys};
use crate::sink::Sink;

/// A join within a few events: each event is compared with the other side's last ones.
pub struct Neighbours {
    count: usize,
    /// For each side, the places of the key's parts in its log, and the code of each row's key.
    key_columns: [Vec<usize>; 2],
    codes: [Vec<Code>; 2],
    /// For each new event of one side, how many rows of the other side's log are earlier.
    earlier: [Vec<u32>; 2],
    found: Vec<[u32; 2]>,
}

impl Neighbours {
    pub fn new(feeds: &mut Feeds, pairs: &mut Pairs, count: usize) -> Neighbours {
        let key_columns = [LEFT, RIGHT].map(|side| {
            let feed = &pairs.feeds[side];
            let graph = feeds.graph(feed.stream);
            feed.key.iter().map(|&part| pairs.logs[side].require(graph, part)).collect()
        });
        let (codes, earlier, found) = Default::default();
        Neighbours { count, key_columns, codes, earlier, found }
    }

    fn keys<'a>(&self, pairs: &'a Pairs, side: usize) -> Keys<'a> {
        let log = &pairs.logs[side];
        let parts = self.key_columns[side].iter().map(|&part| Operand::Borrowed(log.column(part)));
        Keys::new(parts, log.rows())
    }

    #[inline(never)]
    fn count_earlier(&mut self, [left, right]: [&[u32]; 2], first: [usize; 2]) {
        let [of_left, of_right] = &mut self.earlier;
        of_left.resize(left.len(), 0);
        of_right.resize(right.len(), 0);
        let (of_left, of_right) = (&mut of_left[..left.len()], &mut of_right[..right.len()]);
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

/// Adds the pairs of each new event with the one `back` before it, if their codes are equal.
#[inline(never)]
fn pair_equal(
    (first_row, codes, earlier): (usize, &[Code], &[u32]),
    other_codes: &[Code],
    back: usize,
    pairs: &mut Vec<[u32; 2]>,
) {
    let mut found = pairs.len();
    pairs.resize(found + codes.len(), [0; 2]);
    let room = pairs.as_mut_slice();
    for (row, (code, &earlier)) in (first_row as u32..).zip(codes.iter().zip(earlier)) {
        let other_row = (earlier as usize).wrapping_sub(back);
        if let Some(other_code) = other_codes.get(other_row) {
            room[found] = [row, other_row as u32];
            found += usize::from(code.equals(*other_code));
        }
    }
    pairs.truncate(found);
}

impl Matcher for Neighbours {
    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.codes);
    }

    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>) {
        if pairs.feeds.iter().all(|feed| inputs.of(feed).is_none()) {
            return;
        }
        let first = pairs.append(inputs);
        for (codes, feed) in self.codes.iter_mut().zip(&pairs.feeds) {
            codes.extend_from_slice(&inputs.codes(feed));
        }
        let [left, right] = pairs.feeds.each_ref().map(|feed| inputs.offsets(feed));
        self.count_earlier([&left, &right], first);

        let mut found = std::mem::take(&mut self.found);
        for (side, other) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
            found.clear();
            for back in 1..=self.count {
                let new = (first[side], &self.codes[side][first[side]..], &self.earlier[side][..]);
                pair_equal(new, &self.codes[other], back, &mut found);
            }
            let keys = [side, other].map(|side| self.keys(pairs, side));
            found.retain(|&[row, other_row]| {
                let code = self.codes[side][row as usize];
                !code.is_null()
                    && (code.is_exact()
                        || keys[0].joins(row as usize, &keys[1], other_row as usize))
            });
            drop(keys);
            pairs.rows[side].extend(found.iter().map(|pair| pair[0]));
            pairs.rows[other].extend(found.iter().map(|pair| pair[1]));
        }
        self.found = found;
        pairs.flush(sink);
        for (log, codes) in pairs.logs.iter_mut().zip(&mut self.codes) {
            codes.drain(..log.trim(log.rows().saturating_sub(self.count)));
        }
    }
}
