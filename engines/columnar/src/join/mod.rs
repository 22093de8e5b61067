//! Joins and lookups. Queries that pair the same events share the pairs, and filter them after.

mod chains;
mod key_numbers;
mod lookup;
mod neighbours;
mod pairs;

use cepbench_sdk::queries::{self, Expr, Extent, Pairing, Query};
use reference::expression::conjuncts;
use reference::{Conditions, LEFT, RIGHT};

use self::chains::{Chains, Reach};
use self::lookup::Lookup;
use self::neighbours::Neighbours;
use self::pairs::Pairs;
use crate::feeds::{Feed, Feeds, Inputs, raw_stream};
use crate::sink::Sink;

/// Up to this many events, trying each of them costs less than hashing a key.
const FEW_EVENTS: u64 = 4;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plan {
    feeds: [Feed; 2],
    method: Method,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Method {
    Neighbours(usize),
    Chains(Reach),
    Lookup,
}

/// What a query needs besides the pairs.
pub struct Rest {
    /// The parts of its condition that are left to test.
    parts: Vec<Expr>,
    /// Whether its left side is the plan's right. So `A JOIN B` and `B JOIN A` have one plan.
    is_mirrored: bool,
}

impl Plan {
    /// None for an outer join, and for a lookup whose `ON` needs more of both events than that
    /// their keys are equal.
    pub fn new(feeds: &mut Feeds, query: &Query, body: &queries::Join) -> Option<(Plan, Rest)> {
        if body.outer.is_some() {
            return None;
        }
        let streams = [raw_stream(body.left)?, raw_stream(body.right)?];
        let [on, filter] = [body.on, body.filter].map(|part| conjuncts(&query.nodes, part));
        let (method, conditions) = match body.pairing {
            Pairing::Lookup => {
                let on =
                    Some(Conditions::new(&query.nodes, on)).filter(|on| on.shared.is_empty())?;
                (Method::Lookup, Conditions { shared: filter, ..on })
            }
            Pairing::Within(extent) => {
                let mut all = Conditions::new(&query.nodes, [on, filter].concat());
                let method = match extent {
                    Extent::Events(count @ ..=FEW_EVENTS) => {
                        // There are few pairs, so it is better to share them than to avoid them.
                        all.own.iter_mut().for_each(|own| all.shared.append(own));
                        Method::Neighbours(count as usize)
                    }
                    Extent::Events(count) => {
                        Method::Chains(Reach::Events(i64::try_from(count).unwrap_or(i64::MAX)))
                    }
                    Extent::Duration(ns) => Method::Chains(Reach::DurationNs(ns)),
                };
                (method, all)
            }
        };
        let mut feeds = [LEFT, RIGHT].map(|side| {
            let key = feeds.exprs(streams[side], query, &conditions.keys[side]);
            feeds.add(streams[side], query, &conditions.own[side], key)
        });
        let is_mirrored = method != Method::Lookup && feeds[LEFT] > feeds[RIGHT];
        if is_mirrored {
            feeds.reverse();
        }
        Some((Plan { feeds, method }, Rest { parts: conditions.shared, is_mirrored }))
    }
}

/// Finds the pairs that a call's events complete, and keeps in the logs what later ones need.
trait Matcher {
    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>);
}

pub struct Join {
    matcher: Box<dyn Matcher>,
    pairs: Pairs,
}

impl Join {
    pub fn new(feeds: &mut Feeds, plan: &Plan) -> Join {
        let mut pairs = Pairs::new(feeds, plan.feeds.clone(), plan.method == Method::Lookup);
        let matcher: Box<dyn Matcher> = match plan.method {
            Method::Neighbours(count) => Box::new(Neighbours::new(feeds, &mut pairs, count)),
            Method::Chains(reach) => Box::new(Chains::new(reach)),
            Method::Lookup => Box::new(Lookup::default()),
        };
        Join { matcher, pairs }
    }

    pub fn add(&mut self, feeds: &mut Feeds, query: &Query, rest: &Rest, items: &[Expr]) {
        self.pairs.add(feeds, query, rest, items);
    }

    /// Gives whether that was its last query.
    pub fn remove(&mut self, query: u32) -> bool {
        self.pairs.remove(query)
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        self.matcher.run(inputs, &mut self.pairs, sink);
    }
}
