//! Follows a column of a query back to the fields of raw streams that it copies.

use std::collections::{BTreeMap, HashMap};

use crate::query::plan::{
    Attribute, Body, Expr, Network, Operation, Pattern, Query, Shape, Source, Window,
};

/// A field of a raw stream, or a column of a query.
pub(super) type Column = (Source, u32);

/// For some raw streams, the field whose value decides which instance gets an event.
pub(super) type Key = BTreeMap<u32, u32>;

/// None if the two choose different fields of one stream.
pub(super) fn merged(a: &Key, b: &Key) -> Option<Key> {
    let mut both = a.clone();
    for (&stream, &field) in b {
        if *both.entry(stream).or_insert(field) != field {
            return None;
        }
    }
    Some(both)
}

pub(super) struct Origins<'a> {
    network: &'a Network,
    known: HashMap<Column, Option<Key>>,
}

impl<'a> Origins<'a> {
    pub fn new(network: &'a Network) -> Origins<'a> {
        Origins { network, known: HashMap::new() }
    }

    /// The key under which events with equal values in these columns all meet in one instance.
    pub fn key_for(&mut self, columns: &[Column]) -> Option<Key> {
        let mut key = Key::new();
        for &column in columns {
            key = merged(&key, &self.key_for_one(column)?)?;
        }
        Some(key)
    }

    fn key_for_one(&mut self, column: Column) -> Option<Key> {
        let (id, place) = match column {
            (Source::Raw(stream), field) => return Some(Key::from([(stream, field)])),
            (Source::Derived(id), place) => (id as usize, place as usize),
        };
        if let Some(key) = self.known.get(&column) {
            return key.clone();
        }
        let copied = copied_columns(&self.network.queries[id], place);
        let key = copied.and_then(|columns| self.key_for(&columns));
        self.known.insert(column, key.clone());
        key
    }
}

/// The field of the event in hand, if the expression is no more than that.
pub(super) fn current_field(expr: &Expr) -> Option<u32> {
    match expr.operation {
        Operation::Current(Attribute::Field(field)) => Some(field),
        _ => None,
    }
}

/// A join's side or a pattern's atom, and its field, if the expression is no more than that.
pub(super) fn bound_field(expr: &Expr) -> Option<(u32, u32)> {
    match expr.operation {
        Operation::Bound { slot, attribute: Attribute::Field(field) } => Some((slot, field)),
        _ => None,
    }
}

/// The field behind an expression that comes after a window's grouping.
pub(super) fn grouped_field(window: &Window, expr: &Expr) -> Option<u32> {
    match expr.operation {
        Operation::GroupKey(place) => current_field(&window.group_by[place as usize]),
        _ => current_field(expr),
    }
}

/// What a query's column is a copy of, in each branch. None if it is computed, or can be a null that
/// stands for a missing event.
fn copied_columns(query: &Query, place: usize) -> Option<Vec<Column>> {
    let column = match &query.body {
        Body::Select(branches) => {
            let columns = branches
                .iter()
                .map(|branch| Some((branch.source, current_field(&branch.items[place])?)));
            return columns.collect();
        }
        Body::Window(window) => (window.source, grouped_field(window, &window.items[place])?),
        Body::Ranking(ranking) => (ranking.source, current_field(&ranking.items[place])?),
        Body::Join(join) => {
            let (side, field) = bound_field(&join.items[place])?;
            let other_side = 1 - side as usize;
            if join.outer_sides()[other_side] {
                return None;
            }
            ([join.left, join.right][side as usize], field)
        }
        Body::Pattern(pattern) => {
            let (atom, field) = bound_field(&pattern.items[place])?;
            if !is_in_every_match(pattern, atom) {
                return None;
            }
            (pattern.atoms[atom as usize].source, field)
        }
        // Only selects that need no key can read a row pattern.
        Body::RowPattern(_) => return None,
    };
    Some(vec![column])
}

fn is_in_every_match(pattern: &Pattern, wanted: u32) -> bool {
    pattern.steps.iter().any(|step| match &step.shape {
        Shape::Repeat { atom, min, .. } => *atom == wanted && *min > 0,
        Shape::AllOf(atoms) => atoms.contains(&wanted),
        Shape::OneOf(_) => false,
    })
}
