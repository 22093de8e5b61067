//! Latency histograms, and the HdrHistogram interval log in which a result set stores them.

use std::time::Duration;

use anyhow::Result;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};

use crate::format::Latency;

/// One for each kind of latency. They grow to hold any value, so nothing is clamped.
pub(super) struct Histograms([Histogram<u64>; Latency::ALL.len()]);

impl Histograms {
    pub fn new(digits: u8) -> Histograms {
        Histograms(Latency::ALL.map(|_| Histogram::new(digits).expect("at most 5 digits")))
    }

    pub fn record(&mut self, kind: Latency, ns: u64, count: u64) {
        self.0[kind as usize].record_n(ns, count).expect("the histogram resizes itself");
    }

    fn filled(&self) -> impl Iterator<Item = (Latency, &Histogram<u64>)> {
        Latency::ALL.into_iter().zip(&self.0).filter(|(_, histogram)| !histogram.is_empty())
    }
}

/// HdrHistogram's own tools read only lines without a tag unless they are told one, and need start
/// times that never fall. So responses are also written untagged, and the queries come last.
pub(super) fn interval_log<'a>(
    intervals: &[Histograms],
    interval_ns: u64,
    by_query: impl Iterator<Item = &'a Histograms>,
) -> Result<String> {
    let mut log = Vec::new();
    let mut serializer = V2DeflateSerializer::new();
    let mut writer = IntervalLogWriterBuilder::new()
        .add_comment("[Histogram log format version 1.3]")
        .add_comment("Values are nanoseconds. A line without a tag repeats `response`.")
        .add_comment("A tag that ends in a number is for that query alone, over the whole run.")
        .begin_log_with(&mut log, &mut serializer)?;

    let length = Duration::from_nanos(interval_ns);
    let mut start = Duration::ZERO;
    for histograms in intervals {
        for (kind, histogram) in histograms.filled() {
            writer.write_histogram(histogram, start, length, Tag::new(&kind.tag(None)))?;
            if kind == Latency::Response {
                writer.write_histogram(histogram, start, length, None)?;
            }
        }
        start += length;
    }
    for (query, histograms) in by_query.enumerate() {
        for (kind, histogram) in histograms.filled() {
            writer.write_histogram(histogram, start, length, Tag::new(&kind.tag(Some(query))))?;
        }
    }
    Ok(String::from_utf8(log)?)
}
