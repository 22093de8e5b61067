//! Cuts a failing workload down, until no query, event, setting, field or run of tokens can go.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::Result;
use toml::Value;

use super::case::Case;
use super::examine::{Examiner, Verdict};
use super::report::Counterexample;
use crate::format::Status;
use crate::query::{Declaration, Network, check, token_ranges};

/// Runs of the engine. What has been reached when they are spent still fails.
const MOST_TRIALS: u32 = 2_000;
/// A run that hangs takes a whole timeout, so it counts as this many.
const TRIALS_IN_A_HANG: u32 = 250;
/// A long case is slow to run, so it counts as one more for every so many events.
const EVENTS_IN_A_TRIAL: usize = 200;

impl Examiner<'_> {
    /// A smallest workload that the engine fails with the same status.
    ///
    /// # Errors
    /// If the engine's file has changed.
    pub fn shrink(&self, counterexample: Counterexample) -> Result<Counterexample> {
        let network = counterexample.case.prepare()?.network;
        let mut shrinker = Shrinker { examiner: self, best: counterexample, network, trials: 0 };
        loop {
            let before = shrinker.best.case.clone();
            shrinker.drop_items(|case| &mut case.queries)?;
            shrinker.drop_items(|case| &mut case.rows)?;
            while shrinker.adopt_any(without_a_setting(&shrinker.best.case))? {}
            for query in 0..shrinker.best.case.queries.len() {
                while shrinker.adopt_any(shorter_texts(
                    &shrinker.best.case,
                    &shrinker.network,
                    query,
                ))? {}
            }
            while shrinker.adopt_any(without_a_stream_or_field(&shrinker.best.case))? {}
            if shrinker.best.case == before {
                return Ok(shrinker.best);
            }
        }
    }
}

struct Shrinker<'a> {
    examiner: &'a Examiner<'a>,
    best: Counterexample,
    /// That of `best`.
    network: Network,
    trials: u32,
}

