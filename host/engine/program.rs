//! An engine that is a program of the user's, outside the sandbox. docs/native.md has the protocol.

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::command::ProgramCommand;
use super::contract::wire::{self, EMIT, Introduction, REPLY, Request};
use super::contract::{Accepted, Dialect, Lowered, SelfReport};
use super::instance::check_emit_size;
use super::instance::{Instance, SharedOutlet};
use super::log::Log;
use super::process_group::ProcessGroup;
use crate::format::{Description, Failure, Status};
use crate::model::Stream;
use crate::query::Query;

const MOST_WARM_UP_MS: u64 = 60_000;

/// A running program. Its passes follow one another in the one process, so that it stays warm.
pub(crate) struct Program {
    pub warm_up_ns: u64,
    description: Description,
    dialect: Dialect,
    group: ProcessGroup,
    input: RefCell<ChildStdin>,
    replies: Receiver<Heard>,
    outlet: CurrentOutlet,
    log: Log,
}

type CurrentOutlet = Arc<Mutex<Option<SharedOutlet>>>;

/// A reply, or the end of the conversation: with the fault that ended it, where one is known.
type Heard = Result<Vec<u8>, Option<Failure>>;

impl Program {
    pub fn start(
        command: &ProgramCommand,
        engine_name: String,
        most_memory_bytes: u64,
    ) -> Result<Rc<Program>> {
        let (sender, replies) = channel();
        let on_excess = sender.clone();
        let (group, input, output, mut errors) =
            ProcessGroup::spawn(command, most_memory_bytes, move |failure| {
                _ = on_excess.send(Err(Some(failure)))
            })?;
        let (outlet, log) = (CurrentOutlet::default(), Log::default());
        let (mut to_log, to_outlet) = (log.clone(), outlet.clone());
        thread::spawn(move || io::copy(&mut errors, &mut to_log));
        thread::spawn(move || listen(output, &to_outlet, &sender));

        let description = Description::default();
        let mut program = Program {
            warm_up_ns: 0,
            description,
            dialect: Dialect { engine_name, ..Dialect::default() },
            group,
            input: input.into(),
            replies,
            outlet,
            log,
        };
        let said = program.introduce(&command.path)?;
        program.warm_up_ns = said.warm_up_ms.min(MOST_WARM_UP_MS) * 1_000_000;
        program.description = said.description.sanitized();
        Ok(Rc::new(program))
    }

    fn introduce(&mut self, path: &Path) -> Result<Introduction> {
        let said = self.ask(Request::Describe, &wire::offer())?;
        self.dialect.contract =
            wire::chosen_contract(&said).map_err(|fault| anyhow!("{} {fault}", path.display()))?;
        Ok(serde_json::from_value(said).map_err(bad_reply)?)
    }

    /// The next pass.
    pub fn instance(self: &Rc<Self>, outlet: SharedOutlet) -> Box<dyn Instance> {
        *self.outlet.lock().expect("a panic ends the worker") = Some(outlet);
        Box::new(self.clone())
    }

    fn send(&self, request: Request, payload: &[u8]) -> Result<()> {
        let header = [request as u32, payload.len() as u32].map(u32::to_le_bytes);
        let mut input = self.input.borrow_mut();
        let sent = input.write_all(header.as_flattened()).and_then(|()| input.write_all(payload));
        // The listener may know why the program no longer reads.
        let heard = || {
            self.replies.recv_timeout(Duration::from_secs(1)).ok().and_then(|heard| heard.err()?)
        };
        sent.map_err(|_| self.ended(heard()))
    }

    fn call<T: DeserializeOwned>(&self, request: Request, payload: &[u8]) -> Result<T> {
        self.send(request, payload)?;
        let reply = self.replies.recv().unwrap_or(Err(None)).map_err(|fault| self.ended(fault))?;
        Ok(serde_json::from_slice(&reply).map_err(bad_reply)?)
    }

