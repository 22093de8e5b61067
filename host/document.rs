//! A TOML file as a tree whose every value knows its place, so that every error can name it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::anyhow;
use toml::de::{DeTable, DeValue};

use crate::text::{excerpt, parse_duration_ns, suggest};

/// In one table.
pub const MOST_KEYS: usize = 10_000;

/// A value, with the key that it stands under and its byte offset in the file.
#[derive(Clone, Debug)]
pub struct Node {
    pub key: Arc<str>,
    pub offset: usize,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Text(String),
    Int(i64),
    Float(f64),
    Bool(bool),
    List(Vec<Node>),
    Table(Vec<Node>),
}

/// What is wrong with a document, and where.
#[derive(Debug)]
pub struct Fault {
    offset: usize,
    message: String,
}

pub type Parsed<T> = Result<T, Fault>;

impl Fault {
    /// The error for the user, which starts with `origin:line:column`.
    pub fn locate(self, origin: &str, text: &str) -> anyhow::Error {
        let before = &text[..text.floor_char_boundary(self.offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        anyhow!("{origin}:{line}:{column}: {}", self.message)
    }
}

pub fn parse(text: &str) -> Parsed<Node> {
    let table = DeTable::parse(text).map_err(|error| {
        let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let (fault, shown) = (error.message(), excerpt(line.trim(), 80));
        Fault { offset, message: format!("{fault}, in `{shown}`; {}", syntax_remedy(line)) }
    })?;
    convert("".into(), 0, &DeValue::Table(table.into_inner()))
}

fn syntax_remedy(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’', '„']) {
        "replace the curly quotes with straight ones"
    } else if line.contains(['\u{a0}', '\u{200b}', '\u{feff}']) {
        "retype the line, which holds a no-break or invisible space"
    } else if line.contains('\\') {
        "put text with backslashes, such as a Windows path, in 'single quotes'"
    } else {
        "the file must be TOML, with text, durations and templates in quotes"
    }
}

fn convert(key: Arc<str>, offset: usize, value: &DeValue<'_>) -> Parsed<Node> {
    let too_large = || Fault { offset, message: format!("`{key}` does not fit in 64 bits") };
    let kind = match value {
        DeValue::String(text) => Kind::Text(text.replace("\r\n", "\n")),
        DeValue::Datetime(time) => Kind::Text(time.to_string()),
        DeValue::Boolean(flag) => Kind::Bool(*flag),
        DeValue::Integer(number) => Kind::Int(
            i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| too_large())?,
        ),
        DeValue::Float(number) => Kind::Float(parse_float(number.as_str()).ok_or_else(|| {
            Fault { offset, message: format!("`{key}` must be a finite number") }
        })?),
        DeValue::Array(items) => Kind::List(
            items
                .iter()
                .map(|item| convert(key.clone(), item.span().start, item.get_ref()))
                .collect::<Parsed<_>>()?,
        ),
        DeValue::Table(table) if table.len() > MOST_KEYS => {
            let message = format!("a table has at most {MOST_KEYS} keys; remove some");
            return Err(Fault { offset, message });
        }
        DeValue::Table(table) => Kind::Table(
            table
                .iter()
                .map(|(key, value)| {
                    convert(key.get_ref().as_ref().into(), key.span().start, value.get_ref())
                })
                .collect::<Parsed<_>>()?,
        ),
    };
    Ok(Node { key, offset, kind })
}

/// A number as people type it in a param: `1000`, `1_000` or `1e3`.
pub fn parse_number(text: &str) -> Option<Kind> {
    const EXACT_IN_A_FLOAT: f64 = (1_u64 << 53) as f64;
    if let Ok(number) = text.trim().replace('_', "").parse() {
        return Some(Kind::Int(number));
    }
    let number = parse_float(text)?;
    let is_whole = number.fract() == 0.0 && number.abs() <= EXACT_IN_A_FLOAT;
    Some(if is_whole { Kind::Int(number as i64) } else { Kind::Float(number) })
}

pub fn parse_float(text: &str) -> Option<f64> {
    text.trim().replace('_', "").parse().ok().filter(|number: &f64| number.is_finite())
}

impl Node {
    pub fn with(&self, kind: Kind) -> Node {
        Node { key: self.key.clone(), offset: self.offset, kind }
    }

    /// The memory that it takes, without the values within it.
    pub fn own_bytes(&self) -> usize {
        size_of::<Node>() + if let Kind::Text(text) = &self.kind { text.len() } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        match &self.kind {
            Kind::List(within) | Kind::Table(within) => {
                self.own_bytes() + within.iter().map(Node::bytes).sum::<usize>()
            }
            _ => self.own_bytes(),
        }
    }

    pub fn fault(&self, message: impl Display) -> Fault {
        Fault { offset: self.offset, message: message.to_string() }
    }

