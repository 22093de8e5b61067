use crate::feeds::{Feed, Inputs};
use crate::keys::Keys;
use crate::keys::{Dictionary, UNKNOWN};

/// The number of the key of each of a feed's events, or [`UNKNOWN`] where it has a null.
pub fn key_numbers(inputs: &Inputs<'_>, feed: &Feed, dictionary: &mut Dictionary) -> Vec<u32> {
    let mut numbers = Vec::new();
    if let Some((input, selection)) = inputs.of(feed) {
        let keys = Keys::at(&input.values, &feed.key, selection);
        dictionary.insert(&keys, &mut numbers);
        if keys.may_have_nulls() {
            (0..numbers.len())
                .filter(|&row| keys.has_null(row))
                .for_each(|row| numbers[row] = UNKNOWN);
        }
    }
    numbers
}
