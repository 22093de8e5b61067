//! What was measured, where and how.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::analysis::{Analysis, Cell, Metric, Unit};
use crate::format::Manifest;
use crate::report::figure::{self, counted, label};
use crate::report::page::Block;
use crate::report::subject::Subject;
use crate::report::table::{Entry, Table};
use crate::text::excerpt;

pub(super) fn byline(analysis: &Analysis) -> String {
    let manifest = &analysis.set.manifest;
    let (engines, scenarios) = (analysis.engines().count(), manifest.scenarios.len());
    let parts = [
        counted(engines, "engine"),
        counted(scenarios, "scenario"),
        counted(manifest.settings.rounds() as usize, "run") + " of each",
        label(&manifest.machine.processor),
        figure::day(&manifest.created),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub(super) fn engines(subject: &Subject) -> Vec<Block> {
    let mut table = Table::new(
        "Names, versions and summaries are the engines' own. A baseline answers no query: it shows \
         what delivery alone costs.",
        &["engine", "name and version", "SHA-256", "summary"],
    );
    for (_, engine) in subject.analysis.engines() {
        let description = &engine.loaded.description;
        let failure = engine.failure.as_ref().map(ToString::to_string);
        table.row([
            subject.engine(engine),
            Entry::from(label(&description.name)).beside(label(&description.version)),
            figure::short_hash(&engine.sha256).into(),
            failure.unwrap_or(description.summary.clone()).into(),
        ]);
    }
    let mut blocks = vec![Block::Table(table)];
    let installed = installed(subject);
    if !installed.is_empty() {
        blocks.push(Block::Table(installed));
    }
    blocks
}

/// The engines that `cepbench install` built, as their entries declare them.
fn installed(subject: &Subject) -> Table {
    let headings = ["engine", "release", "licence", "command"];
    let mut table = Table::new("The outside engines, and how each was started.", &headings);
    for (_, engine) in subject.analysis.engines() {
        let Some(entry) = &engine.entry else { continue };
        let variables = entry.environment.iter().map(|(name, value)| format!("{name}={value}"));
        let command: Vec<String> = variables.chain(entry.command.iter().cloned()).collect();
        let texts = [label(&entry.version), label(&entry.licence), command.join(" ")];
        table.row([subject.engine(engine)].into_iter().chain(texts.map(Entry::from)));
    }
    table
}

/// The definition of each metric that the set has.
pub(super) fn glossary(analysis: &Analysis) -> Vec<Block> {
    let figures = analysis.cells.iter().flat_map(Cell::figures);
    let metrics: BTreeSet<Metric> = figures.map(|figure| figure.metric).collect();
    let usual = [Metric::Throughput, Metric::ResponseP50, Metric::ResponseP99, Metric::MemoryPeak];
    let (usual, others): (Vec<_>, Vec<_>) = metrics.into_iter().partition(|m| usual.contains(m));
    let mut blocks = vec![definitions(&usual), Block::text(READING_RATIOS)];
    if !others.is_empty() {
        blocks.push(Block::fold("The other metrics", vec![definitions(&others)]));
    }
    blocks
}

pub fn definitions(metrics: &[Metric]) -> Block {
    let definition = |metric: &Metric| format!("{} In files it is {metric}.", metric.definition());
    Block::facts(metrics.iter().map(|metric| (metric.title(), definition(metric))))
}

pub const READING_RATIOS: &str = "A result's trigger is the event that completes \
    it. A timing is the geometric mean of its runs, with a 95% confidence interval. A ratio is called \
    same if its interval lies within 5% of 1, faster or slower if the interval excludes 1, and \
    otherwise unsure.";

/// The commands that unpack a published set, check its hashes and measure it again.
pub fn reproducing(name: &str) -> String {
    format!("tar xzf {name}.tar.gz\ncepbench reproduce {name}")
}

pub(super) fn machine(subject: &Subject) -> Vec<Block> {
    let analysis = subject.analysis;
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
    let (place, commands) = match subject.published_as {
        Some(name) => ("download this set and run", reproducing(name)),
        None => ("run this in the folder of this page", "cepbench reproduce .".to_string()),
    };
    let method = Block::text(format!(
        "A scenario is a workload with its params. Every run is a process of its own, and its answer \
         is checked against an oracle. All engines get the same events on the same schedule, and a \
         ratio pairs their runs round by round. To check the hashes and measure again, {place}:"
    ));
    vec![facts, method, Block::code(&commands)]
}
