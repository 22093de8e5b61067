//! Finds workloads by path or built-in name, and unfolds suites into their workloads.

use std::path::Path;

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};

use super::definition::{Definition, Params, path_params};
use super::document::{self, Node, Parsed};
use super::{file, limits};
use crate::text::{excerpt, nearest};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/workloads");

/// A workload to run, once for each combination of the swept params.
#[derive(Clone, Debug)]
pub struct Selection {
    pub definition: Definition,
    pub sweep: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub is_suite: bool,
}

/// The built-in workloads and suites, by name.
pub fn built_ins() -> Vec<Listing> {
    let list = |(name, text): (String, &str)| {
        let root = document::parse(text).ok()?;
        let description = root.get("description")?.text().ok()?;
        Some(Listing { name, description, is_suite: is_suite(&root) })
    };
    built_in_texts().into_iter().filter_map(list).collect()
}

fn built_in_texts() -> Vec<(String, &'static str)> {
    let folders = BUILT_IN.dirs().filter(|folder| folder.path() != Path::new("cases"));
    let mut texts: Vec<_> = (BUILT_IN.files().chain(folders.flat_map(Dir::files)))
        .filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".toml")?.replace('\\', "/");
            Some((name, file.contents_utf8()?))
        })
        .collect();
    texts.sort();
    texts
}

fn is_suite(root: &Node) -> bool {
    root.get("entry").is_some()
}

/// The workloads that a path or a built-in name stands for: one, or those of a suite.
///
/// # Errors
/// If nothing has that name, a file cannot be read or is not TOML, or a suite is unsound.
pub fn select(name_or_path: &str) -> Result<Vec<Selection>> {
    unfold(find(name_or_path, Some(Path::new("")))?, &mut Vec::new(), &mut 0)
}

/// A file in `folder`, or else a built-in.
fn find(name: &str, folder: Option<&Path>) -> Result<Definition> {
    let path = folder.map(|folder| folder.join(name));
    if let Some(path) = path.as_ref().filter(|path| path.exists() && !path.is_dir()) {
        return read(path);
    }
    let texts = built_in_texts();
    if let Some((name, text)) = texts.iter().find(|(known, _)| known == name) {
        return Ok(Definition::from_text(name, text));
    }
    let remedy = match nearest(name, texts.iter().map(|(name, _)| name.as_str())) {
        _ if path.is_some_and(|path| path.is_dir()) => "name a file in that folder".to_string(),
        Some(known) if !name.contains('.') => format!("did you mean `{known}`?"),
        _ => "check the path, or see `cepbench list`".to_string(),
    };
    bail!("`{}` is neither a file nor a built-in workload or suite; {remedy}", excerpt(name, 200))
}

fn read(path: &Path) -> Result<Definition> {
    let origin = path.display().to_string();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["csv", "tsv", "jsonl", "ndjson", "gz"].iter().any(|known| extension == *known) {
        bail!("{origin} holds events; make a workload for it with `cepbench init {origin}`");
    }
    Ok(Definition {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        text: file::read_text(path, limits::WORKLOAD_BYTES)?,
        origin,
        base_dir: path.parent().unwrap_or(Path::new("")).to_path_buf(),
        set: Params::new(),
        files: None,
    })
}

