//! Random selects and joins, and the clauses that all kinds of query share.

use super::expression::{TYPES, fields};
use super::generator::{COMMON_FIELDS, Generator, Leaf};

impl Generator {
    /// A condition after its keyword, with this probability.
    pub fn clause(&mut self, keyword: &str, probability: f64, leaves: &[Leaf]) -> String {
        if self.dice.chance(probability) {
            format!(" {keyword} {}", self.condition(leaves))
        } else {
            String::new()
        }
    }

    pub fn within(&mut self, most: i64) -> String {
        if self.dice.chance(0.35) {
            return format!("{} EVENTS", self.dice.between(1, most));
        }
        self.within_duration(most)
    }

    pub fn within_duration(&mut self, most: i64) -> String {
        self.duration(most) + if self.adds(0.25) { " INCLUSIVE" } else { "" }
    }

    /// All of `shown`, which tell results apart, and some random items.
    pub fn items(&mut self, mut shown: Vec<String>, leaves: &[Leaf]) -> String {
        for number in 0..self.dice.between(shown.is_empty().into(), 3) {
            let item = if self.adds(0.08) {
                self.rounded_call(leaves)
            } else if self.adds(0.5) {
                let ty = self.dice.pick(&TYPES);
                self.expression(leaves, ty, 2)
            } else {
                self.dice.pick(leaves).0
            };
            shown.push(if self.dice.chance(0.3) { format!("{item} AS c{number}") } else { item });
        }
        shown.join(", ")
    }

    /// The common fields, each made by `read` from its name.
    pub fn common_items(&mut self, mut read: impl FnMut(&mut Self, &str) -> String) -> String {
        COMMON_FIELDS.map(|(name, _)| format!("{} AS {name}", read(self, name))).join(", ")
    }

    pub fn select(&mut self, feeds: bool) -> String {
        let count = if self.adds(0.3) { self.dice.between(2, 3) } else { 1 };
        let types = [self.dice.pick(&TYPES), self.dice.pick(&TYPES)];
        let throttles = self.adds(0.25);
        let mut branches = Vec::new();
        for _ in 0..count {
            let stream = if throttles { self.stream() } else { self.dice.pick(&self.streams) };
            self.reads_late_stream |= stream.is_decided_late;
            let (source, leaves) = match self.dice.chance(0.2) {
                true => (format!("{} s", stream.name), self.leaves(&stream, "s", "s.")),
                false => (stream.name.clone(), self.leaves(&stream, &stream.name, "")),
            };
            let items = if feeds {
                self.common_items(|this, name| match name {
                    "v" | "x" if this.dice.chance(0.3) => format!("1 - {name}"),
                    _ => name.to_string(),
                })
            } else if count > 1 {
                types.map(|ty| self.expression(&leaves, ty, 1)).join(", ")
            } else if self.dice.chance(0.3) {
                "*".to_string()
            } else {
                self.items(Vec::new(), &leaves)
            };
            let filter = self.clause("WHERE", 0.85, &leaves);
            let throttle = if throttles { self.throttle(&leaves) } else { String::new() };
            branches.push(format!("SELECT {items} FROM {source}{filter}{throttle}"));
        }
        branches.join(" UNION ALL ")
    }

    fn throttle(&mut self, leaves: &[Leaf]) -> String {
        let mut text = format!(" THROTTLE {}", self.duration(15));
        for separator in &[" BY ", ", "][..self.dice.pick(&[0, 1, 1, 2])] {
            let ty = self.dice.pick(&TYPES);
            text += separator;
            text += &self.expression(leaves, ty, 1);
        }
        text
    }

    pub fn join(&mut self, feeds: bool) -> String {
        let (left, right) = (self.stream(), self.stream());
        let sides = [self.leaves(&left, "l", "l."), self.leaves(&right, "r", "r.")];
        let mut leaves = sides.concat();
        let is_left_only = |name: &str| right.fields.iter().all(|(other, _)| *other != name);
        leaves.extend(
            fields(&left, "").into_iter().filter(|(name, _)| name == "f" && is_left_only(name)),
        );

        let equalities = ["l.k = r.k", "l.k = r.k", "r.v = l.v", "l.x = r.x"];
        let mut on = vec![self.dice.pick(&equalities).to_string()];
        if self.adds(0.7) {
            let side = self.dice.pick(&sides);
            let relations =
                ["l.v < r.v", "l.v = r.x", "l.v % 2 = r.n % 2", "l.x >= r.x", "l.k <> r.k"];
            let more = match self.dice.between(0, 2) {
                0 => self.dice.pick(&relations).to_string(),
                1 => self.condition(&side),
                _ => self.condition(&leaves),
            };
            on.truncate(self.dice.between(0, 1) as usize);
            on.push(more);
        }
        let on = format!(" ON {}", on.join(" AND "));
        let pairing = match self.dice.between(0, 9) {
            0 if self.adds(1.0) => format!("LEFT LOOKUP {} r{on}", right.name),
            4..=6 if self.adds(1.0) => {
                let outer = self.dice.pick(&["LEFT", "LEFT OUTER", "RIGHT", "FULL", "FULL OUTER"]);
                format!("{outer} JOIN {} r{on} WITHIN {}", right.name, self.within_duration(14))
            }
            0..=2 => format!("LOOKUP {} r{on}", right.name),
            3 => format!("JOIN {} r WITHIN {}", right.name, self.within(4)),
            _ => format!("JOIN {} r{on} WITHIN {}", right.name, self.within(14)),
        };
        let items = match feeds {
            true => {
                self.common_items(|this, name| format!("{}.{name}", this.dice.pick(&["l", "r"])))
            }
            false => self.items(vec!["l.n".to_string(), "r.n".to_string()], &leaves),
        };
        let filter = self.clause("WHERE", 0.3 * self.richness, &leaves);
        format!("SELECT {items} FROM {} l {pairing}{filter}", left.name)
    }
}
