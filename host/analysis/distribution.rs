//! Reads a paced run's histogram log.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use flate2::read::ZlibDecoder;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};

use crate::format::{Latency, Paced};

/// Latencies in nanoseconds, with the number of batches that they rest on.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// Values with their counts, in rising order.
    bins: Vec<(i64, u64)>,
    support: u64,
}

impl Distribution {
    fn new(mut bins: Vec<(i64, u64)>, support: Option<u64>) -> Option<Distribution> {
        bins.sort_unstable();
        let mut distribution = Distribution { bins, support: 0 };
        distribution.support = support.unwrap_or(distribution.count());
        (distribution.count() > 0).then_some(distribution)
    }

    /// Several runs as one.
    pub fn pooled(parts: impl IntoIterator<Item = Distribution>) -> Option<Distribution> {
        let parts: Vec<Distribution> = parts.into_iter().collect();
        let support = parts.iter().fold(0, |sum: u64, part| sum.saturating_add(part.support));
        Distribution::new(parts.into_iter().flat_map(|part| part.bins).collect(), Some(support))
    }

    /// Values with their counts, in rising order. A value may stand more than once.
    pub fn bins(&self) -> &[(i64, u64)] {
        &self.bins
    }

    pub fn count(&self) -> u64 {
        self.bins.iter().fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }

    /// None unless a whole batch's share lies beyond it: 100 batches for 0.99. Results of one batch
    /// rise and fall together, so their number says little.
    pub fn quantile(&self, quantile: f64) -> Option<f64> {
        const ROUNDING: f64 = 1e-9;
        (self.support as f64 * (1.0 - quantile) >= 1.0 - ROUNDING).then_some(())?;
        let rank = quantile * self.count() as f64 - ROUNDING;
        let mut seen = 0.0;
        let reached = self.bins.iter().find(|(_, count)| {
            seen += *count as f64;
            seen >= rank
        });
        reached.map(|(ns, _)| *ns as f64)
    }

    pub fn max(&self) -> f64 {
        self.bins.last().map_or(0.0, |(ns, _)| *ns as f64)
    }

    /// The mean of a function of the latency.
    pub fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        let weighted = self.bins.iter().map(|&(ns, count)| function(ns as f64) * count as f64);
        weighted.sum::<f64>() / self.count() as f64
    }
}

/// All the histograms of one paced run.
#[derive(Clone, Debug, Default)]
pub struct Latencies {
    /// By tag, each interval's start with its values and counts.
    intervals: HashMap<String, Vec<Interval>>,
    support: u64,
    support_by_query: Vec<u64>,
}

type Interval = (u64, Vec<(i64, u64)>);

impl Latencies {
    /// # Errors
    /// If the log is damaged.
    pub fn read(paced: &Paced) -> Result<Latencies> {
        let mut intervals: HashMap<String, Vec<Interval>> = HashMap::new();
        for entry in IntervalLogIterator::new(paced.histograms.as_bytes()) {
            let entry = entry.map_err(|error| anyhow!("a histogram log is damaged: {error:?}"))?;
            let LogEntry::Interval(interval) = entry else { continue };
            let bins = decode(interval.encoded_histogram()).context("a histogram is damaged")?;
            let tag = interval.tag().map_or("", |tag| tag.as_str()).to_string();
            intervals
                .entry(tag)
                .or_default()
                .push((interval.start_timestamp().as_nanos() as u64, bins));
        }
        Ok(Latencies {
            intervals,
            support: paced.support,
            support_by_query: paced.support_by_query.clone(),
        })
    }

    /// Over the whole run, for all queries or for one. None if it had no results.
    pub fn of(&self, kind: Latency, query: Option<usize>) -> Option<Distribution> {
        let bins_of = |kind: Latency| {
            self.tagged(kind, query).iter().flat_map(|(_, bins)| bins.iter().copied())
        };
        let mut bins: Vec<(i64, u64)> = bins_of(kind).collect();
        if kind == Latency::Wait {
            bins.extend(bins_of(Latency::NegativeWait).map(|(ns, count)| (-ns, count)));
        }
        let support = match (kind, query) {
            (Latency::Batch | Latency::Lateness, _) => None,
            (_, None) => Some(self.support),
            (_, Some(query)) => Some(*self.support_by_query.get(query)?),
        };
        Distribution::new(bins, support)
    }

    /// For each interval of the schedule, its start and its latencies. An interval holds too few
    /// batches for percentiles, so these give only means and maxima.
    pub fn over_time(&self, kind: Latency) -> Vec<(u64, Distribution)> {
        let intervals = self.tagged(kind, None).iter();
        intervals
            .filter_map(|(ns, bins)| Some((*ns, Distribution::new(bins.clone(), Some(0))?)))
            .collect()
    }

    fn tagged(&self, kind: Latency, query: Option<usize>) -> &[Interval] {
        self.intervals.get(&kind.tag(query)).map_or(&[], Vec::as_slice)
    }
}

/// A bin stands for its highest value, so that no latency is understated.
fn decode(base64: &str) -> Result<Vec<(i64, u64)>> {
    let histogram: Histogram<u64> =
        Deserializer::new().deserialize(&mut &inflate(STANDARD.decode(base64)?)?[..])?;
    ensure!(histogram.len() < u64::MAX, "its counts add up to more than 64 bits");
    let bins = histogram.iter_recorded();
    bins.map(|bin| Ok((bin.value_iterated_to().try_into()?, bin.count_at_value()))).collect()
}

/// A histogram's plain form, with its header checked: `hdrhistogram` allocates whatever that asks for.
fn inflate(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    const COMPRESSED_COOKIE: [u8; 4] = [0x1c, 0x84, 0x93, 0x14];
    const HEADER_BYTES: usize = 40;
    const MOST_DIGITS: u32 = 3;
    /// Twice what every bin takes at that precision.
    const MOST_BYTES: u64 = 1 << 20;
    if let (true, Some(deflated)) = (bytes.starts_with(&COMPRESSED_COOKIE), bytes.get(8..)) {
        let mut plain = Vec::new();
        ZlibDecoder::new(deflated).take(MOST_BYTES).read_to_end(&mut plain)?;
        bytes = plain;
    }
    let (header, counts) = bytes.split_at_checked(HEADER_BYTES).context("it is cut short")?;
    let word = |place: usize| u32::from_be_bytes(header.as_chunks().0[place]);
    ensure!(!header.starts_with(&COMPRESSED_COOKIE), "it is compressed twice");
    ensure!(word(1) as usize == counts.len(), "it is not as long as it says");
    ensure!(word(3) <= MOST_DIGITS, "it has more than {MOST_DIGITS} digits");
    Ok(bytes)
}
