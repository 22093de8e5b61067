//! What an engine says, in the host's own types. None of it is to be believed.

use serde::{Deserialize, Serialize};

use super::v0_2;
use crate::format::{Description, Heap, OptionHelp};
use crate::text::{excerpt, printable};

/// Of an engine's options, and of its counters.
const MOST_LISTED: usize = 64;
const MOST_TRANSLATION_CHARS: usize = 20_000;

/// How an engine has taken a query.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Accepted {
    /// The query in the engine's own language, as its adapter wrote it.
    #[serde(default)]
    pub translation: Option<String>,
    /// Its results have values, but no time, trigger or target.
    #[serde(default, rename = "values_only")]
    pub is_values_only: bool,
}

/// What an engine says of its own state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfReport {
    pub heap: Option<Heap>,
    pub counters: Vec<(String, u64)>,
}

impl Description {
    /// With its text printable and its size bounded.
    pub(in crate::engine) fn sanitized(self) -> Description {
        let options = self.options.iter().take(MOST_LISTED).map(|option| OptionHelp {
            key: excerpt(&option.key, 64),
            help: excerpt(&option.help, 300),
        });
        Description {
            name: excerpt(&self.name, 64),
            version: excerpt(&self.version, 64),
            summary: excerpt(&self.summary, 300),
            options: options.collect(),
            baseline: self.baseline,
        }
    }
}

impl Accepted {
    /// With its text printable and bounded. Only a query for which the workload has text in the
    /// engine's own words may be judged on values alone, so no engine can choose an easier check.
    pub(in crate::engine) fn sanitized(self, has_own_text: bool) -> Accepted {
        let translation = self.translation.map(|text| {
            let start: String = text.chars().take(MOST_TRANSLATION_CHARS).collect();
            let lines: Vec<String> = start.lines().map(|line| printable(line).into()).collect();
            lines.join("\n")
        });
        Accepted { translation, is_values_only: self.is_values_only && has_own_text }
    }
}

impl SelfReport {
    /// With its text printable and its size bounded.
    pub(in crate::engine) fn sanitized(self) -> SelfReport {
        let counters = self.counters.iter().take(MOST_LISTED);
        let counters = counters.map(|(name, count)| (excerpt(name, 64), *count)).collect();
        SelfReport { counters, heap: self.heap }
    }
}

impl From<v0_2::Description> for Description {
    fn from(said: v0_2::Description) -> Description {
        let v0_2::Description { name, version, summary, options, baseline } = said;
        let options = options.into_iter().map(|each| OptionHelp { key: each.key, help: each.help });
        Description { name, version, summary, options: options.collect(), baseline }
    }
}

impl From<v0_2::Accepted> for Accepted {
    fn from(said: v0_2::Accepted) -> Accepted {
        Accepted { translation: said.translation, is_values_only: said.values_only }
    }
}

impl From<v0_2::SelfReport> for SelfReport {
    fn from(said: v0_2::SelfReport) -> SelfReport {
        let heap =
            said.heap.map(|heap| Heap { live_bytes: heap.live_bytes, used_bytes: heap.used_bytes });
        SelfReport { heap, counters: said.counters }
    }
}
