use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::NonEmptyStringValueParser;

use super::Exit;
use crate::text::printable;
use crate::workload::{self, Hints};

/// Print a workload for a file of events
///
/// It reads CSV, TSV, JSON, Zeek logs, Parquet and Arrow; text may be packed with gzip, zstd, bzip2
/// or xz. The layout, the types and the time are taken from the whole file, where it proves them.
/// The options settle what the file cannot, and become the keys of the same name.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cepbench init trades.csv > trades.toml\n  cepbench run trades.toml"
)]
pub struct Args {
    /// The file of events; or several, a quoted pattern such as 'days/*.csv', or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The column that holds the time; give it again for a time over several columns
    #[arg(long, value_name = "COLUMN")]
    time: Vec<String>,

    /// Read no times, and let rows come at this many a second
    #[arg(long, value_name = "N", conflicts_with_all = ["time", "time_unit", "time_format", "rollover", "sort"])]
    rate: Option<f64>,

    /// The unit of a time that is a number
    #[arg(long, value_name = "UNIT", value_parser = ["ns", "us", "ms", "s", "m", "h", "d", "excel", "filetime", "ticks"])]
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

    /// Where times lack their date or year: one that steps back begins the next day or year
    #[arg(long)]
    rollover: bool,

    /// Whether rows arrive in the order of their times [default: true, unless they nearly do]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    sort: Option<bool>,

    /// The column that holds each event's type, to make a stream for each
    #[arg(long, value_name = "COLUMN")]
    stream_column: Option<String>,

    /// The decimal mark of columns that do not show their own
    #[arg(long, value_name = "MARK", value_parser = [".", ","])]
    decimal: Option<String>,

    /// The character between cells, or `tab`
    #[arg(long, value_name = "CHAR")]
    separator: Option<String>,

    /// The encoding of a file that is not UTF-8 and has no byte-order mark, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The names of all columns, for a file whose header lacks some or that has none
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,

    /// The key of the array that holds the events, in a JSON object
    #[arg(long, value_name = "KEY")]
    records: Option<String>,

    /// Skip the lines that start with this text, above and below the header
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    comment: Option<String>,

    /// The lines to skip before the header
    #[arg(long, value_name = "N")]
    skip_lines: Option<u32>,

    /// Skip the rows that start with this text, such as `Total`; may be given again
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    skip_rows: Vec<String>,

    /// Skip the rows that have no value in this column; may be given again
    #[arg(long, value_name = "COLUMN")]
    skip_empty: Vec<String>,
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
        skip_empty: args.skip_empty,
        rollover: args.rollover,
        sort: args.sort,
        stream_column: args.stream_column,
        columns: args.columns,
        records: args.records,
        comment: args.comment,
    };
    let draft = workload::infer(&args.files, &hints).map_err(name_the_option)?;
    for note in &draft.notes {
        eprintln!("note: {}", printable(note));
    }
    for warning in &draft.warnings {
        eprintln!("warning: {}", printable(warning));
    }
    io::stdout().write_all(draft.text.as_bytes())?;
    Ok(Exit::Success)
}

/// Errors name a workload's keys, and the user has no workload yet.
fn name_the_option(error: anyhow::Error) -> anyhow::Error {
    const KEYS: [&str; 12] = [
        "columns",
        "comment",
        "date_order",
        "decimal",
        "encoding",
        "records",
        "skip_empty",
        "skip_lines",
        "skip_rows",
        "time_format",
        "time_unit",
        "time_zone",
    ];
    let message = format!("{error:#}");
    let remedy = message.rsplit("; ").next().unwrap_or_default();
    let is_named =
        |key: &&str| remedy.contains(&format!("`{key}`")) || remedy.contains(&format!("{key} = "));
    let options: Vec<String> = KEYS
        .into_iter()
        .filter(is_named)
        .map(|key| format!("--{}", key.replace('_', "-")))
        .collect();
    if options.is_empty() {
        error
    } else {
        anyhow!("{message} (for `init`: {})", options.join(", "))
    }
}
