//! The table of how engines scale, from the scenarios that `--threads` makes.

use indexmap::{IndexMap, IndexSet};

use super::entries;
use super::figure::{self, counted};
use super::subject::Subject;
use super::table::{Entry, Table, Tone};
use crate::analysis::{Cell, Metric};
use crate::format::Spread;
use crate::text::printable;

/// Scenarios that differ only in their threads, with the number of those, rising.
pub(super) type Family<'a> = Vec<(u32, &'a [Cell<'a>])>;

/// By their common title.
pub(super) fn families<'a>(subject: &Subject<'a>) -> IndexMap<String, Family<'a>> {
    let mut families: IndexMap<String, Family> = IndexMap::new();
    for cells in subject.analysis.scenarios() {
        let scenario = cells[0].scenario;
        if let Some(threads) = scenario.threads {
            let title = scenario.title_without_threads();
            families.entry(title).or_default().push((threads, cells));
        }
    }
    families.values_mut().for_each(|family| family.sort_by_key(|(threads, _)| *threads));
    families
}

pub(super) fn cells_of<'a>(family: &Family<'a>) -> impl Iterator<Item = (u32, &'a Cell<'a>)> {
    family.iter().flat_map(|&(threads, cells)| cells.iter().map(move |cell| (threads, cell)))
}

fn spread<'a>(cell: &Cell<'a>) -> Option<&'a Spread> {
    cell.flat_out_runs().find_map(|run| run.spread.as_ref())
}

/// None if no scenario has threads.
pub(super) fn table(subject: &Subject) -> Option<Table> {
    let mut table = Table::new(
        "Threads: throughput by the wall clock, speed-up over one thread, efficiency (speed-up over \
         threads) and skew (the busiest instance's time over the mean).",
        &[
            "scenario",
            "engine",
            ">threads",
            ">events/s",
            ">speed-up",
            ">efficiency",
            ">skew",
            "remark",
        ],
    );
    table.headline(1, 4);
    for (title, family) in families(subject) {
        let mut cells: Vec<(u32, &Cell)> = cells_of(&family).collect();
        cells.sort_by_key(|(_, cell)| cell.engine_index);
        for (threads, cell) in cells {
            let value = |metric: Metric| figure::value(cell.estimate(metric), metric.unit()).into();
            let speed_up = cell.estimate(Metric::SpeedUp).map(figure::factor);
            table.row([
                figure::shortened(&title, 120).into(),
                subject.engine(cell.engine),
                threads.to_string().into(),
                value(Metric::Throughput),
                speed_up.unwrap_or(figure::NONE.into()).into(),
                value(Metric::Efficiency),
                value(Metric::Skew),
                remark(cell),
            ]);
        }
    }
    (!table.is_empty()).then_some(table)
}

fn remark(cell: &Cell) -> Entry {
    let Some(spread) = spread(cell) else { return entries::status(cell.status()) };
    let mut remarks = Vec::from_iter(entries::fault(cell).map(|_| cell.status().to_string()));
    if cell.has_more_threads_than_cores() {
        remarks.push(format!("more threads than the {}", counted(cell.machine.cores, "core")));
    }
    let working = spread.instances.iter().filter(|instance| instance.events > 0).count();
    if spread.split.is_none() {
        remarks.push("spread by the engine itself".to_string());
    } else if working < spread.threads as usize {
        remarks.push(format!("work for only {}", counted(working, "instance")));
    }
    Entry::from(remarks.join("; ")).toned(Tone::Doubtful)
}

/// A sentence on how the host split each workload, and why.
pub(super) fn splits(subject: &Subject) -> Vec<String> {
    let mut sentences = IndexSet::new();
    for (title, family) in families(subject) {
        let title = figure::shortened(&title, 120);
        if let Some(split) = cells_of(&family).find_map(|(_, cell)| spread(cell)?.split.as_ref()) {
            sentences.insert(format!("{title} {}.", printable(split)));
        }
        if family[0].0 > 1 {
            sentences.insert("A speed-up needs 1 among the values of --threads.".to_string());
        }
    }
    Vec::from_iter(sentences)
}
