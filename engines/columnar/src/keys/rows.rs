use std::cell::OnceCell;

use cepbench_sdk::Values;
use smallvec::SmallVec;

use super::code::{Code, Field, code_at, each_code};
use crate::column::{ints, length};
use crate::expr::{Evaluator, Id, Operand};

/// A key for each of some rows.
pub struct Keys<'a> {
    parts: SmallVec<[Operand<'a>; 2]>,
    rows: usize,
    /// Of keys with several parts.
    several: OnceCell<Several>,
}

struct Several {
    codes: Vec<Code>,
    /// By row and part. It is empty if every code is exact.
    part_codes: Vec<Code>,
}

impl<'a> Keys<'a> {
    pub fn new(parts: impl Iterator<Item = Operand<'a>>, rows: usize) -> Keys<'a> {
        let parts: SmallVec<_> = parts.collect();
        let has_all_rows = |part: &Operand<'_>| length(&part.view()) == rows;
        assert!(parts.iter().all(has_all_rows), "a key has all its parts");
        Keys { parts, rows, several: OnceCell::new() }
    }

    /// The keys of a selection's rows, by their places in it.
    pub fn at(values: &Evaluator<'a>, parts: &[Id], selection: &[u32]) -> Keys<'a> {
        Keys::new(parts.iter().map(|&part| values.at(part, selection)), selection.len())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many parts a key has.
    pub fn width(&self) -> usize {
        self.parts.len()
    }

    /// Gives `visit` each row and its code.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, Code)) {
        match self.parts.as_slice() {
            [] => (0..self.rows).for_each(|row| visit(row, Code::NO_PARTS)),
            [only] => each_code(&only.view(), visit),
            _ => {
                for (row, &code) in self.several().codes.iter().enumerate() {
                    visit(row, code);
                }
            }
        }
    }

    pub fn code(&self, row: usize) -> Code {
        match self.parts.as_slice() {
            [] => Code::NO_PARTS,
            [only] => code_at(&only.view(), row),
            _ => self.several().codes[row],
        }
    }

    /// Of a key with several parts, whose own code is not exact.
    #[inline]
    pub(super) fn part_codes(&self, row: usize) -> &[Code] {
        &self.several().part_codes[row * self.width()..][..self.width()]
    }

    pub(super) fn text(&self, part: usize, row: usize) -> &[u8] {
        match self.parts[part].view().values {
            Values::Text(texts) => texts.get(row),
            _ => unreachable!("of single values, only a text has a code that is not exact"),
        }
    }

    #[inline]
    fn several(&self) -> &Several {
        self.several.get_or_init(|| self.combine())
    }

    #[inline(never)]
    fn combine(&self) -> Several {
        let width = self.width();
        let columns = || self.parts.iter().map(Operand::view).enumerate();
        let is_packable = width <= Field::MOST_PARTS
            && columns().all(|(_, column)| matches!(column.values, Values::Int(_)));
        let mut codes = vec![Code::PACKED; self.rows];
        let mut is_packed = Vec::new();
        if is_packable {
            for (part, column) in columns() {
                let (field, numbers) = (Field::new(part, width), ints(&column));
                if !field.pack(numbers, &mut codes) || column.validity.is_some() {
                    is_packed.resize(self.rows, true);
                    for (row, is_packed) in is_packed.iter_mut().enumerate() {
                        *is_packed &= field.fits(numbers[row]) && !column.is_null(row);
                    }
                }
            }
            if !is_packed.contains(&false) {
                return Several { codes, part_codes: Vec::new() };
            }
        }
        let mut part_codes = vec![Code::NOTHING; self.rows * width];
        for (part, column) in columns() {
            let room = part_codes.as_mut_slice();
            each_code(&column, |row, code| room[row * width + part] = code);
        }
        for (row, (code, parts)) in codes.iter_mut().zip(part_codes.chunks_exact(width)).enumerate()
        {
            if is_packed.get(row) != Some(&true) {
                *code = Code::hashed(parts);
            }
        }
        Several { codes, part_codes }
    }

    pub fn may_have_nulls(&self) -> bool {
        self.parts.iter().any(|part| part.view().validity.is_some())
    }

    pub fn has_null(&self, row: usize) -> bool {
        self.parts.iter().any(|part| part.view().is_null(row))
    }

    /// Whether two keys are equal and have no null.
    #[inline(never)]
    pub fn joins(&self, row: usize, other: &Keys<'_>, other_row: usize) -> bool {
        let mut parts = self.parts.iter().zip(&other.parts);
        !self.has_null(row) && parts.all(|(a, b)| a.view().get(row) == b.view().get(other_row))
    }
}
