//! Random selects, windows and joins.

use super::expression::{Leaf, TYPES, fields};
use super::{COMMON_FIELDS, Generator};
use crate::model::Type;

#[derive(Clone, Copy)]
pub enum Kind {
    Select,
    Window,
    Join,
    Pattern,
}

impl Generator {
    pub(super) fn kind(&mut self) -> Kind {
        use Kind::{Join, Pattern, Select, Window};
        self.dice.pick(&[Select, Select, Window, Window, Join, Pattern, Pattern, Pattern])
    }

    /// One that `feeds` others has the common fields as its columns.
    pub(super) fn query(&mut self, kind: Kind, feeds: bool) -> String {
        match kind {
            Kind::Select => self.select(feeds),
            Kind::Window => self.window(feeds),
            Kind::Join => self.join(feeds),
            Kind::Pattern => self.pattern(feeds),
        }
    }

    /// A condition after its keyword, with this probability.
    pub(super) fn clause(&mut self, keyword: &str, probability: f64, leaves: &[Leaf]) -> String {
        if self.dice.chance(probability) {
            format!(" {keyword} {}", self.condition(leaves))
        } else {
            String::new()
        }
    }

    pub(super) fn within(&mut self, most: i64) -> String {
        if self.dice.chance(0.35) {
            return format!("{} EVENTS", self.dice.between(1, most));
        }
        self.within_duration(most)
    }

    pub(super) fn within_duration(&mut self, most: i64) -> String {
        self.duration(most) + if self.adds(0.25) { " INCLUSIVE" } else { "" }
    }

    /// All of `shown`, which tell results apart, and some random items.
    pub(super) fn items(&mut self, mut shown: Vec<String>, leaves: &[Leaf]) -> String {
        for number in 0..self.dice.between(shown.is_empty().into(), 3) {
            let item = if self.adds(0.5) {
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
    pub(super) fn common_items(
        &mut self,
        mut read: impl FnMut(&mut Self, &str) -> String,
    ) -> String {
        COMMON_FIELDS.map(|(name, _)| format!("{} AS {name}", read(self, name))).join(", ")
    }

    fn select(&mut self, feeds: bool) -> String {
        let count = if self.adds(0.3) { self.dice.between(2, 3) } else { 1 };
        let types = [self.dice.pick(&TYPES), self.dice.pick(&TYPES)];
        let mut branches = Vec::new();
        for _ in 0..count {
            let stream = self.stream();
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
            branches.push(format!(
                "SELECT {items} FROM {source}{}",
                self.clause("WHERE", 0.85, &leaves)
            ));
        }
        branches.join(" UNION ALL ")
    }

    fn window(&mut self, feeds: bool) -> String {
        let stream = self.stream();
        let of_event = self.leaves(&stream, &stream.name, "");
        // Whether the clock completes it, and whether its groups can be ranked.
        let (span, has_bounds, can_rank) = match self.dice.between(0, 6) {
            0 | 1 => (format!("TUMBLING {}", self.duration(15)), true, true),
            2 => (format!("HOPPING {} EVERY {}", self.duration(15), self.duration(7)), true, true),
            3 => (format!("SESSION {}", self.duration(8)), true, false),
            4 => (format!("SLIDING {}", self.duration(20)), false, false),
            5 => (format!("SLIDING {} EVENTS", self.dice.between(1, 12)), false, false),
            _ => (format!("TUMBLING {} EVENTS", self.dice.between(1, 4)), false, false),
        };
        let mut keys: Vec<Leaf> = Vec::new();
        for _ in 0..self.dice.pick(&[0, 1, 1, 2]) {
            let ty = self.dice.pick(&TYPES);
            keys.push(match self.dice.between(0, 3) {
                0 => self.dice.pick(&fields(&stream, "")),
                1 if self.adds(1.0) => (self.expression(&of_event, ty, 1), ty),
                2 if self.adds(1.0) => ("(v % 2)".to_string(), Type::Int),
                _ => ("k".to_string(), Type::String),
            });
        }
        let mut leaves: Vec<Leaf> = (0..3).map(|_| self.aggregate(&of_event)).collect();
        leaves.push(("count(*)".to_string(), Type::Int));
        let order_by = self.dice.pick(&leaves).0;
        let shown = vec![leaves[0].0.clone(), leaves[1].0.clone()];
        leaves.extend(keys.clone());
        if has_bounds {
            leaves
                .extend(["window_start", "window_end"].map(|bound| (bound.to_string(), Type::Int)));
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
        text += &self.clause("HAVING", 0.3 * self.richness, &leaves);
        if can_rank && self.adds(0.5) {
            let direction = self.dice.pick(&["", " ASC", " DESC", " DESC"]);
            text += &format!(" ORDER BY {order_by}{direction} LIMIT {}", self.dice.between(1, 3));
        }
        text
    }

    fn join(&mut self, feeds: bool) -> String {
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
