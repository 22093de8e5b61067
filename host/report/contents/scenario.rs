//! All that is known of each scenario.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;

use super::queries::ByScenario;
use super::{behaviour, matrix, standing, wordings};
use crate::analysis::{Cell, Figure, Metric, Source};
use crate::format::Scenario;
use crate::report::page::{Block, Fold};
use crate::report::subject::Subject;
use crate::report::table::{Entry, Table};
use crate::report::{entries, figure, ranks};
use crate::text::{format_duration, with_thousands};

/// This keeps a page to about two megabytes and quick to write.
const MOST_CHARTED_CELLS: usize = 120;
pub(super) const REST_IN_FIGURES: &str =
    "The command cepbench report writes every chart into figures/.";

pub(super) fn blocks(subject: &Subject, queries: &ByScenario) -> Result<Vec<Block>> {
    let analysis = subject.analysis;
    let (charted, count) = (charted(subject), analysis.scenarios().count());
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
            blocks.push(Block::Table(ranks::of_scenario(subject, cells)));
        }
        blocks.extend(cells.iter().flat_map(matrix::fault));
        blocks.extend(entries::watermark_wait(cells).map(Block::text));
        if is_charted {
            if has_ranks {
                blocks.extend(standing::other_ranks(subject, cells));
                blocks.extend(Block::charts(standing::of_scenario(subject, cells))?);
            }
            blocks.extend(Block::charts(behaviour::charts(subject, cells))?);
            blocks.push(Block::fold("Every metric", vec![Block::Table(metrics(subject, cells))]));
        }
        blocks.push(queries[&index].block(cells, if is_charted { usize::MAX } else { 2 }));
        let most_wordings = if is_charted { 16 } else { 2 };
        blocks.extend(cells.iter().filter_map(|cell| wordings::block(cell, most_wordings)));
        blocks.push(Block::fold("Input and params", vec![input(scenario)]));
        let worst = cells.iter().map(Cell::status).max().filter(|status| status.is_fault());
        folds.push(Block::Fold(Fold {
            id: Some(entries::anchor(index)),
            title: figure::shortened(&scenario.title(), 200),
            remark: worst.map(entries::status),
            is_open: index == opened,
            blocks,
            ..Fold::default()
        }));
    }
    Ok(folds)
}

/// The scenarios that get charts. The first always does. Then the workloads take turns, each from
/// its last scenario, which is mostly its heaviest.
fn charted(subject: &Subject) -> HashSet<usize> {
    let mut turns = Vec::new();
    for scenarios in subject.by_workload().values() {
        for (from_end, cells) in scenarios.iter().rev().enumerate() {
            let index = cells[0].scenario_index;
            turns.push((if index == 0 { 0 } else { 1 + from_end }, index));
        }
    }
    turns.sort_unstable();
    let most = MOST_CHARTED_CELLS / subject.analysis.engines().count().max(3);
    turns.into_iter().take(most.max(1)).map(|(_, index)| index).collect()
}

/// Metrics down and engines across.
pub fn metrics(subject: &Subject, cells: &[Cell]) -> Table {
    let figures: Vec<Vec<Figure>> = cells.iter().map(Cell::figures).collect();
    let is_shown = |figure: &&Figure| {
        let is_wanted = !subject.has_chosen_metrics || subject.metrics.contains(&figure.metric);
        is_wanted && figure.estimate.is_some()
    };
    let shown = figures.iter().flatten().filter(is_shown);
    let mut rows: IndexMap<&str, Metric> = shown.map(|each| (&*each.name, each.metric)).collect();
    rows.sort_by_key(|_, metric| *metric);
    let caption = format!(
        "{}: every metric, with 95% intervals where there are any. What an engine reports of itself \
         is not checked, and is never ranked.",
        cells[0].scenario.title()
    );
    let mut table = Table::new(&caption, &["metric"]);
    cells.iter().for_each(|cell| table.number_column(&entries::legend(&[cell])));
    for (name, metric) in rows {
        let remark = if metric.source() == Source::SelfReport { ", self-reported" } else { "" };
        let title = Entry::from(metric.title()).beside(format!("{name}{remark}"));
        let values = cells.iter().zip(&figures).map(|(cell, figures)| {
            let estimate = figures.iter().find(|each| each.name == name).and_then(|f| f.estimate);
            entries::estimate(cell, estimate, metric).best_if(entries::is_best(cell, cells, metric))
        });
        table.row([title].into_iter().chain(values));
    }
    table
}

fn input(scenario: &Scenario) -> Block {
    let survey = &scenario.survey;
    let listed = |items: Vec<String>| items.join(", ");
    let streams =
        survey.mix.iter().map(|(name, count)| format!("{} of {name}", with_thousands(count)));
    let files = scenario.inputs.iter().map(|input| {
        format!("{}{}", input.name, if input.is_stored { "" } else { " (not stored)" })
    });
    let pacing = scenario.pacing.map(|pacing| {
        let (events, seconds) = (with_thousands(pacing.events), pacing.duration_ns as f64 / 1e9);
        format!("{events} events in batches of {}, over {seconds:.2} s", pacing.batch_size)
    });
    Block::facts([
        ("Events", listed(streams.collect())),
        ("Out of order", with_thousands(survey.out_of_order)),
        ("Late, and left out", with_thousands(survey.late)),
        ("Largest delay allowed", format_duration(survey.max_delay_ns)),
        ("Batch size", with_thousands(scenario.batch_size)),
        ("Paced run", pacing.unwrap_or_default()),
        ("Params", listed(scenario.params.iter().map(|(k, v)| format!("{k}={v}")).collect())),
        ("Files", listed(files.collect())),
        ("SHA-256 of the events", survey.sha256.clone()),
    ])
}
