use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::bindings::exports::cepbench::engine::engine::Heap;

/// The system allocator, with a count of live bytes. [`crate::export_engine!`] installs it.
#[derive(Default)]
pub struct CountingAllocator {
    live_bytes: AtomicUsize,
}

impl CountingAllocator {
    pub const fn new() -> CountingAllocator {
        CountingAllocator { live_bytes: AtomicUsize::new(0) }
    }

    pub fn heap(&self) -> Heap {
        let live_bytes = self.live_bytes.load(Relaxed) as u64;
        Heap { live_bytes, used_bytes: used_bytes().unwrap_or(live_bytes) }
    }
}

/// All linear memory above the stack and the static data belongs to the allocator.
#[cfg(target_arch = "wasm32")]
fn used_bytes() -> Option<u64> {
    unsafe extern "C" {
        static __heap_base: u8;
    }
    const PAGE_BYTES: u64 = 65_536;
    let memory_bytes = std::arch::wasm32::memory_size::<0>() as u64 * PAGE_BYTES;
    Some(memory_bytes - (&raw const __heap_base).addr() as u64)
}

#[cfg(not(target_arch = "wasm32"))]
fn used_bytes() -> Option<u64> {
    None
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            self.live_bytes.fetch_add(layout.size(), Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.live_bytes.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let block = unsafe { System.realloc(block, layout, size) };
        if !block.is_null() {
            self.live_bytes.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        }
        block
    }
}
