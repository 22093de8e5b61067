//! Charts as data, which plotters draws as SVG for the pages and for papers alike.

mod axis;
mod draw;
mod lettering;
mod pdf;
mod plot;
mod values;

pub(super) use axis::Scale;
pub(super) use pdf::PdfWriter;
pub(super) use plot::{Bar, Chart, Curves, Marks, Plot, Series};
