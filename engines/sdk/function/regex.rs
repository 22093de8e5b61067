//! Regular expressions. Each is a literal of some query, and is compiled at its first use.

use std::cell::RefCell;
use std::collections::BTreeMap;

use regex_lite::Regex;

thread_local! {
    static COMPILED: RefCell<BTreeMap<String, Regex>> = const { RefCell::new(BTreeMap::new()) };
}

fn with_compiled<T>(pattern: &str, use_it: impl FnOnce(&Regex) -> T) -> T {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return use_it(regex);
        }
        let regex = Regex::new(pattern).expect("the host checks regular expressions");
        use_it(compiled.entry(pattern.to_owned()).or_insert(regex))
    })
}

/// Frees the compiled expressions. Those that are still in use will be compiled again.
pub fn forget_all() {
    COMPILED.take();
}

pub fn is_match(text: &str, pattern: &str) -> bool {
    with_compiled(pattern, |regex| regex.is_match(text))
}

pub fn extract(text: &str, pattern: &str, group: usize) -> Option<String> {
    let found = with_compiled(pattern, |regex| regex.captures(text))?;
    Some(found.get(group)?.as_str().to_owned())
}
