//! A `[[source]]` table: phases that follow one another, each generated or read from a file.

use std::path::PathBuf;

use super::clock::{self, Clock};
use super::file::{self, EventFile};
use super::generator::{self, Generator, Mix, Recipes};
use super::limits;
use super::setting::Setting;
use super::traffic::{self, Roads};
use crate::document::{Kind, Node, Parsed};

/// The keys that only a source takes, and those that only a phase takes.
pub const OWN_KEYS: [&str; 4] = ["count", "when", "start", "phase"];
pub const PHASE_KEYS: [&str; 1] = ["name"];
/// A phase that gives one key of a group inherits none of the others.
const ALTERNATIVES: [&[&str]; 3] =
    [&["events", "duration"], &["stream", "stream_column", "mix", "cycle"], &file::CONTENTS];

#[derive(Clone, Debug)]
pub struct Source {
    /// How errors name it. It also seeds its draws, so its form can never change.
    pub label: String,
    pub seed: i64,
    pub start_ns: Option<i64>,
    pub phases: Vec<Phase>,
    pub recipes: Recipes,
}

#[derive(Clone, Debug)]
pub struct Phase {
    /// None for a source that is not divided into phases.
    pub name: Option<String>,
    pub content: Content,
    pub timing: Timing,
    pub delay: Option<Generator>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Generated(Mix),
    Traffic(Roads),
    File { file: Box<EventFile>, loops: u64 },
}

#[derive(Clone, Debug)]
pub enum Timing {
    Clock(Clock),
    /// The file's or the traffic's own times.
    Written,
    /// All at the start, as for a reference table.
    AtOnce,
}

/// The keys that a source and a phase both take.
pub fn shared_keys() -> Vec<&'static str> {
    let any = ["stream", "delay", "loops"];
    [&any[..], &clock::KEYS, &generator::KEYS, &file::CONTENTS, &file::KEYS].concat()
}

impl Source {
    pub fn parse(table: &Node, label: String, setting: &Setting<'_>) -> Parsed<Source> {
        let keys = shared_keys();
        table.allow(&[&keys[..], &OWN_KEYS, &[traffic::KEY]].concat())?;
        let mut source = Source {
            label,
            seed: setting.seed,
            start_ns: table.read("start", parse_start_ns)?,
            phases: Vec::new(),
            recipes: Recipes::default(),
        };
        if let Some(roads) = table.get(traffic::KEY) {
            table.allow(&[traffic::KEY, "duration", "start", "when", "delay"])?;
            let content = Content::Traffic(Roads::parse(table, roads, setting.streams)?);
            let delay = table.read("delay", Generator::parse_duration)?;
            source.phases.push(Phase { name: None, content, timing: Timing::Written, delay });
            return Ok(source);
        }
        for (number, phase) in table.list("phase").iter().enumerate() {
            phase.allow(&[&keys[..], &PHASE_KEYS].concat())?;
            let name = phase.read("name", Node::text)?.unwrap_or(format!("phase {}", number + 1));
            source.add_phase(Some(name), &inherit(phase, table)?, &[phase, table], setting)?;
        }
        if source.phases.is_empty() {
            source.add_phase(None, table, &[table], setting)?;
        }
        Ok(source)
    }

    /// `table` has the inherited keys too, and `layers` are the tables as written, innermost first.
    fn add_phase(
        &mut self,
        name: Option<String>,
        table: &Node,
        layers: &[&Node],
        setting: &Setting<'_>,
    ) -> Parsed<()> {
        let (content, timing) = if let Some(contents) = table.one_of(&file::CONTENTS)? {
            layers[0].forbid(&generator::KEYS, "is for generated events, and this is a file")?;
            let file = Box::new(EventFile::parse(table, contents, setting)?);
            let timing = if file.has_times() {
                let reason = "would replace the file's times; remove it, or else `time` and \
                              `time_unit`. To change only the speed of a paced run, use [pace]";
                layers[0].forbid(&clock::KEYS, reason)?;
                Timing::Written
            } else if clock::KEYS.iter().any(|key| table.get(key).is_some()) {
                Timing::Clock(Clock::parse(table)?)
            } else if self.start_ns.is_some() || name.is_some() {
                Timing::AtOnce
            } else {
                return Err(table.fault(
                    "the rows need times: name their column with `time`, give a `rate` in events \
                     a second, or put them all at one `start`",
                ));
            };
            let loops = table.read("loops", |loops| loops.count(1..=limits::LOOPS))?.unwrap_or(1);
            (Content::File { file, loops }, timing)
        } else {
            let reason = "is for reading events; add `file`, or remove it";
            layers[0].forbid(&[&file::KEYS[..], &["loops"]].concat(), reason)?;
            let clock = Clock::parse(table)?;
            if clock.expected_events().is_none() {
                let remedy = "give a `file` to read, or `events` or a `duration` to generate";
                return Err(table.fault(format!("the source has no events; {remedy}")));
            }
            let is_pause = clock.expected_events() == Some(0.0);
            let mix = if is_pause {
                Mix::default()
            } else {
                Mix::parse(table, layers, setting.streams, &mut self.recipes)?
            };
            (Content::Generated(mix), Timing::Clock(clock))
        };
        let delay = table.read("delay", Generator::parse_duration)?;
        self.phases.push(Phase { name, content, timing, delay });
        Ok(())
    }

    fn clocks(&self) -> impl Iterator<Item = &Clock> {
        self.phases.iter().filter_map(|phase| match &phase.timing {
            Timing::Clock(clock) => Some(clock),
            Timing::Written | Timing::AtOnce => None,
        })
    }

    fn event_files(&self) -> impl Iterator<Item = &EventFile> {
        self.phases.iter().filter_map(|phase| match &phase.content {
            Content::File { file, .. } => Some(&**file),
            Content::Generated(_) | Content::Traffic(_) => None,
        })
    }

    /// As far as is known without reading files.
    pub fn planned_events(&self) -> f64 {
        match &self.phases[0].content {
            Content::Traffic(roads) => roads.expected_events(),
            _ => self.clocks().filter_map(Clock::expected_events).sum(),
        }
    }

    pub fn varies_its_rate(&self) -> bool {
        self.phases.iter().any(|phase| phase.name.is_some()) || self.clocks().any(Clock::is_ramp)
    }

    pub fn files(&self) -> impl Iterator<Item = (String, PathBuf)> {
        self.event_files().flat_map(EventFile::paths)
    }

    pub fn title_lines(&self) -> u64 {
        self.event_files().map(EventFile::title_lines).sum()
    }
}

/// What the phases of a table, if it has any, copy from it.
pub fn inherited_bytes(table: &Node) -> usize {
    table.get("phase").map_or(0, |phases| (table.bytes() - phases.bytes()) * phases.items().len())
}

/// The phase with those keys of its source that it does not give itself.
fn inherit(phase: &Node, source: &Node) -> Parsed<Node> {
    let is_given = |key: &str| {
        let group = ALTERNATIVES.iter().find(|group| group.contains(&key));
        group.copied().unwrap_or(&[key]).iter().any(|key| phase.entry(key).is_some())
    };
    let inherited =
        source.entries()?.iter().filter(|e| !OWN_KEYS.contains(&&*e.key) && !is_given(&e.key));
    Ok(phase.with(Kind::Table(phase.entries()?.iter().chain(inherited).cloned().collect())))
}

fn parse_start_ns(start: &Node) -> Parsed<i64> {
    let instant = start.duration_ns().ok().or(file::parse_instant_ns(&start.text()?));
    instant.ok_or_else(|| start.expected("a time such as 2024-01-31T09:00:00Z, or a duration"))
}
