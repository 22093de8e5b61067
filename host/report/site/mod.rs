//! A static site over many result sets. Every page is made from their data: none of theirs is copied.

mod board;
mod history;
mod index;
mod leaderboard;
mod output;

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::figure::label;
use super::page::{Finding, Page, Section};
use super::table::Entry;
use super::{contents, figure};
use crate::analysis::Analysis;
use crate::files::{sha256, sha256_of_file};
use crate::record::ResultSet;
use crate::text::slug;
use board::Board;
use output::Output;

/// A result set as the site shows it.
struct Published<'a> {
    analysis: Analysis<'a>,
    /// Its folder's name.
    title: String,
    /// The title and a hash of its data, so that its addresses last and never collide.
    name: String,
    verdict: Finding,
    warnings: usize,
}

/// What a site holds.
pub struct Site {
    pub sets: usize,
    /// Tables of runs that can be compared.
    pub boards: usize,
}

/// Writes a site into a folder that is new, is empty or holds an earlier one, which it replaces.
///
/// # Errors
/// If a set is damaged or unfinished, the folder is another's, or a file cannot be written.
pub fn publish(folders: &[PathBuf], out: &Path) -> Result<Site> {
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

    let boards = Board::all(&published);
    let pages = [
        ("index.html", index::page(&published, &boards)),
        ("leaderboard.html", leaderboard::page(&published, &boards)),
        ("history.html", history::page(&published, &boards)?),
    ];
    let of_sets = published.iter().flat_map(|set| [set.report(), set.archive()]);
    output.begin(of_sets.chain(pages.iter().map(|(name, _)| name.to_string())).collect())?;
    for set in &published {
        let mut links = links("../");
        links.push(Entry::from("Download this set").linked(format!("../{}", set.archive())));
        let page = contents::page(&set.analysis, links)?;
        output.write(&set.report(), page.html()?.as_bytes())?;
        let archive = archive(set.analysis.set, &set.name);
        let folder = set.analysis.set.folder().display();
        output.write(&set.archive(), archive.with_context(|| format!("cannot pack {folder}"))?)?;
    }
    for (name, page) in pages {
        output.write(name, page.html()?.as_bytes())?;
    }
    output.finish()?;
    Ok(Site { sets: published.len(), boards: boards.len() })
}

/// Of all its data.
fn hash_of(set: &ResultSet) -> Result<String> {
    ensure!(
        set.is_sealed(),
        "{} is unfinished, so nobody could check it; finish it with `run --resume`",
        set.folder().display()
    );
    let files = set.data_files()?.into_iter();
    let hashes = files.map(|name| sha256_of_file(&set.folder().join(name)));
    Ok(sha256(hashes.collect::<Result<String>>()?))
}

impl<'a> Published<'a> {
    fn new(set: &'a ResultSet, hash: &str) -> Result<Published<'a>> {
        let folder = set.folder().canonicalize()?;
        let title = label(&folder.file_name().unwrap_or_default().to_string_lossy());
        // An unpacked download has the hash in its name already, and keeps its address.
        let suffix = format!("-{}", figure::short_hash(hash));
        let name = slug(title.strip_suffix(&suffix).unwrap_or(&title)) + &suffix;
        let analysis = Analysis::of(set)?;
        let (verdict, warnings) = (contents::verdict(&analysis)?, analysis.warnings()?.len());
        Ok(Published { analysis, title, name, verdict, warnings })
    }

    fn created(&self) -> &str {
        &self.analysis.set.manifest.created
    }

    fn report(&self) -> String {
        format!("sets/{}.html", self.name)
    }

    fn archive(&self) -> String {
        format!("downloads/{}.tar.gz", self.name)
    }

    /// To its report, with any reason for doubt.
    fn link(&self) -> Entry {
        let link = Entry::from(&self.title).linked(self.report());
        if self.warnings > 0 {
            link.beside(figure::counted(self.warnings, "warning"))
        } else {
            link
        }
    }
}

/// The set's data in one folder, with no owner or time, so that the same set gives the same bytes.
fn archive(set: &ResultSet, name: &str) -> Result<File> {
    let mut tar = tar::Builder::new(GzEncoder::new(tempfile::tempfile()?, Compression::default()));
    for path in set.data_files()? {
        let file = File::open(set.folder().join(&path))?;
        let mut header = tar::Header::new_gnu();
        header.set_size(file.metadata()?.len());
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(&mut header, Path::new(name).join(path), file)?;
    }
    let mut file = tar.into_inner()?.finish()?;
    file.rewind()?;
    Ok(file)
}

fn links(to_root: &str) -> Vec<Entry> {
    let pages = [("Overview", "index"), ("Leaderboard", "leaderboard"), ("History", "history")];
    pages.map(|(text, page)| Entry::from(text).linked(format!("{to_root}{page}.html"))).into()
}

fn site_page(title: &str, sets: &[Published], sections: Vec<Section>) -> Page {
    let newest = sets.last().map_or(String::new(), |set| figure::day(set.created()));
    let byline =
        format!("{} · the newest from {newest}", figure::counted(sets.len(), "result set"));
    Page { title: title.to_string(), byline, links: links(""), verdict: None, sections }
}
