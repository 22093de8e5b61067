//! [`crate::export_engine!`], and what its expansion must reach. Only the macro is for engines.

pub use crate::heap::CountingAllocator;
use crate::host;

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

/// Makes an [`Engine`](crate::Engine) the component's export, and installs the counting allocator
/// and the panic hook. `export_engine!(Mine, snapshots)` also exports its `Snapshots`.
///
/// Natively it exports nothing, so that one program can link several engines.
#[macro_export]
macro_rules! export_engine {
    ($engine:ty) => {
        $crate::export_engine!($engine, with {});
    };
    ($engine:ty, snapshots) => {
        #[cfg(not(target_family = "wasm"))]
        const _: fn(&mut $crate::Driver<$engine>) -> Vec<u8> = $crate::Driver::snapshot;

        $crate::export_engine!($engine, with {
            impl $crate::snapshot_bindings::exports::cepbench::engine::snapshots::Guest for Exported {
                fn snapshot() -> Vec<u8> {
                    with_driver($crate::Driver::snapshot)
                }

                fn restore(state: Vec<u8>) -> Result<(), String> {
                    with_driver(|driver| driver.restore(&state))
                }
            }

            $crate::snapshot_bindings::export_snapshots!(Exported);
        });
    };
    ($engine:ty, with { $($further_exports:item)* }) => {
        #[cfg(not(target_family = "wasm"))]
        const _: fn(&mut $crate::Driver<$engine>) = $crate::Driver::finish;

        #[cfg(target_family = "wasm")]
        const _: () = {
            use ::std::cell::RefCell;

            use $crate::bindings::exports::cepbench::engine::engine::{
                Accepted, Guest, SelfReport,
            };
            use $crate::export::{CountingAllocator, log_panics};

            #[global_allocator]
            static ALLOCATOR: CountingAllocator = CountingAllocator::new();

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
                    log_panics();
                    <$engine as $crate::Engine>::describe()
                }

                fn open(
                    streams: Vec<$crate::queries::StreamSchema>,
                    options: Vec<(String, String)>,
                ) -> Result<(), String> {
                    log_panics();
                    DRIVER.set(Some($crate::Driver::open(streams, options)?));
                    Ok(())
                }

                fn add_query(query: $crate::queries::Query) -> Result<Accepted, String> {
                    with_driver(|driver| driver.add_query(query))?;
                    Ok(Accepted { translation: None, values_only: false })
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
            $($further_exports)*
        };
    };
}
