//! Random numbers that are the same on every platform and in every release.
//!
//! `rand_distr` is not used: its draws call the platform's `ln` and `pow`, whose last bit varies,
//! and its algorithms may change between versions. Published results must outlive both.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

use super::math::{exp, log};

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

    /// From `low` to `high`, both included.
    pub fn int(&mut self, low: i64, high: i64) -> i64 {
        let width = u128::from(high.abs_diff(low)) + 1;
        low.wrapping_add(((u128::from(self.0.next_u64()) * width) >> 64) as i64)
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * log(1.0 - self.unit())
    }

    /// By Marsaglia's polar method.
    pub fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        loop {
            let (x, y) = (self.uniform(-1.0, 1.0), self.uniform(-1.0, 1.0));
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return mean + deviation * x * (-2.0 * log(square) / square).sqrt();
            }
        }
    }
}

/// The chances of the items of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds {
    len: usize,
    /// For each item but the last, the draw at which the next takes over. None if all are equal.
    limits: Option<Vec<u64>>,
}

impl Odds {
    pub fn even(len: usize) -> Odds {
        Odds { len, limits: None }
    }

    /// None unless the weights, each 0 or more, have a finite sum above 0.
    pub fn weighted(weights: &[f64]) -> Option<Odds> {
        let total = Some(weights.iter().sum::<f64>()).filter(|total| total.is_normal())?;
        let limits = weights[..weights.len() - 1].iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some((*sum / total * (1_u64 << 63) as f64) as u64)
        });
        Some(Odds { len: weights.len(), limits: Some(limits.collect()) })
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> usize {
        let Some(limits) = &self.limits else { return random.index(self.len) };
        let point = random.0.next_u64() >> 1;
        limits.partition_point(|limit| *limit <= point)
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
        let tail = if power == 0.0 { log(n) } else { (exp(power * log(n)) - 1.0) / power };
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
            let x = exp(if power == 0.0 { tail } else { log(1.0 + power * tail) / power });
            let rank = (x.floor() + 1.0).min(self.n);
            if random.unit() < exp(self.skew * log(x / rank)) {
                return rank as i64;
            }
        }
    }
}
