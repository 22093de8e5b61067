//! What an engine answered in a measured pass: its digests, and on disk the results themselves.
//!
//! The results are read again only where a digest differs from the oracle's. So it is always the
//! measured pass that is judged, and never a second one, which might answer differently.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Take, Write};
use std::mem::{replace, take};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::digest::Answer;
use super::rounding::may_round;
use crate::engine::{ResultTable, result_tables};
use crate::files::scratch_folder;
use crate::model::QueryResult;
use crate::query::Network;

/// So many bytes of a pass are kept whatever they hold. Past that, only the results are kept that
/// a digest cannot judge: those with computed floats.
const FREE_BYTES: u64 = 512 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Where a worker keeps results for the comparison.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spool {
    /// Leads to an empty file that the parent holds open.
    pub path: PathBuf,
    /// A pass with more results than this is wrong whatever they hold, and must not fill the disk.
    pub most_results: u64,
}

/// What one pass answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GivenPass {
    pub answer: Answer,
    /// Its place in the spool.
    bytes: Range<u64>,
    /// The queries whose results are not all in the spool.
    pub(super) cut_short: BTreeSet<u32>,
    /// Why the spool could not be written, if it could not.
    pub(super) spool_error: Option<String>,
}

pub struct Transcript {
    file: BufWriter<File>,
    may_round: Vec<bool>,
    free_bytes: u64,
    most_results: u64,
    /// Of the pass under way, as is `pass`.
    results: u64,
    pass: GivenPass,
    /// The different answers of earlier passes. Nearly always there is one.
    given: Vec<GivenPass>,
    spool_error: Option<String>,
}

impl Transcript {
    /// # Errors
    /// If the spool cannot be opened.
    pub fn create(network: &Network, spool: &Spool) -> Result<Transcript> {
        let file = OpenOptions::new().write(true).open(&spool.path);
        let file =
            file.with_context(|| format!("cannot keep results in {}", spool.path.display()))?;
        Ok(Transcript {
            file: BufWriter::with_capacity(BUFFER_BYTES, file),
            may_round: may_round(network),
            free_bytes: FREE_BYTES,
            most_results: spool.most_results,
            results: 0,
            pass: GivenPass::starting_at(0, network.queries.len()),
            given: Vec::new(),
            spool_error: None,
        })
    }

    /// Writes to disk, so it belongs off the engine's clock.
    pub fn add(&mut self, table: &ResultTable) {
        self.pass.answer.add_table(table);
        self.results += table.rows() as u64;

        let bytes = table.bytes;
        let is_free = self.pass.bytes.end - self.pass.bytes.start < self.free_bytes;
        let is_needed = self.may_round[table.query as usize] && self.results <= self.most_results;
        if table.rows() == 0 || self.spool_error.is_some() {
            return;
        }
        if !is_free && !is_needed {
            self.pass.cut_short.insert(table.query);
            return;
        }
        let length = (bytes.len() as u64).to_le_bytes();
        let written = self.file.write_all(&length).and_then(|()| self.file.write_all(bytes));
        self.note(written);
        self.pass.bytes.end += (length.len() + bytes.len()) as u64;
    }

    /// Gives the answer of the pass that has ended. Another pass may follow.
    pub fn end_pass(&mut self) -> Answer {
        let queries = self.may_round.len();
        let is_repeat = self.given.iter().any(|earlier| earlier.answer == self.pass.answer);
        let next_start = if is_repeat { self.pass.bytes.start } else { self.pass.bytes.end };
        let mut pass = replace(&mut self.pass, GivenPass::starting_at(next_start, queries));
        self.results = 0;
        // This also empties the buffer.
        let moved = self.file.seek(SeekFrom::Start(next_start));
        self.note(moved.map(drop));
        if self.spool_error.is_some() {
            pass.cut_short = (0..queries as u32).collect();
            pass.spool_error.clone_from(&self.spool_error);
        }

        let answer = pass.answer.clone();
        if !is_repeat {
            self.given.push(pass);
        }
        answer
    }

    /// The different answers of the passes that have ended.
    pub fn finish(&mut self) -> Vec<GivenPass> {
        take(&mut self.given)
    }

    /// A full disk matters only if the results are needed, so it does not end the pass.
    fn note(&mut self, written: io::Result<()>) {
        if let Err(error) = written {
            self.spool_error = Some(format!(
                "cannot keep results in {} to compare them: {error}; make room there, or name \
                 another folder in TMPDIR",
                scratch_folder().display()
            ));
        }
    }
}

impl GivenPass {
    fn starting_at(start: u64, queries: usize) -> GivenPass {
        GivenPass {
            answer: Answer::empty(queries),
            bytes: start..start,
            cut_short: BTreeSet::new(),
            spool_error: None,
        }
    }
}

