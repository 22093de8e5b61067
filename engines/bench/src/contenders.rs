//! The things that are timed: a component in the host's sandbox, and a native build.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Error, Result};
use cepbench::internals::cache::Cache;
use cepbench::internals::engine::{
    Compiled, Engine, Failure, Instance, Metering, Outlet, Sandbox, lower_query, lower_streams,
};
use cepbench_sdk::{Driver, ResultTable, Values};

use crate::lower_for_sdk;
use crate::race::Input;

/// An engine that has its queries.
pub trait Running {
    fn push(&mut self, batch: &[u8]) -> Result<()>;
}

/// What an engine has emitted. Counting it is on the engine's clock.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub results: u64,
    /// Whether it also counts the text values and their bytes, which takes longer.
    pub reads_text: bool,
    pub texts: u64,
    pub text_bytes: u64,
}

impl Tally {
    fn count(&mut self, emitted: &[u8]) {
        let mut rest = emitted;
        while let Some(header) = rest.first_chunk::<16>() {
            let [_, rows, _, size]: [u32; 4] = bytemuck::cast(*header);
            self.results += u64::from(rows);
            rest = &rest[size as usize..];
        }
        if self.reads_text {
            for column in ResultTable::read_all(emitted).flat_map(|table| table.columns) {
                if let Values::Text(texts) = column.values {
                    self.texts += texts.offsets.len() as u64 - 1;
                    self.text_bytes += texts.bytes.len() as u64;
                }
            }
        }
    }
}

impl Outlet for Tally {
    fn emit(&mut self, results: &[u8]) -> Result<(), Failure> {
        self.count(results);
        Ok(())
    }
}

pub trait Contender {
    fn start(&self, input: &Input, tally: Arc<Mutex<Tally>>) -> Result<Box<dyn Running>>;
}

pub struct Sandboxed {
    compiled: Compiled,
    options: Vec<(String, String)>,
}

impl Sandboxed {
    /// Reads the checked-in file now, so that a rebuilt engine needs no rebuilt benchmark.
    pub fn load(path: &str, options: &[(&str, String)]) -> Result<Sandboxed> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let engine = Engine::from_file(&root.join(path))?;
        let options = options.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
        Ok(Sandboxed {
            compiled: Compiled::load(&engine, Metering::Off, &Cache::of_user())?,
            options,
        })
    }
}

impl Contender for Sandboxed {
    fn start(&self, input: &Input, tally: Arc<Mutex<Tally>>) -> Result<Box<dyn Running>> {
        let mut sandbox = Sandbox::start(&self.compiled, u64::MAX, 0, tally)?;
        let streams = lower_streams(&input.network.streams);
        sandbox.open(&streams, &self.options)?.map_err(Error::msg)?;
        for (id, query) in (0..).zip(&input.network.queries) {
            let query = lower_query(id, query, input.earliest_ns);
            sandbox.add_query(&query)?.map_err(Error::msg)?;
        }
        Ok(Box::new(sandbox))
    }
}

impl Running for Sandbox {
    fn push(&mut self, batch: &[u8]) -> Result<()> {
        Instance::push(self, batch)
    }
}

/// An engine's source, compiled into this program. It reads each batch where it lies.
pub struct Native(fn(&Input) -> Result<Box<dyn Running>>);

impl Native {
    pub fn of<E: cepbench_sdk::Engine + 'static>() -> Native {
        Native(|input| {
            let streams = lower_for_sdk::lower_streams(&input.network.streams);
            let mut driver = Driver::<E>::open(streams, Vec::new()).map_err(Error::msg)?;
            for (id, query) in (0..).zip(&input.network.queries) {
                let query = lower_for_sdk::lower_query(id, query, input.earliest_ns);
                driver.add_query(query).map_err(Error::msg)?;
            }
            Ok(Box::new(driver))
        })
    }
}

impl Contender for Native {
    fn start(&self, input: &Input, tally: Arc<Mutex<Tally>>) -> Result<Box<dyn Running>> {
        cepbench_sdk::host::set_sink(move |results| {
            tally.lock().expect("a panic ends the program").count(results);
        });
        self.0(input)
    }
}

impl<E: cepbench_sdk::Engine> Running for Driver<E> {
    fn push(&mut self, batch: &[u8]) -> Result<()> {
        Driver::push(self, batch);
        Ok(())
    }
}
