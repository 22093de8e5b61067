//! Starts instances of an engine, whether it is a component or a program.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::catalog::{Code, Engine};
use super::command::ProgramCommand;
use super::instance::{Instance, SharedOutlet};
use super::program::Program;
use super::sandbox::{Compiled, Metering, Sandbox};
use crate::cache::Cache;

pub(crate) struct Launcher<'a> {
    engine: &'a Engine,
    most_memory_bytes: u64,
    launched: Launched<'a>,
    /// For a program that spreads its work itself.
    threads: Cell<u32>,
}

enum Launched<'a> {
    Component(Arc<Compiled>),
    Program { command: &'a ProgramCommand, running: RefCell<Rc<Program>> },
}

impl<'a> Launched<'a> {
    fn program(command: &'a ProgramCommand, engine: &Engine, most_bytes: u64) -> Result<Self> {
        let program = Program::start(command, engine.name.clone(), most_bytes)?;
        Ok(Launched::Program { command, running: RefCell::new(program) })
    }
}

impl<'a> Launcher<'a> {
    /// Compiles a component, or starts a program and waits for it to describe itself.
    pub fn new(
        engine: &'a Engine,
        metering: Metering,
        most_memory_bytes: u64,
        cache: &Cache,
    ) -> Result<Launcher<'a>> {
        let launched = match &engine.code {
            Code::Program(command) => Launched::program(command, engine, most_memory_bytes)?,
            Code::BuiltIn(_) | Code::File(_) => {
                Launched::Component(Arc::new(Compiled::load(engine, metering, cache)?))
            }
        };
        Ok(Launcher { engine, most_memory_bytes, launched, threads: Cell::new(1) })
    }

    /// Gives the thread that calls the result a launcher of its own. They share a component's
    /// code, and each has its own process of a program.
    pub fn for_other_threads(&self) -> Box<dyn Fn() -> Result<Launcher<'a>> + Sync + 'a> {
        let Launcher { engine, most_memory_bytes, .. } = *self;
        let with =
            move |launched| Launcher { engine, most_memory_bytes, launched, threads: 1.into() };
        match &self.launched {
            Launched::Component(compiled) => {
                let compiled = compiled.clone();
                Box::new(move || Ok(with(Launched::Component(compiled.clone()))))
            }
            &Launched::Program { command, .. } => {
                Box::new(move || Launched::program(command, engine, most_memory_bytes).map(with))
            }
        }
    }

    /// True if the engine spreads its work itself. Its next instances are then told the number.
    pub fn offer_threads(&self, threads: u32) -> bool {
        let Launched::Program { running, .. } = &self.launched else { return false };
        let spreads_itself = running.borrow().spreads_itself;
        if spreads_itself {
            self.threads.set(threads);
        }
        spreads_itself
    }

    pub fn instance(&self, seed: u64, outlet: SharedOutlet) -> Result<Box<dyn Instance>> {
        Ok(match &self.launched {
            Launched::Component(compiled) => {
                Box::new(Sandbox::start(compiled, self.most_memory_bytes, seed, outlet)?)
            }
            Launched::Program { running, .. } => {
                let program = running.borrow();
                program.threads.set(self.threads.get());
                program.instance(outlet)
            }
        })
    }

    /// Replaces a program by a new process. A component's instances are new anyway.
    pub fn restart(&self) -> Result<()> {
        if let Launched::Program { command, running } = &self.launched {
            let name = self.engine.name.clone();
            running.replace(Program::start(command, name, self.most_memory_bytes)?);
        }
        Ok(())
    }

    /// None for a program.
    pub fn compiled(&self) -> Option<&Compiled> {
        match &self.launched {
            Launched::Component(compiled) => Some(compiled),
            Launched::Program { .. } => None,
        }
    }

    /// How long a program wants to be warmed up. None for a component.
    pub fn program_warm_up_ns(&self) -> Option<u64> {
        match &self.launched {
            Launched::Component(_) => None,
            Launched::Program { running, .. } => Some(running.borrow().warm_up_ns),
        }
    }
}
