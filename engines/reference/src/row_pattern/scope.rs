//! How expressions read a match, whatever form its rows have.

use std::borrow::Cow;

use cepbench_sdk::queries::{Attribute, Navigation, Operation, RowPattern};
use cepbench_sdk::{Scope, Value};

use super::bindings::{Accumulators, Bindings};
use super::rows::Rows;

/// What the search needs to know of rows. They are events here, and rows of columns in `columnar`.
pub trait RowReader: Sized {
    type Row;

    fn time_ns(&self, row: &Self::Row) -> i64;

    fn get<'a>(&'a self, row: &'a Self::Row, attribute: Attribute) -> Value<'a>;

    /// Whether the match so far, whose last row is bound to the variable, meets its condition.
    fn meets(&self, variable: u32, scope: &MatchScope<'_, Self>) -> bool;

    /// A reader may have a quicker way than the search to tell that no match starts at a row.
    /// `now_ns` is as for [`Partition::run`](super::Partition::run).
    #[inline]
    fn screen(&self, _rows: &Rows<Self::Row>, _now_ns: Option<i64>) -> Screening {
        Screening::Search
    }
}

pub enum Screening {
    Search,
    /// No match starts at any of the next so many rows.
    Skip(usize),
    /// No match lies among the rows that have come.
    Wait,
}

/// One row, as an aggregate reads it, or a condition that reads no other.
pub struct RowScope<'a, R: RowReader>(pub &'a R, pub &'a R::Row);

impl<R: RowReader> Scope for RowScope<'_, R> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Current(attribute) => self.0.get(self.1, *attribute),
            Operation::Row(navigation) => self.0.get(self.1, navigation.attribute),
            _ => unreachable!("the expression reads one row"),
        }
    }
}

/// A match as its conditions and measures read it.
pub struct MatchScope<'a, R: RowReader> {
    pub reader: &'a R,
    pub(super) pattern: &'a RowPattern,
    pub(super) rows: &'a Rows<R::Row>,
    pub(super) bindings: &'a Bindings,
    /// None if the expressions read no aggregate.
    pub(super) accumulators: Option<&'a Accumulators>,
    pub(super) match_number: i64,
}

impl<'a, R: RowReader> MatchScope<'a, R> {
    /// The match's first and last rows.
    pub fn ends(&self) -> (&'a R::Row, &'a R::Row) {
        (self.rows.bound(0), self.rows.bound(self.bindings.length() - 1))
    }

    /// The row that a navigation finds.
    #[inline(always)]
    pub fn row(&self, navigation: Navigation) -> Option<&'a R::Row> {
        let offset = self.bindings.find(navigation.variable, navigation.position)?;
        self.rows.before(offset, navigation.back)
    }

    pub(super) fn navigate(&self, navigation: Navigation) -> Value<'a> {
        self.row(navigation).map_or(Value::Null, |row| self.reader.get(row, navigation.attribute))
    }
}

impl<R: RowReader> Scope for MatchScope<'_, R> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Row(navigation) => self.navigate(*navigation),
            Operation::Aggregate(place) => {
                self.accumulators.expect("an aggregate that is read is kept").get(*place)
            }
            Operation::Classifier => {
                let variable = self.bindings.variables[self.bindings.length() - 1];
                Value::Text(Cow::Borrowed(&self.pattern.variables[variable as usize].name))
            }
            Operation::MatchNumber => Value::Int(self.match_number),
            _ => unreachable!("a row pattern reads only its match"),
        }
    }
}
