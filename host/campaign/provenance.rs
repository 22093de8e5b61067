//! What a result set records of the program and the machine that make it.

use std::thread::available_parallelism;

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::engine::{WASMTIME_VERSION, compiler_settings};
use crate::format::{EngineRecord, FORMAT, METHOD, Machine, Manifest, Settings, Versions};

impl Manifest {
    /// Of a result set that is begun now, here.
    pub fn new(settings: Settings, engines: Vec<EngineRecord>) -> Manifest {
        Manifest {
            format: FORMAT,
            created: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            versions: Versions::this(),
            machine: Machine::this(),
            settings,
            shard: None,
            engines,
            scenarios: Vec::new(),
            capacity: None,
        }
    }
}

impl Versions {
    pub fn this() -> Versions {
        Versions {
            cepbench: env!("CARGO_PKG_VERSION").to_string(),
            method: METHOD,
            wasmtime: WASMTIME_VERSION.to_string(),
            compiler_settings: compiler_settings(),
            is_debug_build: cfg!(debug_assertions),
        }
    }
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
            // This heeds the process's affinity and its cgroup's quota.
            cores: available_parallelism().map_or(cpus.len(), usize::from),
            memory_bytes: system.as_ref().map_or(0, System::total_memory),
            system: System::long_os_version().unwrap_or_default(),
            // What follows the version is chosen by whoever built it, and may be a host's name.
            kernel: kernel.chars().take_while(|c| c.is_ascii_digit() || *c == '.').collect(),
        }
    }
}
