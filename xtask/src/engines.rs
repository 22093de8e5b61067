//! Builds each workspace member that has `[package.metadata.cepbench]` into a component.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, MetadataCommand};

use crate::process::output_of;
use crate::toolchain::{TARGET, Toolchain};

struct Engine {
    package: String,
    /// The checked-in file, from the workspace's root.
    output: PathBuf,
}

/// Builds the engines named, or all. Gives false if `check` finds a file out of date.
pub fn build(names: &[String], check: bool) -> Result<bool> {
    let toolchain = Toolchain::find()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no parent")?;
    let metadata = MetadataCommand::new().current_dir(root).no_deps().exec()?;
    let target_dir = metadata.target_directory.as_std_path().join("engines");

    let engines = select(discover(&metadata)?, names)?;
    // The paths to remap exist only once the sources are unpacked.
    output_of(toolchain.cargo().current_dir(root).args(["fetch", "--quiet", "--target", TARGET]))?;
    let flags = compiler_flags(&toolchain, root)?.join("\x1f");

    let mut up_to_date = true;
    for Engine { package, output } in engines {
        // One at a time, so that no engine's bytes depend on the features that another asks for.
        output_of(
            (toolchain.cargo().current_dir(root).env("CARGO_ENCODED_RUSTFLAGS", &flags))
                .args(["rustc", "--quiet", "--lib", "--crate-type=cdylib", "--profile=engine"])
                .args(["--target", TARGET, "--package", &package, "--target-dir"])
                .arg(&target_dir),
        )?;
        let built = target_dir.join(format!("{TARGET}/engine/{}.wasm", package.replace('-', "_")));
        let built = fs::read(&built).with_context(|| format!("cannot read {}", built.display()))?;
        let (path, shown) = (root.join(&output), output.display());
        if fs::read(&path).is_ok_and(|old| old == built) {
            eprintln!("{shown} is up to date");
        } else if check {
            eprintln!("{shown} is out of date; run `cargo xtask engines {package}` and commit it");
            up_to_date = false;
        } else {
            fs::write(&path, &built).with_context(|| format!("cannot write {shown}"))?;
            eprintln!("wrote {shown} ({} bytes)", built.len());
        }
    }
    Ok(up_to_date)
}

fn discover(metadata: &Metadata) -> Result<Vec<Engine>> {
    let mut engines = Vec::new();
    for member in &metadata.packages {
        let Some(table) = member.metadata.get("cepbench") else { continue };
        let package = member.name.to_string();
        let output = table["output"].as_str().with_context(|| {
            format!(
                "[package.metadata.cepbench] of `{package}` needs a line such as \
                 output = \"engines/prebuilt/{package}.wasm\""
            )
        })?;
        engines.push(Engine { package, output: output.into() });
    }
    Ok(engines)
}

fn select(mut engines: Vec<Engine>, names: &[String]) -> Result<Vec<Engine>> {
    let known: Vec<&str> = engines.iter().map(|engine| engine.package.as_str()).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no engine `{name}`; the engines are {}", known.join(", "));
    }
    engines.retain(|engine| names.is_empty() || names.contains(&engine.package));
    Ok(engines)
}

fn compiler_flags(toolchain: &Toolchain, root: &Path) -> Result<Vec<String>> {
    let mut flags: Vec<String> = [
        "-Ctarget-feature=+simd128",
        // It comes with the compiler, and wraps the linked module as a component.
        "-Clinker=wasm-component-ld",
        "-Clinker-flavor=wasm-ld",
    ]
    .map(String::from)
    .into();

    // Panic messages hold source paths, which must be the same on every machine.
    let mut remap = |from: &Path, to: &str| {
        flags.push(format!("--remap-path-prefix={}={to}", from.display()));
    };
    remap(root, ".");
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let registries = cargo_home.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    let registries = registries.into_iter().flatten().flatten().map(|entry| entry.path());
    for registry in registries.collect::<BTreeSet<_>>() {
        remap(&registry, "/registry");
    }
    let library = toolchain.sysroot.join("lib/rustlib/src/rust");
    remap(&library, &format!("/rustc/{}", toolchain.commit()?));
    Ok(flags)
}
