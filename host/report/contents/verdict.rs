//! The few sentences that a result set comes to. They claim no more than the intervals allow.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexMap;

use super::some_of;
use crate::analysis::{Analysis, Better, Cell, Estimate, Metric, Ratio, Unit, Verdict};
use crate::format::Status;
use crate::report::figure::{self, counted, label};
use crate::report::page::Finding;
use crate::report::table::Tone;
use crate::report::{capacity, ranks};
use crate::text::excerpt;

const MOST_WARNINGS: usize = 40;

/// The engine of rank 1, and each other ranked engine over it.
struct Contest {
    leader: String,
    value: Option<Estimate>,
    rivals: Vec<(String, Option<Ratio>)>,
}

pub(in crate::report) fn verdict(analysis: &Analysis) -> Result<Finding> {
    let manifest = &analysis.set.manifest;
    let (headline, is_settled) = match &manifest.capacity {
        Some(search) => (capacity::finding(analysis, search) + ".", search.highest().is_some()),
        None => headline(analysis),
    };
    let mut sentences = Vec::new();
    if let Some(shard) = manifest.shard {
        sentences.push(format!("This is only shard {shard}; cepbench merge joins it to the rest."));
    }
    sentences.extend(unranked(analysis));
    if manifest.capacity.is_none() && manifest.scenarios.len() > 1 {
        sentences.extend(first_places(analysis));
    }

    let all = analysis.warnings()?;
    let mut warnings: Vec<String> =
        all.iter().take(MOST_WARNINGS).map(|warning| excerpt(&warning.to_string(), 1000)).collect();
    if all.len() > MOST_WARNINGS {
        warnings
            .push(format!("{} more, which `cepbench report` prints", all.len() - MOST_WARNINGS));
    }
    if !all.is_empty() {
        sentences
            .push(format!("Read the {} before you quote a figure.", counted(all.len(), "warning")));
    }
    let tone = match is_settled && all.is_empty() {
        _ if analysis.has_fault() => Tone::Bad,
        true => Tone::Good,
        false => Tone::Doubtful,
    };
    Ok(Finding { tone, headline, sentences, warnings })
}

/// With whether it settles the matter.
fn headline(analysis: &Analysis) -> (String, bool) {
    let count = analysis.set.manifest.scenarios.len();
    let ranked = analysis.ranked_metrics();
    if count > 1 {
        let mut overall = analysis.overall().into_iter().filter(|each| each.rank.is_some());
        let (Some(best), Ok(metric)) = (overall.next(), Metric::named("throughput")) else {
            let text =
                format!("No engine is verified in all {count} scenarios, so none ranks overall.");
            return (text, false);
        };
        let contest = Contest {
            leader: label(&best.engine.label),
            value: best.geometric_mean,
            rivals: overall.map(|each| (label(&each.engine.label), each.to_best)).collect(),
        };
        return contest.sentence(metric, Better::Higher, &format!(" across {count} scenarios"));
    }
    match (analysis.scenarios().next().and_then(|cells| Contest::of(analysis, cells)), &ranked[..])
    {
        (Some(contest), &[(metric, better, _)]) => contest.sentence(metric, better, ""),
        (Some(Contest { leader, .. }), _) => {
            let text =
                format!("{leader} has the best {}, which has no interval.", criterion(analysis));
            (text, false)
        }
        (None, _) if analysis.cells.iter().any(|cell| cell.status() == Status::Ok) => {
            (format!("No engine is ranked: none has a figure for {}.", criterion(analysis)), false)
        }
        (None, _) => ("No engine has a verified answer, so none is ranked.".to_string(), false),
    }
}

fn criterion(analysis: &Analysis) -> String {
    let names: Vec<&str> = analysis.ranked_metrics().iter().map(|(m, ..)| m.name).collect();
    match names[..] {
        [name] => name.to_string(),
        _ => format!("weighted score of {}", some_of(names.into_iter().map(String::from))),
    }
}

impl Contest {
    fn of(analysis: &Analysis, cells: &[Cell]) -> Option<Contest> {
        let mut ranked = analysis.standings(cells).into_iter().filter(|each| each.rank.is_some());
        let best = ranked.next()?.cell;
        Some(Contest {
            leader: label(&best.engine.label),
            value: best.estimate(analysis.ranked_metrics().first()?.0.name),
            rivals: ranked.map(|each| (label(&each.cell.engine.label), each.to_best)).collect(),
        })
    }

