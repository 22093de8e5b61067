//! Random patterns.

use super::expression::fields;
use super::generator::{COMMON_FIELDS, Generator, Leaf, Readable};
use crate::model::Type;

const LINKS: [&str; 4] = ["STRICT", "NEXT", "ANY", "ANY"];
const REQUIRED_REPEATS: [&str; 6] = ["+", "+", "{2}", "{2,}", "{1,3}", "{1}"];
const OPTIONAL_REPEATS: [&str; 4] = ["?", "*", "{0,2}", "{0,}"];

/// An atom that binds events.
#[derive(Clone)]
struct Bound {
    alias: String,
    stream: Readable,
    repeats: bool,
}

/// A pattern's steps so far.
struct Draft {
    /// Few, so that steps compete for the same events.
    streams: Vec<Readable>,
    steps: Vec<String>,
    bound: Vec<Bound>,
    atoms: u8,
}

impl Generator {
    pub fn pattern(&mut self, feeds: bool) -> String {
        let streams = (0..self.dice.between(1, 3)).map(|_| self.stream()).collect();
        let mut draft = Draft { streams, steps: Vec::new(), bound: Vec::new(), atoms: 0 };
        for place in 0..self.dice.pick(&[1, 2, 2, 2, 3, 3, 4]) {
            let is_guarded = place > 0 && self.negations(&mut draft, 0.2);
            self.step(&mut draft, place > 0 && !is_guarded);
        }
        let ends_in_not = self.negations(&mut draft, 0.15);

        let mut text = draft.steps.join(" -> ");
        if self.dice.chance(0.35) {
            text += self.dice.pick(&[
                " PARTITION BY k",
                " PARTITION BY k",
                " PARTITION BY v",
                " PARTITION BY x, k",
            ]);
        }
        let using = if self.dice.chance(0.6) {
            format!(" USING {}", self.dice.pick(&LINKS))
        } else {
            String::new()
        };
        let repeats = draft.bound.iter().any(|atom| atom.repeats);
        let branches = using.contains("ANY") || text.contains("ANY");
        let most = if repeats && branches { 7 } else { 18 };
        if ends_in_not {
            text += &format!(" WITHIN {}", self.within_duration(7));
        } else if branches || draft.bound.len() > 1 && repeats || self.dice.chance(0.6) {
            text += &format!(" WITHIN {}", self.within(most));
        }
        text += &using;
        if self.adds(0.45) {
            text += self.dice.pick(&[
                " KEEP ALL",
                " KEEP FIRST",
                " KEEP FIRST",
                " KEEP LAST",
                " KEEP LAST",
            ]);
        }
        if !ends_in_not && self.adds(0.5) {
            text +=
                &format!(" AFTER MATCH {}", self.dice.pick(&["CONSUME", "SKIP", "ONCE", "STOP"]));
        }
        if self.adds(0.3) {
            text += &format!(" TARGET {}", self.dice.pick(&draft.bound).alias);
        }

        let leaves: Vec<Leaf> =
            draft.bound.iter().flat_map(|atom| self.bound_leaves(atom)).collect();
        text += &self.clause("WHERE", 0.25 * self.richness, &leaves);
        let identity = |Bound { alias, repeats, .. }: &Bound| match repeats {
            true => format!("count({alias}), sum({alias}.n * {alias}.n)"),
            false => format!("{alias}.n"),
        };
        let mut shown: Vec<String> = draft.bound.iter().map(identity).collect();
        if self.adds(0.1) {
            let atom = self.dice.pick(&draft.bound);
            shown.push(self.rounded_aggregate(&fields(&atom.stream, &format!("{}.", atom.alias))));
        }
        let items = match feeds {
            true => self.common_items(|this, name| {
                format!("{}.{name}", this.dice.pick(&draft.bound).alias)
            }),
            false => self.items(shown, &leaves),
        };
        format!("SELECT {items} FROM PATTERN {text}")
    }