/// `within` holds the suites that are being unfolded, and `entries` counts all entries so far.
fn unfold(
    suite: Definition,
    within: &mut Vec<Definition>,
    entries: &mut usize,
) -> Result<Vec<Selection>> {
    let root = suite.parse()?;
    if !is_suite(&root) {
        return Ok(vec![Selection { definition: suite, sweep: Vec::new() }]);
    }
    let is_same = |outer: &Definition| outer.text == suite.text && outer.name == suite.name;
    if within.iter().any(is_same) || within.len() >= limits::NESTING {
        let path: Vec<&str> = within.iter().chain([&suite]).map(|each| &*each.origin).collect();
        bail!("suites list each other without end: {}; remove an entry", path.join(" -> "));
    }
    let locate = |fault| suite.locate(fault);
    root.allow(&["description", "entry"]).map_err(locate)?;
    let is_built_in = suite.origin == suite.name && !Path::new(&suite.origin).is_file();
    let folder = (!is_built_in).then_some(suite.base_dir.as_path());

    within.push(suite.clone());
    let mut selections: Vec<Selection> = Vec::new();
    for entry in root.list("entry") {
        *entries += 1;
        if *entries > limits::SUITE_ENTRIES {
            bail!("{} unfolds to over {} entries; split it", suite.origin, limits::SUITE_ENTRIES);
        }
        let mut members = unfold(find_entry(entry, folder).map_err(locate)?, within, entries)?;
        apply(entry, &suite.base_dir, &mut members).map_err(locate)?;
        for member in members {
            add(entry, member, &mut selections).map_err(locate)?;
        }
    }
    within.pop();
    if selections.is_empty() {
        bail!("the suite {} lists no workloads; add an [[entry]]", suite.origin);
    }
    Ok(selections)
}

fn find_entry(entry: &Node, folder: Option<&Path>) -> Parsed<Definition> {
    entry.allow(&["workload", "name", "set", "sweep"])?;
    let workload = entry
        .get("workload")
        .ok_or_else(|| entry.fault("an entry needs `workload`: a path or a built-in name"))?;
    find(&workload.text()?, folder).map_err(|error| workload.fault(format!("{error:#}")))
}

/// Gives an entry's name, and its `set` and `sweep` to those of its workloads that take them.
fn apply(entry: &Node, folder: &Path, members: &mut [Selection]) -> Parsed<()> {
    let table = |key| entry.read(key, Node::entries).map(Option::unwrap_or_default);
    let (set, sweep) = (table("set")?, table("sweep")?);
    let name = entry.read("name", Node::text)?;
    let is_alone = members.len() == 1;
    let mut known = Vec::new();
    for Selection { definition, sweep: swept } in members {
        let broken = |error| entry.fault(format!("{error:#}"));
        let params = definition.param_names().map_err(broken)?;
        let paths = path_params(&definition.parse().map_err(broken)?);
        let value = |param: &Node, text: String| match paths.iter().any(|(_, p)| *p == *param.key) {
            true => folder.join(text).display().to_string(),
            false => text,
        };
        let is_taken = |param: &&Node| params.iter().any(|name| *name == *param.key);
        for param in set.iter().filter(is_taken) {
            swept.retain(|(name, _)| *name != *param.key);
            definition.set.insert(param.key.to_string(), value(param, param.text()?));
        }
        for param in sweep.iter().filter(is_taken) {
            if param.items().is_empty() || set.iter().any(|other| other.key == param.key) {
                return Err(param.fault("a swept param needs values, and cannot be in `set` too"));
            }
            definition.set.shift_remove(&*param.key);
            swept.retain(|(name, _)| *name != *param.key);
            let values = param.texts()?.into_iter().map(|text| value(param, text));
            swept.push((param.key.to_string(), values.collect()));
        }
        match &name {
            Some(name) if is_alone => definition.name.clone_from(name),
            Some(name) => definition.name = format!("{name}/{}", definition.name),
            None => {}
        }
        known.extend(params);
    }
    match set.iter().chain(sweep).find(|param| known.iter().all(|name| *name != *param.key)) {
        Some(param) => Err(param.unknown("param", &param.key, known.iter().map(String::as_str))),
        None => Ok(()),
    }
}

fn add(entry: &Node, member: Selection, selections: &mut Vec<Selection>) -> Parsed<()> {
    let new = &member.definition;
    for Selection { definition: old, sweep } in selections.iter() {
        if old.name == new.name && (old.set != new.set || old.text != new.text) {
            return Err(entry.fault(format!(
                "an earlier entry is also called `{}`; give this one a `name` of its own",
                new.name
            )));
        }
        if old.name == new.name && *sweep == member.sweep {
            return Ok(());
        }
    }
    selections.push(member);
    Ok(())
}
