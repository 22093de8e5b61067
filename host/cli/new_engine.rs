use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::scaffold::{Language, create};
use crate::text::printable;

/// Write an engine project to start from
///
/// The engine answers selects and declines other queries. The project holds its own copy of the
/// contract, and its build.sh writes the .wasm file or the program.
#[derive(clap::Args)]
#[command(after_help = "Example:
  cepbench new-engine mine --lang rust
  mine/build.sh
  cepbench conform mine/mine.wasm")]
pub struct Args {
    /// A new or empty folder, after which the engine is named
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The language of the engine
    #[arg(long, value_enum, default_value = "rust")]
    lang: Language,

    /// Make a program that runs outside the sandbox, and not a component. Java is always one
    #[arg(long)]
    program: bool,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let engine = create(&args.folder, args.lang, args.program)?;
    eprintln!("The project is in {}. From there:", printable(&args.folder.to_string_lossy()));
    eprintln!("  ./build.sh");
    eprintln!("  cepbench conform {engine}");
    eprintln!("  cepbench run cepben/filter --set batches=5 -e {engine} -e reference");
    Ok(Exit::Success)
}
