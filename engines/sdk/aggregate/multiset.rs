use std::collections::BTreeMap;
use std::collections::btree_map::{Entry, OccupiedEntry};

use crate::Value;

/// Values in order, with how often each occurs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Multiset(BTreeMap<Value<'static>, u64>);

impl Multiset {
    pub fn distinct(&self) -> usize {
        self.0.len()
    }

    pub fn least(&self) -> Option<&Value<'static>> {
        self.0.keys().next()
    }

    pub fn greatest(&self) -> Option<&Value<'static>> {
        self.0.keys().next_back()
    }

    #[inline]
    pub fn add(&mut self, value: Value<'static>) {
        *self.0.entry(value).or_default() += 1;
    }

    /// Takes out one occurrence, if there is any.
    #[inline]
    pub fn remove(&mut self, value: Value<'static>) {
        if let Entry::Occupied(mut entry) = self.0.entry(value) {
            *entry.get_mut() -= 1;
            if *entry.get() == 0 {
                entry.remove();
            }
        }
    }

    pub fn pop_least(&mut self) -> Option<Value<'static>> {
        self.0.first_entry().map(take_one)
    }

    pub fn pop_greatest(&mut self) -> Option<Value<'static>> {
        self.0.last_entry().map(take_one)
    }
}

fn take_one(mut entry: OccupiedEntry<'_, Value<'static>, u64>) -> Value<'static> {
    *entry.get_mut() -= 1;
    if *entry.get() == 0 { entry.remove_entry().0 } else { entry.key().clone() }
}