    /// Makes a call whose payload is JSON.
    fn ask<T: DeserializeOwned>(&self, request: Request, payload: &impl Serialize) -> Result<T> {
        self.call(request, &serde_json::to_vec(payload)?)
    }

    fn ended(&self, fault: Option<Failure>) -> anyhow::Error {
        let died = || {
            // Its last words may still be in the pipe.
            thread::sleep(Duration::from_millis(100));
            Failure::new(
                Status::Crashed,
                format!("the program ended early{}", self.log.last_words()),
            )
        };
        fault.unwrap_or_else(died).into()
    }
}

/// Hands on what the program writes. After a fault it stops reading, which breaks the program's pipe.
fn listen(output: ChildStdout, outlet: &CurrentOutlet, replies: &Sender<Heard>) {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut payload = Vec::new();
    let mut take_frame = || -> Result<(), Option<Failure>> {
        let mut header = [[0; 4]; 2];
        output.read_exact(header.as_flattened_mut()).map_err(|_| None)?;
        let [kind, length] = header.map(u32::from_le_bytes);
        if kind != REPLY && kind != EMIT {
            return Err(Some(breach(
                "it wrote something other than a frame; text belongs on standard error",
            )));
        }
        check_emit_size(length as usize)?;
        payload.resize(length as usize, 0);
        output.read_exact(&mut payload).map_err(|_| None)?;
        if kind == REPLY {
            return replies.send(Ok(payload.clone())).map_err(|_| None);
        }
        let outlet = outlet.lock().expect("a panic ends the worker");
        let outlet = outlet.as_ref().ok_or_else(|| breach("it emitted results before `open`"))?;
        Ok(outlet.lock().expect("a panic ends the worker").emit(&payload)?)
    };
    let end = loop {
        if let Err(end) = take_frame() {
            break end;
        }
    };
    let _ = replies.send(Err(end));
    ProcessGroup::kill_current();
}

fn bad_reply(error: serde_json::Error) -> Failure {
    breach(&format!("a reply is not as due: {error}"))
}

fn breach(what: &str) -> Failure {
    Failure::new(Status::Crashed, format!("broke the protocol: {what}"))
}

impl Instance for Rc<Program> {
    fn describe(&mut self) -> Result<Description> {
        Ok(self.description.clone())
    }

    fn open(
        &mut self,
        streams: &[Stream],
        options: &[(String, String)],
    ) -> Result<Result<(), String>> {
        let payload = wire::opening(self.dialect.contract, streams, options);
        let refusal: Option<String> = self.ask(Request::Open, &payload)?;
        Ok(refusal.map_or(Ok(()), Err))
    }

    fn lower(&self, id: u32, query: &Query, earliest_ns: i64) -> Result<Lowered, String> {
        self.dialect.lower(id, query, earliest_ns)
    }

    fn add_query(&mut self, query: &Lowered) -> Result<Result<Accepted, String>> {
        Ok(wire::acceptance(self.ask(Request::AddQuery, query)?, query))
    }

    fn start(&mut self) -> Result<()> {
        self.call::<()>(Request::Start, &[])?;
        self.group.forget_peak();
        Ok(())
    }

    fn remove_query(&mut self, id: u32) -> Result<()> {
        self.send(Request::RemoveQuery, id.to_string().as_bytes())
    }

    fn push(&mut self, batch: &[u8]) -> Result<()> {
        self.send(Request::Push, batch)
    }

    fn finish(&mut self) -> Result<()> {
        self.call(Request::Finish, &[])
    }

    fn statistics(&mut self) -> Result<SelfReport> {
        self.call(Request::Statistics, &[]).map(SelfReport::sanitized)
    }

    fn memory_bytes(&self) -> u64 {
        self.group.usage().peak_bytes
    }

    fn own_cpu_ns(&self) -> Option<u64> {
        Some(self.group.usage().cpu_ns)
    }
}
