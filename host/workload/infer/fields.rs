//! The streams of the new workload, and the type of each field.

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::column::Column;
use super::draft::Findings;
use super::hints::Hints;
use super::numbers::Verdict;
use super::scan::Contents;
use crate::events::file::date::ORDERS;
use crate::events::file::number::{MARKS, Mark};
use crate::events::file::rows::Layout;
use crate::model::Type;
use crate::text::excerpt;

pub struct DraftStream {
    pub name: String,
    pub fields: Vec<DraftField>,
}

#[derive(Clone)]
pub struct DraftField {
    pub name: String,
    pub ty: Type,
    /// Whether it is an int that the workload declares as a `time`.
    pub is_time: bool,
    /// Whether its cells are dates or clocks, even if they stay strings.
    pub holds_times: bool,
    /// Why it is a string, where most of its cells are numbers.
    pub why_text: Option<String>,
}

/// `time` has the places of the time's columns, which are no fields.
pub fn streams(
    contents: &Contents,
    time: &[usize],
    hints: &Hints,
    findings: &mut Findings,
) -> Result<Vec<DraftStream>> {
    let stream_column = hints.stream_column.as_ref().map(|name| contents.find(name)).transpose()?;
    if let Some(place) = stream_column {
        findings.set("stream_column", contents.columns[place].name.as_str());
    }
    let verdicts = verdicts(contents, hints)?;
    state_marks(contents, &verdicts, time, findings)?;

    let mut fields: Vec<Option<DraftField>> = Vec::new();
    for (place, (column, verdict)) in contents.columns.iter().zip(verdicts).enumerate() {
        let is_field =
            !time.contains(&place) && stream_column != Some(place) && !column.name.is_empty();
        fields.push(if is_field { field(column, verdict, findings) } else { None });
    }
    if contents.streams.is_empty() {
        let fields = fields.into_iter().flatten().collect();
        return Ok(vec![DraftStream { name: "Event".into(), fields }]);
    }
    let streams = contents.streams.iter().map(|(name, places)| DraftStream {
        name: name.clone(),
        fields: places.iter().filter_map(|place| fields[*place].clone()).collect(),
    });
    Ok(streams.collect())
}

/// What each column's own cells prove. Another column can only be a reason to ask.
fn verdicts(contents: &Contents, hints: &Hints) -> Result<Vec<Verdict>> {
    let given = MARKS.iter().find(|(word, _)| Some(*word) == hints.decimal.as_deref());
    let given = given.map(|(_, mark)| *mark);
    // Semicolons are the habit of countries that write decimal commas.
    let may_group_with_points = contents.layout.separator() == Some(';')
        || contents.columns.iter().any(|column| column.numbers.proves_comma(column.values));
    let verdict = |column: &Column| match column.numbers.verdict(column.values, given) {
        Verdict::TwoSided(example) if may_group_with_points || example.cell.contains(',') => bail!(
            "{}: in `{}`, {example}, which could have decimals or thousands, and no cell of that \
             column settles it; give `--decimal .` or `--decimal ,`",
            contents.name,
            excerpt(&column.name, 60)
        ),
        Verdict::TwoSided(_) => Ok(column.numbers.verdict(column.values, Some(Mark::Point))),
        verdict => Ok(verdict),
    };
    contents.columns.iter().map(verdict).collect()
}

/// Adds `decimal`, so that reading the workload has no mark to look for.
fn state_marks(
    contents: &Contents,
    verdicts: &[Verdict],
    time: &[usize],
    findings: &mut Findings,
) -> Result<()> {
    if contents.layout.separator().is_none() {
        return Ok(());
    }
    let mut marks: IndexMap<&str, Mark> = IndexMap::new();
    for (place, (column, verdict)) in contents.columns.iter().zip(verdicts).enumerate() {
        let mark = match verdict {
            Verdict::Numbers { mark, .. } if column.numbers.depends_on_the_mark() => *mark,
            Verdict::Text(Some(_)) if time.contains(&place) => column.numbers.best().0,
            _ => continue,
        };
        marks.insert(&column.name, mark);
    }
    let with_comma = marks.iter().filter(|(_, mark)| **mark == Mark::Comma);
    let with_comma: toml::Table =
        with_comma.map(|(name, _)| (name.to_string(), ",".into())).collect();
    if with_comma.is_empty() {
        findings.set("decimal", ".");
    } else if matches!(contents.layout, Layout::Fincos(_)) {
        bail!("{} has decimal commas, and FINCoS's format has none; mend it", contents.name);
    } else if with_comma.len() == marks.len() {
        findings.set("decimal", ",");
    } else {
        findings.set("decimal", with_comma);
    }
    Ok(())
}

fn field(column: &Column, verdict: Verdict, findings: &mut Findings) -> Option<DraftField> {
    let name = excerpt(&column.name, 60);
    if let Some(kind) = &column.unreadable {
        findings.warnings.push(format!("`{name}` is left out, since it is {kind}"));
        return None;
    }
    let order = ORDERS.iter().find(|(word, _)| Some(*word) == findings.text("date_order"));
    let is_time = column.times.are_instants(column.values, order.map(|(_, order)| *order))
        && (column.times.are_typed || findings.text("time_format").is_none());
    let (ty, why_text) = match verdict {
        _ if is_time => (Type::Int, None),
        _ if column.is_text => (Type::String, None),
        _ if column.values > 0 && column.bools == column.values => (Type::Bool, None),
        Verdict::Numbers { are_whole: true, .. } => (Type::Int, None),
        Verdict::Numbers { are_whole: false, .. } => (Type::Float, None),
        Verdict::Text(reason) => (Type::String, reason),
        Verdict::TwoSided(_) => (Type::String, None),
    };
    if let Some(reason) = &why_text {
        findings.warnings.push(format!("`{name}` is a string, since {reason}"));
    }
    let holds_times = column.is_mostly(column.times.count + column.times.unreadable_clocks);
    Some(DraftField { name: column.name.clone(), ty, is_time, holds_times, why_text })
}
