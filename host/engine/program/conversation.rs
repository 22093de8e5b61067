//! Speaks the contract with a program, in frames over its pipes. docs/native.md has the protocol.

use std::cell::{Cell, RefCell};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folders::without_folders;
use super::process_group::{Pipes, ProcessGroup};
use crate::engine::command::ProgramCommand;
use crate::engine::contract::wire::{self, EMIT, Introduction, REPLY, Request};
use crate::engine::contract::{Accepted, Contract, Dialect, Lowered, SelfReport};
use crate::engine::instance::{Instance, SharedOutlet, check_emit_size};
use crate::engine::log::Log;
use crate::format::{Description, Failure, Status};
use crate::model::Stream;
use crate::query::Query;

const MOST_WARM_UP_MS: u64 = 60_000;

/// A running program. Its warm-up and its timed pass follow one another in the one process.
pub(crate) struct Program {
    pub warm_up_ns: u64,
    pub spreads_itself: bool,
    /// What `open` tells it.
    pub threads: Cell<u32>,
    description: Description,
    dialect: Dialect,
    group: ProcessGroup,
    input: RefCell<ChildStdin>,
    replies: Receiver<Heard>,
    outlet: CurrentOutlet,
    log: Log,
}

type CurrentOutlet = Arc<Mutex<Option<SharedOutlet>>>;

/// What the listening thread passes on.
enum Heard {
    Reply(Vec<u8>),
    /// The program has closed its output.
    End,
    /// The program was ended for this.
    Fault(Failure),
}

impl Program {
    pub fn start(
        command: &ProgramCommand,
        engine_name: String,
        most_memory_bytes: u64,
    ) -> Result<Rc<Program>> {
        let (group, Pipes { input, output, mut errors }) =
            ProcessGroup::spawn(command.to_command())?;
        let (sender, replies) = channel();
        let on_excess = sender.clone();
        // Nobody may be listening any more, here and below, which is no error.
        group.limit_memory(most_memory_bytes, move |failure| {
            let _ = on_excess.send(Heard::Fault(failure));
        });
        let log = Log::default();
        let mut to_log = log.clone();
        thread::spawn(move || io::copy(&mut errors, &mut to_log));
        let outlet = CurrentOutlet::default();
        let (to_outlet, to_end) = (outlet.clone(), group.clone());
        thread::spawn(move || {
            let last =
                listen(output, &to_outlet, &sender).map_or_else(Heard::Fault, |()| Heard::End);
            let _ = sender.send(last);
            to_end.end();
        });

        let description = Description::default();
        let mut program = Program {
            warm_up_ns: 0,
            spreads_itself: false,
            threads: Cell::new(1),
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
        program.spreads_itself = said.threads && program.dialect.contract != Contract::V0_1;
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
        if sent.is_err() {
            // The listener may know why the program no longer reads.
            bail!(self.why_ended(self.replies.recv_timeout(Duration::from_secs(1)).ok()));
        }
        Ok(())
    }

    fn call<T: DeserializeOwned>(&self, request: Request, payload: &[u8]) -> Result<T> {
        self.send(request, payload)?;
        match self.replies.recv().ok() {
            Some(Heard::Reply(reply)) => Ok(serde_json::from_slice(&reply).map_err(bad_reply)?),
            last => bail!(self.why_ended(last)),
        }
    }

    /// Makes a call whose payload is JSON.
    fn ask<T: DeserializeOwned>(&self, request: Request, payload: &impl Serialize) -> Result<T> {
        self.call(request, &serde_json::to_vec(payload)?)
    }

    fn why_ended(&self, last: Option<Heard>) -> Failure {
        if let Some(Heard::Fault(failure)) = last {
            return failure;
        }
        // Its last words may still be in the pipe.
        thread::sleep(Duration::from_millis(100));
        let last_words = without_folders(&self.log.last_words());
        Failure::new(Status::Crashed, format!("the program ended early{last_words}"))
    }
}

/// Hands on what the program writes, until its output ends or it breaks the protocol.
fn listen(
    output: ChildStdout,
    outlet: &CurrentOutlet,
    replies: &Sender<Heard>,
) -> Result<(), Failure> {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut header = [[0; 4]; 2];
    let mut payload = Vec::new();
    while output.read_exact(header.as_flattened_mut()).is_ok() {
        let [kind, length] = header.map(u32::from_le_bytes);
        if kind != REPLY && kind != EMIT {
            let what = "it wrote something other than a frame; text belongs on standard error";
            return Err(breach(what));
        }
        check_emit_size(length as usize)?;
        payload.resize(length as usize, 0);
        if output.read_exact(&mut payload).is_err() {
            break;
        }
        if kind == EMIT {
            let outlet = outlet.lock().expect("a panic ends the worker");
            let outlet =
                outlet.as_ref().ok_or_else(|| breach("it emitted results before `open`"))?;
            outlet.lock().expect("a panic ends the worker").emit(&payload)?;
        } else if replies.send(Heard::Reply(payload.clone())).is_err() {
            break;
        }
    }
    Ok(())
}

fn bad_reply(error: serde_json::Error) -> Failure {
    breach(&without_folders(&format!("a reply is not as due: {error}")))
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
        let payload = wire::opening(self.dialect.contract, streams, options, self.threads.get());
        let refusal: Option<String> = self.ask(Request::Open, &payload)?;
        Ok(refusal.map_or(Ok(()), |reason| Err(without_folders(&reason))))
    }

    fn lower(&self, id: u32, query: &Query, earliest_ns: i64) -> Result<Lowered, String> {
        self.dialect.lower(id, query, earliest_ns)
    }

    fn add_query(&mut self, query: &Lowered) -> Result<Result<Accepted, String>> {
        let accepted = wire::acceptance(self.ask(Request::AddQuery, query)?);
        Ok(accepted.map_err(|reason| without_folders(&reason)))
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
