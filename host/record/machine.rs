use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::format::Machine;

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
}
