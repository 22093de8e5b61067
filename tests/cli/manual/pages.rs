//! The blocks of each page, by the rules in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use super::shell;
use crate::support::{Scratch, repository};

struct Block {
    /// What follows the opening backticks.
    info: String,
    text: String,
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([repository("README.md")]).collect()
}

fn blocks(page: &str) -> Vec<Block> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced
        .map(|block| {
            let (info, text) = block.split_once('\n').unwrap_or((block, ""));
            Block { info: info.to_string(), text: format!("{text}\n") }
        })
        .collect()
}

/// Returns how many calls of `cepbench` it ran.
fn follow(page: &Path) -> usize {
    let scratch = Scratch::new();
    let mut calls = 0;
    for Block { info, text } in blocks(&fs::read_to_string(page).unwrap()) {
        let place = format!("{}:\n{text}", page.display());
        if let Some((_, name)) = info.split_once(" title=") {
            scratch.write(name.trim_matches('"'), &text);
        } else if info == "console" {
            for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                let (line, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                let printed = shell(&scratch, &format!("exec 2>&1; {line}")).exits(0).stdout;
                assert_eq!(printed.trim_end(), shown.trim_end(), "{place}");
                calls += 1;
            }
        } else if info == "sh" {
            let output = shell(&scratch, &text);
            assert_eq!(output.status, 0, "{place}\n{}{}", output.stdout, output.stderr);
            calls += text.matches("cepbench ").count();
        }
    }
    calls
}

#[test]
fn the_commands_of_each_page_work_from_top_to_bottom() {
    // Each on a thread, so that one page's failure does not hide another's.
    let followed = pages().into_iter().map(|page| thread::spawn(move || follow(&page)).join());
    let calls: Vec<_> = followed.collect();
    let calls: usize = calls.into_iter().map(|calls| calls.expect("see above")).sum();
    assert!(calls >= 30, "only {calls} commands were found");
}

#[test]
fn every_link_leads_somewhere() {
    let mut links = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("\n```").step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(path.exists(), "{}: {target}", page.display());
            let is_there = anchor.is_empty() || anchors(&path).iter().any(|each| each == anchor);
            assert!(is_there, "{}: {target}", page.display());
            links += 1;
        }
    }
    assert!(links >= 50, "only {links} links were found");
}

/// Of the headings, as GitHub makes them.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchors = headings.map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
    });
    anchors.collect()
}
