//! A result with the events that it was made from.

use std::io::{self, Write};
use std::rc::Rc;

use foldhash::HashSet;
use serde_json::json;

use crate::format::ResultLine;
use crate::model::Value;
use crate::oracle::{Derivation, Occurrence};
use crate::query::{Network, Source, quote_name, quote_string};
use crate::text::{excerpt, printable};

/// The result as `results` prints it, with all the raw events behind it.
pub fn derivation_json(network: &Network, derivation: &Derivation) -> serde_json::Value {
    let event = |event: &Occurrence| {
        let stream = network.name(event.source);
        json!({ "id": event.target, "stream": stream, "time": event.time_ns, "values": event.values })
    };
    let mut line = json!(ResultLine::new(network, derivation.result.clone()));
    line["events"] = derivation.raw_events().iter().map(Rc::as_ref).map(event).collect();
    line
}

/// Writes one result with its causes below it, and theirs below them. The traced event is marked.
pub fn write_derivation(
    network: &Network,
    derivation: &Derivation,
    traced: Option<u64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    Tree { network, traced, shown: HashSet::default(), out }.result(derivation)
}

struct Tree<'a> {
    network: &'a Network,
    traced: Option<u64>,
    /// Derived events whose causes have been written.
    shown: HashSet<*const Occurrence>,
    out: &'a mut dyn Write,
}

impl Tree<'_> {
    fn result(&mut self, Derivation { result, causes }: &Derivation) -> io::Result<()> {
        let line = self.describe(
            Source::Derived(result.query),
            result.time_ns,
            result.trigger,
            &result.values,
        );
        writeln!(self.out, "{line}")?;
        self.causes(causes, 1)
    }

    fn causes(&mut self, causes: &[Rc<Occurrence>], depth: usize) -> io::Result<()> {
        for event in causes {
            let is_raw = matches!(event.source, Source::Raw(_));
            let is_repeated = !is_raw && !self.shown.insert(Rc::as_ptr(event));
            let mark = if is_raw && self.traced == event.trigger {
                "  <--"
            } else if is_repeated {
                "  (as above)"
            } else {
                ""
            };
            let line = self.describe(event.source, event.time_ns, event.trigger, &event.values);
            writeln!(self.out, "{}{line}{mark}", "  ".repeat(depth))?;
            if !is_repeated {
                self.causes(&event.causes.to_vec(), depth + 1)?;
            }
        }
        Ok(())
    }

    fn describe(
        &self,
        source: Source,
        time_ns: i64,
        trigger: Option<u64>,
        values: &[Value],
    ) -> String {
        let fields = self.network.fields(source).iter().zip(values).map(|(field, value)| {
            let value = match value {
                Value::String(text) => quote_string(&excerpt(text, 200)),
                other => json!(other).to_string(),
            };
            if field.name.is_empty() {
                value
            } else {
                format!("{} = {value}", quote_name(&field.name))
            }
        });
        let name = self.network.name(source);
        let head = match (source, trigger) {
            (Source::Raw(_), Some(id)) => format!("event {id} of {name} at {time_ns}"),
            (_, Some(id)) => format!("result of {name} at {time_ns}, triggered by event {id}"),
            (_, None) => format!("result of {name} at {time_ns}, triggered by the clock"),
        };
        printable(&format!("{head}: {}", fields.collect::<Vec<_>>().join(", ")))
    }
}
