//! What a worker tells its parent.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::drive::Snapshot;
use crate::engine::ProcessGroup;
use crate::format::Failure;
use crate::model::{QueryResult, Value};

/// A line on a worker's standard output.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// So many events have been delivered.
    Progress(u64),
    Snapshot(Snapshot),
    Results(Vec<SentResult>),
    Done(serde_json::Value),
    Failed(Failure),
    /// The input was bad, or the engine's file.
    Refused(String),
}

/// Keeps this format out of the library's public type.
#[derive(Serialize, Deserialize)]
pub(super) struct SentResult(#[serde(with = "Fields")] pub QueryResult);

#[derive(Serialize, Deserialize)]
#[serde(remote = "QueryResult")]
struct Fields {
    time_ns: i64,
    query: u32,
    trigger: Option<u64>,
    target: u64,
    values: Vec<Value>,
}

/// Waits while the parent is not reading, and ends the process if it has gone.
pub(super) fn send(message: &Message) {
    let mut line = serde_json::to_vec(message).expect("messages are plain data");
    line.push(b'\n');
    let mut out = io::stdout().lock();
    if out.write_all(&line).and_then(|()| out.flush()).is_err() {
        exit();
    }
}

pub(super) fn exit() -> ! {
    ProcessGroup::end_current();
    // Unlike the standard library's, this exit runs no clean-up while a thread is inside the engine.
    signal_hook::low_level::exit(0)
}
