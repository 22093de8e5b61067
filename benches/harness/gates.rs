//! How often `compare` is right about an engine whose cost is known.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{program, summary};

const TRIALS: usize = 20;
const MISFIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/prebuilt/misfit.wasm");
/// Steps of the test engine's idle loop for each event: enough to outweigh its real work.
const SPIN: u32 = 2000;

pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let gates = [("throughput", SPIN * 3 / 2), ("fuel_per_event", SPIN * 11 / 10)];
    println!(
        "| gate at 5% | the same engine passes | the costlier one fails | how much costlier |\n|---|--:|--:|--:|"
    );
    for (metric, costlier) in gates {
        let (mut passed, mut failed, mut factors) = (0, 0, Vec::new());
        for trial in 0..TRIALS {
            let sets = ["old", "same", "costlier"]
                .map(|name| folder.path().join(format!("{metric}-{trial}-{name}")));
            let old = measure(&sets[0], SPIN, metric)?;
            measure(&sets[1], SPIN, metric)?;
            let factor = measure(&sets[2], costlier, metric)? / old;
            factors.push(factor.max(1.0 / factor));
            passed += usize::from(!trips(&sets[0], &sets[1], metric)?);
            failed += usize::from(trips(&sets[0], &sets[2], metric)?);
        }
        factors.sort_by(f64::total_cmp);
        let percent = (factors[TRIALS / 2] - 1.0) * 100.0;
        println!("| `{metric}` | {passed} of {TRIALS} | {failed} of {TRIALS} | {percent:.0}% |");
    }
    Ok(())
}

/// Makes a result set, with the default number of runs for a timing, and returns the metric's value.
fn measure(out: &Path, spin: u32, metric: &str) -> Result<f64> {
    let mut command = Command::new(program::binary());
    command.args("run cepben/filter --set batches=20 --set batch_size=1000 --no-pace".split(' '));
    command.arg(if metric == "throughput" { "--no-fuel" } else { "--runs=1" });
    program::succeed(command.arg("-e").arg(format!("{MISFIT}:spin={spin}")).arg("--out").arg(out))?;
    let figure = summary::rows(out)?.into_iter().find(|it| it.metric == metric);
    figure.and_then(|it| it.value).context("the metric is missing")
}

fn trips(old: &Path, new: &Path, metric: &str) -> Result<bool> {
    let mut command = Command::new(program::binary());
    command.arg("compare").args([old, new]).args(["--metric", metric, "--fail-over", "5%"]);
    let code = command.stdout(Stdio::null()).status()?.code();
    ensure!(matches!(code, Some(0 | 1)), "`compare` ended with {code:?}");
    Ok(code == Some(1))
}
