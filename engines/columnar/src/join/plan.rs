use cepbench_sdk::queries::{self, Expr, Extent, Outer, Pairing, Query};
use reference::expression::conjuncts;
use reference::{Conditions, LEFT, RIGHT};

use crate::feeds::{Feed, Feeds};

/// Up to this many events, trying each of them costs less than hashing a key.
const FEW_EVENTS: u64 = 4;

/// What joins must have in common to share their pairs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plan {
    pub feeds: [Feed; 2],
    pub method: Method,
    /// For each side, whether an event in no pair gives a result.
    pub is_outer: [bool; 2],
    /// The one query that it is for, if it tests a part of `ON` pair by pair.
    owner: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Neighbours(usize),
    Chains(Reach),
    Lookup { key_decides: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    DurationNs(i64),
    Events(i64),
}

/// What a query needs besides the plan.
pub struct Rest {
    /// The parts of its condition that decide what counts as a pair, and those that only filter.
    pub on: Vec<Expr>,
    pub filter: Vec<Expr>,
    /// Whether its left side is the plan's right. So `A JOIN B` and `B JOIN A` have one plan.
    pub is_mirrored: bool,
}

impl Plan {
    pub fn new(feeds: &mut Feeds, query: &Query, body: &queries::Join) -> (Plan, Rest) {
        let is_outer = [
            matches!(body.outer, Some(Outer::Left | Outer::Full)),
            matches!(body.outer, Some(Outer::Right | Outer::Full)),
        ];
        let is_inner_join = body.outer.is_none() && body.pairing != Pairing::Lookup;
        let mut on = conjuncts(&query.nodes, body.on);
        let mut filter = conjuncts(&query.nodes, body.filter);
        if is_inner_join {
            // Here `ON` and `WHERE` mean the same.
            on.append(&mut filter);
        }
        let Conditions { keys, mut own, shared: mut on } = Conditions::new(&query.nodes, on);
        let method = match body.pairing {
            Pairing::Lookup => Method::Lookup { key_decides: on.is_empty() },
            Pairing::Within(Extent::Events(count @ ..=FEW_EVENTS)) => {
                Method::Neighbours(count as usize)
            }
            Pairing::Within(Extent::Events(count)) => {
                Method::Chains(Reach::Events(i64::try_from(count).unwrap_or(i64::MAX)))
            }
            Pairing::Within(Extent::Duration(ns)) => Method::Chains(Reach::DurationNs(ns)),
        };
        for side in [LEFT, RIGHT] {
            // An outer side keeps even the events that cannot pair. Neighbours make few pairs, so
            // it is better to share them than to avoid them.
            if is_outer[side] || matches!(method, Method::Neighbours(_)) {
                on.append(&mut own[side]);
            }
        }
        if is_inner_join {
            filter.append(&mut on);
        }

        let mut feeds = [(LEFT, body.left), (RIGHT, body.right)].map(|(side, source)| {
            let stream = feeds.stream(source);
            let key = feeds.exprs(stream, query, &keys[side]);
            feeds.add(stream, query, &own[side], key)
        });
        let is_mirrored = is_inner_join && feeds[LEFT] > feeds[RIGHT];
        if is_mirrored {
            feeds.reverse();
        }
        let owner = (!on.is_empty()).then_some(query.id);
        (Plan { feeds, method, is_outer, owner }, Rest { on, filter, is_mirrored })
    }
}
