use super::expansion::Expansion;

/// Terms from this size on are summed apart and scaled down, so that no partial sum overflows.
const HUGE: f64 = 1e270;
/// 2^100.
const SCALE: f64 = (1u128 << 100) as f64;

/// The exact sum of finite floats, however they cancel. Adding a term's negation takes it out again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct ExactSum {
    ordinary: Expansion,
    huge: Option<Box<Expansion>>,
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
        for part in other.ordinary.parts() {
            self.ordinary.add(-part);
        }
        if let Some(huge) = &other.huge {
            for part in huge.parts() {
                self.huge.get_or_insert_default().add(-part);
            }
        }
    }

    /// The sum, rounded once, and then divided. It is infinite if it does not fit in a float.
    #[inline]
    pub fn divided_by(&self, divisor: f64) -> f64 {
        match self.huge.as_deref().filter(|huge| !huge.parts().is_empty()) {
            None => self.ordinary.rounded() / divisor,
            Some(huge) => {
                let mut all = huge.clone();
                for part in self.ordinary.parts() {
                    all.add(part / SCALE);
                }
                all.rounded() / divisor * SCALE
            }
        }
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
