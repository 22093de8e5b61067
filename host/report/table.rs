//! A table as plain text in rows, which each format escapes in its own way.

use serde::Serialize;

use super::palette::Pen;
use super::plain::plain_table;
use super::{latex, markdown};
use crate::text::excerpt;

const MOST_ENTRY_CHARS: usize = 400;

type Markup = fn(&str) -> String;

#[derive(Serialize)]
pub(super) struct Table {
    pub caption: String,
    columns: Vec<Column>,
    rows: Vec<Row>,
    /// The columns of a row's name and its main figure, which a narrow page puts first.
    headline: Option<[usize; 2]>,
}

/// Names and values of `data-` attributes, by which a page's script finds an element.
pub(super) type Data = Vec<(&'static str, String)>;

#[derive(Serialize)]
struct Row {
    entries: Vec<Entry>,
    data: Data,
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
    /// A page and LaTeX set the best figure of its kind in bold.
    is_best: bool,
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

    pub fn best_if(self, is_best: bool) -> Entry {
        Entry { is_best, ..self }
    }

    fn written(&self, escape: Markup, embolden: Markup) -> String {
        let text = escape(&self.text);
        let text = if self.is_best { embolden(&text) } else { text };
        match &self.aside {
            Some(aside) => format!("{text} ({})", escape(aside)),
            None => text,
        }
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
        Table { caption, columns: columns.collect(), rows: Vec::new(), headline: None }
    }

    /// Says which columns hold a row's name and its main figure.
    pub fn headline(&mut self, name: usize, figure: usize) {
        self.headline = Some([name, figure]);
    }

    pub fn text_column(&mut self, heading: &str) {
        self.columns.push(Column { heading: heading.to_string(), is_number: false });
    }

    pub fn number_column(&mut self, heading: &str) {
        self.columns.push(Column { heading: heading.to_string(), is_number: true });
    }

    pub fn row(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.row_with([], entries);
    }

    pub fn row_with(
        &mut self,
        data: impl IntoIterator<Item = (&'static str, String)>,
        entries: impl IntoIterator<Item = Entry>,
    ) {
        self.rows.push(Row { entries: Vec::from_iter(entries), data: Vec::from_iter(data) });
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// For a terminal, without the caption.
    pub fn plain(&self) -> String {
        self.laid_out(str::to_string, str::to_string, plain_table)
    }

    pub fn markdown(&self) -> String {
        let caption = markdown::escape(self.caption.trim());
        // The lead-in keeps a caption that starts like a list or a rule from becoming one.
        format!(
            "Table: {caption}\n\n{}",
            self.laid_out(markdown::escape, str::to_string, markdown::table)
        )
    }

    /// A bare `tabular`, under its caption as a comment.
    pub fn latex(&self) -> String {
        let caption = latex::escape(&self.caption);
        format!("% {caption}\n{}", self.laid_out(latex::escape, latex::bold, latex::tabular))
    }

    fn laid_out(
        &self,
        escape: Markup,
        embolden: Markup,
        lay_out: fn(&[&str], Vec<Vec<String>>) -> String,
    ) -> String {
        let heading = |column: &Column| {
            format!("{}{}", if column.is_number { ">" } else { "" }, escape(&column.heading))
        };
        let headings: Vec<String> = self.columns.iter().map(heading).collect();
        let row =
            |row: &Row| row.entries.iter().map(|entry| entry.written(escape, embolden)).collect();
        let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
        lay_out(&headings, self.rows.iter().map(row).collect())
    }
}
