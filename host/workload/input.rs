//! The exact events and queries of a pass.

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::survey::check_range;
use super::{Definition, Workload, limits};
use crate::events::{Recorder, Recording, Tape, TapeWriter, in_batches};
use crate::format::{Cut, Survey};
use crate::model::{Batch, Event};
use crate::query::Network;

/// Moving times by this keeps the hour and the weekday, and the edges of most windows.
const WEEK_NS: i64 = 7 * 24 * 3600 * 1_000_000_000;
/// Two inputs that begin with so many equal events are taken for the same.
const TELLING_EVENTS: usize = 100;

/// A workload whose events are on a tape, in a form that can be sent to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// Gives the queries. Its sources are not read again.
    pub definition: Definition,
    pub survey: Survey,
    pub batch_size: usize,
    pub cut: Cut,
    /// All the events of the survey.
    pub tape: Tape,
    /// The first of them in batches of another size, as [`Input::packed`] left them.
    pub repacked: Option<Tape>,
    /// Whether the definition alone gives the events, without any file.
    pub is_self_contained: bool,
    /// Whether [`Input::unseen`] made it, so that its answer will not be needed again.
    pub is_unseen: bool,
}

impl Input {
    /// All of a workload that has been surveyed, in its own batches.
    pub fn new(definition: &Definition, workload: &Workload, survey: &Survey) -> Input {
        let tape = workload.recording.get().expect("the workload has been surveyed").tape.clone();
        let recording = Recording { survey: survey.clone(), tape };
        Input {
            is_self_contained: workload.files().is_empty(),
            ..Input::of_recording(definition, recording, workload.batch_size)
        }
    }

    /// Loads a workload, and reads or generates its events.
    ///
    /// # Errors
    /// If the workload or one of its files is bad.
    pub fn survey(definition: &Definition, cut: Cut) -> Result<(Input, Workload)> {
        let workload = Workload::load_cut(definition, cut)?;
        Ok((Input::of_workload(definition, &workload, cut)?, workload))
    }

    pub(super) fn of_workload(
        definition: &Definition,
        workload: &Workload,
        cut: Cut,
    ) -> Result<Input> {
        let input = Input { cut, ..Input::new(definition, workload, &workload.survey()?) };
        input.repeated(&workload.network)
    }

    /// A workload's queries over events that were stored, in place of its sources. Of `recorded`,
    /// only what the events cannot tell is believed.
    ///
    /// # Errors
    /// If the workload is bad, or the events are not such as its sources could have given.
    pub fn of_stored_events(
        definition: &Definition,
        network: &Network,
        events: impl Iterator<Item = Result<Event>>,
        recorded: &Survey,
        batch_size: usize,
        cut: Cut,
    ) -> Result<Input> {
        let mut recorder = Recorder::new(&network.streams, batch_size)?;
        for event in events {
            recorder.add(event?)?;
        }
        let recording = recorder.finish(recorded)?;
        Input { cut, ..Input::of_recording(definition, recording, batch_size) }.repeated(network)
    }

    fn of_recording(definition: &Definition, recording: Recording, batch_size: usize) -> Input {
        Input {
            definition: definition.clone(),
            survey: recording.survey,
            batch_size,
            cut: Cut::default(),
            tape: recording.tape,
            repacked: None,
            is_self_contained: false,
            is_unseen: false,
        }
    }

    /// Plays the events over again as far as the cut says, and checks the times that result.
    ///
    /// # Errors
    /// If the tape cannot be written, or the times are too extreme for the queries.
    pub fn repeated(mut self, network: &Network) -> Result<Input> {
        if let Some(events) = self.cut.repeated_to.filter(|events| *events > self.survey.events) {
            let once = Recording { survey: self.survey, tape: self.tape };
            Recording { survey: self.survey, tape: self.tape } =
                once.repeated(&network.streams, self.batch_size, events)?;
        }
        let Survey { earliest_ns, latest_ns, .. } = self.survey;
        check_range(&self.definition.origin, network, earliest_ns, latest_ns)?;
        Ok(self)
    }

    /// # Errors
    /// If the workload no longer loads.
    pub fn network(&self) -> Result<Network> {
        Workload::load_network(&self.definition, self.cut)
    }

    /// How many events a pass delivers.
    pub fn events(&self) -> u64 {
        let whole_batches = self.cut.events.map(|n| n.next_multiple_of(self.batch_size as u64));
        whole_batches.unwrap_or(u64::MAX).min(self.survey.events)
    }

    /// Decodes the events of a pass.
    pub fn batches(&self) -> impl Iterator<Item = Result<Batch>> + use<> {
        in_batches(self.tape.events().take(self.events() as usize), &self.survey, self.batch_size)
    }

    /// A tape that begins with the very batches of a pass, if it has one.
    pub fn packed_tape(&self) -> Option<&Tape> {
        let fits =
            |tape: &&Tape| tape.batch_size == Some(self.batch_size) && tape.events >= self.events();
        Some(&self.tape).filter(fits).or(self.repacked.as_ref().filter(fits))
    }

    /// The same input with a [packed tape](Input::packed_tape), so that no pass has to make one.
    ///
    /// # Errors
    /// If the tape cannot be written, or a batch is too large for an engine.
    pub fn packed(self) -> Result<Input> {
        if self.packed_tape().is_some() {
            return Ok(self);
        }
        let streams = self.network()?.streams;
        let mut writer = TapeWriter::exact(&streams, self.batch_size)?;
        for event in self.tape.events().take(self.events() as usize) {
            writer.write(event?)?;
        }
        Ok(Input { repacked: Some(writer.finish()?), ..self })
    }

