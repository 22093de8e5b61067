//! Keys as codes of 16 bytes, which compare without a look at types or lengths.

use std::cell::OnceCell;

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, Texts, Value, Values};

use crate::column::{Vector, length};
use crate::expr::{Evaluator, Id, Operand};

/// A number, a null or a text of up to 15 bytes is its own code. Longer text and keys of several
/// parts have a hash instead, so that equal codes only suggest equal keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code {
    low: u64,
    /// The top byte is a text's length, or one of the tags below.
    high: u64,
}

const NUMBER: u64 = 0xfc << 56;
const NULL: u64 = 0xfd << 56;
const NOTHING: u64 = 0xfe << 56;
const HASHED: u64 = 0xff << 56;

/// For each length, the bits that a text has in a code's two words.
static TEXT_MASKS: [[u64; 2]; 16] = {
    let mut masks = [[0; 2]; 16];
    let mut length = 0;
    while length < 16 {
        let mask = (1u128 << (8 * length)) - 1;
        masks[length] = [mask as u64, (mask >> 64) as u64];
        length += 1;
    }
    masks
};

#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Code {
    /// Equal to the code of no key.
    pub const NOTHING: Code = Code { low: 0, high: NOTHING };
    const NULL: Code = Code { low: 0, high: NULL };
    const NO_PARTS: Code = Code { low: 0, high: NUMBER };

    #[inline]
    fn number(bits: u64) -> Code {
        Code { low: bits, high: NUMBER }
    }

    #[inline]
    fn text(texts: &Texts<'_>, start: u32, end: u32) -> Code {
        let (start, length) = (start as usize, (end - start) as usize);
        match texts.bytes.get(start..).and_then(<[u8]>::first_chunk) {
            Some(piece) if length < 16 => Code::short_text(piece, length),
            _ => Code::any_text(&texts.bytes[start..][..length]),
        }
    }

    #[inline]
    fn short_text(piece: &[u8; 16], length: usize) -> Code {
        let word = |half: usize| {
            bytemuck::pod_read_unaligned::<u64>(&piece[8 * half..][..8]) & TEXT_MASKS[length][half]
        };
        Code { low: word(0), high: word(1) | (length as u64) << 56 }
    }

    #[cold]
    #[inline(never)]
    fn any_text(text: &[u8]) -> Code {
        let Some(last) = text.last_chunk::<8>().filter(|_| text.len() >= 16) else {
            let mut piece = [0; 16];
            piece[..text.len()].copy_from_slice(text);
            return Code::short_text(&piece, text.len());
        };
        let words = text.as_chunks::<8>().0.iter().chain([last]).map(|w| u64::from_le_bytes(*w));
        Code { low: words.fold(text.len() as u64, mix), high: HASHED }
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.high == NULL
    }

    #[inline]
    pub fn is_exact(self) -> bool {
        self.high != HASHED
    }

    /// Whether the codes alone show that two keys are equal.
    #[inline]
    pub fn is_surely(self, other: Code) -> bool {
        self.equals(other) & other.is_exact()
    }

    /// As `==`, but without a branch.
    #[inline]
    pub fn equals(self, other: Code) -> bool {
        (self.low ^ other.low) | (self.high ^ other.high) == 0
    }

    #[inline]
    fn folded(self) -> u64 {
        self.low ^ self.high.wrapping_mul(0xbf58_476d_1ce4_e5b9)
    }

    /// Its top bits are the best.
    #[inline]
    pub fn hash(self) -> u64 {
        let folded = self.folded();
        (folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Adds the key that an exact code stands for to a vector of its type.
    #[inline]
    pub fn decode(self, vector: &mut Vector) {
        match (self.high, vector.value_type()) {
            (NULL, _) => vector.push(&Value::Null),
            (_, ValueType::Int | ValueType::Float) => vector.push_word(Some(self.low)),
            (_, ValueType::Boolean) => vector.push(&Value::Boolean(self.low != 0)),
            (_, ValueType::Text) => {
                let bytes: [u8; 16] = bytemuck::cast([self.low, self.high]);
                vector.push_text(Some(&bytes[..usize::from(bytes[15])]));
            }
        }
    }
}

/// Gives `visit` the place and the code of each of a column's rows.
#[inline(always)]
fn each_code(column: &Column<'_>, mut visit: impl FnMut(usize, Code)) {
    match (column.values, column.validity) {
        (Values::Int(numbers), None) => {
            for (row, &number) in numbers.iter().enumerate() {
                visit(row, Code::number(number as u64));
            }
        }
        (Values::Text(texts), None) => {
            for (row, bounds) in texts.offsets.windows(2).enumerate() {
                visit(row, Code::text(&texts, bounds[0], bounds[1]));
            }
        }
        _ => (0..length(column)).for_each(|row| visit(row, code_at(column, row))),
    }
}

#[inline]
fn code_at(column: &Column<'_>, row: usize) -> Code {
    match column.values {
        _ if column.is_null(row) => Code::NULL,
        Values::Int(numbers) => Code::number(numbers[row] as u64),
        Values::Float(numbers) => Code::number((numbers[row] + 0.0).to_bits()),
        Values::Boolean(flags) => Code::number(flags[row].into()),
        Values::Text(texts) => Code::text(&texts, texts.offsets[row], texts.offsets[row + 1]),
    }
}

/// A key for each of some rows.
pub struct Keys<'a> {
    parts: Vec<Operand<'a>>,
    rows: usize,
    /// Of keys with several parts.
    hashes: OnceCell<Vec<u64>>,
}

