//! Whether the suite `quick` is long enough to be near the steady state.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use crate::{program, summary};

const ROUNDS: u32 = 10;
const MOST_GAP: f64 = 0.15;

/// # Errors
/// If a throughput at the suite's own length is too far from that at ten times the length.
pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    // A shard is one round of every scenario. So the two lengths take turns, and a machine whose
    // speed drifts treats them alike.
    let shards: Vec<String> = (0..ROUNDS).map(|round| format!("round-{round}")).collect();
    for (round, shard) in shards.iter().enumerate() {
        let run = "run quick --sweep size=1,10 -e amedias -e columnar -e reference --no-pace";
        let part = format!("--runs {ROUNDS} --shard {round}/{ROUNDS} --out {shard}");
        program::run(folder.path(), &format!("{run} {part}"))?;
    }
    program::run(folder.path(), &format!("merge {} --out set", shards.join(" ")))?;

    println!("| scenario | engine | events/s | at ten times the length | ratio |");
    println!("|---|---|--:|--:|--:|");
    let mut short_rates = HashMap::new();
    let mut pairs = 0;
    let mut widest_gap: f64 = 0.0;
    for figure in summary::rows(&folder.path().join("set"))? {
        let summary::Row { workload, params, engine, status, metric, value, .. } = &figure;
        if status != "ok" || metric != "throughput" {
            continue;
        }
        let rate = value.context("a throughput has no value")?;
        let rule = params.split(';').find_map(|param| param.strip_prefix("rule="));
        let scenario = rule.unwrap_or(workload).to_string();
        // The sweep puts the short one first.
        let Some(short_rate) = short_rates.insert((scenario.clone(), engine.to_string()), rate)
        else {
            continue;
        };
        pairs += 1;
        let ratio = short_rate / rate;
        let (short, long) = (short_rate / 1e6, rate / 1e6);
        println!("| `{scenario}` | `{engine}` | {short:.2}M | {long:.2}M | {ratio:.2} |");
        widest_gap = widest_gap.max((ratio - 1.0).abs());
    }
    ensure!(pairs > 0 && pairs == short_rates.len(), "a figure was not found at both lengths");
    ensure!(widest_gap <= MOST_GAP, "a figure is over {}% off", MOST_GAP * 100.0);
    Ok(())
}
