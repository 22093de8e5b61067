//! Windows: one operator for each way in which events enter and leave.

mod counted;
mod group;
mod hopping;
mod session;
mod sliding;

use cepbench_sdk::holds;
use cepbench_sdk::queries::{Extent, Query, Span, Window};

use crate::Event;
use crate::keyed::{KeyOf, key_of};
use crate::operator::Operator;

pub fn operator(window: Window) -> Box<dyn Operator> {
    match window.span {
        Span::Tumbling(Extent::Duration(ns)) => Box::new(hopping::Hopping::new(window, ns, ns)),
        Span::Hopping(hop) => Box::new(hopping::Hopping::new(window, hop.length, hop.every)),
        Span::Session(gap_ns) => Box::new(session::Sessions::new(window, gap_ns)),
        Span::Sliding(Extent::Duration(ns)) => Box::new(sliding::Sliding::new(window, ns)),
        Span::Sliding(Extent::Events(size)) | Span::Tumbling(Extent::Events(size)) => {
            Box::new(counted::Counted::new(window, size))
        }
    }
}

/// The group of an event that passes `WHERE`.
fn admit<'a>(query: &'a Query, window: &Window, event: &'a Event) -> Option<KeyOf<'a>> {
    holds(&query.nodes, window.filter, event).then(|| key_of(&query.nodes, &window.group_by, event))
}
