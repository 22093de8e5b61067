use std::str::FromStr;

use cepbench_sdk::OptionHelp;

use crate::fault::Fault;
use crate::young::{Accepts, Flaw};

const HELP: &[(&str, &str)] = &[
    ("stall_ms", "sleeps so long in the first push"),
    ("sleep_us", "sleeps so long in every push"),
    ("spin", "burns so many steps of a loop for each event"),
    ("recite", "burns so many steps for each event that is a day or more after 1970"),
    ("hold", "true to hold all results until the input ends"),
    ("drop", "loses every Nth result"),
    ("extra", "emits every Nth result twice"),
    ("nudge", "multiplies every float of a result by 1 + X"),
    ("decline", "true to decline every query"),
    ("accepts", "filters or sequences: declines every other query"),
    ("flaw", "lifetime, prev or aggregate: the feature that it gets wrong"),
    ("forget", "true to lose what its first window query holds when it restores a snapshot"),
    ("refuse", "true to refuse every snapshot"),
    ("unlucky", "loses every result if this is the first random number that it draws"),
    ("fault", "panic, hoard, chatter, handles, entropy or exit: done in the second push"),
    ("observe", "true to log WASI's clocks, randomness, environment and input"),
    ("file", "tries to overwrite this file, and logs what came of it"),
    ("port", "tries to reach this port of 127.0.0.1, and logs what came of it"),
];

/// With the defaults, the engine is right.
#[derive(Default)]
pub struct Options {
    pub stall_ms: u64,
    pub sleep_us: u64,
    pub spin: u64,
    pub recite: u64,
    pub hold: bool,
    pub drop: u64,
    pub extra: u64,
    pub nudge: f64,
    pub decline: bool,
    pub accepts: Accepts,
    pub flaw: Flaw,
    pub forget: bool,
    pub refuse: bool,
    pub unlucky: u64,
    pub fault: Fault,
    pub observe: bool,
    pub file: String,
    pub port: u16,
}

impl Options {
    pub fn help() -> Vec<OptionHelp> {
        HELP.iter().map(|&(key, help)| OptionHelp { key: key.into(), help: help.into() }).collect()
    }

    pub fn parse(given: &[(String, String)]) -> Result<Options, String> {
        let mut options = Options::default();
        for (key, value) in given {
            let is_valid = match key.as_str() {
                "stall_ms" => set(&mut options.stall_ms, value),
                "sleep_us" => set(&mut options.sleep_us, value),
                "spin" => set(&mut options.spin, value),
                "recite" => set(&mut options.recite, value),
                "hold" => set(&mut options.hold, value),
                "drop" => set(&mut options.drop, value),
                "extra" => set(&mut options.extra, value),
                "nudge" => set(&mut options.nudge, value),
                "decline" => set(&mut options.decline, value),
                "accepts" => set(&mut options.accepts, value),
                "flaw" => set(&mut options.flaw, value),
                "forget" => set(&mut options.forget, value),
                "refuse" => set(&mut options.refuse, value),
                "unlucky" => set(&mut options.unlucky, value),
                "fault" => set(&mut options.fault, value),
                "observe" => set(&mut options.observe, value),
                "file" => set(&mut options.file, value),
                "port" => set(&mut options.port, value),
                _ => false,
            };
            if !is_valid {
                return Err(format!("`{key}` cannot be `{value}`"));
            }
        }
        Ok(options)
    }
}

fn set<T: FromStr>(option: &mut T, value: &str) -> bool {
    value.parse().map(|value| *option = value).is_ok()
}
