//! Unfolds suites into their workloads.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use super::catalog::{find, is_suite};
use super::definition::{Definition, path_params};
use super::limits;
use crate::document::{Node, Parsed};

pub const KEYS: [&str; 2] = ["description", "entry"];
pub const ENTRY_KEYS: [&str; 4] = ["workload", "name", "set", "sweep"];

/// A workload to run, once for each combination of the swept params.
#[derive(Clone, Debug)]
pub struct Selection {
    pub definition: Definition,
    pub sweep: Vec<(String, Vec<String>)>,
}

/// The workloads that a path or a built-in name stands for: one, or those of a suite.
///
/// # Errors
/// If nothing has that name, a file cannot be read or is not TOML, or a suite is unsound.
pub fn select(name_or_path: &str) -> Result<Vec<Selection>> {
    unfold(find(name_or_path, Some(Path::new("")))?, &mut Vec::new(), &mut 0)
}

/// As [`select`], where a suite will not do.
pub fn select_one(name: &str) -> Result<Definition> {
    let mut selections = select(name)?;
    let names: IndexSet<&str> = selections.iter().map(|s| &*s.definition.origin).collect();
    ensure!(
        selections.len() == 1 && selections[0].sweep.is_empty(),
        "{name} is a suite; name one of its workloads: {}",
        Vec::from_iter(names).join(", ")
    );
    Ok(selections.remove(0).definition)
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
    root.allow(&KEYS).map_err(locate)?;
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
    entry.allow(&ENTRY_KEYS)?;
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
        // A path in a suite counts from the suite's folder, and not from the workload's.
        let value = |param: &Node, text: String| {
            let is_path = paths.iter().any(|(_, name)| *name == *param.key);
            if is_path { folder.join(text).display().to_string() } else { text }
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
