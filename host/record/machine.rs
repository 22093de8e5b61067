use std::fmt;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::text::printable;

/// What a timing depends on. It names no host and no user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub processor: String,
    pub architecture: String,
    pub cores: usize,
    pub memory_bytes: u64,
    pub system: String,
    pub kernel: String,
}

impl Machine {
    pub fn this() -> Machine {
        let system = System::new_with_specifics(
            RefreshKind::nothing()
                .with_cpu(CpuRefreshKind::nothing())
                .with_memory(MemoryRefreshKind::nothing().with_ram()),
        );
        let cpus = system.as_ref().map_or(&[][..], System::cpus);
        let kernel = System::kernel_version().unwrap_or_default();
        Machine {
            processor: cpus.first().map_or("", |cpu| cpu.brand()).trim().to_string(),
            architecture: std::env::consts::ARCH.to_string(),
            cores: cpus.len(),
            memory_bytes: system.as_ref().map_or(0, System::total_memory),
            system: System::long_os_version().unwrap_or_default(),
            // What follows the version is chosen by whoever built it, and may be a host's name.
            kernel: kernel.chars().take_while(|c| c.is_ascii_digit() || *c == '.').collect(),
        }
    }

    /// Whether timings on the two can be set side by side.
    pub fn is_like(&self, other: &Machine) -> bool {
        (&self.processor, &self.architecture, self.cores)
            == (&other.processor, &other.architecture, other.cores)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Machine { processor, architecture, cores, system, .. } = self;
        let memory_gib = self.memory_bytes as f64 / f64::from(1 << 30);
        let line =
            format!("{processor} ({architecture}), {cores} cores, {memory_gib:.0} GiB, {system}");
        f.write_str(&printable(&line))
    }
}