impl<'a> Keys<'a> {
    pub fn new(parts: impl Iterator<Item = Operand<'a>>, rows: usize) -> Keys<'a> {
        let parts: Vec<Operand<'a>> = parts.collect();
        assert!(parts.iter().all(|part| length(&part.view()) == rows), "a key has all its parts");
        Keys { parts, rows, hashes: OnceCell::new() }
    }

    /// The keys of a selection's rows, by their places in it.
    pub fn at(values: &Evaluator<'a>, parts: &[Id], selection: &[u32]) -> Keys<'a> {
        Keys::new(parts.iter().map(|&part| values.at(part, selection)), selection.len())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Gives `visit` each row and its code.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, Code)) {
        match self.parts.as_slice() {
            [] => (0..self.rows).for_each(|row| visit(row, Code::NO_PARTS)),
            [only] => each_code(&only.view(), visit),
            _ => {
                for (row, &low) in self.hashes().iter().enumerate() {
                    visit(row, Code { low, high: HASHED });
                }
            }
        }
    }

    pub fn code(&self, row: usize) -> Code {
        match self.parts.as_slice() {
            [] => Code::NO_PARTS,
            [only] => code_at(&only.view(), row),
            _ => Code { low: self.hashes()[row], high: HASHED },
        }
    }

    fn hashes(&self) -> &[u64] {
        self.hashes.get_or_init(|| {
            let mut hashes = vec![0; self.rows];
            for column in self.parts.iter().map(Operand::view) {
                let hashes = hashes.as_mut_slice();
                each_code(&column, |row, code| hashes[row] = mix(hashes[row], code.folded()));
            }
            hashes
        })
    }

    pub fn may_have_nulls(&self) -> bool {
        self.parts.iter().any(|part| part.view().validity.is_some())
    }

    pub fn has_null(&self, row: usize) -> bool {
        self.parts.iter().any(|part| part.view().is_null(row))
    }

    pub fn values(&self, row: usize) -> Box<[Value<'static>]> {
        self.parts.iter().map(|part| part.view().get(row).into_owned()).collect()
    }

    pub fn is(&self, row: usize, values: &[Value<'_>]) -> bool {
        self.parts.iter().zip(values).all(|(part, value)| {
            let column = part.view();
            match (column.values, value) {
                (Values::Text(texts), Value::Text(text)) => {
                    texts.get(row) == text.as_bytes() && !column.is_null(row)
                }
                _ => column.get(row) == *value,
            }
        })
    }

    /// Whether two keys are equal and have no null.
    #[inline(never)]
    pub fn joins(&self, row: usize, other: &Keys<'_>, other_row: usize) -> bool {
        let mut parts = self.parts.iter().zip(&other.parts);
        !self.has_null(row) && parts.all(|(a, b)| a.view().get(row) == b.view().get(other_row))
    }
}
