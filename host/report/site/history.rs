//! How each engine changed from build to build, under conditions that did not.

use anyhow::Result;
use indexmap::IndexMap;

use super::board::{Board, Measured, build, version};
use super::{Published, site_page};
use crate::analysis::Unit;
use crate::record::EngineRecord;
use crate::report::chart::{Chart, Curves, Marks, Pen, Plot, Scale, Series};
use crate::report::contents::some_of;
use crate::report::figure::{self, NONE, label};
use crate::report::page::{Block, Fold, Page, Section};
use crate::report::ranks;
use crate::report::table::Table;

const MOST_OPEN_BOARDS: usize = 3;

/// An engine's builds in the order first measured, each with the sets that have it.
type Builds<'a> =
    IndexMap<(&'a str, &'a [(String, String)]), (&'a EngineRecord, Vec<&'a Published<'a>>)>;

pub(super) fn page(sets: &[Published], boards: &[Board]) -> Result<Page> {
    let mut engines: IndexMap<String, Builds> = IndexMap::new();
    for set in sets {
        let all = set.analysis.set.manifest.engines.iter();
        for engine in all.filter(|engine| !engine.is_baseline()) {
            let builds = engines.entry(lineage(engine)).or_default();
            builds.entry(build(engine)).or_insert((engine, Vec::new())).1.push(set);
        }
    }
    let mut sections = Vec::new();
    for (place, (name, builds)) in engines.iter().enumerate() {
        let mut blocks = vec![Block::Table(list(builds))];
        let measured = boards.iter().map(|board| {
            let each = builds.values().filter_map(|(engine, _)| board.standing_for(engine));
            (board, each.collect::<Vec<_>>())
        });
        for (index, (board, steps)) in measured.filter(|(_, steps)| steps.len() > 1).enumerate() {
            let charts = Block::charts(charts(name, Pen::Nth(place), &steps))?;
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
        sections.push(Section::new(&format!("engine-{}", place + 1), &label(name), blocks));
    }
    Ok(site_page("History by engine version", sets, sections))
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
        ">ratio to previous",
        "verdict",
        ">fuel/event",
        ">memory",
        "result set",
    ];
    let mut table = Table::new(&board.conditions.describe(), &headings);
    for (index, step) in steps.iter().enumerate() {
        let previous = steps[..index].iter().rfind(|step| step.throughput().is_some());
        let mut row = vec![version(step.cell.engine), ranks::status(step.cell.status())];
        row.extend(step.figures());
        row.extend(previous.map_or([NONE.into(), NONE.into()], |previous| step.against(previous)));
        for (name, unit) in [("fuel_per_event", Unit::FuelPerEvent), ("memory_peak", Unit::Bytes)] {
            row.push(figure::value(step.cell.estimate(name), unit).into());
        }
        table.row(row.into_iter().chain([step.set.link()]));
    }
    table
}

fn charts(name: &str, pen: Pen, steps: &[Measured]) -> Vec<Chart> {
    let version = |step: &Measured| step.cell.engine.loaded.description.version.clone();
    let is_shared =
        |step: &Measured| steps.iter().filter(|s| version(s) == version(step)).count() > 1;
    let names = steps.iter().map(|step| match is_shared(step) {
        true => step.cell.engine.sha256.chars().take(6).collect(),
        false => version(step),
    });
    let names: Vec<String> = names.collect();
    let metrics = [
        ("throughput", "Throughput", "Whiskers are 95% intervals.", Unit::EventsPerSecond),
        ("fuel_per_event", "Fuel per event", "Exact. Lower is better.", Unit::FuelPerEvent),
        ("memory_peak", "Peak memory", "Lower is better.", Unit::Bytes),
    ];
    let chart = |(metric, title, caption, unit): (&str, &str, &str, Unit)| {
        let values = steps.iter().map(|step| step.throughput().and(step.cell.estimate(metric)));
        let points = (0..).map(f64::from).zip(values).collect();
        let curves = Curves {
            x: (Scale::Names(names.clone()), "version".to_string()),
            y: (Scale::Fitted(unit), unit.symbol().to_string()),
            marks: Marks::JoinedDots,
            series: vec![Series { label: name.to_string(), pen, points }],
            rules: Vec::new(),
        };
        Chart::new(metric, title, caption, Plot::Curves(curves))
    };
    metrics.into_iter().filter_map(chart).collect()
}
