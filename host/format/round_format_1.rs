//! Reads a round of format 1, which had a slot for each kind of run and one fault for them all.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::pacing::{Due, Pacing};
use super::pass::{FreshCheck, Outcome, PassKind};
use super::round::Round;
use super::run::{Run, Timing};
use super::status::{Fault, Status};

#[derive(Deserialize)]
struct Slots {
    flat_out: Option<Map<String, Value>>,
    paced: Option<Map<String, Value>>,
    fuel: Option<Map<String, Value>>,
    fresh_check: Option<FreshCheck>,
    fault: Option<Fault>,
}

/// `is_sandboxed` is the engine's, and `pacing` the scenario's, as the manifest gives them.
///
/// # Errors
/// If the JSON is no such round.
pub fn round_from_format_1(
    mut json: Value,
    is_sandboxed: bool,
    pacing: Option<Pacing>,
) -> Result<Round> {
    let slots = Slots::deserialize(&json)?;
    json.as_object_mut().context("a round is an object")?.insert("passes".into(), json!([]));
    let mut round = Round::deserialize(json)?;

    // The fresh check was made only if all went well before, so any fault is then its own.
    let is_fresh_fault = slots.fresh_check.is_some();
    let doubt = slots.fault.clone().filter(|fault| fault.failure.status == Status::Unverified);
    let doubt = doubt.filter(|_| !is_fresh_fault);
    let timing = if is_sandboxed { Timing::InCalls } else { Timing::WallClock };
    let due = pacing.map_or(Due::Batch, |pacing| pacing.due);
    for (kind, slot) in [
        (PassKind::FlatOut, slots.flat_out),
        (PassKind::Paced, slots.paced),
        (PassKind::Fuel, slots.fuel),
    ] {
        if let Some(fields) = slot {
            round.add_pass(kind, Outcome::new(Some(run(fields, timing, due)?), doubt.clone()));
        }
    }

    if let Some(check) = slots.fresh_check {
        round.add_pass(PassKind::FreshSeed(check), Outcome::new(None, slots.fault));
    } else if let Some(fault) = slots.fault
        && round.fault().is_none()
    {
        round.add_pass(PassKind::Unrecorded, Outcome::Failed(fault));
    }
    Ok(round)
}

fn run(mut fields: Map<String, Value>, timing: Timing, due: Due) -> Result<Run> {
    fields.insert("timing".into(), json!(timing));
    fields.insert("repeats".into(), json!(1));
    fields.insert("measured_ns".into(), json!(0));
    fields.insert("is_short".into(), json!(false));
    if let Some(Value::Object(paced)) = fields.get_mut("paced") {
        for key in ["offered_ns", "busy_ns", "backlog_ns", "stalled_ns"] {
            paced.insert(key.into(), json!(0));
        }
    }
    let mut run = Run::deserialize(Value::Object(fields))?;

    run.measured_ns = run.engine_ns;
    if let Some(paced) = &mut run.paced {
        paced.busy_ns = run.engine_ns;
        // The duration starts at the first due time, so it is one interval short.
        let due_times = if due == Due::Event { run.events } else { run.batches };
        if due_times > 1 {
            paced.offered_ns = paced.duration_ns as f64 * due_times as f64 / (due_times - 1) as f64;
        }
    }
    Ok(run)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Machine, Tempo};

    /// 100 events in 10 batches, one due each millisecond.
    fn round(fresh_check: Value, fault: Value) -> Round {
        let paced = json!({"duration_ns": 99_000_000, "support": 10, "support_by_query": [], "steering": []});
        let run = json!({
            "seed": 0, "events": 100, "batches": 10, "input_bytes": 1, "largest_event_bytes": 1,
            "results": 0, "results_by_query": [], "setup_ns": 1, "engine_ns": 50_000_000,
            "cpu_ns": 1, "memory_peak_bytes": 1, "counters": [], "trace": [], "paced": paced,
        });
        let json = json!({
            "scenario": 0, "engine": 0, "round": 0, "turn": 0, "machine": Machine::default(),
            "paced": run, "fresh_check": fresh_check, "fault": fault,
        });
        let tempo = Tempo::Rate { per_second: 1000.0, random: false };
        let pacing =
            Pacing { tempo, due: Due::Event, batch_size: 10, events: 100, duration_ns: 99_000_000 };
        round_from_format_1(json, false, Some(pacing)).unwrap()
    }

    #[test]
    fn a_run_gets_its_timing_and_its_true_rate() {
        let round = round(Value::Null, Value::Null);
        let run = round.paced().unwrap();
        assert_eq!((run.timing, run.measured_ns), (Timing::WallClock, 50_000_000));
        assert_eq!((run.paced_rate(), run.paced_utilization()), (Some(1000.0), Some(0.5)));
    }

    #[test]
    fn every_fault_keeps_its_status() {
        for fresh_check in [Value::Null, json!({"seed": 1, "arrivals": 2000})] {
            for status in [Status::Unverified, Status::Timeout, Status::Wrong] {
                let round = round(fresh_check.clone(), json!({"status": status, "reason": "why"}));
                assert_eq!(round.status(), status);
                assert!(round.paced().is_some());
            }
        }
    }
}
