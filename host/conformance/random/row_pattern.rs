//! Random row patterns. With a richness of 0 in their expressions, they are also standard SQL.

use super::generator::{COMMON_FIELDS, Generator, Leaf};
use crate::model::Type;

const VARIABLES: [&str; 4] = ["P", "Q", "R", "S"];
const REQUIRED_QUANTIFIERS: [&str; 6] = ["+", "+", "+", "{2}", "{2,}", "{1,3}"];
const OPTIONAL_QUANTIFIERS: [&str; 5] = ["*", "*", "?", "{,2}", "{0,3}"];

/// The clauses of a `MATCH_RECOGNIZE`.
pub struct RowPatternDraft {
    pub stream: String,
    /// The fields, or nothing.
    pub partition_by: &'static str,
    pub measures: Vec<Leaf>,
    /// The whole clause, or nothing.
    pub skip: String,
    pub pattern: String,
    /// In the generator's unit.
    pub within: Option<i64>,
    /// Each variable of the pattern, with its condition if it has one. The first has.
    pub variables: Vec<(&'static str, Option<String>)>,
}

impl RowPatternDraft {
    /// The measures are called `m0`, `m1` and so on.
    pub fn text(&self, items: &str, order_by: &str, unit: &str) -> String {
        let RowPatternDraft { stream, skip, pattern, .. } = self;
        let partition = match self.partition_by {
            "" => String::new(),
            fields => format!("PARTITION BY {fields} "),
        };
        let measures =
            self.measures.iter().zip(0..).map(|((text, _), n)| format!("{text} AS m{n}"));
        let within = self.within.map_or(String::new(), |span| format!(" WITHIN {span}{unit}"));
        let conditions = self.variables.iter().filter_map(|(variable, condition)| {
            condition.as_ref().map(|condition| format!("{variable} AS {condition}"))
        });
        format!(
            "SELECT {items} FROM {stream} MATCH_RECOGNIZE ({partition}ORDER BY {order_by} \
             MEASURES {}{skip} PATTERN ({pattern}){within} DEFINE {})",
            Vec::from_iter(measures).join(", "),
            Vec::from_iter(conditions).join(", ")
        )
    }
}

impl Generator {
    pub fn row_pattern(&mut self, feeds: bool) -> String {
        let mut draft = self.row_pattern_draft();
        let mut items = "*".to_string();
        if feeds {
            let (variable, _) = self.dice.pick(&draft.variables);
            draft.measures =
                COMMON_FIELDS.map(|(name, ty)| (format!("{variable}.{name}"), ty)).into();
            let mut numbers = 0..;
            items = self.common_items(|_, _| format!("m{}", numbers.next().unwrap_or(0)));
        }
        let columns = draft.measures.iter().zip(0..).map(|((_, ty), n)| (format!("m{n}"), *ty));
        let columns: Vec<Leaf> = columns.collect();
        if !feeds && self.adds(0.3) {
            items = self.items(vec!["m0".to_string()], &columns);
        }
        draft.text(&items, "time", self.unit) + &self.clause("WHERE", 0.2 * self.richness, &columns)
    }

    pub fn row_pattern_draft(&mut self) -> RowPatternDraft {
        let count = self.dice.pick(&[1, 2, 2, 3, 3, 4]);
        let mut names = Vec::new();
        let depth = self.dice.pick(&[0, 1, 1, 2]);
        let pattern = self.sequence(&VARIABLES[..count], &mut names, depth);

        let mut variables = Vec::new();
        for name in &names {
            let is_defined = variables.is_empty() || self.dice.chance(0.7);
            variables.push((*name, is_defined.then(|| self.definition(name, &names))));
        }
        let mut measures = vec![("n".to_string(), Type::Int)];
        for _ in 0..self.dice.between(1, 4) {
            let read = self.match_leaf(&names);
            measures.push(if self.adds(0.2) {
                (self.expression(std::slice::from_ref(&read), read.1, 1), read.1)
            } else {
                read
            });
        }
        let skip = match self.dice.between(0, 7) {
            0..=2 => String::new(),
            3 => " ONE ROW PER MATCH AFTER MATCH SKIP PAST LAST ROW".to_string(),
            4 | 5 => " AFTER MATCH SKIP TO NEXT ROW".to_string(),
            _ => {
                let end = self.dice.pick(&["", "FIRST ", "LAST "]);
                format!(" AFTER MATCH SKIP TO {end}{}", self.dice.pick(&names))
            }
        };
        // Conditions on the match so far can make a search with no bound take exponential time.
        let branches = pattern.contains(['|', ',', '(']) || pattern.matches(['+', '*']).count() > 2;
        let is_bounded = branches || self.dice.chance(0.4);
        RowPatternDraft {
            stream: self.stream().name,
            partition_by: self.dice.pick(&["", "", "", "", "k", "k", "k", "v, k"]),
            measures,
            skip,
            pattern,
            within: is_bounded.then(|| self.dice.between(6, 28)),
            variables,
        }
    }

