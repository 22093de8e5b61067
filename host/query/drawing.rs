//! A network as a graph for Graphviz or Mermaid. Nodes have numbers, so names are only ever labels.

use std::io::{self, Write};

use super::plan::{Network, Source};
use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Dot,
    Mermaid,
}

/// Streams are round, queries are boxes, and those that do not emit are dashed.
///
/// # Errors
/// If writing fails.
pub fn draw(network: &Network, notation: Notation, out: &mut impl Write) -> io::Result<()> {
    let label = |source| escape(&excerpt(network.name(source), 80), notation);
    let is_dot = notation == Notation::Dot;
    writeln!(out, "{}", if is_dot { "digraph network {\n  rankdir=LR" } else { "flowchart LR" })?;
    for stream in (0..network.streams.len() as u32).map(Source::Raw) {
        let (node, name) = (node(stream), label(stream));
        match notation {
            Notation::Dot => writeln!(out, "  {node} [label=\"{name}\"]")?,
            Notation::Mermaid => writeln!(out, "  {node}([\"{name}\"])")?,
        }
    }
    for (query, source) in network.queries.iter().zip((0..).map(Source::Derived)) {
        let (reader, name, kind) = (node(source), label(source), query.kind());
        if is_dot {
            let style = if query.emit { "" } else { ", style=dashed" };
            writeln!(out, "  {reader} [label=\"{name}\\n{kind}\", shape=box{style}]")?;
        } else {
            writeln!(out, "  {reader}[\"{name}<br>{kind}\"]")?;
            if !query.emit {
                writeln!(out, "  style {reader} stroke-dasharray: 4")?;
            }
        }
        for read in query.sources() {
            writeln!(out, "  {} {} {reader}", node(read), if is_dot { "->" } else { "-->" })?;
        }
    }
    if is_dot { writeln!(out, "}}") } else { Ok(()) }
}

fn node(source: Source) -> String {
    match source {
        Source::Raw(stream) => format!("s{stream}"),
        Source::Derived(query) => format!("q{query}"),
    }
}

fn escape(text: &str, notation: Notation) -> String {
    let escape_one = |c: char| match (notation, c) {
        (Notation::Dot, '"' | '\\') => format!("\\{c}"),
        (Notation::Dot, '&') => "&amp;".to_string(),
        (Notation::Mermaid, _) if c.is_ascii_punctuation() && c != '_' => {
            format!("#{};", u32::from(c))
        }
        _ => c.to_string(),
    };
    text.chars().map(escape_one).collect()
}
