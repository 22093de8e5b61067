//! Draws a chart. It is as wide as a phone or a paper's column, so its text is legible in both.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Scale, can_hold};
use super::lettering::{LINE_HEIGHT, fitted, font, height_of, width_of, wrapped};
use super::plot::{Bar, Chart, Curves, Marks, Plot, Series};
use super::values;
use crate::analysis::Estimate;
use crate::report::palette::{GRID, INK, MUTED, Pen, with_dashes};
use crate::report::table::Table;

const WIDTH: i32 = 380;
/// Of the plot with its ticks, but without its titles.
const CURVES_HEIGHT: i32 = 222;
const BAR_HEIGHT: i32 = 25;
const X_TICKS_HEIGHT: i32 = 22;
const Y_TICKS_WIDTH: i32 = 56;
const RIGHT_MARGIN: i32 = 26;
const LEGEND_KEY_WIDTH: i32 = 36;
/// An interval from two runs can be vast. An axis stretches for it by no more than this factor.
const MOST_STRETCH: f64 = 2.0;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Frame<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

pub struct Drawing {
    /// A whole document, which a page can also hold inline.
    pub svg: String,
    /// What the curves show. Bars are lettered with their values, and need none.
    pub values: Option<Table>,
}

/// One series in the legend.
struct Key {
    lines: Vec<String>,
    left: i32,
    top: i32,
}

impl Chart {
    pub fn draw(&self) -> Result<Drawing> {
        let mut svg = String::new();
        let values = match &self.plot {
            Plot::Bars { scale, title, bars } => {
                draw_bars(&mut svg, scale, title, bars)?;
                None
            }
            Plot::Curves(curves) => Some(draw_curves(&mut svg, curves)?),
        };
        // Text has its quotes escaped, so these match only attributes. They are a third of the size.
        for default in [" opacity=\"1\"", " font-family=\"sans-serif\"", " stroke-width=\"1\""] {
            svg = svg.replace(default, "");
        }
        let root = "<svg font-family=\"Helvetica, Arial, sans-serif\" stroke-linejoin=\"round\" ";
        Ok(Drawing { svg: with_dashes(svg).replacen("<svg ", root, 1), values })
    }

    /// On white, since a file has no page to take its colours from.
    pub fn svg_file(&self) -> Result<String> {
        let background = ">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>";
        Ok(self.draw()?.svg.replacen('>', background, 1))
    }
}

fn canvas(svg: &mut String, height: i32) -> Area<'_> {
    SVGBackend::with_string(svg, (WIDTH as u32, height as u32)).into_drawing_area()
}

/// Writes lines downwards from a point, which is their left end or their middle.
fn draw_lines(
    area: &Area,
    lines: &[String],
    style: &TextStyle,
    (x, top): (i32, i32),
) -> Result<()> {
    for (line, row) in lines.iter().zip(0..) {
        area.draw_text(line, style, (x, top + row * LINE_HEIGHT))?;
    }
    Ok(())
}

fn title_style() -> TextStyle<'static> {
    font(MUTED).pos(Pos::new(HPos::Center, VPos::Top))
}

/// The values that an axis must span to show an estimate.
fn reach(Estimate { value, interval }: Estimate) -> impl Iterator<Item = f64> {
    let near = move |(low, high): (f64, f64)| {
        [low.max(value / MOST_STRETCH), high.min(value * MOST_STRETCH)]
    };
    interval.into_iter().flat_map(near).chain([value]).filter(|each| can_hold(*each))
}

