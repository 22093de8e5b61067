//! Starts instances of an engine, whether it is a component or a program.

use std::cell::RefCell;
use std::rc::Rc;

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
}

enum Launched<'a> {
    Component(Box<Compiled>),
    Program { command: &'a ProgramCommand, running: RefCell<Rc<Program>> },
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
            Code::Program(command) => {
                let program = Program::start(command, engine.name.clone(), most_memory_bytes)?;
                Launched::Program { command, running: RefCell::new(program) }
            }
            Code::BuiltIn(_) | Code::File(_) => {
                Launched::Component(Box::new(Compiled::load(engine, metering, cache)?))
            }
        };
        Ok(Launcher { engine, most_memory_bytes, launched })
    }

    pub fn instance(&self, seed: u64, outlet: SharedOutlet) -> Result<Box<dyn Instance>> {
        Ok(match &self.launched {
            Launched::Component(compiled) => {
                Box::new(Sandbox::start(compiled, self.most_memory_bytes, seed, outlet)?)
            }
            Launched::Program { running, .. } => running.borrow().instance(outlet),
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
