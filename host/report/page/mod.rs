//! A page as data, and the one template that turns it into HTML.
//!
//! The template escapes all text. A page loads nothing and runs only our own scripts, and tells the
//! browser to allow no more. It can be read in full without them.

use anyhow::Result;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, context};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::chart::Chart;
use super::palette::theme_css;
use super::table::{Data, Entry, Table, Tone};
use crate::text::{excerpt, is_printable};

const MOST_TEXT_CHARS: usize = 2000;

#[derive(Serialize)]
pub(super) struct Page {
    pub title: String,
    /// One line under the title.
    pub byline: String,
    /// To other pages and files.
    pub links: Vec<Entry>,
    pub verdict: Option<Finding>,
    pub sections: Vec<Section>,
    pub chooser: Option<Chooser>,
}

/// The form with which a reader narrows the leaderboard.
#[derive(Serialize)]
pub(super) struct Chooser {
    /// Each metric's name and title.
    pub metrics: Vec<(&'static str, &'static str)>,
    pub workloads: Vec<String>,
    pub engines: Vec<Entry>,
    pub data: Data,
}

/// What a page comes to.
#[derive(Serialize)]
pub(super) struct Finding {
    pub tone: Tone,
    pub headline: String,
    pub sentences: Vec<String>,
    pub warnings: Vec<String>,
}

/// One with no blocks is left out.
#[derive(Serialize)]
pub(super) struct Section {
    pub id: String,
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "lowercase")]
pub(super) enum Block {
    Text(String),
    Code(String),
    Link(Entry),
    Facts(Vec<(String, String)>),
    Table(Table),
    Charts(Vec<Drawn>),
    Fold(Fold),
}

/// Blocks that the reader opens and shuts.
#[derive(Default, Serialize)]
pub(super) struct Fold {
    pub id: Option<String>,
    pub title: String,
    pub remark: Option<Entry>,
    pub is_open: bool,
    pub blocks: Vec<Block>,
    pub data: Data,
}

#[derive(Serialize)]
pub(super) struct Drawn {
    title: String,
    caption: String,
    svg: String,
    values: Option<Table>,
}

impl Section {
    pub fn new(id: &str, title: &str, blocks: Vec<Block>) -> Section {
        Section { id: id.to_string(), title: title.to_string(), blocks }
    }
}

impl Block {
    pub fn text(text: impl AsRef<str>) -> Block {
        Block::Text(excerpt(text.as_ref(), MOST_TEXT_CHARS))
    }

    /// Keeps the text's lines.
    pub fn code(text: &str) -> Block {
        let end = text.floor_char_boundary(4 * MOST_TEXT_CHARS);
        Block::Code(format!(
            "{}{}",
            text[..end].trim_end(),
            if end < text.len() { "..." } else { "" }
        ))
    }

    /// Leaves out those with no value.
    pub fn facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> Block {
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        Block::Facts(known.map(|(name, v)| (name.into(), excerpt(&v, MOST_TEXT_CHARS))).collect())
    }

    /// None if there are none.
    pub fn charts(charts: impl IntoIterator<Item = Chart>) -> Result<Option<Block>> {
        let draw = |chart: Chart| {
            let drawing = chart.draw()?;
            let Chart { title, caption, .. } = chart;
            Ok(Drawn { title, caption, svg: drawing.svg, values: drawing.values })
        };
        let drawn: Vec<Drawn> = charts.into_iter().map(draw).collect::<Result<_>>()?;
        Ok((!drawn.is_empty()).then_some(Block::Charts(drawn)))
    }

    pub fn fold(title: &str, blocks: Vec<Block>) -> Block {
        Block::Fold(Fold { title: title.to_string(), blocks, ..Fold::default() })
    }
}

impl Page {
    pub fn html(&self) -> Result<String> {
        let mut environment = Environment::new();
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        let style = format!("{}{}", include_str!("style.css"), theme_css());
        let version = env!("CARGO_PKG_VERSION");
        let mut scripts = vec![include_str!("page.js")];
        if self.chooser.is_some() {
            scripts.push(include_str!("leaderboard.js"));
        }
        let hashes: Vec<String> =
            scripts.iter().map(|script| STANDARD.encode(Sha256::digest(script))).collect();
        let values = context! {
            page => Serde(self),
            style => style,
            scripts => Serde(&scripts),
            hashes => Serde(&hashes),
            version => version,
        };
        let html = environment.render_str(include_str!("page.html"), values)?;

        // Escaping for HTML lets through what would reorder the text around it.
        let mut safe = String::with_capacity(html.len());
        for c in html.chars() {
            if is_printable(c) || matches!(c, '\n' | '\t') {
                safe.push(c);
            } else if c != '\r' {
                safe.extend(c.escape_default());
            }
        }
        Ok(safe)
    }
}
