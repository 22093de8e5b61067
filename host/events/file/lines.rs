//! The lines of a text file, whatever its compression, encoding and line ends.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::events::limits;

const BUFFER_BYTES: usize = 64 << 10;
const GZIP: &[u8] = b"\x1f\x8b";
/// How files begin that are not text, and what to do about each.
const FOREIGN: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"),
    (b"PAR1\x15", "a Parquet file; export it as CSV"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"),
    (b"\xfd7zXZ", "compressed with xz; unpack it, or use gzip"),
    (b"BZh91AY", "compressed with bzip2; unpack it, or use gzip"),
    (b"\xff\xfe\0\0", "in UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "in UTF-32; save it as UTF-8"),
];

#[derive(Clone, Debug)]
pub struct Text {
    /// How errors name it.
    pub name: String,
    pub location: Location,
    /// None means UTF-8, UTF-16 or Windows-1252, whichever it turns out to be.
    pub encoding: Option<&'static Encoding>,
}

#[derive(Clone, Debug)]
pub enum Location {
    Path(PathBuf),
    /// Part of a workload file, after so many of its lines.
    Inline {
        bytes: Arc<[u8]>,
        lines_before: u64,
    },
}

pub struct Lines {
    name: String,
    input: Box<dyn BufRead + Send>,
    decoding: Decoding,
    bytes: Vec<u8>,
    after_carriage_return: bool,
    /// The current line, without its end.
    pub line: String,
    pub number: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Decoding {
    /// Only ASCII so far. The first line that has more decides.
    Undecided,
    Utf8,
    Windows1252,
    /// From another encoding, with U+FFFD for whatever was invalid in it.
    Transcoded,
}

impl Text {
    pub fn of_file(path: &Path) -> Text {
        let location = Location::Path(path.to_path_buf());
        Text { name: path.display().to_string(), location, encoding: None }
    }

    pub fn lines(&self) -> Result<Lines> {
        let (input, decoding, number): (Box<dyn BufRead + Send>, _, _) = match &self.location {
            Location::Inline { bytes, lines_before } => {
                (Box::new(Cursor::new(bytes.clone())), Decoding::Utf8, *lines_before)
            }
            Location::Path(path) => {
                let (input, decoding) = open(path, self.encoding)
                    .with_context(|| format!("cannot read {}", self.name))?;
                (input, decoding, 0)
            }
        };
        let (name, bytes, line) = (self.name.clone(), Vec::new(), String::new());
        Ok(Lines { name, input, decoding, bytes, after_carriage_return: false, line, number })
    }
}

fn open(
    path: &Path,
    encoding: Option<&'static Encoding>,
) -> Result<(Box<dyn BufRead + Send>, Decoding)> {
    fn buffered(input: impl Read + Send + 'static) -> Box<dyn BufRead + Send> {
        Box::new(BufReader::with_capacity(BUFFER_BYTES, input))
    }
    let mut input = buffered(File::open(path)?);
    if input.fill_buf()?.starts_with(GZIP) {
        input = buffered(MultiGzDecoder::new(input));
    }
    let start = input.fill_buf()?;
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!("it is {what}");
    }
    let evident = Encoding::for_bom(start).map(|(encoding, _)| encoding).or(match start {
        [1..=255, 0, _, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, _, ..] => Some(UTF_16BE),
        _ => None,
    });
    Ok(match evident.or(encoding) {
        None => (input, Decoding::Undecided),
        Some(encoding) if encoding == UTF_8 => (input, Decoding::Utf8),
        encoding => {
            let decoder = DecodeReaderBytesBuilder::new().encoding(encoding).build(input);
            (buffered(decoder), Decoding::Transcoded)
        }
    })
}

/// A whole file, with `\n` for its line ends.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    let mut lines = Text::of_file(path).lines()?;
    let mut text = String::new();
    while lines.advance()? {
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
    /// An error about a line.
    pub fn error(&self, number: u64, message: impl Display) -> anyhow::Error {
        anyhow!("{}, line {number}: {message}", self.name)
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let found = self.read_bytes().map_err(|error| {
            self.error(self.number + 1, format!("{error}; the file is damaged or cut short"))
        })?;
        if found {
            self.number += 1;
            self.decode().map_err(|fault| self.error(self.number, fault))?;
        }
        Ok(found)
    }

    fn read_bytes(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        while self.bytes.len() <= limits::ROW_BYTES {
            let buffer = self.input.fill_buf()?;
            if std::mem::take(&mut self.after_carriage_return) && buffer.starts_with(b"\n") {
                self.input.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..taken]);
            if let Some(end) = end {
                self.after_carriage_return = buffer[end] == b'\r';
                self.input.consume(end + 1);
                break;
            }
            if taken == 0 {
                // Old Windows programs end a file with Ctrl-Z.
                self.bytes.pop_if(|byte| *byte == 0x1a);
                return Ok(!self.bytes.is_empty());
            }
            self.input.consume(taken);
        }
        Ok(true)
    }

    fn decode(&mut self) -> Result<(), String> {
        if self.bytes.contains(&0) {
            return Err("this is not text, for it holds a NUL byte; save it as UTF-8".into());
        }
        if self.bytes.len() > limits::ROW_BYTES {
            let most = limits::ROW_BYTES >> 20;
            return Err(format!(
                "the line is over {most} MiB; put each event on a line of its own"
            ));
        }
        self.line.clear();
        match (str::from_utf8(&self.bytes), self.decoding) {
            (Ok(line), _) if line.is_ascii() => self.line.push_str(line),
            (Ok(line), Decoding::Undecided | Decoding::Utf8) => {
                self.decoding = Decoding::Utf8;
                self.line.push_str(line.trim_start_matches('\u{feff}'));
            }
            (Ok(line), Decoding::Transcoded) if !line.contains('\u{fffd}') => {
                self.line.push_str(line.trim_start_matches('\u{feff}'));
            }
            (Err(_), Decoding::Undecided | Decoding::Windows1252) => {
                self.decoding = Decoding::Windows1252;
                self.line.push_str(&WINDOWS_1252.decode_without_bom_handling(&self.bytes).0);
            }
            _ => {
                return Err("the line is damaged, or not in the encoding of those before it; \
                            save the file as UTF-8, or name its `encoding`"
                    .into());
            }
        }
        Ok(())
    }
}
