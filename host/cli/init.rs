use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Exit;
use crate::text::printable;
use crate::workload::{self, Hints};

/// Print a workload for a CSV, TSV or JSON Lines file
///
/// The separator, header, types, time column and time format are inferred from the whole file, which
/// may be gzipped. The options settle what the file cannot, and become the keys of the same name.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cepbench init trades.csv > trades.toml\n  cepbench run trades.toml"
)]
pub struct Args {
    /// The file of events
    file: PathBuf,

    /// The column that holds the time; give it again for a time over several columns
    #[arg(long, value_name = "COLUMN")]
    time: Vec<String>,

    /// Read no times, and let rows come at this many a second
    #[arg(long, value_name = "N", conflicts_with_all = ["time", "time_unit", "time_format"])]
    rate: Option<f64>,

    /// The unit of a time that is a number
    #[arg(long, value_name = "UNIT", value_parser = ["ns", "us", "ms", "s", "m", "h", "d", "excel"])]
    time_unit: Option<String>,

    /// The strptime format of the time, such as %Y%m%d%H%M
    #[arg(long, value_name = "FORMAT", conflicts_with = "time_unit")]
    time_format: Option<String>,

    /// The zone of times that name none, such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,

    /// The order of day, month and year in a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = ["dmy", "mdy", "ymd"])]
    date_order: Option<String>,

    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = [".", ","])]
    decimal: Option<String>,

    /// The character between cells, or `tab`
    #[arg(long, value_name = "CHAR")]
    separator: Option<String>,

    /// An encoding other than UTF-8, UTF-16 and Windows-1252, such as shift_jis
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The lines to skip before the header
    #[arg(long, value_name = "N")]
    skip_lines: Option<u32>,

    /// Skip the rows that start with this text, such as `#` or `Total`; may be given again
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    skip_rows: Vec<String>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let hints = Hints {
        time: args.time,
        rate: args.rate,
        time_unit: args.time_unit,
        time_format: args.time_format,
        time_zone: args.time_zone,
        date_order: args.date_order,
        decimal: args.decimal,
        separator: args.separator,
        encoding: args.encoding,
        skip_lines: args.skip_lines.map(u64::from),
        skip_rows: args.skip_rows,
    };
    let draft = workload::infer(&args.file, &hints).map_err(name_the_option)?;
    for warning in &draft.warnings {
        eprintln!("warning: {}", printable(warning));
    }
    io::stdout().write_all(draft.text.as_bytes())?;
    Ok(Exit::Success)
}

/// Errors name a workload's keys, and the user has no workload yet.
fn name_the_option(error: anyhow::Error) -> anyhow::Error {
    let message = format!("{error:#}");
    let remedy = message.rsplit(';').next().unwrap_or_default();
    let keys = ["date_order", "decimal", "time_format", "time_unit", "time_zone", "encoding"];
    let keys = keys.iter().chain(&["skip_rows", "skip_lines"]).filter(|key| remedy.contains(*key));
    let options: Vec<String> = keys.map(|key| format!("--{}", key.replace('_', "-"))).collect();
    if options.is_empty() {
        error
    } else {
        anyhow!("{message} (for `init`: {})", options.join(", "))
    }
}
