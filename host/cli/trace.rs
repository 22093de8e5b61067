use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::workload_args::WorkloadArgs;
use crate::format::ResultLine;
use crate::oracle::{Wanted, trace};
use crate::query::Network;
use crate::report::{derivation_json, write_derivation};
use crate::text::{excerpt, suggest};

/// Show the events behind results, or the results that an event took part in
///
/// It runs the oracle, and follows derived events back to the input. The options narrow which
/// results are shown, and can be combined. Ids are those that `events` and `results` print.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cepbench trace trades.toml --query fraud --trigger 1042\n  \
                        cepbench trace trades.toml --event 17")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// Only the results that this event took part in
    #[arg(long, value_name = "ID")]
    event: Option<u64>,

    /// Only this result: a line that `cepbench results` printed
    #[arg(long, value_name = "JSON", conflicts_with_all = ["query", "trigger", "time"])]
    result: Option<String>,

    /// Only the results of this query
    #[arg(long, value_name = "NAME")]
    query: Option<String>,

    /// Only the results that this event completed
    #[arg(long, value_name = "ID")]
    trigger: Option<u64>,

    /// Only the results with this time, in nanoseconds since 1970
    #[arg(long, value_name = "NS", allow_negative_numbers = true)]
    time: Option<i64>,

    /// Stop after this many results
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,

    /// Print one JSON object a line: the result, with all the raw events behind it
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let (workload, survey) = args.workload.load()?;
    let network = &workload.network;
    for id in args.event.into_iter().chain(args.trigger) {
        let events = survey.events;
        ensure!(
            id < events,
            "there is no event {id}; ids count from 0, and the input has {events} events"
        );
    }
    let mut out = BufWriter::new(io::stdout().lock());
    let mut found = 0;
    trace(&workload, &survey, &wanted(&args, network)?, &mut |derivation| {
        found += 1;
        if found > args.limit {
            return Ok(false);
        }
        if args.json {
            writeln!(out, "{}", derivation_json(network, &derivation))?;
        } else {
            write_derivation(network, &derivation, args.event, &mut out)?;
        }
        Ok(true)
    })?;
    out.flush()?;
    if found == 0 {
        eprintln!("no result fits; `cepbench results` lists all that are emitted");
    } else if found > args.limit {
        eprintln!("there are more than these {}; narrow them, or raise --limit", args.limit);
    }
    Ok(Exit::Success)
}

fn wanted(args: &Args, network: &Network) -> Result<Wanted> {
    let names = || network.queries.iter().map(|query| &*query.name);
    let id_of = |name: &str| {
        let id = names().position(|known| known == name).map(|id| id as u32);
        id.with_context(|| {
            format!("there is no query `{}`; {}", excerpt(name, 80), suggest(name, names()))
        })
    };
    let Some(json) = &args.result else {
        let query = args.query.as_deref().map(id_of).transpose()?;
        let trigger = args.trigger.map(Some);
        return Ok(Wanted {
            query,
            time_ns: args.time,
            trigger,
            event: args.event,
            ..Wanted::default()
        });
    };
    let line: ResultLine = serde_json::from_str(json)
        .context("--result takes one line of `cepbench results`, in quotes")?;
    Ok(Wanted {
        query: Some(id_of(&line.query)?),
        time_ns: Some(line.time),
        trigger: Some(line.trigger),
        target: Some(line.target),
        values: Some(line.values),
        event: args.event,
    })
}
