//! The runtime's errors, as users see them.

use crate::text::excerpt;

/// A runtime's error and its causes, on one short line.
pub(super) fn brief(error: &wasmtime::Error) -> String {
    excerpt(&format!("{error:#}").replace('\n', " "), 400)
}
