//! Faults in query text, and how they are shown.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::text::{excerpt, printable};

/// A range of bytes in a query's text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn to(self, last: Place) -> Place {
        Place { start: self.start, end: last.end }
    }

    pub fn fault<T>(self, message: impl Into<String>) -> Result<T, Fault> {
        Err(Fault { place: self, message: message.into() })
    }
}

/// What is wrong at a place, and the remedy.
#[derive(Debug)]
pub(super) struct Fault {
    pub place: Place,
    pub message: String,
}

/// A user's name or token, as it stands in a message.
pub(super) fn shown(name: &str) -> String {
    format!("`{}`", excerpt(name, 80))
}

/// Why a query was refused. It displays as a sentence that names the query, and the line at fault.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{report}")]
pub struct QueryError {
    /// The query's place in the order declared.
    pub query: usize,
    report: String,
}

impl QueryError {
    /// For a fault that has no place in the text.
    pub(super) fn whole(query: usize, name: &str, message: &str) -> QueryError {
        QueryError { query, report: format!("query {}: {message}", shown(name)) }
    }

    pub(super) fn at(query: usize, name: &str, text: &str, fault: &Fault) -> QueryError {
        const CONTEXT_CHARS: usize = 60;
        let Place { start, end } = fault.place;
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let line = text[..start].matches('\n').count() + 1;
        let column = text[line_start..start].chars().count() + 1;
        let end = end.min(line_end);

        let before = text[line_start..start].replace('\t', " ");
        let before = match before.char_indices().nth_back(CONTEXT_CHARS) {
            Some((cut, _)) if cut > 0 => format!("...{}", printable(&before[cut..])),
            _ => printable(&before),
        };
        let marked = excerpt(&text[start..end].replace('\t', " "), CONTEXT_CHARS);
        let after = excerpt(&text[end..line_end].replace('\t', " "), CONTEXT_CHARS);

        let title =
            format!("query {}, line {line}, column {column}: {}", shown(name), fault.message);
        let snippet = Snippet::source(format!("{before}{marked}{after} "))
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
        let group = Level::ERROR.no_name().primary_title(title).element(snippet);
        // The line is already cut to size.
        QueryError { query, report: Renderer::plain().term_width(10_000).render(&[group]) }
    }
}
