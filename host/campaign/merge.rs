//! Joins the shards of a result set.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::format::Manifest;
use crate::record::ResultSet;

/// Writes the whole set into a folder that has been claimed for it.
///
/// # Errors
/// If a shard is missing, given twice, unfinished, or was run with other engines, inputs or settings.
pub fn merge(shards: &[ResultSet], folder: &Path) -> Result<ResultSet> {
    let first = shards.first().context("name the shards to merge")?;
    let count = first.manifest.shard.map_or(0, |shard| shard.count);
    let mut by_index = BTreeMap::new();
    let mut answers = BTreeMap::new();
    for set in shards {
        let (name, first_name) = (set.folder().display(), first.folder().display());
        let whole =
            || format!("{name} is a whole result set, not a shard; only `run --shard` makes those");
        let shard = set.manifest.shard.with_context(whole)?;
        let other_count = (shard.count != count)
            .then(|| format!("they are one of {count} and of {}", shard.count));
        if let Some(mismatch) = other_count.or_else(|| first.manifest.mismatch(&set.manifest)) {
            bail!(
                "{first_name} and {name} do not match: {mismatch}; run every shard with the same command"
            );
        }
        if let Some(twin) = by_index.insert(shard.index, set) {
            bail!(
                "{} and {name} overlap: both are shard {shard}; leave one out",
                twin.folder().display()
            );
        }
        ensure!(
            set.is_sealed() && set.missing_rounds().next().is_none(),
            "{name} is unfinished, which leaves a gap; run its command again with --resume"
        );
        for round in set.rounds.values() {
            let Some(answer) = &round.answer_sha256 else { continue };
            ensure!(
                *answers.entry(round.id.scenario).or_insert(answer) == answer,
                "the shards' oracles disagree on {}; run every shard with one build of cepbench",
                set.manifest.scenarios[round.id.scenario].title()
            );
        }
    }
    if let Some(index) = (0..count).find(|index| !by_index.contains_key(index)) {
        bail!("there is a gap: shard {index}/{count} is missing; name all {count} shards");
    }

    let mut merged = ResultSet::begin(folder, Manifest { shard: None, ..first.manifest.clone() });
    merged.store_contents_of(first)?;
    for round in shards.iter().flat_map(|set| set.rounds.values()) {
        merged.add_round(round.clone())?;
    }
    // Last, so that a merge which is cut short never looks like a run that lacks some rounds.
    merged.save_manifest()?;
    Ok(merged)
}
