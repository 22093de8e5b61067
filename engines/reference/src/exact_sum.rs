//! Float sums that lose nothing, however their terms cancel.
//!
//! The method is Shewchuk's, from "Adaptive Precision Floating-Point Arithmetic" (1997).

use smallvec::SmallVec;

/// Terms from this size on are summed apart and scaled down, so that no partial sum overflows.
const HUGE: f64 = 1e270;
/// 2^100.
const SCALE: f64 = (1u128 << 100) as f64;

/// The exact sum of finite floats. Adding a term's negation takes it out again.
#[derive(Clone, Debug, Default)]
pub struct ExactSum {
    ordinary: Parts,
    huge: Option<Box<Parts>>,
}

impl ExactSum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        if term.abs() < HUGE {
            self.ordinary.add(term);
        } else {
            self.huge.get_or_insert_default().add(term / SCALE);
        }
    }

    /// Takes out all the terms of `other`.
    #[inline]
    pub fn subtract(&mut self, other: &ExactSum) {
        other.ordinary.0.iter().for_each(|part| self.ordinary.add(-part));
        for part in other.huge.iter().flat_map(|huge| &huge.0) {
            self.huge.get_or_insert_default().add(-part);
        }
    }

    /// The sum, rounded once, and then divided. It is infinite if it does not fit in a float.
    #[inline]
    pub fn divided_by(&self, divisor: f64) -> f64 {
        match self.huge.as_deref().filter(|huge| !huge.0.is_empty()) {
            None => self.ordinary.rounded() / divisor,
            Some(huge) => {
                let mut all = huge.clone();
                self.ordinary.0.iter().for_each(|part| all.add(part / SCALE));
                all.rounded() / divisor * SCALE
            }
        }
    }
}

/// Floats that add up to a sum: rising in size, none zero, and with no bit position in common.
#[derive(Clone, Debug, Default)]
struct Parts(SmallVec<[f64; 3]>);

/// The rounded sum, and what the rounding lost.
#[inline]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

impl Parts {
    #[inline]
    fn add(&mut self, mut carry: f64) {
        let parts = self.0.as_mut_slice();
        let mut kept = 0;
        for index in 0..parts.len() {
            (carry, parts[kept]) = two_sum(carry, parts[index]);
            kept += usize::from(parts[kept] != 0.0);
        }
        self.0.truncate(kept);
        if carry != 0.0 {
            self.0.push(carry);
        }
    }

    #[inline]
    fn rounded(&self) -> f64 {
        let mut falling = self.0.iter().rev();
        let (mut sum, mut lost) = (0.0, 0.0);
        while lost == 0.0 {
            let Some(&part) = falling.next() else { return sum };
            (sum, lost) = two_sum(sum, part);
        }
        // If the last addition was a tie, the smaller parts decide it.
        let leans_the_same_way = falling.next().is_some_and(|&rest| (rest < 0.0) == (lost < 0.0));
        let neighbour = sum + 2.0 * lost;
        if leans_the_same_way && neighbour - sum == 2.0 * lost { neighbour } else { sum }
    }
}

#[cfg(test)]
mod tests {
    use super::ExactSum;

    fn sum(terms: &[f64]) -> ExactSum {
        let mut sum = ExactSum::default();
        terms.iter().for_each(|&term| sum.add(term));
        sum
    }

    #[test]
    fn small_terms_survive_large_ones_that_cancel() {
        assert_eq!(sum(&[1e100, 0.1, 1e50, -1e100, -1e50]).divided_by(1.0), 0.1);
        assert_eq!(sum(&[1e308, 1e308, 1e-300, -1e308, -1e308]).divided_by(1.0), 1e-300);
    }

    #[test]
    fn a_tie_is_decided_by_the_smallest_term() {
        let even = 2f64.powi(53);
        assert_eq!(sum(&[even, 1.0]).divided_by(1.0), even);
        assert_eq!(sum(&[even, 1.0, 1e-30]).divided_by(1.0), even + 2.0);
    }

    #[test]
    fn a_sum_may_overflow_while_its_mean_does_not() {
        assert_eq!(sum(&[1e308, 1e308]).divided_by(1.0), f64::INFINITY);
        assert_eq!(sum(&[1e308, 1e308]).divided_by(2.0), 1e308);
    }
}