    /// Terms one after another, which together match at least one row. Notes the variables in `used`.
    fn sequence(
        &mut self,
        pool: &[&'static str],
        used: &mut Vec<&'static str>,
        depth: u32,
    ) -> String {
        let length = self.dice.pick(&[1, 2, 2, 3]);
        let required = self.dice.between(1, length);
        let mut terms = Vec::new();
        for place in 1..=length {
            let mut term = self.primary(pool, used, depth);
            if self.dice.chance(0.45) {
                let is_optional = place != required && self.dice.chance(0.5);
                term += self.dice.pick(if is_optional {
                    &OPTIONAL_QUANTIFIERS[..]
                } else {
                    &REQUIRED_QUANTIFIERS
                });
                term += self.dice.pick(&["", "", "?"]);
            }
            terms.push(term);
        }
        terms.join(" ")
    }

    fn primary(
        &mut self,
        pool: &[&'static str],
        used: &mut Vec<&'static str>,
        depth: u32,
    ) -> String {
        if depth == 0 || self.dice.chance(0.6) {
            let variable = self.dice.pick(pool);
            if !used.contains(&variable) {
                used.push(variable);
            }
            return variable.to_string();
        }
        let first = self.sequence(pool, used, depth - 1);
        match self.dice.between(0, 4) {
            0 => format!("({first})"),
            1 => {
                let count = self.dice.between(1, 2);
                let others = Vec::from_iter((0..count).map(|_| self.primary(pool, used, 0)));
                format!("PERMUTE({first}, {})", others.join(", "))
            }
            _ => format!("({first} | {})", self.sequence(pool, used, depth - 1)),
        }
    }

    fn definition(&mut self, variable: &str, variables: &[&str]) -> String {
        let own = row_fields(&self.dice.pick(&[format!("{variable}."), String::new()]));
        if self.dice.chance(0.45) {
            return self.condition(&own);
        }
        let (other, ty) = self.match_leaf(variables);
        let operator = self.dice.pick(&["<>", ">=", ">", "<=", "<"]);
        let test = format!("{} {operator} {other}", self.leaf(&own, ty));
        match self.dice.between(0, 5) {
            0 => format!("{test} AND count(*) < {}", self.dice.between(2, 6)),
            1 | 2 => format!("{other} IS NULL OR {test}"),
            _ => test,
        }
    }

    /// Something that a condition or a measure can read of the match.
    fn match_leaf(&mut self, variables: &[&str]) -> Leaf {
        let variable = self.dice.pick(variables);
        let prefix = if self.dice.chance(0.75) { format!("{variable}.") } else { String::new() };
        let fields = row_fields(&prefix);
        let (field, ty) = self.dice.pick(&fields);
        let offset = self.dice.pick(&["", "", ", 1", ", 2"]);
        match self.dice.between(0, 13) {
            0..=2 => (field, ty),
            3 => (format!("FIRST({field}{offset})"), ty),
            4 => (format!("LAST({field}{offset})"), ty),
            5 | 6 => (format!("PREV({field}{offset})"), ty),
            7 => (format!("PREV({}({field}{offset}))", self.dice.pick(&["FIRST", "LAST"])), ty),
            8 => (format!("count({prefix}*)"), Type::Int),
            9 => ("CLASSIFIER()".to_string(), Type::String),
            10 => ("MATCH_NUMBER()".to_string(), Type::Int),
            _ if self.adds(0.3) => {
                let function = self.dice.pick(&["median", "percentile", "min_by", "max_by"]);
                self.aggregate_by(function, &fields)
            }
            _ => {
                let function = self.dice.pick(&["count", "sum", "sum", "avg", "min", "max"]);
                self.aggregate_by(function, &fields)
            }
        }
    }
}

fn row_fields(prefix: &str) -> [Leaf; 4] {
    COMMON_FIELDS.map(|(name, ty)| (format!("{prefix}{name}"), ty))
}
