//! Seeded workloads that stay inside the engine's model and reach all of its corners.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const EVENTS: u32 = 900;

/// The events are a millisecond apart or share a time, arrive out of order, and have nulls. Their
/// distribution changes half way.
const INPUT: &str = r#"
[stream]
A = { n = "int", x = "float", s = "string", b = "bool", big = "int" }
B = { s = "string", b = "bool", big = "int", n = "int", x = "float" }

[[source]]
count = 2
mix = { A = 3, B = 1 }
events = "{{ events // 4 }}"
rate = 1000
delay = { choice = ["0s", { uniform = ["0s", "20ms"] }], weights = [3, 1] }
fields.n = { choice = [1, { uniform = [-3, 8] }], nulls = 0.1 }
fields.x = { choice = [-1.5, -0.0, 0.0, 0.5, 2.0, 1.7976931348623157e308], nulls = 0.1 }
fields.s = { choice = ["a", "ab", "b", "c", "é"], nulls = 0.1 }
fields.b = { chance = 0.7, nulls = 0.1 }
fields.big = [-9223372036854775808, 0, 9007199254740992, 9007199254740993, 9223372036854775807]
phase = [{ name = "low" }, { name = "high", fields.n = { uniform = [4, 20] } }]
"#;

const FIELDS: [(&str, &[&str]); 6] = [
    ("n", &["-2", "0", "1", "1 + 1", "2.5", "3.0", "4", "7", "12"]),
    ("x", &["-1.5", "0", "-0.0", "0.25", "2", "1.7976931348623157e308"]),
    ("s", &["''", "'a'", "'aa'", "'ab'", "'b'", "'é'"]),
    ("b", &["TRUE", "FALSE"]),
    ("big", &["0", "9007199254740992.0", "9007199254740993", "9223372036854775807", "1e30"]),
    ("time", &["100ms", "300ms"]),
];

pub struct Generator(ChaCha8Rng);

impl Generator {
    pub fn workload(seed: u64, queries: usize, batch_size: usize) -> String {
        let mut generator = Generator(ChaCha8Rng::seed_from_u64(seed));
        let tables: String = (0..queries).map(|_| generator.table()).collect();
        let params = format!("params = {{ seed = {seed}, events = {EVENTS} }}");
        format!("batch_size = {batch_size}\n{params}\n{INPUT}{tables}")
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.0).unwrap()
    }

    fn table(&mut self) -> String {
        let text = if self.0.random_bool(0.4) { self.select() } else { self.sequence() };
        let mut table = format!("\n[[query]]\ntext = \"{text}\"\n");
        let start_ms = self.0.random_range(0..EVENTS / 3);
        if self.0.random_bool(0.5) {
            table += &format!("start = '{start_ms}ms'\n");
        }
        if self.0.random_bool(0.5) {
            table += &format!("stop = '{}ms'\n", start_ms + self.0.random_range(1..EVENTS / 4));
        }
        if self.0.random_bool(0.03) {
            table += "emit = false\n";
        }
        table
    }

    fn select(&mut self) -> String {
        let branches = (0..self.pick(&[1, 1, 1, 2])).map(|_| {
            let stream = self.pick(&["A", "B"]);
            format!("SELECT n + 1, s FROM {stream} WHERE {}", self.condition(4))
        });
        branches.collect::<Vec<_>>().join(" UNION ALL ")
    }

    fn sequence(&mut self) -> String {
        let length = self.pick(&[1, 2, 2, 3, 3, 4]);
        let mut steps = String::new();
        for step in 0..length {
            let link = if step == 0 { "" } else { self.pick(&["->", "-> NEXT", "-> ANY"]) };
            let stream = self.pick(&["A", "A", "B"]);
            steps += &format!(" {link} {stream} e{step}[{}]", self.condition(2));
        }
        // Without a limit, ANY has too many matches to check.
        let limits = ["WITHIN 4ms", "WITHIN 5ms INCLUSIVE", "WITHIN 9ms", "", ""];
        let within = self.pick(if steps.contains("ANY") { &limits[..3] } else { &limits });
        let keep = self.pick(&["", "", "KEEP FIRST", "KEEP LAST"]);
        let after = match self.pick(&["", "", "", "CONSUME", "SKIP", "ONCE", "ONCE", "STOP"]) {
            "" => String::new(),
            clause => format!("AFTER MATCH {clause}"),
        };
        let (some, last) = (self.0.random_range(0..length), length - 1);
        let target = if self.0.random() { format!("TARGET e{some}") } else { String::new() };
        let filter = if self.0.random_bool(0.3) {
            format!("WHERE e0.n <= e{last}.n")
        } else {
            String::new()
        };
        format!(
            "SELECT e0.n, e{some}.s, event_time(e{some}), e{last}.x FROM PATTERN{steps} \
             {within} {keep} {after} {target} {filter}"
        )
    }

    fn condition(&mut self, most_predicates: usize) -> String {
        let predicates = (0..self.0.random_range(1..=most_predicates)).map(|_| {
            let (field, constants) = self.pick(&FIELDS);
            self.predicate(field, constants)
        });
        predicates.collect::<Vec<_>>().join(" AND ")
    }

    fn predicate(&mut self, field: &str, constants: &[&str]) -> String {
        let (first, second) = (self.pick(constants), self.pick(constants));
        let operator = self.pick(&["=", "=", "!=", "<", "<=", ">", ">="]);
        let not = self.pick(&["", "NOT"]);
        match self.0.random_range(0..16) {
            0 | 1 => format!("{first} {operator} {field}"),
            2 => format!("{field} {not} BETWEEN {first} AND {second}"),
            3 => format!("{field} {not} IN ({first}, {second}{})", self.pick(&["", "", ", NULL"])),
            4 => format!("{field} IS {not} NULL"),
            5..=7 => {
                let joint = self.pick(&["AND", "OR", "OR"]);
                let left = self.predicate(field, constants);
                format!("{not} ({left} {joint} {})", self.predicate(field, constants))
            }
            8 => self.pick(&["TRUE", "TRUE", "1 < 2", "2 < 1", "1 = NULL"]).into(),
            9 if field == "b" => format!("{not} b"),
            9 => format!("({field} = NULL OR {field} {operator} {first})"),
            _ => format!("{field} {operator} {first}"),
        }
    }
}
