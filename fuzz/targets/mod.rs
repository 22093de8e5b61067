//! What is fuzzed. An error is a fine answer to any input; a panic, a hang or runaway memory is not.
//!
//! The ordinary tests compile this folder too, and run each target on damaged seeds.

pub mod damage;
mod event_file;
mod query;
pub mod result_set;
mod workload;

use std::ffi::{c_int, c_uint};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, slice};

use anyhow::Result;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> Result<()>,
    /// Sound inputs, from the project's own files.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

static TARGETS: [Target; 4] = [
    Target { name: "query", run: query::run, seeds: query::seeds },
    Target { name: "workload", run: workload::run, seeds: workload::seeds },
    Target { name: "event-file", run: event_file::run, seeds: event_file::seeds },
    Target { name: "result-set", run: result_set::run, seeds: result_set::seeds },
];

impl Target {
    pub fn named(name: &str) -> &'static Target {
        TARGETS.iter().find(|target| target.name == name).expect("a target of that name")
    }
}

static CHOSEN: LazyLock<&Target> =
    LazyLock::new(|| Target::named(&env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target")));

/// Writes the seeds into the folder `FUZZ_SEEDS`, before libFuzzer reads it.
#[unsafe(no_mangle)]
extern "C" fn LLVMFuzzerInitialize() -> c_int {
    if let Some(folder) = env::var_os("FUZZ_SEEDS") {
        for (number, seed) in (CHOSEN.seeds)().iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
        }
    }
    0
}

/// A panic cannot leave this function, so it aborts, which libFuzzer reports.
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> c_int {
    // SAFETY: libFuzzer passes an allocation of that size, even for an empty input.
    let input = unsafe { slice::from_raw_parts(data, size) };
    drop((CHOSEN.run)(input).map_err(|error| format!("{error:#}")));
    0
}

/// Half the time, leaves the input to libFuzzer, whose changes of bytes seldom keep a text well-formed.
#[cfg_attr(not(test), unsafe(no_mangle))]
#[cfg_attr(test, expect(dead_code, non_snake_case, reason = "it needs libFuzzer"))]
unsafe extern "C" fn LLVMFuzzerCustomMutator(
    data: *mut u8,
    size: usize,
    capacity: usize,
    seed: c_uint,
) -> usize {
    unsafe extern "C" {
        fn LLVMFuzzerMutate(data: *mut u8, size: usize, capacity: usize) -> usize;
    }
    static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| (CHOSEN.seeds)());
    if seed.is_multiple_of(2) || CHOSEN.name == "result-set" {
        // SAFETY: these are the arguments that libFuzzer gave.
        return unsafe { LLVMFuzzerMutate(data, size, capacity) };
    }
    // SAFETY: libFuzzer's buffer has that capacity, and nothing else uses it during the call.
    let buffer = unsafe { slice::from_raw_parts_mut(data, capacity) };
    let damaged = damage::once(&buffer[..size], &SEEDS, seed.into());
    let size = damaged.len().min(capacity);
    buffer[..size].copy_from_slice(&damaged[..size]);
    size
}

const FROZEN_WORKLOADS: [&str; 2] = ["tests/frozen/0.1/workloads", "tests/frozen/0.2/workloads"];

fn frozen_workloads() -> Vec<String> {
    FROZEN_WORKLOADS.map(tomls_under).concat()
}

fn frozen_event_files() -> Vec<PathBuf> {
    FROZEN_WORKLOADS.map(|folder| files_under(&format!("{folder}/data"))).concat()
}

/// The files in a folder of the repository and below it, in order.
fn files_under(folder: &str) -> Vec<PathBuf> {
    fn walk(path: PathBuf) -> Vec<PathBuf> {
        match fs::read_dir(&path) {
            Ok(entries) => entries.flat_map(|entry| walk(entry.unwrap().path())).collect(),
            Err(_) => vec![path],
        }
    }
    // The fuzzer's package is one folder below the host's.
    let mut roots = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let mut files = walk(roots.find(|root| root.join(folder).is_dir()).unwrap().join(folder));
    files.sort();
    files
}

fn tomls_under(folder: &str) -> Vec<String> {
    let files = files_under(folder).into_iter();
    let tomls = files.filter(|path| path.extension().is_some_and(|it| it == "toml"));
    tomls.map(|path| fs::read_to_string(path).unwrap()).collect()
}
