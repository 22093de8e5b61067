//! Starts instances of an engine, whether it is a component or a program.

use std::rc::Rc;

use anyhow::Result;

use super::program::Program;
use super::sandbox::{Compiled, Metering, Sandbox};
use super::{Code, Engine, Instance, SharedOutlet};
use crate::cache::Cache;

pub(crate) enum Launcher {
    Sandboxed { compiled: Compiled, most_memory_bytes: u64 },
    Native(Rc<Program>),
}

impl Launcher {
    /// Compiles a component, or starts a program and waits for it to describe itself.
    pub fn new(
        engine: &Engine,
        metering: Metering,
        most_memory_bytes: u64,
        cache: &Cache,
    ) -> Result<Launcher> {
        Ok(match &engine.code {
            Code::Program(command) => {
                Launcher::Native(Program::start(command, engine.name.clone(), most_memory_bytes)?)
            }
            _ => Launcher::Sandboxed {
                compiled: Compiled::load(engine, metering, cache)?,
                most_memory_bytes,
            },
        })
    }

    pub fn instance(&self, seed: u64, outlet: SharedOutlet) -> Result<Box<dyn Instance>> {
        Ok(match self {
            Launcher::Native(program) => program.instance(outlet),
            Launcher::Sandboxed { compiled, most_memory_bytes } => {
                Box::new(Sandbox::start(compiled, *most_memory_bytes, seed, outlet)?)
            }
        })
    }

    pub fn compiled(&self) -> Option<&Compiled> {
        if let Launcher::Sandboxed { compiled, .. } = self { Some(compiled) } else { None }
    }

    /// How long a program wants to be warmed up. None for a component.
    pub fn native_warm_up_ns(&self) -> Option<u64> {
        if let Launcher::Native(program) = self { Some(program.warm_up_ns) } else { None }
    }
}
