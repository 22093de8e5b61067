//! Where a source's events are: in a file, or in the workload itself.

use std::path::Path;

use super::lines::{Location, Text};
use crate::document::{Node, Parsed};
use crate::events::setting::Setting;

pub fn find_file(key: &Node, written: &str, setting: &Setting<'_>) -> Parsed<Text> {
    let param = setting.path_params.iter().find(|(offset, _)| *offset == key.offset);
    let param = param.map(|(_, name)| name);
    let path = match setting.stored_files {
        Some(files) => files.get(written).cloned().ok_or_else(|| {
            key.fault(format!("the file {written} is not among those stored with the workload"))
        })?,
        None if param.is_some_and(|name| setting.set_params.contains(&name.as_str())) => {
            written.into()
        }
        None => setting.base_dir.join(written),
    };
    check_rereadable(&path).map_err(|fault| match param {
        Some(name) => key.fault(format!("{fault}; give its path with --set {name}=PATH")),
        None => key.fault(format!("{fault}; `file` is a path from the workload's folder")),
    })?;
    Ok(Text::of_file(&path))
}

pub fn check_rereadable(path: &Path) -> Result<(), String> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(_) => Err(format!("{} must be a plain file, which can be read again", path.display())),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

pub fn inline(key: &Node, setting: &Setting<'_>) -> Parsed<Text> {
    let (before, rest) = setting.text.split_at(key.offset);
    // TOML drops a line end that comes straight after the opening quotes.
    let opening = rest.lines().next().and_then(|line| line.split_once('='));
    let starts_below = opening.is_some_and(|(_, value)| matches!(value.trim(), "'''" | "\"\"\""));
    let lines_before = before.matches('\n').count() as u64 + u64::from(starts_below);
    Ok(Text {
        name: setting.origin.to_string(),
        location: Location::Inline { bytes: key.text()?.as_bytes().into(), lines_before },
        encoding: None,
    })
}
