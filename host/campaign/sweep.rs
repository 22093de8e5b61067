//! From `--set` and `--sweep` to each combination of params.

use anyhow::{Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};

use crate::format::{CHECKPOINT_PARAM, Cut, THREADS_PARAM};
use crate::text::suggest;
use crate::workload::{Definition, Params, Selection, Workload, parse_batch_size};

const MOST_SCENARIOS: usize = 10_000;
/// Can be set and swept for every workload, whether or not it has a param of this name.
const BATCH_SIZE: &str = "batch_size";

/// The values to try for each param.
pub type Sweeps = IndexMap<String, Vec<String>>;

/// A workload with one value for each swept param.
#[derive(Clone)]
pub(super) struct Variant {
    pub definition: Definition,
    pub swept: Params,
    pub batch_size: Option<usize>,
    pub cut: Cut,
    pub threads: Option<u32>,
    pub checkpoint_events: Option<u64>,
}

impl Variant {
    fn assign(&mut self, params: &[String], key: &str, value: &str) -> Result<()> {
        if params.iter().any(|param| param == key) {
            self.definition.set.insert(key.to_string(), value.to_string());
        } else {
            self.batch_size = Some(parse_batch_size(value).map_err(anyhow::Error::msg)?);
        }
        Ok(())
    }
}

pub(super) fn expand(
    selections: &[Selection],
    set: &Params,
    swept: &Sweeps,
) -> Result<Vec<Variant>> {
    if let Some(key) = set.keys().find(|key| swept.contains_key(*key)) {
        bail!("`{key}` is both set and swept; keep one");
    }
    let mut known = IndexSet::from([BATCH_SIZE.to_string()]);
    let mut all = Vec::new();
    for selection in selections {
        let params = selection.definition.param_names()?;
        let applies = |key: &String| key == BATCH_SIZE || params.contains(key);
        let mut base = Variant {
            definition: selection.definition.clone(),
            swept: Params::new(),
            batch_size: None,
            cut: Cut::default(),
            threads: None,
            checkpoint_events: None,
        };
        for (key, value) in set.iter().filter(|(key, _)| applies(key)) {
            base.assign(&params, key, value)?;
        }
        let mut sweep: Sweeps = selection.sweep.iter().cloned().collect();
        sweep.extend(swept.clone().into_iter().filter(|(key, _)| applies(key)));
        let mut variants = vec![base];
        for (key, values) in &sweep {
            // A param that a suite sweeps keeps its column when it is set to one value.
            let values = set.get(key).map_or(&values[..], std::slice::from_ref);
            let count = all.len() + variants.len() * values.len();
            ensure!(
                count <= MOST_SCENARIOS,
                "the sweeps make over {MOST_SCENARIOS} scenarios; sweep fewer values"
            );
            let mut combined = Vec::new();
            for variant in &variants {
                for value in values {
                    let mut variant = variant.clone();
                    variant.swept.insert(key.clone(), value.clone());
                    variant.assign(&params, key, value)?;
                    combined.push(variant);
                }
            }
            variants = combined;
        }
        all.extend(variants);
        known.extend(params);
    }
    if let Some(key) = set.keys().chain(swept.keys()).find(|key| !known.contains(*key)) {
        bail!(
            "no workload here has the param `{key}`; {}",
            match key.as_str() {
                THREADS_PARAM => "to spread engines over threads, write --threads 1,2".to_string(),
                CHECKPOINT_PARAM => "write --crashes 3 --checkpoint-every 1000,10000".to_string(),
                _ => suggest(key, known.iter().map(String::as_str)),
            }
        );
    }
    Ok(all)
}

/// Puts a variant for each number of threads in the place of each variant.
pub(super) fn with_threads(variants: &[Variant], numbers: &[u32]) -> Result<Vec<Variant>> {
    let numbers: IndexSet<u32> = numbers.iter().copied().collect();
    ensure!(
        variants.len() * numbers.len() <= MOST_SCENARIOS,
        "--threads makes over {MOST_SCENARIOS} scenarios; sweep fewer values"
    );
    let mut all = Vec::new();
    for variant in variants {
        ensure!(
            !variant.swept.contains_key(THREADS_PARAM),
            "{} sweeps a param `{THREADS_PARAM}`, and --threads needs that name; rename the param",
            variant.definition.origin
        );
        for &threads in &numbers {
            let mut spread = Variant { threads: Some(threads), ..variant.clone() };
            spread.swept.insert(THREADS_PARAM.to_string(), threads.to_string());
            all.push(spread);
        }
    }
    Ok(all)
}

/// Puts a variant for each checkpoint interval in the place of each variant, if any is given.
pub(super) fn with_checkpoints(variants: Vec<Variant>, intervals: &[u64]) -> Result<Vec<Variant>> {
    let intervals: IndexSet<u64> = intervals.iter().copied().collect();
    if intervals.is_empty() {
        return Ok(variants);
    }
    ensure!(
        variants.len() * intervals.len() <= MOST_SCENARIOS,
        "--checkpoint-every makes over {MOST_SCENARIOS} scenarios; sweep fewer values"
    );
    let mut all = Vec::new();
    for variant in variants {
        ensure!(
            !variant.swept.contains_key(CHECKPOINT_PARAM),
            "{} sweeps a param `{CHECKPOINT_PARAM}`, and --checkpoint-every needs that name; rename the param",
            variant.definition.origin
        );
        for &events in &intervals {
            let mut with_interval = Variant { checkpoint_events: Some(events), ..variant.clone() };
            with_interval.swept.insert(CHECKPOINT_PARAM.to_string(), events.to_string());
            all.push(with_interval);
        }
    }
    Ok(all)
}

/// Follows each variant with one for each of its queries that emits results. Such a variant has that
/// query alone, with those that it reads.
pub(super) fn with_each_query(variants: Vec<Variant>) -> Result<Vec<Variant>> {
    let mut all = Vec::new();
    for whole in variants {
        let network = Workload::load(&whole.definition)?.network;
        // The column is called `query`, unless the workload's own param of that name is swept.
        let key = if whole.swept.contains_key("query") { "only_query" } else { "query" };
        all.push(whole.clone());
        for (id, query) in network.queries.iter().enumerate().filter(|(_, query)| query.emit) {
            ensure!(
                all.len() < MOST_SCENARIOS,
                "--each-query makes over {MOST_SCENARIOS} scenarios; run fewer queries or sweep fewer values"
            );
            let mut alone = whole.clone();
            alone.swept.insert(key.to_string(), query.name.clone());
            alone.cut.only_query = Some(id);
            all.push(alone);
        }
    }
    Ok(all)
}
