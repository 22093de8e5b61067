//! What instructions cost.

use super::Trial;
use super::puppet::{Puppet, ZEROS, repeat};

#[test]
fn copying_and_filling_cost_less_fuel_than_the_best_loop_but_are_not_free() {
    let bytes = 16 * 6000;
    let to = format!("(i32.const {ZEROS})");
    let at = "(i32.shl (global.get $count) (i32.const 4))";
    let by_vectors = format!("(v128.store offset={ZEROS} {at} (v128.const i64x2 0 0))");
    let mut trial = Trial::on(&super::WORKLOAD.replace("x > 0 FROM T", "x > 0 FROM T WHERE x < 0"));
    for (label, instructions) in [
        ("idle", String::new()),
        ("copying", format!("(memory.copy {to} {to} (i32.const {bytes}))")),
        ("filling", format!("(memory.fill {to} (i32.const 0) (i32.const {bytes}))")),
        ("looping", repeat(bytes / 16, &by_vectors)),
    ] {
        trial.puppet(label, Puppet::at("finish", &instructions));
    }
    let summary = trial.run(0, &[&["--runs=1", "--no-pace"]]).summary;
    let events = 6.0;
    let fuel = |label| events * summary.value(label, "fuel_per_event");
    for label in ["copying", "filling"] {
        let extra = fuel(label) - fuel("idle");
        assert!((6000.0..6010.0).contains(&extra), "{label} costs {extra}");
        assert!(fuel(label) < fuel("looping"));
    }
}
