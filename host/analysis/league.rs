//! Engines across several scenarios: their overall ranks, and the ratio of each pair.

use std::cmp::Reverse;

use super::cell::Cell;
use super::metric::Metric;
use super::ranking::{Criteria, Rank};
use super::statistics::{CONFIDENCE, Estimate, Mean, Ratio};
use super::unit::{Better, Unit};
use crate::format::{EngineRecord, Status};

/// Some engines on some scenarios. The cells may come from one result set or from many.
pub struct League<'a> {
    pub teams: Vec<Team<'a>>,
    pub scenario_count: usize,
    /// The place of the team that the user wants ratios to.
    pub yardstick: Option<usize>,
}

/// An engine with its cell in each scenario.
pub struct Team<'a> {
    pub engine: &'a EngineRecord,
    pub cells: Vec<Option<&'a Cell<'a>>>,
}

/// One engine over another, on the scenarios in which both are `ok` and have the metric.
#[derive(Clone, Copy, Debug)]
pub struct Pairing {
    pub scenarios: usize,
    /// None if they have no scenario in common.
    pub ratio: Option<Ratio>,
}

/// An engine's row in the overall table.
pub struct Overall<'a> {
    pub team: &'a Team<'a>,
    /// This and the mean are absent unless it is `ok` in every scenario that counts, since leaving
    /// out a hard one would flatter it.
    pub rank: Option<Rank>,
    pub mean: Option<Estimate>,
    /// Over the leader, which has none itself.
    pub to_leader: Option<Pairing>,
}

impl<'a> Team<'a> {
    /// The scenarios in which its answer is verified.
    pub fn passed(&self) -> usize {
        self.cells.iter().flatten().filter(|cell| cell.is_ok()).count()
    }

    pub fn was_wrong(&self) -> bool {
        self.cells.iter().flatten().any(|cell| cell.status() == Status::Wrong)
    }

    /// Its cell in a scenario, if that is `ok` and has the metric. An engine that answers nothing
    /// is in a league only as the yardstick, and needs no verified answer for that.
    fn cell_with(&self, scenario: usize, metric: Metric) -> Option<&'a Cell<'a>> {
        let counts = |cell: &&Cell| cell.is_ok() || self.engine.is_baseline();
        self.cells[scenario].filter(counts).filter(|cell| cell.estimate(metric).is_some())
    }

    /// The geometric mean of its ratios to a rival, scenario by scenario.
    pub fn over(&self, rival: &Team, metric: Metric) -> Pairing {
        let pairs: Vec<(&Cell, &Cell)> = (0..self.cells.len())
            .filter_map(|at| self.cell_with(at, metric).zip(rival.cell_with(at, metric)))
            .collect();
        Pairing { scenarios: pairs.len(), ratio: mean_ratio(&pairs, metric) }
    }
}

fn mean_ratio(pairs: &[(&Cell, &Cell)], metric: Metric) -> Option<Ratio> {
    let better = metric.better()?;
    let is_exact = pairs.iter().all(|(own, rival)| own.is_exact(metric) && rival.is_exact(metric));
    let logs = pairs.iter().map(|(own, rival)| own.log_ratio_to(rival, metric));
    if let Some(logs) = logs.collect::<Option<Vec<Mean>>>() {
        let ratio = Ratio::of_logs(Mean::across(&logs)?, better);
        return Some(if is_exact { ratio.without_interval() } else { ratio });
    }
    // A value of 0 has no logarithm, so the plain means are compared.
    let (mut own_sum, mut rival_sum) = (0.0, 0.0);
    for (own, rival) in pairs {
        own_sum += own.estimate(metric)?.value;
        rival_sum += rival.estimate(metric)?.value;
    }
    Some(Ratio::of_values(own_sum, rival_sum, is_exact, better))
}

impl<'a> League<'a> {
    /// The scenarios that count for a metric: all but those in which `ok` engines lack it, as
    /// they lack a p99 where few batches have results.
    pub fn scenarios_with(&self, metric: Metric) -> Vec<usize> {
        let counts = |&at: &usize| {
            let is_passed = self.teams.iter().any(|team| team.cells[at].is_some_and(Cell::is_ok));
            !is_passed || self.teams.iter().any(|team| team.cell_with(at, metric).is_some())
        };
        (0..self.scenario_count).filter(counts).collect()
    }

