//! The rows that an operator with state makes, on their way to its queries' selects.

use cepbench_sdk::Column;
use cepbench_sdk::queries::{Operation, ValueType};
use smallvec::SmallVec;

use crate::column::Vector;
use crate::expr::{Frame, Op};
use crate::selects::{Select, Selects};
use crate::sink::Sink;

/// An operator hands its rows over at about this many, which bounds memory and keeps them cached.
pub const CHUNK_ROWS: usize = 2048;

/// `L` names a column that the operator can fill.
pub struct Outlet<L> {
    pub selects: Selects,
    pub times_ns: Vec<i64>,
    pub triggers: Vec<u64>,
    pub targets: Vec<u64>,
    /// Only those that some query reads.
    pub columns: Vec<(L, Vector)>,
}

impl<L> Default for Outlet<L> {
    fn default() -> Self {
        let (selects, times_ns, triggers, targets, columns) = Default::default();
        Outlet { selects, times_ns, triggers, targets, columns }
    }
}

impl<L: PartialEq> Outlet<L> {
    /// `name` says which of the operator's columns a leaf reads.
    pub fn add(&mut self, select: &Select<'_>, mut name: impl FnMut(&Operation, ValueType) -> L) {
        self.selects.add(select, &mut |leaf, value_type| {
            let name = name(leaf, value_type);
            let place = self.columns.iter().position(|column| column.0 == name);
            Op::Input(place.unwrap_or_else(|| {
                self.columns.push((name, Vector::new(value_type)));
                self.columns.len() - 1
            }))
        });
    }

    pub fn rows(&self) -> usize {
        self.times_ns.len()
    }

    #[inline]
    pub fn stamp(&mut self, time_ns: i64, trigger: u64, target: u64) {
        self.times_ns.push(time_ns);
        self.triggers.push(trigger);
        self.targets.push(target);
    }

    /// Runs the selects on the rows so far, whose columns must be filled, and starts afresh.
    pub fn flush(&mut self, sink: &mut Sink<'_>) {
        if self.rows() == 0 {
            return;
        }
        let Outlet { selects, times_ns, triggers, targets, columns } = self;
        let views: SmallVec<[Column<'_>; 8]> =
            columns.iter().map(|column| column.1.view()).collect();
        selects.run(Frame { times_ns, triggers, targets, places: &[], columns: &views }, sink);
        drop(views);
        times_ns.clear();
        triggers.clear();
        targets.clear();
        columns.iter_mut().for_each(|column| column.1.clear());
    }
}
