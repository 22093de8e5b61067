//! A table as plain text in rows, which each format escapes in its own way.

use serde::Serialize;

use super::chart::Pen;
use super::plain::plain_table;
use super::{latex, markdown};
use crate::text::excerpt;

const MOST_ENTRY_CHARS: usize = 400;

#[derive(Serialize)]
pub(super) struct Table {
    pub caption: String,
    columns: Vec<Column>,
    rows: Vec<Vec<Entry>>,
}

#[derive(Serialize)]
struct Column {
    heading: String,
    is_number: bool,
}

/// Only a page shows its tone, pen and link.
#[derive(Clone, Default, Serialize)]
pub(super) struct Entry {
    text: String,
    /// A lesser remark, such as an interval.
    aside: Option<String>,
    tone: Option<Tone>,
    pen: Option<Pen>,
    link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Tone {
    Good,
    Neutral,
    Doubtful,
    Bad,
}

impl<T: AsRef<str>> From<T> for Entry {
    fn from(text: T) -> Entry {
        Entry { text: excerpt(text.as_ref(), MOST_ENTRY_CHARS), ..Entry::default() }
    }
}

impl Entry {
    pub fn beside(self, aside: impl AsRef<str>) -> Entry {
        Entry { aside: Some(excerpt(aside.as_ref(), MOST_ENTRY_CHARS)), ..self }
    }

    pub fn toned(self, tone: Tone) -> Entry {
        Entry { tone: Some(tone), ..self }
    }

    pub fn keyed(self, pen: Pen) -> Entry {
        Entry { pen: Some(pen), ..self }
    }

    /// The address is one of our own making, never a stranger's.
    pub fn linked(self, address: String) -> Entry {
        Entry { link: Some(address), ..self }
    }

    fn whole_text(&self) -> String {
        let Entry { text, aside, .. } = self;
        aside.as_ref().map_or(text.clone(), |aside| format!("{text} ({aside})"))
    }
}

impl Table {
    /// A heading that starts with `>` is over numbers.
    pub fn new(caption: &str, headings: &[&'static str]) -> Table {
        let columns = headings.iter().map(|heading| Column {
            heading: heading.trim_start_matches('>').to_string(),
            is_number: heading.starts_with('>'),
        });
        let caption = excerpt(caption, MOST_ENTRY_CHARS);
        Table { caption, columns: columns.collect(), rows: Vec::new() }
    }

    pub fn text_column(&mut self, heading: &str) {
        self.columns.push(Column { heading: heading.to_string(), is_number: false });
    }

    pub fn number_column(&mut self, heading: &str) {
        self.columns.push(Column { heading: heading.to_string(), is_number: true });
    }

    pub fn row(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.rows.push(entries.into_iter().collect());
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// For a terminal, without the caption.
    pub fn plain(&self) -> String {
        self.laid_out(str::to_string, plain_table)
    }

    pub fn markdown(&self) -> String {
        let caption = markdown::escape(self.caption.trim());
        // The lead-in keeps a caption that starts like a list or a rule from becoming one.
        format!("Table: {caption}\n\n{}", self.laid_out(markdown::escape, markdown::table))
    }

    /// A bare `tabular`, under its caption as a comment.
    pub fn latex(&self) -> String {
        let caption = latex::escape(&self.caption);
        format!("% {caption}\n{}", self.laid_out(latex::escape, latex::tabular))
    }

    fn laid_out(
        &self,
        escape: fn(&str) -> String,
        lay_out: fn(&[&str], Vec<Vec<String>>) -> String,
    ) -> String {
        let heading = |column: &Column| {
            format!("{}{}", if column.is_number { ">" } else { "" }, escape(&column.heading))
        };
        let headings: Vec<String> = self.columns.iter().map(heading).collect();
        let row = |row: &Vec<Entry>| row.iter().map(|entry| escape(&entry.whole_text())).collect();
        let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
        lay_out(&headings, self.rows.iter().map(row).collect())
    }
}
