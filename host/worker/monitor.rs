use anyhow::Result;

use crate::drive::Snapshot;
use crate::format::Command;

/// Watches the workers of a [`super::Harness`].
pub trait Monitor: Send + Sync {
    /// Called about ten times a second. Only a paced run gives snapshots, and obeys commands.
    ///
    /// # Errors
    /// To end the worker, and with it whatever the harness was doing.
    fn exchange(&self, snapshot: Option<Snapshot>) -> Result<Vec<Command>>;
}
