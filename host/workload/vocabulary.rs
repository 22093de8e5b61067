//! Every key and word that the readers know, for the tests that hold the formats still.

use super::{load, pace, suite, template};
use crate::events::file::time::Count;
use crate::events::file::{self, date, number};
use crate::events::{generator, source};
use crate::text::DURATION_UNITS;

/// Each kind of table with its keys, each key that takes a word with its words, and the words of
/// templates and of cells.
pub fn vocabulary() -> Vec<(&'static str, Vec<&'static str>)> {
    fn words<T>(meanings: &[(&'static str, T)]) -> Vec<&'static str> {
        meanings.iter().map(|(word, _)| *word).collect()
    }
    vec![
        ("workload", [&load::SETTINGS[..], &load::SECTIONS].concat()),
        ("workload.stream", words(&load::TYPES)),
        ("query", load::QUERY_KEYS.into()),
        ("pace", pace::KEYS.into()),
        ("pace.due", words(&pace::DUES)),
        ("source", [&source::shared_keys()[..], &source::OWN_KEYS].concat()),
        ("source.format", words(&file::FORMATS)),
        ("source.time_unit", words(&Count::words())),
        ("source.date_order", words(&date::ORDERS)),
        ("source.decimal", words(&number::MARKS)),
        ("phase", source::PHASE_KEYS.into()),
        ("generator", generator::parse::keys()),
        ("generator.time", words(&DURATION_UNITS)),
        ("suite", suite::KEYS.into()),
        ("entry", suite::ENTRY_KEYS.into()),
        ("template", [&template::draws::NAMES[..], &words(&template::FILTERS)].concat()),
        ("cell", [&number::NULLS[..], &number::TRUES, &number::FALSES].concat()),
        ("zone", words(&date::ZONES)),
    ]
}
