//! Reads a paced run's histogram log, in bounded time and memory.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use flate2::read::ZlibDecoder;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};

use super::distribution::Distribution;
use crate::format::{Latency, Paced, QUERIES_WITH_DETAIL};

/// Twice what a run writes, with every query and interval.
const MOST_HISTOGRAMS: usize = 4096;
/// Histograms are compressed, so a small file could unpack to any size. Measured latencies are too
/// irregular to pack as tightly as this.
const MOST_BINS_PER_BYTE: usize = 32;
const MOST_BINS: usize = 8 << 20;
const BIN_BYTES: usize = size_of::<(i64, u64)>();

/// All the histograms of one paced run.
#[derive(Debug, Default)]
pub(crate) struct Latencies {
    /// Over the whole run, for all queries together or for the one with this id.
    distributions: HashMap<(Latency, Option<usize>), Distribution>,
    pub(super) intervals: Vec<Interval>,
}

/// One kind of latency in one interval of the schedule, which holds too few batches for percentiles.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub kind: Latency,
    pub start_ns: u64,
    pub mean_ns: f64,
    pub max_ns: f64,
}

impl Latencies {
    /// # Errors
    /// If the log is damaged, or unpacks to more than a run can have written.
    pub fn read(paced: &Paced) -> Result<Latencies> {
        let tags = known_tags(paced.support_by_query.len());
        let most_bins = (paced.histograms.len() * MOST_BINS_PER_BYTE).min(MOST_BINS);
        let mut bins_by_tag: HashMap<_, Vec<(i64, u64)>> = HashMap::new();
        let (mut intervals, mut histogram_count, mut bin_count) = (Vec::new(), 0, 0);
        for entry in IntervalLogIterator::new(paced.histograms.as_bytes()) {
            let entry = entry.map_err(|error| anyhow!("a histogram log is damaged: {error:?}"))?;
            let LogEntry::Interval(line) = entry else { continue };
            histogram_count += 1;
            ensure!(
                histogram_count <= MOST_HISTOGRAMS,
                "a histogram log is damaged: it has over {MOST_HISTOGRAMS} histograms"
            );
            // A line with no tag repeats the response times, for tools that read no tags.
            let Some(&(mut kind, query)) = line.tag().and_then(|tag| tags.get(tag.as_str())) else {
                continue;
            };
            let mut bins = decode(line.encoded_histogram()).context("a histogram is damaged")?;
            bin_count += bins.len();
            ensure!(
                bin_count <= most_bins,
                "a histogram log is damaged: it unpacks to over {} KiB, and the limit is {} times \
                 a log's size, up to {} MiB; get a fresh copy of the result set",
                (most_bins * BIN_BYTES) >> 10,
                MOST_BINS_PER_BYTE * BIN_BYTES,
                (MOST_BINS * BIN_BYTES) >> 20
            );

            if query.is_none()
                && let Some(part) = Distribution::new(bins.clone(), None)
            {
                let start_ns = line.start_timestamp().as_nanos() as u64;
                intervals.push(Interval {
                    kind,
                    start_ns,
                    mean_ns: part.mean(),
                    max_ns: part.max(),
                });
            }
            if kind == Latency::NegativeWait {
                kind = Latency::Wait;
                bins.iter_mut().for_each(|(ns, _)| *ns = -*ns);
            }
            bins_by_tag.entry((kind, query)).or_default().extend(bins);
        }

        let distributions = bins_by_tag.into_iter().filter_map(|((kind, query), bins)| {
            let support = match (kind, query) {
                (Latency::Batch | Latency::Lateness, _) => None,
                (_, None) => Some(paced.support),
                (_, Some(id)) => Some(paced.support_by_query[id]),
            };
            Some(((kind, query), Distribution::new(bins, support)?))
        });
        Ok(Latencies { distributions: distributions.collect(), intervals })
    }

    /// Over the whole run, for all queries or for one. None if it had no results.
    pub fn of(&self, kind: Latency, query: Option<usize>) -> Option<&Distribution> {
        self.distributions.get(&(kind, query))
    }
}

fn known_tags(query_count: usize) -> HashMap<String, (Latency, Option<usize>)> {
    let mut tags = HashMap::new();
    for query in (0..query_count.min(QUERIES_WITH_DETAIL)).map(Some).chain([None]) {
        for kind in Latency::ALL {
            tags.insert(kind.tag(query), (kind, query));
        }
    }
    tags
}

/// A bin stands for its highest value, so that no latency is understated.
fn decode(base64: &str) -> Result<Vec<(i64, u64)>> {
    let plain = inflate(STANDARD.decode(base64)?)?;
    let histogram: Histogram<u64> = Deserializer::new().deserialize(&mut &plain[..])?;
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

#[cfg(test)]
mod tests {
    use hdrhistogram::serialization::{Serializer, V2DeflateSerializer};

    use super::*;

    fn log_of(histogram: &Histogram<u64>, lines: usize) -> Paced {
        let mut bytes = Vec::new();
        V2DeflateSerializer::new().serialize(histogram, &mut bytes).unwrap();
        let line = format!("Tag=response,0.000,1.000,1.000,{}\n", STANDARD.encode(bytes));
        Paced { histograms: line.repeat(lines), support: 100, ..Paced::default() }
    }

    #[test]
    fn the_intervals_of_a_log_add_up_and_their_number_is_bounded() {
        let mut single = Histogram::new(3).unwrap();
        single.record(7).unwrap();
        let latencies = Latencies::read(&log_of(&single, 25)).unwrap();
        assert_eq!(latencies.of(Latency::Response, None).unwrap().bins(), [(7, 25)]);
        let error = Latencies::read(&log_of(&single, 5000)).unwrap_err().to_string();
        assert!(error.contains("over 4096 histograms"), "{error}");
    }
}
