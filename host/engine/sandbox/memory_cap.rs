//! One limit for all of an instance's memories, tables and garbage-collected heap.

use wasmtime::ResourceLimiter;

use crate::format::{Failure, Status};

pub(super) struct MemoryCap {
    most_bytes: u64,
    /// Of linear memories and the garbage-collected heap, which wasmtime grows in the same way.
    pub memory_bytes: u64,
    table_bytes: u64,
    shortage: Option<Shortage>,
}

/// Why a memory could not grow. An engine may go on after that, but most often it soon traps.
#[derive(Clone, Copy)]
enum Shortage {
    Limit,
    OwnMaximum,
}

impl MemoryCap {
    pub fn new(most_bytes: u64) -> MemoryCap {
        MemoryCap { most_bytes, memory_bytes: 0, table_bytes: 0, shortage: None }
    }

    /// The likely reason for a trap, if the engine has run short of memory.
    pub fn shortage(&self, when: &str, last_words: &str) -> Option<Failure> {
        Some(match self.shortage? {
            Shortage::Limit => Failure::beyond_memory(self.most_bytes),
            Shortage::OwnMaximum => Failure::new(
                Status::OutOfMemory,
                format!("trapped {when}: its memory is full{last_words}"),
            ),
        })
    }

    fn check_room_for(&mut self, more_bytes: u64) -> wasmtime::Result<()> {
        let held_bytes = self.memory_bytes + self.table_bytes;
        if held_bytes.saturating_add(more_bytes) > self.most_bytes {
            // The garbage collector drops the error below, and traps if collecting does not help.
            self.shortage = Some(Shortage::Limit);
            return Err(Failure::beyond_memory(self.most_bytes).into());
        }
        Ok(())
    }
}

impl ResourceLimiter for MemoryCap {
    fn memory_growing(
        &mut self,
        from: usize,
        to: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|maximum| to > maximum) {
            self.shortage = Some(Shortage::OwnMaximum);
            return Ok(false);
        }
        let more_bytes = (to - from) as u64;
        self.check_room_for(more_bytes)?;
        self.memory_bytes += more_bytes;
        Ok(true)
    }

    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> wasmtime::Result<()> {
        self.shortage.get_or_insert(Shortage::OwnMaximum);
        Ok(())
    }

    fn table_growing(
        &mut self,
        from: usize,
        to: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|maximum| to > maximum) {
            return Ok(false);
        }
        let more_bytes = (to - from).saturating_mul(size_of::<usize>()) as u64;
        self.check_room_for(more_bytes)?;
        self.table_bytes += more_bytes;
        Ok(true)
    }
}
