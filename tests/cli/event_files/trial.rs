//! Runs `init` on a file, and reads the events of the workload that it prints.

use jiff::Timestamp;

use crate::support::{Output, Scratch};

pub struct Trial {
    pub scratch: Scratch,
    pub workload: String,
    /// The notes and warnings of `init`.
    pub said: String,
    pub events: Events,
}

/// What `events` prints.
pub struct Events {
    names: csv::StringRecord,
    rows: Vec<csv::StringRecord>,
}

fn run_init(scratch: &Scratch, bytes: impl AsRef<[u8]>, options: &[&str]) -> Output {
    scratch.write("events", bytes).run(&[&["init", "events"], options].concat())
}

#[track_caller]
pub fn init(bytes: impl AsRef<[u8]>, options: &[&str]) -> Trial {
    let scratch = Scratch::new();
    let output = run_init(&scratch, bytes, options);
    Trial::of(scratch, output)
}

/// Asserts that `init` prints no workload, and stops with a message that holds each of the parts.
#[track_caller]
pub fn asks(bytes: impl AsRef<[u8]>, options: &[&str], parts: &[&str]) {
    let mut output = run_init(&Scratch::new(), bytes, options).exits(2);
    assert_eq!(output.stdout, "");
    for part in parts {
        output = output.says(part);
    }
}

/// The events of a workload in the scratch folder.
#[track_caller]
pub fn events_of(scratch: &Scratch, workload: &str) -> Events {
    Events::parse(&scratch.write("w.toml", workload).run(&["events", "w.toml"]).exits(0).stdout)
}

impl Trial {
    #[track_caller]
    pub fn of(scratch: Scratch, init: Output) -> Trial {
        let Output { stdout: workload, stderr: said, .. } = init.exits(0);
        Trial { events: events_of(&scratch, &workload), scratch, workload, said }
    }

    /// As `name:type`, of all streams.
    pub fn fields(&self) -> String {
        let workload: toml::Table = self.workload.parse().unwrap();
        let streams = workload["stream"].as_table().unwrap().values();
        let fields = streams.flat_map(|stream| stream.as_table().unwrap());
        Vec::from_iter(fields.map(|(name, ty)| format!("{name}:{}", ty.as_str().unwrap())))
            .join(" ")
    }

    #[track_caller]
    pub fn assert_says(&self, part: &str) {
        assert!(self.said.contains(part), "no {part:?} in: {}", self.said);
    }

    #[track_caller]
    pub fn assert_has(&self, part: &str) {
        assert!(self.workload.contains(part), "no {part:?} in: {}", self.workload);
    }
}

impl Events {
    pub fn parse(printed: &str) -> Events {
        let mut reader = csv::Reader::from_reader(printed.as_bytes());
        let names = reader.headers().unwrap().clone();
        Events { names, rows: reader.records().map(Result::unwrap).collect() }
    }

    /// A null is empty.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<&str> {
        let place = self.names.iter().position(|each| each == name);
        self.at(place.unwrap_or_else(|| panic!("no {name} in {:?}", self.names)))
    }

    pub fn at(&self, place: usize) -> Vec<&str> {
        self.rows.iter().map(|row| &row[place]).collect()
    }

    /// In UTC, as in `2024-01-31T09:30:00.5`.
    pub fn times(&self) -> Vec<String> {
        self.at(2).into_iter().map(in_utc).collect()
    }
}

pub fn in_utc(ns: &str) -> String {
    let instant = Timestamp::from_nanosecond(ns.parse().unwrap()).unwrap();
    instant.to_string().trim_end_matches('Z').to_string()
}
