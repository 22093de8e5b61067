//! A result set with its cells worked out.

use anyhow::{Result, ensure};

use super::cell::Cell;
use super::league::{League, Team};
use super::metric::Metric;
use super::ranking::{Criteria, Standing, standings};
use super::scaling::add_speed_ups;
use crate::format::EngineRecord;
use crate::record::ResultSet;

pub struct Analysis<'a> {
    pub set: &'a ResultSet,
    /// By scenario and then engine. A cell with no round yet is left out.
    pub cells: Vec<Cell<'a>>,
    /// The places in the manifest of the engines that are looked at.
    engines: Vec<usize>,
    /// The place in the manifest of the engine that ratios are to. With none, they are to the best.
    pub yardstick: Option<usize>,
}

impl<'a> Analysis<'a> {
    /// # Errors
    /// If a histogram log is damaged.
    pub fn of(set: &'a ResultSet) -> Result<Analysis<'a>> {
        let manifest = &set.manifest;
        let mut cells = Vec::new();
        for scenario in 0..manifest.scenarios.len() {
            cells.extend(Cell::all_of(set, scenario)?);
        }
        add_speed_ups(&mut cells);
        let baseline = manifest.settings.baseline.as_ref();
        let yardstick = manifest.engines.iter().position(|engine| Some(&engine.label) == baseline);
        Ok(Analysis { set, cells, engines: (0..manifest.engines.len()).collect(), yardstick })
    }

    /// Leaves out all other engines. These are places in the manifest, in the order to show them.
    pub fn keep_engines(&mut self, engines: Vec<usize>) {
        self.cells.retain(|cell| engines.contains(&cell.engine_index));
        self.yardstick = self.yardstick.filter(|yardstick| engines.contains(yardstick));
        self.engines = engines;
    }

    /// Each engine that is looked at, with its place in the manifest.
    pub fn engines(&self) -> impl Iterator<Item = (usize, &'a EngineRecord)> {
        self.engines.iter().map(|&index| (index, &self.set.manifest.engines[index]))
    }

    /// The cells of each scenario that has any.
    pub fn scenarios(&self) -> impl Iterator<Item = &[Cell<'a>]> {
        self.cells.chunk_by(|a, b| a.scenario_index == b.scenario_index)
    }

    pub fn cell(&self, scenario: usize, engine: usize) -> Option<&Cell<'a>> {
        let place = |cell: &Cell| (cell.scenario_index, cell.engine_index);
        self.cells.binary_search_by_key(&(scenario, engine), place).ok().map(|at| &self.cells[at])
    }

    /// The same cell in a reproduction, which has the same scenarios but may lack engines.
    pub fn twin(&self, original: &Cell) -> Option<&Cell<'a>> {
        let (engine, _) = self.engines().find(|(_, own)| own.label == original.engine.label)?;
        self.cell(original.scenario_index, engine)
    }

    /// Whether an engine was wrong or failed.
    pub fn has_fault(&self) -> bool {
        self.cells.iter().any(|cell| cell.status().is_fault())
    }

    /// # Errors
    /// If no cell has a value of the metric.
    pub fn ensure_measured(&self, metric: Metric) -> Result<()> {
        ensure!(
            self.cells.iter().any(|cell| cell.estimate(metric).is_some()),
            "{} has no `{metric}`; choose one of the metrics in its summary.csv",
            self.set.folder().display()
        );
        Ok(())
    }

    /// The metrics that rank the set, with their weights.
    pub fn criteria(&self) -> Criteria {
        let weights = self.set.manifest.settings.rank_by.iter();
        let known =
            weights.filter_map(|(name, weight)| Some((Metric::judged(name).ok()?, *weight)));
        Criteria::new(known.collect())
    }

    /// The cells of one of [`Analysis::scenarios`], the ranked ones first.
    pub fn standings(&self, cells: &'a [Cell<'a>]) -> Vec<Standing<'a>> {
        standings(cells, &self.criteria())
    }

    /// The engines that answer queries, over all scenarios.
    pub fn league(&self) -> League<'_> {
        self.league_of(&Vec::from_iter(0..self.set.manifest.scenarios.len()))
    }

    /// The engines that answer queries, over the scenarios at these places in the manifest.
    pub fn league_of(&self, scenarios: &[usize]) -> League<'_> {
        let (mut teams, mut yardstick) = (Vec::new(), None);
        for (index, engine) in self.engines() {
            if Some(index) == self.yardstick {
                yardstick = Some(teams.len());
            } else if engine.is_baseline() {
                continue;
            }
            let cells = scenarios.iter().map(|&scenario| self.cell(scenario, index));
            teams.push(Team { engine, cells: cells.collect() });
        }
        League { teams, scenario_count: scenarios.len(), yardstick }
    }
}
