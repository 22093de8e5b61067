use cepbench_sdk::queries::{Expr, Query};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Results, Scope, Stamp, evaluate};

/// The state of one query.
pub trait Operator {
    /// Takes the next event of one of the query's streams.
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>);

    /// Hears that no event with a time below `now_ns` is still to come. So it closes the spans
    /// that end by then, and forgets what can no longer matter.
    fn advance(&mut self, _query: &Query, _now_ns: i64, _output: &mut Output<'_>) {}

    /// Hears that the input has ended, after the last `advance`.
    fn finish(&mut self, _query: &Query, _output: &mut Output<'_>) {}

    /// Writes what events have made, and nothing that follows from the query.
    fn snapshot(&self, state: &mut Writer);

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String>;
}

/// Where one query's results go: to the host, to the queries that read it, or both.
pub struct Output<'a> {
    pub results: &'a mut Results,
    /// None while no query reads this one.
    pub derived: Option<Vec<Rc<Event>>>,
}

impl Output<'_> {
    /// Adds the result whose values are those of `items` in `scope`.
    pub fn push(&mut self, query: &Query, stamp: Stamp, items: &[Expr], scope: &impl Scope) {
        if let Some(derived) = &mut self.derived {
            let values = items.iter().map(|&item| evaluate(&query.nodes, item, scope));
            derived.push(Rc::new(Event::derived(query.id, stamp, values)));
        }
        self.results.push_items(query, stamp, items, scope);
    }
}
