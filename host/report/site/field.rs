//! All the engines and boards of a site, taken together.

use indexmap::IndexMap;

use super::board::Board;
use super::published::Published;
use crate::analysis::{League, Metric, Team};
use crate::format::EngineRecord;
use crate::report::figure::label;
use crate::report::palette::Pens;
use crate::report::table::Entry;

/// The metrics that a site ranks by, if any of its sets has them.
const RANKED: [Metric; 5] =
    [Metric::Throughput, Metric::ResponseP50, Metric::ResponseP99, Metric::MemoryPeak, Metric::Cpu];

pub(super) struct Field<'a> {
    /// From the oldest.
    pub sets: &'a [Published<'a>],
    pub boards: Vec<Board<'a>>,
    /// The newest engine of each label that is on a board, in the order of their pens.
    pub engines: IndexMap<&'a str, &'a EngineRecord>,
    pub metrics: Vec<Metric>,
    pub pens: Pens,
}

impl<'a> Field<'a> {
    pub fn of(sets: &'a [Published<'a>]) -> Field<'a> {
        let boards = Board::all(sets);
        let measured = || boards.iter().flat_map(|board| &board.measured);
        let records = || sets.iter().flat_map(|set| &set.analysis.set.manifest.engines);
        let is_on_a_board =
            |engine: &&EngineRecord| measured().any(|each| std::ptr::eq(each.cell.engine, *engine));
        let engines =
            records().filter(is_on_a_board).map(|each| (each.label.as_str(), each)).collect();
        let is_measured = |metric: &Metric| {
            *metric == Metric::Throughput
                || measured().any(|each| each.cell.estimate(*metric).is_some())
        };
        let metrics = RANKED.into_iter().filter(is_measured).collect();
        Field { sets, boards, engines, metrics, pens: Pens::new(records()) }
    }

    /// Every engine on some boards, each of which counts as a scenario.
    pub fn league<'b>(
        &self,
        boards: impl IntoIterator<Item = &'b Board<'a>>,
        metric: Metric,
    ) -> League<'a>
    where
        'a: 'b,
    {
        let boards: Vec<&Board> = boards.into_iter().collect();
        let teams = self.engines.values().map(|&engine| {
            let cells = boards.iter().map(|board| board.newest_of(&engine.label, metric));
            Team { engine, cells: cells.collect() }
        });
        League { teams: teams.collect(), scenario_count: boards.len(), yardstick: None }
    }

    /// An engine's name with the swatch of its colour.
    pub fn engine(&self, engine: &EngineRecord) -> Entry {
        Entry::from(label(&engine.label)).keyed(self.pens.of(engine))
    }
}
