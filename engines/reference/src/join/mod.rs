//! Joins and lookups.

mod inner;
mod lookup;
mod outer;
mod pairs;

use cepbench_sdk::queries::{Extent, Join, Pairing, Query};

pub use self::pairs::{Conditions, LEFT, RIGHT};
use crate::operator::Operator;

pub fn operator(query: &Query, body: Join) -> Box<dyn Operator> {
    match body.pairing {
        Pairing::Lookup => Box::new(lookup::Lookup::new(query, body)),
        Pairing::Within(Extent::Duration(ns)) if body.outer.is_some() => {
            Box::new(outer::OuterJoin::new(query, body, ns))
        }
        Pairing::Within(extent) => Box::new(inner::Join::new(query, body, extent)),
    }
}
