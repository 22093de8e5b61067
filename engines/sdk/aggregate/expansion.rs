//! Exact arithmetic on floats, by the method of Shewchuk's "Adaptive Precision Floating-Point
//! Arithmetic" (1997). Callers keep the numbers from overflowing.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

/// A number as a sum of floats: rising in size, none zero, and with no bit position in common.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Expansion(SmallVec<[f64; 3]>);

/// The rounded sum, and what the rounding lost.
#[inline]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// Two floats of at most 26 bits each that add up to `number`, so that their products are exact.
fn split(number: f64) -> (f64, f64) {
    const SPLITTER: f64 = ((1 << 27) + 1) as f64;
    let scaled = SPLITTER * number;
    let high = scaled - (scaled - number);
    (high, number - high)
}

/// The rounded product, and what the rounding lost.
fn two_product(a: f64, b: f64) -> (f64, f64) {
    let product = a * b;
    let (a_high, a_low) = split(a);
    let (b_high, b_low) = split(b);
    let lost = a_low * b_low - (product - a_high * b_high - a_low * b_high - a_high * b_low);
    (product, lost)
}

impl Expansion {
    #[inline]
    pub fn parts(&self) -> &[f64] {
        &self.0
    }

    #[inline]
    pub fn add(&mut self, mut carry: f64) {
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

    pub fn add_product(&mut self, a: f64, b: f64) {
        let (product, lost) = two_product(a, b);
        if lost != 0.0 {
            self.add(lost);
        }
        self.add(product);
    }

    /// The nearest float.
    #[inline]
    pub fn rounded(&self) -> f64 {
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

/// Parts are finite and never zero, so they are equal just when their bits are.
impl Eq for Expansion {}

impl Hash for Expansion {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for part in &self.0 {
            hasher.write_u64(part.to_bits());
        }
    }
}
