//! Reads the fenced blocks and the links of a page.

use std::fs;
use std::path::Path;

pub struct Block<'a> {
    /// What follows the opening backticks.
    pub info: &'a str,
    pub text: &'a str,
}

pub fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    page.split("```").skip(1).step_by(2).map(|block| {
        let (info, text) = block.split_once('\n').unwrap_or((block, ""));
        Block { info, text }
    })
}

/// Asserts that each link to a file or a heading leads there, and returns how many there are.
pub fn check_links(page: &Path) -> usize {
    let text = fs::read_to_string(page).unwrap();
    let prose: String = text.split("```").step_by(2).collect();
    let targets = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let mut links = 0;
    for target in targets.filter(|target| !target.contains("://")) {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        let path = if file.is_empty() { page.into() } else { page.with_file_name(file) };
        assert!(path.exists(), "{}: {target}", page.display());
        let is_there = anchor.is_empty() || anchors(&path).iter().any(|each| each == anchor);
        assert!(is_there, "{}: {target}", page.display());
        links += 1;
    }
    links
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
