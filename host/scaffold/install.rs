//! Installs an outside engine: writes out as much of this repository as `adapters/build` needs, runs
//! that, and keeps what it built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use include_dir::include_dir;

use super::embedded::{CONTRACT, JVM_KIT, PYTHON_KIT, SDK, TEMPLATES, Tree};
use crate::engine::{ENTRY_FILE, Installable};

/// Folders are named one by one, since builds in a checkout leave their output beside them.
fn sources() -> Tree {
    let mut tree = Tree::default();
    tree.add_folder("wit/0.2.0", &CONTRACT);
    tree.add_folder("engines/sdk", &SDK);
    tree.add_folder("templates", &TEMPLATES);
    tree.add_folder("adapters/jvm-kit", &JVM_KIT);
    tree.add_folder("adapters/python-kit", &PYTHON_KIT);
    for (place, folder) in [
        ("adapters/a-tree", include_dir!("$CARGO_MANIFEST_DIR/adapters/a-tree")),
        ("adapters/drools", include_dir!("$CARGO_MANIFEST_DIR/adapters/drools")),
        ("adapters/duckdb", include_dir!("$CARGO_MANIFEST_DIR/adapters/duckdb")),
        ("adapters/esper", include_dir!("$CARGO_MANIFEST_DIR/adapters/esper")),
        ("adapters/flink", include_dir!("$CARGO_MANIFEST_DIR/adapters/flink")),
        ("adapters/flink-common", include_dir!("$CARGO_MANIFEST_DIR/adapters/flink-common")),
        ("adapters/flink-sql", include_dir!("$CARGO_MANIFEST_DIR/adapters/flink-sql")),
        ("adapters/siddhi", include_dir!("$CARGO_MANIFEST_DIR/adapters/siddhi")),
        ("adapters/sqlite", include_dir!("$CARGO_MANIFEST_DIR/adapters/sqlite")),
        ("adapters/varpulis", include_dir!("$CARGO_MANIFEST_DIR/adapters/varpulis")),
    ] {
        tree.add_folder(place, &folder);
    }
    macro_rules! add_files {
        ($($path:literal),*) => { $(tree.add_file($path, include_str!(concat!("../../", $path)));)* };
    }
    add_files!("adapters/build", "adapters/pom.xml", "adapters/toolchain.sh");
    tree
}

/// Gives the engine's folder. One that was installed before stays until the new one is whole.
///
/// # Errors
/// If the data folder cannot be written, or the build fails. The build says why on standard error.
pub fn install(engine: Installable) -> Result<PathBuf> {
    let folder = engine.folder()?;
    let parent = folder.parent().expect("an engine's folder is in the data folder");
    let cannot_write =
        || format!("cannot write in {}; CEPBENCH_DATA names another place", parent.display());
    fs::create_dir_all(parent).with_context(cannot_write)?;
    let lock = fs::File::create(parent.join(format!(".{}.lock", engine.name)))
        .with_context(cannot_write)?;
    ensure!(
        lock.try_lock().is_ok(),
        "another cepbench is installing `{}`; wait for it",
        engine.name
    );

    // Beside the engine's folder, so that a rename can put the result in place. Its name is fixed,
    // so that the next attempt clears away what an interrupted one left.
    let work = parent.join(format!(".{}.build", engine.name));
    if work.exists() {
        fs::remove_dir_all(&work).with_context(cannot_write)?;
    }
    let outcome = build(engine, &work).and_then(|built| {
        if folder.exists() {
            fs::rename(&folder, work.join("replaced")).with_context(cannot_write)?;
        }
        fs::rename(built, &folder).with_context(cannot_write)
    });
    let _ = fs::remove_dir_all(&work);
    outcome.map(|()| folder)
}

/// Gives a folder with the engine and its entry.
fn build(engine: Installable, work: &Path) -> Result<PathBuf> {
    let name = engine.name;
    sources().write(work)?;
    let status = Command::new("bash")
        .arg(work.join("adapters/build"))
        .arg(name)
        .env("CEPBENCH_INSTALLING", "1")
        .stdin(Stdio::null())
        .status()
        .context(
            "cannot start bash, which the build needs; on Debian, run `apt-get install bash`",
        )?;
    ensure!(status.success(), "`{name}` is not installed: its build failed, and says why above");

    let built = work.join("adapters/built").join(name);
    if engine.entry().command.is_empty() {
        let component = format!("{name}.wasm");
        fs::create_dir(&built)?;
        fs::rename(built.with_file_name(&component), built.join(&component))?;
        fs::write(built.join(ENTRY_FILE), engine.entry_text)?;
    }
    Ok(built)
}
