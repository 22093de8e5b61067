use crate::queries::{Query, StreamSchema};
use crate::{Batch, Description, Results};

/// An engine. `wit/0.1.0/engine.wit` says what each call promises and owes.
///
/// Whatever a call adds to `results` is emitted by the time that call returns.
pub trait Engine: Sized {
    fn describe() -> Description;

    /// # Errors
    /// With a message for the user, to refuse an option's value or to decline the streams.
    fn open(streams: Vec<StreamSchema>, options: Vec<(String, String)>) -> Result<Self, String>;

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
        self.results.declare(query.id, query.columns.iter().map(|column| column.value_type));
        self.engine.add_query(query)
    }

    pub fn remove_query(&mut self, id: u32) {
        self.engine.remove_query(id, &mut self.results);
        self.results.flush();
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
