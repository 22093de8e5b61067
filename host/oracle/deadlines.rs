//! When each of a query's groups or partitions next needs the clock.

use std::collections::BTreeSet;

use crate::model::Value;

/// The last instant of the span that begins at `start_ns`.
pub fn last_instant_ns(start_ns: i64, duration_ns: i64) -> i64 {
    start_ns.saturating_add(duration_ns - 1)
}

/// At most one last instant for each key.
#[derive(Default)]
pub struct Deadlines(BTreeSet<(i64, Vec<Value>)>);

impl Deadlines {
    pub fn change(&mut self, key: &[Value], from_ns: Option<i64>, to_ns: Option<i64>) {
        if from_ns == to_ns {
            return;
        }
        if let Some(from_ns) = from_ns {
            self.0.remove(&(from_ns, key.to_vec()));
        }
        if let Some(to_ns) = to_ns {
            self.0.insert((to_ns, key.to_vec()));
        }
    }

    pub fn next_ns(&self) -> Option<i64> {
        self.0.first().map(|(last_ns, _)| *last_ns)
    }

    /// Removes and gives a key whose deadline is `now_ns`.
    pub fn take_due(&mut self, now_ns: i64) -> Option<Vec<Value>> {
        if self.next_ns()? > now_ns {
            return None;
        }
        self.0.pop_first().map(|(_, key)| key)
    }
}
