use std::rc::Rc;

use cepbench_sdk::{Value, Values};

use super::condition::{Condition, FilterId};
use super::grouping::Grouping;
use super::intervals::Intervals;
use super::matches::Matches;
use crate::column::Vector;
use crate::column::select::{Interval, SHORT_TEXT, drop_nulls, scan, scan_text};
use crate::expr::{Evaluator, Graph, Id, Operand};
use crate::keys::Dictionary;
use crate::keys::Keys;

/// Up to this many keys, a scan for each costs less than a probe for each row.
const FEW_KEYS: usize = 3;

/// The filters that ask for one key, or those that ask for none.
#[derive(Default)]
pub struct Bucket {
    /// Those without an interval.
    plain: Vec<FilterId>,
    bounded: Vec<Intervals>,
}

impl Bucket {
    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.bounded.is_empty()
    }

    pub fn add(&mut self, condition: &Condition, filter: FilterId) {
        let Some(&(expr, interval)) = condition.intervals.first() else {
            return self.plain.push(filter);
        };
        let place = self.bounded.iter().position(|intervals| intervals.expr == expr);
        let place = place.unwrap_or_else(|| {
            self.bounded.push(Intervals::new(expr));
            self.bounded.len() - 1
        });
        self.bounded[place].add(interval, filter);
    }

    pub fn remove(&mut self, filter: FilterId) {
        self.plain.retain(|&other| other != filter);
        self.bounded.retain_mut(|intervals| {
            intervals.remove(filter);
            !intervals.is_empty()
        });
    }

    pub fn run(&mut self, values: &Evaluator<'_>, selection: &[u32], matches: &mut Matches) {
        for &filter in &self.plain {
            matches.add(filter, values, |rows| rows.extend_from_slice(selection));
        }
        for intervals in &mut self.bounded {
            intervals.run(values, selection, matches);
        }
    }
}

/// The filters whose equalities test the same expressions. One probe for each row serves them all.
#[derive(Default)]
pub struct Signature {
    pub filters: usize,
    dictionary: Dictionary,
    /// By key number.
    buckets: Vec<Bucket>,
    /// The keys in the order of their numbers, as long as they are few and can be scanned for.
    few_keys: Vec<Value<'static>>,
    numbers: Vec<u32>,
    grouping: Grouping,
}

impl Signature {
    /// Visits the bucket of each key that the condition allows.
    pub fn buckets_of(
        &mut self,
        graph: &Graph,
        condition: &Condition,
        visit: impl Fn(&mut Bucket),
    ) {
        let count = condition.keys.values().map(Vec::len).product();
        let parts = condition.keys.iter().map(|(&id, values)| {
            let values = values.iter().cycle().take(count).map(|value| value.borrowed());
            Operand::Computed(Rc::new(Vector::of_values(graph.value_type(id), values)))
        });
        self.dictionary.insert(&Keys::new(parts, count), &mut self.numbers);
        self.buckets.resize_with(self.dictionary.bound(), Bucket::default);
        if condition.keys.len() == 1 {
            for (key, &number) in condition.keys.values().flatten().zip(&self.numbers) {
                let is_next = number as usize == self.few_keys.len() + 1;
                if is_next && self.few_keys.len() < FEW_KEYS && can_scan_for(key) {
                    self.few_keys.push(key.clone());
                }
            }
        }
        self.numbers.iter().for_each(|&number| visit(&mut self.buckets[number as usize]));
    }

    pub fn run(
        &mut self,
        exprs: &[Id],
        values: &Evaluator<'_>,
        all: &[u32],
        matches: &mut Matches,
    ) {
        if self.few_keys.len() + 1 == self.dictionary.bound() {
            let operand = values.whole(exprs[0]);
            let (column, selection) = (operand.view(), &mut self.numbers);
            for (key, bucket) in self.few_keys.iter().zip(&mut self.buckets[1..]) {
                match (column.values, key) {
                    (Values::Int(ints), &Value::Int(low)) => {
                        scan(ints, Interval { low, high: low }, selection)
                    }
                    (Values::Text(texts), Value::Text(text)) => {
                        scan_text(&texts, text.as_bytes(), selection)
                    }
                    _ => unreachable!("only ints and text are scanned for"),
                }
                drop_nulls(selection, &column);
                if !selection.is_empty() {
                    bucket.run(values, selection, matches);
                }
            }
        } else {
            self.dictionary.find(&Keys::at(values, exprs, all), &mut self.numbers);
            self.grouping.run(&self.numbers, self.dictionary.bound(), all, |number, selection| {
                self.buckets[number].run(values, selection, matches);
            });
        }
    }
}

fn can_scan_for(key: &Value<'_>) -> bool {
    matches!(key, Value::Int(_)) || matches!(key, Value::Text(text) if text.len() <= SHORT_TEXT)
}
