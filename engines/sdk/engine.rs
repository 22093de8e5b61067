use crate::queries::{Query, StreamSchema};
use crate::{Batch, Description, Results, check_names};

/// An engine. `wit/0.2.0/engine.wit` says what each call promises and owes.
///
/// Whatever a call adds to `results` is emitted by the time that call returns.
pub trait Engine: Sized {
    fn describe() -> Description;

    /// # Errors
    /// With a message for the user, to refuse an option's value or to decline the streams.
    fn open(streams: Vec<StreamSchema>, options: Vec<(String, String)>) -> Result<Self, String>;

    /// Runs before [`Engine::add_query`]. By default it declines the functions and aggregates that
    /// the SDK does not have. Replace it if the engine has its own.
    ///
    /// # Errors
    /// With the reason, to decline the query.
    fn check_names(query: &Query) -> Result<(), String> {
        check_names(query)
    }

    /// # Errors
    /// With the reason, to decline the query.
    fn add_query(&mut self, query: Query) -> Result<(), String>;

    fn remove_query(&mut self, id: u32, results: &mut Results);

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results);

    fn finish(&mut self, results: &mut Results);

    /// Totals of the engine's own since `open`, by name.
    fn counters(&self) -> Vec<(String, u64)> {
        Vec::new()
    }
}

/// An engine and its result buffer, called as the host calls a component.
pub struct Driver<E> {
    engine: E,
    results: Results,
}

impl<E: Engine> Driver<E> {
    /// # Errors
    /// As [`Engine::open`].
    pub fn open(
        streams: Vec<StreamSchema>,
        options: Vec<(String, String)>,
    ) -> Result<Driver<E>, String> {
        Ok(Driver { engine: E::open(streams, options)?, results: Results::default() })
    }

    /// # Errors
    /// As [`Engine::add_query`].
    pub fn add_query(&mut self, query: Query) -> Result<(), String> {
        E::check_names(&query)?;
        self.results.declare(query.id, query.columns.iter().map(|column| column.value_type));
        self.engine.add_query(query)
    }

    pub fn remove_query(&mut self, id: u32) {
        self.engine.remove_query(id, &mut self.results);
        self.results.flush();
        #[cfg(feature = "regex")]
        crate::function::regex::forget_all();
    }

    /// # Panics
    /// If `batch` is not a batch, or is not aligned to 8 bytes.
    pub fn push(&mut self, batch: &[u8]) {
        self.engine.push(&Batch::new(batch), &mut self.results);
        self.results.flush();
    }

    pub fn finish(&mut self) {
        self.engine.finish(&mut self.results);
        self.results.flush();
    }

    pub fn counters(&self) -> Vec<(String, u64)> {
        self.engine.counters()
    }
}

#[cfg(feature = "snapshots")]
impl<E: crate::snapshot::Snapshots> Driver<E> {
    pub fn snapshot(&mut self) -> Vec<u8> {
        crate::snapshot::Writer::collect(|state| self.engine.snapshot(state))
    }

    /// # Errors
    /// If the engine cannot read the snapshot, or does not read all of it.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), String> {
        crate::snapshot::Reader::read_all(snapshot, |state| self.engine.restore(state))
    }
}
