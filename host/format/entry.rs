use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What an engine's `engine.toml` declares, or the command that followed `exec:`. A result set
/// holds this only to be read: nothing is ever started from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub summary: String,
    pub version: String,
    pub licence: String,
    /// The program and its arguments, in which `{folder}` stands for the entry's own folder.
    /// Empty for a component.
    pub command: Vec<String>,
    /// Variables that the program gets besides the user's.
    pub environment: BTreeMap<String, String>,
}
