//! The input and the schedule of one probe of a capacity search.

use anyhow::{Result, ensure};

use super::capacity_request::CapacityRequest;
use super::packing::Packer;
use crate::format::{Cut, Pacing, Tempo, Vary};
use crate::workload::{Definition, Input, Pace, Workload};

/// No load counts as sustained on runs shorter than this.
const LASTING_NS: u64 = 2_000_000_000;
const DEFAULT_TRIAL_NS: u64 = 1_000_000_000;
const MOST_TRIAL_EVENTS: u64 = 1_000_000;
/// The tape and the oracle's work grow with a run's events.
const MOST_LASTING_EVENTS: u64 = 3 << 25;
/// That many events fill a lasting run at this rate.
pub(super) const MOST_RATE: u64 = 50_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    /// Short, to find out roughly where the limit is.
    Trial,
    Lasting,
}

pub(super) struct ProbeInput {
    pub input: Input,
    pub workload: Workload,
    pub pacing: Pacing,
}

pub(super) struct ProbeInputs<'a> {
    request: &'a CapacityRequest,
    pub packer: Packer,
    /// The last probe's input. Probes of nearby rates share it, and with it the oracle's answer.
    latest: Option<(Input, Workload)>,
}

/// How one probe's events are to be sent.
struct Offer {
    pace: Pace,
    batch_size: usize,
    events: u64,
}

impl<'a> ProbeInputs<'a> {
    pub fn new(request: &'a CapacityRequest) -> Self {
        ProbeInputs { request, packer: Packer::new(request.most_stored_bytes), latest: None }
    }

    /// The start of a workload's input, from which its pace and speed are learnt.
    pub fn sample(&mut self, definition: &Definition, cut: Cut) -> Result<(Input, Workload)> {
        self.read(definition, cut, MOST_TRIAL_EVENTS)
    }

    /// A probe at a given rate. All rates have the same batches, and all trials the same events.
    /// None if no lasting run can be made.
    pub fn at_rate(
        &mut self,
        rate: u64,
        flat_out_rate: u64,
        length: Length,
    ) -> Result<Option<ProbeInput>> {
        let request = self.request;
        let (sample, workload) = self.sample(&request.definition, Cut::default())?;
        let tempo = Tempo::Rate { per_second: rate as f64, random: request.pace.is_random };
        let pace = Pace { tempo: Some(tempo), ..request.pace.over(workload.pace, &sample) };
        let mut offer = self.trial(pace, &sample, self.trial_events(flat_out_rate as f64));
        if length == Length::Lasting {
            let events = events_within(self.lasting_ns(None), rate as f64);
            offer.events = offer.at_least(round_up(events + 2 * offer.batch_size as u64), request);
        }
        self.make(&request.definition, Cut::default(), offer, length)
    }

    /// A probe at the workload's own mean rate. None if no lasting run can be made.
    pub fn at_own_pace(
        &mut self,
        definition: &Definition,
        cut: Cut,
        length: Length,
    ) -> Result<Option<ProbeInput>> {
        let (sample, workload) = self.sample(definition, cut)?;
        let mut pace = self.request.pace.over(workload.pace, &sample);
        let lasting_ns = self.lasting_ns(pace.duration_ns);
        if pace.tempo.is_none() {
            pace.batch_size =
                pace.batch_size.or(Some(Pacing::default_batch_size(&sample, Some(lasting_ns))));
        }
        let is_random = self.request.pace.is_random;
        let (per_second, random) = match pace.tempo.unwrap_or(Pacing::DEFAULT_TEMPO) {
            Tempo::Rate { per_second, random } => (per_second, random),
            Tempo::Interval { mean_ns, .. } => {
                let batch_size = pace.batch_size.unwrap_or(sample.batch_size);
                (batch_size as f64 * 1e9 / mean_ns as f64, is_random)
            }
            Tempo::Replay { speed } => {
                let events =
                    self.replayed_events(definition, cut, (lasting_ns as f64 * speed) as u64)?;
                return self.make(definition, cut, self.trial(pace, &sample, events), length);
            }
        };
        pace.tempo = Some(Tempo::Rate { per_second, random });
        let mut offer = self.trial(pace, &sample, self.trial_events(per_second));
        if length == Length::Lasting {
            let events = events_within(lasting_ns, per_second) + 2 * offer.batch_size as u64;
            offer.events = offer.at_least(events, self.request);
        }
        self.make(definition, cut, offer, length)
    }

    /// Whether short runs tell anything. A replay's load may come only late in its input.
    pub fn has_trials(&self, sample: &Input, workload: &Workload) -> bool {
        let tempo = self.request.pace.over(workload.pace, sample).tempo;
        let is_replay =
            self.request.vary != Vary::Rate && matches!(tempo, Some(Tempo::Replay { .. }));
        !is_replay && self.request.pace.duration_ns.is_none_or(|ns| ns < LASTING_NS)
    }

    fn lasting_ns(&self, workloads_own_ns: Option<u64>) -> u64 {
        self.request.pace.duration_ns.or(workloads_own_ns).unwrap_or(0).max(LASTING_NS)
    }

