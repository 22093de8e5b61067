//! The blocks of each page, by the rules in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use super::{files_in, shell};
use crate::markdown::{Block, blocks, check_links};
use crate::support::{Scratch, repository};

fn pages() -> Vec<PathBuf> {
    let readmes = ["README.md", "results/amedias/README.md"].map(repository).to_vec();
    [files_in("docs", ".md"), files_in("results", ".md"), readmes].concat()
}

/// Returns how many calls of `cepbench` it ran.
fn follow(page: &Path) -> usize {
    let scratch = Scratch::new();
    let mut calls = 0;
    for Block { info, text } in blocks(&fs::read_to_string(page).unwrap()) {
        let place = format!("{}:\n{text}", page.display());
        if let Some((_, name)) = info.split_once(" title=") {
            scratch.write(name.trim_matches('"'), text);
        } else if info == "console" {
            for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                let (line, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                let printed = shell(&scratch, &format!("exec 2>&1; {line}")).exits(0).stdout;
                assert_eq!(printed.trim_end(), shown.trim_end(), "{place}");
                calls += 1;
            }
        } else if info == "sh" {
            let output = shell(&scratch, text);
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
    let links: usize = pages().iter().map(|page| check_links(page)).sum();
    assert!(links >= 50, "only {links} links were found");
}
