//! What is measured, and the tables that show it.

use anyhow::{Result, ensure};
use columnar::Columnar;
use reference::Reference;

use crate::contenders::{Contender, Native, Sandboxed, Tally};
use crate::race::{Bench, EVENTS, Input, Timing};

fn built_in(name: &str) -> Result<Sandboxed> {
    Sandboxed::load(&format!("engines/prebuilt/{name}.wasm"), &[])
}

fn print_heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn print_row(label: &str, cells: &[String]) {
    println!("| {label} | {} |", cells.join(" | "));
}

fn ns(timing: Timing) -> String {
    format!("{:.1}", timing.event_ns)
}

fn ratio(slower: Timing, faster: Timing) -> String {
    format!("{:.2}", slower.event_ns / faster.event_ns)
}

fn results_per_event(timing: Timing) -> String {
    format!("{:.2}", timing.results as f64 / EVENTS as f64)
}

/// `limit`, set to emit as much as `engine` does: with its results ready, and copying them first.
fn limits(input: &Input, engine: &dyn Contender) -> Result<[Sandboxed; 2]> {
    let (tally, _) = input.run(engine, Tally { reads_text: true, ..Tally::default() })?;
    let results = tally.results as f64 / EVENTS as f64;
    let text_bytes = (tally.text_bytes as f64 / tally.texts.max(1) as f64).round();
    let load = |copy: bool| {
        let options = [
            ("results", results.to_string()),
            ("text", text_bytes.to_string()),
            ("copy", copy.to_string()),
        ];
        Sandboxed::load("tests/engines/prebuilt/limit.wasm", &options)
    };
    Ok([load(false)?, load(true)?])
}

pub fn cepben(bench: &Bench) -> Result<()> {
    let (columnar, native_columnar) = (built_in("columnar")?, Native::of::<Columnar>());
    let (reference, native_reference) = (built_in("reference")?, Native::of::<Reference>());
    let mut rows = Vec::new();
    for (name, queries) in
        ["filter", "transform", "pattern"].iter().flat_map(|n| [(n, 10), (n, 100)])
    {
        let label = format!("{name}, {queries} queries");
        if !label.contains(&bench.only) {
            continue;
        }
        let input = Input::new(&format!("cepben/{name}"), &format!("queries={queries}"))?;
        let [limit, copying_limit] = limits(&input, &columnar)?;
        let mut contenders: Vec<&dyn Contender> =
            vec![&limit, &copying_limit, &columnar, &native_columnar];
        if bench.has_reference {
            contenders.extend([&reference as &dyn Contender, &native_reference]);
        }
        let timings = bench.race(&Vec::from_iter(contenders.into_iter().map(|it| (&input, it))))?;
        let agree = timings[2..].iter().all(|timing| timing.results == timings[2].results);
        ensure!(agree, "the engines emitted different numbers of results on {label}");
        rows.push((label, timings));
    }

    let names = [
        "limit",
        "limit, copying",
        "columnar",
        "columnar, native",
        "reference",
        "reference, native",
    ];
    let names = &names[..if bench.has_reference { 6 } else { 4 }];
    print_heading("CEPBen, in ns per event", &[&["workload", "results per event"], names].concat());
    for (label, timings) in &rows {
        let times = timings.iter().copied().map(ns);
        print_row(label, &Vec::from_iter([results_per_event(timings[2])].into_iter().chain(times)));
    }
    let pairs = [(4, 2), (2, 0), (2, 1), (2, 3), (4, 5)].into_iter();
    let pairs = pairs.filter(|&(slower, _)| slower < names.len());
    let headings: Vec<String> =
        pairs.clone().map(|(a, b)| format!("{} ÷ {}", names[a], names[b])).collect();
    let headings = ["workload"].into_iter().chain(headings.iter().map(String::as_str));
    print_heading("The same, as ratios of times", &Vec::from_iter(headings));
    for (label, timings) in &rows {
        print_row(
            label,
            &Vec::from_iter(pairs.clone().map(|(a, b)| ratio(timings[a], timings[b]))),
        );
    }
    Ok(())
}

/// A label, a workload, its params, and the param that grows with its small and large values.
type Growth = (&'static str, &'static str, &'static str, (&'static str, [u32; 2]));

const PROFILES: (&str, [u32; 2]) = ("profiles", [1_000, 55_000]);
const WINDOW: (&str, [u32; 2]) = ("window", [100, 100_000]);
const GROWTHS: [Growth; 6] = [
    ("profiles of 3 equalities", "amedias/primitive", "attributes=3 domain=200", PROFILES),
    ("profiles of 1 range", "amedias/primitive", "attributes=1 domain=80000000 width=10", PROFILES),
    ("profiles that often match", "amedias/primitive", "", PROFILES),
    ("sliding aggregate", "scale/state", "query=aggregate", WINDOW),
    ("waiting pattern, `NEXT`", "patterns/sequence", "last_comes=false link=next", WINDOW),
    ("waiting pattern, `ANY`", "patterns/sequence", "last_comes=false link=any", WINDOW),
];

pub fn growth(bench: &Bench) -> Result<()> {
    print_heading(
        "`columnar` from 1,000 to 55,000 profiles, or a window of 100 to 100,000, in ns per event",
        &["workload", "results per event", "small", "large", "large ÷ small", "large ÷ native"],
    );
    let (columnar, native) = (built_in("columnar")?, Native::of::<Columnar>());
    for (label, name, params, (key, sizes)) in GROWTHS {
        if !label.contains(&bench.only) {
            continue;
        }
        let input = |size| Input::new(name, &format!("{params} events={EVENTS} {key}={size}"));
        let (small, large) = (input(sizes[0])?, input(sizes[1])?);
        let timings = bench.race(&[(&small, &columnar), (&large, &columnar), (&large, &native)])?;
        let (small, large, native) = (timings[0], timings[1], timings[2]);
        let results = format!("{} to {}", results_per_event(small), results_per_event(large));
        print_row(
            label,
            &[results, ns(small), ns(large), ratio(large, small), ratio(large, native)],
        );
    }
    Ok(())
}
