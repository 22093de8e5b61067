//! The histograms of a paced run.

/// The first so many queries get latencies of their own, besides counting in the overall ones.
pub const QUERIES_WITH_DETAIL: usize = 256;

/// The kinds of histogram in a paced run's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Latency {
    Response,
    System,
    Targeted,
    Wait,
    /// The sizes of negative waits, which a histogram cannot hold: the target arrived last.
    NegativeWait,
    /// Of a batch, from when it was due to when the engine was done with it.
    Batch,
    /// The part of `Batch` that is the harness's doing.
    Lateness,
}

impl Latency {
    /// Those that have metrics.
    pub const REPORTED: [Latency; 5] =
        [Latency::Response, Latency::System, Latency::Targeted, Latency::Wait, Latency::Lateness];

    pub const ALL: [Latency; 7] = {
        use Latency::*;
        [Response, System, Targeted, Wait, NegativeWait, Batch, Lateness]
    };

    /// Its tag in the log, overall or for the query with this id.
    pub fn tag(self, query: Option<usize>) -> String {
        let name = match self {
            Latency::Response => "response",
            Latency::System => "system",
            Latency::Targeted => "targeted",
            Latency::Wait => "wait",
            Latency::NegativeWait => "negative_wait",
            Latency::Batch => "batch",
            Latency::Lateness => "lateness",
        };
        query.map_or(name.to_string(), |id| format!("{name}.{id}"))
    }
}
