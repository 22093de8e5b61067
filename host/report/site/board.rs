//! Sorts the cells of many result sets into boards: those measured under the same conditions.

use indexmap::{IndexMap, IndexSet};

use super::published::{Published, lasting_id};
use crate::analysis::{Cell, Metric, is_same_method};
use crate::format::{EngineRecord, Machine, Scenario, Status, Versions};
use crate::report::figure::{self, label};
use crate::report::table::Entry;
use crate::text::with_thousands;

pub(super) struct Board<'a> {
    /// Of its section in the leaderboard.
    pub id: String,
    /// The kind of its queries, in words.
    pub kind: &'static str,
    /// The same scenario may go by several titles.
    pub titles: IndexSet<String>,
    pub conditions: Conditions<'a>,
    /// From the oldest. Baselines are left out.
    pub measured: Vec<Measured<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Measured<'a> {
    pub set: &'a Published<'a>,
    pub cell: &'a Cell<'a>,
}

/// All that a throughput depends on, but the engine.
pub(super) struct Conditions<'a> {
    scenario: &'a Scenario,
    /// This also tells apart the same queries, added and removed at other times.
    answer_sha256: Option<&'a str>,
    machine: &'a Machine,
    versions: &'a Versions,
}

impl Conditions<'_> {
    /// Each way in which these differ from the others, in words.
    pub fn differences(&self, other: &Conditions) -> Vec<&'static str> {
        let (a, b, ours, theirs) = (self.scenario, other.scenario, self.versions, other.versions);
        let events = (&a.survey.sha256, a.cut) != (&b.survey.sha256, b.cut);
        let queries = a.queries_sha256 != b.queries_sha256;
        let answers = self.answer_sha256.zip(other.answer_sha256).is_some_and(|(a, b)| a != b);
        let batching = a.batching() != b.batching();
        let checks = [
            (events, "other events"),
            (queries, "other queries"),
            (batching, "other batches or watermarks"),
            (a.threads != b.threads, "other threads"),
            (answers && !(events || queries || batching), "another right answer"),
            (!self.machine.is_like(other.machine), "another kind of machine"),
            (ours.wasmtime != theirs.wasmtime, "another version of wasmtime"),
            (ours.compiler_settings != theirs.compiler_settings, "other compiler settings"),
            (!is_same_method(ours, theirs), "another method of measuring"),
            (ours.is_debug_build != theirs.is_debug_build, "a debug build on one side"),
        ];
        checks.into_iter().filter_map(|(differs, words)| differs.then_some(words)).collect()
    }

    /// What tells these conditions from others, as text that stays the same from release to release.
    fn identity(&self) -> String {
        let Conditions { scenario, machine, versions, .. } = self;
        let input = (&scenario.survey.sha256, &scenario.queries_sha256, scenario.batch_size);
        let machine = (&machine.processor, &machine.architecture, machine.cores);
        let runtime = (&versions.wasmtime, &versions.compiler_settings, versions.method);
        let usual = serde_json::json!([input, scenario.survey.max_delay_ns, machine, runtime]);
        match scenario.threads {
            Some(threads) => format!("{usual} {threads}"),
            None => usual.to_string(),
        }
    }

    pub fn describe(&self) -> String {
        let Conditions { scenario, machine, versions, .. } = self;
        let threads = scenario.threads.map(|threads| figure::counted(threads as usize, "thread"));
        format!(
            "{} events in batches of {}{}; {}, {}; wasmtime {}{}",
            with_thousands(scenario.survey.events),
            with_thousands(scenario.batch_size),
            threads.map_or(String::new(), |threads| format!(", on {threads}")),
            label(&machine.processor),
            figure::counted(machine.cores, "core"),
            label(&versions.wasmtime),
            if versions.is_debug_build { "; a debug build" } else { "" }
        )
    }
}

/// Why none of a set's cells is on a board.
pub(super) fn exclusion(set: &Published) -> Option<&'static str> {
    let manifest = &set.analysis.set.manifest;
    match (&manifest.capacity, manifest.shard) {
        (Some(_), _) => Some("a capacity search has no flat-out runs to rank"),
        (_, Some(_)) => Some("a shard is only part of a result set; merge it first"),
        _ if set.analysis.cells.iter().all(|cell| cell.engine.is_baseline()) => {
            Some("it has measured no engine that answers queries")
        }
        _ => None,
    }
}

