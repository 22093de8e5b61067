//! Sets of an attribute's values.

use cepbench_sdk::Value;

/// Where a range starts, or the first value past it. None lies above every value.
pub type Cut = Option<Value<'static>>;

/// A union of half-open ranges, in a domain whose least member is null.
///
/// It holds the rising values at which membership changes, so equal sets compare equal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ValueSet(Vec<Value<'static>>);

impl ValueSet {
    pub fn everything() -> ValueSet {
        ValueSet(vec![Value::Null])
    }

    pub fn range(low: Cut, high: Cut) -> ValueSet {
        ValueSet::union_of(vec![(low, high)])
    }

    pub fn union_of(ranges: Vec<(Cut, Cut)>) -> ValueSet {
        let mut ranges: Vec<_> = (ranges.into_iter())
            .filter_map(|(low, high)| Some((low?, high)))
            .filter(|(low, high)| high.as_ref().is_none_or(|high| low < high))
            .collect();
        ranges.sort_by(|a, b| a.0.cmp(&b.0));
        let mut cuts = Vec::new();
        for (low, high) in ranges {
            let joined_end = cuts.pop_if(|end| *end >= low);
            if joined_end.is_none() {
                cuts.push(low);
            }
            let Some(high) = high else { break };
            cuts.push(high.max(joined_end.unwrap_or(Value::Null)));
        }
        ValueSet(cuts)
    }

    pub fn and(&self, other: &ValueSet) -> ValueSet {
        self.combine(other, |a, b| a && b)
    }

    pub fn or(&self, other: &ValueSet) -> ValueSet {
        self.combine(other, |a, b| a || b)
    }

    pub fn without(&self, other: &ValueSet) -> ValueSet {
        self.combine(other, |a, b| a && !b)
    }

    fn combine(&self, other: &ValueSet, keeps: fn(bool, bool) -> bool) -> ValueSet {
        let mut cuts = [&self.0[..], &other.0[..]].concat();
        cuts.sort();
        let mut was_inside = false;
        cuts.retain(|cut| {
            let is_inside = keeps(self.contains(cut), other.contains(cut));
            std::mem::replace(&mut was_inside, is_inside) != is_inside
        });
        ValueSet(cuts)
    }

    pub fn contains(&self, value: &Value<'_>) -> bool {
        self.0.partition_point(|cut| cut <= value) % 2 == 1
    }

    pub fn cuts(&self) -> &[Value<'static>] {
        &self.0
    }

    /// Each range's least value, and the first value past it if there is one.
    pub fn ranges(&self) -> impl Iterator<Item = (&Value<'static>, Option<&Value<'static>>)> {
        self.0.chunks(2).map(|range| (&range[0], range.get(1)))
    }
}

/// The least value of the same type that is greater.
pub fn successor(value: &Value<'_>) -> Cut {
    match value {
        Value::Int(number) => number.checked_add(1).map(Value::Int),
        Value::Float(number) => Some(number.next_up()).filter(|n| n.is_finite()).map(Value::Float),
        Value::Text(text) => Some(Value::Text(format!("{text}\0").into())),
        Value::Boolean(flag) => (!flag).then_some(Value::Boolean(true)),
        Value::Null => unreachable!("nothing is compared with null"),
    }
}
