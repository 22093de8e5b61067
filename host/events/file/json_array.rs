//! Cuts JSON into the text of its records, without holding more than one: the objects of an array,
//! of the array under one key, or objects that simply follow each other.

use std::io::BufRead;

use anyhow::Result;

use super::lines::Lines;
use super::raw::{RawFile, checked_text};
use crate::events::limits;
use crate::text::excerpt;

pub struct Records {
    /// Its `number` is that of the lines that have ended.
    pub lines: Lines,
    /// The key of the array, where an object wraps it.
    key: Option<String>,
    place: Place,
    bytes: Vec<u8>,
    last_byte: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    Wrapper { had_key: bool },
    Array,
}

/// What the first object of a file holds.
#[derive(Default)]
pub struct Wrapper {
    /// The keys whose values are arrays of objects.
    pub record_keys: Vec<String>,
    pub keys: usize,
    pub spans_lines: bool,
    /// Whether the file has nothing else.
    pub is_alone: bool,
}

/// Whether the text starts as an array of objects does. Its first line may be of any length.
pub fn starts_as_array(file: &RawFile, skipped: u64) -> Result<bool> {
    let mut json = Records::new(Lines::open(file, skipped)?, None);
    Ok(json.take(b'[')? && json.peek()? == Some(b'{'))
}

/// None unless the text starts with a sound object.
pub fn first_object(file: &RawFile, skipped: u64) -> Option<Wrapper> {
    let mut json = Records::new(Lines::open(file, skipped).ok()?, None);
    json.expect(b'{', "an object").ok()?;
    let (mut wrapper, first_line) = (Wrapper::default(), json.lines.number);
    while let Some(key) = json.next_key().ok()? {
        wrapper.keys += 1;
        if json.take(b'[').ok()? {
            if json.peek().ok()? == Some(b'{') {
                wrapper.record_keys.push(key);
            }
            json.skip_items().ok()?;
        } else {
            json.read_value().ok()?;
        }
    }
    wrapper.spans_lines = json.lines.number > first_line;
    wrapper.is_alone = json.peek().ok()?.is_none();
    Some(wrapper)
}

impl Records {
    pub fn new(lines: Lines, key: Option<String>) -> Records {
        Records { lines, key, place: Place::Top, bytes: Vec::new(), last_byte: 0 }
    }

    /// The next record's first line and its text.
    pub fn next(&mut self) -> Result<Option<(u64, &str)>> {
        if !self.find_record()? {
            return Ok(None);
        }
        if self.peek()? != Some(b'{') {
            return Err(self.unexpected("an object, as each event must be,"));
        }
        let line = self.lines.number + 1;
        self.read_value()?;
        Ok(Some((line, self.value_text(line)?)))
    }

    /// Moves to the start of the next record, if there is one.
    fn find_record(&mut self) -> Result<bool> {
        loop {
            let place = self.place;
            match place {
                Place::Top if self.peek()?.is_none() => return Ok(false),
                Place::Top if self.key.is_some() => {
                    self.expect(b'{', "an object that holds the key of `records`")?;
                    self.place = Place::Wrapper { had_key: false };
                }
                Place::Top if self.take(b'[')? => self.place = Place::Array,
                Place::Top => return Ok(true),
                Place::Wrapper { had_key } => self.pass_member(had_key)?,
                Place::Array if self.has_item()? => return Ok(true),
                Place::Array if self.key.is_some() => self.place = Place::Wrapper { had_key: true },
                Place::Array => self.place = Place::Top,
            }
        }
    }

    /// Skips one member of the wrapping object, enters its array of records, or leaves it.
    fn pass_member(&mut self, had_key: bool) -> Result<()> {
        match self.next_key()? {
            None if had_key => self.place = Place::Top,
            None => {
                let key = excerpt(self.key.as_deref().unwrap_or_default(), 60);
                let fault =
                    format!("the object that ends here has no key `{key}`; check `records`");
                return Err(self.lines.error(self.lines.number + 1, fault));
            }
            key if key == self.key => {
                self.expect(b'[', "the array that `records` names")?;
                self.place = Place::Array;
            }
            Some(_) if self.take(b'[')? => self.skip_items()?,
            Some(_) => self.read_value()?,
        }
        Ok(())
    }