impl<'a> Board<'a> {
    /// The sets are from the oldest. Boards of one title are neighbours, the fullest first.
    pub fn all(sets: &'a [Published<'a>]) -> Vec<Board<'a>> {
        let mut boards: Vec<Board> = Vec::new();
        for set in sets.iter().filter(|set| exclusion(set).is_none()) {
            for cells in set.analysis.scenarios() {
                let mut rounds = cells.iter().flat_map(Cell::rounds);
                let conditions = Conditions {
                    scenario: cells[0].scenario,
                    answer_sha256: rounds.find_map(|round| round.answer_sha256.as_deref()),
                    machine: cells[0].machine,
                    versions: &set.analysis.set.manifest.versions,
                };
                let answer_sha256 = conditions.answer_sha256;
                let like =
                    boards.iter().position(|b| b.conditions.differences(&conditions).is_empty());
                let place = like.unwrap_or(boards.len());
                if like.is_none() {
                    let mut id = lasting_id(&cells[0].scenario.workload, &conditions.identity());
                    while boards.iter().any(|board| board.id == id) {
                        id += "-apart";
                    }
                    let kind = set.queries[&cells[0].scenario_index].kind();
                    let (titles, measured) = (IndexSet::new(), Vec::new());
                    boards.push(Board { id, kind, titles, conditions, measured });
                }
                let board = &mut boards[place];
                board.conditions.answer_sha256 = board.conditions.answer_sha256.or(answer_sha256);
                board.titles.insert(figure::shortened(&cells[0].scenario.title(), 120));
                let rivals = cells.iter().filter(|cell| !cell.engine.is_baseline());
                board.measured.extend(rivals.map(|cell| Measured { set, cell }));
            }
        }
        boards.retain(|board| !board.measured.is_empty());
        let titles: IndexSet<String> = boards.iter().map(|board| board.title().into()).collect();
        boards.sort_by_cached_key(|board| {
            (titles.get_index_of(board.title()), std::cmp::Reverse(board.measured.len()))
        });
        boards
    }

    pub fn title(&self) -> &str {
        &self.titles[0]
    }

    pub fn workload(&self) -> String {
        figure::shortened(&self.conditions.scenario.workload, 120)
    }

    /// What stands for a build: its newest result, never its best. A wrong answer is never outlived,
    /// and a result that is not verified hides none that is. Latencies are comparable only at one
    /// pace, so they stand only if they were measured at the board's newest.
    pub fn standing_for(&self, engine: &EngineRecord, metric: Metric) -> Option<Measured<'a>> {
        let newest_pace = self.measured.iter().rev().find_map(|each| each.cell.scenario.pacing);
        let counts = |each: &&Measured| {
            let has_pace = !metric.is_paced() || each.cell.scenario.pacing == newest_pace;
            build(each.cell.engine) == build(engine)
                && (has_pace || each.cell.status() == Status::Wrong)
        };
        let weight = |each: &&Measured| match each.cell.status() {
            Status::Wrong => 2,
            Status::Unverified => 0,
            _ => 1,
        };
        // Of equal weights, the last is taken. A result under the engine's own label is preferred.
        let is_own = |each: &&Measured| each.cell.engine.label == engine.label;
        self.measured.iter().filter(counts).max_by_key(|each| (weight(each), is_own(each))).copied()
    }

    /// What stands for each build.
    pub fn places(&self, metric: Metric) -> Vec<Measured<'a>> {
        let engines = self.measured.iter().map(|each| each.cell.engine);
        let builds: IndexMap<_, _> =
            engines.map(|each| ((&each.label, build(each)), each)).collect();
        let mut places: Vec<Measured> = Vec::new();
        for place in builds.into_values().filter_map(|engine| self.standing_for(engine, metric)) {
            if places.iter().all(|other| !std::ptr::eq(other.cell, place.cell)) {
                places.push(place);
            }
        }
        places
    }

    /// What stands for the newest build that was measured here under a label.
    pub fn newest_of(&self, label: &str, metric: Metric) -> Option<&'a Cell<'a>> {
        let newest = self.measured.iter().rfind(|each| each.cell.engine.label == label)?;
        Some(self.standing_for(newest.cell.engine, metric)?.cell)
    }
}

pub(super) fn build(engine: &EngineRecord) -> (&str, &[(String, String)]) {
    (&engine.sha256, &engine.options)
}

/// As in `1.2.0 (3fa4c1d09b2e)`: engines often change without changing their version.
pub(super) fn version(engine: &EngineRecord) -> Entry {
    Entry::from(label(&engine.loaded.description.version))
        .beside(figure::short_hash(&engine.sha256))
}
