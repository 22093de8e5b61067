//! Results, and the differences between answers, as people see them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::Value;
use crate::text::is_printable;

/// A result as `cepbench results` prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultLine {
    pub query: String,
    pub time: i64,
    pub trigger: Option<u64>,
    pub target: u64,
    pub values: Vec<Value>,
}

/// How an engine's answer differs from the oracle's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub expected: u64,
    pub emitted: u64,
    pub missing: u64,
    pub extra: u64,
    /// Whether `missing` and `extra` are scaled up from a slice of the results.
    pub is_estimate: bool,
    pub first_missing: Vec<ResultLine>,
    pub first_extra: Vec<ResultLine>,
}

impl Difference {
    /// The counts, in one line.
    pub fn summary(&self) -> String {
        let Difference { expected, missing, extra, .. } = self;
        let about = if self.is_estimate { "about " } else { "" };
        format!("{about}{missing} of {expected} results are missing, and {about}{extra} are extra")
    }

    /// The first missing and extra results, as printable lines.
    pub fn examples(&self) -> impl Iterator<Item = String> {
        let sides = [("missing:", &self.first_missing), ("extra:  ", &self.first_extra)];
        sides
            .into_iter()
            .flat_map(|(side, lines)| lines.iter().map(move |line| format!("{side} {line}")))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        self.examples().try_for_each(|line| write!(f, "\n{line}"))
    }
}

/// One line of JSON, in which nothing can drive a terminal.
impl fmt::Display for ResultLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = serde_json::to_string(self).map_err(|_| fmt::Error)?;
        let mut written = 0;
        for (at, unsafe_char) in json.char_indices().filter(|(_, c)| !is_printable(*c)) {
            write!(f, "{}\\u{:04x}", &json[written..at], u32::from(unsafe_char))?;
            written = at + unsafe_char.len_utf8();
        }
        f.write_str(&json[written..])
    }
}
