//! What an engine says, in the host's own types. None of it is to be believed.

use serde::{Deserialize, Serialize};

use super::v0_2;
use super::version::Lowered;
use crate::format::{Description, Heap, OptionHelp, Wording};
use crate::text::{excerpt, printable};

/// Of an engine's options, and of its counters.
const MOST_LISTED: usize = 64;
const MOST_WORDING_CHARS: usize = 20_000;

/// How an engine has taken a query.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Accepted {
    /// The query in the engine's own language, as its adapter wrote it.
    #[serde(default)]
    translation: Option<String>,
    /// Its results have values, but no time, trigger or target.
    #[serde(default, rename = "values_only")]
    is_values_only: bool,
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
    /// The text that the engine runs for the query, if it has any. Only the workload's own text may
    /// be judged on values alone, so that no engine can choose an easier check for itself.
    pub fn wording(self, id: u32, query: &Lowered) -> Option<Wording> {
        let own_text = query.own_text();
        let text = own_text.or(self.translation.as_deref())?;
        let start: String = text.chars().take(MOST_WORDING_CHARS).collect();
        let lines: Vec<String> = start.lines().map(printable).collect();
        Some(Wording {
            query: id,
            text: lines.join("\n"),
            is_own: own_text.is_some(),
            is_values_only: self.is_values_only && own_text.is_some(),
        })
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
