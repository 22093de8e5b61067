//! Any pattern, by the matching rules of docs/queries.md, with its attempts listed one by one.
//!
//! A call has two parts. First, on whole columns, it tests the conditions that read only the event,
//! numbers the partitions, and logs what later steps will read. Then it takes each event that fits
//! some atom to the attempts of its partition.

mod attempts;
mod events;
mod history;
mod matching;
mod output;
mod rules;
mod scope;
mod tally;

use cepbench_sdk::queries::{Pattern, Query};

use self::events::Events;
use self::history::Sources;
use self::matching::{Call, Matching};
use self::output::Output;
pub use self::rules::MOST_ATOMS;
use self::rules::Rules;
use crate::archive::Archive;
use crate::feeds::{Feeds, Inputs};
use crate::sink::Sink;

/// So many more events may always be logged before the next collection.
const FEW_EVENTS: usize = 512;

pub struct Matcher {
    rules: Rules,
    events: Events,
    matching: Matching,
    output: Output,
    /// How many events may be logged before those that no attempt needs are dropped.
    collect_at: usize,
}

impl Matcher {
    pub fn new(feeds: &mut Feeds, query: &Query, pattern: &Pattern) -> Matcher {
        let mut events = Events::new(feeds, query, pattern);
        let rules = Rules::new(feeds, &mut events, query, pattern);
        let output = Output::new(feeds, &mut events, query, pattern);
        Matcher { matching: Matching::new(&rules), rules, events, output, collect_at: 0 }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.events.archive(archive);
        archive.keep(&mut self.matching);
        archive.keep(&mut self.collect_at);
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        let Matcher { rules, events, matching, output, .. } = self;
        let frames = events.take(inputs);
        matching.attempts.make_room(events.partitions.bound());
        let is_crowded = events.logged() >= self.collect_at;
        let columns = events.columns();
        let sources = Sources { columns: &columns, frames: &frames };
        let mut call = Call { rules, sources, output, sink };
        matching.visit_all(&mut call, &events.visits);
        matching.complete_absences(&mut call, inputs.watermark_ns);
        if is_crowded {
            matching.collect(&mut call, inputs.watermark_ns);
        }
        call.output.flush(&columns, call.sink);
        drop(columns);
        if is_crowded {
            events.keep(matching.history.rows_mut());
            events.partitions.sweep(|partition| matching.attempts.is_blank(partition));
            // A collection looks at all that is live, so it waits until as much again has come.
            self.collect_at = events.logged() + 2 * matching.live_size() + FEW_EVENTS;
        }
    }
}