fn draw_bars(svg: &mut String, scale: &Scale, title: &str, bars: &[Bar]) -> Result<()> {
    let labels: Vec<_> = bars.iter().map(|bar| wrapped(&bar.label, WIDTH - 10)).collect();
    let bars_height: i32 = labels.iter().map(|lines| height_of(lines) + BAR_HEIGHT).sum();
    let title = wrapped(title, WIDTH - RIGHT_MARGIN);
    let title_top = bars_height + X_TICKS_HEIGHT + 4;
    let area = canvas(svg, title_top + height_of(&title) + 2);

    let x = Axis::over(scale, bars.iter().flat_map(|bar| reach(bar.estimate)));
    let y = Axis::over(&Scale::Names(vec![String::new(); bars.len()]), [0.0].into_iter());
    let mut frame = ChartBuilder::on(&area)
        .margin_left(6)
        .margin_right(RIGHT_MARGIN)
        .margin_bottom(height_of(&title) + 6)
        .x_label_area_size(X_TICKS_HEIGHT)
        .build_cartesian_2d(x.clone(), y)?;
    frame
        .configure_mesh()
        .disable_mesh()
        .axis_style(MUTED.rgb())
        .label_style(font(MUTED))
        .x_label_formatter(&|at| x.label(*at).to_string())
        .draw()?;
    draw_lines(&area, &title, &title_style(), (WIDTH / 2 - 10, title_top))?;

    let pixel = |value: f64| frame.backend_coord(&(value, 0.0)).0;
    let (left, mut top) = (pixel(x.low), 4);
    for (bar, label) in bars.iter().zip(&labels) {
        draw_lines(&area, label, &font(INK), (left, top))?;
        let middle = top + height_of(label) + 7;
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
        top += height_of(label) + BAR_HEIGHT;
    }
    Ok(())
}

/// Returns the table of what was drawn.
fn draw_curves(svg: &mut String, curves: &Curves) -> Result<Table> {
    let points = || curves.series.iter().flat_map(Series::drawn);
    let limits = curves.limits.iter().map(|(at, _)| *at);
    let x = Axis::over(&curves.x.0, points().map(|(x, _)| x));
    let y = Axis::over(&curves.y.0, points().flat_map(|(_, y)| reach(y)).chain(limits));
    let title = |title: &str, axis: &Axis, width| {
        wrapped(&format!("{title}{}", if axis.is_logarithmic { " (log)" } else { "" }), width)
    };
    let y_title = title(&curves.y.1, &y, CURVES_HEIGHT - X_TICKS_HEIGHT);
    let plot_left = height_of(&y_title) + Y_TICKS_WIDTH;
    let plot_width = WIDTH - plot_left - RIGHT_MARGIN;
    let x_title = title(&curves.x.1, &x, plot_width);
    let (legend, height) = lay_out_legend(&curves.series, CURVES_HEIGHT + height_of(&x_title) + 8);

    let area = canvas(svg, height);
    let mut frame = ChartBuilder::on(&area)
        .margin_top(10)
        .margin_left(height_of(&y_title))
        .margin_right(RIGHT_MARGIN)
        .margin_bottom(height - CURVES_HEIGHT)
        .x_label_area_size(X_TICKS_HEIGHT)
        .y_label_area_size(Y_TICKS_WIDTH)
        .build_cartesian_2d(x.clone(), y.clone())?;
    let tick_width = (plot_width + RIGHT_MARGIN) / x.tick_count().max(1) as i32;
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
        .draw()?;
    draw_lines(&area, &x_title, &title_style(), (plot_left + plot_width / 2, CURVES_HEIGHT + 2))?;
    let upright = title_style().transform(FontTransform::Rotate270);
    for (line, column) in y_title.iter().zip(0..) {
        area.draw_text(line, &upright, (2 + column * LINE_HEIGHT, CURVES_HEIGHT / 2 - 6))?;
    }
    draw_rules(&area, &mut frame, curves, [&x, &y])?;

    // Marks over one name stand side by side, so that none hides another.
    let count = curves.series.len() as f64;
    let spread = if let Scale::Names(_) = curves.x.0 { (0.5 / count).min(0.08) } else { 0.0 };
    for (place, series) in curves.series.iter().enumerate() {
        let shift = (place as f64 - (count - 1.0) / 2.0) * spread;
        draw_series(&mut frame, series, curves.marks, shift)?;
    }
    draw_legend(&area, curves, &legend)?;
    Ok(values::table(curves, &|x, y| frame.backend_coord(&(x, y))))
}

