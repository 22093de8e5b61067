use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use super::Exit;
use super::workload_args::WorkloadArgs;
use crate::oracle::{Activity, activity};
use crate::query::{Network, Notation, Remark, Split, analyse, draw};
use crate::report::plain_table;
use crate::text::{excerpt, format_duration, some_of};
use crate::workload::Survey;

const MOST_LISTED: usize = 20;

/// Validate a workload, and analyse its network of queries
///
/// It reads the whole input, refuses what `run` would refuse, and then reports streams that nothing
/// reads, queries that nothing reaches, dead ends, and state without a bound. It also says how
/// `run --threads` would split the work.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cepbench check trades.toml --run\n  \
                        cepbench check trades.toml --graph dot | dot -Tsvg > network.svg")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// Also run the oracle, for each query's selectivity and the queries that never fire
    #[arg(long)]
    run: bool,

    /// Print the network as a graph, and the report to standard error
    #[arg(long, value_name = "NOTATION", num_args = 0..=1, default_missing_value = "dot")]
    graph: Option<Notation>,

    /// Exit with status 1 if there is a warning
    #[arg(long)]
    strict: bool,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let (workload, survey) = args.workload.load()?;
    let network = &workload.network;
    let mut stdout = BufWriter::new(io::stdout().lock());
    let mut report: Box<dyn Write> = match args.graph {
        None => Box::new(stdout),
        Some(notation) => {
            draw(network, notation, &mut stdout)?;
            stdout.flush()?;
            Box::new(io::stderr())
        }
    };

    let has_events: Vec<bool> = survey.mix.values().map(|&events| events > 0).collect();
    let remarks = analyse(network, &has_events, survey.latest_ns - survey.earliest_ns);
    let mut has_warning =
        !survey.warnings().is_empty() || remarks.iter().any(|remark| remark.concern.is_warning());
    summarise(network, &survey, &mut report)?;
    list_remarks(network, &remarks, &mut report)?;
    report.flush()?;
    if args.run {
        let activities = activity(&workload, &survey).context("cannot run the workload")?;
        has_warning |= activities.iter().any(|activity| activity.results == 0);
        list_activities(network, &activities, &mut report)?;
    }
    if !has_warning {
        writeln!(report, "\nok: no warnings")?;
    }
    report.flush()?;
    Ok(Exit::failure_if(has_warning && args.strict))
}

fn summarise(network: &Network, survey: &Survey, out: &mut dyn Write) -> io::Result<()> {
    let streams =
        survey.mix.iter().map(|(name, events)| format!("{} ({events})", excerpt(name, 80)));
    let kinds = ["select", "window", "ranking", "join", "lookup", "pattern", "row pattern"];
    let kinds = kinds.into_iter().filter_map(|kind| {
        let count = network.queries.iter().filter(|query| query.kind() == kind).count();
        (count > 0).then(|| format!("{kind} ({count})"))
    });
    let span = format_duration(survey.latest_ns - survey.earliest_ns);
    writeln!(out, "events:  {} over {span}, {} out of order", survey.events, survey.out_of_order)?;
    writeln!(out, "streams: {}", some_of(streams, MOST_LISTED))?;
    writeln!(out, "queries: {}", some_of(kinds, MOST_LISTED))?;
    writeln!(out, "threads: {}", Split::of(network).explain(network))
}

fn list_remarks(network: &Network, remarks: &[Remark], out: &mut dyn Write) -> io::Result<()> {
    for alike in remarks.chunk_by(|a, b| a.concern == b.concern) {
        let concern = alike[0].concern;
        let level = if concern.is_warning() { "warning" } else { "note" };
        let names = alike.iter().map(|remark| quoted(network.name(remark.subject)));
        writeln!(
            out,
            "\n{level}: {}: {}\n  {}",
            concern.title(),
            some_of(names, MOST_LISTED),
            concern.advice()
        )?;
    }
    Ok(())
}

fn list_activities(
    network: &Network,
    activities: &[Activity],
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut rows, mut silent) = (Vec::new(), Vec::new());
    for (query, activity) in network.queries.iter().zip(activities) {
        let selectivity = match activity.selectivity() {
            None => "-".to_string(),
            Some(share) if share > 0.0 && share < 1e-4 => format!("{:.1e}%", share * 100.0),
            Some(share) => format!("{:.2}%", share * 100.0),
        };
        let (events, results) = (activity.events.to_string(), activity.results.to_string());
        rows.push(vec![query.name.clone(), query.kind().to_string(), events, results, selectivity]);
        if activity.results == 0 {
            silent.push(quoted(&query.name));
        }
    }
    let headings = ["query", "kind", ">events", ">results", ">selectivity"];
    write!(out, "\n{}", plain_table(&headings, rows))?;
    if !silent.is_empty() {
        writeln!(out, "\nwarning: queries that never fired: {}", some_of(silent, MOST_LISTED))?;
        writeln!(
            out,
            "  an engine that ignored them would pass; loosen their conditions, or lengthen the input"
        )?;
    }
    Ok(())
}

fn quoted(name: &str) -> String {
    format!("`{}`", excerpt(name, 80))
}
