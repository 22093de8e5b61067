//! Keys as codes of 16 bytes, which compare without a look at types or lengths.

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, Texts, Value, Values};
use serde::{Deserialize, Serialize};

use crate::column::{Vector, length};

/// A number, a null or a text of up to 15 bytes is its own code, and so are several ints that are
/// small enough. Other keys have a hash instead, so that equal codes only suggest equal keys.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    low: u64,
    /// The top byte is a text's length, or one of the tags below.
    high: u64,
}

const PACKED: u64 = 0xfb << 56;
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
    pub(super) const NO_PARTS: Code = Code { low: 0, high: NUMBER };
    /// Of several ints that are all zero.
    pub(super) const PACKED: Code = Code { low: 0, high: PACKED };

    /// Of a key with several parts, from their codes.
    #[inline]
    pub(super) fn hashed(parts: &[Code]) -> Code {
        Code { low: parts.iter().fold(0, |hash, part| mix(hash, part.folded())), high: HASHED }
    }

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
                vector.push_short_text(&bytes, usize::from(bytes[15]));
            }
        }
    }
}

/// The bits that one of several ints has in their code.
#[derive(Clone, Copy)]
pub(super) struct Field {
    is_high: bool,
    shift: u32,
    bits: u32,
}

impl Field {
    /// With more parts, each would have too few bits to be of use.
    pub const MOST_PARTS: usize = 8;

    /// The parts go to the two words in turn, and share each word equally.
    pub fn new(part: usize, parts: usize) -> Field {
        let is_high = part % 2 == 1;
        let bits = if is_high { 56 / (parts / 2) } else { 64 / parts.div_ceil(2) };
        Field { is_high, shift: (part / 2 * bits) as u32, bits: bits as u32 }
    }

    #[inline]
    pub fn fits(self, number: i64) -> bool {
        number << (64 - self.bits) >> (64 - self.bits) == number
    }

    /// Puts each int into its code. Gives whether they all fit.
    #[inline(never)]
    pub fn pack(self, numbers: &[i64], codes: &mut [Code]) -> bool {
        let placed = |number: i64| (number as u64 & u64::MAX >> (64 - self.bits)) << self.shift;
        let pairs = codes.iter_mut().zip(numbers);
        if self.is_high {
            pairs.for_each(|(code, &number)| code.high |= placed(number));
        } else {
            pairs.for_each(|(code, &number)| code.low |= placed(number));
        }
        self.fits(numbers.iter().fold(0, |all, number| all | (number ^ number >> 63)))
    }

    #[inline]
    pub fn unpack(self, code: Code) -> Code {
        let word = if self.is_high { code.high } else { code.low };
        Code::number((((word >> self.shift) as i64) << (64 - self.bits) >> (64 - self.bits)) as u64)
    }
}

/// Gives `visit` the place and the code of each of a column's rows.
#[inline(always)]
pub(super) fn each_code(column: &Column<'_>, mut visit: impl FnMut(usize, Code)) {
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
pub(super) fn code_at(column: &Column<'_>, row: usize) -> Code {
    match column.values {
        _ if column.is_null(row) => Code::NULL,
        Values::Int(numbers) => Code::number(numbers[row] as u64),
        Values::Float(numbers) => Code::number((numbers[row] + 0.0).to_bits()),
        Values::Boolean(flags) => Code::number(flags[row].into()),
        Values::Text(texts) => Code::text(&texts, texts.offsets[row], texts.offsets[row + 1]),
    }
}
