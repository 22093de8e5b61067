//! Changes to a text that tend to leave it well-formed, and so reach the code behind the parser.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const NUMBERS: &str = "0 1 -1 2 99 0.0 0.5 1e-9 1e15 1e308 -1e308 5e-324 106751 1000000000 2262 1677 \
                       4294967296 9007199254740993 9223372036854775807 -9223372036854775808";
const SPLINTERS: [&str; 24] = [
    "", "-", "\"", "'", "\n", "\r", "\t", ",", ";", ".", ":", "/", " ", "é", "\u{feff}", "\u{a0}",
    "[", "]", "{", "}", "[]", "NaN", "+", "type:",
];

/// Words, numbers, and each other byte.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let alike = |a: &u8, b: &u8| {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_' || !byte.is_ascii();
        a.is_ascii_digit() && b.is_ascii_digit() || is_letter(a) && is_letter(b)
    };
    text.chunk_by(alike).collect()
}

/// The text with one change, which may take a part from one of the donors.
pub fn once(text: &[u8], donors: &[Vec<u8>], seed: u64) -> Vec<u8> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let donor = if random.random_bool(0.5) { text } else { donors.choose(random).unwrap() };
    let way = random.random_range(0..10);
    let [mut parts, given] = [text, donor].map(|text| match way {
        0..2 => text.split_inclusive(|byte| *byte == b'\n').collect(),
        2 => text.split_inclusive(|byte| *byte == b',').collect(),
        3 => text.split_inclusive(|byte| *byte == b' ').collect(),
        _ => tokens(text),
    });
    let mut place = |parts: &[&[u8]], starts: fn(&u8) -> bool| {
        let places = Vec::from_iter((0..parts.len()).filter(|at| starts(&parts[*at][0])));
        places.choose(random).copied().unwrap_or(0)
    };
    let starts = match way {
        4..7 => u8::is_ascii_digit,
        7..9 => u8::is_ascii_alphabetic,
        _ => |_: &u8| true,
    };
    let (at, from) = (place(&parts, starts), place(&given, starts));
    let (removed, added) = match way {
        0..4 => {
            let added = given.iter().skip(from).take(random.random_range(0..4));
            (random.random_range(0..3), added.copied().collect())
        }
        4..7 => (1, vec![Vec::from_iter(NUMBERS.split(' ')).choose(random).unwrap().as_bytes()]),
        7..9 => (1, Vec::from_iter(given.get(from).copied())),
        _ => (random.random_range(0..2), vec![SPLINTERS.choose(random).unwrap().as_bytes()]),
    };
    parts.splice(at..parts.len().min(at + removed), added);
    parts.concat()
}
