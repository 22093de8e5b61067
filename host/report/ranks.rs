//! The tables of ranks, which the terminal, the page and papers share.

use super::contest::leaders_by_metric;
use super::entries;
use super::figure::{self, NONE, label};
use super::subject::Subject;
use super::table::{Entry, Table};
use crate::analysis::{Cell, Criteria, Metric, Standing, Unit, standings};
use crate::text::with_thousands;

/// Shown beside the ranked metrics, where any cell has them.
const ALSO_SHOWN: [Metric; 4] =
    [Metric::ResponseP50, Metric::ResponseP99, Metric::MemoryPeak, Metric::Results];

/// None unless there are several scenarios, and an engine has the metric in one.
pub(super) fn overall(subject: &Subject, criteria: &Criteria) -> Option<Table> {
    let (league, metric) = (subject.analysis.league(), criteria.first());
    let is_measured = subject.analysis.cells.iter().any(|cell| cell.estimate(metric).is_some());
    if subject.analysis.scenarios().count() < 2 || league.teams.is_empty() || !is_measured {
        return None;
    }
    let (rows, count) = (league.table(criteria), league.scenario_count);
    let caption = format!(
        "The geometric mean of {}, for engines that are ok in every scenario. A ratio is over the \
         scenarios that both engines pass.",
        figure::noun(metric)
    );
    let mut table = Table::new(&caption, &[">rank", "engine", "ok in"]);
    add_figure_columns(&mut table, subject, criteria);
    table.text_column("scenarios");
    table.text_column("verdict");

    let best = entries::best_of(rows.iter().filter_map(|row| row.mean), metric);
    let reference = league.yardstick.map_or(rows[0].team, |place| &league.teams[place]);
    for row in &rows {
        let passed = format!("{} of {count}", row.team.passed());
        let mut line =
            vec![entries::rank(row.rank), subject.engine(row.team.engine), passed.into()];
        if criteria.is_weighted() {
            line.push(score(row.rank.map(|rank| rank.score)));
        }
        let is_best = row.mean.is_some_and(|mean| Some(mean.value) == best);
        line.push(Entry::from(figure::value(row.mean, metric.unit())).best_if(is_best));
        line.push(figure::interval(row.mean, metric.unit()).into());
        let pairing = row.team.over(reference, metric);
        if std::ptr::eq(row.team, reference) && pairing.scenarios > 0 {
            line.extend(["1.00x".into(), NONE.into(), reference_word(subject).into()]);
        } else {
            line.extend(entries::pairing(pairing, count, metric));
        }
        table.row(line);
    }
    Some(table)
}

/// Each engine over each other. None unless at least two have the metric in several scenarios.
pub(super) fn pairs(subject: &Subject, metric: Metric) -> Option<Table> {
    let league = subject.analysis.league();
    let rows = league.table(&Criteria::only(metric));
    let teams = rows.iter().map(|row| row.team);
    let teams: Vec<_> = teams.filter(|team| team.over(team, metric).scenarios > 0).collect();
    if teams.len() < 2 || league.scenario_count < 2 {
        return None;
    }
    let caption = format!(
        "{}: the row's engine over the column's, on the scenarios that both pass.",
        metric.title()
    );
    let mut table = Table::new(&caption, &["engine"]);
    teams.iter().for_each(|team| table.text_column(&label(&team.engine.label)));
    for &own in &teams {
        let ratios = teams.iter().map(|&rival| {
            let pairing = own.over(rival, metric);
            match pairing.ratio {
                Some(ratio) if !std::ptr::eq(own, rival) => {
                    let verdict = figure::verdict(ratio.verdict, metric);
                    let [factor, _] = entries::ratio(Some(ratio), metric);
                    factor.beside(format!("{verdict} on {}", pairing.scenarios))
                }
                _ => NONE.into(),
            }
        });
        table.row([subject.engine(own.engine)].into_iter().chain(ratios));
    }
    Some(table)
}

/// The leader in each main metric. None unless two engines have a verified answer.
pub(super) fn leaders(subject: &Subject) -> Option<Table> {
    let league = subject.analysis.league();
    if league.teams.iter().filter(|team| team.passed() > 0).count() < 2 {
        return None;
    }
    let leagues: Vec<_> = subject.judged_metrics().map(|metric| (metric, &league)).collect();
    Some(leaders_by_metric(&leagues, &subject.pens)).filter(|table| !table.is_empty())
}

