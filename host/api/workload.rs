use std::num::NonZeroUsize;

use anyhow::Result;

use crate::model::{Batch, Expected, Field, QueryResult, Stream};
use crate::oracle::Oracle;
use crate::workload::{self, Survey, select_one};

/// A checked workload, which gives the very batches that engines get, and the right answer to them.
///
/// Neither is held in memory. The events are read or generated once, into a temporary file.
#[derive(Debug)]
pub struct Workload {
    loaded: workload::Workload,
    survey: Survey,
}

/// A query of a [`Workload`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Distinct within the workload.
    pub name: String,
    /// With its templates expanded.
    pub text: String,
    /// One for each value of a result.
    pub columns: Vec<Field>,
    /// False if its results only feed other queries.
    pub emit: bool,
    /// It sees only events from this time on, counted from the workload's earliest event.
    pub start_ns: Option<i64>,
    /// It sees only events before this time, counted likewise.
    pub stop_ns: Option<i64>,
}

impl Workload {
    /// Opens a workload file, or a built-in one such as `cepben/filter`, and checks all its input.
    /// The params are those of `--set`.
    ///
    /// # Errors
    /// If it is a suite, lacks one of the params, or it or an event file is bad. The message names
    /// the place.
    pub fn open(name_or_path: &str, params: &[(&str, &str)]) -> Result<Workload> {
        let mut definition = select_one(name_or_path)?;
        definition.set.extend(params.iter().map(|&(key, value)| (key.into(), value.into())));
        let loaded = workload::Workload::load(&definition)?;
        Ok(Workload { survey: loaded.survey()?, loaded })
    }

    /// In the order by which [`Event::stream`](crate::Event::stream) counts.
    pub fn streams(&self) -> &[Stream] {
        &self.loaded.network.streams
    }

    /// In the order by which [`QueryResult::query`] counts.
    pub fn queries(&self) -> Vec<Query> {
        let queries = self.loaded.network.queries.iter().map(|query| Query {
            name: query.name.clone(),
            text: query.text.clone(),
            columns: query.columns.clone(),
            emit: query.emit,
            start_ns: query.start_ns,
            stop_ns: query.stop_ns,
        });
        queries.collect()
    }

    /// What to know before trusting results on this input, such as that late events were dropped.
    pub fn warnings(&self) -> Vec<String> {
        self.survey.warnings()
    }

    /// The input, in batches of this size or else of the workload's own. The batches end after an
    /// error, which means that the temporary file cannot be read.
    pub fn batches(&self, size: Option<NonZeroUsize>) -> impl Iterator<Item = Result<Batch>> {
        self.loaded.batches(&self.survey, size.map_or(self.loaded.batch_size, NonZeroUsize::get))
    }

    /// Hands each result of the right answer to `sink`.
    ///
    /// # Errors
    /// If `sink` fails, or the oracle's state outgrows its limit.
    pub fn each_result(&self, sink: impl FnMut(QueryResult) -> Result<()>) -> Result<()> {
        Oracle::new(&self.loaded.network, self.survey.earliest_ns)
            .each_result(self.batches(None), sink)
    }

    /// Hands each result of the right answer to `sink`, with the tolerances of its floats.
    ///
    /// # Errors
    /// As [`Workload::each_result`].
    pub fn each_expected(&self, sink: impl FnMut(Expected) -> Result<()>) -> Result<()> {
        Oracle::new(&self.loaded.network, self.survey.earliest_ns)
            .each_expected(self.batches(None), sink)
    }
}
