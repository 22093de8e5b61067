//! The parser's place among the tokens, and the parts of the grammar that are a token or two.

use super::habits;
use crate::query::error::{Fault, Place, shown};
use crate::query::lexer::{Kind, Token, tokens};
use crate::query::limits;
use crate::query::syntax::Name;
use crate::text::{DURATION_UNITS, nearest, parse_duration_ns};

/// The units of SQL's `INTERVAL '1.5' MINUTE`, with the language's own for each.
const INTERVAL_UNITS: [(&str, &str); 7] = [
    ("NANOSECOND", "ns"),
    ("MICROSECOND", "us"),
    ("MILLISECOND", "ms"),
    ("SECOND", "s"),
    ("MINUTE", "m"),
    ("HOUR", "h"),
    ("DAY", "d"),
];

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    /// What was looked for at `next` and not found.
    expected: Vec<&'static str>,
    /// How many expressions are open, which bounds the parser's own recursion.
    pub nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Result<Parser<'a>, Fault> {
        Ok(Parser { tokens: tokens(text)?, next: 0, expected: Vec::new(), nesting: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, places: usize) -> Token<'a> {
        self.tokens[(self.next + places).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += 1;
        self.expected.clear();
        token
    }

    /// Whether the text reads an event by this alias, as in `alias.field` or `event_time(alias)`.
    pub fn reads_by_alias(&self, alias: &str) -> bool {
        self.tokens.windows(3).any(|run| {
            let is_alias = |token: &Token| token.is_name() && token.unquoted() == alias;
            run[1].is(".") && is_alias(&run[0]) || run[0].is("event_time") && is_alias(&run[2])
        })
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Place) -> Place {
        start.to(self.tokens[self.next - 1].place)
    }

    /// Takes a symbol or a phrase of keywords if it is next, and does not offer it in errors.
    pub fn take_quietly(&mut self, phrase: &str) -> bool {
        let found = phrase.split(' ').enumerate().all(|(i, word)| self.ahead(i).is(word));
        if found {
            for _ in phrase.split(' ') {
                self.advance();
            }
        }
        found
    }

    pub fn take(&mut self, phrase: &'static str) -> bool {
        let found = self.take_quietly(phrase);
        if !found {
            self.expected.push(phrase);
        }
        found
    }

    pub fn expect(&mut self, phrase: &'static str) -> Result<(), Fault> {
        if self.take(phrase) { Ok(()) } else { self.unexpected() }
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Option<T> {
        choices.iter().find(|(phrase, _)| self.take(phrase)).map(|(_, choice)| *choice)
    }

    pub fn end(&mut self) -> Result<(), Fault> {
        self.take_quietly(";");
        if self.peek().kind == Kind::End {
            return Ok(());
        }
        self.expected.push("the end of the query");
        self.unexpected()
    }

    /// The fault of finding the next token in place of all that was looked for.
    pub fn unexpected<T>(&self) -> Result<T, Fault> {
        let spell = |phrase: &&str| {
            if phrase.starts_with(char::is_alphabetic) { phrase.to_string() } else { shown(phrase) }
        };
        let mut choices: Vec<String> = self.expected.iter().map(spell).collect();
        let mut wanted = choices.pop().unwrap_or_default();
        if !choices.is_empty() {
            wanted = format!("{} or {wanted}", choices.join(", "));
        }
        let keywords = self.expected.iter().filter(|phrase| phrase.starts_with(char::is_uppercase));
        let slip = nearest(self.peek().text, keywords.copied());
        let slip = slip.filter(|_| self.peek().kind == Kind::Word);
        let (before, rest) = self.tokens.split_at(self.next.min(self.tokens.len()));
        let remedy = match (habits::remedy(before, rest), slip) {
            (Some(remedy), _) => format!("; {remedy}"),
            (None, Some(keyword)) => format!("; did you mean {keyword}?"),
            (None, None) => String::new(),
        };
        self.wanted(&wanted).map_err(|fault| Fault { message: fault.message + &remedy, ..fault })
    }

    pub fn wanted<T>(&self, what: &str) -> Result<T, Fault> {
        let token = self.peek();
        match token.kind {
            Kind::End => token.place.fault(format!("expected {what}, but the query ends")),
            _ => token.place.fault(format!("expected {what}, but found {}", shown(token.text))),
        }
    }

    /// One or more, with commas between.
    pub fn list<T>(&mut self, each: fn(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let mut list = vec![each(self)?];
        while self.take(",") {
            list.push(each(self)?);
        }
        Ok(list)
    }

    /// A name, where the grammar needs one. A keyword serves, unless what follows it shows that it
    /// begins the next clause and the name is missing.
    pub fn name(&mut self, what: &str) -> Result<Name, Fault> {
        let token = self.peek();
        let begins_clause = token.is_connective() && !self.ahead(1).can_follow_operand();
        if token.is_name() && !begins_clause { self.any_name() } else { self.wanted(what) }
    }

    /// Any keyword serves here, since a stream such as `Order` may be followed by its alias.
    pub fn stream_name(&mut self) -> Result<Name, Fault> {
        if self.peek().is_name() { self.any_name() } else { self.wanted("a stream") }
    }

    /// The next token as a name, whatever word it is.
    pub fn any_name(&mut self) -> Result<Name, Fault> {
        let token = self.advance();
        let text = token.unquoted();
        if text.is_empty() {
            return token.place.fault("a name cannot be empty; the empty string is written ''");
        }
        Ok(Name { text, place: token.place })
    }

    pub fn count(&mut self, least: u32) -> Result<u32, Fault> {
        match self.peek().text.parse() {
            Ok(count) if (least..=limits::COUNT).contains(&count) => {
                self.advance();
                Ok(count)
            }
            _ => self.wanted(&format!("a whole number from {least} to {}", limits::COUNT)),
        }
    }

    /// One or more keys, with commas between.
    pub fn keys<T>(&mut self, key: fn(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let start = self.peek().place;
        let keys = self.list(key)?;
        if keys.len() > limits::KEYS {
            let message = format!("{} keys are too many; the most is {}", keys.len(), limits::KEYS);
            return start.fault(message);
        }
        Ok(keys)
    }

    /// A keyword and its keys, or no keys if the keyword is not next.
    pub fn keys_after<T>(
        &mut self,
        keyword: &'static str,
        key: fn(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        if self.take(keyword) { self.keys(key) } else { Ok(Vec::new()) }
    }

    /// Whether an `INTERVAL` is next, or a number and a unit with or without a space.
    pub fn at_duration(&self) -> bool {
        let is_unit = |token: Token| DURATION_UNITS.iter().any(|(unit, _)| *unit == token.text);
        self.peek().kind == Kind::Duration
            || self.peek().kind == Kind::Number && is_unit(self.ahead(1))
            || self.peek().is("INTERVAL") && self.ahead(1).kind == Kind::String
    }

    pub fn duration_ns(&mut self) -> Result<i64, Fault> {
        if !self.at_duration() {
            return self.wanted("a duration (a number and one of ns, us, ms, s, m, h, d)");
        }
        let first = self.advance();
        let text = match first.kind {
            Kind::Duration => first.text.to_string(),
            Kind::Number => format!("{}{}", first.text, self.advance().text),
            _ => self.interval()?,
        };
        if text.len() > 100 {
            return first.place.fault("this is too long for a duration; write one such as `1.5s`");
        }
        parse_duration_ns(&text).or_else(|message| self.since(first.place).fault(message))
    }

    /// What follows `INTERVAL`, written as the language writes a duration.
    fn interval(&mut self) -> Result<String, Fault> {
        let number = self.advance();
        if number.unquoted().contains(|c: char| !c.is_ascii_digit() && c != '.') {
            return number
                .place
                .fault("only a number goes in the quotes, as in `INTERVAL '1.5' MINUTE`");
        }
        let singular = self.peek().text.strip_suffix(['s', 'S']).unwrap_or(self.peek().text);
        match INTERVAL_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(singular)) {
            Some((_, unit)) => {
                self.advance();
                Ok(format!("{}{unit}", number.unquoted()))
            }
            None => self.wanted("a unit from NANOSECOND to DAY"),
        }
    }
}
