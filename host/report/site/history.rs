//! How each engine changed from build to build, under conditions that did not.

use anyhow::Result;
use indexmap::IndexMap;

use super::board::{Board, Measured, build, version};
use super::field::Field;
use super::published::{Published, lasting_id, site_page};
use crate::analysis::{Estimate, Metric};
use crate::format::EngineRecord;
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::contents::standing::direction;
use crate::report::entries;
use crate::report::figure::{self, label, some_of};
use crate::report::page::{Block, Fold, Page, Section};
use crate::report::palette::Pen;
use crate::report::table::Table;

const MOST_OPEN_BOARDS: usize = 3;

/// An engine's builds in the order first measured, each with the sets that have it.
type Builds<'a> =
    IndexMap<(&'a str, &'a [(String, String)]), (&'a EngineRecord, Vec<&'a Published<'a>>)>;

pub(super) fn page(field: &Field) -> Result<Page> {
    let mut engines: IndexMap<String, Builds> = IndexMap::new();
    for set in field.sets {
        let all = set.analysis.set.manifest.engines.iter();
        for engine in all.filter(|engine| !engine.is_baseline()) {
            let builds = engines.entry(lineage(engine)).or_default();
            builds.entry(build(engine)).or_insert((engine, Vec::new())).1.push(set);
        }
    }
    let mut sections = Vec::new();
    for (name, builds) in &engines {
        let mut blocks = vec![Block::Table(list(builds))];
        let measured = field.boards.iter().map(|board| {
            let each = builds
                .values()
                .filter_map(|(engine, _)| board.standing_for(engine, Metric::Throughput));
            (board, each.collect::<Vec<_>>())
        });
        for (index, (board, steps)) in measured.filter(|(_, steps)| steps.len() > 1).enumerate() {
            let pen = field.pens.of(steps[steps.len() - 1].cell.engine);
            let charts = Block::charts(charts(name, pen, &steps))?;
            blocks.push(Block::Fold(Fold {
                title: some_of(board.titles.iter().cloned()),
                is_open: index < MOST_OPEN_BOARDS,
                blocks: [Block::Table(changes(board, &steps))].into_iter().chain(charts).collect(),
                ..Fold::default()
            }));
        }
        if blocks.len() == 1 && builds.len() > 1 {
            blocks.push(Block::text("No two of these were measured under the same conditions."));
        }
        sections.push(Section::new(&lasting_id(name, name), &label(name), blocks));
    }
    Ok(site_page("History by engine version", field.sets, sections))
}

/// The name that an engine gives itself, which outlasts its file's, with its options.
fn lineage(engine: &EngineRecord) -> String {
    let name = &engine.loaded.description.name;
    if name.is_empty() {
        return engine.label.clone();
    }
    let options: Vec<String> = engine.options.iter().map(|(k, v)| format!("{k}={v}")).collect();
    let colon = if options.is_empty() { "" } else { ":" };
    let remark = if engine.is_sandboxed { "" } else { " (not sandboxed)" };
    format!("{name}{colon}{}{remark}", options.join(","))
}

fn list(builds: &Builds) -> Table {
    let mut table = Table::new("", &["version", "first measured", ">result sets", "newest set"]);
    for (engine, sets) in builds.values() {
        let (first, newest) = (sets[0], sets[sets.len() - 1]);
        let (day, count) = (figure::day(first.created()), sets.len().to_string());
        table.row([version(engine), day.into(), count.into(), newest.link()]);
    }
    table
}

fn changes(board: &Board, steps: &[Measured]) -> Table {
    let headings = [
        "version",
        "status",
        ">events/s",
        "95% interval",
        "ratio to previous",
        "verdict",
        ">fuel/event",
        ">memory",
        "result set",
    ];
    let mut table = Table::new(&board.conditions.describe(), &headings);
    table.headline(0, 2);
    let speed = Metric::Throughput;
    for (index, step) in steps.iter().enumerate() {
        let cell = step.cell;
        let mut row = vec![version(cell.engine), entries::status(cell.status())];
        row.push(figure::value(verified(step, speed), speed.unit()).into());
        row.push(figure::interval(verified(step, speed), speed.unit()).into());
        let previous = steps[..index].iter().rfind(|earlier| earlier.cell.is_ok() && cell.is_ok());
        row.extend(entries::ratio(previous.and_then(|p| cell.ratio_to(p.cell, speed)), speed));
        for metric in [Metric::FuelPerEvent, Metric::MemoryPeak] {
            row.push(figure::value(verified(step, metric), metric.unit()).into());
        }
        table.row(row.into_iter().chain([step.set.link_to(cell)]));
    }
    table
}

fn verified(step: &Measured, metric: Metric) -> Option<Estimate> {
    step.cell.estimate(metric).filter(|_| step.cell.is_ok())
}

fn charts(name: &str, pen: Pen, steps: &[Measured]) -> Vec<Chart> {
    let version = |step: &Measured| step.cell.engine.loaded.description.version.clone();
    let is_shared =
        |step: &Measured| steps.iter().filter(|s| version(s) == version(step)).count() > 1;
    let name_of = |step: &Measured| {
        if is_shared(step) {
            step.cell.engine.sha256.chars().take(6).collect()
        } else {
            version(step)
        }
    };
    let names: Vec<String> = steps.iter().map(name_of).collect();
    let chart = |metric: Metric| {
        let values = steps.iter().map(|step| verified(step, metric));
        let points = (0..).map(f64::from).zip(values).collect();
        let curves = Curves::new(
            (Scale::Names(names.clone()), "version"),
            (Scale::Fitted(metric.unit()), &figure::heading(metric)),
            Marks::JoinedDots,
            vec![Series { label: name.to_string(), pen, points }],
        );
        let caption = format!("{} Any whiskers are 95% intervals.", direction(metric));
        Chart::new(metric.name(), metric.title(), &caption, Plot::Curves(curves))
    };
    let metrics = [Metric::Throughput, Metric::FuelPerEvent, Metric::MemoryPeak];
    metrics.into_iter().filter_map(chart).collect()
}
