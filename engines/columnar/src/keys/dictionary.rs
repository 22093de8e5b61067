use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::code::{Code, Field};
use super::rows::Keys;
use crate::archive::Archive;
use crate::column::Vector;

/// The number of a key that the dictionary does not have.
pub const UNKNOWN: u32 = 0;

/// Marks a number that the first slot did not settle.
const DOUBT: u32 = 1 << 31;

/// Slots are only 4 bytes, and with this many for each key nearly every probe ends at the first.
const SLOTS_PER_KEY: usize = 8;

/// From this many keys on, the slots no longer fit in a cache, and there are half as many for each.
const MANY_KEYS: usize = 1 << 15;

/// Gives each key a small number, by which its state is found in plain arrays.
#[derive(Serialize, Deserialize)]
pub struct Dictionary {
    /// Key numbers, by hash and then linear probing. The length is a power of two. A snapshot leaves
    /// them out, since the codes say where they are.
    #[serde(skip)]
    slots: Vec<u32>,
    /// By key number.
    codes: Vec<Code>,
    /// How many parts a key has.
    width: usize,
    /// By key number and part, where the key's code is not exact: the part's own code, and where
    /// that is not exact either, its text.
    part_codes: Vec<Code>,
    texts: Vec<Box<[u8]>>,
    free: Vec<u32>,
    /// The size at which idle keys are next swept out.
    sweep_at: usize,
    /// The size at which there are too few slots.
    #[serde(skip)]
    grow_at: usize,
}

impl Default for Dictionary {
    fn default() -> Dictionary {
        Dictionary {
            slots: vec![UNKNOWN; 16],
            codes: vec![Code::NOTHING],
            width: 0,
            part_codes: Vec::new(),
            texts: Vec::new(),
            free: Vec::new(),
            sweep_at: 0,
            grow_at: 0,
        }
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

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(self);
        if self.slots.is_empty() {
            self.rehash(self.len());
        }
    }

    /// How many keys it has.
    pub fn len(&self) -> usize {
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
        let numbers = numbers.as_mut_slice();
        self.width = keys.width();
        if self.width == 0 && !numbers.is_empty() {
            return numbers.fill(self.find_or_add(Code::NO_PARTS, keys, 0));
        }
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
    #[inline(always)]
    fn probe(&self, code: Code, keys: &Keys<'_>, row: usize) -> usize {
        let mut slot = home(code, self.slots.len().ilog2());
        loop {
            let number = self.slots[slot] as usize;
            if number == UNKNOWN as usize
                || (self.codes[number].equals(code)
                    && (code.is_exact() || self.is(number, keys, row)))
            {
                return slot;
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    /// Whether a row has this key, whose code is not exact.
    #[inline(always)]
    fn is(&self, number: usize, keys: &Keys<'_>, row: usize) -> bool {
        let first = number * self.width;
        if self.width == 1 {
            return *self.texts[first] == *keys.text(0, row);
        }
        let mut pairs = keys.part_codes(row).iter().zip(&self.part_codes[first..]).enumerate();
        pairs.all(|(part, (code, kept))| {
            code.equals(*kept)
                && (code.is_exact() || *self.texts[first + part] == *keys.text(part, row))
        })
    }

    /// Keeps what a code that is not exact leaves open.
    fn spell_out(&mut self, number: usize, keys: &Keys<'_>, row: usize) {
        let (first, end) = (number * self.width, self.codes.len() * self.width);
        let own = [self.codes[number]];
        let part_codes = if self.width == 1 { &own[..] } else { keys.part_codes(row) };
        if self.width > 1 {
            self.part_codes.resize(end, Code::NOTHING);
            self.part_codes[first..][..self.width].copy_from_slice(part_codes);
        }
        for (part, _) in part_codes.iter().enumerate().filter(|(_, code)| !code.is_exact()) {
            self.texts.resize_with(end, Box::default);
            self.texts[first + part] = keys.text(part, row).into();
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
            self.spell_out(number as usize, keys, row);
        }
        self.slots[slot] = number;
        if self.len() >= self.grow_at {
            self.rehash(self.len());
        }
        number
    }

    /// Makes the slots anew, with room for so many keys.
    #[inline(never)]
    fn rehash(&mut self, keys: usize) {
        let slots_per_key = if keys < MANY_KEYS { SLOTS_PER_KEY } else { SLOTS_PER_KEY / 2 };
        // A small table is made sparser still: it stays in the first cache anyway.
        let size = (keys * slots_per_key).max((keys * 64).min(2048)).max(16).next_power_of_two();
        self.grow_at = if size < 2048 { size / 32 } else { 2 * size / slots_per_key };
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
        // As many keys are likely to come again before the next sweep.
        let keys = self.len();
        for (number, code) in self.codes.iter_mut().enumerate() {
            if *code != Code::NOTHING && is_idle(number) {
                *code = Code::NOTHING;
                self.free.push(number as u32);
            }
        }
        self.sweep_at = (2 * self.len()).max(self.codes.len() / 2).max(64);
        if self.len() < keys {
            self.rehash(keys);
        }
    }

    /// Adds one part of each of these keys to a vector.
    pub fn decode(&self, numbers: &[u32], part: usize, vector: &mut Vector) {
        let is_packable = (2..=Field::MOST_PARTS).contains(&self.width);
        let field = is_packable.then(|| Field::new(part, self.width));
        for &number in numbers {
            let place = number as usize * self.width + part;
            let code = match (self.codes[number as usize], field) {
                (code, Some(field)) if code.is_exact() => field.unpack(code),
                (code, _) if self.width == 1 => code,
                _ => self.part_codes[place],
            };
            if code.is_exact() {
                code.decode(vector);
            } else {
                vector.push_text(Some(&self.texts[place]));
            }
        }
    }
}
