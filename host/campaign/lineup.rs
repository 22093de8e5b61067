//! The engines of a run: sweeps of their options, and finding the one that a flag names.

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use super::sweep::Sweeps;
use crate::engine::{Engine, goes_by};
use crate::format::EngineRecord;
use crate::text::{printable, suggest};

const MOST_ENGINES: usize = 1000;

/// Takes each `ENGINE:KEY` out of the sweeps, and puts an engine for each of its values in the place
/// of that engine. They then share their scenarios and rounds, so their runs can be paired.
///
/// # Errors
/// If a sweep names no engine, or an option that the engine is given already.
pub fn sweep_options(mut engines: Vec<Engine>, sweeps: &mut Sweeps) -> Result<Vec<Engine>> {
    for (target, values) in std::mem::take(sweeps) {
        let Some((name, key)) = target.rsplit_once(':') else {
            sweeps.insert(target, values);
            continue;
        };
        ensure!(!key.is_empty(), "`{}` names no option; write ENGINE:KEY=A,B", printable(&target));
        let values: IndexSet<String> = values.into_iter().collect();
        let mut places = family(&engines, name);
        if places.is_empty() {
            places.push(engines.len());
            engines.push(Engine::named(name)?);
        }
        ensure!(
            engines.len() + places.len() * (values.len() - 1) <= MOST_ENGINES,
            "the sweeps make over {MOST_ENGINES} engines; sweep fewer values"
        );
        for place in places.into_iter().rev() {
            let variants = values.iter().map(|value| with_option(&engines[place], key, value));
            let variants: Vec<Engine> = variants.collect::<Result<_>>()?;
            engines.splice(place..=place, variants);
        }
    }
    let mut labels = IndexSet::new();
    for engine in &engines {
        let label = printable(&engine.label);
        ensure!(
            labels.insert(&engine.label),
            "two engines are called `{label}`; label one of them"
        );
    }
    Ok(engines)
}

/// The places of the engines that have this name or, failing that, this file, with any options.
fn family(engines: &[Engine], name: &str) -> Vec<usize> {
    let places_where = |is_wanted: &dyn Fn(&Engine) -> bool| -> Vec<usize> {
        (0..engines.len()).filter(|&place| is_wanted(&engines[place])).collect()
    };
    let by_label =
        places_where(&|engine| goes_by(engine.label.split(':').next().unwrap_or_default(), name));
    if by_label.is_empty()
        && let Ok(named) = Engine::named(name)
    {
        return places_where(&|engine| engine.sha256 == named.sha256);
    }
    by_label
}

fn with_option(engine: &Engine, key: &str, value: &str) -> Result<Engine> {
    ensure!(
        engine.options.iter().all(|(own, _)| own != key),
        "the option `{}` of {} is both set and swept; keep one",
        printable(key),
        printable(&engine.label)
    );
    let separator = if engine.label.contains(':') { ',' } else { ':' };
    let mut variant = engine.clone();
    variant.label = format!("{}{separator}{key}={value}", engine.label);
    variant.options.push((key.to_string(), value.to_string()));
    Ok(variant)
}

/// What tells an engine from the others of a run.
pub struct Identity<'a> {
    label: &'a str,
    sha256: &'a str,
    options: &'a [(String, String)],
}

impl<'a> From<&'a Engine> for Identity<'a> {
    fn from(engine: &'a Engine) -> Identity<'a> {
        Identity { label: &engine.label, sha256: &engine.sha256, options: &engine.options }
    }
}

impl<'a> From<&'a EngineRecord> for Identity<'a> {
    fn from(engine: &'a EngineRecord) -> Identity<'a> {
        Identity { label: &engine.label, sha256: &engine.sha256, options: &engine.options }
    }
}

/// The place of the engine that has this label or, failing that, that `-e` would make of the name.
///
/// # Errors
/// If it is none of them; the message suggests one.
pub fn find_engine<'a>(
    engines: impl IntoIterator<Item = impl Into<Identity<'a>>>,
    name: &str,
) -> Result<usize> {
    let engines: Vec<Identity> = engines.into_iter().map(Into::into).collect();
    if let Some(place) = engines.iter().position(|engine| goes_by(engine.label, name)) {
        return Ok(place);
    }
    if let Ok(named) = Engine::named(name) {
        let is_same = |engine: &Identity| {
            engine.sha256 == named.sha256
                && engine.options.len() == named.options.len()
                && named.options.iter().all(|option| engine.options.contains(option))
        };
        if let Some(place) = engines.iter().position(is_same) {
            return Ok(place);
        }
    }
    let remedy = suggest(name, engines.iter().map(|engine| engine.label));
    bail!("`{}` is not among the engines measured; {remedy}", printable(name))
}