impl Shrinker<'_> {
    /// Takes the first candidate that is a valid workload and still fails, if there is one.
    fn adopt_any(&mut self, candidates: impl IntoIterator<Item = Case>) -> Result<bool> {
        for candidate in candidates {
            if self.trials >= MOST_TRIALS {
                break;
            }
            let Ok(prepared) = candidate.prepare() else { continue };
            let verdict = self.examiner.judge(&candidate, &prepared.input, &prepared)?;
            self.trials += match &verdict {
                Verdict::Failed(found) if found.failure.status == Status::Timeout => {
                    TRIALS_IN_A_HANG
                }
                _ => 1 + (candidate.rows.len() / EVENTS_IN_A_TRIAL) as u32,
            };
            if let Verdict::Failed(smaller) = verdict
                && smaller.failure.status == self.best.failure.status
            {
                (self.best, self.network) = (*smaller, prepared.network);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Drops halves of a list, then quarters, and so on down to single items.
    fn drop_items<T>(&mut self, list: fn(&mut Case) -> &mut Vec<T>) -> Result<()> {
        let mut length = list(&mut self.best.case).len().next_power_of_two();
        while length > 0 {
            let mut end = list(&mut self.best.case).len();
            while end > 0 && self.trials < MOST_TRIALS {
                let start = end.saturating_sub(length);
                let mut candidate = self.best.case.clone();
                list(&mut candidate).drain(start..end);
                self.adopt_any([candidate])?;
                end = start;
            }
            length /= 2;
        }
        Ok(())
    }
}

/// The case after an edit, if the edit found something to remove.
fn edited(case: &Case, edit: impl FnOnce(&mut Case) -> Option<Value>) -> Option<Case> {
    let mut candidate = case.clone();
    edit(&mut candidate).map(|_| candidate)
}

fn without_a_setting(case: &Case) -> Vec<Case> {
    let of_workload = ["description", "batch_size", "max_delay", "heartbeat"]
        .map(|key| edited(case, |case| case.settings.remove(key)));
    let of_queries = (0..case.queries.len()).flat_map(|query| {
        ["emit", "start", "stop"].map(|key| edited(case, |case| case.queries[query].remove(key)))
    });
    of_workload.into_iter().chain(of_queries).flatten().collect()
}

fn without_a_stream_or_field(case: &Case) -> Vec<Case> {
    let mut candidates = Vec::new();
    let streams = case.settings["stream"].as_table().into_iter().flatten();
    let mut fields = Vec::new();
    for (stream, declared) in streams {
        candidates
            .extend(edited(case, |case| case.settings["stream"].as_table_mut()?.remove(stream)));
        for field in declared.as_table().into_iter().flat_map(|fields| fields.keys()) {
            candidates.extend(edited(case, |case| {
                case.settings["stream"][stream].as_table_mut()?.remove(field)
            }));
            fields.push(field.as_str());
        }
    }
    // The first two columns are the stream and the time, or else cannot be cut validly.
    for (column, _) in
        case.header.split(',').enumerate().skip(2).filter(|(_, name)| !fields.contains(name))
    {
        let mut candidate = case.clone();
        for line in candidate.rows.iter_mut().chain([&mut candidate.header]) {
            let cells = line.split(',').enumerate().filter(|(place, _)| *place != column);
            *line = cells.map(|(_, cell)| cell).collect::<Vec<_>>().join(",");
        }
        candidates.push(candidate);
    }
    candidates
}

/// The case with each valid way to cut tokens out of one query, from the largest cut.
fn shorter_texts(
    case: &Case,
    network: &Network,
    query: usize,
) -> impl Iterator<Item = Case> + use<> {
    let (case, streams) = (case.clone(), network.streams.clone());
    let mut declarations: Vec<Declaration> =
        network.queries.iter().map(Declaration::from).collect();
    let text = declarations[query].text.clone();
    let tokens = token_ranges(&text);
    cuts(&text, &tokens).into_iter().filter_map(move |cut| {
        let shorter = cut.apply(&text, &tokens);
        // Most cuts are not valid, which the checker alone tells far faster than loading a workload.
        declarations[query].text.clone_from(&shorter);
        check(streams.clone(), &declarations[..=query]).ok()?;
        edited(&case, |case| case.queries[query].insert("text".into(), shorter.into()))
    })
}

/// A run of tokens to remove, and the bracket that closes one that is opened in the run.
struct Cut {
    run: Range<usize>,
    closer: Option<usize>,
}

fn cuts(text: &str, tokens: &[Range<usize>]) -> Vec<Cut> {
    // The runs are quadratic in number, so a long text is cut coarsely until it is short.
    const MOST_STARTS: usize = 150;
    let stride = tokens.len().div_ceil(MOST_STARTS);
    let (mut cuts, mut open) = (Vec::new(), Vec::new());
    for (last, token) in tokens.iter().enumerate() {
        cuts.extend(
            (1..=last).step_by(stride).map(|first| Cut { run: first..last + 1, closer: None }),
        );
        // These leave `x` of `(x)`, `f(x)` and `CASE .. x END`.
        match &text[token.clone()].to_ascii_uppercase()[..] {
            "(" | "CASE" => open.push(last),
            ")" | "END" => {
                let opener = open.pop().unwrap_or(last).max(1);
                for end in opener + 1..last {
                    cuts.extend(
                        [opener - 1, opener]
                            .map(|first| Cut { run: first..end, closer: Some(last) }),
                    );
                }
            }
            _ => {}
        }
    }
    cuts.sort_by_key(|cut| Reverse(cut.run.len()));
    cuts
}

impl Cut {
    fn apply(&self, text: &str, tokens: &[Range<usize>]) -> String {
        let mut shorter = String::new();
        let mut was_cut = false;
        for (number, token) in tokens.iter().enumerate() {
            let is_cut = self.run.contains(&number) || self.closer == Some(number);
            if !is_cut {
                let word = &text[token.clone()];
                let would_fuse = was_cut
                    && word.starts_with(char::is_alphanumeric)
                    && !shorter.ends_with(['(', '[', '.', '{']);
                if would_fuse || text[..token.start].ends_with(char::is_whitespace) {
                    shorter.push(' ');
                }
                shorter += word;
            }
            was_cut = is_cut;
        }
        shorter
    }
}
