use std::sync::Arc;

use anyhow::Result;

use super::clock::Clock;
use super::feed::Feed;
use super::method::Method;
use super::snapshot::Viewer;
use super::watch::Watch;
use crate::engine::{Instance, SharedOutlet};

/// An engine, an input and a clock: what the passes of one worker share.
pub(crate) struct Bench<'a> {
    pub feed: &'a Feed,
    pub options: &'a [(String, String)],
    pub method: &'a dyn Method,
    pub clock: Arc<dyn Clock>,
    pub watch: &'a Watch,
    /// Present when a person is watching.
    pub viewer: Option<&'a dyn Viewer>,
    pub start_instance: &'a dyn Fn(SharedOutlet) -> Result<Box<dyn Instance>>,
    /// Starts the engine anew, where its instances share memory.
    pub restart: &'a dyn Fn() -> Result<()>,
}