    /// Events like these that no engine can have seen, for a warm-up or a check of its honesty.
    ///
    /// They are generated from `seed` where the workload allows, and are otherwise these events at
    /// later times. Of the first `most_events`, a random tenth is left out.
    ///
    /// # Errors
    /// If the tape cannot be written.
    pub fn unseen(&self, seed: u32, most_events: u64) -> Result<Input> {
        let mut random = ChaCha8Rng::seed_from_u64(seed.into());
        let reseeded = self.reseeded(seed, most_events);
        let source = reseeded.as_ref().unwrap_or(self);
        let network = source.network()?;
        let mut shift_ns = 0;
        if source.begins_like(self) {
            let weeks_ns = WEEK_NS * i64::from(1 + random.next_u32() % 4);
            // Times near the end of the range stay as they are.
            if source.can_be_moved(&network, weeks_ns) {
                shift_ns = weeks_ns;
            }
        }

        let mut recorder = Recorder::new(&network.streams, self.batch_size)?;
        for event in source.tape.events().take(most_events as usize) {
            let event = event?;
            // The first event stays, so that the input is never empty.
            if event.id == 0 || !random.next_u32().is_multiple_of(10) {
                recorder.add(Event { time_ns: event.time_ns + shift_ns, ..event })?;
            }
        }
        let recording = recorder.finish(&Survey { phases: Vec::new(), ..source.survey.clone() })?;
        Ok(Input {
            cut: Cut { arrivals: None, events: None, repeated_to: None, ..self.cut },
            is_unseen: true,
            ..Input::of_recording(&source.definition, recording, self.batch_size)
        })
    }

    /// None if the workload has no seed, or uses it in a way that this value does not suit.
    fn reseeded(&self, seed: u32, most_events: u64) -> Option<Input> {
        if !self.is_self_contained {
            return None;
        }
        let mut definition = self.definition.clone();
        definition.set.insert("seed".to_string(), seed.to_string());
        let cut = Cut {
            arrivals: Some(most_events.min(self.cut.arrivals.unwrap_or(u64::MAX))),
            repeated_to: self.cut.repeated_to.map(|events| events.min(most_events)),
            ..self.cut
        };
        let (input, _) = Input::survey(&definition, cut).ok()?;
        (input.survey.events > 0).then_some(input)
    }

    fn begins_like(&self, other: &Input) -> bool {
        let pairs = self.tape.events().flatten().zip(other.tape.events().flatten());
        pairs.take(TELLING_EVENTS).all(|(own, others)| own == others)
    }

    fn can_be_moved(&self, network: &Network, shift_ns: i64) -> bool {
        let Some(latest_ns) = self.survey.latest_ns.checked_add(shift_ns) else { return false };
        let earliest_ns = self.survey.earliest_ns + shift_ns;
        check_range("", network, earliest_ns, latest_ns).is_ok()
    }
}

/// # Errors
/// A sentence for the user, if the text is no batch size.
pub fn parse_batch_size(text: &str) -> Result<usize, String> {
    let most = limits::BATCH_SIZE as usize;
    let size = text.parse().ok().filter(|size| (1..=most).contains(size));
    size.ok_or_else(|| format!("a batch size is a whole number from 1 to {most}, not `{text}`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Value;

    const QUERY: &str = "stream.A = { v = 'int' }\n[[query]]\ntext = 'SELECT v FROM A'\n";

    fn input(source: &str, cut: Cut) -> Input {
        let definition = Definition::from_text("w", &format!("{QUERY}[[source]]\n{source}"));
        Input::survey(&definition, cut).unwrap().0
    }

    fn events(input: &Input) -> Vec<Event> {
        input.batches().flat_map(|batch| batch.unwrap().events).collect()
    }

    #[test]
    fn no_unseen_event_is_a_timed_one() {
        let rows: String = (0..1000).map(|n| format!("{n},{n}\n")).collect();
        for source in [
            "events = 1000\nfields.v = { uniform = [0, 1000000000] }".to_string(),
            format!("time = 't'\ntime_unit = 'ms'\ncsv = '''\nt,v\n{rows}'''"),
        ] {
            let timed = input(&source, Cut::default());
            let unseen = events(&timed.unseen(7, 500).unwrap());
            assert!((420..480).contains(&unseen.len()), "{}", unseen.len());
            assert!(unseen.iter().map(|event| event.id).eq(0..unseen.len() as u64));
            for event in events(&timed) {
                let is_same = |it: &Event| it.time_ns == event.time_ns && it.values == event.values;
                assert!(!unseen.iter().any(is_same), "{event:?}");
            }
        }
    }

    #[test]
    fn a_repeated_input_goes_on_at_its_own_rate() {
        let source = "time = 't'\ntime_unit = 'ns'\ncsv = '''\nt,v\n10,1\n20,2\n30,3\n'''";
        let repeated = events(&input(source, Cut { repeated_to: Some(7), ..Cut::default() }));
        let seen = repeated.iter().map(|it| (it.time_ns, it.arrival_ns, it.values[0].clone()));
        let due = (0..7).map(|n| (10 + 10 * n, 10 * n as u64, Value::Int(1 + n % 3)));
        assert_eq!(Vec::from_iter(seen), Vec::from_iter(due));
    }

    #[test]
    fn a_repacked_tape_serves_only_the_passes_that_it_covers() {
        let whole = input("events = 100\nfields.v = 1", Cut::default());
        let cut = Cut { events: Some(20), ..Cut::default() };
        let packed = Input { batch_size: 7, cut, ..whole }.packed().unwrap();
        assert_eq!(packed.packed_tape().unwrap().events, 21);
        assert!(Input { cut: Cut::default(), ..packed }.packed_tape().is_none());
    }
}
