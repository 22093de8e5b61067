//! What was measured, where and how.

use indexmap::IndexSet;

use crate::analysis::{Analysis, Unit};
use crate::record::Manifest;
use crate::report::figure::{self, counted, label};
use crate::report::page::Block;
use crate::report::ranks;
use crate::report::table::{Entry, Table};
use crate::text::excerpt;

pub(super) fn byline(manifest: &Manifest) -> String {
    let (engines, scenarios) = (manifest.engines.len(), manifest.scenarios.len());
    let parts = [
        counted(engines, "engine"),
        counted(scenarios, "scenario"),
        counted(manifest.settings.rounds() as usize, "run") + " of each",
        label(&manifest.machine.processor),
        figure::day(&manifest.created),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub(super) fn engines(analysis: &Analysis) -> Vec<Block> {
    let mut table = Table::new(
        "Names, versions and summaries are the engines' own. A baseline answers no query: it shows \
         what delivery alone costs.",
        &["engine", "name and version", "SHA-256", "summary"],
    );
    for engine in &analysis.set.manifest.engines {
        let description = &engine.loaded.description;
        let failure = engine.failure.as_ref().map(ToString::to_string);
        table.row([
            ranks::engine(analysis, engine),
            Entry::from(label(&description.name)).beside(label(&description.version)),
            figure::short_hash(&engine.sha256).into(),
            failure.unwrap_or(description.summary.clone()).into(),
        ]);
    }
    vec![Block::Table(table)]
}

pub(super) fn machine(analysis: &Analysis) -> Vec<Block> {
    let Manifest { created, versions, machine, settings, .. } = &analysis.set.manifest;
    let rounds = || analysis.set.rounds.values();
    let machines = [machine].into_iter().chain(rounds().map(|round| &round.machine));
    let machines: IndexSet<String> = machines.map(|machine| format!("{machine}")).collect();
    let busiest = rounds().filter_map(|round| round.other_load_cores).reduce(f64::max);
    let time = |ns: u64| figure::amount(ns as f64, Unit::Nanoseconds);
    let memory = figure::amount(settings.limits.memory_bytes as f64, Unit::Bytes);
    let (call, pass) = (time(settings.limits.call_ns), time(settings.limits.pass_ns));
    let weights = settings.rank_by.iter().map(|(name, weight)| format!("{name}={weight}"));
    let build = if versions.is_debug_build { " (a debug build)" } else { "" };
    let facts = Block::facts([
        ("Machine", machines.into_iter().collect::<Vec<_>>().join("; ")),
        ("Kernel", machine.kernel.clone()),
        (
            "Other load",
            busiest.map_or(String::new(), |n| format!("at most {n:.2} cores in a round")),
        ),
        ("Begun", excerpt(created, 40)),
        ("cepbench", format!("{}{build}", versions.cepbench)),
        ("wasmtime", format!("{} ({})", versions.wasmtime, versions.compiler_settings)),
        ("Runs of a cell", format!("{} flat out, {} paced", settings.runs, settings.paced_runs)),
        ("Ranked by", weights.collect::<Vec<_>>().join(", ")),
        ("Deadline", time(settings.deadline_ns)),
        ("Limits", format!("{memory} of memory, {call} for a call, {pass} for a pass")),
    ]);
    let method = Block::text(
        "A scenario is a workload with its params. Every run is a process of its own, and its answer \
         is checked against an oracle. Throughput is events over the time inside the engine's calls. \
         Response time counts from when a result's trigger was due, on one schedule for all engines. \
         A timing is the geometric mean of its runs, with a 95% interval; a ratio pairs the runs round \
         by round, and is unsure where its interval holds 1. To check the hashes and measure again:",
    );
    vec![facts, method, Block::code("cepbench reproduce RESULT-SET")]
}
