//! A static site over many result sets. Every page is made from their data: none of theirs is copied.

mod board;
mod field;
mod history;
mod index;
mod leaderboard;
mod output;
mod published;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::contents;
use super::subject::Subject;
use super::table::Entry;
use crate::record::ResultSet;
use field::Field;
use output::Output;
use published::{Published, hash_of, links};

/// What a site holds.
pub struct Site {
    pub sets: usize,
    /// Tables of runs that can be compared.
    pub boards: usize,
}

/// Writes a site into a folder that is new, is empty or holds an earlier one, which it replaces.
/// `source` is the address from which visitors can get cepbench.
///
/// # Errors
/// If a set is damaged or unfinished, the folder is another's, or a file cannot be written.
pub fn publish(folders: &[PathBuf], out: &Path, source: Option<&str>) -> Result<Site> {
    let mut output = Output::at(out)?;
    let sets: Vec<ResultSet> = folders.iter().map(|f| ResultSet::open(f)).collect::<Result<_>>()?;
    let mut published: Vec<Published> = Vec::new();
    let mut hashes = Vec::new();
    for set in &sets {
        let hash = hash_of(set)?;
        if !hashes.contains(&hash) {
            published.push(Published::new(set, &hash)?);
            hashes.push(hash);
        }
    }
    published.sort_by(|a, b| a.created().cmp(b.created()));

    let field = Field::of(&published);
    let pages = [
        ("index.html", index::page(&field, source)),
        ("leaderboard.html", leaderboard::page(&field)),
        ("history.html", history::page(&field)?),
    ];
    let of_sets = published.iter().flat_map(|set| [set.report_path(), set.archive_path()]);
    output.begin(of_sets.chain(pages.iter().map(|(name, _)| name.to_string())).collect())?;
    for set in &published {
        let mut links = links("../");
        links.push(Entry::from("Download this set").linked(format!("../{}", set.archive_path())));
        let subject = Subject {
            pens: field.pens.clone(),
            published_as: Some(&set.name),
            ..Subject::of(&set.analysis)
        };
        output.write(&set.report_path(), contents::page(&subject, links)?.html()?.as_bytes())?;
        let folder = set.analysis.set.folder().display();
        let archive = set.archive().with_context(|| format!("cannot pack {folder}"))?;
        output.write(&set.archive_path(), archive)?;
    }
    for (name, page) in pages {
        output.write(name, page.html()?.as_bytes())?;
    }
    output.finish()?;
    Ok(Site { sets: published.len(), boards: field.boards.len() })
}
