//! What it costs to hand a batch to an engine that does nothing, beside a plain copy of its bytes.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use cepbench::internals::cache::Cache;
use cepbench::internals::drive::Input;
use cepbench::internals::engine::Engine;
use cepbench::internals::events::encode_batch;
use cepbench::internals::format::Cut;
use cepbench::internals::worker::{Harness, Mode, Verifier};
use cepbench::internals::workload::{Workload, select};

const ROUNDS: usize = 7;

pub fn report() -> Result<()> {
    let harness = Harness::new(super::binary(), Cache::of_user());
    let floor = Engine::named("floor")?;
    println!(
        "| batch size | `floor`, ns a batch | plain copy, ns a batch | ratio |\n|--:|--:|--:|--:|"
    );
    for (batch_size, batches) in [(1, 200_000), (100, 5_000), (20_000, 50)] {
        let mut definition = select("cepben/filter")?.remove(0).definition;
        let params = [("batch_size", batch_size), ("batches", batches), ("queries", 1)];
        definition.set.extend(params.map(|(key, value)| (key.to_string(), value.to_string())));
        let (input, workload) = Input::survey(&definition, Cut::default())?;
        let verifier = Verifier::new(&harness, input.clone(), &|_| {})?;
        let mut pairs = Vec::new();
        for _ in 0..ROUNDS {
            let run = verifier
                .measure(&floor, true, Mode::FlatOut, 0, &|_| {})?
                .0
                .context("floor failed")?;
            pairs.push(
                [run.engine_ns, copy_ns(&workload, &input)?]
                    .map(|ns| ns as f64 / f64::from(batches)),
            );
        }
        let median = |of: fn(&[f64; 2]) -> f64| {
            cepbench::internals::analysis::median(pairs.iter().map(of).collect())
                .unwrap_or(f64::NAN)
        };
        let [floor_ns, copy_ns, ratio] =
            [median(|p| p[0]), median(|p| p[1]), median(|p| p[0] / p[1])];
        println!("| {batch_size} | {floor_ns:.0} | {copy_ns:.0} | {ratio:.2} |");
    }
    Ok(())
}

/// Each batch is copied when freshly packed, as an engine gets it, into memory that is in use already.
fn copy_ns(workload: &Workload, input: &Input) -> Result<u64> {
    let (mut bytes, mut copy) = (Vec::new(), Vec::new());
    let mut total_ns = 0;
    for batch in workload.batches(&input.survey, input.batch_size) {
        encode_batch(&workload.network.streams, &batch?.events, &mut bytes)?;
        copy.resize(bytes.len(), 1);
        let started = Instant::now();
        black_box(&mut copy).copy_from_slice(black_box(&bytes));
        total_ns += started.elapsed().as_nanos() as u64;
    }
    Ok(total_ns)
}
