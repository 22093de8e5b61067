//! What a source needs to know of its workload.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::document::{Node, Parsed};
use crate::model::Stream;

pub struct Setting<'a> {
    /// How errors name the workload.
    pub origin: &'a str,
    pub text: &'a str,
    /// What `file` keys are relative to.
    pub base_dir: &'a Path,
    /// Where present, each `file` as written is looked up here, and no other file is ever opened.
    pub stored_files: Option<&'a BTreeMap<String, PathBuf>>,
    /// For a `file` as written, the encoding that it has where its source names none.
    pub encodings: &'a BTreeMap<String, String>,
    /// Whether events must be those that a result set of format 1 was measured on.
    pub reads_as_format_1: bool,
    /// The params that the user has set.
    pub set_params: Vec<&'a str>,
    pub streams: &'a [Stream],
    /// For each stream, the places of its fields of the type `time`, in rising order.
    pub time_fields: Vec<Vec<usize>>,
    pub seed: i64,
    /// Each `file` key that is a param, or starts with one: its offset, and that param.
    pub path_params: Vec<(usize, String)>,
}

/// The number of the stream that `name`, written at `place`, stands for.
pub fn stream_number(place: &Node, name: &str, streams: &[Stream]) -> Parsed<usize> {
    let names = || streams.iter().map(|stream| stream.name.as_str());
    names().position(|known| known == name).ok_or_else(|| place.unknown("stream", name, names()))
}
