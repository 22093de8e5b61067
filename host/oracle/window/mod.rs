//! Windows and rankings. Their state follows the keys and events that are live, and no result
//! costs a walk over its window.

mod group;
mod growing;
mod hops;
mod moving;
mod panes;
mod plan;
mod ranking;
mod top;

use super::operator::Operator;
use crate::query::{Aggregate, Extent, Span, Window};
use growing::{Counted, Session, Tumbling};
use hops::Hops;
use moving::{Hopping, Sliding};
use plan::Plan;
pub use ranking::Ranker;

pub fn build(window: &Window, aggregates: &[Aggregate]) -> Box<dyn Operator> {
    let plan = Plan::new(window, aggregates);
    match window.span {
        Span::Tumbling(Extent::DurationNs(length_ns)) => {
            Box::new(Tumbling::new(plan, Hops { length_ns, every_ns: length_ns }))
        }
        Span::Hopping { length_ns, every_ns } if length_ns <= every_ns => {
            Box::new(Tumbling::new(plan, Hops { length_ns, every_ns }))
        }
        Span::Hopping { length_ns, every_ns } => {
            Box::new(Hopping::new(plan, Hops { length_ns, every_ns }))
        }
        Span::Tumbling(Extent::Events(size)) => Box::new(Counted::new(plan, Some(size))),
        Span::Running => Box::new(Counted::new(plan, None)),
        Span::Session { gap_ns } => Box::new(Session::new(plan, gap_ns)),
        Span::Sliding(extent) => Box::new(Sliding::new(plan, extent)),
    }
}
