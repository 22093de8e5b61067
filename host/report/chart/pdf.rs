//! Turns a chart's SVG into PDF. Text becomes outlines, so the file needs no font to be shown.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use usvg::fontdb::Database;
use usvg::{Options, Tree, WriteOptions};

/// The first that is installed is used. The first four have the widths that charts are laid out for.
const FAMILIES: [&str; 6] =
    ["Helvetica", "Arial", "Liberation Sans", "Nimbus Sans", "Noto Sans", "DejaVu Sans"];

pub struct PdfWriter {
    fonts: Arc<Database>,
}

impl PdfWriter {
    /// None if this system has no font that a chart can be lettered in.
    pub fn new() -> Option<PdfWriter> {
        let mut fonts = Database::new();
        fonts.load_system_fonts();
        PdfWriter::with_fonts(fonts)
    }

    fn with_fonts(mut fonts: Database) -> Option<PdfWriter> {
        let installed = || fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name);
        let family = FAMILIES.into_iter().find(|wanted| installed().any(|name| name == wanted))?;
        fonts.set_sans_serif_family(family);
        Some(PdfWriter { fonts: Arc::new(fonts) })
    }

    pub fn convert(&self, svg: &str) -> Result<Vec<u8>> {
        let lettered =
            Tree::from_str(svg, &Options { fontdb: self.fonts.clone(), ..Options::default() })?;
        // Writing the tree out replaces its text by outlines, which is all that svg2pdf is built to draw.
        let outlined = lettered.to_string(&WriteOptions::default());
        let outlined = Tree::from_str(&outlined, &Options::default())?;
        // At this many pixels to the inch, a chart is as wide as one column of a two-column paper.
        let page = svg2pdf::PageOptions { dpi: 114.0 };
        svg2pdf::to_pdf(&outlined, svg2pdf::ConversionOptions::default(), page)
            .map_err(|error| anyhow!("cannot make a PDF of a chart: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_font_there_is_no_writer() {
        assert!(PdfWriter::with_fonts(Database::new()).is_none());
    }
}
