//! Sorts the cells of many result sets into boards: those measured under the same conditions.

use indexmap::{IndexMap, IndexSet};

use super::Published;
use crate::analysis::{Cell, Estimate, Unit, Verdict};
use crate::format::{Machine, Status};
use crate::record::{EngineRecord, Scenario, Versions};
use crate::report::figure::{self, NONE, label};
use crate::report::table::{Entry, Tone};

pub(super) struct Board<'a> {
    /// The same scenario may go by several.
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

/// One build of an engine with its options, and the measurement that stands for it on a board.
pub(super) struct Place<'a> {
    pub engine: &'a EngineRecord,
    pub measured: Measured<'a>,
    pub rank: Option<usize>,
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
            (answers && !(events || queries || batching), "another right answer"),
            (!self.machine.is_like(other.machine), "another kind of machine"),
            (ours.wasmtime != theirs.wasmtime, "another version of wasmtime"),
            (ours.compiler_settings != theirs.compiler_settings, "other compiler settings"),
            (ours.is_debug_build != theirs.is_debug_build, "a debug build on one side"),
        ];
        checks.into_iter().filter_map(|(differs, words)| differs.then_some(words)).collect()
    }

    pub fn describe(&self) -> String {
        let Conditions { scenario, machine, versions, .. } = self;
        format!(
            "{} events in batches of {}; {}, {}; wasmtime {}{}",
            figure::whole(scenario.survey.events as f64),
            figure::whole(scenario.batch_size as f64),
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
                let place = like.unwrap_or_else(|| {
                    boards.push(Board {
                        titles: IndexSet::new(),
                        conditions,
                        measured: Vec::new(),
                    });
                    boards.len() - 1
                });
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

    /// What stands for a build: its newest result, never its best. A wrong answer is never outlived,
    /// and a result that is not verified hides none that is.
    pub fn standing_for(&self, engine: &EngineRecord) -> Option<Measured<'a>> {
        let own = self.measured.iter().filter(|each| build(each.cell.engine) == build(engine));
        let weight = |each: &&Measured| match each.cell.status() {
            Status::Wrong => 2,
            Status::Unverified => 0,
            _ => 1,
        };
        own.max_by_key(weight).copied()
    }

    /// The ranked ones first.
    pub fn places(&self) -> Vec<Place<'a>> {
        let engines = self.measured.iter().map(|each| each.cell.engine);
        let engines: IndexMap<_, _> = engines.map(|e| ((&e.label, build(e)), e)).collect();
        let place =
            |engine| Some(Place { engine, measured: self.standing_for(engine)?, rank: None });
        let mut places: Vec<Place> = engines.into_values().filter_map(place).collect();
        let speed = |place: &Place| place.measured.throughput().map_or(-1.0, |each| each.value);
        places.sort_by(|a, b| speed(b).total_cmp(&speed(a)));
        let speeds: Vec<f64> = places.iter().map(speed).collect();
        for place in &mut places {
            let faster = |own: Estimate| speeds.partition_point(|other| *other > own.value);
            place.rank = place.measured.throughput().map(|own| 1 + faster(own));
        }
        places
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

impl Measured<'_> {
    /// Only of a verified answer.
    pub fn throughput(&self) -> Option<Estimate> {
        self.cell.estimate("throughput").filter(|_| self.cell.status() == Status::Ok)
    }

    /// The throughput and its interval.
    pub fn figures(&self) -> [Entry; 2] {
        [figure::value, figure::interval]
            .map(|f| f(self.throughput(), Unit::EventsPerSecond).into())
    }

    /// The ratio of throughputs, and what it shows.
    pub fn against(&self, other: &Measured) -> [Entry; 2] {
        let Some((own, theirs)) = self.throughput().zip(other.throughput()) else {
            return [NONE.into(), NONE.into()];
        };
        let ratio = figure::factor(Estimate { value: own.value / theirs.value, interval: None });
        let verdict = verdict(own, theirs);
        let word = Entry::from(verdict.to_string());
        [ratio.into(), if verdict == Verdict::Unsure { word.toned(Tone::Doubtful) } else { word }]
    }
}

/// Runs of different sets cannot be paired, so only intervals that lie apart settle anything.
pub(super) fn verdict(own: Estimate, other: Estimate) -> Verdict {
    match own.interval.zip(other.interval) {
        Some(((low, _), (_, high))) if low > high => Verdict::Faster,
        Some(((_, high), (low, _))) if high < low => Verdict::Slower,
        _ => Verdict::Unsure,
    }
}
