//! A capacity search as text: its trade-off curve, and what it found.

use super::figure;
use super::terminal::{fault_text, label, plain_table};
use crate::analysis::{Analysis, Metric, Objective, Unit};
use crate::engine::Status;
use crate::record::{Capacity, Probe, QueryMix, Vary};
use crate::text::printable;

pub fn capacity_text(analysis: &Analysis, capacity: &Capacity) -> String {
    let cell = |probe: &Probe| analysis.cell(probe.scenario, 0);
    let bounded =
        capacity.objective.parse().map_or(Vec::new(), |o: Objective| o.metrics().collect());
    let usual = ["response_p50", "response_p99", "paced_utilization"]
        .map(Metric::named)
        .into_iter()
        .flatten();
    let metrics: Vec<Metric> =
        usual.filter(|metric| !bounded.contains(metric)).chain(bounded.clone()).collect();

    let mut probes: Vec<&Probe> = capacity.probes.iter().collect();
    probes.sort_by_key(|probe| probe.load);
    let rows = probes.iter().map(|probe| {
        let figures = metrics
            .iter()
            .map(|m| figure::value(cell(probe).and_then(|c| c.median(m.name)), m.unit));
        let mut outcome = probe.breach.clone().unwrap_or("holds".to_string());
        if cell(probe).is_some_and(|cell| cell.was_limited_by_harness()) {
            outcome += " (the harness was late)";
        }
        [figure::whole(probe.load as f64)].into_iter().chain(figures).chain([outcome]).collect()
    });
    let load = if capacity.vary == Vary::Rate { ">events/s" } else { ">queries" };
    let names: Vec<String> = metrics.iter().map(|metric| format!(">{}", metric.name)).collect();
    let headings: Vec<&str> =
        [load].into_iter().chain(names.iter().map(String::as_str)).chain(["outcome"]).collect();
    let faults: String = analysis.cells.iter().map(fault_text).collect();
    format!("{}{faults}\n{}\n", plain_table(&headings, rows), finding(analysis, capacity))
}

fn finding(analysis: &Analysis, capacity: &Capacity) -> String {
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
            "{engine} meets {objective} with a verified answer at no load that was tried"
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
            let rate = figure::value(cell.estimate("paced_rate"), Unit::EventsPerSecond);
            let mix = format!(
                "{filters} filters, {transformations} transformations, {patterns} patterns"
            );
            format!("{} queries ({mix}) at {rate} events/s", filters + transformations + patterns)
        }
    };
    format!(
        "capacity: {engine} sustains {what} in batches of {batch_size}, with {objective}{caveat}"
    )
}
