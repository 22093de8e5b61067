//! What a source needs to know of its workload.

use super::definition::Definition;
use super::document::{Node, Parsed};
use crate::model::Stream;

pub struct Setting<'a> {
    pub definition: &'a Definition,
    pub streams: &'a [Stream],
    pub seed: i64,
    /// As [`path_params`](super::definition::path_params) gives them.
    pub path_params: Vec<(usize, String)>,
}

/// The number of the stream that `name`, written at `place`, stands for.
pub fn stream_number(place: &Node, name: &str, streams: &[Stream]) -> Parsed<usize> {
    let names = || streams.iter().map(|stream| stream.name.as_str());
    names().position(|known| known == name).ok_or_else(|| place.unknown("stream", name, names()))
}
