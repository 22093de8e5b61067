//! Random streams: few distinct values, many nulls and equal times, disorder and late events.

use toml::Table;

use super::generator::{COMMON_FIELDS, Generator, Readable};
use crate::model::Type;

pub const STRINGS: [&str; 9] =
    ["p", "p", "p", "q", "q", "Ré", "pq", "P", "p_ longer than 16 bytes%"];
pub const EXTREME_INTS: [i64; 4] = [i64::MAX, i64::MIN, i64::MAX - 1, 1 << 32];

/// The common fields stand at different places, `w` differs in type, and `time` hides the event's.
pub fn raw_streams() -> Vec<Readable> {
    let own_fields = [
        ("A", [("f", Type::Bool), ("w", Type::Int)]),
        ("B", [("w", Type::Float), ("f", Type::Bool)]),
        ("C", [("time", Type::Int), ("odd name", Type::String)]),
    ];
    let stream = |(place, (name, own)): (usize, (&str, [_; 2]))| {
        let mut fields = [&COMMON_FIELDS[..], &own].concat();
        fields.rotate_left(place);
        Readable { name: name.to_string(), fields, is_decided_late: false }
    };
    own_fields.into_iter().enumerate().map(stream).collect()
}

impl Generator {
    /// The CSV's header and rows, and the time that they span. Sets how late an event may be.
    pub fn events(&mut self, settings: &mut Table) -> (String, Vec<String>, i64) {
        // The longest has more rows of one stream than a word of a null bitmap holds.
        let count = self.dice.pick(&[25, 40, 60, 90, 250]);
        let longest_gap = self.dice.pick(&[1, 2, 2, 4]);
        let disorder = self.dice.pick(&[0, 0, 2, 5, 12]);
        let nulls = self.dice.pick(&[0.0, 0.1, 0.1, 0.25]);
        let extremes = self.dice.pick(&[0.0, 0.0, 0.0, 0.05]);
        if self.dice.chance(0.5) {
            let max_delay = self.dice.between(0, disorder + 1);
            settings.insert("max_delay".into(), format!("{max_delay}{}", self.unit).into());
        }
        let first = self.dice.pick(&[0, 0, -30, 1_700_000_003]);
        let mut now = first;
        let mut rows = Vec::new();
        for n in 0..count {
            now += self.dice.between(0, longest_gap) * if self.dice.chance(0.03) { 10 } else { 1 };
            let time = now - if self.dice.chance(0.4) { self.dice.between(0, disorder) } else { 0 };
            let v = match self.dice.chance(extremes) {
                true => self.dice.pick(&EXTREME_INTS),
                false => self.dice.between(-2, 6),
            };
            let cells = [
                self.dice.pick(&STRINGS).to_string(),
                v.to_string(),
                format!("{:?}", self.dice.between(-6, 12) as f64 / 4.0),
                self.dice.chance(0.6).to_string(),
                self.dice.between(0, 3).to_string(),
                self.dice.between(0, 5).to_string(),
                self.dice.pick(&STRINGS).to_string(),
            ];
            let cells =
                cells.map(|cell| if self.dice.chance(nulls) { String::new() } else { cell });
            let stream = self.dice.pick(&["A", "A", "B", "B", "C"]);
            rows.push(format!("{stream},{time},{n},{}", cells.join(",")));
        }
        ("type,ts,n,k,v,x,f,w,time,odd name".to_string(), rows, now - first)
    }
}
