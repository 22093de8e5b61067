//! Windows: one operator for each way in which events enter and leave.

mod counted;
mod group;
mod hopping;
mod ranking;
mod running;
mod session;
mod sliding;
mod top;

use cepbench_sdk::queries::{Extent, Hop, Span, Window};

pub use self::hopping::first_start_ns;
pub use self::ranking::Ranking;
pub use self::top::keep_best;
use crate::operator::Operator;

pub fn operator(window: Window) -> Box<dyn Operator> {
    match window.span {
        Span::Tumbling(Extent::Duration(ns)) => {
            Box::new(hopping::Hopping::new(window, Hop { length: ns, every: ns }))
        }
        Span::Hopping(hop) => Box::new(hopping::Hopping::new(window, hop)),
        Span::Session(gap_ns) => Box::new(session::Sessions::new(window, gap_ns)),
        Span::Sliding(Extent::Duration(ns)) => Box::new(sliding::Sliding::new(window, ns)),
        Span::Sliding(Extent::Events(size)) | Span::Tumbling(Extent::Events(size)) => {
            Box::new(counted::Counted::new(window, size))
        }
        Span::Running => Box::new(running::Running::new(window)),
    }
}
