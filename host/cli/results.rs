use std::io::{self, BufWriter, Write};

use anyhow::Result;

use super::Exit;
use super::measuring_args::{LimitArgs, parse_sampling};
use super::workload_args::WorkloadArgs;
use crate::engine::Engine;
use crate::format::ResultLine;
use crate::oracle::Oracle;
use crate::verify::Sampling;
use crate::worker::Harness;
use crate::workload::{Input, parse_batch_size};

/// Print every result as a line of JSON, from the oracle or from an engine
///
/// An engine's results are printed as it emits them; `run` and `conform` check them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench results trades.toml -e mine.wasm --batch-size 1")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// A name from `list`, a .wasm file or exec:PROGRAM [default: the oracle]
    #[arg(short, long)]
    engine: Option<String>,

    /// Events in a batch [default: the workload's]
    #[arg(long, value_name = "N", value_parser = parse_batch_size)]
    batch_size: Option<usize>,

    /// Print only this share of the results; `verify --sample` checks such a log
    #[arg(long, value_name = "PERCENT", default_value = "100%", value_parser = parse_sampling)]
    sample: Sampling,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let engine = args.engine.as_deref().map(Engine::named).transpose()?;
    let (workload, survey) = args.workload.load()?;
    let batch_size = args.batch_size.unwrap_or(workload.batch_size);
    let mut output = BufWriter::new(io::stdout().lock());
    let mut print = |result| {
        if args.sample.takes(&result) {
            writeln!(output, "{}", ResultLine::new(&workload.network, result))?;
        }
        Ok(())
    };

    let mut exit = Exit::Success;
    if let Some(engine) = engine {
        let harness = Harness { limits: args.limits.limits(), ..Harness::of_this_program()? };
        let input =
            Input { batch_size, ..Input::new(&args.workload.definition()?, &workload, &survey) };
        let finding = match harness.load(&engine)? {
            Ok(_) => harness.each_result(&engine, &input, &mut print)?,
            Err(failure) => Err(failure),
        };
        if let Err(failure) = finding {
            eprintln!("{}: {failure}", crate::text::printable(&engine.label));
            exit = Exit::Failure;
        }
    } else {
        let most_bytes = args.limits.limits().oracle_bytes as usize;
        Oracle::with_limit(&workload.network, survey.earliest_ns, most_bytes)
            .each_result(workload.batches(&survey, batch_size), print)?;
    }
    output.flush()?;
    Ok(exit)
}
