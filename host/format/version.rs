//! The versions of the format, and the migration of a manifest from each to the next.

use anyhow::{Context, Result};
use serde_json::{Value, json};

/// Rises when an older program would misread a result set. Every earlier format must still open.
pub const FORMAT: u32 = 2;

/// Rises when cepbench changes what a figure measures.
pub const METHOD: u32 = 2;

/// Gives a manifest of format 1 the keys of format 2. Its `format` stays, since the set's other
/// files are still of that format.
///
/// # Errors
/// If it lacks one of the tables that get a new key.
pub fn migrate_manifest_from_format_1(manifest: &mut Value) -> Result<()> {
    let versions = manifest.get_mut("versions").and_then(Value::as_object_mut);
    versions.context("it has no `versions`")?.insert("method".into(), json!(1));

    let scenarios = manifest.get_mut("scenarios").and_then(Value::as_array_mut);
    for scenario in scenarios.context("it has no `scenarios`")? {
        let scenario = scenario.as_object_mut().context("a scenario is not a table")?;
        scenario.insert("events".into(), json!("format-1-sources"));
    }
    Ok(())
}
