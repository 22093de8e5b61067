//! The most that all processes of a run hold together, on inputs far too long to be held.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{program, summary};

pub fn report() -> Result<()> {
    println!(
        "| workload | queries | events | results | peak of all processes |\n|---|--:|--:|--:|--:|"
    );
    for (queries, batches) in [(100, 500), (10, 5000)] {
        for workload in ["cepben/filter", "cepben/transform", "cepben/pattern"] {
            let folder = tempfile::tempdir()?;
            let mut command = Command::new(program::binary());
            command.args([
                "run",
                workload,
                "-e",
                "reference",
                "--runs",
                "1",
                "--no-fuel",
                "--out",
                "set",
            ]);
            command.args([format!("--set=queries={queries}"), format!("--set=batches={batches}")]);
            // With a cache of its own, so that the oracle's work is included.
            command.current_dir(&folder).env("CEPBENCH_CACHE", folder.path());

            let peak_mib = peak_bytes(command.stdout(Stdio::null()).stderr(Stdio::null()))? >> 20;

            let figures = summary::rows(&folder.path().join("set"))?;
            let figure = figures.iter().find(|it| it.status == "ok" && it.metric == "results");
            let count = figure.and_then(|it| it.value);
            let results = count.map_or("not ok".to_string(), |count| count.to_string());
            println!(
                "| `{workload}` | {queries} | {}M | {results} | {peak_mib} MiB |",
                batches / 50
            );
        }
    }
    Ok(())
}

/// The sum of the resident sizes of the command and its workers, sampled twenty times a second.
fn peak_bytes(command: &mut Command) -> Result<u64> {
    let mut child = command.spawn()?;
    let own = Pid::from_u32(child.id());
    let (mut system, mut peak) = (System::new()?, 0);
    loop {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} ended with {status}");
            return Ok(peak);
        }
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let family = system
            .processes()
            .values()
            .filter(|each| each.pid() == own || each.parent() == Some(own));
        peak = peak.max(family.map(|each| each.memory()).sum());
        std::thread::sleep(Duration::from_millis(50));
    }
}
