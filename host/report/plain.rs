//! Tables for a terminal.

use comfy_table::{CellAlignment, Table, presets};

use crate::text::printable;

/// Columns under their headings, without borders. A heading that starts with `>` is set to the right.
pub fn plain_table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
    table.add_rows(
        rows.into_iter().map(|row| row.iter().map(|text| printable(text)).collect::<Vec<_>>()),
    );
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_cell_alignment(if heading.starts_with('>') {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.trim_fmt() + "\n"
}
