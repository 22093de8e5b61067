//! Text that people write and read: durations, suggestions, and text from strangers.

/// The units of a duration with their nanoseconds, from the longest.
pub const DURATION_UNITS: [(&str, i64); 7] = [
    ("d", 86_400_000_000_000),
    ("h", 3_600_000_000_000),
    ("m", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1_000),
    ("ns", 1),
];

/// Reads a duration such as `1.5s` or `1e3 ms` as nanoseconds, exactly.
///
/// # Errors
/// A sentence for the user, if the text is no duration, is finer than a nanosecond or is too long.
pub fn parse_duration_ns(text: &str) -> Result<i64, String> {
    let malformed = || {
        format!(
            "`{}` is not a duration; write a number and one of ns, us, ms, s, m, h, d, as in `1.5s`",
            printable(text)
        )
    };
    let trimmed = text.trim();
    let number = trimmed.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &trimmed[number.len()..];
    let (_, unit_ns) =
        DURATION_UNITS.iter().find(|(name, _)| *name == unit).ok_or_else(malformed)?;
    let number = number.trim_end();
    let is_signed = number.starts_with(['+', '-']);
    if is_signed || number.parse::<f64>().is_err() {
        return Err(malformed());
    }
    match scale_decimal(number, *unit_ns) {
        Some((ns, true)) => Ok(ns),
        Some((_, false)) => {
            Err(format!("`{trimmed}` is not a whole number of nanoseconds; round it"))
        }
        None => Err(format!("`{trimmed}` is too long; a duration is at most 106751d")),
    }
}

/// A number as Rust spells it, times a factor and cut toward zero, and whether that is exact. None
/// if the text is no number or the product does not fit.
pub fn scale_decimal(number: &str, factor: i64) -> Option<(i64, bool)> {
    /// Times the nanoseconds of a day, so many digits still fit in 128 bits.
    const MOST_DIGITS: usize = 24;
    if let Ok(whole) = number.parse::<i64>() {
        return Some((whole.checked_mul(factor)?, true));
    }
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let all = format!("{whole}{fraction}");
    if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = all.trim_start_matches('0');
    let (kept, dropped) = digits.split_at(digits.len().min(MOST_DIGITS));
    let power =
        i64::from(exponent.parse::<i32>().ok()?) + dropped.len() as i64 - fraction.len() as i64;
    let size = kept.bytes().fold(0, |size, digit| size * 10 + i128::from(digit - b'0'));
    let signed = if mantissa.starts_with('-') { -size } else { size };
    let (scaled, is_exact) = scale_digits(signed, power, factor)?;
    Some((scaled, is_exact && dropped.bytes().all(|digit| digit == b'0')))
}

/// As [`scale_decimal`], for `digits` times ten to the `power`.
pub fn scale_digits(digits: i128, power: i64, factor: i64) -> Option<(i64, bool)> {
    let product = digits.checked_mul(factor.into())?;
    let ten = u32::try_from(power.abs()).ok().and_then(|power| 10_i128.checked_pow(power));
    let (scaled, is_exact) = match ten {
        Some(ten) if power < 0 => (product / ten, product % ten == 0),
        Some(ten) => (product.checked_mul(ten)?, true),
        None if power < 0 || product == 0 => (0, product == 0),
        None => return None,
    };
    Some((scaled.try_into().ok()?, is_exact))
}

/// Writes a duration exactly, in the longest unit that divides it, as [`parse_duration_ns`] reads it.
pub fn format_duration(ns: i64) -> String {
    if ns == 0 {
        return "0s".to_string();
    }
    let (unit, unit_ns) =
        DURATION_UNITS.iter().find(|(_, each)| ns % each == 0).unwrap_or(&("ns", 1));
    format!("{}{unit}", ns / unit_ns)
}

/// Reads a size such as `512MiB`, `2G` or `1.5GB` as bytes. A bare prefix is binary.
///
/// # Errors
/// A sentence for the user, if the text is no size.
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let malformed =
        || format!("`{}` is not a size; write one such as `512MiB` or `2GB`", printable(text));
    let number = text.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit_bytes = match &*text.trim()[number.len()..].to_ascii_lowercase() {
        "" | "b" => 1_u64,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        "t" | "tib" => 1 << 40,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "tb" => 1_000_000_000_000,
        _ => return Err(malformed()),
    };
    let count: f64 = number.trim().parse().map_err(|_| malformed())?;
    let bytes = count * unit_bytes as f64;
    if (0.0..1e18).contains(&bytes) { Ok(bytes as u64) } else { Err(malformed()) }
}

