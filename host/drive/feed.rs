//! Hands a pass its batches, as they lie on the tape.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::frontier::Frontier;
use crate::events::{
    TapeReader, Watermarks, decode_times_ns, encode_batch, event_bytes, set_watermark,
};
use crate::model::{Batch, Event};
use crate::query::Network;
use crate::workload::Input;

/// An [`Input`] that is ready to give its batches, any number of times.
pub(crate) struct Feed {
    pub input: Input,
    pub network: Arc<Network>,
}

/// A batch as it is handed to an engine, with what the host must remember of it.
#[derive(Default)]
pub(crate) struct Parcel {
    pub bytes: Vec<u8>,
    /// What has arrived once this has.
    pub frontier: Frontier,
    pub latest_time_ns: i64,
    pub largest_event_bytes: u64,
    /// Of each event, little-endian as on the tape.
    pub arrivals_ns: Vec<[u8; 8]>,
}

/// All that a schedule needs to know of an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub id: u64,
    pub time_ns: i64,
    pub arrival_ns: u64,
}

/// One reading of a feed's batches. It costs a copy of their bytes, and no work for each event.
pub(crate) struct Parcels {
    tape: TapeReader,
    watermarks: Watermarks,
    events_read: u64,
    events: u64,
}

impl Feed {
    /// This may have to write a tape, so call it before any clock starts.
    pub fn open(input: Input) -> Result<Feed> {
        Ok(Feed { network: Arc::new(input.network()?), input: input.packed()? })
    }

    /// The batches with their events decoded, as the oracle takes them.
    pub fn batches(&self) -> impl Iterator<Item = Result<Batch>> + use<> {
        self.input.batches()
    }

    /// The same batches as engines take them.
    pub fn parcels(&self) -> Parcels {
        Parcels {
            tape: self.input.packed_tape().expect("the input was packed on opening").reader(),
            watermarks: Watermarks::new(&self.input.survey),
            events_read: 0,
            events: self.input.events(),
        }
    }

    /// Overwrites `parcel` with a batch that need not be on the tape.
    pub fn pack(&self, batch: &Batch, parcel: &mut Parcel) -> Result<()> {
        let events = &batch.events;
        parcel.frontier = Frontier::after(batch);
        parcel.latest_time_ns = events.iter().map(|event| event.time_ns).fold(i64::MIN, i64::max);
        parcel.largest_event_bytes = events.iter().map(event_bytes).fold(0, u64::max);
        parcel.arrivals_ns = events.iter().map(|event| event.arrival_ns.to_le_bytes()).collect();
        encode_batch(&self.network.streams, events, &mut parcel.bytes)?;
        set_watermark(&mut parcel.bytes, batch.watermark_ns);
        Ok(())
    }
}

impl Parcels {
    /// Another reading, which goes on from the same batch.
    pub fn fork(&self) -> Parcels {
        Parcels { tape: self.tape.fork(), ..*self }
    }

    /// Overwrites `parcel` with the next batch, so that its buffers are used again. False at the end.
    pub fn read(&mut self, parcel: &mut Parcel) -> Result<bool> {
        if self.events_read >= self.events {
            return Ok(false);
        }
        let Some(block) = self.tape.read(&mut parcel.bytes, &mut parcel.arrivals_ns)? else {
            bail!("the tape ends after {} of its {} events", self.events_read, self.events);
        };
        let watermark_ns = self.watermarks.after(block.latest_time_ns);
        set_watermark(&mut parcel.bytes, watermark_ns);
        self.events_read += block.events;
        parcel.frontier = Frontier { events: self.events_read, watermark_ns: watermark_ns.into() };
        parcel.latest_time_ns = block.latest_time_ns;
        parcel.largest_event_bytes = block.largest_event_bytes;
        Ok(true)
    }
}

impl Parcel {
    /// Of each of its events, in arrival order.
    pub fn moments(&self) -> impl ExactSizeIterator<Item = Moment> {
        let first_id = self.frontier.events - self.arrivals_ns.len() as u64;
        let times_ns = decode_times_ns(&self.bytes).into_iter();
        times_ns.enumerate().map(move |(place, time_ns)| Moment {
            id: first_id + place as u64,
            time_ns,
            arrival_ns: u64::from_le_bytes(self.arrivals_ns[place]),
        })
    }
}

impl Moment {
    pub fn of(event: &Event) -> Moment {
        Moment { id: event.id, time_ns: event.time_ns, arrival_ns: event.arrival_ns }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Cut;
    use crate::workload::Definition;

    #[test]
    fn the_tape_gives_each_batch_as_if_it_were_packed_afresh() {
        let text = "batch_size = 50\nheartbeat = '7ms'\n\
                    stream = { A = { v = 'int' }, B = { w = 'string' } }\n\
                    [[source]]\nmix = { A = 1, B = 2 }\nevents = 230\ndelay = { uniform = ['0ms', '9ms'] }\n\
                    fields = { v = { uniform = [0, 9] }, w = ['a', 'bcd'] }";
        let (whole, _) = Input::survey(&Definition::from_text("w", text), Cut::default()).unwrap();
        assert!(whole.survey.out_of_order > 0);
        for (batch_size, events, batches) in [(50, None, 5), (50, Some(51), 2), (7, Some(20), 3)] {
            let cut = Cut { events, ..Cut::default() };
            let feed = Feed::open(Input { batch_size, cut, ..whole.clone() }).unwrap();
            assert_eq!(feed.batches().count(), batches);
            let (mut parcels, mut read, mut packed) =
                (feed.parcels(), Parcel::default(), Parcel::default());
            for batch in feed.batches().map(Result::unwrap) {
                assert!(parcels.read(&mut read).unwrap());
                feed.pack(&batch, &mut packed).unwrap();
                let facts = |it: &Parcel| (it.frontier, it.latest_time_ns, it.largest_event_bytes);
                assert_eq!((&read.bytes, facts(&read)), (&packed.bytes, facts(&packed)));
                assert!(read.moments().eq(batch.events.iter().map(Moment::of)));
            }
            assert!(!parcels.read(&mut read).unwrap());
        }
    }
}
