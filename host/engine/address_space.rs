//! `ulimit -v`, which limits address space and not memory.
//!
//! wasmtime reserves over 4 GiB of address space for each instance, and a JVM reserves much too.
//! Reserving less would put bounds checks into the engine's code, and so change its timings.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Lifts the soft limit for this process and the programs that it starts. What an engine really
/// uses is still held to `--memory-limit`.
pub fn lift_address_space_limit() {
    let maximum = getrlimit(Resource::As).maximum;
    // If it is refused, an instance that cannot be made says so.
    let _ = setrlimit(Resource::As, Rlimit { current: maximum, maximum });
}

/// What to add to the error of an instance that could not be made. Empty if there is no limit.
pub(super) fn limit_remedy() -> String {
    let Some(bytes) = getrlimit(Resource::As).current else { return String::new() };
    format!(
        "\nEach instance reserves over 4 GiB of address space, and a hard `ulimit -v` allows this \
         process {} MiB. Run it where that limit is not set. On Slurm, submit with \
         --propagate=NONE, and ask for more memory if the cluster sets VSizeFactor.",
        bytes >> 20
    )
}
