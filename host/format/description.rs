use serde::{Deserialize, Serialize};

use super::recovery::Checkpointing;

/// What an engine calls itself. The text is printable and short, but not to be believed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub version: String,
    pub summary: String,
    pub options: Vec<OptionHelp>,
    /// A yardstick that does not answer queries: timed, but never verified or ranked.
    pub baseline: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionHelp {
    pub key: String,
    pub help: String,
}

/// An engine that fits the contract and accepts its options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub description: Description,
    /// None for a program.
    pub compile_ns: Option<u64>,
    #[serde(default, skip_serializing_if = "Checkpointing::is_none")]
    pub checkpointing: Checkpointing,
}
