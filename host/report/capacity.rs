//! A capacity search as text: its trade-off curve, and what it found.

use super::figure::{self, label};
use super::table::{Entry, Table, Tone};
use super::terminal::fault_text;
use crate::analysis::{Analysis, Cell, Estimate, Metric, Objective, Unit};
use crate::format::{Capacity, Probe, QueryMix, Status, Vary};
use crate::text::{printable, with_thousands};

pub fn capacity_text(analysis: &Analysis, capacity: &Capacity) -> String {
    let faults: String = analysis.cells.iter().map(fault_text).collect();
    let table = probes(analysis, capacity).plain();
    format!("{table}{faults}\ncapacity: {}\n", finding(analysis, capacity))
}

/// The usual metrics of a paced run, and then those that the objective bounds.
pub(super) fn shown_metrics(capacity: &Capacity) -> Vec<Metric> {
    let bounded =
        capacity.objective.parse().map_or(Vec::new(), |o: Objective| o.metrics().collect());
    let usual = [Metric::ResponseP50, Metric::ResponseP99, Metric::PacedUtilization].into_iter();
    usual.filter(|metric| !bounded.contains(metric)).chain(bounded.clone()).collect()
}

pub(super) fn probes_by_load(capacity: &Capacity) -> Vec<&Probe> {
    let mut probes: Vec<&Probe> = capacity.probes.iter().collect();
    probes.sort_by_key(|probe| probe.load);
    probes
}

pub(super) fn load_name(capacity: &Capacity) -> String {
    match &capacity.vary {
        Vary::Rate => "events/s".to_string(),
        Vary::Queries => "queries".to_string(),
        Vary::Param(name) => label(name),
    }
}

/// What the table and the charts show of each probe.
pub(super) const FIGURES: &str =
    "Percentiles of the response time are of all runs pooled; other figures are the worst run's.";

pub(super) fn figure_of(analysis: &Analysis, probe: &Probe, metric: Metric) -> Option<Estimate> {
    analysis.cell(probe.scenario, 0)?.over_all_runs(metric).map(Estimate::exact)
}

pub(super) fn probes(analysis: &Analysis, capacity: &Capacity) -> Table {
    let metrics = shown_metrics(capacity);
    let mut table = Table::new(&format!("Each load that was tried. {FIGURES}"), &[]);
    table.number_column(&load_name(capacity));
    table.number_column("each run");
    metrics.iter().for_each(|metric| table.number_column(&figure::noun(*metric)));
    table.text_column("outcome");
    for probe in probes_by_load(capacity) {
        let mut figures = vec![with_thousands(probe.load), run_length(analysis, probe)];
        for &metric in &metrics {
            figures.push(figure::value(figure_of(analysis, probe, metric), metric.unit()));
        }
        let tone = if probe.breach.is_none() { Tone::Good } else { Tone::Doubtful };
        let outcome = Entry::from(outcome(analysis, probe)).toned(tone);
        table.row(figures.into_iter().map(Entry::from).chain([outcome]));
    }
    table
}

fn run_length(analysis: &Analysis, probe: &Probe) -> String {
    let pacing = analysis.set.manifest.scenarios[probe.scenario].pacing;
    figure::value(pacing.map(|it| Estimate::exact(it.duration_ns as f64)), Unit::Nanoseconds)
}

fn outcome(analysis: &Analysis, probe: &Probe) -> String {
    let mut outcome = probe.breach.clone().unwrap_or("holds".to_string());
    if probe.is_trial {
        outcome += " in a trial";
    }
    if let Some(cell) = analysis.cell(probe.scenario, 0) {
        if cell.status() == Status::Unverified && probe.breach.is_none() {
            outcome += ", unverified";
        }
        if cell.was_limited_by_harness() {
            outcome += " (the harness was late)";
        }
    }
    outcome
}

pub(super) fn finding(analysis: &Analysis, capacity: &Capacity) -> String {
    let manifest = &analysis.set.manifest;
    let engine = manifest.engines.first().map_or(String::new(), |engine| label(&engine.label));
    let mut objective = printable(&capacity.objective);
    // The first method held only the median run to the objective, and did not look at the backlog.
    if manifest.versions.method > 1 {
        objective += ", a utilization below 1 in every run and no growing backlog";
    }
    let was_wrong = analysis.cells.iter().any(|cell| cell.status() == Status::Wrong);
    let highest = capacity.highest().filter(|_| !was_wrong);
    let cell = highest.and_then(|probe| analysis.cell(probe.scenario, 0));
    let (Some(probe), Some(cell)) = (highest, cell) else {
        return format!(
            "{engine} misses the objective: at no load that was tried does it give a right answer \
             with {objective}"
        );
    };

    let load = load_text(capacity, probe, cell);
    let batch_size = cell.scenario.pacing.map_or(0, |pacing| pacing.batch_size);
    let length = run_length(analysis, probe);
    let mut text = format!(
        "{engine} sustains {load} for {length} in batches of {batch_size}, with {objective}"
    );
    if cell.scenario.cut.repeated_to.is_some() {
        text += "; the input was played over again to last that long";
    }
    if cell.status() == Status::Unverified {
        text += "; its answer at that load is unverified";
    }
    let higher = capacity.probes.iter().filter(|other| other.load > probe.load && !other.is_trial);
    match higher.min_by_key(|other| other.load).and_then(|next| analysis.cell(next.scenario, 0)) {
        None => text += "; no higher load could be tried, so its capacity is at least that",
        Some(next) if next.was_limited_by_harness() => {
            text += "; above that the harness, not the engine, was the limit, so its capacity is \
                     at least that";
        }
        Some(_) => {}
    }
    text
}

fn load_text(capacity: &Capacity, probe: &Probe, cell: &Cell) -> String {
    let load = with_thousands(probe.load);
    let rate = figure::value(cell.estimate(Metric::PacedRate), Unit::EventsPerSecond);
    match &capacity.vary {
        Vary::Rate => format!("{load} events/s"),
        Vary::Param(name) => format!("{} = {load} at {rate} events/s", label(name)),
        Vary::Queries => {
            let QueryMix { filters, transformations, patterns } = probe.mix;
            let all = filters.saturating_add(transformations).saturating_add(patterns);
            format!(
                "{all} queries ({filters} filters, {transformations} transformations, {patterns} \
                 patterns) at {rate} events/s"
            )
        }
    }
}