    /// For each team that is `ok` throughout, the geometric mean of the metric. If any has a 0,
    /// which has no logarithm, all get the plain mean.
    pub fn means(&self, metric: Metric) -> Vec<Option<Estimate>> {
        let scenarios = self.scenarios_with(metric);
        let cells_of = |team: &Team<'a>| -> Option<Vec<&Cell>> {
            if team.passed() < self.scenario_count || scenarios.is_empty() {
                return None;
            }
            scenarios.iter().map(|&at| team.cell_with(at, metric)).collect()
        };
        let teams: Vec<Option<Vec<&Cell>>> = self.teams.iter().map(cells_of).collect();
        let has_zero = teams.iter().flatten().flatten().any(|c| c.log_estimate(metric).is_none());
        let mean = if has_zero { plain_mean } else { geometric_mean };
        teams.iter().map(|cells| mean(cells.as_ref()?, metric)).collect()
    }

    /// Every team: the ranked ones first, and then the others by their ratio to the leader.
    pub fn table(&self, criteria: &Criteria) -> Vec<Overall<'_>> {
        let means: Vec<_> = criteria.metrics().map(|metric| self.means(metric)).collect();
        let values = |team: usize| -> Option<Vec<f64>> {
            means.iter().map(|means| Some(means[team]?.value)).collect()
        };
        let ranks = criteria.rank(&(0..self.teams.len()).map(values).collect::<Vec<_>>());
        let metric = criteria.first();
        let first = ranks.iter().position(|rank| rank.is_some_and(|rank| rank.place == 1));
        let leader = first.or_else(|| self.broadest(metric));

        let mut table = Vec::new();
        for (place, team) in self.teams.iter().enumerate() {
            let rival = leader.filter(|&leader| leader != place).map(|at| &self.teams[at]);
            let to_leader = rival.map(|rival| team.over(rival, metric));
            table.push(Overall { team, rank: ranks[place], mean: means[0][place], to_leader });
        }
        let place = |row: &Overall| row.rank.map_or(usize::MAX, |rank| rank.place);
        table.sort_by(|a, b| {
            let key = |row: &Overall| (place(row), row.to_leader.is_some());
            let [a_cost, b_cost] = [a, b].map(|row| cost(row.to_leader, metric));
            key(a).cmp(&key(b)).then(a_cost.total_cmp(&b_cost))
        });
        table
    }

    /// Where no engine passes every scenario, the leader is the best of those that pass the most.
    /// One that was wrong leads only if all were.
    fn broadest(&self, metric: Metric) -> Option<usize> {
        let standing = |team: &Team| (team.passed() == 0, team.was_wrong(), Reverse(team.passed()));
        let best = self.teams.iter().map(standing).min()?;
        let mut broadest = (0..self.teams.len()).filter(|&at| standing(&self.teams[at]) == best);
        let mut leader = broadest.next()?;
        for rival in broadest {
            if cost(Some(self.teams[rival].over(&self.teams[leader], metric)), metric) < 1.0 {
                leader = rival;
            }
        }
        Some(leader)
    }
}

/// A pairing as a factor that is below 1 where the first engine is the better.
pub fn cost(pairing: Option<Pairing>, metric: Metric) -> f64 {
    match pairing.and_then(|pairing| pairing.ratio) {
        Some(ratio) if metric.better() == Some(Better::Higher) => 1.0 / ratio.estimate.value,
        Some(ratio) => ratio.estimate.value,
        None => f64::INFINITY,
    }
}

fn geometric_mean(cells: &[&Cell], metric: Metric) -> Option<Estimate> {
    let logs: Vec<Mean> = cells.iter().filter_map(|cell| cell.log_estimate(metric)).collect();
    let mean = Mean::across(&logs)?.exponential(CONFIDENCE);
    if cells.iter().all(|cell| cell.is_exact(metric)) {
        return Some(Estimate::exact(mean.value));
    }
    Some(if metric.unit() == Unit::Share { mean.at_most(1.0) } else { mean })
}

fn plain_mean(cells: &[&Cell], metric: Metric) -> Option<Estimate> {
    let values = cells.iter().map(|cell| Some(cell.estimate(metric)?.value));
    Some(Estimate::exact(values.sum::<Option<f64>>()? / cells.len() as f64))
}
