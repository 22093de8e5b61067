//! The pages of the manual that a new project gets, since an installed cepbench has none beside it.

use regex_lite::{Captures, Regex};

use super::embedded::Tree;

const QUERY_LANGUAGE: [(&str, &str); 3] = [
    ("queries.md", include_str!("../../docs/queries.md")),
    ("functions.md", include_str!("../../docs/functions.md")),
    ("row-patterns.md", include_str!("../../docs/row-patterns.md")),
];
const FOR_COMPONENTS: (&str, &str) = ("sandbox.md", include_str!("../../docs/sandbox.md"));
const FOR_PROGRAMS: (&str, &str) = ("native.md", include_str!("../../docs/native.md"));

/// Where a project has the contract, as seen from its pages.
const CONTRACT_FOLDER: &str = "../wit/0.2.0/";

pub(super) fn add_pages(tree: &mut Tree, is_program: bool) {
    let mut pages = QUERY_LANGUAGE.to_vec();
    pages.push(if is_program { FOR_PROGRAMS } else { FOR_COMPONENTS });
    let names: Vec<&str> = pages.iter().map(|(name, _)| *name).collect();
    for (name, text) in pages {
        tree.add_file(format!("docs/{name}"), &without_dead_links(text, &names));
    }
}

/// Turns each link to a file that the project lacks into words that say where the file is.
fn without_dead_links(page: &str, pages: &[&str]) -> String {
    let link = Regex::new(r"\[(?<text>[^\[\]]+)\]\((?<file>[\w./-]+)(#[\w-]+)?\)");
    let rewrite = |link: &Captures| {
        let (text, file) = (&link["text"], &link["file"]);
        if pages.contains(&file) || file.starts_with(CONTRACT_FOLDER) {
            return link[0].to_string();
        }
        let path = match file.strip_prefix("../") {
            Some(path) => path.to_string(),
            None => format!("docs/{file}"),
        };
        if text == path {
            return format!("cepbench's `{path}`");
        }
        format!("{text} (see cepbench's `{path}`)")
    };
    link.expect("the expression is valid").replace_all(page, rewrite).into_owned()
}
