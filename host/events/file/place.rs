//! Where a source's events are: in files, on standard input, or in the workload itself.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glob::{MatchOptions, Pattern};

use super::raw::{Location, RawFile, encoding_named};
use crate::document::{Node, Parsed};
use crate::events::limits;
use crate::events::setting::Setting;
use crate::files::ScratchFile;

pub const STANDARD_INPUT: &str = "-";
/// As in a shell.
const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// Files by their names as written, which is also the order in which they are read.
pub type Files = BTreeMap<String, RawFile>;

/// The files of a table's `file`, `csv` or `jsonl`, with the name of each that is not inline.
pub(super) fn find(
    table: &Node,
    contents: &Node,
    setting: &Setting<'_>,
) -> Parsed<(Vec<String>, Vec<RawFile>)> {
    if &*contents.key != "file" {
        table.forbid(&["encoding"], "is for a `file`; remove it")?;
        return Ok((Vec::new(), vec![inline(contents, setting)?]));
    }
    let mut files = Files::new();
    for item in contents.items() {
        files.extend(files_of(item, setting)?);
    }
    if !(1..=limits::FILES).contains(&files.len()) {
        return Err(contents.fault(format!("`file` must name from 1 to {} files", limits::FILES)));
    }
    let encoding = table.read("encoding", |name| {
        let encoding = encoding_named(&name.text()?);
        encoding.ok_or_else(|| name.expected("one such as utf-8, windows-1250 or shift_jis"))
    })?;
    for (written, file) in &mut files {
        let stored = setting.encodings.get(written).and_then(|label| encoding_named(label));
        file.encoding = encoding.or(stored);
    }
    Ok(files.into_iter().unzip())
}

fn files_of(item: &Node, setting: &Setting<'_>) -> Parsed<Files> {
    let written = item.text()?;
    if let Some(stored) = setting.stored_files {
        return among_stored(&written, stored).ok_or_else(|| {
            item.fault(format!("the file {written} is not among those stored with the workload"))
        });
    }
    let param = setting.path_params.iter().find(|(offset, _)| *offset == item.offset);
    let param = param.map(|(_, name)| name.as_str());
    let is_set = param.is_some_and(|name| setting.set_params.contains(&name));
    let folder = if is_set { Path::new("") } else { setting.base_dir };
    expand(folder, &written).map_err(|fault| match (fault, param) {
        (Missing::Unfit(fault), _) => item.fault(fault),
        (Missing::Absent(fault), Some(name)) => {
            item.fault(format!("{fault}; give its path with --set {name}=PATH"))
        }
        (Missing::Absent(fault), None) => {
            item.fault(format!("{fault}; `file` is a path from the workload's folder"))
        }
    })
}

fn among_stored(written: &str, stored: &BTreeMap<String, PathBuf>) -> Option<Files> {
    let entry = |(name, path): (&String, &PathBuf)| (name.clone(), RawFile::at(path));
    if let Some(exact) = stored.get_key_value(written) {
        return Some(Files::from([entry(exact)]));
    }
    let pattern = Pattern::new(written).ok()?;
    let matching = stored.iter().filter(|(name, _)| pattern.matches_with(name, MATCHING));
    Some(matching.map(entry).collect::<Files>()).filter(|files| !files.is_empty())
}

/// Why a name gives no file.
pub enum Missing {
    /// The remedy depends on where the name came from.
    Absent(String),
    /// The message has its remedy.
    Unfit(String),
}

/// The files that a name in `folder` stands for. A file that has the very name is no pattern.
pub fn expand(folder: &Path, written: &str) -> Result<Files, Missing> {
    if written == STANDARD_INPUT {
        return Ok(Files::from([(written.to_string(), standard_input().map_err(Missing::Unfit)?)]));
    }
    let path = folder.join(written);
    if path.exists() || !written.contains(['*', '?', '[']) {
        return Ok(Files::from([(written.to_string(), plain_file(&path)?)]));
    }
    let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(written);
    let matches = glob::glob_with(&pattern.to_string_lossy(), MATCHING).map_err(|error| {
        Missing::Absent(format!("{} is no file, and no pattern ({})", path.display(), error.msg))
    })?;
    // Matches come without a leading `./`.
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    let mut files = Files::new();
    for found in matches.take(limits::FILES + 1) {
        let found = found.map_err(|error| Missing::Absent(error.to_string()))?;
        let name = match found.strip_prefix(folder) {
            Ok(within) if Path::new(written).is_relative() => within,
            _ => &found,
        };
        files.insert(name.to_string_lossy().into_owned(), plain_file(&found)?);
    }
    if files.is_empty() {
        return Err(Missing::Absent(format!("no file matches {}", path.display())));
    }
    Ok(files)
}

fn plain_file(path: &Path) -> Result<RawFile, Missing> {
    let shown = path.display();
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Ok(RawFile::at(path)),
        Ok(metadata) if metadata.is_dir() => Err(Missing::Unfit(format!(
            "{shown} is a folder; name its files with a pattern, such as \"{}\"",
            pattern_for(path).display()
        ))),
        Ok(_) => Err(Missing::Unfit(format!(
            "{shown} is no plain file, so it cannot be read twice; pipe it to standard input, and \
             name the file `-`"
        ))),
        Err(error) => Err(Missing::Absent(format!("cannot read {shown}: {error}"))),
    }
}

/// A pattern for those files of a folder that have the extension of its first.
fn pattern_for(folder: &Path) -> PathBuf {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let first = paths.filter(|path| path.is_file() && path.extension().is_some()).min();
    folder.join("*").with_extension(first.as_deref().and_then(Path::extension).unwrap_or_default())
}

/// A copy of all of standard input, which is made once and vanishes with the process.
fn standard_input() -> Result<RawFile, String> {
    static COPY: OnceLock<io::Result<File>> = OnceLock::new();
    if io::stdin().is_terminal() {
        return Err(
            "`-` stands for standard input, and that is a terminal; pipe the events in".into()
        );
    }
    let copy = COPY.get_or_init(|| {
        let mut copy = ScratchFile::new()?;
        io::copy(&mut io::stdin().lock(), &mut copy)?;
        copy.into_file()
    });
    let copy = copy.as_ref().map_err(|error| format!("cannot keep standard input: {error}"))?;
    let path = PathBuf::from(format!("/dev/fd/{}", copy.as_raw_fd()));
    Ok(RawFile { name: "standard input".into(), ..RawFile::at(&path) })
}

fn inline(key: &Node, setting: &Setting<'_>) -> Parsed<RawFile> {
    let (before, rest) = setting.text.split_at(key.offset);
    // TOML drops a line end that comes straight after the opening quotes.
    let opening = rest.lines().next().and_then(|line| line.split_once('='));
    let starts_below = opening.is_some_and(|(_, value)| matches!(value.trim(), "'''" | "\"\"\""));
    let lines_before = before.matches('\n').count() as u64 + u64::from(starts_below);
    Ok(RawFile {
        name: setting.origin.to_string(),
        location: Location::Inline { bytes: key.text()?.as_bytes().into(), lines_before },
        encoding: None,
    })
}
