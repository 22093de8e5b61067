use crate::queries::{Query, StreamSchema};
use crate::{Batch, Description, Results, host};

/// An engine. `wit/0.1.0/engine.wit` says what each call promises and owes.
///
/// Whatever a call adds to `results` is emitted by the time that call returns.
pub trait Engine: Sized {
    fn describe() -> Description;

    /// # Errors
    /// With a message for the user, when an option has a value that the engine does not take.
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
    /// As [`Batch::new`].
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

/// Sends the message of a panic to the host, which would otherwise see only `unreachable`.
pub fn log_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("no message");
        match panic.location() {
            Some(place) => host::log(&format!("panicked at {place}: {message}")),
            None => host::log(&format!("panicked: {message}")),
        }
    }));
}

/// Makes an [`Engine`] the component's export, with the counting allocator and the panic hook.
///
/// Natively it exports nothing, so that one program can link several engines.
#[macro_export]
macro_rules! export_engine {
    ($engine:ty) => {
        #[cfg(not(target_family = "wasm"))]
        const _: fn(&mut $crate::Driver<$engine>) = $crate::Driver::finish;

        #[cfg(target_family = "wasm")]
        const _: () = {
            use ::std::cell::RefCell;

            use $crate::bindings::exports::cepbench::engine::engine::{Guest, SelfReport};

            #[global_allocator]
            static ALLOCATOR: $crate::CountingAllocator = $crate::CountingAllocator::new();

            ::std::thread_local! {
                static DRIVER: RefCell<Option<$crate::Driver<$engine>>> =
                    const { RefCell::new(None) };
            }

            fn with_driver<T>(call: impl FnOnce(&mut $crate::Driver<$engine>) -> T) -> T {
                DRIVER.with_borrow_mut(|driver| call(driver.as_mut().expect("`open` comes first")))
            }

            struct Exported;

            impl Guest for Exported {
                fn describe() -> $crate::Description {
                    $crate::log_panics();
                    <$engine as $crate::Engine>::describe()
                }

                fn open(
                    streams: Vec<$crate::queries::StreamSchema>,
                    options: Vec<(String, String)>,
                ) -> Result<(), String> {
                    $crate::log_panics();
                    DRIVER.set(Some($crate::Driver::open(streams, options)?));
                    Ok(())
                }

                fn add_query(query: $crate::queries::Query) -> Result<(), String> {
                    with_driver(|driver| driver.add_query(query))
                }

                fn remove_query(id: u32) {
                    with_driver(|driver| driver.remove_query(id));
                }

                fn push(batch: Vec<u8>) {
                    with_driver(|driver| driver.push(&batch));
                }

                fn finish() {
                    with_driver($crate::Driver::finish);
                }

                fn statistics() -> SelfReport {
                    let heap = Some(ALLOCATOR.heap());
                    SelfReport { heap, counters: with_driver(|driver| driver.counters()) }
                }
            }

            $crate::bindings::export!(Exported);
        };
    };
}