/// One scenario as the set is ranked, with the usual other figures beside.
pub(super) fn of_scenario(subject: &Subject, cells: &[Cell]) -> Table {
    let criteria = subject.analysis.criteria();
    let mut others: Vec<Metric> = criteria.metrics().collect();
    let usual = if subject.has_chosen_metrics { &subject.metrics[..] } else { &ALSO_SHOWN };
    others.extend(usual.iter().filter(|metric| criteria.metrics().all(|each| each != **metric)));
    others.remove(0);
    others.retain(|&metric| cells.iter().any(|cell| cell.estimate(metric).is_some()));
    scenario_table(subject, cells, &criteria, &load(cells), &others)
}

/// One scenario in one metric. None if no verified cell has it.
pub(super) fn by_metric(subject: &Subject, cells: &[Cell], metric: Metric) -> Option<Table> {
    cells.iter().find(|cell| cell.is_ok() && cell.estimate(metric).is_some())?;
    let caption = format!("{}: ranked by {}", cells[0].scenario.title(), figure::noun(metric));
    Some(scenario_table(subject, cells, &Criteria::only(metric), &caption, &[]))
}

fn scenario_table(
    subject: &Subject,
    cells: &[Cell],
    criteria: &Criteria,
    caption: &str,
    others: &[Metric],
) -> Table {
    let metric = criteria.first();
    let mut table = Table::new(caption, &[">rank", "engine", "status"]);
    add_figure_columns(&mut table, subject, criteria);
    table.text_column("verdict");
    others.iter().for_each(|&other| table.number_column(&short_heading(other)));

    let standings = standings(cells, criteria);
    let reference = match subject.analysis.yardstick {
        Some(engine) => cells.iter().find(|cell| cell.engine_index == engine),
        None => standings.first().filter(|first| first.rank.is_some()).map(|first| first.cell),
    };
    let reference = reference.filter(|cell| cell.is_ok() || cell.engine.is_baseline());
    for Standing { cell, rank } in standings {
        let value = |metric: Metric| {
            Entry::from(figure::value(cell.estimate(metric), metric.unit()))
                .best_if(entries::is_best(cell, cells, metric))
        };
        let status = entries::status(cell.status());
        let mut row = vec![entries::rank(rank), subject.engine(cell.engine), status];
        if criteria.is_weighted() {
            row.push(score(rank.map(|rank| rank.score)));
        }
        row.extend([value(metric), figure::interval(cell.estimate(metric), metric.unit()).into()]);
        row.extend(match reference {
            Some(reference) if std::ptr::eq(cell, reference) => {
                ["1.00x".into(), reference_word(subject).into()]
            }
            Some(reference) if rank.is_some() => {
                entries::ratio(cell.ratio_to(reference, metric), metric)
            }
            _ => entries::ratio(None, metric),
        });
        table.row(row.into_iter().chain(others.iter().copied().map(value)));
    }
    table
}

/// Follows the columns of the rank, the engine and its status.
fn add_figure_columns(table: &mut Table, subject: &Subject, criteria: &Criteria) {
    table.headline(1, 3);
    if criteria.is_weighted() {
        table.number_column("score");
    }
    table.number_column(&short_heading(criteria.first()));
    table.text_column("95% interval");
    let reference = subject.yardstick().map_or("best".to_string(), |engine| label(&engine.label));
    table.text_column(&format!("ratio to {reference}"));
}

fn reference_word(subject: &Subject) -> &'static str {
    if subject.yardstick().is_some() { "baseline" } else { "best" }
}

fn score(score: Option<f64>) -> Entry {
    score.map_or(NONE.to_string(), |score| figure::amount(score, Unit::Ratio)).into()
}

/// The usual columns have to fit a terminal side by side.
fn short_heading(metric: Metric) -> String {
    match metric {
        Metric::ResponseP50 => "resp. p50".to_string(),
        Metric::ResponseP99 => "resp. p99".to_string(),
        Metric::MemoryPeak => "memory".to_string(),
        metric => figure::heading(metric),
    }
}

/// The scenario's title, and what engines were sent.
fn load(cells: &[Cell]) -> String {
    let scenario = cells[0].scenario;
    let events = with_thousands(scenario.survey.events);
    let batch_size = with_thousands(scenario.batch_size);
    let mut text = format!("{}: {events} events in batches of {batch_size}", scenario.title());
    if let Some(rate) = cells.iter().find_map(|cell| cell.estimate(Metric::PacedRate)) {
        text += &format!("; paced at {}", figure::with_unit(rate.value, Unit::EventsPerSecond));
    }
    text
}
