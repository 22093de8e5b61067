//! The lines of a text file, whatever their ends.

use std::fmt::Display;
use std::io::{self, BufRead};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::raw::{Decoded, RawFile, checked_text};
use crate::events::limits;

/// Old Windows programs end a file with Ctrl-Z.
const END_OF_FILE: u8 = 0x1a;

pub struct Lines {
    name: String,
    pub text: Decoded,
    bytes: Vec<u8>,
    after_carriage_return: bool,
    /// The current line, without its end.
    pub line: String,
    pub number: u64,
}

/// A whole workload or suite file, with `\n` for its line ends.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    let mut lines = Lines::open(&RawFile::at(path), 0)?;
    let mut text = String::new();
    // A workload cannot name its own encoding, so that remedy is left out.
    let shortened = |error: anyhow::Error| match error.to_string().split_once(", or name its") {
        Some((message, _)) => anyhow!("{message}"),
        None => error,
    };
    while lines.advance().map_err(shortened)? {
        text.extend([&lines.line, "\n"]);
        ensure!(
            text.len() as u64 <= most_bytes,
            "{} is over {} MiB; keep events in a file of their own, and make queries with `count`",
            lines.name,
            most_bytes >> 20
        );
    }
    Ok(text)
}

impl Lines {
    /// Opens a file and passes over its first lines.
    pub fn open(file: &RawFile, skipped: u64) -> Result<Lines> {
        let text = file.decoded()?;
        let mut lines = Lines {
            name: file.name.clone(),
            number: text.lines_before,
            text,
            bytes: Vec::new(),
            after_carriage_return: false,
            line: String::new(),
        };
        for _ in 0..skipped {
            if !lines.advance()? {
                break;
            }
        }
        lines.finish_line_end().map_err(|error| lines.damaged(&error))?;
        Ok(lines)
    }

    /// An error about a line.
    pub fn error(&self, number: u64, message: impl Display) -> anyhow::Error {
        anyhow!("{}, line {number}: {message}", self.name)
    }

    /// The error for a failure to read the next line.
    pub fn damaged(&self, error: &io::Error) -> anyhow::Error {
        self.error(self.number + 1, format!("{error}; the file is damaged or cut short"))
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.read_bytes().map_err(|error| self.damaged(&error))? {
            return Ok(false);
        }
        self.number += 1;
        if self.bytes.len() > limits::ROW_BYTES {
            let most = limits::ROW_BYTES >> 20;
            let fault = format!("the line is over {most} MiB; put each event on a line of its own");
            return Err(self.error(self.number, fault));
        }
        let line = checked_text(&self.bytes, self.text.is_transcoded)
            .map_err(|fault| self.error(self.number, fault))?;
        self.line.clear();
        // Files that were joined have a byte-order mark at the start of each part.
        self.line.push_str(line.trim_start_matches('\u{feff}'));
        Ok(true)
    }

    /// Takes the line feed that follows a carriage return.
    fn finish_line_end(&mut self) -> io::Result<()> {
        let input = &mut self.text.input;
        if std::mem::take(&mut self.after_carriage_return) && input.fill_buf()?.starts_with(b"\n") {
            input.consume(1);
        }
        Ok(())
    }

    fn read_bytes(&mut self) -> io::Result<bool> {
        self.finish_line_end()?;
        self.bytes.clear();
        let input = &mut self.text.input;
        while self.bytes.len() <= limits::ROW_BYTES {
            let buffer = input.fill_buf()?;
            if buffer.is_empty() {
                self.bytes.pop_if(|byte| *byte == END_OF_FILE);
                return Ok(!self.bytes.is_empty());
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..taken]);
            if let Some(end) = end {
                self.after_carriage_return = buffer[end] == b'\r';
                input.consume(end + 1);
                break;
            }
            input.consume(taken);
        }
        Ok(true)
    }
}
