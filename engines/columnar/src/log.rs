use cepbench_sdk::Column;
use cepbench_sdk::queries::ValueType;

use crate::archive::Archive;
use crate::column::Vector;
use crate::expr::{Evaluator, Graph, Id, Op};

/// What an operator keeps of past events: only the columns that it will read again.
#[derive(Default)]
pub struct Log {
    columns: Vec<(Id, Vector)>,
    rows: usize,
}

impl Log {
    /// The place of the column that keeps `expr`.
    ///
    /// Queries share an operator only if they start together, so none asks once there are rows.
    pub fn require(&mut self, graph: &Graph, expr: Id) -> usize {
        self.columns.iter().position(|column| column.0 == expr).unwrap_or_else(|| {
            assert_eq!(self.rows, 0, "a query is added before any event that it must see");
            self.columns.push((expr, Vector::new(graph.value_type(expr))));
            self.columns.len() - 1
        })
    }

    pub fn require_op(&mut self, graph: &mut Graph, op: Op, value_type: ValueType) -> usize {
        let expr = graph.intern(op, value_type);
        self.require(graph, expr)
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.columns.iter_mut().for_each(|column| archive.keep(&mut column.1));
        archive.keep(&mut self.rows);
    }

    /// All its columns, by their places.
    pub fn views(&self) -> Vec<Column<'_>> {
        self.columns.iter().map(|column| column.1.view()).collect()
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn column(&self, place: usize) -> Column<'_> {
        self.columns[place].1.view()
    }

    pub fn append(&mut self, values: &Evaluator<'_>, selection: &[u32]) {
        if !selection.is_empty() {
            for (expr, vector) in &mut self.columns {
                values.append(*expr, selection, vector);
            }
            self.rows += selection.len();
        }
    }

    /// Drops all but these rows.
    pub fn keep(&mut self, rows: &[u32]) {
        self.columns.iter_mut().for_each(|column| column.1.keep(rows));
        self.rows = rows.len();
    }

    /// Drops the first `dead` rows once they are the greater part, which makes the cost for each
    /// row constant. Gives the number dropped.
    pub fn trim(&mut self, dead: usize) -> usize {
        if dead < 64 || dead < self.rows / 2 {
            return 0;
        }
        self.columns.iter_mut().for_each(|column| column.1.drop_front(dead));
        self.rows -= dead;
        dead
    }
}
