use crate::column::select::append_if;
use crate::keys::UNKNOWN;

/// Sorts rows by their key numbers, by counting.
#[derive(Default)]
pub struct Grouping {
    /// By key number: a count, then a place in `grouped`. All zero between calls.
    cursors: Vec<u32>,
    grouped: Vec<u32>,
    /// The rows that have a known key, and the keys that have rows.
    known: Vec<u32>,
    seen: Vec<u32>,
}

impl Grouping {
    /// Gives `visit` each known key and its rows. `numbers` has a key below `bound` for each row.
    pub fn run(
        &mut self,
        numbers: &[u32],
        bound: usize,
        all: &[u32],
        mut visit: impl FnMut(usize, &[u32]),
    ) {
        let Grouping { cursors, grouped, known, seen } = self;
        cursors.resize(bound, 0);
        seen.clear();
        if bound * 16 <= numbers.len() {
            // With so few keys it is cheaper to look at them all, and to sort the misses too.
            count(numbers, cursors);
            seen.extend((0..bound as u32).filter(|&number| cursors[number as usize] > 0));
            spread(numbers.iter().copied().zip(0..), seen, cursors, grouped);
        } else {
            known.clear();
            append_if(known, all, |row| numbers[row] != UNKNOWN);
            let keyed = known.iter().map(|&row| (numbers[row as usize], row));
            for (number, _) in keyed.clone() {
                if cursors[number as usize] == 0 {
                    seen.push(number);
                }
                cursors[number as usize] += 1;
            }
            spread(keyed, seen, cursors, grouped);
        }
        let mut start = 0;
        for &number in seen.iter() {
            let end = std::mem::take(&mut cursors[number as usize]) as usize;
            if number != UNKNOWN {
                visit(number as usize, &grouped[start..end]);
            }
            start = end;
        }
    }
}

#[inline(never)]
fn count(numbers: &[u32], counts: &mut [u32]) {
    numbers.iter().for_each(|&number| counts[number as usize] += 1);
}

/// Lays the rows out key by key, and turns each key's count into where its rows end.
#[inline(never)]
fn spread(
    keyed: impl Iterator<Item = (u32, u32)>,
    seen: &[u32],
    cursors: &mut [u32],
    grouped: &mut Vec<u32>,
) {
    let mut total = 0;
    for &number in seen {
        let count = std::mem::replace(&mut cursors[number as usize], total);
        total += count;
    }
    grouped.resize(total as usize, 0);
    let grouped = grouped.as_mut_slice();
    for (number, row) in keyed {
        let cursor = &mut cursors[number as usize];
        grouped[*cursor as usize] = row;
        *cursor += 1;
    }
}
