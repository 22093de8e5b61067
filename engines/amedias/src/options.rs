//! The three choices that a user can fix, or leave to the engine.

use cepbench_sdk::OptionHelp;

/// The order of attributes in a profile tree.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    Natural,
    /// By the share of the domain that no profile asks for.
    A1,
    /// By the share of events that no profile asks for.
    A2,
    #[default]
    Adaptive,
}

/// How a node finds the subrange that holds a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Search {
    Binary,
    /// Linear, from the least value up.
    Natural,
    /// Linear, by falling count of events.
    V1,
    /// Linear, by falling count of profiles.
    V2,
    /// Linear, by the falling product of the two.
    V3,
    #[default]
    Adaptive,
}

/// How composite events are detected.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Composite {
    OneStep,
    TwoStep,
    #[default]
    Adaptive,
}

const ORDERS: &[(&str, Order)] = &[
    ("natural", Order::Natural),
    ("A1", Order::A1),
    ("A2", Order::A2),
    ("adaptive", Order::Adaptive),
];
const SEARCHES: &[(&str, Search)] = &[
    ("binary", Search::Binary),
    ("natural", Search::Natural),
    ("V1", Search::V1),
    ("V2", Search::V2),
    ("V3", Search::V3),
    ("adaptive", Search::Adaptive),
];
const COMPOSITES: &[(&str, Composite)] = &[
    ("one-step", Composite::OneStep),
    ("two-step", Composite::TwoStep),
    ("adaptive", Composite::Adaptive),
];

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub order: Order,
    pub search: Search,
    pub composite: Composite,
}

impl Options {
    pub fn help() -> Vec<OptionHelp> {
        let help = |key: &str, what: &str, values: String| OptionHelp {
            key: key.into(),
            help: format!("{what}: {values} (the default)"),
        };
        vec![
            help("order", "The order of attributes in the tree", names(ORDERS)),
            help("search", "The search among an attribute's values", names(SEARCHES)),
            help("composite", "The detection of sequences", names(COMPOSITES)),
        ]
    }

    /// # Errors
    /// If a key or a value is unknown.
    pub fn parse(pairs: &[(String, String)]) -> Result<Options, String> {
        let mut options = Options::default();
        for (key, value) in pairs {
            match key.as_str() {
                "order" => options.order = choose(key, value, ORDERS)?,
                "search" => options.search = choose(key, value, SEARCHES)?,
                "composite" => options.composite = choose(key, value, COMPOSITES)?,
                _ => return Err(format!("`{key}` is no option; use order, search or composite")),
            }
        }
        Ok(options)
    }
}

fn choose<T: Copy>(key: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    let refusal = || format!("`{key}` cannot be `{value}`; use {}", names(choices));
    found.map(|&(_, choice)| choice).ok_or_else(refusal)
}

fn names<T>(choices: &[(&str, T)]) -> String {
    let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
    let (last, others) = names.split_last().expect("an option has values");
    format!("{} or {last}", others.join(", "))
}
