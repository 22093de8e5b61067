//! When a stream's events are sampled, and which order of attributes follows from a sample.

use cepbench_sdk::{Row, Value};

use crate::options::Order;
use crate::pool::Pool;
use crate::selectivity::Selectivity;

const SAMPLE_EVENTS: usize = 256;
/// The fewest events between samples. A larger pool waits longer, since it costs more to judge.
const PAUSE_EVENTS: u64 = 4096;
/// The adaptive order changes only if events would then visit less than this share of the levels.
const WORTHWHILE: f64 = 0.9;

pub struct Planner {
    order: Order,
    /// The events to let pass before the next sample.
    pause: u64,
    /// For each attribute of the pool, its values in the sample so far.
    sample: Vec<Vec<Value<'static>>>,
    /// The clients that have come or gone since the last sample.
    changes: i32,
}

impl Planner {
    pub fn new(order: Order) -> Planner {
        Planner { order, pause: u64::MAX, sample: Vec::new(), changes: 0 }
    }

    /// Starts afresh, because the pool has a new attribute.
    pub fn restart(&mut self, pool: &Pool) {
        if self.order != Order::Natural && pool.attributes.len() > 1 {
            self.sample = vec![Vec::new(); pool.attributes.len()];
            self.pause = 0;
        }
    }

    /// Notes that a client came or went.
    pub fn note_change(&mut self, pool: &Pool) {
        self.changes += 1;
        if self.order == Order::Adaptive
            && !self.sample.is_empty()
            && self.changes > pool.clients / 4
        {
            self.pause = 0;
        }
    }

    /// Gives a better order than the current one, if this event completes a sample that shows one.
    #[inline]
    pub fn observe(
        &mut self,
        pool: &Pool,
        event: Row<'_>,
        current: &[usize],
    ) -> Option<Vec<usize>> {
        if self.pause > 0 {
            self.pause -= 1;
            return None;
        }
        for (values, tested) in self.sample.iter_mut().zip(&pool.attributes) {
            values.push(event.get(tested.attribute).into_owned());
        }
        if self.sample[0].len() < SAMPLE_EVENTS { None } else { self.conclude(pool, current) }
    }

    #[cold]
    fn conclude(&mut self, pool: &Pool, current: &[usize]) -> Option<Vec<usize>> {
        let measures: Vec<Selectivity> = (pool.attributes.iter().zip(&self.sample))
            .map(|(tested, sample)| Selectivity::of(tested, pool.clients, sample))
            .collect();
        self.sample.iter_mut().for_each(Vec::clear);
        self.changes = 0;

        // Both sorts are stable, so A1 settles the ties of A2.
        let mut order = pool.natural_order();
        order.sort_by(|&a, &b| measures[b].a1.total_cmp(&measures[a].a1));
        if self.order != Order::A1 {
            order.sort_by(|&a, &b| measures[b].a2.total_cmp(&measures[a].a2));
        }
        if self.order != Order::Adaptive {
            self.pause = u64::MAX;
            return (order != current).then_some(order);
        }
        self.pause = PAUSE_EVENTS.max(pool.clients as u64 / 2);
        let levels_visited = |order: &[usize]| {
            order.iter().rfold(0.0, |below, &place| 1.0 + (1.0 - measures[place].a2) * below)
        };
        (levels_visited(&order) < WORTHWHILE * levels_visited(current)).then_some(order)
    }
}
