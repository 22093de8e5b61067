//! Markdown in which a stranger's text stays text.

use crate::text::printable;

/// Escapes markup, and what GitHub would turn into a mention, a link, an emoji or mathematics.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => escaped.extend(['\\', c]),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub looks for these after it has read the escapes, so only a word joiner stops it.
            '@' | '#' | ':' => escaped.extend([c].into_iter().chain("&#8288;".chars())),
            '.' if escaped.to_ascii_lowercase().ends_with("www") => escaped.push_str("&#8288;."),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The cells are Markdown already. A heading that starts with `>` is set to the right.
pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let names = headings.iter().map(|heading| heading.trim_start_matches('>').to_string());
    let rules = headings
        .iter()
        .map(|heading| if heading.starts_with('>') { "--:" } else { "---" }.to_string());
    [names.collect(), rules.collect()].into_iter().chain(rows).map(line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_and_mentions_become_text() {
        assert_eq!(super::escape("<b>|[a](b)\n@all"), r"&lt;b&gt;\|\[a\](b)\\n@&#8288;all");
    }
}
