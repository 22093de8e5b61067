//! One pass over the sources: merged in order of arrival, with the late events dropped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use anyhow::Result;

use super::player::{Arrival, Player};
use super::source::Source;
use crate::model::Stream;

pub struct Pass<'a> {
    merge: Merge<'a>,
    arrivals_left: u64,
    max_delay_ns: u64,
    first_arrival_ns: Option<i64>,
    latest_ns: i64,
    pub late: u64,
    pub largest_disorder_ns: u64,
}

impl<'a> Pass<'a> {
    pub fn new(
        sources: &'a [Source],
        streams: &'a [Stream],
        most_arrivals: u64,
        max_delay_ns: Option<i64>,
    ) -> Pass<'a> {
        let players = sources.iter().map(|source| Player::new(source, streams)).collect();
        Pass {
            merge: Merge { players, heads: Vec::new(), order: BinaryHeap::new() },
            arrivals_left: most_arrivals,
            max_delay_ns: max_delay_ns.map_or(u64::MAX, i64::unsigned_abs),
            first_arrival_ns: None,
            latest_ns: i64::MIN,
            late: 0,
            largest_disorder_ns: 0,
        }
    }

    /// The next event that is not late.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Arrival<'a>>> {
        while self.arrivals_left > 0 {
            self.arrivals_left -= 1;
            let Some(mut arrival) = self.merge.next()? else { break };
            self.latest_ns = self.latest_ns.max(arrival.event.time_ns);
            let disorder_ns = self.latest_ns.abs_diff(arrival.event.time_ns);
            self.largest_disorder_ns = self.largest_disorder_ns.max(disorder_ns);
            if disorder_ns > self.max_delay_ns {
                self.late += 1;
                continue;
            }
            let first_ns = *self.first_arrival_ns.get_or_insert(arrival.at_ns);
            arrival.event.arrival_ns = arrival.at_ns.abs_diff(first_ns);
            return Ok(Some(arrival));
        }
        Ok(None)
    }
}

/// Sources in order of arrival. Ties go to the source that is written first.
struct Merge<'a> {
    players: Vec<Player<'a>>,
    heads: Vec<Option<Arrival<'a>>>,
    order: BinaryHeap<Reverse<(i64, usize)>>,
}

impl<'a> Merge<'a> {
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Arrival<'a>>> {
        if let [only] = &mut self.players[..] {
            return only.next();
        }
        for (index, player) in self.players.iter_mut().enumerate().skip(self.heads.len()) {
            let head = player.next()?;
            self.order.extend(head.as_ref().map(|head| Reverse((head.at_ns, index))));
            self.heads.push(head);
        }
        let Some(mut first) = self.order.peek_mut() else { return Ok(None) };
        let Reverse((_, index)) = *first;
        let head = self.players[index].next()?;
        match &head {
            Some(head) => *first = Reverse((head.at_ns, index)),
            None => drop(PeekMut::pop(first)),
        }
        Ok(std::mem::replace(&mut self.heads[index], head))
    }
}
