//! Holds the host's imports to the order that docs/architecture.md draws.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use crate::support::repository;

/// A module's path below the crate's root, such as `["query", "parse"]`.
type Module = Vec<String>;

/// The source of each of the host's modules, without comments and tests.
fn sources() -> BTreeMap<Module, String> {
    let mut sources = BTreeMap::new();
    let mut waiting: Vec<(PathBuf, Module)> = vec![(repository("host"), Vec::new())];
    while let Some((folder, parent)) = waiting.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let mut module = parent.clone();
            if name != "mod" {
                module.push(name.to_string());
            }
            if name.ends_with("tests") || ["lib", "main"].contains(&name) {
                continue;
            } else if path.is_dir() {
                waiting.push((path, module));
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                sources.insert(module, code_of(&fs::read_to_string(path).unwrap()));
            }
        }
    }
    sources
}

fn code_of(text: &str) -> String {
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = product.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

/// Every path in the code, with the braces of a `use` spelled out.
fn paths(code: &str) -> Vec<Vec<String>> {
    let spaced = code.replace("::{", " <open> ").replace("::", "·").replace('}', " <close> ");
    let is_part = |c: char| c.is_alphanumeric() || "_·<>".contains(c);
    let mut prefixes: Vec<Vec<String>> = Vec::new();
    let mut paths: Vec<Vec<String>> = Vec::new();
    for word in spaced.split(|c| !is_part(c)).filter(|word| !word.is_empty()) {
        match word {
            "<open>" => prefixes.push(paths.pop().unwrap()),
            "<close>" => drop(prefixes.pop()),
            _ => {
                for part in word.split(['<', '>']) {
                    let mut path = prefixes.last().cloned().unwrap_or_default();
                    path.extend(part.split('·').map(String::from));
                    paths.push(path);
                }
            }
        }
    }
    paths
}

/// The host's modules, and what each imports.
struct Imports {
    sources: BTreeMap<Module, String>,
}

impl Imports {
    /// The modules whose items this one uses. Only handing an item on with `pub use` is no use of it.
    fn of(&self, module: &Module) -> BTreeSet<Module> {
        let statements = self.sources[module].split_inclusive(';');
        let (handed_on, own): (Vec<&str>, Vec<&str>) = statements.partition(|it| is_pub_use(it));
        let own = own.into_iter().filter(|statement| !is_declaration(statement));
        let mut used = paths(&own.collect::<String>());
        let names: BTreeSet<String> = used.iter().map(|path| path[0].clone()).collect();
        let handed_on = paths(&handed_on.concat()).into_iter();
        used.extend(handed_on.filter(|path| names.contains(path.last().unwrap())));
        let homes = used.iter().filter_map(|path| self.home(module, path));
        homes.filter(|home| home != module).collect()
    }

    /// The module that defines what a path names, if it is one of the host's.
    fn home(&self, from: &Module, path: &[String]) -> Option<Module> {
        if path.len() < 2 {
            return None;
        }
        let mut module = from.clone();
        for (place, step) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(step)].concat();
            match step.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.sources.contains_key(&child) => module = child,
                _ if place == 0 => return None,
                item => return Some(self.origin(&module, item).unwrap_or(module)),
            }
        }
        Some(module)
    }

    /// Where a module got an item that it hands on.
    fn origin(&self, module: &Module, item: &str) -> Option<Module> {
        let statements = self.sources.get(module)?.split_inclusive(';');
        let handed_on: String = statements.filter(|statement| is_pub_use(statement)).collect();
        let path = paths(&handed_on).into_iter().find(|path| path.last().unwrap() == item)?;
        self.home(module, &path)
    }
}

fn is_declaration(statement: &str) -> bool {
    statement.split_whitespace().rev().nth(1) == Some("mod")
}

fn is_pub_use(statement: &str) -> bool {
    statement.lines().any(|line| line.starts_with("pub") && line.contains(" use "))
}

/// The layers that each layer imports.
fn imports_by_layer() -> BTreeMap<String, BTreeSet<String>> {
    let mut layers: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (module, code) in sources() {
        let absolute = paths(&code).into_iter().filter(|path| path[0] == "crate" && path.len() > 1);
        layers.entry(module[0].clone()).or_default().extend(absolute.map(|path| path[1].clone()));
    }
    layers
}

#[test]
fn a_layer_imports_only_those_that_lib_rs_lists_before_it() {
    let lib = fs::read_to_string(repository("host").join("lib.rs")).unwrap();
    let declared = lib.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let order: Vec<&str> = declared.collect();
    let layers = imports_by_layer();
    assert!(layers["cli"].contains("campaign"), "the imports were not found: {layers:?}");
    for (layer, imported) in layers {
        let place = order.iter().position(|each| *each == layer).unwrap();
        for other in imported {
            assert!(order[..=place].contains(&other.as_str()), "`{layer}` imports `{other}`");
        }
    }
}

#[test]
fn stored_results_are_read_without_the_runtime_or_the_timed_loop() {
    let layers = imports_by_layer();
    for layer in ["format", "record", "analysis"] {
        for runtime in ["engine", "drive", "verify", "worker"] {
            assert!(!layers[layer].contains(runtime), "`{layer}` imports `{runtime}`");
        }
    }
}

/// For each folder, which of its files and folders imports which. `mod.rs` is called `mod`.
fn imports_by_folder(imports: &Imports) -> BTreeMap<Module, BTreeSet<(String, String)>> {
    let mut folders: BTreeMap<Module, BTreeSet<(String, String)>> = BTreeMap::new();
    for from in imports.sources.keys() {
        for to in imports.of(from) {
            let depth = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let member = |module: &Module| module.get(depth).cloned().unwrap_or("mod".into());
            folders.entry(from[..depth].to_vec()).or_default().insert((member(from), member(&to)));
        }
    }
    folders
}

/// The imports that lie on a circle, or between two.
fn on_circles(mut edges: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.1 == *from) && before.iter().any(|edge| edge.0 == *to)
        });
        if edges == before {
            return edges;
        }
    }
}

#[test]
fn no_folder_has_a_circle_of_imports() {
    let mut circles = Vec::new();
    for (folder, edges) in imports_by_folder(&Imports { sources: sources() }) {
        let edges = on_circles(edges).into_iter().map(|(from, to)| format!("{from} -> {to}"));
        let edges: Vec<String> = edges.collect();
        if !edges.is_empty() {
            circles.push(format!("host/{}: {}", folder.join("/"), edges.join(", ")));
        }
    }
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}

#[test]
fn a_circle_through_a_parent_is_found() {
    let source = |module: &[&str], code: &str| {
        (module.iter().map(|name| name.to_string()).collect(), code.to_string())
    };
    let sources = BTreeMap::from([
        source(&["a"], "mod b;\nmod c;\npub use b::B;"),
        source(&["a", "b"], "use super::c::{C, D};"),
        source(&["a", "c"], "use super::B;"),
    ]);
    let edges = imports_by_folder(&Imports { sources }).into_values().next().unwrap();
    let circle = [("b".into(), "c".into()), ("c".into(), "b".into())];
    assert_eq!(on_circles(edges), BTreeSet::from(circle));
}
