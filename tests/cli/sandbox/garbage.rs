//! Engines that use garbage collection and exceptions, as those in Kotlin and C++ do.

use super::puppet::{Puppet, repeat};
use super::{BRIEFLY, Trial, WORKLOAD};

const TYPES: &str = "
    (type $bytes (array (mut i8)))
    (type $link (struct (field (ref null $bytes)) (field (ref null $link))))";
const MEBIBYTE: &str = "(array.new_default $bytes (i32.const 1048576))";

fn puppet(instructions: &str) -> Puppet {
    Puppet::at("finish", instructions)
        .importing(TYPES)
        .defining("(tag $oops) (global $kept (mut (ref null $link)) (ref.null $link))")
}

#[test]
fn garbage_is_collected_and_what_is_kept_counts_against_the_memory_limit() {
    let keep = format!("(global.set $kept (struct.new $link {MEBIBYTE} (global.get $kept)))");
    let mut trial = Trial::on(&WORKLOAD.replace("x > 0 FROM T", "x > 0 FROM T WHERE x < 0"));
    trial
        .puppet("littering", puppet(&repeat(200, &format!("(drop {MEBIBYTE})"))))
        .puppet("thrifty", puppet(&repeat(10, &keep)))
        .puppet("hoarding", puppet(&repeat(200, &keep)))
        .puppet("catching", puppet("(block (try_table (catch $oops 0) (throw $oops)) unreachable)"))
        .puppet("throwing", puppet("(throw $oops)"));
    let verdicts = trial.run(1, &[BRIEFLY, &["--memory-limit=100MiB"]]);
    for label in ["littering", "thrifty", "catching"] {
        assert_eq!(verdicts.summary.status(label), "ok", "{}", verdicts.output.stdout);
    }
    let peak = |label| verdicts.summary.value(label, "memory_peak");
    assert!(peak("thrifty") > peak("catching") + 9e6);
    verdicts.has("hoarding", "out-of-memory", "100 MiB").has("throwing", "crashed", "exception");
}
