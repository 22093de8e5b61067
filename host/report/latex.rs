//! LaTeX in which a stranger's text stays text, and which pdfLaTeX sets with `booktabs` alone.

use crate::text::printable;

pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '<' => escaped.push_str(r"\textless{}"),
            '>' => escaped.push_str(r"\textgreater{}"),
            '|' => escaped.push_str(r"\textbar{}"),
            '`' => escaped.push_str(r"\textasciigrave{}"),
            '\'' => escaped.push_str(r"\textquotesingle{}"),
            '"' => escaped.push_str(r"\texttt{\char34}"),
            'µ' => escaped.push_str(r"\textmu{}"),
            '…' => escaped.push_str(r"\dots{}"),
            // At the start of a row, the line break before them would take these as its own.
            '[' | '*' | '(' if escaped.trim().is_empty() => escaped.extend(['{', c, '}']),
            '-' if escaped.ends_with('-') => escaped.push_str("{}-"),
            ' '..='~' => escaped.push(c),
            'À'..='ÿ' if !"ÐÞðþ".contains(c) => escaped.push(c),
            // The default fonts lack the rest, and pdfLaTeX stops at a character that they lack.
            _ => escaped.push_str(&format!("{{[U+{:04X}]}}", u32::from(c))),
        }
    }
    escaped
}

pub(super) fn bold(latex: &str) -> String {
    format!("\\textbf{{{latex}}}")
}

/// The cells are LaTeX already. A heading that starts with `>` is set to the right.
pub(super) fn tabular(headings: &[&str], rows: Vec<Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let sides: String =
        headings.iter().map(|h| if h.starts_with('>') { 'r' } else { 'l' }).collect();
    let head = line(headings.iter().map(|h| h.trim_start_matches('>').to_string()).collect());
    let body: String = rows.into_iter().map(line).collect();
    format!(
        "\\begin{{tabular}}{{{sides}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n"
    )
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn commands_and_special_characters_become_text() {
        assert_eq!(escape(r"\input{x} 5% a_b"), r"\textbackslash{}input\{x\} 5\% a\_b");
        assert_eq!(escape("[1]--^^5c"), r"{[}1]-{}-\textasciicircum{}\textasciicircum{}5c");
        assert_eq!(escape("1.5 µs é事"), r"1.5 \textmu{}s é{[U+4E8B]}");
    }
}
