use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Result, bail};

use super::Exit;
use super::workload_args::WorkloadArgs;
use crate::events::{CsvWriter, ParquetWriter};
use crate::model::{Event, Stream, Value};
use crate::text::printable;

/// Print a workload's exact input as CSV or Parquet, in arrival order
///
/// The columns are the event's id, its stream, its time in nanoseconds since 1970, and the fields
/// of all streams. Late events are left out, as they are for engines. In Parquet the time is a
/// timestamp, and `arrival_ns` follows it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cepbench events cepben/filter --set batches=1 | head\n  \
                        cepbench events cepben/filter --set batches=1 --format parquet > events.parquet")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// The format of the output
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    Parquet,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let is_terminal = io::stdout().is_terminal();
    if is_terminal && args.format == Format::Parquet {
        bail!("Parquet is not text; send it to a file, as with `> events.parquet`");
    }
    let (workload, survey) = args.workload.load()?;
    let (streams, events) = (&workload.network.streams, workload.events(&survey));
    match args.format {
        Format::Parquet => print_parquet(streams, events)?,
        Format::Csv if is_terminal => {
            let streams: Vec<Stream> = streams.iter().cloned().map(printable_stream).collect();
            print_csv(&streams, events.map(|event| event.map(printable_event)))?;
        }
        Format::Csv => print_csv(streams, events)?,
    }
    Ok(Exit::Success)
}

fn print_parquet(streams: &[Stream], events: impl Iterator<Item = Result<Event>>) -> Result<()> {
    let mut writer = ParquetWriter::new(io::stdout(), streams)?;
    for event in events {
        writer.write(&event?)?;
    }
    writer.finish()
}

fn print_csv(streams: &[Stream], events: impl Iterator<Item = Result<Event>>) -> Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    let mut writer = CsvWriter::new(&mut output, streams)?;
    for event in events {
        writer.write(&event?)?;
    }
    Ok(output.flush()?)
}

fn printable_stream(mut stream: Stream) -> Stream {
    stream.name = printable(&stream.name);
    for field in &mut stream.fields {
        field.name = printable(&field.name);
    }
    stream
}

fn printable_event(mut event: Event) -> Event {
    for value in &mut event.values {
        if let Value::String(text) = value {
            *text = printable(text).into();
        }
    }
    event
}