    /// A fault that says what the value should have been.
    pub fn expected(&self, what: impl Display) -> Fault {
        let found = match &self.kind {
            Kind::List(_) => "a list".to_string(),
            Kind::Table(_) => "a table".to_string(),
            _ => format!("`{}`", excerpt(&self.text().unwrap_or_default(), 60)),
        };
        self.fault(format!("`{}` must be {what}, not {found}", excerpt(&self.key, 60)))
    }

    /// A fault for a name that is not among the known ones.
    pub fn unknown<'a>(
        &self,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Fault {
        self.fault(format!("unknown {what} `{}`; {}", excerpt(name, 60), suggest(name, known)))
    }

    pub fn entries(&self) -> Parsed<&[Node]> {
        match &self.kind {
            Kind::Table(entries) => Ok(entries),
            _ => Err(self.expected("a table")),
        }
    }

    /// Insists on a table with no other keys than these.
    pub fn allow(&self, keys: &[&str]) -> Parsed<()> {
        match self.entries()?.iter().find(|entry| !keys.contains(&&*entry.key)) {
            Some(entry) => Err(entry.unknown("key", &entry.key, keys.iter().copied())),
            None => Ok(()),
        }
    }

    /// A table's entry, even an empty one.
    pub fn entry(&self, key: &str) -> Option<&Node> {
        let Kind::Table(entries) = &self.kind else { return None };
        entries.iter().find(|entry| &*entry.key == key)
    }

    /// A table's entry. Empty text counts as absent, so that a param can switch a key off.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).filter(|entry| !matches!(&entry.kind, Kind::Text(text) if text.is_empty()))
    }

    /// Reads an entry that may be absent.
    pub fn read<'a, T>(
        &'a self,
        key: &str,
        reader: impl FnOnce(&'a Node) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.get(key).map(reader).transpose()
    }

    /// The one entry that is present out of several that exclude each other.
    pub fn one_of(&self, keys: &[&str]) -> Parsed<Option<&Node>> {
        let mut present = keys.iter().filter_map(|key| self.get(key));
        match (present.next(), present.next()) {
            (Some(first), Some(second)) => Err(second.fault(format!(
                "`{}` and `{}` exclude each other; remove one",
                first.key, second.key
            ))),
            (first, _) => Ok(first),
        }
    }

    /// Refuses the keys, for the reason given.
    pub fn forbid(&self, keys: &[&str], reason: &str) -> Parsed<()> {
        match keys.iter().find_map(|key| self.get(key)) {
            Some(entry) => Err(entry.fault(format!("`{}` {reason}", entry.key))),
            None => Ok(()),
        }
    }

    /// A list's items. Any other value is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.kind {
            Kind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items of a table's entry, or none.
    pub fn list(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn text(&self) -> Parsed<String> {
        match &self.kind {
            Kind::Text(text) => Ok(text.clone()),
            Kind::Int(number) => Ok(number.to_string()),
            Kind::Float(number) => Ok(number.to_string()),
            Kind::Bool(flag) => Ok(flag.to_string()),
            Kind::List(_) | Kind::Table(_) => Err(self.expected("a single value")),
        }
    }

    pub fn texts(&self) -> Parsed<Vec<String>> {
        self.items().iter().map(Node::text).collect()
    }

    /// The meaning of one of a few words, in any letter case.
    pub fn word<T: Copy>(&self, words: &[(&str, T)]) -> Parsed<T> {
        let text = self.text()?;
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let what = format!("value for `{}`:", excerpt(&self.key, 60));
            self.unknown(&what, &text, words.iter().map(|(word, _)| *word))
        })
    }

    pub fn flag(&self) -> Parsed<bool> {
        self.word(&[("true", true), ("false", false)])
    }

    pub fn int(&self) -> Parsed<i64> {
        match parse_number(&self.text()?) {
            Some(Kind::Int(number)) => Ok(number),
            _ => Err(self.expected("a whole number")),
        }
    }

    pub fn count(&self, range: RangeInclusive<u64>) -> Parsed<u64> {
        let count = self.int().ok().and_then(|number| u64::try_from(number).ok());
        count.filter(|count| range.contains(count)).ok_or_else(|| {
            self.expected(format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn number(&self) -> Parsed<f64> {
        match parse_number(&self.text()?) {
            Some(Kind::Int(number)) => Ok(number as f64),
            Some(Kind::Float(number)) => Ok(number),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn non_negative(&self) -> Parsed<f64> {
        let number = self.number()?;
        if number >= 0.0 { Ok(number) } else { Err(self.expected("0 or more")) }
    }

    pub fn positive(&self) -> Parsed<f64> {
        let number = self.number()?;
        if number > 0.0 { Ok(number) } else { Err(self.expected("above 0")) }
    }

    pub fn duration_ns(&self) -> Parsed<i64> {
        let text = self.text()?;
        if text.trim() == "0" {
            return Ok(0);
        }
        parse_duration_ns(&text).map_err(|fault| self.fault(format!("`{}`: {fault}", self.key)))
    }

    pub fn positive_duration_ns(&self) -> Parsed<i64> {
        let ns = self.duration_ns()?;
        if ns > 0 { Ok(ns) } else { Err(self.expected("above 0s")) }
    }
}
