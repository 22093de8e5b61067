//! The contract as a program speaks it: the kinds of frame, and the JSON in them.
//! docs/native.md is the specification.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::messages::Accepted;
use super::v0_2::lower_streams;
use super::version::Contract;
use crate::format::{Checkpointing, Description};
use crate::model::Stream;
use crate::text::excerpt;

/// The kinds of frame from a program.
pub const REPLY: u32 = 0;
pub const EMIT: u32 = 1;

/// The kinds of frame from the host.
#[derive(Clone, Copy)]
pub enum Request {
    Describe = 1,
    Open,
    AddQuery,
    Start,
    RemoveQuery,
    Push,
    Finish,
    Statistics,
    Snapshot,
    Restore,
    Checkpoint,
    Fail,
}

/// The reply to `describe`.
#[derive(Deserialize)]
pub struct Introduction {
    #[serde(flatten)]
    pub description: Description,
    #[serde(default)]
    pub warm_up_ms: u64,
    /// Whether it can spread its work over threads.
    #[serde(default)]
    pub threads: bool,
    #[serde(default)]
    snapshots: bool,
    #[serde(default)]
    state_folder: bool,
}

impl Introduction {
    pub(in crate::engine) fn checkpointing(&self, contract: Contract) -> Checkpointing {
        match contract {
            Contract::V0_2 if self.state_folder => Checkpointing::Own,
            Contract::V0_2 if self.snapshots => Checkpointing::Snapshots,
            Contract::V0_1 | Contract::V0_2 => Checkpointing::None,
        }
    }
}

/// The reply to `checkpoint`.
#[derive(Deserialize)]
pub struct CheckpointReply {
    pub bytes: Option<u64>,
}

/// The reply to `fail`.
#[derive(Deserialize)]
pub struct FailReply {
    pub checkpoint: u64,
}

/// The reply to `add-query`, unless it is null.
#[derive(Deserialize)]
#[serde(untagged, expecting = "null, a string or an object")]
pub enum QueryReply {
    Declined(String),
    Accepted(Accepted),
}

/// The payload of `describe`.
pub fn offer() -> Value {
    json!({ "contracts": Contract::NEWEST_FIRST.map(Contract::number) })
}

/// The version that a reply to `describe` names. It is read before the rest of the reply, which
/// may differ in a version that this host does not know.
///
/// # Errors
/// With the rest of a sentence that starts with the program's name.
pub(in crate::engine) fn chosen_contract(reply: &Value) -> Result<Contract, String> {
    let named = &reply["contract"];
    let known = Contract::NEWEST_FIRST;
    known.into_iter().find(|contract| named == contract.number()).ok_or_else(|| {
        format!(
            "gives {} as its `contract` in reply to `describe`, and this cepbench speaks only \
             \"{}\"; have the program give one of those, or use a later cepbench",
            excerpt(&named.to_string(), 64),
            known.map(Contract::number).join("\" and \"")
        )
    })
}

/// The payload of `open`.
pub(in crate::engine) fn opening(
    contract: Contract,
    streams: &[Stream],
    options: &[(String, String)],
    threads: u32,
    state_folder: Option<&Path>,
) -> Value {
    let mut payload = json!({ "streams": lower_streams(streams), "options": options });
    if contract != Contract::V0_1 {
        payload["threads"] = json!(threads);
        payload["state_folder"] = json!(state_folder.map(Path::to_string_lossy));
    }
    payload
}

/// What a reply to `add-query` means. The error is the engine's reason for declining.
pub fn acceptance(reply: Option<QueryReply>) -> Result<Accepted, String> {
    match reply {
        None => Ok(Accepted::default()),
        Some(QueryReply::Accepted(said)) => Ok(said),
        Some(QueryReply::Declined(reason)) => Err(reason),
    }
}