fn draw_rules(area: &Area, frame: &mut Frame, curves: &Curves, [x, y]: [&Axis; 2]) -> Result<()> {
    let rules = curves.rules.iter().filter(|(at, _)| x.clamp(*at) == *at);
    for ((at, name), row) in rules.zip((0..3).cycle()) {
        let line = [(*at, y.low), (*at, y.high)];
        frame.draw_series(DashedLineSeries::new(line, 2, 4, MUTED.rgb().into()))?;
        let (left, top) = frame.backend_coord(&line[1]);
        let (side, gap) = if left > WIDTH * 3 / 5 { (HPos::Right, -4) } else { (HPos::Left, 4) };
        let style = font(MUTED).pos(Pos::new(side, VPos::Top));
        // A limit is mostly near the top, so where there is one these names keep clear of it.
        let top = top + 13 * row + if curves.limits.is_empty() { 3 } else { CURVES_HEIGHT / 5 };
        area.draw_text(&fitted(name, WIDTH * 2 / 5), &style, (left + gap, top))?;
    }
    for (at, name) in &curves.limits {
        let line = [(x.low, *at), (x.high, *at)];
        frame.draw_series(LineSeries::new(line, INK.rgb()))?;
        let (left, level) = frame.backend_coord(&line[0]);
        let top = if level < 2 * LINE_HEIGHT { level + 4 } else { level - LINE_HEIGHT };
        area.draw_text(&fitted(name, WIDTH - left - 4), &font(INK), (left + 4, top))?;
    }
    Ok(())
}

fn line_style(pen: Pen) -> ShapeStyle {
    pen.colour().rgb().stroke_width(if pen == Pen::Baseline { 1 } else { 2 })
}

fn draw_series(frame: &mut Frame, series: &Series, marks: Marks, shift: f64) -> Result<()> {
    let colour = series.pen.colour().rgb();
    if marks != Marks::Dots {
        for stretch in series.points.split(|(_, y)| y.is_none()).filter(|points| points.len() > 1) {
            let line = stretch.iter().filter_map(|&(x, y)| Some((x + shift, y?.value)));
            frame.draw_series(LineSeries::new(line, line_style(series.pen)))?;
        }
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

/// Sets the keys in as many rows as they need. Returns them with where the last row ends.
fn lay_out_legend(series: &[Series], mut top: i32) -> (Vec<Key>, i32) {
    let (mut keys, mut left, mut bottom) = (Vec::new(), 0, top);
    for series in series {
        let lines = wrapped(&series.label, WIDTH - LEGEND_KEY_WIDTH);
        let width = LEGEND_KEY_WIDTH + lines.iter().map(|line| width_of(line)).max().unwrap_or(0);
        if left > 0 && left + width > WIDTH {
            (left, top) = (0, bottom);
        }
        bottom = bottom.max(top + height_of(&lines) + 2);
        keys.push(Key { lines, left, top });
        left += width + 8;
    }
    (keys, bottom)
}

fn draw_legend(area: &Area, curves: &Curves, legend: &[Key]) -> Result<()> {
    for (series, Key { lines, left, top }) in curves.series.iter().zip(legend) {
        let (from, to, level) = (left + 2, left + LEGEND_KEY_WIDTH - 4, top + 5);
        if curves.marks != Marks::Dots {
            area.draw(&PathElement::new([(from, level), (to, level)], line_style(series.pen)))?;
        }
        if curves.marks != Marks::Line {
            let marker = Polygon::new(series.pen.marker(), series.pen.colour().rgb().filled());
            area.draw(&(EmptyElement::at(((from + to) / 2, level)) + marker))?;
        }
        draw_lines(area, lines, &font(INK), (left + LEGEND_KEY_WIDTH, *top))?;
    }
    Ok(())
}
