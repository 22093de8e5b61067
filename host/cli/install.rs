use anyhow::{Context, Result};

use super::Exit;
use crate::engine::Installable;
use crate::scaffold::install;
use crate::text::{printable, suggest};

/// Fetch and build an outside engine, so that `-e NAME` works
///
/// It fetches fixed versions from package registries, checks their hashes, and builds in your data
/// folder, or in $CEPBENCH_DATA. It names any tool that is missing. `cepbench list` shows the engines.
#[derive(clap::Args)]
#[command(after_help = "Example:
  cepbench install esper
  cepbench run cepben/pattern -e esper -e columnar")]
pub struct Args {
    /// An engine. One that is installed already is built anew
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let engines = args.names.iter().map(|name| {
        Installable::named(name).with_context(|| {
            let remedy = suggest(name, Installable::ALL.iter().map(|each| each.name));
            format!("`{name}` is not an engine that can be installed; {remedy}")
        })
    });
    for engine in engines.collect::<Result<Vec<_>>>()? {
        let (name, entry) = (engine.name, engine.entry());
        eprintln!("Installing {name} {} (licence: {})", entry.version, entry.licence);
        let folder = install(engine)?;
        eprintln!(
            "Installed in {}. Use it with `-e {name}`.",
            printable(&folder.to_string_lossy())
        );
        if !entry.command.is_empty() {
            eprintln!("It is a program: it runs outside the sandbox, and only when you name it.");
        }
    }
    Ok(Exit::Success)
}