    /// Within an object, takes the next key and its colon, or else the closing brace.
    fn next_key(&mut self) -> Result<Option<String>> {
        self.take(b',')?;
        if self.take(b'}')? {
            return Ok(None);
        }
        if self.peek()? != Some(b'"') {
            return Err(self.unexpected("a key in double quotes"));
        }
        let line = self.lines.number + 1;
        self.read_value()?;
        let key = serde_json::from_str(self.value_text(line)?);
        let key = key.map_err(|_| self.lines.error(line, "a key is no JSON string; mend it"))?;
        self.expect(b':', "a colon")?;
        Ok(Some(key))
    }

    /// Within an array, moves to the next item, or else takes the closing bracket.
    fn has_item(&mut self) -> Result<bool> {
        self.take(b',')?;
        Ok(!self.take(b']')?)
    }

    fn skip_items(&mut self) -> Result<()> {
        while self.has_item()? {
            self.read_value()?;
        }
        Ok(())
    }

    /// Copies one whole value into `bytes`.
    fn read_value(&mut self) -> Result<()> {
        self.peek()?;
        self.bytes.clear();
        let line = self.lines.number + 1;
        let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
        while let Some(byte) = self.next_byte()? {
            if depth == 0 && !in_string && matches!(byte, b',' | b']' | b'}') {
                if self.bytes.is_empty() {
                    break;
                }
                return Ok(());
            }
            self.consume(byte);
            self.bytes.push(byte);
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'"' => in_string = !in_string,
                b'{' | b'[' if !in_string => depth += 1,
                b'}' | b']' if !in_string => depth -= 1,
                _ => {}
            }
            if depth == 0 && !in_string && matches!(byte, b'"' | b'}' | b']') {
                return Ok(());
            }
            if self.bytes.len() > limits::ROW_BYTES {
                let most = limits::ROW_BYTES >> 20;
                let remedy = "if it holds the events, name their key with `records`";
                return Err(self
                    .lines
                    .error(line, format!("a value is over {most} MiB; {remedy}")));
            }
        }
        Err(self.unexpected("a whole value"))
    }

    /// The text of the value that was read last, which starts on `line`.
    fn value_text(&self, line: u64) -> Result<&str> {
        let is_transcoded = self.lines.text.is_transcoded;
        checked_text(&self.bytes, is_transcoded).map_err(|fault| {
            let own_lines = self.bytes.split(|byte| *byte == b'\n');
            let sound = own_lines.take_while(|bytes| checked_text(bytes, is_transcoded).is_ok());
            self.lines.error(line + sound.count() as u64, fault)
        })
    }

    fn next_byte(&mut self) -> Result<Option<u8>> {
        let first = self.lines.text.input.fill_buf().map(|buffer| buffer.first().copied());
        first.map_err(|error| self.lines.damaged(&error))
    }

    fn consume(&mut self, byte: u8) {
        self.lines.text.input.consume(1);
        if byte == b'\r' || (byte == b'\n' && self.last_byte != b'\r') {
            self.lines.number += 1;
        }
        self.last_byte = byte;
    }

    /// Skips white space, and gives the next byte without taking it.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.next_byte()? {
                Some(byte) if byte.is_ascii_whitespace() => self.consume(byte),
                other => return Ok(other),
            }
        }
    }

    /// Takes the mark if it is next.
    fn take(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(mark);
        if is_next {
            self.consume(mark);
        }
        Ok(is_next)
    }

    fn expect(&mut self, mark: u8, what: &str) -> Result<()> {
        if self.take(mark)? { Ok(()) } else { Err(self.unexpected(what)) }
    }

    fn unexpected(&mut self, what: &str) -> anyhow::Error {
        let fault = match self.peek() {
            Err(error) => return error,
            Ok(None) => "the JSON is not closed, so the file is cut short; mend it".to_string(),
            Ok(Some(byte)) => {
                format!("`{}` stands where {what} is due; mend it", byte.escape_ascii())
            }
        };
        self.lines.error(self.lines.number + 1, fault)
    }
}
