//! Joins and lookups. Queries that pair the same events share the pairs, and filter them after.

mod chains;
mod key_numbers;
mod lookup;
mod matcher;
mod neighbours;
mod on;
mod pairs;
mod plan;

use cepbench_sdk::queries::{Expr, Query};

use self::chains::Chains;
use self::lookup::Lookup;
use self::matcher::Matcher;
use self::neighbours::Neighbours;
use self::pairs::Pairs;
pub use self::plan::Plan;
use self::plan::{Method, Rest};
use crate::archive::Archive;
use crate::feeds::{Feeds, Inputs};
use crate::sink::Sink;

pub struct Join {
    matcher: Box<dyn Matcher>,
    pairs: Pairs,
}

impl Join {
    pub fn new(feeds: &mut Feeds, plan: &Plan) -> Join {
        let mut pairs = Pairs::new(feeds, plan);
        let matcher: Box<dyn Matcher> = match plan.method {
            Method::Neighbours(count) => Box::new(Neighbours::new(feeds, &mut pairs, count)),
            Method::Chains(reach) => Box::new(Chains::new(reach)),
            Method::Lookup { key_decides } => Box::new(Lookup::new(key_decides)),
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

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.matcher.archive(archive);
        self.pairs.archive(archive);
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        self.matcher.run(inputs, &mut self.pairs, sink);
    }
}
