//! A comparison as Markdown for a pull request.

use super::figure::{self, NONE};
use super::markdown::{escape, table};
use crate::analysis::{Better, Cell, Change, Comparison, Estimate, Gate};
use crate::format::Status;
use crate::text::some_of;

pub fn comparison_markdown(comparison: &Comparison) -> String {
    let Comparison { metric, changes, added, .. } = comparison;
    let (outcome, mut detail) = outcome(comparison);
    let side = |cell: &Cell, value| match cell.status() {
        Status::Ok | Status::Unverified => figure::value(value, metric.unit()),
        status => status.to_string(),
    };
    let rows = changes.iter().map(|change| {
        vec![
            escape(&change.new.scenario.title()),
            engines(change),
            side(change.old, change.values[0]),
            side(change.new, change.values[1]),
            change.ratio.map_or(NONE.to_string(), |ratio| percentages(ratio.estimate)),
            change.ratio.map_or(NONE.to_string(), |ratio| figure::verdict(ratio.verdict, *metric)),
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
    let unit = metric.unit().symbol();
    if comparison.averages_maxima() {
        detail += " Each figure is the geometric mean of the runs' maxima.";
    }
    let text = format!(
        "### cepbench gate {outcome}: `{metric}` ({unit})\n\n{detail}\n\n{}{reasons}",
        table(&headings, rows)
    );
    text.trim_end().to_string() + "\n"
}

fn outcome(comparison: &Comparison) -> (&'static str, String) {
    let regressed = regression(comparison);
    if comparison.has_tripped() {
        let cells = figure::counted(comparison.changes.len() + comparison.added.len(), "cell");
        let (worse, broke) = (comparison.count(Gate::Regressed), comparison.broken().count());
        ("failed", format!("Of {cells}, {worse} {regressed} and {broke} broke."))
    } else if comparison.is_undecided() {
        ("undecided", "A timing needs at least 2 runs of an `ok` cell on both sides.".to_string())
    } else {
        ("passed", format!("No cell broke, or surely {regressed}."))
    }
}

/// What trips the gate, in the terms of the table's changes. The tolerance bounds a cost, so a rate
/// may fall by less: twice the time for each event is half the throughput.
fn regression(comparison: &Comparison) -> String {
    let tolerance = comparison.tolerance;
    let rise = format!("{}%", (tolerance * 1e8).round() / 1e6);
    if comparison.metric.better() == Some(Better::Lower) {
        return format!("regressed by over {rise}");
    }
    let fall = (tolerance / (1.0 + tolerance) * 1e4).round() / 1e2;
    format!("fell by over {fall}% (became over {rise} costlier)")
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
