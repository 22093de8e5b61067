//! Gives each thread a core. Only Linux allows that; elsewhere the system chooses.

/// The cores that this process may use, in the order in which threads take them. Second hardware
/// threads of a physical core come last. The first is the one that the system chose for this thread,
/// so that workers which run side by side do not all take the same.
#[cfg(target_os = "linux")]
pub(super) fn cores() -> Vec<usize> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu};

    let Ok(allowed) = sched_getaffinity(None) else { return Vec::new() };
    let mut cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    let current = sched_getcpu();
    cores.sort_by_key(|&core| core < current);

    let mut seen = std::collections::HashSet::new();
    let (firsts, seconds): (Vec<usize>, Vec<usize>) = cores.into_iter().partition(|core| {
        let path = format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list");
        std::fs::read_to_string(path).map_or(true, |siblings| seen.insert(siblings))
    });
    [firsts, seconds].concat()
}

#[cfg(target_os = "linux")]
pub(super) fn pin_to(core: usize) {
    use rustix::thread::{CpuSet, sched_setaffinity};

    let mut only_this = CpuSet::new();
    only_this.set(core);
    if let Err(error) = sched_setaffinity(None, &only_this) {
        tracing::info!("the timed thread is not pinned: {error}");
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn cores() -> Vec<usize> {
    Vec::new()
}

#[cfg(not(target_os = "linux"))]
pub(super) fn pin_to(_: usize) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::thread::{sched_getaffinity, sched_getcpu};

    use super::*;

    #[test]
    fn every_allowed_core_is_used_once() {
        let cores = cores();
        assert_eq!(cores.len(), sched_getaffinity(None).unwrap().count() as usize);
        for core in cores {
            let pinned = std::thread::spawn(move || {
                pin_to(core);
                (sched_getcpu(), sched_getaffinity(None).unwrap().count())
            });
            assert_eq!(pinned.join().unwrap(), (core, 1));
        }
    }
}
