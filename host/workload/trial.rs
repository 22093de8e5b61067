//! Tries a workload's templates in a child process, under limits of memory and time.
//!
//! One step of a template can double a text or compare two huge lists, and minijinja counts only
//! steps. Only the system can stop such a step midway. Templates give the same result each time,
//! so those that pass here are safe to expand in this process.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use sysinfo::{ProcessesToUpdate, System};

use super::definition::Definition;
use super::expansion::{Expansion, Sources, on_large_stack};
use super::limits::{STEPS_FOR_A_FURTHER_SECOND, TEMPLATE_MEMORY_BYTES, TEMPLATE_SECONDS};
use super::template::holds_a_template;
use crate::document::Node;
use crate::files::sha256;

/// The first argument that makes the program a trial.
pub const TRIAL_ARGUMENT: &str = "--internal-template-trial";

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
/// The hashes of the jobs that have passed, since one command loads a workload many times.
static PASSED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Turns trials on, for a program that calls [`serve_trial`] when given [`TRIAL_ARGUMENT`].
pub fn try_templates_in(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

/// Refuses templates that pass a limit. Any other fault is left for the real expansion to report.
pub fn check(definition: &Definition, root: &Node, wanted: Sources) -> Result<()> {
    let Some(program) = PROGRAM.get().filter(|_| holds_a_template(root)) else { return Ok(()) };
    let job = serde_json::to_vec(&(&definition.text, &definition.set, wanted))?;
    let hash = sha256(&job);
    if PASSED.lock().expect("nothing panics under this lock").contains(&hash) {
        return Ok(());
    }

    let mut command = Command::new(program);
    command.arg(TRIAL_ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start a process to try the templates")?;
    child.stdin.take().expect("it is piped").write_all(&job)?;
    let output = child.wait_with_output()?;
    if output.status.success() {
        PASSED.lock().expect("nothing panics under this lock").insert(hash);
        return Ok(());
    }

    let excess = match output.status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::XCPU) => format!("over {TEMPLATE_SECONDS} s of processor time"),
        Some(Signal::ABORT) => format!("over {} MiB of memory", TEMPLATE_MEMORY_BYTES >> 20),
        _ => bail!(
            "the process that tries the templates of {} failed ({}): {}",
            definition.origin,
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        ),
    };
    let offsets = String::from_utf8_lossy(&output.stdout);
    let offset = offsets.lines().last().and_then(|line| line.parse().ok()).unwrap_or(0);
    let place = Node { offset, ..root.clone() };
    let remedy = "build shorter lists and texts in it";
    Err(definition.locate(place.fault(format!("this template takes {excess}; {remedy}"))))
}

/// The child's side. Before each template it prints that one's offset in the file.
pub fn serve_trial() -> Result<()> {
    let (text, set, wanted): (String, _, _) = serde_json::from_reader(io::stdin().lock())?;
    let definition = Definition { set, ..Definition::from_text("", &text) };
    let root = definition.parse()?;
    let params = definition.params(&root)?;

    on_large_stack(|| {
        let (bytes_used, seconds_used) = used_so_far()?;
        limit(Resource::Core, 0)?;
        limit(Resource::As, bytes_used + TEMPLATE_MEMORY_BYTES)?;
        let observer = move |template: &Node, steps: u64| {
            println!("{}", template.offset);
            let seconds = seconds_used + TEMPLATE_SECONDS + steps / STEPS_FOR_A_FURTHER_SECOND;
            limit(Resource::Cpu, seconds).expect("a process may set its own soft limits");
        };
        drop(Expansion::of(&root, &params, wanted, Box::new(observer)));
        Ok(())
    })?
}

/// This process's bytes of address space, and its whole seconds of processor time.
fn used_so_far() -> Result<(u64, u64)> {
    let id = sysinfo::get_current_pid().map_err(anyhow::Error::msg)?;
    let mut system = System::new()?;
    system.refresh_processes(ProcessesToUpdate::Some(&[id]), false);
    let process = system.process(id).context("the system does not list this process")?;
    Ok((process.virtual_memory(), process.accumulated_cpu_time() / 1_000))
}

fn limit(resource: Resource, most: u64) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    let current = Some(most.min(maximum.unwrap_or(u64::MAX)));
    Ok(setrlimit(resource, Rlimit { current, maximum })?)
}
