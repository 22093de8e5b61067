//! Random windows and rankings.

use super::expression::{TYPES, fields};
use super::generator::{Generator, Leaf, Readable};
use crate::model::Type;

/// What completes a window.
#[derive(Clone, Copy, PartialEq)]
enum Completion {
    /// The clock, at the same time for all keys, so that they can be ranked.
    SharedClock,
    OwnClock,
    EachEvent,
    LastEvent,
}

impl Generator {
    pub fn window(&mut self, feeds: bool) -> String {
        let stream = self.stream();
        let of_event = self.leaves(&stream, &stream.name, "");
        let (span, completion) = self.span();
        let keys = self.keys(&stream, &of_event);

        let mut leaves: Vec<Leaf> = (0..3).map(|_| self.aggregate(&of_event)).collect();
        let mut shown = vec![leaves[0].0.clone(), leaves[1].0.clone()];
        if self.adds(0.3) {
            shown.push(self.rounded_aggregate(&of_event));
        }
        leaves.push(("count(*)".to_string(), Type::Int));
        leaves.extend(keys.clone());
        let mut top = String::new();
        if completion == Completion::SharedClock && self.adds(0.5) {
            top = self.top(&leaves, &keys, &mut shown);
        }
        match completion {
            Completion::SharedClock | Completion::OwnClock => leaves.extend(bounds()),
            Completion::EachEvent if self.adds(0.4) => leaves.extend(of_event.clone()),
            Completion::EachEvent | Completion::LastEvent => {}
        }

        let items = match feeds {
            true => self.common_items(|this, name| match name {
                "v" | "x" => format!("{}({name})", this.dice.pick(&["sum", "min", "last"])),
                _ => format!("{}({name})", this.dice.pick(&["first", "max"])),
            }),
            false => self.items(shown, &leaves),
        };
        let filter = self.clause("WHERE", 0.3, &of_event);
        let mut text = format!("SELECT {items} FROM {}{filter} WINDOW {span}", stream.name);
        if !keys.is_empty() {
            let keys: Vec<String> = keys.into_iter().map(|(key, _)| key).collect();
            text += &format!(" GROUP BY {}", keys.join(", "));
        }
        text + &self.clause("HAVING", 0.3 * self.richness, &leaves) + &top
    }

    /// The top events of each window.
    pub fn ranking(&mut self, feeds: bool) -> String {
        let stream = self.stream();
        let of_event = self.leaves(&stream, &stream.name, "");
        let mut shown = vec!["n".to_string()];
        let top = self.top(&of_event, &of_event, &mut shown);
        let items = if feeds {
            self.common_items(|_, name| name.to_string())
        } else if self.dice.chance(0.2) {
            "*".to_string()
        } else {
            self.items(shown, &[&of_event[..], &bounds()].concat())
        };
        let filter = self.clause("WHERE", 0.3, &of_event);
        format!("SELECT {items} FROM {}{filter} WINDOW {}{top}", stream.name, self.shared_span())
    }

    fn span(&mut self) -> (String, Completion) {
        match self.dice.between(0, 7) {
            0..=2 => (self.shared_span(), Completion::SharedClock),
            3 => (format!("SESSION {}", self.duration(8)), Completion::OwnClock),
            4 => (format!("SLIDING {}", self.duration(20)), Completion::EachEvent),
            5 => (format!("SLIDING {} EVENTS", self.dice.between(1, 12)), Completion::EachEvent),
            6 => ("RUNNING".to_string(), Completion::EachEvent),
            _ => (format!("TUMBLING {} EVENTS", self.dice.between(1, 4)), Completion::LastEvent),
        }
    }

    fn shared_span(&mut self) -> String {
        if self.dice.chance(0.35) {
            return format!("HOPPING {} EVERY {}", self.duration(15), self.duration(7));
        }
        format!("TUMBLING {}", self.duration(15))
    }

    fn keys(&mut self, stream: &Readable, of_event: &[Leaf]) -> Vec<Leaf> {
        let mut keys = Vec::new();
        for _ in 0..self.dice.pick(&[0, 1, 1, 2]) {
            let ty = self.dice.pick(&TYPES);
            keys.push(match self.dice.between(0, 3) {
                0 => self.dice.pick(&fields(stream, "")),
                1 if self.adds(1.0) => (self.expression(of_event, ty, 1), ty),
                2 if self.adds(1.0) => ("(v % 2)".to_string(), Type::Int),
                _ => ("k".to_string(), Type::String),
            });
        }
        keys
    }

    /// `ORDER BY .. LIMIT`, perhaps within each of the `keys`. It may add the rank to what is shown.
    fn top(&mut self, sortable: &[Leaf], keys: &[Leaf], shown: &mut Vec<String>) -> String {
        let mut order = Vec::new();
        for _ in 0..if self.adds(0.3) { 2 } else { 1 } {
            let direction = self.dice.pick(&["", " ASC", " DESC", " DESC"]);
            order.push(self.dice.pick(sortable).0 + direction);
        }
        let mut text = format!(" ORDER BY {} LIMIT {}", order.join(", "), self.dice.between(1, 3));
        if self.adds(0.3) {
            text += " WITH TIES";
        }
        if !keys.is_empty() && self.adds(0.4) {
            text += &format!(" BY {}", self.dice.pick(keys).0);
        }
        if self.adds(0.4) {
            shown.push("row_number()".to_string());
        }
        text
    }
}

fn bounds() -> [Leaf; 2] {
    ["window_start", "window_end"].map(|bound| (bound.to_string(), Type::Int))
}
