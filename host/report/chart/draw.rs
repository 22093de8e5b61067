//! Draws a chart. It is as wide as a phone or a paper's column, so its text is legible in both.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::axis::{Axis, can_hold};
use super::palette::{Colour, GRID, INK, MUTED};
use super::{Bar, Chart, Curves, Marks, Pen, Plot, Scale, Series};
use crate::analysis::Estimate;
use crate::report::figure;

const WIDTH: i32 = 380;
const CURVES_HEIGHT: i32 = 240;
const BAR_HEIGHT: i32 = 40;
const X_LABELS_HEIGHT: i32 = 40;
const LEGEND_ROW_HEIGHT: i32 = 17;
const LEGEND_KEY_WIDTH: i32 = 24;
/// No font is at hand to measure with, so this is on the wide side.
const CHARACTER_WIDTH: i32 = 7;
/// An interval from two runs can be vast. An axis stretches for it by no more than this factor.
const MOST_STRETCH: f64 = 2.0;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Frame<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

impl Chart {
    /// A whole SVG document, which a page can also hold inline.
    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        match &self.plot {
            Plot::Bars { scale, title, bars } => {
                let height = bars.len() as i32 * BAR_HEIGHT + X_LABELS_HEIGHT;
                draw_bars(&canvas(&mut svg, height), scale, title, bars)?;
            }
            Plot::Curves(curves) => {
                let legend = lay_out_legend(&curves.series);
                let legend_height = legend.last().map_or(0, |(_, (_, y))| y + LEGEND_ROW_HEIGHT);
                let area = canvas(&mut svg, CURVES_HEIGHT + legend_height);
                let (above, below) = area.split_vertically(CURVES_HEIGHT);
                draw_curves(&above, curves)?;
                draw_legend(&below, curves, legend)?;
            }
        }
        // Text has its quotes escaped, so these match only attributes. They are a third of the size.
        let defaults = [" opacity=\"1\"", " font-family=\"sans-serif\"", " stroke-width=\"1\""];
        let svg = defaults.iter().fold(svg, |svg, default| svg.replace(default, ""));
        let root = "<svg font-family=\"Helvetica, Arial, sans-serif\" stroke-linejoin=\"round\" ";
        Ok(svg.replacen("<svg ", root, 1))
    }

    /// On white, since a file has no page to take its colours from.
    pub fn svg_file(&self) -> Result<String> {
        Ok(self.svg()?.replacen('>', ">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>", 1))
    }
}

fn canvas(svg: &mut String, height: i32) -> Area<'_> {
    SVGBackend::with_string(svg, (WIDTH as u32, height as u32)).into_drawing_area()
}

fn font(colour: Colour) -> TextStyle<'static> {
    // The SVG backend divides a size by 1.24, which makes this 12 pixels.
    ("sans-serif", 12.0 * 1.24).into_font().color(&colour.rgb())
}

/// XML has no way to write these two, and `shortened` has dealt with control characters.
fn fitted(text: &str, width: i32) -> String {
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    figure::shortened(&text, (width / CHARACTER_WIDTH) as usize)
}

/// The values that an axis must span to show an estimate.
fn reach(Estimate { value, interval }: Estimate) -> impl Iterator<Item = f64> {
    let near = move |(low, high): (f64, f64)| {
        [low.max(value / MOST_STRETCH), high.min(value * MOST_STRETCH)]
    };
    interval.into_iter().flat_map(near).chain([value]).filter(|each| can_hold(*each))
}

fn draw_bars(area: &Area, scale: &Scale, title: &str, bars: &[Bar]) -> Result<()> {
    let x = Axis::over(scale, bars.iter().flat_map(|bar| reach(bar.estimate)));
    let y = Axis::over(&Scale::Names(vec![String::new(); bars.len()]), [0.0].into_iter());
    let mut frame = ChartBuilder::on(area)
        .margin_left(6)
        .margin_right(24)
        .x_label_area_size(X_LABELS_HEIGHT)
        .build_cartesian_2d(x.clone(), y)?;
    frame
        .configure_mesh()
        .disable_mesh()
        .axis_style(MUTED.rgb())
        .label_style(font(MUTED))
        .x_label_formatter(&|at| x.label(*at).to_string())
        .x_desc(fitted(title, WIDTH))
        .draw()?;
    for (bar, row) in bars.iter().zip(0..) {
        let pixel = |value: f64| frame.backend_coord(&(value, 0.0)).0;
        let (left, middle) = (pixel(x.low), row * BAR_HEIGHT + 26);
        let end = pixel(bar.estimate.value).max(left + 1);
        let fill = bar.pen.colour().rgb().filled();
        area.draw(&Rectangle::new([(left, middle - 7), (end, middle + 7)], fill))?;
        if let Some((low, high)) = bar.estimate.interval {
            let [from, to] = [low, high].map(pixel);
            area.draw(&PathElement::new([(from, middle), (to, middle)], INK.rgb()))?;
            // An end that lies beyond the axis has no cap.
            for at in [low, high].into_iter().filter(|at| x.clamp(*at) == *at).map(pixel) {
                area.draw(&PathElement::new([(at, middle - 4), (at, middle + 4)], INK.rgb()))?;
            }
        }
        area.draw_text(&fitted(&bar.label, WIDTH), &font(INK), (left, middle - 21))?;
    }
    Ok(())
}

