//! Measures an engine, and gives the run out only if the answer of that very run is right.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::harness::{Finding, Harness, Progress};
use super::passes::{Measured, Mode};
use super::prefix::{Solution, longest_prefix};
use super::site::Subject;
use super::task::{Compare, Measure};
use crate::engine::Engine;
use crate::files::{ScratchFile, path_for_children};
use crate::format::{Cut, Failure, Fault, Run, Status};
use crate::verify::{Answer, Comparison, GivenPass, Spool, wrong_by_digest};
use crate::workload::Input;

/// An input with its right answer.
pub struct Verifier<'a> {
    pub input: Input,
    pub answer: Finding<Answer>,
    harness: &'a Harness,
    /// Other answers that were found to agree within the tolerances of floats, each with the
    /// queries that were compared on values alone.
    agreeing: RefCell<Vec<(Answer, BTreeSet<u32>)>>,
    /// How far the oracle got, where it gave no answer.
    events_reached: u64,
    /// The longest part of the input that the oracle can answer, where it cannot answer all.
    prefix: OnceCell<Option<Box<Verifier<'a>>>>,
    /// What that part showed of each engine, by its label.
    prefix_faults: RefCell<HashMap<String, Fault>>,
}

impl<'a> Verifier<'a> {
    /// # Errors
    /// As [`Harness::answer`].
    pub fn new(harness: &'a Harness, input: Input, progress: Progress) -> Result<Self> {
        Ok(Verifier::with(harness, Solution::of(harness, input.packed()?, progress)?))
    }

    fn with(harness: &'a Harness, solution: Solution) -> Self {
        let Solution { input, answer, events_reached } = solution;
        let (agreeing, prefix, prefix_faults) = Default::default();
        Verifier { input, answer, harness, agreeing, events_reached, prefix, prefix_faults }
    }

    /// Makes one run in a new process. It comes with a fault only if that is `unverified`, as a
    /// baseline's always is: the numbers of a wrong engine are not given out at all.
    ///
    /// # Errors
    /// If the input or the engine's file has gone bad, or the disk is full.
    pub fn measure(
        &self,
        engine: &Engine,
        is_baseline: bool,
        mode: Mode,
        seed: u64,
        progress: Progress,
    ) -> Result<(Option<Run>, Option<Fault>)> {
        let spool_file = ScratchFile::new()?.into_file()?;
        // A run that is stopped early closes its spans sooner, and can so have a few more results.
        let most_results = self.answer.as_ref().map_or(0, |due| 2 * due.results());
        let spool = Spool { path: path_for_children(&spool_file)?, most_results };
        let subject = Subject { engine: engine.clone(), input: self.input.clone(), seed };
        let task = Measure { subject, mode, spool: spool.clone() };
        let measured = match self.harness.ask(task, self.input.events(), progress)? {
            Ok(measured) => measured,
            Err(failure) => return Ok((None, Some(failure.into()))),
        };
        let unranked = |reason: &str| Some(Failure::new(Status::Unverified, reason).into());
        let fault = if is_baseline {
            unranked("a baseline gives no answers")
        } else if measured.run.is_steered() {
            // It may have been stopped early, and then answers for only the events that it was sent.
            let cut = Cut { events: Some(measured.run.events), ..self.input.cut };
            let sent = Verifier::new(self.harness, Input { cut, ..self.input.clone() }, progress)?;
            sent.fault(engine, &measured, &spool)?
                .or(unranked("steered by hand, so not ranked; its answer was right"))
        } else {
            self.fault(engine, &measured, &spool)?
        };
        let has_numbers =
            fault.as_ref().is_none_or(|fault| fault.failure.status == Status::Unverified);
        Ok((has_numbers.then_some(Run { seed, ..measured.run }), fault))
    }

    fn fault(&self, engine: &Engine, measured: &Measured, spool: &Spool) -> Result<Option<Fault>> {
        let fault = match &self.answer {
            Ok(due) => self.judge_each(due, measured, spool)?,
            Err(limit) => Some(self.judge_on_prefix(engine, limit)?),
        };
        // A different answer is shown first, since it often explains the premature result.
        Ok(match fault {
            Some(fault) if fault.failure.status == Status::Wrong => Some(fault),
            fault => measured.premature.clone().map(Fault::from).or(fault),
        })
    }

    /// The worst fault among the answers.
    fn judge_each(
        &self,
        due: &Answer,
        measured: &Measured,
        spool: &Spool,
    ) -> Result<Option<Fault>> {
        let mut worst = None;
        for pass in &measured.given {
            match self.judge(due, pass, &measured.run, spool)? {
                Some(fault) if fault.failure.status == Status::Wrong => return Ok(Some(fault)),
                fault => worst = worst.or(fault),
            }
        }
        Ok(worst)
    }

    fn judge(
        &self,
        due: &Answer,
        given: &GivenPass,
        run: &Run,
        spool: &Spool,
    ) -> Result<Option<Fault>> {
        let wordings = run.wordings.iter().filter(|wording| wording.is_values_only);
        let values_only: BTreeSet<u32> = wordings.map(|wording| wording.query).collect();
        let judged = (given.answer.clone(), values_only.clone());
        if given.answer == *due || self.agreeing.borrow().contains(&judged) {
            return Ok(None);
        }
        let digests_can_tell = values_only.is_empty();
        let comparison = Comparison {
            due: due.clone(),
            given: given.clone(),
            spool: spool.clone(),
            values_only,
        };
        let failure = match self.harness.ask(Compare(self.input.clone(), comparison), 0, &|_| {})? {
            Ok(Some(fault)) => return Ok(Some(fault)),
            Ok(None) => {
                self.agreeing.borrow_mut().push(judged);
                return Ok(None);
            }
            Err(failure) => failure,
        };
        let why = format!("comparing them one by one failed: {}", failure.reason);
        if digests_can_tell && given.answer.certainly_differs(due) {
            return Ok(Some(wrong_by_digest(due, &given.answer, &why)));
        }
        let reason = format!("its floats differ from the oracle's in some digit; {why}");
        Ok(Some(Failure::new(Status::Unverified, reason).into()))
    }

    /// Where the oracle met a limit, an engine is `unverified` at best, and may be shown wrong.
    fn judge_on_prefix(&self, engine: &Engine, limit: &Failure) -> Result<Fault> {
        if let Some(fault) = self.prefix_faults.borrow().get(&engine.label) {
            return Ok(fault.clone());
        }
        let Some(prefix) = self.prefix()? else { return Ok(limit.clone().into()) };
        let part = format!("the first {} of {} events", prefix.input.events(), self.input.events());
        let (_, fault) = prefix.measure(engine, false, Mode::Untimed, 0, &|_| {})?;
        let fault = match fault {
            None => {
                Failure::new(Status::Unverified, format!("right on {part}, but {}", limit.reason))
                    .into()
            }
            Some(mut fault) => {
                fault.failure.reason = format!("on {part}: {}", fault.failure.reason);
                fault
            }
        };
        self.prefix_faults.borrow_mut().insert(engine.label.clone(), fault.clone());
        Ok(fault)
    }

    fn prefix(&self) -> Result<Option<&Verifier<'a>>> {
        if self.prefix.get().is_none() {
            let found = longest_prefix(self.harness, &self.input, self.events_reached)?;
            self.prefix
                .get_or_init(|| found.map(|found| Box::new(Verifier::with(self.harness, found))));
        }
        Ok(self.prefix.get().and_then(Option::as_deref))
    }
}
