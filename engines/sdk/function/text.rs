//! Functions on text. Places count characters from 1.

pub fn substr(text: &str, from: i64, length: Option<i64>) -> Option<String> {
    let first = if from < 0 { text.chars().count() as i64 + 1 + from } else { from };
    let end = match length {
        Some(..0) => return None,
        Some(length) => first.saturating_add(length),
        None => i64::MAX,
    };
    Some(text[byte_offset(text, first)..byte_offset(text, end)].to_owned())
}

/// Where the character at a place begins. A place outside the text gives the nearer end.
fn byte_offset(text: &str, place: i64) -> usize {
    let before = usize::try_from(place.max(1) - 1).unwrap_or(usize::MAX);
    text.char_indices().nth(before).map_or(text.len(), |(offset, _)| offset)
}

pub fn strpos(text: &str, part: &str) -> i64 {
    text.find(part).map_or(0, |offset| text[..offset].chars().count() as i64 + 1)
}

pub fn split_part(text: &str, separator: &str, place: i64) -> Option<String> {
    if separator.is_empty() {
        return None;
    }
    // Splitting from the right would differ where the separator overlaps itself.
    let before = if place < 0 { text.split(separator).count() as i64 + place } else { place - 1 };
    let part = text.split(separator).nth(usize::try_from(before).ok()?)?;
    Some(part.to_owned())
}
