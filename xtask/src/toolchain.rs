//! Finds or makes the one compiler that engines are built with.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::output_of;

const VERSION: &str = "1.96.0";
pub const TARGET: &str = "wasm32-unknown-unknown";

pub struct Toolchain {
    pub sysroot: PathBuf,
}

impl Toolchain {
    /// Takes rustup's if it has the target, and otherwise one made by micromamba.
    pub fn find() -> Result<Toolchain> {
        if let Some(toolchain) = Toolchain::from_rustup().filter(Toolchain::is_complete) {
            return Ok(toolchain);
        }
        let cache = dirs::cache_dir().context("this user has no cache folder; set HOME")?;
        let toolchain = Toolchain { sysroot: cache.join(format!("cepbench/rust-{VERSION}")) };
        if !toolchain.is_complete() {
            toolchain.create().with_context(|| {
                format!(
                    "engines are built with Rust {VERSION} for {TARGET}; run `rustup toolchain \
                     install {VERSION} --target {TARGET}`, or install micromamba"
                )
            })?;
        }
        Ok(toolchain)
    }

    fn from_rustup() -> Option<Toolchain> {
        // Unlike `rustc +VERSION`, this never starts a download.
        let output =
            Command::new("rustup").args(["run", VERSION, "rustc", "--print=sysroot"]).output();
        let output = output.ok().filter(|output| output.status.success())?;
        Some(Toolchain { sysroot: String::from_utf8(output.stdout).ok()?.trim_end().into() })
    }

    fn create(&self) -> Result<()> {
        eprintln!("Installing Rust {VERSION} in {}", self.sysroot.display());
        output_of(
            Command::new("micromamba")
                .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
                .arg(&self.sysroot)
                .args([format!("rust={VERSION}"), format!("rust-std-{TARGET}={VERSION}")]),
        )?;
        ensure!(self.is_complete(), "{} lacks the compiler or the target", self.sysroot.display());
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.program("rustc").is_file() && self.sysroot.join("lib/rustlib").join(TARGET).is_dir()
    }

    fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join(format!("bin/{name}{EXE_SUFFIX}"))
    }

    /// The commit that the compiler was built from, which names the standard library's sources.
    pub fn commit(&self) -> Result<String> {
        let version = output_of(Command::new(self.program("rustc")).arg("-vV"))?;
        let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: "));
        Ok(commit.context("rustc does not give its commit")?.to_owned())
    }

    /// Its cargo, without those of the user's variables that would change what it builds.
    pub fn cargo(&self) -> Command {
        let mut cargo = Command::new(self.program("cargo"));
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("CARGO_PROFILE_") {
                cargo.env_remove(name);
            }
        }
        // This also overrides `build.incremental` in the user's Cargo configuration.
        cargo.env("CARGO_INCREMENTAL", "0");
        // `cargo run` points this at the libraries of the compiler that built xtask.
        cargo.env_remove("LD_LIBRARY_PATH");
        cargo.env("RUSTC", self.program("rustc"));
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo
    }
}
