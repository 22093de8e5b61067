//! Result sets whose hashes are right, and whose contents no run could have written.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{cepbench, forge, frozen_set, reseal};
use crate::support::Output;

/// Reports on a frozen set after an edit to its manifest.
fn report_after(name: &str, edit: impl Fn(&mut Value)) -> Output {
    let scratch = frozen_set(name);
    forge(&scratch, |text| {
        let mut manifest: Value = serde_json::from_str(&text).unwrap();
        edit(&mut manifest);
        manifest.to_string()
    });
    cepbench(&scratch, "report set")
}

#[test]
fn a_histogram_that_asks_for_too_much_is_refused() {
    let greatest_count = [&[0xfe][..], &[0xff; 8]].concat();
    for (length, digits, counts, fault) in [
        (u32::MAX, 3_u32, vec![2], "not as long as it says"),
        (1, 5, vec![2], "more than 3 digits"),
        (27, 3, greatest_count.repeat(3), "more than 64 bits"),
    ] {
        let words = [0x1c84_9313, length, 0, digits].map(u32::to_be_bytes).concat();
        let bounds = [1, u64::MAX / 2, 1.0_f64.to_bits()].map(u64::to_be_bytes).concat();
        let histogram = STANDARD.encode([words, bounds, counts].concat());
        let scratch = frozen_set("shard-0");
        let log = format!("Tag=response,0.000,0.001,1.000,{histogram}\n");
        reseal(scratch.write("set/runs/s0-e0-r0.hlog", log));
        cepbench(&scratch, "report set").exits(2).says("a histogram is damaged").says(fault);
    }
}

#[test]
fn counts_that_overflow_when_added_do_not_wrap() {
    let late = report_after("shard-0", |it| it["scenarios"][0]["survey"]["late"] = json!(u64::MAX));
    late.exits(0)
        .says("dropped 18,446,744,073,709,551,615 late events of 18,446,744,073,709,551,615");

    let mixed = report_after("capacity", |manifest| {
        for probe in manifest["capacity"]["probes"].as_array_mut().unwrap() {
            probe["mix"] = json!({ "filters": u64::MAX, "transformations": 2, "patterns": 0 });
            probe["breach"] = Value::Null;
        }
    });
    mixed.exits(0).prints(&format!("sustains {} queries", u64::MAX));
}
