//! The Parquet file in which a result set keeps the events that a workload read from files.
//!
//! It has only the declared fields, so the files' other columns never get into a set.

use std::fs::File;
use std::io::Seek;

use anyhow::Result;
use indexmap::IndexSet;

use crate::events::ParquetWriter;
use crate::files::{ScratchFile, sha256_of_reader};
use crate::format::StoredEvents;
use crate::record::ResultSet;
use crate::workload::Workload;

const EVENTS_BETWEEN_SIZE_CHECKS: u64 = 1 << 16;

/// Written, but not yet in a result set.
pub(super) struct EventsFile {
    pub record: StoredEvents,
    file: File,
}

impl EventsFile {
    /// None if it would take more than `most_bytes`.
    pub fn write(workload: &Workload, most_bytes: u64) -> Result<Option<EventsFile>> {
        let (streams, tape) = (&workload.network.streams, &workload.recording()?.tape);
        let scratch = ScratchFile::new()?;
        let mut writer = ParquetWriter::new(&scratch, streams)?;
        for event in tape.events() {
            let event = event?;
            writer.write(&event)?;
            if event.id.is_multiple_of(EVENTS_BETWEEN_SIZE_CHECKS) && scratch.bytes()? > most_bytes
            {
                return Ok(None);
            }
        }
        writer.finish()?;
        let bytes = scratch.bytes()?;
        if bytes > most_bytes {
            return Ok(None);
        }

        let file = scratch.into_file()?;
        let fields = streams.iter().flat_map(|stream| &stream.fields);
        let fields: IndexSet<String> = fields.map(|field| field.name.clone()).collect();
        let record = StoredEvents {
            sha256: sha256_of_reader(&file)?,
            bytes,
            events: tape.events,
            fields: fields.into_iter().collect(),
        };
        Ok(Some(EventsFile { record, file }))
    }

    pub fn store_in(&self, set: &ResultSet) -> Result<()> {
        let mut file = &self.file;
        file.rewind()?;
        set.store_events(&self.record, file)
    }
}
