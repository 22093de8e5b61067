//! The source files that the program carries, and writing them out.
//!
//! A template's file is named as it will be, except that `dot.` at the start of a name stands for
//! `.`, and `.in` at its end is dropped. So git and Cargo take none of them for their own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};

pub(super) static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
pub(super) static CONTRACT: Dir = include_dir!("$CARGO_MANIFEST_DIR/wit/0.2.0");
pub(super) static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/engines/sdk");
pub(super) static JVM_KIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/adapters/jvm-kit");
pub(super) static PYTHON_KIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/adapters/python-kit");

/// Text files by their relative paths.
#[derive(Default)]
pub(super) struct Tree(BTreeMap<PathBuf, String>);

impl Tree {
    /// If the tree has such a file already, the text goes on at its end.
    pub fn add_file(&mut self, path: impl Into<PathBuf>, text: &str) {
        self.0.entry(path.into()).or_default().push_str(text);
    }

    /// Adds all that the folder holds under `place`, with the names that it has in the repository.
    pub fn add_folder(&mut self, place: &str, folder: &Dir) {
        self.add_renamed(place, folder, Path::to_path_buf);
    }

    /// Adds a template's files under the names that they are to have.
    pub fn add_template(&mut self, name: &str) {
        self.add_renamed("", subfolder(&TEMPLATES, name), real_path);
    }

    fn add_renamed(&mut self, place: &str, folder: &Dir, rename: fn(&Path) -> PathBuf) {
        for file in files_in(folder) {
            let within = file.path().strip_prefix(folder.path()).unwrap_or(file.path());
            let text = String::from_utf8_lossy(file.contents());
            self.add_file(Path::new(place).join(rename(within)), &text);
        }
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        self.0.values_mut().for_each(|text| *text = text.replace(old, new));
    }

    /// Overwrites nothing. Scripts become executable.
    pub fn write(&self, folder: &Path) -> Result<()> {
        for (path, text) in &self.0 {
            let path = folder.join(path);
            write_new(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

pub(super) fn subfolder(folder: &'static Dir, path: &str) -> &'static Dir<'static> {
    folder.get_dir(path).expect("the folder is embedded")
}

/// Leaves out what editors, linters and Python leave behind.
fn files_in<'a>(folder: &'a Dir) -> Vec<&'a File<'a>> {
    let is_litter =
        |name: &OsStr| name.as_encoded_bytes().starts_with(b".") || name == "__pycache__";
    let all = folder.files().chain(folder.dirs().flat_map(files_in));
    all.filter(|file| !file.path().iter().any(is_litter)).collect()
}

fn real_path(template: &Path) -> PathBuf {
    let real_name = |name: &str| match name.strip_prefix("dot.") {
        Some(rest) => format!(".{rest}"),
        None => name.strip_suffix(".in").unwrap_or(name).to_string(),
    };
    template.iter().map(|name| real_name(&name.to_string_lossy())).collect()
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = if text.starts_with("#!/") { 0o777 } else { 0o666 };
    OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)?
        .write_all(text.as_bytes())
}
