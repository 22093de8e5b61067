//! Speaks the contract with a program, in frames over its pipes. docs/native.md has the protocol.

use std::cell::{Cell, RefCell};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folders::without_folders;
use super::process_group::{Pipes, ProcessGroup};
use super::state_files::{put_snapshot, take_snapshot};
use crate::engine::command::ProgramCommand;
use crate::engine::contract::wire::{
    self, CheckpointReply, EMIT, FailReply, Introduction, REPLY, Request,
};
use crate::engine::contract::{Accepted, Contract, Dialect, Lowered, SelfReport};
use crate::engine::instance::{Instance, SharedOutlet, check_emit_size};
use crate::engine::log::Log;
use crate::format::{Checkpointing, Description, Failure, Status};
use crate::model::Stream;
use crate::query::Query;

const MOST_WARM_UP_MS: u64 = 60_000;
const SNAPSHOT_FILE: &str = "cepbench-snapshot";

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
    most_memory_bytes: u64,
    checkpointing: Checkpointing,
    /// For the next `open`.
    state_folder: Cell<Option<PathBuf>>,
    /// Has the listener stop after the next reply, until it is released.
    holds_output: Arc<AtomicBool>,
    release: Sender<()>,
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

/// The listener's side of a pause in which the host marks where the results stand.
struct Hold {
    is_wanted: Arc<AtomicBool>,
    released: Receiver<()>,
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
        let (holds_output, (release, released)) = (Arc::<AtomicBool>::default(), channel());
        let hold = Hold { is_wanted: holds_output.clone(), released };
        thread::spawn(move || {
            let last = listen(output, &to_outlet, &sender, &hold)
                .map_or_else(Heard::Fault, |()| Heard::End);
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
            most_memory_bytes,
            checkpointing: Checkpointing::None,
            state_folder: Cell::new(None),
            holds_output,
            release,
        };
        let said = program.introduce(&command.path)?;
        program.warm_up_ns = said.warm_up_ms.min(MOST_WARM_UP_MS) * 1_000_000;
        program.spreads_itself = said.threads && program.dialect.contract != Contract::V0_1;
        program.checkpointing = said.checkpointing(program.dialect.contract);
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

    /// Makes a call whose reply parts the results before it from those after.
    fn call_and_hold<T: DeserializeOwned>(&self, request: Request, payload: &[u8]) -> Result<T> {
        self.holds_output.store(true, SeqCst);
        self.call(request, payload)
    }

    fn temporary_path(&self, name: &str) -> Result<PathBuf> {
        match self.group.temporary_path(name) {
            Some(path) => Ok(path),
            None => bail!(self.why_ended(self.replies.try_recv().ok())),
        }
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
    hold: &Hold,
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
            continue;
        }
        // It is read first, since the host may ask for the next hold as soon as it has this reply.
        let must_wait = hold.is_wanted.swap(false, SeqCst);
        let is_heard = replies.send(Heard::Reply(payload.clone())).is_ok();
        if !is_heard || (must_wait && hold.released.recv().is_err()) {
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
        let (threads, folder) = (self.threads.get(), self.state_folder.take());
        let payload =
            wire::opening(self.dialect.contract, streams, options, threads, folder.as_deref());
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

    fn checkpointing(&self) -> Checkpointing {
        self.checkpointing
    }

    fn offer_state_folder(&mut self) -> Result<()> {
        if self.checkpointing == Checkpointing::Own {
            let folder =
                tempfile::Builder::new().prefix("state-").tempdir_in(self.temporary_path("")?);
            self.state_folder.set(Some(folder.context("cannot make a state folder")?.keep()));
        }
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Vec<u8>> {
        let path = self.temporary_path(SNAPSHOT_FILE)?;
        self.call_and_hold::<()>(Request::Snapshot, &serde_json::to_vec(&path)?)?;
        take_snapshot(&path, self.most_memory_bytes)
    }

    fn restore(&mut self, state: &[u8]) -> Result<Result<(), String>> {
        let path = self.temporary_path(&format!("{SNAPSHOT_FILE}-to-restore"))?;
        put_snapshot(&path, state)?;
        let refusal: Option<String> = self.ask(Request::Restore, &path)?;
        Ok(refusal.map_or(Ok(()), |reason| Err(without_folders(&reason))))
    }

    fn checkpoint(&mut self, number: u64) -> Result<Option<u64>> {
        let reply: CheckpointReply =
            self.call_and_hold(Request::Checkpoint, number.to_string().as_bytes())?;
        Ok(reply.bytes)
    }

    fn fail(&mut self) -> Result<u64> {
        Ok(self.call_and_hold::<FailReply>(Request::Fail, &[])?.checkpoint)
    }

    fn release_output(&mut self) {
        // If the listener has ended, the next call says why.
        let _ = self.release.send(());
    }

    fn kill(&mut self) {
        // What is still in the pipe is lost with the program.
        *self.outlet.lock().expect("a panic ends the worker") = None;
        self.group.end();
    }
}
