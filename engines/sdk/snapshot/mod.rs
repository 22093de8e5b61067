//! Checkpoints: implement [`Snapshots`], and write `export_engine!(Mine, snapshots)`.
//!
//! State is whatever implements serde's traits, as the SDK's events, values, aggregates and
//! [`Reorder`](crate::Reorder) do. It is stored in postcard's format.

mod rc;
#[cfg(test)]
mod tests;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::rc::Rc;
use crate::Engine;
use crate::queries::Source;

/// An engine that can recover from a crash without being given the whole input again.
pub trait Snapshots: Engine {
    /// Writes all the state that events and watermarks have made. Later results must be the same as
    /// if it had not been called.
    fn snapshot(&mut self, state: &mut Writer);

    /// Reads that state in the same order. The engine has been given the same queries again.
    ///
    /// # Errors
    /// With the reason why it cannot.
    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String>;
}

/// A snapshot that is being written.
pub struct Writer(Vec<u8>);

impl Writer {
    /// The bytes of all that `write` puts.
    pub fn collect(write: impl FnOnce(&mut Writer)) -> Vec<u8> {
        let mut writer = Writer(Vec::new());
        write(&mut writer);
        rc::forget_all();
        writer.0
    }

    /// # Panics
    /// If the value cannot be serialized, as a sequence of unknown length cannot.
    pub fn put(&mut self, value: &(impl Serialize + ?Sized)) {
        let bytes = std::mem::take(&mut self.0);
        self.0 = postcard::to_extend(value, bytes).expect("the state can be serialized");
    }
}

/// The rest of a snapshot that is being read.
pub struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    /// Has `read` take a whole snapshot.
    ///
    /// # Errors
    /// If it fails, or leaves something unread.
    pub fn read_all(
        bytes: &[u8],
        read: impl FnOnce(&mut Reader<'_>) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut reader = Reader(bytes);
        let outcome = read(&mut reader);
        rc::forget_all();
        outcome?;
        match reader.0.len() {
            0 => Ok(()),
            left => Err(format!("`restore` left {left} bytes unread that `snapshot` wrote")),
        }
    }

    /// # Errors
    /// If the next bytes are not such a value.
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|error| {
            format!("the snapshot holds no `{}` here: {error}", std::any::type_name::<T>())
        })?;
        self.0 = rest;
        Ok(value)
    }
}

/// Serde cannot be derived on the generated type itself.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Source")]
enum StoredSource {
    Raw(u32),
    Derived(u32),
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredSource::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Source, D::Error> {
        StoredSource::deserialize(deserializer)
    }
}
