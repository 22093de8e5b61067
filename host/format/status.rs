use std::fmt;

use serde::{Deserialize, Serialize};

use super::difference::Difference;
use crate::text::excerpt;

/// How a cell ended. Only `Ok` is ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Ok,
    /// Measured, but nobody can say whether the answer is right.
    Unverified,
    /// The engine declined a query.
    Unsupported,
    Timeout,
    OutOfMemory,
    Crashed,
    Wrong,
}

impl Status {
    /// Whether the engine is to blame, so that the exit status is 1.
    pub fn is_fault(self) -> bool {
        !matches!(self, Status::Ok | Status::Unverified | Status::Unsupported)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Ok => "ok",
            Status::Unverified => "unverified",
            Status::Unsupported => "unsupported",
            Status::Timeout => "timeout",
            Status::OutOfMemory => "out-of-memory",
            Status::Crashed => "crashed",
            Status::Wrong => "wrong",
        })
    }
}

/// Why an engine gave no verified answer. This is a finding about it, not an error of the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{status}: {reason}")]
pub struct Failure {
    pub status: Status,
    /// One line.
    pub reason: String,
    /// For `unsupported`, the queries that it declined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declined: Vec<Declined>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declined {
    pub query: String,
    pub reason: String,
}

impl Declined {
    pub fn new(query: &str, reason: &str) -> Declined {
        Declined { query: query.to_string(), reason: excerpt(reason, 300) }
    }
}

impl Failure {
    /// Reasons quote engines, so the text is made printable and cut short.
    pub fn new(status: Status, reason: impl AsRef<str>) -> Failure {
        Failure { status, reason: excerpt(reason.as_ref(), 600), declined: Vec::new() }
    }

    pub(crate) fn beyond_memory(most_bytes: u64) -> Failure {
        let reason =
            format!("asked for more than {} MiB; --memory-limit allows more", most_bytes >> 20);
        Failure::new(Status::OutOfMemory, reason)
    }
}

/// Why a cell is not `ok`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    #[serde(flatten)]
    pub failure: Failure,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        Fault { failure, difference: None }
    }
}
