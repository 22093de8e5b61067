use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::record::ResultSet;
use crate::report::{Site, disclosure, publish};
use crate::text::printable;

/// Write a static site over result sets, with a leaderboard, history and downloads
///
/// Only runs with the same events, queries, batches, kind of machine and wasmtime are ranked
/// together. The site holds the sets that are named, so name all of them each time.
/// It first lists the data that their downloads will hold.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench publish results/* --out site")]
pub struct Args {
    /// Finished result sets
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,

    /// The folder for the site: new, empty, or a site that this command wrote
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The address from which visitors can get the cepbench that you used, for a link on the first page
    #[arg(long, value_name = "URL", value_parser = parse_address)]
    source: Option<String>,
}

fn parse_address(text: &str) -> Result<String, &'static str> {
    if !text.starts_with("https://") && !text.starts_with("http://") {
        return Err("write a web address that starts with https://");
    }
    Ok(text.to_string())
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    for folder in &args.dirs {
        eprint!("{}", disclosure(&ResultSet::open(folder)?));
    }
    let Site { sets, boards } = publish(&args.dirs, &args.out, args.source.as_deref())?;
    let index = printable(&args.out.join("index.html").to_string_lossy());
    eprintln!("The site is at {index} (result sets: {sets}; tables of comparable runs: {boards})");
    Ok(Exit::Success)
}
