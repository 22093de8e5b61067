//! Writes a new engine project: a template, with its own copy of the contract and of the pages
//! that the contract cites.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::embedded::{CONTRACT, JVM_KIT, PYTHON_KIT, SDK, Tree, subfolder};
use super::manual::add_pages;

/// What the templates call the engine.
const PLACEHOLDER: &str = "my-engine";
const MOST_NAME_CHARS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    C,
    Java,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Template {
    Rust,
    Python,
    C,
    Java,
    PythonProgram,
}

impl Template {
    fn choose(language: Language, is_program: bool) -> Result<Template> {
        Ok(match (language, is_program) {
            (Language::Java, _) => Template::Java,
            (Language::Python, true) => Template::PythonProgram,
            (Language::Rust, false) => Template::Rust,
            (Language::Python, false) => Template::Python,
            (Language::C, false) => Template::C,
            (_, true) => {
                bail!("there are templates of programs only for `--lang java` and `--lang python`")
            }
        })
    }

    fn is_program(self) -> bool {
        matches!(self, Template::Java | Template::PythonProgram)
    }

    fn files(self) -> Tree {
        let mut tree = Tree::default();
        tree.add_folder("wit/0.2.0", &CONTRACT);
        add_pages(&mut tree, self.is_program());
        // The language's README goes on where the common one ends.
        if self.is_program() {
            tree.add_template("common-program");
        } else {
            tree.add_template("common");
        }
        match self {
            Template::Rust => {
                tree.add_template("rust");
                tree.add_folder("vendor/cepbench-sdk", &SDK);
            }
            Template::Python => tree.add_template("python"),
            Template::C => tree.add_template("c"),
            Template::Java => {
                tree.add_template("java");
                tree.add_folder("src", subfolder(&JVM_KIT, "src"));
            }
            Template::PythonProgram => {
                tree.add_template("python-program");
                tree.add_folder("cepbench_kit", subfolder(&PYTHON_KIT, "cepbench_kit"));
            }
        }
        tree
    }
}

/// Writes a project into `folder`, after which the engine is named. Gives the argument that names
/// the engine, from within that folder, once it is built.
///
/// # Errors
/// If there is no such template, or the folder is not empty or cannot be written.
pub fn create(folder: &Path, language: Language, is_program: bool) -> Result<String> {
    let template = Template::choose(language, is_program)?;
    let shown = folder.display();
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(Some(_)) => bail!("{shown} is not empty; name a new or empty folder"),
        Err(error) if error.kind() != ErrorKind::NotFound => {
            bail!("cannot use {shown} ({error}); name a new or empty folder")
        }
        _ => {}
    }
    let whole_path = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let whole_path = whole_path.with_context(|| format!("cannot make the folder {shown}"))?;
    let name = engine_name(&whole_path.file_name().unwrap_or_default().to_string_lossy());
    let mut files = template.files();
    files.replace(PLACEHOLDER, &name);
    files.write(folder)?;
    Ok(if template.is_program() { format!("exec:out/{name}") } else { format!("{name}.wasm") })
}

/// The name goes into source code and shell scripts, so it keeps only what needs no quoting.
fn engine_name(folder_name: &str) -> String {
    let words = folder_name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(MOST_NAME_CHARS);
    if name.is_empty() { PLACEHOLDER.to_string() } else { name }
}
