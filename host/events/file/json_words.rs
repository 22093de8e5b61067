//! The words of JSON that stand outside its strings, for the two things that serde_json cannot do:
//! read Python's `NaN` and `Infinity`, and give a number's digits as written.

use std::borrow::Cow;
use std::ops::Range;

struct Words<'a> {
    text: &'a str,
    position: usize,
}

impl Iterator for Words<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let (bytes, mut in_string) = (self.text.as_bytes(), false);
        loop {
            match bytes.get(self.position)? {
                b'"' => in_string = !in_string,
                b'\\' => self.position += 1,
                byte if !in_string && is_in_word(byte) => break,
                _ => {}
            }
            self.position += 1;
        }
        let start = self.position;
        self.position += bytes[start..].iter().take_while(|byte| is_in_word(byte)).count();
        Some(start..self.position)
    }
}

pub fn non_finite_as_null(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return Cow::Borrowed(text);
    }
    let (mut mended, mut copied) = (String::new(), 0);
    for word in (Words { text, position: 0 }) {
        if matches!(&text[word.clone()], "NaN" | "Infinity" | "-Infinity") {
            mended.extend([&text[copied..word.start], "null"]);
            copied = word.end;
        }
    }
    Cow::Owned(mended + &text[copied..])
}

/// Follows a parser through the numbers of a text. It looks at the text only when asked.
pub struct Numbers<'a> {
    words: Words<'a>,
    /// The numbers that the parser has passed since then.
    passed: usize,
}

impl<'a> Numbers<'a> {
    pub fn new(text: &'a str) -> Numbers<'a> {
        Numbers { words: Words { text, position: 0 }, passed: 0 }
    }

    pub fn pass(&mut self, count: usize) {
        self.passed += count;
    }

    pub fn next_written(&mut self) -> &'a str {
        let text = self.words.text;
        let words = self.words.by_ref().map(|word| &text[word]);
        let mut numbers = words.filter(|word| !word.starts_with(char::is_alphabetic));
        numbers.nth(std::mem::take(&mut self.passed)).unwrap_or_default()
    }
}
