//! The few sentences that a result set comes to. They claim no more than the intervals allow.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexMap;

use crate::analysis::{Analysis, Cell, Criteria};
use crate::format::Status;
use crate::report::contest::{Contest, Outcome};
use crate::report::figure::{self, counted, label, some_of};
use crate::report::page::Finding;
use crate::report::subject::Subject;
use crate::report::table::Tone;
use crate::report::{capacity, entries};
use crate::text::excerpt;

const MOST_WARNINGS: usize = 40;

pub(super) fn verdict(subject: &Subject) -> Result<Finding> {
    let analysis = subject.analysis;
    let manifest = &analysis.set.manifest;
    let Outcome { sentence: headline, is_settled } = match &manifest.capacity {
        Some(search) => Outcome {
            sentence: capacity::finding(analysis, search) + ".",
            is_settled: search.highest().is_some(),
        },
        None => headline(analysis),
    };
    let mut sentences = Vec::new();
    if let Some(shard) = manifest.shard {
        sentences.push(format!("This is only shard {shard}; cepbench merge joins it to the rest."));
    }
    let (shown, measured) = (analysis.engines().count(), manifest.engines.len());
    if shown < measured {
        sentences.push(format!("This shows {shown} of the {measured} engines that were measured."));
    }
    sentences.extend(unranked(analysis));
    if manifest.capacity.is_none() && manifest.scenarios.len() > 1 {
        sentences.extend(first_places(analysis));
    }

    let all = analysis.warnings()?;
    let mut warnings = Vec::new();
    for warning in all.iter().take(MOST_WARNINGS) {
        // A remedy is for whoever measures, and a visitor to a site can do nothing with it.
        let is_for_visitors = subject.published_as.is_some();
        let text = if is_for_visitors { warning.finding() } else { warning.to_string() };
        warnings.push(excerpt(&text, 1000));
    }
    if all.len() > MOST_WARNINGS {
        let rest = all.len() - MOST_WARNINGS;
        warnings.push(format!("{rest} more, which `cepbench report` prints"));
    }
    if !all.is_empty() {
        let count = counted(all.len(), "warning");
        sentences.push(format!("Read the {count} before you quote a figure."));
    }
    let tone = if analysis.has_fault() {
        Tone::Bad
    } else if is_settled && all.is_empty() {
        Tone::Good
    } else {
        Tone::Doubtful
    };
    Ok(Finding { tone, headline, sentences, warnings })
}

fn headline(analysis: &Analysis) -> Outcome {
    let (league, criteria) = (analysis.league(), analysis.criteria());
    let (count, criterion) = (league.scenario_count, criterion(&criteria));
    let is_ranked = league.table(&criteria).iter().any(|row| row.rank.is_some());
    let sentence = match Contest::of(&league, &criteria) {
        Some(contest) if !criteria.is_weighted() => return contest.outcome(),
        Some(contest) if is_ranked => {
            let (leader, scope) = (label(&contest.leader.engine.label), contest.scope());
            format!("{leader} has the best {criterion}{scope}, which has no interval.")
        }
        _ if league.teams.iter().any(|team| team.passed() == count) => {
            format!("No engine is ranked: none has a figure for {criterion}.")
        }
        _ if count > 1 => {
            format!("No engine is verified in all {count} scenarios, so none ranks overall.")
        }
        _ => "No engine has a verified answer, so none is ranked.".to_string(),
    };
    Outcome { sentence, is_settled: false }
}

fn criterion(criteria: &Criteria) -> String {
    let nouns = some_of(criteria.metrics().map(figure::noun));
    if criteria.is_weighted() { format!("weighted score of {nouns}") } else { nouns }
}

/// Who leads scenario by scenario, which a mean can hide.
fn first_places(analysis: &Analysis) -> Option<String> {
    let criteria = analysis.criteria();
    let mut wins: IndexMap<String, usize> = IndexMap::new();
    let mut undecided = 0;
    for cells in analysis.scenarios() {
        let league = analysis.league_of(&[cells[0].scenario_index]);
        let Some(contest) = Contest::of(&league, &criteria).filter(Contest::has_rivals) else {
            continue;
        };
        if criteria.is_weighted() || contest.is_won() {
            *wins.entry(label(&contest.leader.engine.label)).or_default() += 1;
        } else {
            undecided += 1;
        }
    }
    wins.sort_by(|_, a, _, b| b.cmp(a));
    let mut parts = Vec::new();
    if !wins.is_empty() {
        let leads = |(name, &count)| format!("{name} leads in {}", counted(count, "scenario"));
        parts.push(some_of(wins.iter().map(leads)));
    }
    if undecided > 0 {
        let verb = if undecided == 1 { "has" } else { "have" };
        parts.push(format!("{} {verb} no sure leader", counted(undecided, "scenario")));
    }
    (!parts.is_empty()).then(|| format!("By {}, {}.", criterion(&criteria), parts.join("; ")))
}

/// A sentence for each way in which cells went unranked, the gravest first.
fn unranked(analysis: &Analysis) -> Vec<String> {
    let count = analysis.set.manifest.scenarios.len();
    let mut engines: BTreeMap<Status, IndexMap<&str, usize>> = BTreeMap::new();
    for cell in analysis.cells.iter().filter(|cell: &&Cell| entries::fault(cell).is_some()) {
        *engines.entry(cell.status()).or_default().entry(&cell.engine.label).or_default() += 1;
    }
    let sentence = |(status, engines): (Status, IndexMap<&str, usize>)| {
        let names = some_of(engines.into_iter().map(|(name, cells)| match count {
            1 => label(name),
            _ => format!("{} (in {cells} of {count})", label(name)),
        }));
        match status {
            Status::Wrong => format!("Wrong answers, which are never ranked, came from {names}."),
            Status::Unsupported => format!("Queries were declined by {names}."),
            status => format!("Not ranked, with the status {status}: {names}."),
        }
    };
    engines.into_iter().rev().map(sentence).collect()
}
