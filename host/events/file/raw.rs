//! The bytes of a file: unpacked, and turned into UTF-8 if they are text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

const BUFFER_BYTES: usize = 64 << 10;
/// How files begin that cannot be read, and what to do about each.
const FOREIGN: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"),
    (b"FEA1\0", "in version 1 of Feather; save it as Arrow or Parquet"),
    (b"Obj\x01", "an Avro file; save it as Parquet or JSON Lines"),
    (b"\xff\xfe\0\0", "in UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "in UTF-32; save it as UTF-8"),
];

#[derive(Clone, Debug)]
pub struct RawFile {
    /// How errors name it.
    pub name: String,
    pub location: Location,
    /// A byte-order mark overrides it. Without either, the text is UTF-8.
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

/// The formats that hold typed columns, and not text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
}

#[derive(Clone, Copy)]
enum Packer {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

/// A file's text, which has yet to be checked to be UTF-8.
pub struct Decoded {
    pub input: Box<dyn BufRead + Send>,
    /// Whether it came from another encoding, with U+FFFD for whatever was invalid in that.
    pub is_transcoded: bool,
    pub lines_before: u64,
}

impl Container {
    fn of(start: &[u8]) -> Option<Container> {
        match start {
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Container::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] => Some(Container::ArrowFile),
            [0xff, 0xff, 0xff, 0xff, ..] => Some(Container::ArrowStream),
            _ => None,
        }
    }
}

impl Packer {
    fn of(start: &[u8]) -> Option<Packer> {
        match start {
            [0x1f, 0x8b, ..] => Some(Packer::Gzip),
            // The second is a skippable frame, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Packer::Zstd)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Some(Packer::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Packer::Xz),
            _ => None,
        }
    }
}

/// Whether a file that starts so is neither packed, nor Parquet or Arrow.
pub fn is_plain(start: &[u8]) -> bool {
    Packer::of(start).is_none() && Container::of(start).is_none()
}

impl RawFile {
    pub fn at(path: &Path) -> RawFile {
        let location = Location::Path(path.to_path_buf());
        RawFile { name: path.display().to_string(), location, encoding: None }
    }

    pub fn open(&self) -> io::Result<File> {
        let Location::Path(path) = &self.location else {
            return Err(io::Error::other("events that are inline must be text"));
        };
        let mut file = File::open(path)?;
        // On some systems a file under /dev/fd shares its position with its earlier readers.
        if file.metadata()?.is_file() {
            file.rewind()?;
        }
        Ok(file)
    }

    /// None for text.
    pub fn container(&self) -> Result<Option<Container>> {
        if matches!(self.location, Location::Inline { .. }) {
            return Ok(None);
        }
        let mut start = Vec::new();
        let read = self.open().and_then(|file| file.take(8).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", self.name))?;
        Ok(Container::of(&start))
    }

    pub fn decoded(&self) -> Result<Decoded> {
        match &self.location {
            Location::Inline { bytes, lines_before } => Ok(Decoded {
                input: Box::new(Cursor::new(bytes.clone())),
                is_transcoded: false,
                lines_before: *lines_before,
            }),
            Location::Path(_) => {
                self.decode().with_context(|| format!("cannot read {}", self.name))
            }
        }
    }

    fn decode(&self) -> Result<Decoded> {
        let mut input = unpacked(self.open()?)?;
        let start = input.fill_buf().context("the file is damaged or cut short")?;
        if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
            bail!("it is {what}");
        }
        if Container::of(start).is_some() {
            bail!("it holds Parquet or Arrow, not text; unpack it, and give it no `format`");
        }
        if Packer::of(start).is_some() {
            bail!("it is packed twice; unpack it once");
        }
        let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
        let encoding = marked.or(self.encoding).filter(|encoding| *encoding != UTF_8);
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input);
        Ok(Decoded { input: buffered(decoder), is_transcoded: encoding.is_some(), lines_before: 0 })
    }
}

fn buffered(input: impl Read + Send + 'static) -> Box<dyn BufRead + Send> {
    Box::new(BufReader::with_capacity(BUFFER_BYTES, input))
}

/// Each decoder goes on after the end of a part, since packed files are often concatenated.
fn unpacked(file: File) -> io::Result<Box<dyn BufRead + Send>> {
    let mut input = buffered(file);
    Ok(match Packer::of(input.fill_buf()?) {
        Some(Packer::Gzip) => buffered(flate2::bufread::MultiGzDecoder::new(input)),
        Some(Packer::Zstd) => buffered(zstd::Decoder::with_buffer(input)?),
        Some(Packer::Bzip2) => buffered(bzip2::bufread::MultiBzDecoder::new(input)),
        Some(Packer::Xz) => buffered(liblzma::bufread::XzDecoder::new_multi_decoder(input)),
        None => input,
    })
}

pub fn encoding_named(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// The bytes as text. An error finishes a sentence about their line.
pub fn checked_text(bytes: &[u8], is_transcoded: bool) -> Result<&str, &'static str> {
    if bytes.contains(&0) {
        return Err("it holds a NUL byte, as UTF-16 does and UTF-8 does not; save the file as \
                    UTF-8, or name its `encoding`, such as utf-16le");
    }
    match str::from_utf8(bytes) {
        Ok(text) if is_transcoded && text.contains('\u{fffd}') => {
            Err("it is not valid in the file's encoding; mend it, or check `encoding`")
        }
        Ok(text) => Ok(text),
        Err(_) => Err("it is not UTF-8; save the file as UTF-8, or name its `encoding`, such as \
                       windows-1252 or shift_jis"),
    }
}
