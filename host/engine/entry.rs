//! Entries: the `engine.toml` that says what an outside engine is and how it starts, and the
//! folder in which such engines are installed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::format::Entry;

pub const ENTRY_FILE: &str = "engine.toml";

/// An engine that `cepbench install` can fetch and build.
#[derive(Clone, Copy)]
pub struct Installable {
    pub name: &'static str,
    pub entry_text: &'static str,
}

macro_rules! installable {
    ($($name:literal),*) => {
        &[$(Installable {
            name: $name,
            entry_text: include_str!(concat!("../../adapters/", $name, "/engine.toml")),
        }),*]
    };
}

impl Installable {
    pub const ALL: &[Installable] = installable!(
        "esper",
        "flink",
        "flink-sql",
        "siddhi",
        "drools",
        "duckdb",
        "sqlite",
        "varpulis",
        "a-tree"
    );

    pub fn named(name: &str) -> Option<Installable> {
        Installable::ALL.iter().copied().find(|each| each.name == name)
    }

    pub fn entry(self) -> Entry {
        toml::from_str(self.entry_text).expect("a test reads every entry")
    }

    /// Where it is, or will be, installed: under `$CEPBENCH_DATA`, or the user's data folder.
    ///
    /// # Errors
    /// If the user has no such folder.
    pub fn folder(self) -> Result<PathBuf> {
        let data = match std::env::var_os("CEPBENCH_DATA").filter(|path| !path.is_empty()) {
            Some(chosen) => std::path::absolute(chosen)?,
            None => dirs::data_dir()
                .context("you have no data folder; name one with the variable CEPBENCH_DATA")?
                .join("cepbench"),
        };
        Ok(data.join("engines").join(self.name))
    }

    pub fn is_installed(self) -> bool {
        self.folder().is_ok_and(|folder| folder.join(ENTRY_FILE).is_file())
    }
}

/// Reads the entry in a folder.
pub(super) fn read_entry(folder: &Path) -> Result<Entry> {
    let path = folder.join(ENTRY_FILE);
    let text = fs::read_to_string(&path).with_context(|| {
        format!("cannot read {}, which would say how the program starts", path.display())
    })?;
    toml::from_str(&text).with_context(|| format!("{} is not an engine's entry", path.display()))
}
