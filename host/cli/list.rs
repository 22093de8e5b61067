use anyhow::Result;

use super::{Exit, print};
use crate::engine::{Code, Engine, Installable};
use crate::report::plain_table;
use crate::worker::Harness;
use crate::workload::built_ins;

/// List the engines that are built in, in ./engines or can be installed, and the built-in workloads and suites
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench list")]
pub struct Args {}

pub(super) fn execute(_: Args) -> Result<Exit> {
    let harness = Harness::of_this_program()?;
    let engines = Engine::known()?;
    let rows = engines.iter().flat_map(|engine| engine_rows(&harness, engine));
    let mut tables = vec![plain_table(&["engine", "version", "from", "description"], rows)];
    tables.push(installable_table());
    for (heading, is_suite) in [("suite", true), ("workload", false)] {
        let listings = built_ins().into_iter().filter(|listing| listing.is_suite == is_suite);
        tables.push(plain_table(
            &[heading, "description"],
            listings.map(|each| vec![each.name, each.description]),
        ));
    }
    print(&tables.join("\n"))?;
    Ok(Exit::Success)
}

/// From the entries alone, since a program starts only when it is named.
fn installable_table() -> String {
    let rows = Installable::ALL.iter().map(|engine| {
        let entry = engine.entry();
        let state = if engine.is_installed() { "installed" } else { "not installed" };
        vec![engine.name.into(), entry.version, entry.licence, state.into(), entry.summary]
    });
    plain_table(&["cepbench install", "version", "licence", "state", "description"], rows)
}

/// The engine, and under it its options. A bad file is listed with what is wrong with it.
fn engine_rows(harness: &Harness, engine: &Engine) -> Vec<Vec<String>> {
    let from =
        if let Code::BuiltIn(_) = engine.code { "built in".to_string() } else { engine.origin() };
    let row =
        |version: String, text: String| vec![engine.label.clone(), version, from.clone(), text];
    let said = match harness.load(engine) {
        Ok(Ok(loaded)) => loaded.description,
        Ok(Err(failure)) => return vec![row(String::new(), failure.to_string())],
        Err(error) => return vec![row(String::new(), format!("{error:#}"))],
    };
    let options = said.options.iter().map(|option| {
        vec![
            String::new(),
            String::new(),
            String::new(),
            format!("  {}: {}", option.key, option.help),
        ]
    });
    [row(said.version.clone(), said.summary.clone())].into_iter().chain(options).collect()
}
