//! Charts are drawn in the colours for paper, and a page's style sheet swaps each for the dark.

use indexmap::IndexSet;
use plotters::style::RGBColor;
use serde::Serialize;

use crate::format::EngineRecord;

/// As `0xRRGGBB` on white, and then on the dark page.
#[derive(Clone, Copy)]
pub(super) struct Colour(u32, u32);

pub(super) const INK: Colour = Colour(0x1F2733, 0xE4E8EE);
pub(super) const MUTED: Colour = Colour(0x5A6575, 0x9BA6B5);
pub(super) const GRID: Colour = Colour(0xE3E7ED, 0x2B333F);
/// The first six follow Okabe and Ito's hues, which stay apart under colour blindness.
const SERIES: [Colour; 12] = [
    Colour(0x0072B2, 0x5AB0F0),
    Colour(0xD55E00, 0xFF9552),
    Colour(0x009E73, 0x3CCB9F),
    Colour(0xB8569A, 0xE895CB),
    Colour(0xC99400, 0xF0C64A),
    Colour(0x45A9DE, 0xA9DEF9),
    Colour(0x6A4FC4, 0xAB97F5),
    Colour(0x7A5230, 0xC4A183),
    Colour(0xC2283C, 0xFF7D8C),
    Colour(0x6B8A12, 0xB4D455),
    Colour(0x1B3A6B, 0x8FA3D9),
    Colour(0x0B7F86, 0x5FDDE0),
];
/// The dashes that go with each of those colours, so that lines differ in grey print too.
const DASHES: [&str; SERIES.len()] = [
    "none",
    "8 3",
    "2 3",
    "9 3 2 3",
    "4 4",
    "14 3",
    "2 7",
    "8 2 2 2 2 2",
    "6 8",
    "10 2 5 2",
    "2 2 2 7",
    "5 2 5 7",
];

/// How one engine is drawn wherever it appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pen {
    Nth(usize),
    /// Grey and thin.
    Baseline,
}

/// Gives each engine's label a pen, in the order in which the labels first come.
#[derive(Clone)]
pub(super) struct Pens(IndexSet<String>);

impl Pens {
    pub fn new<'a>(engines: impl IntoIterator<Item = &'a EngineRecord>) -> Pens {
        let rivals = engines.into_iter().filter(|engine| !engine.is_baseline());
        Pens(rivals.map(|engine| engine.label.clone()).collect())
    }

    pub fn of(&self, engine: &EngineRecord) -> Pen {
        self.0.get_index_of(&engine.label).map_or(Pen::Baseline, Pen::Nth)
    }
}

impl Colour {
    pub fn rgb(self) -> RGBColor {
        let [_, red, green, blue] = self.0.to_be_bytes();
        RGBColor(red, green, blue)
    }
}

impl Pen {
    pub(super) fn colour(self) -> Colour {
        match self {
            Pen::Nth(place) => SERIES[place % SERIES.len()],
            Pen::Baseline => MUTED,
        }
    }

    /// The corners of its marker, in pixels from the centre. Shapes tell engines apart in grey print.
    pub(super) fn marker(self) -> &'static [(i32, i32)] {
        const SHAPES: [&[(i32, i32)]; 4] = [
            &[(-3, -3), (3, -3), (3, 3), (-3, 3)],
            &[(0, -5), (4, 3), (-4, 3)],
            &[(0, -5), (4, 0), (0, 5), (-4, 0)],
            &[(0, 5), (4, -3), (-4, -3)],
        ];
        match self {
            Pen::Nth(place) => SHAPES[(place + place / SERIES.len()) % SHAPES.len()],
            Pen::Baseline => &[(-2, -2), (2, -2), (2, 2), (-2, 2)],
        }
    }
}

/// As the name of its colour's CSS variable.
impl Serialize for Pen {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("c{:06X}", self.colour().0))
    }
}

/// Gives each series' lines in an SVG document the dashes of their colour. plotters can dash a line
/// only by drawing every dash as an element of its own.
pub(super) fn with_dashes(mut svg: String) -> String {
    for (Colour(light, _), dashes) in SERIES.into_iter().zip(DASHES).skip(1) {
        let line = format!("stroke=\"#{light:06X}\" stroke-width=\"2\"");
        svg = svg.replace(&line, &format!("{line} stroke-dasharray=\"{dashes}\""));
    }
    svg
}

/// A variable for each colour, and the rules that make charts and swatches follow them.
pub(super) fn theme_css() -> String {
    let rules = [INK, MUTED, GRID].into_iter().chain(SERIES).map(|Colour(light, dark)| {
        let (name, light, dark) =
            (format!("c{light:06X}"), format!("#{light:06X}"), format!("#{dark:06X}"));
        format!(
            ":root{{--{name}:{light}}}\
             @media screen and (prefers-color-scheme:dark){{:root{{--{name}:{dark}}}}}\
             [fill=\"{light}\"]{{fill:var(--{name})}}[stroke=\"{light}\"]{{stroke:var(--{name})}}\
             .{name}{{background:var(--{name})}}\n"
        )
    });
    rules.collect()
}
