use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Result;

use super::Exit;
use super::workload_args::WorkloadArgs;
use crate::events::CsvWriter;
use crate::model::Value;
use crate::text::printable;

/// Print a workload's exact input as CSV, in arrival order
///
/// The columns are the event's id, its stream, its time in nanoseconds since 1970, and the fields
/// of all streams. Late events are left out, as they are for engines.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench events cepben/filter --set batches=1 | head")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let (workload, survey) = args.workload.load()?;
    let is_terminal = io::stdout().is_terminal();
    let mut output = BufWriter::new(io::stdout().lock());
    let mut streams = workload.network.streams.clone();
    if is_terminal {
        for stream in &mut streams {
            stream.name = printable(&stream.name);
            stream.fields.iter_mut().for_each(|field| field.name = printable(&field.name));
        }
    }
    let mut writer = CsvWriter::new(&mut output, &streams)?;
    for event in workload.events(&survey) {
        let mut event = event?;
        for value in event.values.iter_mut().filter(|_| is_terminal) {
            if let Value::String(text) = value {
                *text = printable(text).into();
            }
        }
        writer.write(&event)?;
    }
    output.flush()?;
    Ok(Exit::Success)
}
