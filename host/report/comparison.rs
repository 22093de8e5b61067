//! A comparison as Markdown for a pull request.

use super::figure::{self, NONE};
use super::markdown::{escape, table};
use crate::analysis::{Cell, Change, Comparison, Estimate, Gate, Unit, Verdict};
use crate::format::Status;
use crate::text::some_of;

pub fn comparison_markdown(comparison: &Comparison) -> String {
    let Comparison { metric, changes, added, .. } = comparison;
    let tolerance = format!("{}%", (comparison.tolerance * 1e8).round() / 1e6);
    let (regressed, broke) = (comparison.count(Gate::Regressed), comparison.broken().count());
    let (outcome, detail) = if comparison.has_tripped() {
        (
            "failed",
            format!(
                "Of {}, {regressed} regressed by over {tolerance} and {broke} broke.",
                figure::counted(changes.len() + added.len(), "cell")
            ),
        )
    } else if comparison.is_undecided() {
        ("undecided", "A timing needs at least 2 runs of an `ok` cell on both sides.".to_string())
    } else {
        ("passed", format!("No cell broke, or surely regressed by over {tolerance}."))
    };
    let side = |cell: &Cell| match cell.status() {
        Status::Ok | Status::Unverified => figure::value(cell.estimate(metric.name), metric.unit),
        status => status.to_string(),
    };
    let rows = changes.iter().map(|change| {
        vec![
            escape(&change.new.scenario.title()),
            engines(change),
            side(change.old),
            side(change.new),
            change.ratio.map_or(NONE.to_string(), |ratio| percentages(ratio.estimate)),
            change.ratio.map_or(NONE.to_string(), |ratio| verdict(ratio.verdict, metric.unit)),
            String::from(match change.gate {
                Gate::Passed => "passed",
                Gate::Regressed => "**regressed**",
                Gate::Broke => "**broke**",
                Gate::TooFewRuns => "too few runs",
                Gate::Exempt => "not gated",
            }),
        ]
    });
    let headings =
        ["workload", "engine", ">old", ">new", "change (95% interval)", "verdict", "gate"];
    let broken = comparison.broken().filter_map(|cell| {
        let (title, reason) = (escape(&cell.title()), escape(&cell.fault?.failure.reason));
        Some(format!("\n- Broke: {title}: {}: {reason}", cell.status()))
    });
    let only_new = (!added.is_empty()).then(|| {
        let titles = added.iter().map(|cell| escape(&cell.title()));
        format!("\n- Only in the new set, so not compared: {}", some_of(titles, 10))
    });
    let reasons: String = broken.chain(only_new).collect();
    let (name, unit) = (metric.name, metric.unit.symbol());
    let text = format!(
        "### cepbench gate {outcome}: `{name}` ({unit})\n\n{detail}\n\n{}{reasons}",
        table(&headings, rows)
    );
    text.trim_end().to_string() + "\n"
}

fn engines(change: &Change) -> String {
    let [old, new] = [change.old, change.new].map(|cell| escape(&cell.engine.label));
    if old == new { new } else { format!("{old} to {new}") }
}

fn percentages(ratio: Estimate) -> String {
    let percent = |ratio: f64| format!("{:+.1}%", (ratio - 1.0) * 100.0);
    let bounds =
        ratio.interval.map(|(low, high)| format!(" ({} to {})", percent(low), percent(high)));
    percent(ratio.value) + &bounds.unwrap_or_default()
}

fn verdict(verdict: Verdict, unit: Unit) -> String {
    let is_of_speed =
        matches!(unit, Unit::EventsPerSecond | Unit::ResultsPerSecond | Unit::Nanoseconds);
    match verdict {
        Verdict::Faster if !is_of_speed => "better".to_string(),
        Verdict::Slower if !is_of_speed => "worse".to_string(),
        verdict => verdict.to_string(),
    }
}