/// Reads the results of some queries back from a spool, in the order emitted.
pub(super) struct SpoolReader<'a> {
    network: &'a Network,
    is_wanted: &'a [bool],
    file: Take<BufReader<File>>,
    /// What is left of the latest table.
    rows: std::vec::IntoIter<QueryResult>,
}

impl<'a> SpoolReader<'a> {
    pub fn open(
        network: &'a Network,
        spool: &Spool,
        pass: &GivenPass,
        is_wanted: &'a [bool],
    ) -> Result<SpoolReader<'a>> {
        let mut file = File::open(&spool.path)
            .with_context(|| format!("cannot read results back from {}", spool.path.display()))?;
        file.seek(SeekFrom::Start(pass.bytes.start))?;
        let file = BufReader::new(file).take(pass.bytes.end - pass.bytes.start);
        Ok(SpoolReader { network, is_wanted, file, rows: Vec::new().into_iter() })
    }

    pub fn next(&mut self) -> Result<Option<QueryResult>> {
        while self.rows.len() == 0 && self.file.limit() > 0 {
            self.read_table().context("cannot read results back from the disk")?;
        }
        Ok(self.rows.next())
    }

    fn read_table(&mut self) -> Result<()> {
        let mut length = [0; 8];
        self.file.read_exact(&mut length)?;
        let mut bytes = Vec::new();
        self.file.by_ref().take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
        let table = result_tables(self.network, &bytes).next().context("a table is empty")?;
        let table = table.map_err(|failure| anyhow::anyhow!(failure.reason))?;
        if self.is_wanted[table.query as usize] {
            self.rows = Vec::from_iter((0..table.rows()).map(|row| table.result(row))).into_iter();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{ScratchFile, path_for_children};
    use crate::model::Value;
    use crate::verify::rounding::tests::network;

    /// Adds a table with one row, whose time, trigger and target are 0.
    fn add(transcript: &mut Transcript, query: u32, x: f64) {
        let head = [query, 1, 1, 56, 0, 0, 0, 0, 0, 0, 1, 0].map(u32::to_le_bytes);
        let bytes = [head.as_flattened(), &x.to_le_bytes()].concat();
        transcript.add(&result_tables(&network(), &bytes).next().unwrap().unwrap());
    }

    fn read(spool: &Spool, pass: &GivenPass) -> Vec<Value> {
        let network = network();
        let mut reader = SpoolReader::open(&network, spool, pass, &[true; 2]).unwrap();
        std::iter::from_fn(|| reader.next().unwrap()).flat_map(|result| result.values).collect()
    }

    fn with_spool(test: impl FnOnce(&Spool, Transcript)) {
        let file = ScratchFile::new().unwrap().into_file().unwrap();
        let spool = Spool { path: path_for_children(&file).unwrap(), most_results: 4 };
        test(&spool, Transcript::create(&network(), &spool).unwrap());
    }

    #[test]
    fn each_different_answer_is_kept_once_and_can_be_read_back() {
        with_spool(|spool, mut transcript| {
            for pass in [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [1.0, 2.0]] {
                pass.into_iter().for_each(|x| add(&mut transcript, 1, x));
                assert_eq!(transcript.end_pass().results_by_query(), [0, 2]);
            }
            let read_back: Vec<_> =
                transcript.finish().iter().map(|pass| read(spool, pass)).collect();
            assert_eq!(read_back, [[1.0, 2.0], [3.0, 4.0]].map(|pass| pass.map(Value::Float)));
        });
    }

    #[test]
    fn past_its_free_bytes_a_pass_keeps_only_computed_floats_and_no_more_than_can_be_right() {
        with_spool(|spool, transcript| {
            let mut transcript = Transcript { free_bytes: 1, ..transcript };
            for (query, x) in [(0, 1.0), (0, 2.0), (1, 3.0)] {
                add(&mut transcript, query, x);
            }
            transcript.end_pass();
            (0..100).for_each(|_| add(&mut transcript, 1, 9.0));
            transcript.end_pass();
            let [first, flood] = &transcript.finish()[..] else { panic!("two answers") };
            assert_eq!(read(spool, first), [1.0, 3.0].map(Value::Float));
            assert_eq!((&first.cut_short, &flood.cut_short), (&[0].into(), &[1].into()));
            assert_eq!((read(spool, flood).len(), flood.answer.results()), (4, 100));
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_leaves_the_digests_whole() {
        let spool = Spool { path: "/dev/full".into(), most_results: 4 };
        let mut transcript = Transcript::create(&network(), &spool).unwrap();
        add(&mut transcript, 1, 1.0);
        assert_eq!(transcript.end_pass().results(), 1);
        let pass = transcript.finish().remove(0);
        assert!(pass.cut_short.contains(&1) && pass.spool_error.unwrap().contains("TMPDIR"));
    }
}
