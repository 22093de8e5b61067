//! Random queries from small pools of parts, so that they have much in common.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::events::{FLOATS, STREAMS, TEXTS};

pub struct Queries<'a>(pub &'a mut ChaCha8Rng);

impl Queries<'_> {
    pub fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options.choose(self.0).unwrap()
    }

    pub fn list(
        &mut self,
        most: usize,
        separator: &str,
        item: impl Fn(&mut Self) -> String,
    ) -> String {
        Vec::from_iter((0..self.0.random_range(1..=most)).map(|_| item(self))).join(separator)
    }

    pub fn maybe(&mut self, chance: f64, text: impl FnOnce(&mut Self) -> String) -> String {
        if self.0.random_bool(chance) { text(self) } else { String::new() }
    }

    /// A condition on the event whose fields begin with `of`.
    pub fn test(&mut self, of: &str) -> String {
        let (key, low) = (self.0.random_range(0..4), self.0.random_range(-20..20));
        let (text, other) = (self.pick(&TEXTS), self.pick(&TEXTS));
        let (order, float) = (self.pick(&["<", "<=", ">", ">="]), self.pick(&FLOATS));
        let test = match self.0.random_range(0..16) {
            0 | 1 => format!("@k = {key}"),
            2 | 3 => format!("@s = '{text}'"),
            4 | 5 => format!("@v BETWEEN {low} AND {}", low + self.0.random_range(-1..6)),
            6 => format!("{low} {order} @v"),
            7 => format!("@x {order} {float}"),
            8 => format!("@x = {float}"),
            9 => format!("@s IN ('{text}', NULL, '{other}')"),
            10 => format!("@v IN ({low}, {key}, 3)"),
            11 => format!("(@v + @k) % 3 = {}", key - 1),
            12 => format!("@s {} '{text}'", self.pick(&["<>", "<", "LIKE"])),
            13 => format!("@v * 2 {order} {low}"),
            14 => format!("(@b OR @k NOT IN ({key}, 1))"),
            _ => self.pick(&["@b", "@b = FALSE", "@k IS NULL", "NOT (@b AND @v > 0)"]).into(),
        };
        test.replace('@', of)
    }

    pub fn item(&mut self, of: &str) -> String {
        let fields = ["@n", "@s", "@x", "@b", "@v", "@time", "'same'", "NULL + 1"];
        let computed = [
            "@v / @k",
            "@x * @v * 1e290",
            "upper(@s) || '!'",
            "coalesce(@k, @v, 7)",
            "CASE WHEN @b THEN @s WHEN @v > 0 THEN 'up' END",
            "CASE WHEN @v > @k THEN -@x ELSE abs(@x) END",
        ];
        let pool: &[&str] = if self.0.random_bool(0.7) { &fields } else { &computed };
        self.pick(pool).replace('@', of)
    }

    /// Its first column is `n`, an int, as for all that follow.
    pub fn select(&mut self) -> String {
        let items = self.maybe(0.5, |it| format!(", {}", it.list(2, ", ", |it| it.item(""))));
        let branches = if self.0.random_bool(0.1) { 3 } else { 1 };
        self.list(branches, " UNION ALL ", |it| {
            let filter =
                it.maybe(0.97, |it| format!(" WHERE {}", it.list(3, " AND ", |it| it.test(""))));
            format!("SELECT n + 0 AS id{items} FROM {}{filter}", it.pick(&STREAMS[..2]))
        })
    }

    /// Narrow ranges of one field, enough of them to be searched and not scanned.
    pub fn range(&mut self) -> String {
        let low = self.0.random_range(0..300);
        let high = low + self.pick(&["0", "1", "3", "30"]).parse::<i32>().unwrap();
        let rest = self.pick(&["", "", " AND k = 1", " AND b", " AND v > 0"]);
        format!("SELECT n AS id FROM A WHERE u BETWEEN {low} AND {high}{rest}")
    }

    pub fn window(&mut self) -> String {
        let counted = ["SLIDING 1 EVENTS", "SLIDING 7 EVENTS", "TUMBLING 3 EVENTS", "SLIDING 25ns"];
        let timed =
            ["TUMBLING 30ns", "HOPPING 50ns EVERY 15ns", "HOPPING 7ns EVERY 20ns", "SESSION 9ns"];
        let is_timed = self.0.random_bool(0.5);
        let span = self.pick(if is_timed { &timed } else { &counted });
        let keys = self.pick(&["", "", "s", "u", "k, s", "x", "b"]);
        let aggregates = self.list(3, ", ", |it| {
            let function = it.pick(&["count", "sum", "avg", "min", "max", "first", "last"]);
            format!("{function}({})", it.pick(&["v", "x", "v * 400000000000000000", "10 / k"]))
        });
        let extra =
            self.pick(if is_timed { &["window_start", "window_end"] } else { &["count(s)"] });
        let filter = self.pick(&["", "", " WHERE v > 0"]);
        let having = self.pick(&["", "", " HAVING count(*) = 2", " HAVING max(v) > 10"]);
        let (shown, grouping) = if keys.is_empty() {
            Default::default()
        } else {
            (format!(", {keys}"), format!(" GROUP BY {keys}"))
        };
        format!(
            "SELECT count(*) AS id, {aggregates}, {extra}{shown} FROM A{filter} WINDOW {span}{grouping}{having}"
        )
    }

    pub fn join(&mut self) -> String {
        let right = self.pick(&["A", "B", "B"]);
        let on = self.pick(&[
            "l.s = r.s",
            "r.u = l.u",
            "l.k = r.k AND l.b = r.b",
            "l.x = r.x",
            "l.v > r.v + 25",
        ]);
        let own = self.maybe(0.2, |it| format!(" AND {}", it.test("r.")));
        let pairing = match self.pick(&["1 EVENTS", "3 EVENTS", "9 EVENTS", "12ns", ""]) {
            "" => format!("LOOKUP {right} r ON {on}{own}"),
            extent => format!("JOIN {right} r ON {on}{own} WITHIN {extent}"),
        };
        let filter = self.maybe(0.5, |it| format!(" WHERE {}", it.test("l.")));
        format!(
            "SELECT r.n AS id, {}, {} FROM A l {pairing}{filter}",
            self.item("l."),
            self.item("r.")
        )
    }

    pub fn pattern(&mut self) -> String {
        let within = self.pick(&["", " WITHIN 20ns", " WITHIN 20ns", " WITHIN 12 EVENTS"]);
        let after = self.pick(&["", "", "", "", "CONSUME", "SKIP", "STOP"]);
        let links: &[&str] =
            if within.is_empty() { &["", "", "STRICT "] } else { &["", "ANY ", "ANY ", "STRICT "] };
        let mut steps = format!("A e0{}", self.pick(&["", "[v > 0]"]));
        let length = self.0.random_range(1..=4);
        for step in 1..length {
            steps +=
                &self.maybe(0.15, |it| format!(" -> NOT {} g{step}[k = 1]", it.pick(&STREAMS)));
            let atom = self.pick(&["B #", "A #[b]", "B #[v < 5]", "C #[s = 'a']"]);
            steps += &format!(" -> {}{}", self.pick(links), atom.replace('#', &format!("e{step}")));
        }
        let partition = match within {
            " WITHIN 20ns" => {
                self.pick(&["", " PARTITION BY u", " PARTITION BY b", " PARTITION BY b, k"])
            }
            _ => "",
        };
        let alias = |it: &mut Self| format!("e{}", it.0.random_range(0..length));
        let [shown, target, tested] = [(); 3].map(|()| alias(self));
        let target = self.maybe(0.3, |_| format!(" TARGET {target}"));
        let tail = match after {
            "" => {
                target + &self.maybe(0.3, |it| format!(" WHERE {}", it.test(&format!("{tested}."))))
            }
            after => format!(" AFTER MATCH {after}{target}"),
        };
        let item = self.item(&format!("{shown}."));
        format!("SELECT e0.n AS id, {item} FROM PATTERN {steps}{partition}{within}{tail}")
    }

    /// A query that reads the earlier ones `first` and `second`.
    pub fn reader(&mut self, first: &str, second: &str) -> String {
        let (reach, bucket) = ("WITHIN 3ns", "l.id % 50 = r.id % 50");
        match self.0.random_range(0..9) {
            0 => format!("SELECT id FROM {first} WHERE id % 2 = 0"),
            1 => format!("SELECT last(id) AS id FROM {first} WINDOW TUMBLING 3 EVENTS"),
            2 => format!("SELECT l.id FROM {first} l JOIN {second} r ON {bucket} {reach}"),
            3 => format!("SELECT r.id FROM {first} l FULL JOIN {second} r ON {bucket} {reach}"),
            4 => format!("SELECT r.id FROM A l LEFT LOOKUP {first} r ON l.k = r.id % 4"),
            5 => format!("SELECT r.n AS id FROM {first} l JOIN B r WITHIN 1 EVENTS"),
            6 => format!("SELECT b.id FROM PATTERN {first} a -> STRICT {second} b"),
            7 => format!("SELECT a.id FROM PATTERN {first} a -> B b[n > a.id] {reach} KEEP LAST"),
            _ => format!("SELECT id FROM {first} THROTTLE 5ns UNION ALL SELECT id FROM {second}"),
        }
    }
}
