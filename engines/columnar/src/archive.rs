//! Snapshots. Each part names its state once, and the same code saves it and restores it.

use cepbench_sdk::snapshot::{Reader, Writer};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub enum Archive<'a, 'b> {
    Saving(&'a mut Writer),
    Restoring(&'a mut Reader<'b>),
    /// Restoring has failed for this reason, and nothing more is read.
    Failed(String),
}

impl Archive<'_, '_> {
    /// Saves a value, or replaces it with the one that was saved.
    pub fn keep<T: Serialize + DeserializeOwned>(&mut self, value: &mut T) {
        match self {
            Archive::Saving(writer) => writer.put(value),
            Archive::Restoring(reader) => match reader.take() {
                Ok(saved) => *value = saved,
                Err(reason) => *self = Archive::Failed(reason),
            },
            Archive::Failed(_) => {}
        }
    }
}