    /// The rivals that are not surely worse, each with whether it is surely level.
    fn close_rivals(&self) -> Vec<(String, bool)> {
        let verdicts = self.rivals.iter().map(|(name, ratio)| (name, ratio.map(|r| r.verdict)));
        let close = verdicts.filter(|(_, verdict)| *verdict != Some(Verdict::Slower));
        close.map(|(name, verdict)| (name.clone(), verdict == Some(Verdict::Same))).collect()
    }

    fn sentence(&self, metric: Metric, better: Better, scope: &str) -> (String, bool) {
        let (Contest { leader, .. }, name) = (self, metric.name);
        let close = self.close_rivals();
        let with_close =
            some_of([leader.clone()].into_iter().chain(close.iter().map(|c| c.0.clone())));
        let Some((second, ratio)) = self.rivals.first() else {
            let mut value = figure::value(self.value, metric.unit);
            if matches!(metric.unit, Unit::EventsPerSecond | Unit::ResultsPerSecond) {
                value = format!("{value} {}", metric.unit.symbol());
            }
            return (
                format!("{leader} is the only engine ranked{scope}, with a {name} of {value}."),
                true,
            );
        };
        match ratio {
            Some(Ratio { estimate, .. }) if close.is_empty() => {
                let inverse = |ratio: f64| figure::amount(1.0 / ratio, Unit::Ratio);
                let bounds = estimate.interval.map_or(String::new(), |(low, high)| {
                    format!(" (95% interval {} to {})", inverse(high), inverse(low))
                });
                // A value of 0 on either side leaves no ratio to tell.
                let lead = match estimate.value.is_normal() {
                    true => {
                        format!("with {}x the {name} of {second}{bounds}", inverse(estimate.value))
                    }
                    false => format!("ahead of {second}"),
                };
                let claim = match better {
                    _ if name == "throughput" => "is fastest".to_string(),
                    Better::Higher => format!("has the highest {name}"),
                    Better::Lower => format!("has the lowest {name}"),
                };
                (format!("{leader} {claim}{scope}, {lead}."), true)
            }
            _ if close.iter().all(|(_, is_level)| *is_level) => {
                (format!("{with_close} are level{scope}: within 5% in {name}."), true)
            }
            _ => {
                let text = format!(
                    "No sure winner{scope}: these runs cannot tell {with_close} apart in {name}. \
                     More runs may settle it."
                );
                (text, false)
            }
        }
    }
}

/// Who leads scenario by scenario, which a mean can hide.
fn first_places(analysis: &Analysis) -> Option<String> {
    let is_weighted = analysis.ranked_metrics().len() > 1;
    let contests = analysis.scenarios().filter_map(|cells| Contest::of(analysis, cells));
    let mut wins: IndexMap<String, usize> = IndexMap::new();
    let mut undecided = 0;
    for contest in contests.filter(|contest| !contest.rivals.is_empty()) {
        match is_weighted || contest.close_rivals().is_empty() {
            true => *wins.entry(contest.leader).or_default() += 1,
            false => undecided += 1,
        }
    }
    wins.sort_by(|_, a, _, b| b.cmp(a));
    let leaders =
        wins.iter().map(|(name, &n)| format!("{name} leads in {}", counted(n, "scenario")));
    let mut parts = Vec::from_iter((!wins.is_empty()).then(|| some_of(leaders)));
    parts.extend((undecided > 0).then(|| {
        let verb = if undecided == 1 { "has" } else { "have" };
        format!("{} {verb} no sure leader", counted(undecided, "scenario"))
    }));
    (!parts.is_empty()).then(|| format!("By {}, {}.", criterion(analysis), parts.join("; ")))
}

/// A sentence for each way in which cells went unranked, the gravest first.
fn unranked(analysis: &Analysis) -> Vec<String> {
    let count = analysis.set.manifest.scenarios.len();
    let mut engines: BTreeMap<Status, IndexMap<&str, usize>> = BTreeMap::new();
    for cell in analysis.cells.iter().filter(|cell| ranks::fault(cell).is_some()) {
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
