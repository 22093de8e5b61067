//! Keeps unpaired results on disk, in parts that are small enough to compare one at a time.

use std::io::{BufRead, BufReader, BufWriter, Write};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files::ScratchFile;
use crate::model::{QueryResult, Value};

/// Each level of parts is chosen by so many further bits of a result's hash.
const PART_BITS: u32 = 6;
pub(super) const MOST_LEVELS: u32 = u64::BITS / PART_BITS;

/// A result that waits for its partner.
pub(super) struct Unpaired {
    pub result: QueryResult,
    /// Positive if it is due, and negative if it was given.
    pub copies: i64,
    /// Those of a due result whose floats may be rounded.
    pub errors: Vec<f64>,
}

/// A line of a part. The errors are bits, since JSON has no infinity.
#[derive(Serialize, Deserialize)]
struct Line(i64, u32, Option<u64>, u64, Vec<Value>, i64, Vec<u64>);

pub(super) struct Overflow {
    level: u32,
    parts: Vec<BufWriter<ScratchFile>>,
}

impl Overflow {
    pub fn new(level: u32) -> Result<Overflow> {
        let parts = (0..1 << PART_BITS).map(|_| Ok(BufWriter::new(ScratchFile::new()?)));
        Ok(Overflow { level, parts: parts.collect::<Result<_>>()? })
    }

    /// Results with the same hash go to the same part.
    pub fn add(&mut self, hash: u64, unpaired: Unpaired) -> Result<()> {
        let Unpaired { result, copies, errors } = unpaired;
        let QueryResult { time_ns, query, trigger, target, values } = result;
        let errors = errors.into_iter().map(f64::to_bits).collect();
        let line = Line(time_ns, query, trigger, target, values, copies, errors);
        let part = (hash >> (self.level * PART_BITS)) as usize % self.parts.len();
        let file = &mut self.parts[part];
        serde_json::to_writer(&mut *file, &line)?;
        Ok(file.write_all(b"\n")?)
    }

    pub fn parts(self) -> impl Iterator<Item = Result<impl Iterator<Item = Result<Unpaired>>>> {
        self.parts.into_iter().map(|part| {
            let file = part.into_inner().map_err(|error| error.into_error())?.into_file()?;
            let lines = BufReader::new(file).lines();
            Ok(lines.map(|line| parse(&line?)))
        })
    }
}

fn parse(line: &str) -> Result<Unpaired> {
    let Line(time_ns, query, trigger, target, values, copies, errors) = serde_json::from_str(line)?;
    let result = QueryResult { time_ns, query, trigger, target, values };
    Ok(Unpaired { result, copies, errors: errors.into_iter().map(f64::from_bits).collect() })
}
