//! A capacity search as text: its trade-off curve, and what it found.

use super::figure::{self, label};
use super::table::{Entry, Table, Tone};
use super::terminal::fault_text;
use crate::analysis::{Analysis, Metric, Objective, Unit};
use crate::format::{Capacity, Probe, QueryMix, Status, Vary};
use crate::text::printable;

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

pub(super) fn load_name(capacity: &Capacity) -> &'static str {
    if capacity.vary == Vary::Rate { "events/s" } else { "queries" }
}

pub(super) fn probes(analysis: &Analysis, capacity: &Capacity) -> Table {
    let metrics = shown_metrics(capacity);
    let mut table = Table::new("Each load that was tried, with the median run's figures.", &[]);
    table.number_column(load_name(capacity));
    metrics.iter().for_each(|metric| table.number_column(metric.name()));
    table.text_column("outcome");
    for probe in probes_by_load(capacity) {
        let cell = analysis.cell(probe.scenario, 0);
        let figures =
            metrics.iter().map(|m| figure::value(cell.and_then(|c| c.median(*m)), m.unit()));
        let mut outcome = probe.breach.clone().unwrap_or("holds".to_string());
        if cell.is_some_and(|cell| cell.was_limited_by_harness()) {
            outcome += " (the harness was late)";
        }
        let tone = if probe.breach.is_none() { Tone::Good } else { Tone::Doubtful };
        let figures = [figure::whole(probe.load as f64)].into_iter().chain(figures);
        table.row(figures.map(Entry::from).chain([Entry::from(outcome).toned(tone)]));
    }
    table
}

pub(super) fn finding(analysis: &Analysis, capacity: &Capacity) -> String {
    let engine =
        analysis.set.manifest.engines.first().map_or(String::new(), |engine| label(&engine.label));
    let objective = printable(&capacity.objective);
    let highest = capacity
        .highest()
        .filter(|_| analysis.cells.iter().all(|cell| cell.status() != Status::Wrong));
    let Some((probe, cell)) =
        highest.and_then(|probe| Some((probe, analysis.cell(probe.scenario, 0)?)))
    else {
        return format!(
            "{engine} misses the objective: at no load that was tried does it meet {objective} with \
             a verified answer"
        );
    };
    let breaches = capacity.probes.iter().filter(|other| other.load > probe.load);
    let next =
        breaches.min_by_key(|other| other.load).and_then(|next| analysis.cell(next.scenario, 0));
    let caveat = match next {
        None => "; no higher load could be tried, so its capacity is at least that",
        Some(next) if next.was_limited_by_harness() || next.status() == Status::Unverified => {
            "; above that the harness, not the engine, was the limit, so its capacity is at least that"
        }
        Some(_) => "",
    };
    let load = figure::whole(probe.load as f64);
    let batch_size = cell.scenario.pacing.map_or(0, |pacing| pacing.batch_size);
    let what = match capacity.vary {
        Vary::Rate => format!("{load} events/s"),
        Vary::Queries => {
            let QueryMix { filters, transformations, patterns } = probe.mix;
            let rate = figure::value(cell.estimate(Metric::PacedRate), Unit::EventsPerSecond);
            let mix = format!(
                "{filters} filters, {transformations} transformations, {patterns} patterns"
            );
            let all = filters.saturating_add(transformations).saturating_add(patterns);
            format!("{all} queries ({mix}) at {rate} events/s")
        }
    };
    format!("{engine} sustains {what} in batches of {batch_size}, with {objective}{caveat}")
}
