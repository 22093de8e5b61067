//! The functions by which a template draws at random.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use minijinja::value::{Value, ValueKind};
use minijinja::{Environment, Error, ErrorKind};

use crate::events::random::{Random, Zipf};

const NAMES: [&str; 7] =
    ["randint", "uniform", "normal", "exponential", "zipf", "choice", "shuffle"];

/// Whether a template may draw: a function can be called in many ways, but not without its name.
pub fn mentions_a_draw(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| NAMES.contains(&word))
}

/// minijinja wants its functions to be `Sync`, so what they share is under a lock.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn add(environment: &mut Environment<'static>, random: &Arc<Mutex<Random>>) {
    fn insist(holds: bool, rule: &'static str) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(Error::new(ErrorKind::InvalidOperation, rule)) }
    }
    let state = random.clone();
    environment.add_function("randint", move |low: i64, high: i64| {
        insist(low <= high, "randint(low, high) needs low <= high")
            .map(|()| lock(&state).int(low, high))
    });
    let state = random.clone();
    environment.add_function("uniform", move |low: f64, high: f64| {
        insist(low <= high, "uniform(low, high) needs low <= high")
            .map(|()| lock(&state).uniform(low, high))
    });
    let state = random.clone();
    environment.add_function("normal", move |mean: f64, deviation: f64| {
        insist(deviation >= 0.0, "normal(mean, deviation) needs a deviation of 0 or more")
            .map(|()| lock(&state).normal(mean, deviation))
    });
    let state = random.clone();
    environment.add_function("exponential", move |mean: f64| {
        insist(mean >= 0.0, "exponential(mean) needs a mean of 0 or more")
            .map(|()| lock(&state).exponential(mean))
    });
    let state = random.clone();
    environment.add_function("zipf", move |n: u64, skew: f64| {
        let rule = "zipf(n, skew) needs n >= 1 and a skew from 0 to 100";
        insist(n >= 1 && (0.0..=100.0).contains(&skew), rule)
            .map(|()| Zipf::new(n, skew).draw(&mut lock(&state)))
    });
    let state = random.clone();
    environment.add_function("choice", move |list: Value| {
        // Finding an item of a lazy list takes time that no fuel pays for.
        const LONGEST_LAZY: usize = 1_000;
        let len = list.len().unwrap_or(0);
        insist(len > 0 && list.kind() != ValueKind::Map, "choice(list) needs a list with items")?;
        let is_direct = list.downcast_object_ref::<Vec<Value>>().is_some();
        insist(is_direct || len <= LONGEST_LAZY, "choice needs `| list` on so long a sequence")?;
        let index = lock(&state).index(len);
        list.get_item_by_index(index)
    });
    let state = random.clone();
    environment.add_function("shuffle", move |list: Value| {
        const LONGEST: usize = 1_000_000;
        let mut items: Vec<Value> = list.try_iter()?.take(LONGEST + 1).collect();
        insist(items.len() <= LONGEST, "shuffle(list) takes at most a million items")?;
        for last in (1..items.len()).rev() {
            items.swap(last, lock(&state).index(last + 1));
        }
        Ok::<_, Error>(items)
    });
}
