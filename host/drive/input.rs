//! The exact events and queries of a pass.

use std::sync::Arc;

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::frontier::Frontier;
use crate::engine::encode_batch;
use crate::format::Cut;
use crate::model::{Batch, Event, Value};
use crate::query::Network;
use crate::workload::{Definition, Survey, Workload};

/// A workload that has been surveyed, in a form that can be sent to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub definition: Definition,
    pub survey: Survey,
    pub batch_size: usize,
    pub cut: Cut,
}

impl Input {
    /// All of a loaded workload, in its own batches.
    pub fn new(definition: &Definition, workload: &Workload, survey: &Survey) -> Input {
        Input {
            definition: definition.clone(),
            survey: survey.clone(),
            batch_size: workload.batch_size,
            cut: Cut::default(),
        }
    }

    /// Loads and surveys a workload.
    ///
    /// # Errors
    /// If the workload or one of its files is bad.
    pub fn survey(definition: &Definition, cut: Cut) -> Result<(Input, Workload)> {
        let workload = load(definition, cut)?;
        let input = Input { cut, ..Input::new(definition, &workload, &workload.survey()?) };
        Ok((input, workload))
    }

    /// # Errors
    /// If the workload no longer loads.
    pub fn network(&self) -> Result<Network> {
        Ok(load(&self.definition, self.cut)?.network)
    }

    /// How many events a pass delivers, before any thinning.
    pub fn events(&self) -> u64 {
        let whole_batches = self.cut.events.map(|n| n.next_multiple_of(self.batch_size as u64));
        whole_batches.unwrap_or(u64::MAX).min(self.survey.events)
    }
}

/// # Errors
/// A sentence for the user, if the text is no batch size.
pub fn parse_batch_size(text: &str) -> Result<usize, String> {
    const MOST: usize = 10_000_000;
    let size = text.parse().ok().filter(|size| (1..=MOST).contains(size));
    size.ok_or_else(|| format!("a batch size is a whole number from 1 to {MOST}, not `{text}`"))
}

fn load(definition: &Definition, cut: Cut) -> Result<Workload> {
    let mut workload = Workload::load(definition)?;
    if let Some(arrivals) = cut.arrivals {
        workload.truncate(arrivals);
    }
    workload.network.queries.truncate(cut.queries.unwrap_or(usize::MAX));
    if let Some(id) = cut.only_query {
        workload.network.isolate(id);
    }
    Ok(workload)
}

/// An [`Input`] that is ready to give its batches, any number of times.
pub(crate) struct Feed {
    pub input: Input,
    pub network: Arc<Network>,
    workload: Workload,
}

/// A batch as it is handed to an engine, with what the host must remember of it.
#[derive(Default)]
pub(crate) struct Parcel {
    pub bytes: Vec<u8>,
    /// What has arrived once this has.
    pub frontier: Frontier,
    pub latest_time_ns: i64,
    pub largest_event_bytes: u64,
}

impl Feed {
    pub fn open(input: Input) -> Result<Feed> {
        let workload = load(&input.definition, input.cut)?;
        Ok(Feed { input, network: Arc::new(workload.network.clone()), workload })
    }

    pub fn batches(&self) -> impl Iterator<Item = Result<Batch>> {
        let input = &self.input;
        let count = input.events().div_ceil(input.batch_size as u64) as usize;
        let mut thinning = input.cut.thinning_seed.map(ChaCha8Rng::seed_from_u64);
        let mut ids = 0..;
        let batches = self.workload.batches(&input.survey, input.batch_size).take(count);
        batches.filter_map(move |mut batch| {
            if let (Ok(batch), Some(random)) = (&mut batch, &mut thinning) {
                batch.events.retain(|_| !random.next_u32().is_multiple_of(10));
                batch.events.iter_mut().zip(&mut ids).for_each(|(event, id)| event.id = id);
                batch.events.first()?;
            }
            Some(batch)
        })
    }

    /// Overwrites `parcel`, whose buffer can so be used again.
    pub fn pack(&self, batch: &Batch, parcel: &mut Parcel) -> Result<()> {
        let events = &batch.events;
        parcel.frontier = Frontier::after(batch);
        parcel.latest_time_ns = events.iter().map(|event| event.time_ns).fold(i64::MIN, i64::max);
        parcel.largest_event_bytes = events.iter().map(size_bytes).fold(0, u64::max);
        encode_batch(&self.network.streams, batch, &mut parcel.bytes)
    }
}

/// An event's time and values, without the layout's own words.
fn size_bytes(event: &Event) -> u64 {
    let values = event.values.iter().map(|value| match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Int(_) | Value::Float(_) => 8,
        Value::String(text) => text.len() as u64,
    });
    8 + values.sum::<u64>()
}
