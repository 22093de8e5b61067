//! Measures an engine, and gives the run out only if its answer is right.

use std::cell::RefCell;

use anyhow::Result;

use super::harness::{Finding, Harness, Progress};
use super::passes::{Measured, Mode};
use super::task::{Subject, Task};
use crate::drive::Input;
use crate::engine::Engine;
use crate::format::{Cut, Failure, Fault, Run, Status};
use crate::verify::{Answer, Inspected, Slice};

/// An input with its right answer.
pub struct Verifier<'a> {
    pub input: Input,
    pub answer: Finding<Answer>,
    harness: &'a Harness,
    /// Other answers that were found to agree within the float tolerance.
    agreeing: RefCell<Vec<Answer>>,
}

impl<'a> Verifier<'a> {
    /// # Errors
    /// As [`Harness::answer`].
    pub fn new(harness: &'a Harness, input: Input, progress: Progress) -> Result<Self> {
        let answer = harness.answer(&input, progress)?;
        Ok(Verifier { input, answer, harness, agreeing: RefCell::default() })
    }

    /// Makes one run in a new process. It comes with a fault only if that is `unverified`, as a
    /// baseline's always is: the numbers of a wrong engine are not given out at all.
    ///
    /// # Errors
    /// If the input or the engine's file has gone bad.
    pub fn measure(
        &self,
        engine: &Engine,
        is_baseline: bool,
        mode: Mode,
        seed: u64,
        progress: Progress,
    ) -> Result<(Option<Run>, Option<Fault>)> {
        let subject = Subject { engine: engine.clone(), input: self.input.clone(), seed };
        let task = Task::Measure(subject.clone(), mode);
        let measured: Measured = match self.harness.ask(task, self.input.events(), progress)? {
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
            let subject = Subject { input: sent.input.clone(), ..subject };
            sent.fault(&subject, &measured)?
                .or(unranked("steered by hand, so not ranked; its answer was right"))
        } else {
            self.fault(&subject, &measured)?
        };
        let has_numbers =
            fault.as_ref().is_none_or(|fault| fault.failure.status == Status::Unverified);
        Ok((has_numbers.then_some(Run { seed, ..measured.run }), fault))
    }

    fn fault(&self, subject: &Subject, measured: &Measured) -> Result<Option<Fault>> {
        let fault = match &self.answer {
            Ok(due) => self.judge(subject, due, &measured.answer)?,
            Err(failure) => Some(failure.clone().into()),
        };
        // A different answer is shown first, since it often explains the premature result.
        Ok(match fault {
            Some(fault) if fault.failure.status == Status::Wrong => Some(fault),
            fault => measured.premature.clone().map(Fault::from).or(fault),
        })
    }

    fn judge(&self, subject: &Subject, due: &Answer, got: &Answer) -> Result<Option<Fault>> {
        if got == due || self.agreeing.borrow().contains(got) {
            return Ok(None);
        }
        // Without the results themselves, this is all that can be said.
        let by_digest = |why: &str| {
            let (emitted, expected) = (got.results(), due.results());
            let failure = if got.certainly_differs(due) {
                let counts = format!("its {emitted} results differ from the oracle's {expected}");
                Failure::new(Status::Wrong, format!("{counts}; a second look {why}"))
            } else {
                let floats = "its floats differ from the oracle's in some digit";
                Failure::new(Status::Unverified, format!("{floats}; a second look {why}"))
            };
            Ok(Some(failure.into()))
        };

        let queries: Vec<bool> = due.0.iter().zip(&got.0).map(|(a, b)| a != b).collect();
        let mut slices = vec![Slice::default()];
        while let Some(slice) = slices.pop() {
            let task = Task::Inspect(subject.clone(), queries.clone(), slice);
            let inspected: Inspected = match self.harness.ask(task, 0, &|_| {})? {
                Ok(inspected) => inspected,
                Err(failure) => return by_digest(&format!("failed: {}", failure.reason)),
            };
            if let Some(difference) = inspected.difference {
                let failure = Failure::new(Status::Wrong, difference.summary());
                return Ok(Some(Fault { failure, difference: Some(difference) }));
            }
            if inspected.answer != *got {
                return by_digest("found that it does not give the same answer twice");
            }
            slices.extend(slice.rest(inspected.slice));
        }
        self.agreeing.borrow_mut().push(got.clone());
        Ok(None)
    }
}
