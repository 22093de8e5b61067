use super::condition::FilterId;
use super::matches::Matches;
use crate::column::ints;
use crate::column::select::{Interval, append_if, drop_nulls, scan};
use crate::expr::{Evaluator, Id};

/// Up to this many intervals, testing each costs less than searching among them.
const FEW_INTERVALS: usize = 8;
/// Testing each also wins once a row is in more than one of this many.
const DENSE: u64 = 8;

/// The filters that begin with an interval of one expression.
pub struct Intervals {
    pub expr: Id,
    entries: Vec<(Interval, FilterId)>,
    /// Made when first needed after a change.
    chains: Vec<Chain>,
    /// As the last batch showed.
    is_dense: bool,
}

/// Intervals whose lows and highs both rise, so that those around any value lie side by side.
#[derive(Default)]
struct Chain {
    lows: Vec<i64>,
    highs: Vec<(i64, FilterId)>,
    /// The lows' range is cut into about as many equal stretches as there are lows. This says
    /// where each stretch begins among them, and so leaves little to search unless they cluster.
    guide: Vec<u32>,
    stretch_bits: u32,
}

impl Chain {
    fn make_guide(&mut self) {
        let range = self.lows[self.lows.len() - 1].abs_diff(self.lows[0]);
        self.stretch_bits = (range / self.lows.len() as u64 / 2 + 1).ilog2() + 1;
        for (place, &low) in self.lows.iter().enumerate() {
            self.guide.resize(self.stretch_of(low) as usize + 1, place as u32);
        }
        self.guide.push(self.lows.len() as u32);
    }

    #[inline]
    fn stretch_of(&self, number: i64) -> u64 {
        number.abs_diff(self.lows[0]).unbounded_shr(self.stretch_bits)
    }

    /// How many of the intervals begin at or below a number.
    #[inline]
    fn begun_by(&self, number: i64) -> usize {
        if number < self.lows[0] {
            return 0;
        }
        let stretch = self.stretch_of(number).min(self.guide.len() as u64 - 2) as usize;
        let (from, to) = (self.guide[stretch] as usize, self.guide[stretch + 1] as usize);
        from + self.lows[from..to].partition_point(|&low| low <= number)
    }
}

impl Intervals {
    pub fn new(expr: Id) -> Intervals {
        Intervals { expr, entries: Vec::new(), chains: Vec::new(), is_dense: false }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn add(&mut self, interval: Interval, filter: FilterId) {
        self.entries.push((interval, filter));
        self.chains.clear();
    }

    pub fn remove(&mut self, filter: FilterId) {
        self.entries.retain(|entry| entry.1 != filter);
        self.chains.clear();
    }

    /// Gives each filter the rows of `selection` that are in its interval.
    pub fn run(&mut self, values: &Evaluator<'_>, selection: &[u32], matches: &mut Matches) {
        let operand = values.whole(self.expr);
        let column = operand.view();
        let numbers = ints(&column);
        let mut found = 0;
        if self.entries.len() <= FEW_INTERVALS || self.is_dense {
            for &(interval, filter) in &self.entries {
                found += matches.add(filter, values, |rows| {
                    if selection.len() == numbers.len() {
                        scan(numbers, interval, rows);
                    } else {
                        append_if(rows, selection, |row| interval.contains(numbers[row]));
                    }
                    drop_nulls(rows, &column);
                });
            }
        } else {
            for chain in self.chains() {
                for &row in selection.iter().filter(|&&row| !column.is_null(row as usize)) {
                    let number = numbers[row as usize];
                    let begun = chain.begun_by(number);
                    let around = chain.highs[..begun].iter().rev();
                    for &(_, filter) in around.take_while(|(high, _)| *high >= number) {
                        matches.push(filter, row);
                        found += 1;
                    }
                }
            }
        }
        self.is_dense = found as u64 * DENSE > selection.len() as u64 * self.entries.len() as u64;
    }

    fn chains(&mut self) -> &[Chain] {
        if self.chains.is_empty() {
            self.entries.sort();
            for &(Interval { low, high }, filter) in &self.entries {
                // The chains' last highs fall, so this is the first chain that can take it.
                let is_too_high = |chain: &Chain| chain.highs.last().is_some_and(|l| l.0 > high);
                let place = self.chains.partition_point(is_too_high);
                if place == self.chains.len() {
                    self.chains.push(Chain::default());
                }
                self.chains[place].lows.push(low);
                self.chains[place].highs.push((high, filter));
            }
            self.chains.iter_mut().for_each(Chain::make_guide);
        }
        &self.chains
    }
}

#[cfg(test)]
mod tests {
    use super::Chain;

    #[test]
    fn the_guide_finds_what_a_whole_search_does() {
        let spread: Vec<i64> = (-500..500).map(|n| n * n * n).collect();
        let extremes = vec![i64::MIN, -1, -1, 0, i64::MAX];
        for lows in [vec![7], vec![7; 9], vec![i64::MIN, i64::MAX], extremes, spread] {
            let mut chain = Chain { lows: lows.clone(), ..Chain::default() };
            chain.make_guide();
            assert!(chain.guide.len() <= 2 * lows.len() + 2);
            let near = lows.iter().flat_map(|low| [-1, 0, 1].map(|by| low.saturating_add(by)));
            for number in near.chain([i64::MIN, i64::MAX]) {
                assert_eq!(chain.begun_by(number), lows.partition_point(|&low| low <= number));
            }
        }
    }
}
