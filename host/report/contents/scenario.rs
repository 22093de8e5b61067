//! All that is known of each scenario.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;

use super::queries::ByScenario;
use super::{MOST_CHARTED_CELLS, REST_IN_FIGURES, anchor, behaviour, by_workload};
use super::{estimate_entry, is_self_reported, legend, matrix, standing};
use crate::analysis::{Analysis, Cell, METRICS, Metric};
use crate::record::Scenario;
use crate::report::figure;
use crate::report::page::{Block, Fold};
use crate::report::ranks;
use crate::report::table::{Entry, Table};
use crate::text::format_duration;

pub(super) fn blocks(analysis: &Analysis, queries: &ByScenario) -> Result<Vec<Block>> {
    let (charted, count) = (charted(analysis), analysis.scenarios().count());
    let mut folds = Vec::new();
    if charted.len() < count {
        folds.push(Block::text(format!(
            "To keep this page small, {} of the {count} scenarios have charts and every metric here. \
             summary.csv has every metric. {REST_IN_FIGURES}",
            charted.len()
        )));
    }
    let search = analysis.set.manifest.capacity.as_ref();
    let opened = search.and_then(|search| search.highest()).map_or(0, |probe| probe.scenario);
    for cells in analysis.scenarios() {
        let (scenario, index) = (cells[0].scenario, cells[0].scenario_index);
        let is_charted = charted.contains(&index);
        let mut blocks = vec![Block::text(&scenario.description)];
        // The ranks of a lone scenario head the page, and a probe has no rival.
        let has_ranks = count > 1 && search.is_none();
        if has_ranks {
            blocks.extend(ranks::of_scenario(analysis, cells).map(Block::Table));
        }
        blocks.extend(cells.iter().flat_map(matrix::fault));
        if is_charted {
            let bars = has_ranks.then(|| standing::of_scenario(analysis, cells));
            blocks.extend(Block::charts(bars.into_iter().flatten())?);
            blocks.extend(Block::charts(behaviour::charts(analysis, cells))?);
            blocks.push(Block::fold("Every metric", vec![Block::Table(metrics(cells))]));
        }
        blocks.push(queries[&index].block(cells, if is_charted { usize::MAX } else { 2 }));
        blocks.push(Block::fold("Input and params", vec![input(scenario)]));
        let worst = cells.iter().map(Cell::status).max().filter(|status| status.is_fault());
        folds.push(Block::Fold(Fold {
            id: Some(anchor(index)),
            title: figure::shortened(&scenario.title(), 200),
            remark: worst.map(ranks::status),
            is_open: index == opened,
            blocks,
        }));
    }
    Ok(folds)
}

/// The scenarios with charts: the first, and then each workload's in turn from its last, which is
/// mostly its heaviest.
fn charted(analysis: &Analysis) -> HashSet<usize> {
    let workloads = by_workload(analysis);
    let turns = workloads.values().flat_map(|scenarios| scenarios.iter().rev().zip(1..));
    let mut turns: Vec<(usize, usize)> =
        turns.map(|(cells, turn)| (turn, cells[0].scenario_index)).collect();
    turns.sort_by_key(|&(turn, index)| (if index == 0 { 0 } else { turn }, index));
    let most = MOST_CHARTED_CELLS / analysis.set.manifest.engines.len().max(3);
    turns.into_iter().take(most.max(1)).map(|(_, index)| index).collect()
}

/// Metrics down and engines across.
pub(in crate::report) fn metrics(cells: &[Cell]) -> Table {
    let mut found: IndexMap<String, Metric> =
        cells.iter().flat_map(Cell::estimates).map(|(name, metric, _)| (name, metric)).collect();
    found.sort_by_key(|_, metric| METRICS.iter().position(|m| m == metric).unwrap_or(usize::MAX));
    let caption = format!(
        "{}: every metric, with 95% intervals where there are any. What an engine reports of itself \
         is not checked, and is never ranked.",
        cells[0].scenario.title()
    );
    let mut table = Table::new(&caption, &["metric"]);
    cells.iter().for_each(|cell| table.number_column(&legend(&[cell])));
    for (name, metric) in found {
        let entry = Entry::from(&name);
        let entry = if is_self_reported(metric) { entry.beside("self-reported") } else { entry };
        let values = cells.iter().map(|cell| estimate_entry(cell, &name, metric.unit));
        table.row([entry].into_iter().chain(values));
    }
    table
}

fn input(scenario: &Scenario) -> Block {
    let (survey, whole) = (&scenario.survey, |count: u64| figure::whole(count as f64));
    let listed = |items: Vec<String>| items.join(", ");
    let streams = survey.mix.iter().map(|(name, count)| format!("{} of {name}", whole(*count)));
    let files = scenario.inputs.iter().map(|input| {
        format!("{}{}", input.name, if input.is_stored { "" } else { " (not stored)" })
    });
    let pacing = scenario.pacing.map(|pacing| {
        let (events, seconds) = (whole(pacing.events), pacing.duration_ns as f64 / 1e9);
        format!("{events} events in batches of {}, over {seconds:.2} s", pacing.batch_size)
    });
    Block::facts([
        ("Events", listed(streams.collect())),
        ("Out of order", whole(survey.out_of_order)),
        ("Late, and left out", whole(survey.late)),
        ("Largest delay allowed", format_duration(survey.max_delay_ns)),
        ("Batch size", whole(scenario.batch_size as u64)),
        ("Paced run", pacing.unwrap_or_default()),
        ("Params", listed(scenario.params.iter().map(|(k, v)| format!("{k}={v}")).collect())),
        ("Files", listed(files.collect())),
        ("SHA-256 of the events", survey.sha256.clone()),
    ])
}