    fn trial_events(&self, per_second: f64) -> u64 {
        let duration_ns = self.request.pace.duration_ns.unwrap_or(DEFAULT_TRIAL_NS);
        events_within(duration_ns, per_second).min(MOST_TRIAL_EVENTS)
    }

    /// Batches shrink until the events fill enough of them, unless the user chose their size.
    fn trial(&self, pace: Pace, sample: &Input, events: u64) -> Offer {
        let fitting = (events / self.request.least_batches).max(1) as usize;
        let own_size = pace.batch_size.unwrap_or(sample.batch_size);
        let batch_size = self.request.pace.batch_size.unwrap_or(own_size.min(fitting));
        let mut offer = Offer { pace, batch_size, events };
        offer.events = offer.at_least(events, self.request);
        offer
    }

    /// How many events arrive within so long on the input's own clock.
    fn replayed_events(&mut self, definition: &Definition, cut: Cut, span_ns: u64) -> Result<u64> {
        let mut arrivals = MOST_TRIAL_EVENTS;
        loop {
            let (input, _) = self.read(definition, cut, arrivals)?;
            if input.survey.last_arrival_ns > span_ns {
                let mut events = 0;
                for event in input.tape.events() {
                    if event?.arrival_ns > span_ns {
                        break;
                    }
                    events += 1;
                }
                return Ok(events);
            }
            if is_whole(&input) || arrivals > MOST_LASTING_EVENTS {
                return Ok(input.survey.events);
            }
            arrivals *= 4;
        }
    }

    /// Adds events to the offer until its schedule is as long as it must be.
    fn make(
        &mut self,
        definition: &Definition,
        cut: Cut,
        offer: Offer,
        length: Length,
    ) -> Result<Option<ProbeInput>> {
        let Offer { pace, batch_size, mut events } = offer;
        let pace = Pace { batch_size: Some(batch_size), duration_ns: Some(u64::MAX), ..pace };
        while events <= MOST_LASTING_EVENTS {
            let (input, workload) = self.packed(definition, cut, events, batch_size)?;
            let pacing = Pacing::resolve(pace, &input)?;
            if length == Length::Trial || pacing.duration_ns >= LASTING_NS {
                return Ok(Some(ProbeInput { input, workload, pacing }));
            }
            // A schedule has a limit of its own, which more events would not lift.
            if pacing.events < input.events() {
                break;
            }
            let lacking = LASTING_NS as f64 / pacing.duration_ns as f64;
            events = (events as f64 * (1.05 * lacking).min(16.0)).ceil() as u64;
        }
        Ok(None)
    }

    /// The first so many events, in the probe's batches. A shorter input is played over again.
    fn packed(
        &mut self,
        definition: &Definition,
        cut: Cut,
        events: u64,
        batch_size: usize,
    ) -> Result<(Input, Workload)> {
        self.latest.take_if(|(input, _)| {
            (&input.definition.set, input.cut.queries, input.cut.events, input.batch_size)
                != (&definition.set, cut.queries, Some(events), batch_size)
        });
        if let Some(latest) = &self.latest {
            return Ok(latest.clone());
        }
        let (input, workload) = self.read(definition, cut, events.max(MOST_TRIAL_EVENTS))?;
        let repeated_to = (is_whole(&input) && input.survey.events < events).then_some(events);
        let cut = Cut { events: Some(events), repeated_to, ..input.cut };
        let input = Input { cut, batch_size, ..input }.repeated(&workload.network)?.packed()?;
        Ok(self.latest.insert((input, workload)).clone())
    }

    /// Files are read whole, so that they are read only once. Generating stops after `arrivals`.
    fn read(
        &mut self,
        definition: &Definition,
        cut: Cut,
        arrivals: u64,
    ) -> Result<(Input, Workload)> {
        let mut workload = Workload::load_cut(definition, cut)?;
        let cut = Cut { arrivals: workload.files().is_empty().then_some(arrivals), ..cut };
        workload.truncate(cut.arrivals.unwrap_or(u64::MAX));
        let input = self.packer.read(definition, &mut workload, cut)?;
        ensure!(
            input.events() > 0,
            "{} has no events, so nothing can be timed; check its sources",
            definition.origin
        );
        Ok((input, workload))
    }
}

impl Offer {
    /// So many events, or as many as fill the least number of batches.
    fn at_least(&self, events: u64, request: &CapacityRequest) -> u64 {
        events.max(request.least_batches.saturating_mul(self.batch_size as u64))
    }
}

fn events_within(duration_ns: u64, per_second: f64) -> u64 {
    (duration_ns as f64 / 1e9 * per_second).min(1e18) as u64
}

/// Up to a power of two, or to one and a half times one.
fn round_up(events: u64) -> u64 {
    let power = events.next_power_of_two();
    if events <= power / 4 * 3 { power / 4 * 3 } else { power }
}

/// Whether the sources ended before the cut did.
fn is_whole(input: &Input) -> bool {
    input.cut.arrivals.is_none_or(|arrivals| input.survey.events + input.survey.late < arrivals)
}
