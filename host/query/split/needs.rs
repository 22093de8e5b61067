//! Which events of a query have to meet in one instance.

use super::origins::{Column, bound_field, current_field, grouped_field};
use crate::query::plan::{
    AfterMatch, Atom, BinaryOperator, Body, Expr, Extent, Join, Keep, Link, Operation, Pairing,
    Pattern, Query, Shape, Source, Window,
};

/// A piece of a query's state.
pub(super) struct Need {
    /// Each choice is a column of every stream that the state is made from. Events that differ in
    /// those columns have no effect on each other.
    pub choices: Vec<Vec<Column>>,
    /// Follows the query's name in a sentence, if there is no choice.
    pub obstacle: &'static str,
}

/// A query whose results each depend on one event has none.
pub(super) fn needs(query: &Query) -> Vec<Need> {
    let need = match &query.body {
        Body::Select(branches) => {
            let needs = branches.iter().filter_map(|branch| {
                let fields = branch.throttle.as_ref()?.by.iter().filter_map(current_field);
                Some(Need::one_of(branch.source, fields, "has a THROTTLE with no field after BY"))
            });
            return needs.collect();
        }
        Body::Window(window) => of_window(window),
        Body::Ranking(ranking) => {
            let fields = ranking.top.by.iter().filter_map(current_field);
            Need::one_of(ranking.source, fields, "has a LIMIT with no field after BY")
        }
        Body::Join(join) => of_join(join),
        Body::Pattern(pattern) if pattern.atoms.len() == 1 && follows_each_start_apart(pattern) => {
            return Vec::new();
        }
        Body::Pattern(pattern) => of_pattern(pattern),
        Body::RowPattern(pattern) => {
            let fields = pattern.partition_by.iter().copied();
            Need::one_of(pattern.source, fields, "has no PARTITION BY")
        }
    };
    vec![need]
}

impl Need {
    fn one_of(source: Source, fields: impl Iterator<Item = u32>, obstacle: &'static str) -> Need {
        Need { choices: fields.map(|field| vec![(source, field)]).collect(), obstacle }
    }
}

fn of_window(window: &Window) -> Need {
    match &window.top {
        Some(top) => {
            let fields = top.by.iter().filter_map(|key| grouped_field(window, key));
            Need::one_of(window.source, fields, "has a LIMIT with no field after BY")
        }
        None => {
            let fields = window.group_by.iter().filter_map(current_field);
            Need::one_of(window.source, fields, "is a window with no field in GROUP BY")
        }
    }
}

fn of_join(join: &Join) -> Need {
    if matches!(join.pairing, Pairing::Within(Extent::Events(_))) {
        return Need { choices: Vec::new(), obstacle: "counts the events of all keys in WITHIN" };
    }
    let choices = join.conditions().into_iter().filter_map(|condition| {
        let [left, right] = condition.equated_sides()?;
        Some(vec![(join.left, bound_field(left)?.1), (join.right, bound_field(right)?.1)])
    });
    Need { choices: choices.collect(), obstacle: "does not equate two fields in ON" }
}

fn of_pattern(pattern: &Pattern) -> Need {
    let partitioned = (0..pattern.atoms[0].partition_by.len()).map(|place| {
        pattern.atoms.iter().map(|atom| (atom.source, atom.partition_by[place])).collect()
    });
    let mut choices: Vec<Vec<Column>> = partitioned.collect();
    if follows_each_start_apart(pattern) {
        let of_first_event = equalities(&pattern.atoms[1]).map(|(_, (_, field))| field);
        choices.extend(of_first_event.filter_map(|field| equated_with_first(pattern, field)));
    }
    Need { choices, obstacle: "has no PARTITION BY" }
}

/// Whether an attempt begins with one event, and is changed by nothing but the events that fit it.
fn follows_each_start_apart(pattern: &Pattern) -> bool {
    matches!(pattern.steps[0].shape, Shape::Repeat { max: Some(1), .. })
        && pattern.keep == Keep::All
        && matches!(pattern.after_match, None | Some(AfterMatch::Once))
        && !matches!(pattern.within, Some(Extent::Events(_)))
        && !pattern.links().contains(&Link::Strict)
}

/// A column of each atom, if their conditions make them all equal this field of the first event.
fn equated_with_first(pattern: &Pattern, first_field: u32) -> Option<Vec<Column>> {
    let mut columns = vec![(pattern.atoms[0].source, first_field)];
    for atom in &pattern.atoms[1..] {
        let is_key = |(slot, field): (u32, u32)| {
            columns.get(slot as usize).is_some_and(|column| column.1 == field)
        };
        let (own_field, _) = equalities(atom).find(|(_, earlier)| is_key(*earlier))?;
        columns.push((atom.source, own_field));
    }
    Some(columns)
}

/// Each field of the candidate that must equal a field of an earlier atom, with that atom and field.
fn equalities(atom: &Atom) -> impl Iterator<Item = (u32, (u32, u32))> {
    atom.condition.iter().flat_map(Expr::conjuncts).filter_map(|condition| {
        let Operation::Binary(BinaryOperator::Equal, a, b) = &condition.operation else {
            return None;
        };
        current_field(a).zip(bound_field(b)).or(current_field(b).zip(bound_field(a)))
    })
}
