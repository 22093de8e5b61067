//! A workload before it is loaded: its text, and the params that it takes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::template::{is_template, mentions_a_draw};
use crate::document::{self, Fault, Kind, Node, Parsed};
use crate::text::{excerpt, suggest};

pub const DEFAULT_SEED: i64 = 1;

pub type Params = IndexMap<String, String>;

/// All that a worker process or a result set needs to load a workload again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    /// A built-in name such as `cepben/filter`, or a file's stem.
    pub name: String,
    /// How errors name it: the path as typed, or the built-in name.
    pub origin: String,
    pub text: String,
    /// What `file` keys are relative to. A path that comes from `set` is relative to the current
    /// folder instead.
    pub base_dir: PathBuf,
    /// Overrides of `[params]`.
    pub set: Params,
    /// Where present, each `file` as written is looked up here, and no other file is ever opened.
    pub files: Option<BTreeMap<String, PathBuf>>,
    /// For a `file` as written, the encoding that it has where its source names none.
    #[serde(default)]
    pub encodings: BTreeMap<String, String>,
    /// Whether a result set of format 1 stored it. Its events are then those that were measured:
    /// numbers in JSON are rounded to floats, and any step back in a repeated hour enters the second.
    #[serde(default)]
    pub reads_as_format_1: bool,
}

impl Definition {
    /// A workload that no file holds.
    pub fn from_text(name: &str, text: &str) -> Definition {
        Definition {
            name: name.to_string(),
            origin: name.to_string(),
            text: text.to_string(),
            base_dir: PathBuf::new(),
            set: Params::new(),
            files: None,
            encodings: BTreeMap::new(),
            reads_as_format_1: false,
        }
    }

    /// The params that `set` may name.
    ///
    /// # Errors
    /// If the text is not TOML, or `[params]` holds more than plain values.
    pub fn param_names(&self) -> Result<Vec<String>> {
        let defaults = defaults(&self.parse()?).map_err(|fault| self.locate(fault))?;
        Ok(defaults.iter().map(|param| param.key.to_string()).collect())
    }

    /// The folders that the text names for `file` keys, whether or not they are in effect.
    ///
    /// # Errors
    /// If the text is not TOML.
    pub fn written_folders(&self) -> Result<Vec<PathBuf>> {
        let root = self.parse()?;
        let folder_of = |file: &str| {
            let plain = file.split('{').next().unwrap_or(file);
            PathBuf::from(plain.rsplit_once('/').map_or("", |(folder, _)| folder))
        };
        let mut folders = Vec::new();
        for file in file_keys(&root).filter_map(|file| file.text().ok()) {
            folders.push(folder_of(&file));
            let Some((name, rest)) = leading_param(&file) else { continue };
            let values =
                ["params", "choices", "let"].map(|table| root.get(table)?.get(name)?.texts().ok());
            let values = values.into_iter().flatten().flatten();
            folders.extend(
                values.map(|value| folder_of(&format!("{value}{}", &rest[..rest.len().min(1)]))),
            );
        }
        Ok(folders)
    }

    pub(super) fn parse(&self) -> Result<Node> {
        document::parse(&self.text).map_err(|fault| self.locate(fault))
    }

    pub(super) fn locate(&self, fault: Fault) -> anyhow::Error {
        fault.locate(&self.origin, &self.text)
    }

    /// The params in effect. An override must be of its default's kind: number, bool or text.
    pub(super) fn params(&self, root: &Node) -> Result<Vec<Node>> {
        let mut params = defaults(root).map_err(|fault| self.locate(fault))?;
        for (name, text) in &self.set {
            let Some(param) = params.iter_mut().find(|param| *param.key == **name) else {
                let remedy = suggest(name, params.iter().map(|param| &*param.key));
                bail!("{} has no param `{}`; {remedy}", self.origin, excerpt(name, 60));
            };
            let (kind, wanted) = match param.kind {
                Kind::Int(_) => (document::parse_number(text), "a number"),
                // As an int it would turn a query's `x / {{ param }}` into a division of ints.
                Kind::Float(_) => (document::parse_float(text).map(Kind::Float), "a number"),
                Kind::Bool(_) => (text.parse().ok().map(Kind::Bool), "true or false"),
                _ => (Some(Kind::Text(text.clone())), "text"),
            };
            let Some(kind) = kind else {
                let found = excerpt(text, 60);
                bail!("the param `{name}` of {} takes {wanted}, not `{found}`", self.origin);
            };
            param.kind = kind;
        }
        let choices = root.read("choices", Node::entries).map_err(|fault| self.locate(fault))?;
        for choices in choices.unwrap_or_default() {
            check_choice(choices, &params).map_err(|fault| self.locate(fault))?;
        }
        Ok(params)
    }
}

/// Insists that a param has one of the values that `[choices]` lists for it.
fn check_choice(choices: &Node, params: &[Node]) -> Parsed<()> {
    let Some(param) = params.iter().find(|param| param.key == choices.key) else {
        return Err(choices.unknown("param", &choices.key, params.iter().map(|param| &*param.key)));
    };
    let (value, allowed) = (param.text()?, choices.texts()?);
    if !allowed.contains(&value) {
        let what = format!("value for the param `{}`:", param.key);
        return Err(choices.unknown(&what, &value, allowed.iter().map(String::as_str)));
    }
    Ok(())
}

fn defaults(root: &Node) -> Parsed<Vec<Node>> {
    let mut params = root.read("params", Node::entries)?.unwrap_or_default().to_vec();
    for param in &params {
        if matches!(param.kind, Kind::List(_) | Kind::Table(_)) {
            return Err(param.fault(format!(
                "the param `{}` must be a single value; put lists and tables under [let], \
                 and try several values with --sweep",
                param.key
            )));
        }
    }
    if params.iter().all(|param| &*param.key != "seed") && is_random(root, false) {
        params.push(Node { key: "seed".into(), offset: 0, kind: Kind::Int(DEFAULT_SEED) });
    }
    Ok(params)
}

/// Whether anything may be drawn. `in_source` is for values within a `[[source]]`.
fn is_random(node: &Node, in_source: bool) -> bool {
    let in_source = in_source || &*node.key == "source";
    let is_drawing_key = matches!(&*node.key, "fields" | "mix" | "delay" | "random");
    match &node.kind {
        _ if in_source && is_drawing_key => true,
        // A template that gives whole phases may give them such keys.
        Kind::Text(text) if is_template(text) => &*node.key == "phase" || mentions_a_draw(text),
        Kind::List(within) | Kind::Table(within) => {
            within.iter().any(|each| is_random(each, in_source))
        }
        _ => false,
    }
}

/// Each `file` key that is a param, or starts with one as its folder: its offset, and that param.
pub(super) fn path_params(root: &Node) -> Vec<(usize, String)> {
    let param = |file: &Node| Some((file.offset, leading_param(&file.text().ok()?)?.0.into()));
    file_keys(root).filter_map(param).collect()
}

fn file_keys(root: &Node) -> impl Iterator<Item = &Node> {
    let sources = root.list("source").iter();
    let tables = sources.flat_map(|source| source.list("phase").iter().chain([source]));
    tables.flat_map(|table| table.list("file"))
}

/// The param that a path starts with, and the rest of the path.
fn leading_param(path: &str) -> Option<(&str, &str)> {
    let (name, rest) = path.strip_prefix("{{")?.split_once("}}")?;
    (rest.is_empty() || rest.starts_with('/')).then_some((name.trim(), rest))
}
