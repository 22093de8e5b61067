//! State by key, in containers that give their memory back as they empty.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use cepbench_sdk::queries::{Expr, Node};
use cepbench_sdk::snapshot::Rc;
use cepbench_sdk::{Event, Value, evaluate};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

/// A key that is kept.
pub type Key = Rc<[Value<'static>]>;

/// A key that borrows from an event, to look up without allocating.
pub type KeyOf<'a> = SmallVec<[Value<'a>; 2]>;

pub fn key_of<'a>(nodes: &'a [Node], parts: &[Expr], event: &'a Event) -> KeyOf<'a> {
    parts.iter().map(|&part| evaluate(nodes, part, event)).collect()
}

/// Whether a container has emptied enough to be worth shrinking.
fn is_sparse(length: usize, capacity: usize) -> bool {
    capacity > 64 && length < capacity / 8
}

/// Takes the front of a queue if it has expired.
pub fn pop_expired<T>(queue: &mut VecDeque<T>, expired: impl FnOnce(&T) -> bool) -> Option<T> {
    let front = queue.pop_front_if(|front| expired(front))?;
    if is_sparse(queue.len(), queue.capacity()) {
        queue.shrink_to(2 * queue.len());
    }
    Some(front)
}

pub struct Keyed<T>(HashTable<(Key, T)>);

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Keyed(HashTable::new())
    }
}

fn hash(key: &[Value<'_>]) -> u64 {
    if key.is_empty() { 0 } else { FixedState::default().hash_one(key) }
}

impl<T> Keyed<T> {
    pub fn get(&self, key: &[Value<'_>]) -> Option<&T> {
        self.0.find(hash(key), |entry| *entry.0 == *key).map(|entry| &entry.1)
    }

    pub fn get_mut(&mut self, key: &[Value<'_>]) -> Option<&mut T> {
        self.0.find_mut(hash(key), |entry| *entry.0 == *key).map(|entry| &mut entry.1)
    }

    pub fn get_or_insert(&mut self, key: &[Value<'_>], new: impl FnOnce() -> T) -> (&Key, &mut T) {
        let entry = self.0.entry(hash(key), |entry| *entry.0 == *key, |entry| hash(&entry.0));
        let owned = || key.iter().map(|part| part.clone().into_owned()).collect();
        let (key, state) = entry.or_insert_with(|| (owned(), new())).into_mut();
        (key, state)
    }

    pub fn remove(&mut self, key: &[Value<'_>]) {
        if let Ok(entry) = self.0.find_entry(hash(key), |entry| *entry.0 == *key) {
            entry.remove();
        }
        if is_sparse(self.0.len(), self.0.num_buckets()) {
            self.0.shrink_to(2 * self.0.len(), |entry| hash(&entry.0));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &T)> {
        self.0.iter().map(|(key, state)| (key, state))
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|(_, state)| state)
    }
}

impl<T> Keyed<VecDeque<T>> {
    /// Drops the front of a key's queue, and the key with its last item.
    pub fn pop_oldest(&mut self, key: &[Value<'_>]) {
        match self.get_mut(key) {
            Some(queue) if queue.len() > 1 => drop(pop_expired(queue, |_| true)),
            _ => self.remove(key),
        }
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Keyed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(Key, T)>::deserialize(deserializer)?;
        let mut table = HashTable::with_capacity(entries.len());
        for entry in entries {
            table.insert_unique(hash(&entry.0), entry, |entry| hash(&entry.0));
        }
        Ok(Keyed(table))
    }
}
