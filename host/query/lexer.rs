//! Splits query text into tokens, and writes names and strings as tokens.

use std::ops::Range;

use super::error::{Fault, Place, shown};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// A keyword or a bare name: only the parser can tell which.
    Word,
    QuotedName,
    String,
    Number,
    /// A number with letters attached.
    Duration,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub place: Place,
}

/// The only words that can never be bare names.
const RESERVED: [&str; 4] = ["NOT", "NULL", "TRUE", "FALSE"];

/// The words that can come straight after a name or an expression.
const CONNECTIVES: [&str; 31] = [
    "AFTER",
    "AND",
    "AS",
    "ASC",
    "BETWEEN",
    "DESC",
    "ELSE",
    "END",
    "FROM",
    "GROUP",
    "HAVING",
    "IN",
    "IS",
    "JOIN",
    "KEEP",
    "LIKE",
    "LIMIT",
    "LOOKUP",
    "NOT",
    "ON",
    "OR",
    "ORDER",
    "PARTITION",
    "TARGET",
    "THEN",
    "UNION",
    "USING",
    "WHEN",
    "WHERE",
    "WINDOW",
    "WITHIN",
];

/// More such words. Unlike the connectives, each is also a source's alias with no `AS` before it.
const WEAK_CONNECTIVES: [&str; 12] = [
    "CROSS",
    "DEFINE",
    "FULL",
    "INNER",
    "LEFT",
    "MATCH_RECOGNIZE",
    "MEASURES",
    "ONE",
    "OUTER",
    "PATTERN",
    "RIGHT",
    "THROTTLE",
];

/// The words that are keywords in some places where a name could stand.
const OPENERS: [&str; 6] = ["ANY", "CASE", "DISTINCT", "NEXT", "PATTERN", "STRICT"];

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 25] = [
    "->", "||", "!=", "<>", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")", "[", "]",
    "{", "}", ",", ".", "?", ";", "|",
];

fn among(word: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Token<'_> {
    /// Whether it is this keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_name(&self) -> bool {
        self.kind == Kind::QuotedName || self.kind == Kind::Word && !among(self.text, &RESERVED)
    }

    pub fn is_connective(&self) -> bool {
        self.kind == Kind::Word && among(self.text, &CONNECTIVES)
    }

    /// Whether it is a name or a literal, and so cannot come straight after another.
    pub fn is_operand(&self) -> bool {
        !matches!(self.kind, Kind::Symbol | Kind::End) && !self.is_connective()
    }

    /// Whether it could come straight after a name or an expression.
    pub fn can_follow_operand(&self) -> bool {
        !self.is_operand() || among(self.text, &WEAK_CONNECTIVES)
    }

    /// The name or string that it spells.
    pub fn unquoted(&self) -> String {
        match self.kind {
            Kind::QuotedName => self.text[1..self.text.len() - 1].replace("\"\"", "\""),
            Kind::String => self.text[1..self.text.len() - 1].replace("''", "'"),
            _ => self.text.to_string(),
        }
    }
}

/// Writes a stream, field or alias name as query text, in double quotes where it could need them.
pub fn quote_name(name: &str) -> String {
    let is_word = name.starts_with(starts_word) && name.chars().all(continues_word);
    let is_keyword = among(name, &RESERVED) || among(name, &CONNECTIVES) || among(name, &OPENERS);
    if is_word && !is_keyword {
        name.to_string()
    } else {
        format!("\"{}\"", name.replace('"', "\"\""))
    }
}

/// Writes a string as a literal of query text.
pub fn quote_string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// The bytes of each token, for tools that edit queries. Text that is not all tokens has none.
pub(crate) fn token_ranges(text: &str) -> Vec<Range<usize>> {
    let tokens =
        tokens(text).unwrap_or_default().into_iter().filter(|token| token.kind != Kind::End);
    tokens.map(|token| token.place.start..token.place.end).collect()
}

/// The tokens of the text, of which the last is [`Kind::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, Fault> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    let mut end = 0;
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("--") {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
            continue;
        }
        let start = text.len() - rest.len();
        let here = Place { start, end: start + first.len_utf8() };
        let (kind, length) = if starts_word(first) {
            (Kind::Word, word_length(rest))
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            let digits = number_length(rest);
            let unit = word_length(&rest[digits..]);
            (if unit == 0 { Kind::Number } else { Kind::Duration }, digits + unit)
        } else if first == '\'' || first == '"' {
            let Some(length) = quoted_length(rest, first) else {
                return here.fault(format!("this quote is never closed; end it with {first}"));
            };
            (if first == '"' { Kind::QuotedName } else { Kind::String }, length)
        } else if rest.starts_with("==") {
            return here.fault("`==` is not an operator; write `=`");
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            (Kind::Symbol, symbol.len())
        } else {
            let remedy = match first {
                '&' => "write AND",
                '^' | '$' if tokens.iter().any(|token: &Token| token.is("MATCH_RECOGNIZE")) => {
                    "a row pattern has no anchors; for a partition's first row, \
                     define a variable as `PREV(time) IS NULL`"
                }
                '!' => "write NOT, or `!=`",
                '‘' | '’' | '“' | '”' | '`' => {
                    "write a 'string' or a \"name\" in plain quotes"
                }
                _ => "a name that holds it goes in \"double quotes\"",
            };
            let character = shown(&rest[..first.len_utf8()]);
            return here.fault(format!("{character} has no meaning here; {remedy}"));
        };
        end = start + length;
        tokens.push(Token { kind, text: &rest[..length], place: Place { start, end } });
        rest = rest[length..].trim_start();
    }
    tokens.push(Token { kind: Kind::End, text: "", place: Place { start: end, end } });
    Ok(tokens)
}

fn word_length(text: &str) -> usize {
    text.find(|c| !continues_word(c)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let past_digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut length = past_digits(0);
    if bytes.get(length) == Some(&b'.') {
        length = past_digits(length + 1);
    }
    match bytes[length..] {
        [b'e' | b'E', b'0'..=b'9', ..] => past_digits(length + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => past_digits(length + 2),
        _ => length,
    }
}

/// The length up to the closing quote. A doubled quote does not close.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with(quote) {
        length += text[length + 1..].find(quote)? + 2;
    }
    Some(length)
}
