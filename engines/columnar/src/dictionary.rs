use std::hint::select_unpredictable;

use cepbench_sdk::Value;

use crate::column::Vector;
use crate::keys::{Code, Keys};

/// The number of a key that the dictionary does not have.
pub const UNKNOWN: u32 = 0;

/// Marks a number that the first slot did not settle.
const DOUBT: u32 = 1 << 31;

/// Slots are only 4 bytes, and with this many for each key nearly every probe ends at the first.
const SLOTS_PER_KEY: usize = 8;

/// Gives each key a small number, by which its state is found in plain arrays.
pub struct Dictionary {
    /// Key numbers, by hash and then linear probing. The length is a power of two.
    slots: Vec<u32>,
    /// By key number.
    codes: Vec<Code>,
    /// By key number, the keys whose codes are not exact.
    spelled: Vec<Box<[Value<'static>]>>,
    free: Vec<u32>,
    /// The size at which idle keys are next swept out.
    sweep_at: usize,
}

impl Default for Dictionary {
    fn default() -> Dictionary {
        let (spelled, free) = Default::default();
        let slots = vec![UNKNOWN; 16];
        Dictionary { slots, codes: vec![Code::NOTHING], spelled, free, sweep_at: 0 }
    }
}

/// The first slot to try, out of `2^bits`.
#[inline]
fn home(code: Code, bits: u32) -> usize {
    (code.hash() >> (64 - bits)) as usize
}

impl Dictionary {
    /// One more than the highest key number.
    pub fn bound(&self) -> usize {
        self.codes.len()
    }

    fn len(&self) -> usize {
        self.codes.len() - 1 - self.free.len()
    }

    /// Makes `numbers` the number of each key, or [`UNKNOWN`].
    #[inline(never)]
    pub fn find(&self, keys: &Keys<'_>, numbers: &mut Vec<u32>) {
        numbers.resize(keys.rows(), UNKNOWN);
        let (slots, codes, numbers) = (&self.slots[..], &self.codes[..], &mut numbers[..]);
        let bits = slots.len().ilog2();
        keys.for_each(
            #[inline(always)]
            |row, code| {
                // SAFETY: `for_each` stays below `keys.rows()`, a home has no more bits than the
                // slots' length, and slots hold only numbers that have codes.
                unsafe {
                    // A hit and a miss take the same path, since which it is cannot be predicted.
                    let number = *slots.get_unchecked(home(code, bits));
                    let is_hit = codes.get_unchecked(number as usize).is_surely(code);
                    let doubt = select_unpredictable(is_hit, 0, number.wrapping_neg() & DOUBT);
                    *numbers.get_unchecked_mut(row) = number | doubt;
                }
            },
        );
        for (first, block) in (0..).step_by(64).zip(numbers.chunks_mut(64)) {
            if block.iter().fold(0, |all, number| all | number) & DOUBT != 0 {
                for (row, number) in (first..).zip(block).filter(|(_, number)| **number >= DOUBT) {
                    *number = slots[self.probe(keys.code(row), keys, row)];
                }
            }
        }
    }

    /// Makes `numbers` the number of each key, and adds the keys that are new.
    pub fn insert(&mut self, keys: &Keys<'_>, numbers: &mut Vec<u32>) {
        numbers.resize(keys.rows(), UNKNOWN);
        keys.for_each(
            #[inline(always)]
            |row, code| {
                let number = self.slots[home(code, self.slots.len().ilog2())];
                let is_hit = self.codes[number as usize].is_surely(code);
                numbers[row] = if is_hit { number } else { self.find_or_add(code, keys, row) };
            },
        );
    }

    /// The slot that has the key, or the empty one where it belongs.
    #[inline(never)]
    fn probe(&self, code: Code, keys: &Keys<'_>, row: usize) -> usize {
        let mut slot = home(code, self.slots.len().ilog2());
        loop {
            let number = self.slots[slot] as usize;
            if number == UNKNOWN as usize
                || (self.codes[number] == code
                    && (code.is_exact() || keys.is(row, &self.spelled[number])))
            {
                return slot;
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(never)]
    fn find_or_add(&mut self, code: Code, keys: &Keys<'_>, row: usize) -> u32 {
        let slot = self.probe(code, keys, row);
        if self.slots[slot] != UNKNOWN {
            return self.slots[slot];
        }
        let number = self.free.pop().unwrap_or_else(|| {
            self.codes.push(code);
            self.codes.len() as u32 - 1
        });
        self.codes[number as usize] = code;
        if !code.is_exact() {
            self.spelled.resize_with(self.codes.len(), Box::default);
            self.spelled[number as usize] = keys.values(row);
        }
        self.slots[slot] = number;
        if self.len() * SLOTS_PER_KEY > self.slots.len() * 2 || self.slots.len() < self.wanted() {
            self.rehash();
        }
        number
    }

    /// A small table is made sparser still: it stays in the first cache anyway.
    fn wanted(&self) -> usize {
        (self.len() * 64).min(2048)
    }

    fn rehash(&mut self) {
        let size = (self.len() * SLOTS_PER_KEY).max(self.wanted()).max(16).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, UNKNOWN);
        for (number, &code) in (0..).zip(&self.codes).filter(|(_, code)| **code != Code::NOTHING) {
            let mut slot = home(code, size.ilog2());
            while self.slots[slot] != UNKNOWN {
                slot = (slot + 1) & (size - 1);
            }
            self.slots[slot] = number;
        }
    }

    /// Frees the keys that are idle, for their numbers to be used again. It looks only when the
    /// keys have doubled, so that the cost for each key is constant.
    pub fn sweep(&mut self, mut is_idle: impl FnMut(usize) -> bool) {
        if self.len() < self.sweep_at {
            return;
        }
        for (number, code) in self.codes.iter_mut().enumerate() {
            if *code != Code::NOTHING && is_idle(number) {
                *code = Code::NOTHING;
                self.free.push(number as u32);
            }
        }
        self.sweep_at = (2 * self.len()).max(self.codes.len() / 2).max(64);
        self.rehash();
    }

    /// Adds one part of a key to a vector.
    #[inline]
    pub fn decode(&self, number: u32, part: usize, vector: &mut Vector) {
        match self.codes[number as usize] {
            code if code.is_exact() => code.decode(vector),
            _ => vector.push(&self.spelled[number as usize][part]),
        }
    }
}
