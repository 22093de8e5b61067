//! Finds the engines that are one build under different options, as a sweep of an option makes them.

use indexmap::IndexSet;

use crate::format::EngineRecord;

pub(super) fn value<'a>(engine: &'a EngineRecord, key: &str) -> Option<&'a str> {
    engine.options.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
}

/// The options that have several values among the engines of one build.
pub(super) fn swept_keys(engines: &[EngineRecord]) -> IndexSet<&str> {
    let mut keys = IndexSet::new();
    for engine in engines {
        for (key, own) in &engine.options {
            let mut twins = engines.iter().filter(|other| other.sha256 == engine.sha256);
            if twins.any(|twin| value(twin, key).is_some_and(|other| other != own)) {
                keys.insert(key.as_str());
            }
        }
    }
    keys
}

/// All that tells an engine from others, but for one option.
pub(super) fn apart_from<'a>(
    engine: &'a EngineRecord,
    key: &str,
) -> (&'a str, Vec<&'a (String, String)>) {
    (&engine.sha256, engine.options.iter().filter(|(own, _)| own != key).collect())
}
