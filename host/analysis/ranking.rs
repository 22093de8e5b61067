//! Ranks by one metric, or by a weighted score of several.

use super::cell::Cell;
use super::metric::Metric;
use super::unit::Better;

/// The metrics that rank, with their weights. There is at least one.
#[derive(Clone, Debug)]
pub struct Criteria(Vec<(Metric, f64)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rank {
    /// From 1. Equal values share a place.
    pub place: usize,
    /// The weighted mean of its shares of the best value in each metric, from 0 to 1.
    pub score: f64,
}

/// A cell among those of its scenario.
pub struct Standing<'a> {
    pub cell: &'a Cell<'a>,
    /// Only an `ok` cell that has every ranked metric has one.
    pub rank: Option<Rank>,
}

impl Criteria {
    /// With no metric, throughput ranks.
    pub fn new(weights: Vec<(Metric, f64)>) -> Criteria {
        if weights.is_empty() { Criteria::only(Metric::Throughput) } else { Criteria(weights) }
    }

    pub fn only(metric: Metric) -> Criteria {
        Criteria(vec![(metric, 1.0)])
    }

    pub fn metrics(&self) -> impl Iterator<Item = Metric> {
        self.0.iter().map(|(metric, _)| *metric)
    }

    /// The metric that ratios and verdicts are in.
    pub fn first(&self) -> Metric {
        self.0[0].0
    }

    pub fn is_weighted(&self) -> bool {
        self.0.len() > 1
    }

    /// The rank of each rival, given its value in each metric. One with no values has no rank.
    pub(super) fn rank(&self, rivals: &[Option<Vec<f64>>]) -> Vec<Option<Rank>> {
        let keys: Vec<Option<Vec<f64>>> =
            rivals.iter().map(|values| Some(self.sort_key(values.as_ref()?, rivals))).collect();
        let rank = |key: &Vec<f64>| {
            let ahead = keys.iter().flatten().filter(|other| *other < key).count();
            Rank { place: 1 + ahead, score: -key[0] }
        };
        keys.iter().map(|key| key.as_ref().map(rank)).collect()
    }

    /// The negated score and then the costs, so that the best sorts first. Beside a best value of 0
    /// all others score 0, and the costs break that tie.
    fn sort_key(&self, values: &[f64], rivals: &[Option<Vec<f64>>]) -> Vec<f64> {
        let total_weight: f64 = self.0.iter().map(|(_, weight)| weight).sum();
        let (mut score, mut costs) = (0.0, Vec::new());
        for (column, &(metric, weight)) in self.0.iter().enumerate() {
            let (value, is_cost) = (values[column], metric.better() == Some(Better::Lower));
            let mut share_of_best: f64 = 1.0;
            for rival in rivals.iter().flatten().map(|rival| rival[column]) {
                if rival != value {
                    let share = if is_cost { rival / value } else { value / rival };
                    share_of_best = share_of_best.min(share);
                }
            }
            score += weight * share_of_best;
            costs.push(if is_cost { value } else { -value });
        }
        [-score / total_weight].into_iter().chain(costs).collect()
    }
}

/// The cells of one scenario: the ranked ones first, and then the others by their status.
pub fn standings<'a>(
    cells: impl IntoIterator<Item = &'a Cell<'a>>,
    criteria: &Criteria,
) -> Vec<Standing<'a>> {
    let cells: Vec<&Cell> = cells.into_iter().collect();
    let values = |cell: &&Cell| -> Option<Vec<f64>> {
        if !cell.is_ok() {
            return None;
        }
        criteria.metrics().map(|metric| Some(cell.estimate(metric)?.value)).collect()
    };
    let ranks = criteria.rank(&cells.iter().map(values).collect::<Vec<_>>());
    let mut standings: Vec<Standing> =
        cells.into_iter().zip(ranks).map(|(cell, rank)| Standing { cell, rank }).collect();
    standings.sort_by_key(|each| (each.rank.map_or(usize::MAX, |r| r.place), each.cell.status()));
    standings
}
