//! Ranks within a scenario, and across all of them.

use std::cmp::Ordering;

use super::cell::{Analysis, Cell};
use super::metric::{Better, Metric};
use super::statistics::{CONFIDENCE, Estimate, Mean, Ratio};
use crate::format::Status;
use crate::record::EngineRecord;

/// A cell's place among those of its scenario.
pub struct Standing<'a> {
    pub cell: &'a Cell<'a>,
    /// From 1. Only an `ok` cell that has every ranked metric has one.
    pub rank: Option<usize>,
    /// The weighted mean of its shares of the best value in each ranked metric, from 0 to 1.
    pub score: Option<f64>,
    /// In the first ranked metric, over the cell of rank 1, which has none itself.
    pub to_best: Option<Ratio>,
}

/// An engine's throughput across all scenarios.
pub struct Overall<'a> {
    pub engine: &'a EngineRecord,
    pub ok_scenarios: usize,
    /// These three are absent unless it is `ok` in all: leaving a hard one out would flatter it.
    pub rank: Option<usize>,
    pub geometric_mean: Option<Estimate>,
    pub to_best: Option<Ratio>,
}

impl<'a> Analysis<'a> {
    /// The metrics that rank the set, with their directions and weights.
    pub fn ranked_metrics(&self) -> Vec<(Metric, Better, f64)> {
        let weights = self.set.manifest.settings.rank_by.iter();
        weights
            .filter_map(|(name, weight)| Metric::judged(name).ok().map(|(m, b)| (m, b, *weight)))
            .collect()
    }

    /// The cells of one of [`Analysis::scenarios`], the ranked ones first.
    pub fn standings(&self, cells: &'a [Cell<'a>]) -> Vec<Standing<'a>> {
        let metrics = self.ranked_metrics();
        let values = |cell: &Cell| -> Option<Vec<f64>> {
            (cell.status() == Status::Ok && !metrics.is_empty()).then_some(())?;
            metrics.iter().map(|(metric, ..)| Some(cell.estimate(metric.name)?.value)).collect()
        };
        let rivals: Vec<Vec<f64>> = cells.iter().filter_map(values).collect();
        let score = |values: Vec<f64>| {
            let shares = metrics.iter().enumerate().map(|(place, &(_, better, weight))| {
                let against = |rival: &Vec<f64>| share(values[place], rival[place], better);
                weight * rivals.iter().map(against).fold(1.0, f64::min)
            });
            shares.sum::<f64>() / metrics.iter().map(|(.., weight)| weight).sum::<f64>()
        };

        let unranked =
            |cell| Standing { cell, rank: None, score: values(cell).map(score), to_best: None };
        let mut standings: Vec<Standing> = cells.iter().map(unranked).collect();
        // Beside a best value of 0 all others score 0, so the values themselves break ties.
        let order = |standing: &Standing| -> Option<Vec<f64>> {
            let values = values(standing.cell)?.into_iter().zip(&metrics);
            let costs = values.map(
                |(value, (_, better, _))| if *better == Better::Lower { value } else { -value },
            );
            Some([-standing.score?].into_iter().chain(costs).collect())
        };
        standings.sort_by(|a, b| match (order(a), order(b)) {
            (Some(a), Some(b)) => {
                a.iter().zip(&b).map(|(a, b)| a.total_cmp(b)).fold(Ordering::Equal, Ordering::then)
            }
            (x, y) => (x.is_none(), a.cell.status()).cmp(&(y.is_none(), b.cell.status())),
        });
        let orders: Vec<Vec<f64>> = standings.iter().filter_map(order).collect();
        let best = standings.first().map(|standing| standing.cell);
        for (place, standing) in standings.iter_mut().take(orders.len()).enumerate() {
            standing.rank = Some(1 + orders.partition_point(|order| *order < orders[place]));
            let (metric, better, _) = metrics[0];
            standing.to_best = best
                .filter(|_| place > 0)
                .and_then(|b| standing.cell.ratio_to(b, metric, better))
                .filter(|ratio| ratio.estimate.value.is_finite());
        }
        standings
    }

    /// Every engine but the baselines, the ranked ones first.
    pub fn overall(&self) -> Vec<Overall<'a>> {
        let manifest = &self.set.manifest;
        let throughput = Metric::named("throughput").expect("it is in the table");
        let ok_cells = |engine: &'a EngineRecord| {
            self.cells.iter().filter(move |cell| {
                std::ptr::eq(cell.engine, engine) && cell.status() == Status::Ok
            })
        };
        let across = |parts: Option<Vec<Mean>>| {
            let parts = parts
                .filter(|parts| !parts.is_empty() && parts.len() == manifest.scenarios.len())?;
            Some(Mean::weighted_sum(parts.iter().map(|part| (1.0 / parts.len() as f64, *part))))
        };

        let engines = manifest.engines.iter().filter(|engine| !engine.is_baseline());
        let unranked = engines.map(|engine| {
            let logs = ok_cells(engine)
                .map(|cell| Mean::of_logs(cell.samples(throughput.name).into_iter()));
            let geometric_mean = across(logs.collect()).map(|logs| logs.exponential(CONFIDENCE));
            Overall {
                engine,
                ok_scenarios: ok_cells(engine).count(),
                rank: None,
                geometric_mean,
                to_best: None,
            }
        });
        let mut overall: Vec<Overall> = unranked.collect();
        let value = |overall: &Overall| overall.geometric_mean.map(|mean| mean.value);
        overall.sort_by(|a, b| descending(value(a), value(b)));
        let Some(best) = overall.first().map(|best| best.engine) else { return overall };
        let values: Vec<f64> = overall.iter().filter_map(value).collect();
        for (place, each) in
            overall.iter_mut().filter(|each| each.geometric_mean.is_some()).enumerate()
        {
            each.rank = Some(1 + values.partition_point(|value| *value > values[place]));
            let pairs = ok_cells(each.engine).zip(ok_cells(best));
            let logs =
                across(pairs.map(|(own, best)| own.log_ratio_to(best, throughput)).collect());
            each.to_best =
                logs.filter(|_| place > 0).map(|logs| Ratio::of_logs(logs, Better::Higher));
        }
        overall
    }
}

/// How good a value is as a share of a rival's: below 1 where the rival is better.
fn share(value: f64, rival: f64, better: Better) -> f64 {
    match better {
        _ if value == rival => 1.0,
        Better::Higher => value / rival,
        Better::Lower => rival / value,
    }
}

fn descending(a: Option<f64>, b: Option<f64>) -> Ordering {
    b.unwrap_or(f64::NEG_INFINITY).total_cmp(&a.unwrap_or(f64::NEG_INFINITY))
}
