//! Random numbers that are the same on every platform and in every release.
//!
//! `rand_distr` is not used: its draws call the platform's `ln` and `pow`, whose last bit varies,
//! and its algorithms may change between versions. Published results must outlive both.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

use super::math as libm;

#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// A stream of its own for each purpose, so that a change to one leaves the others alone.
    pub fn new(seed: i64, purpose: &str) -> Random {
        let key = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(purpose).finalize();
        Random(Xoshiro256PlusPlus::from_seed(key.into()))
    }

    /// From 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn index(&mut self, len: usize) -> usize {
        ((u128::from(self.0.next_u64()) * len as u128) >> 64) as usize
    }

    /// An index with a chance in proportion to its weight, given the running totals of the weights.
    pub fn weighted(&mut self, totals: &[f64]) -> usize {
        let last = totals.len() - 1;
        let point = self.unit() * totals[last];
        totals[..last].partition_point(|total| *total <= point)
    }

    /// From `low` to `high`, both included.
    pub fn int(&mut self, low: i64, high: i64) -> i64 {
        let width = u128::from(high.abs_diff(low)) + 1;
        low.wrapping_add(((u128::from(self.0.next_u64()) * width) >> 64) as i64)
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * libm::log(1.0 - self.unit())
    }

    /// By Marsaglia's polar method.
    pub fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        loop {
            let (x, y) = (self.uniform(-1.0, 1.0), self.uniform(-1.0, 1.0));
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return mean + deviation * x * (-2.0 * libm::log(square) / square).sqrt();
            }
        }
    }
}

/// Ranks from 1 to `n`, where rank `k` has a chance in proportion to `k` to the power of `-skew`.
#[derive(Clone, Debug, PartialEq)]
pub struct Zipf {
    n: f64,
    skew: f64,
    /// Under `min(1, x^-skew)` from 0 to `n`, which lies above the distribution's steps.
    area: f64,
}

impl Zipf {
    pub fn new(n: u64, skew: f64) -> Zipf {
        let (n, power) = (n as f64, 1.0 - skew);
        let log = libm::log(n);
        let tail = if power == 0.0 { log } else { libm::expm1(power * log) / power };
        Zipf { n, skew, area: 1.0 + tail }
    }

    /// By rejection, which needs no table however large `n` is.
    pub fn draw(&self, random: &mut Random) -> i64 {
        let power = 1.0 - self.skew;
        loop {
            let tail = random.unit() * self.area - 1.0;
            if tail < 0.0 {
                return 1;
            }
            let x = libm::exp(if power == 0.0 { tail } else { libm::log1p(power * tail) / power });
            let rank = (x.floor() + 1.0).min(self.n);
            if random.unit() < libm::exp(self.skew * libm::log(x / rank)) {
                return rank as i64;
            }
        }
    }
}