    /// Adds one or two `NOT`s with this probability, and says whether it did.
    fn negations(&mut self, draft: &mut Draft, probability: f64) -> bool {
        let count = if self.adds(probability) { self.dice.pick(&[1, 1, 1, 2]) } else { 0 };
        for _ in 0..count {
            let (text, _) = self.atom(draft, "");
            draft.steps.push(format!("NOT {text}"));
        }
        count > 0
    }

    fn step(&mut self, draft: &mut Draft, may_be_optional: bool) {
        let link =
            if self.adds(0.25) { format!("{} ", self.dice.pick(&LINKS)) } else { String::new() };
        let is_group = self.adds(0.25);
        let mut repeat = String::new();
        if !is_group && self.dice.chance(0.1 + 0.35 * self.richness) {
            let is_optional = may_be_optional && self.dice.chance(0.5);
            repeat +=
                self.dice.pick(if is_optional { &OPTIONAL_REPEATS } else { &REQUIRED_REPEATS });
            if self.adds(0.5) {
                repeat += &format!(" {}", self.dice.pick(&LINKS));
            }
        }
        let count = if is_group { self.dice.pick(&[2, 2, 3]) } else { 1 };
        let (texts, atoms): (Vec<_>, Vec<_>) =
            (0..count).map(|_| self.atom(draft, &repeat)).unzip();
        let text = texts.join(self.dice.pick(&[" AND ", " OR "]));
        draft.steps.push(if is_group { format!("{link}({text})") } else { link + &text });
        draft.bound.extend(atoms);
    }

    fn atom(&mut self, draft: &mut Draft, repeat: &str) -> (String, Bound) {
        let alias = format!("e{}", draft.atoms);
        draft.atoms += 1;
        let atom =
            Bound { alias, stream: self.dice.pick(&draft.streams), repeats: !repeat.is_empty() };
        let prefix = if self.dice.chance(0.2) { format!("{}.", atom.alias) } else { String::new() };
        let own = self.leaves(&atom.stream, &atom.alias, &prefix);

        // What the condition can read of the attempt.
        let mut history: Vec<Leaf> =
            draft.bound.iter().flat_map(|earlier| self.bound_leaves(earlier)).collect();
        if (atom.repeats || !history.is_empty()) && self.adds(0.7) {
            history.extend(COMMON_FIELDS.map(|(name, ty)| (format!("prev({name})"), ty)));
            history.push(("prev(time)".to_string(), Type::Int));
        }
        let condition = match self.dice.between(0, 9) {
            0..=2 => String::new(),
            3 if atom.repeats && self.adds(1.0) => {
                let (aggregate, ty) =
                    self.aggregate(&fields(&atom.stream, &format!("{}.", atom.alias)));
                format!("[count({}) < 2 OR {} >= {aggregate}]", atom.alias, self.leaf(&own, ty))
            }
            4 if atom.stream.fields.iter().any(|(name, _)| *name == "w") && self.adds(0.5) => {
                "[coalesce(w <= prev(w), v > 2)]".to_string()
            }
            3..=6 if !history.is_empty() => {
                let (earlier, ty) = self.dice.pick(&history);
                let operator = self.dice.pick(&["=", "<>", ">=", ">", "<="]);
                let more = self.clause("AND", 0.2, &[own.clone(), history].concat());
                format!("[{} {operator} {earlier}{more}]", self.leaf(&own, ty))
            }
            _ => format!("[{}]", self.condition(&own)),
        };
        (format!("{} {}{repeat}{condition}", atom.stream.name, atom.alias), atom)
    }

    /// What later steps, `SELECT` and `WHERE` can read of an atom.
    fn bound_leaves(&mut self, atom: &Bound) -> Vec<Leaf> {
        let mut leaves = self.leaves(&atom.stream, &atom.alias, &format!("{}.", atom.alias));
        if atom.repeats || self.adds(0.15) {
            let aggregates = [self.aggregate(&leaves), self.aggregate(&leaves)];
            leaves.extend(aggregates);
            leaves.push((format!("count({})", atom.alias), Type::Int));
        }
        leaves
    }
}