fn draw_curves(area: &Area, curves: &Curves) -> Result<()> {
    let points = || curves.series.iter().flat_map(Series::drawn);
    let x = Axis::over(&curves.x.0, points().map(|(x, _)| x));
    let y = Axis::over(&curves.y.0, points().flat_map(|(_, y)| reach(y)));
    let title = |title: &str, axis: &Axis, width| {
        fitted(&format!("{title}{}", if axis.is_logarithmic { " (log)" } else { "" }), width)
    };
    let tick_width = (WIDTH - 60) / x.tick_count().max(1) as i32;
    let mut frame = ChartBuilder::on(area)
        .margin_top(10)
        .margin_right(22)
        .x_label_area_size(X_LABELS_HEIGHT)
        .y_label_area_size(68)
        .build_cartesian_2d(x.clone(), y.clone())?;
    frame
        .configure_mesh()
        .bold_line_style(GRID.rgb())
        .axis_style(MUTED.rgb())
        .set_all_tick_mark_size(3)
        .label_style(font(MUTED))
        .x_label_formatter(&|at| match curves.x.0 {
            Scale::Names(_) => fitted(x.label(*at), tick_width),
            _ => x.label(*at).to_string(),
        })
        .y_label_formatter(&|at| y.label(*at).to_string())
        .x_desc(title(&curves.x.1, &x, WIDTH - 70))
        .y_desc(title(&curves.y.1, &y, CURVES_HEIGHT - 20))
        .draw()?;

    let rules = curves.rules.iter().filter(|(at, _)| x.clamp(*at) == *at);
    for ((at, name), row) in rules.zip((0..3).cycle()) {
        let line = [(*at, y.low), (*at, y.high)];
        frame.draw_series(DashedLineSeries::new(line, 2, 4, MUTED.rgb().into()))?;
        let (left, top) = frame.backend_coord(&line[1]);
        let (side, gap) = if left > WIDTH * 2 / 3 { (HPos::Right, -4) } else { (HPos::Left, 4) };
        let style = font(MUTED).pos(Pos::new(side, VPos::Top));
        area.draw_text(&fitted(name, WIDTH / 3), &style, (left + gap, top + 3 + 13 * row))?;
    }
    // Marks over one name stand side by side, so that none hides another.
    let count = curves.series.len() as f64;
    let spread = if let Scale::Names(_) = curves.x.0 { (0.5 / count).min(0.08) } else { 0.0 };
    for (place, series) in curves.series.iter().enumerate() {
        let shift = (place as f64 - (count - 1.0) / 2.0) * spread;
        draw_series(&mut frame, series, curves.marks, shift)?;
    }
    Ok(())
}

fn draw_series(frame: &mut Frame, series: &Series, marks: Marks, shift: f64) -> Result<()> {
    let colour = series.pen.colour().rgb();
    let stretches = series.points.split(|(_, y)| y.is_none()).filter(|points| points.len() > 1);
    for stretch in stretches.filter(|_| marks != Marks::Dots) {
        let line: Vec<(f64, f64)> =
            stretch.iter().filter_map(|&(x, y)| Some((x + shift, y?.value))).collect();
        let width = if series.pen == Pen::Baseline { 1 } else { 2 };
        frame.draw_series(LineSeries::new(line, colour.stroke_width(width)))?;
    }
    if marks != Marks::Line {
        let whisker = |(x, y): (f64, Estimate)| {
            let (low, high) = y.interval?;
            Some(PathElement::new([(x + shift, low), (x + shift, high)], colour))
        };
        frame.draw_series(series.drawn().filter_map(whisker))?;
        frame.draw_series(series.drawn().map(|(x, y)| {
            EmptyElement::at((x + shift, y.value))
                + Polygon::new(series.pen.marker(), colour.filled())
        }))?;
    }
    Ok(())
}

/// Each label with the place of its key, in as many rows as they need.
fn lay_out_legend(series: &[Series]) -> Vec<(String, (i32, i32))> {
    let (mut x, mut y) = (0, 6);
    let place = |series: &Series| {
        let label = fitted(&series.label, WIDTH - LEGEND_KEY_WIDTH);
        let width = LEGEND_KEY_WIDTH + label.width() as i32 * CHARACTER_WIDTH;
        if x > 0 && x + width > WIDTH {
            (x, y) = (0, y + LEGEND_ROW_HEIGHT);
        }
        let left = x;
        x += width + 8;
        (label, (left, y))
    };
    series.iter().map(place).collect()
}

fn draw_legend(area: &Area, curves: &Curves, legend: Vec<(String, (i32, i32))>) -> Result<()> {
    for (series, (label, (x, top))) in curves.series.iter().zip(legend) {
        let (colour, y) = (series.pen.colour().rgb(), top + LEGEND_ROW_HEIGHT / 2);
        if curves.marks != Marks::Dots {
            let width = if series.pen == Pen::Baseline { 1 } else { 2 };
            area.draw(&PathElement::new([(x + 2, y), (x + 20, y)], colour.stroke_width(width)))?;
        }
        if curves.marks != Marks::Line {
            let marker = Polygon::new(series.pen.marker(), colour.filled());
            area.draw(&(EmptyElement::at((x + 11, y)) + marker))?;
        }
        let style = font(INK).pos(Pos::new(HPos::Left, VPos::Center));
        area.draw_text(&label, &style, (x + LEGEND_KEY_WIDTH, y))?;
    }
    Ok(())
}