/// The known name that `unknown` is most likely a slip for, if any is close.
pub fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance is quadratic in the length, and no slip explains a name this long.
    let fold = |name: &str| name.chars().take(200).collect::<String>().to_lowercase();
    let unknown = fold(unknown);
    let mut candidates = Vec::new();
    for name in known {
        let folded = fold(name);
        let distance = strsim::osa_distance(&unknown, &folded);
        let allowed = (unknown.chars().count().max(folded.chars().count()) / 3).max(1);
        let is_part = unknown.len().min(folded.len()) >= 3
            && (folded.contains(&unknown) || unknown.contains(&folded));
        if distance <= allowed {
            candidates.push((distance, name));
        } else if is_part {
            // Among names that merely share a part, the first listed is as likely as the shortest.
            candidates.push((usize::MAX, name));
        }
    }
    candidates.into_iter().min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// The remedy for an unknown name: the nearest known one or, failing that, the first few.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 16;
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = nearest(unknown, known.iter().copied()) {
        return format!("did you mean `{}`?", printable(name));
    }
    if known.is_empty() {
        return "there are none to choose from".to_string();
    }
    let listed: Vec<String> =
        known.iter().take(MOST_LISTED).map(|name| format!("`{}`", printable(name))).collect();
    let rest = if known.len() > MOST_LISTED { ", ..." } else { "" };
    format!("choose from {}{rest}", listed.join(", "))
}

/// Whether a character can neither drive a terminal nor reorder the text around it.
pub fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that is safe to print: control characters and direction overrides become escapes.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if is_printable(c) {
            line.push(c);
        } else {
            line.extend(c.escape_default());
        }
    }
    line
}

/// [`printable`], cut to `most_chars` characters and an ellipsis.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

/// Any text as part of a file's name or an address: lower-case letters, digits and hyphens.
pub fn slug(text: &str) -> String {
    const MOST_BYTES: usize = 70;
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(MOST_BYTES);
    if slug.is_empty() { "unnamed".to_string() } else { slug.trim_end_matches('-').to_string() }
}

/// Sets the thousands of a count apart.
pub fn with_thousands(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number rounded to a whole one, with thousands set apart.
pub fn whole(value: f64) -> String {
    let sign = if value <= -0.5 { "-" } else { "" };
    format!("{sign}{}", with_thousands(format!("{:.0}", value.abs())))
}

/// As in `1 run` and `2 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_thousands(count), if count == 1 { "" } else { "s" })
}

/// How many of a list a sentence usually names.
pub const FEW_NAMES: usize = 3;

/// As in `a, b and c`, or `a, b, c and 4 more`.
pub fn some_of(names: impl IntoIterator<Item = String>, most_named: usize) -> String {
    let mut names: Vec<String> = names.into_iter().collect();
    if names.len() > most_named {
        let rest = names.drain(most_named..).count();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => "none".to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_exactly() {
        for (text, ns) in [
            ("1.5s", 1_500_000_000),
            ("0.3 s", 300_000_000),
            ("1e3ms", 1_000_000_000),
            ("0.1h", 360_000_000_000),
            ("0ns", 0),
            ("9223372036854775807ns", i64::MAX),
        ] {
            assert_eq!(parse_duration_ns(text), Ok(ns), "{text}");
            assert_eq!(parse_duration_ns(&format_duration(ns)), Ok(ns), "{text}");
        }
    }

    #[test]
    fn a_bad_duration_names_its_fault() {
        for (text, fault) in [
            ("5", "not a duration"),
            ("-5s", "not a duration"),
            ("5min", "not a duration"),
            ("0.5ns", "whole number"),
            ("200000d", "too long"),
            ("1e300s", "too long"),
        ] {
            assert!(parse_duration_ns(text).unwrap_err().contains(fault), "{text}");
        }
    }

    #[test]
    fn sizes_are_binary_or_decimal_as_written() {
        let sizes = ["7", "2k", "512MiB", "1.5 GB"].map(parse_bytes);
        assert_eq!(sizes, [Ok(7), Ok(2048), Ok(512 << 20), Ok(1_500_000_000)]);
        assert!(["-1M", "lots", "1MiBs", "NaN"].iter().all(|text| parse_bytes(text).is_err()));
    }

    #[test]
    fn a_slip_gets_the_nearest_name_and_nonsense_gets_the_list() {
        assert_eq!(suggest("pirce", ["symbol", "price"]), "did you mean `price`?");
        assert_eq!(suggest("volume", ["symbol", "price"]), "choose from `symbol`, `price`");
    }

    #[test]
    fn terminal_escapes_become_text() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }
}
