//! One instance's part of the events, written before any clock starts.
//!
//! The contract has ids count from 0 with no gaps, so each instance gets ids of its own. They keep
//! the order of the true ones, and are changed back in its results.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, IntoInnerError, Read, Seek, Write};

use anyhow::Result;
use memmap2::Mmap;

use crate::drive::feed::{Feed, Parcel};
use crate::drive::frontier::Frontier;
use crate::files::ScratchFile;
use crate::model::Batch;
use crate::query::Router;

const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct OwnEvents {
    /// Each parcel is a header of five words, and then its bytes.
    parcels: File,
    /// The true id of each event, in eight bytes.
    true_ids: Mmap,
}

pub(super) struct OwnParcels<'a>(BufReader<&'a File>);

struct Writer {
    parcels: BufWriter<ScratchFile>,
    true_ids: BufWriter<ScratchFile>,
    events: u64,
    /// Its part of the batch that is being split.
    batch: Batch,
}

impl OwnEvents {
    /// Each part of a batch has that batch's watermark. A part with no events is not sent, which
    /// the contract does not allow, so its instance learns of the watermark with its next event.
    pub fn split(feed: &Feed, mut router: Router, instances: usize) -> Result<Vec<OwnEvents>> {
        let mut writers = (0..instances).map(|_| Writer::new()).collect::<Result<Vec<_>>>()?;
        let mut parcel = Parcel::default();
        for batch in feed.batches() {
            let batch = batch?;
            for mut event in batch.events {
                let writer = &mut writers[router.instance_for(&event, instances)];
                writer.true_ids.write_all(&event.id.to_le_bytes())?;
                event.id = writer.events;
                writer.events += 1;
                writer.batch.events.push(event);
            }
            for writer in writers.iter_mut().filter(|writer| !writer.batch.events.is_empty()) {
                writer.batch.watermark_ns = batch.watermark_ns;
                feed.pack(&writer.batch, &mut parcel)?;
                writer.end_batch(&parcel)?;
            }
        }
        writers.into_iter().map(Writer::finish).collect()
    }

    pub fn count(&self) -> u64 {
        self.true_ids.len() as u64 / 8
    }

    /// None if the instance has no event of this id.
    pub fn true_id(&self, own_id: u64) -> Option<u64> {
        let bytes = self.true_ids.as_chunks().0.get(usize::try_from(own_id).ok()?)?;
        Some(u64::from_le_bytes(*bytes))
    }

    /// There can be one reading at a time.
    pub fn parcels(&self) -> Result<OwnParcels<'_>> {
        (&self.parcels).rewind()?;
        Ok(OwnParcels(BufReader::with_capacity(BUFFER_BYTES, &self.parcels)))
    }
}

impl OwnParcels<'_> {
    /// Overwrites `parcel` with the next batch. False at the end.
    pub fn read(&mut self, parcel: &mut Parcel) -> Result<bool> {
        if self.0.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let mut header = [[0; 8]; 5];
        self.0.read_exact(header.as_flattened_mut())?;
        let [length, events, watermark_ns, latest_time_ns, largest_event_bytes] =
            header.map(i64::from_le_bytes);
        parcel.frontier = Frontier { events: events as u64, watermark_ns: watermark_ns.into() };
        parcel.latest_time_ns = latest_time_ns;
        parcel.largest_event_bytes = largest_event_bytes as u64;
        parcel.bytes.resize(length as usize, 0);
        self.0.read_exact(&mut parcel.bytes)?;
        Ok(true)
    }
}

impl Writer {
    fn new() -> Result<Writer> {
        Ok(Writer {
            parcels: BufWriter::with_capacity(BUFFER_BYTES, ScratchFile::new()?),
            true_ids: BufWriter::new(ScratchFile::new()?),
            events: 0,
            batch: Batch { events: Vec::new(), watermark_ns: 0 },
        })
    }

    fn end_batch(&mut self, parcel: &Parcel) -> Result<()> {
        let header = [
            parcel.bytes.len() as i64,
            self.events as i64,
            self.batch.watermark_ns,
            parcel.latest_time_ns,
            parcel.largest_event_bytes as i64,
        ];
        self.parcels.write_all(header.map(i64::to_le_bytes).as_flattened())?;
        self.parcels.write_all(&parcel.bytes)?;
        self.batch.events.clear();
        Ok(())
    }

    fn finish(self) -> Result<OwnEvents> {
        let [parcels, true_ids] = [self.parcels, self.true_ids]
            .map(|file| file.into_inner().map_err(IntoInnerError::into_error)?.into_file());
        // SAFETY: the file has no name, and this process does not write to it again.
        let true_ids = unsafe { Mmap::map(&true_ids?)? };
        Ok(OwnEvents { parcels: parcels?, true_ids })
    }
}
