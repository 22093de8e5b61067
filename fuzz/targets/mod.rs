//! What is fuzzed. An error is a fine answer to any input; a panic, a hang or runaway memory is not.
//!
//! The ordinary tests compile this folder too, and run each target on damaged seeds.

mod event_file;
mod query;
mod workload;

use std::ffi::c_int;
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

static TARGETS: [Target; 3] = [
    Target { name: "query", run: query::run, seeds: query::seeds },
    Target { name: "workload", run: workload::run, seeds: workload::seeds },
    Target { name: "event-file", run: event_file::run, seeds: event_file::seeds },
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

const FROZEN_WORKLOADS: &str = "tests/frozen/0.1/workloads";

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
