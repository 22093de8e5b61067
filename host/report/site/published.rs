//! A result set as the site shows it.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::analysis::{Analysis, Cell};
use crate::files::{ScratchFile, sha256, sha256_of_file};
use crate::record::ResultSet;
use crate::report::contents::queries::{ByScenario, Queries};
use crate::report::entries;
use crate::report::figure::{self, label};
use crate::report::page::{Page, Section};
use crate::report::table::Entry;
use crate::text::slug;

pub(super) struct Published<'a> {
    pub analysis: Analysis<'a>,
    pub queries: ByScenario,
    /// Its folder's name.
    title: String,
    /// The title and a hash of its data, so that its addresses last and never collide.
    pub name: String,
    pub warnings: usize,
}

/// The hash of all of a set's data.
pub(super) fn hash_of(set: &ResultSet) -> Result<String> {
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
    pub fn new(set: &'a ResultSet, hash: &str) -> Result<Published<'a>> {
        let folder = set.folder().canonicalize()?;
        let title = label(&folder.file_name().unwrap_or_default().to_string_lossy());
        // An unpacked download has the hash in its name already, and keeps its address.
        let suffix = format!("-{}", figure::short_hash(hash));
        let name = slug(title.strip_suffix(&suffix).unwrap_or(&title)) + &suffix;
        let analysis = Analysis::of(set)?;
        let (queries, warnings) =
            (Queries::of_each_scenario(&analysis)?, analysis.warnings()?.len());
        Ok(Published { analysis, queries, title, name, warnings })
    }

    pub fn created(&self) -> &str {
        &self.analysis.set.manifest.created
    }

    pub fn report_path(&self) -> String {
        format!("sets/{}.html", self.name)
    }

    pub fn archive_path(&self) -> String {
        format!("downloads/{}.tar.gz", self.name)
    }

    /// A link to its report, with any reason for doubt.
    pub fn link(&self) -> Entry {
        let link = Entry::from(&self.title).linked(self.report_path());
        if self.warnings > 0 {
            link.beside(figure::counted(self.warnings, "warning"))
        } else {
            link
        }
    }

    /// As [`Published::link`], but to the scenario of one of its cells.
    pub fn link_to(&self, cell: &Cell) -> Entry {
        let anchor = entries::anchor(cell.scenario_index);
        self.link().linked(format!("{}#{anchor}", self.report_path()))
    }

    /// Its data in one folder, with no owner or time, so that the same set gives the same bytes.
    pub fn archive(&self) -> Result<File> {
        let set = self.analysis.set;
        let mut tar =
            tar::Builder::new(GzEncoder::new(ScratchFile::new()?, Compression::default()));
        for path in set.data_files()? {
            let file = File::open(set.folder().join(&path))?;
            let mut header = tar::Header::new_gnu();
            header.set_size(file.metadata()?.len());
            header.set_mode(0o644);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, Path::new(&self.name).join(path), file)?;
        }
        Ok(tar.into_inner()?.finish()?.into_file()?)
    }
}

/// The links that head every page of the site.
pub(super) fn links(to_root: &str) -> Vec<Entry> {
    let pages = [("Overview", "index"), ("Leaderboard", "leaderboard"), ("History", "history")];
    pages.map(|(text, page)| Entry::from(text).linked(format!("{to_root}{page}.html"))).into()
}

/// A page about all the sets, which are from the oldest.
pub(super) fn site_page(title: &str, sets: &[Published], sections: Vec<Section>) -> Page {
    let newest = sets.last().map_or(String::new(), |set| figure::day(set.created()));
    let byline =
        format!("{} · the newest from {newest}", figure::counted(sets.len(), "result set"));
    Page { title: title.into(), byline, links: links(""), verdict: None, sections, chooser: None }
}

/// An id that depends only on what it names, so that links to it outlast the next publication.
pub(super) fn lasting_id(title: &str, identity: &str) -> String {
    format!("{}-{}", slug(title), &sha256(identity)[..8])
}
