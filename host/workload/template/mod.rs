//! Expands the Jinja templates in a workload's values, within a budget of fuel and size.

mod draws;

use std::sync::{Arc, Mutex};

use minijinja::value::{Value, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior};

use self::draws::lock;
pub use self::draws::mentions_a_draw;
use super::limits;
use crate::document::{Fault, Kind, MOST_KEYS, Node, Parsed};
use crate::events::random::Random;
use crate::query::{quote_name, quote_string};

/// Keys of a source or a phase that hold events, whose text is data and never a template.
const VERBATIM: [&str; 2] = ["csv", "jsonl"];

const FILTERS: [(&str, Quoter); 2] = [("quote", quote_string), ("name", quote_name)];
type Quoter = fn(&str) -> String;

/// Jinja's filters for markup and debugging, whose output no release of minijinja promises.
const REMOVED_FILTERS: [&str; 6] = ["e", "escape", "indent", "pprint", "safe", "tojson"];

const LIST_IN_TEXT: &str = "a list or a table cannot stand in text; write `| join(', ')`";

/// Is told of each template just before it is worked out, and of the steps taken so far.
pub type Observer = Box<dyn FnMut(&Node, u64)>;

pub struct Templates {
    observer: Observer,
    environment: Environment<'static>,
    /// Both are shared with the functions that templates call.
    random: Arc<Mutex<Random>>,
    last_printed: Arc<Mutex<Value>>,
    seed: i64,
    fuel_left: u64,
    bytes_left: usize,
}

pub fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

pub fn holds_a_template(node: &Node) -> bool {
    match &node.kind {
        Kind::Text(text) => is_template(text),
        Kind::List(within) | Kind::Table(within) => within.iter().any(holds_a_template),
        _ => false,
    }
}

/// Whether the text is a single `{{ expression }}`.
fn is_sole(text: &str) -> bool {
    let inside = text.trim().strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
    inside.is_some_and(|inside| !is_template(inside))
}

/// minijinja recurses over expressions and values, and fuel does not stop a stack from overflowing.
/// Without macros and recursive loops, neither can be nested more deeply than the text is long.
fn check_depth(node: &Node, text: &str) -> Parsed<()> {
    if text.len() > limits::TEMPLATE_BYTES {
        let (most, remedy) = (limits::TEMPLATE_BYTES >> 10, "put long lists under [let]");
        return Err(node.fault(format!("a template is at most {most} KiB; {remedy}")));
    }
    let is_word = |c: char| c.is_alphabetic() || c == '_';
    let mut tags = text.split("{%").skip(1).map(|tag| tag.trim_start_matches(|c| !is_word(c)));
    let defines =
        tags.any(|tag| matches!(tag.split(|c| !is_word(c)).next(), Some("macro" | "call")));
    let mut ends = text.split("%}").map(|before| before.trim_end_matches(|c| !is_word(c)));
    if defines || (text.contains("{%") && ends.any(|before| before.ends_with("recursive"))) {
        return Err(node.fault("a template has no macros or recursive loops; use plain loops"));
    }
    Ok(())
}

impl Templates {
    pub fn new(seed: i64, observer: Observer) -> Templates {
        let random = Arc::new(Mutex::new(Random::new(seed, "")));
        let last_printed = Arc::new(Mutex::new(Value::UNDEFINED));
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(limits::FUEL_PER_TEMPLATE));
        // A namespace could hold itself, which `check_depth` has no way to see.
        environment.remove_global("namespace");
        environment.remove_global("debug");
        REMOVED_FILTERS.iter().for_each(|filter| environment.remove_filter(filter));
        // No template has the empty name, so `include`, `import` and `extends` find nothing.
        environment.set_path_join_callback(|_, _| "".into());
        // A template that is one expression gives its value, not text, so the formatter keeps what it
        // was last asked to print. It knows such a template by its name, which is its text.
        let printed = last_printed.clone();
        environment.set_formatter(move |output, state, value| {
            *lock(&printed) = value.clone();
            match value.kind() {
                // Fuel is paid after printing, and lists that share items can be endlessly long.
                ValueKind::Seq | ValueKind::Iterable | ValueKind::Map => {
                    if is_sole(state.name()) {
                        return Ok(());
                    }
                    Err(Error::new(ErrorKind::InvalidOperation, LIST_IN_TEXT))
                }
                ValueKind::Bool => Ok(write!(output, "{}", value.is_true())?),
                _ => minijinja::escape_formatter(output, state, value),
            }
        });
        for (name, quote) in FILTERS {
            environment.add_filter(name, move |text: &str| quote(text));
        }
        draws::add(&mut environment, &random);
        let (fuel_left, bytes_left) = (limits::FUEL_PER_WORKLOAD, limits::EXPANDED_BYTES);
        Templates { observer, environment, random, last_printed, seed, fuel_left, bytes_left }
    }

    /// Gives later templates the value under its key.
    pub fn define(&mut self, node: &Node) {
        self.environment.add_global(node.key.to_string(), to_value(node));
    }

    /// The value with its templates expanded. `purpose` seeds the draws, and `index` is `i`.
    pub fn expand(&mut self, node: &Node, purpose: &str, index: Option<u64>) -> Parsed<Node> {
        // Spelled out, since the draws must not depend on how `Debug` writes an option.
        let purpose = match index {
            Some(index) => format!("{purpose} Some({index})"),
            None => format!("{purpose} None"),
        };
        *lock(&self.random) = Random::new(self.seed, &purpose);
        self.expand_within(node, &Value::from_pairs(index.map(|index| ("i", index))))
    }

    fn expand_within(&mut self, node: &Node, scope: &Value) -> Parsed<Node> {
        let mut each = |nodes: &[Node]| -> Parsed<Vec<Node>> {
            let may_hold_events = matches!(&*node.key, "source" | "phase");
            let expand = |inner: &Node| match &inner.kind {
                Kind::Text(_) if may_hold_events && VERBATIM.contains(&&*inner.key) => {
                    self.keep(inner.clone())
                }
                _ => self.expand_within(inner, scope),
            };
            nodes.iter().map(expand).collect()
        };
        let kind = match &node.kind {
            Kind::Text(text) if is_template(text) => {
                let value = self.render(node, text, scope)?;
                return self.adopt(node, &value, 0);
            }
            Kind::List(items) => Kind::List(each(items)?),
            Kind::Table(entries) => Kind::Table(each(entries)?),
            kind => kind.clone(),
        };
        self.keep(node.with(kind))
    }

    fn render(&mut self, node: &Node, text: &str, scope: &Value) -> Parsed<Value> {
        (self.observer)(node, limits::FUEL_PER_WORKLOAD - self.fuel_left);
        if self.environment.get_template(text).is_err() {
            check_depth(node, text)?;
            let added = self.environment.add_template_owned(text.to_string(), text.to_string());
            added.map_err(|error| self.explain(node, text, &error))?;
        }
        let rendered = (self.environment.get_template(text))
            .and_then(|template| template.render_captured(scope))
            .map_err(|error| self.explain(node, text, &error))?;
        let (used, _) = rendered.state().fuel_levels().unwrap_or_default();
        self.fuel_left = self.fuel_left.checked_sub(used).ok_or_else(|| {
            let most = limits::FUEL_PER_WORKLOAD;
            node.fault(format!("the templates take more than {most} steps in all; shorten them"))
        })?;
        if is_sole(text) {
            return Ok(lock(&self.last_printed).clone());
        }
        Ok(Value::from(rendered.into_output()))
    }

    fn explain(&self, node: &Node, text: &str, error: &Error) -> Fault {
        let known = || self.environment.globals().map(|(name, _)| name);
        let culprit = error.range().and_then(|range| text.get(range)).unwrap_or_default();
        if error.kind() == ErrorKind::UndefinedError
            && let Ok(template) = self.environment.get_template(text)
            && let Some(name) = (template.undeclared_variables(false).iter())
                .filter(|name| known().all(|known| known != *name))
                .min_by_key(|name| (*name == "i", !culprit.contains(*name), *name))
        {
            return match name.as_str() {
                "i" => node.fault("`i` exists only in a query or source that has a `count`"),
                _ => node.unknown("param", name, known()),
            };
        }
        let fault = match error.kind() {
            ErrorKind::OutOfFuel => {
                format!("it takes more than {} steps; shorten it", limits::FUEL_PER_TEMPLATE)
            }
            ErrorKind::TemplateNotFound => "a template cannot include another".to_string(),
            kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
        };
        let line = text.lines().nth(error.line().unwrap_or(1).saturating_sub(1)).unwrap_or(text);
        let line = crate::text::excerpt(line.trim(), 100);
        node.fault(format!("in the template of `{}`, at `{line}`: {fault}", node.key))
    }

    fn adopt(&mut self, place: &Node, value: &Value, depth: usize) -> Parsed<Node> {
        if depth > limits::NESTING {
            return Err(place.fault(format!("a value is nested over {} deep", limits::NESTING)));
        }
        let items = || value.try_iter().map_err(|error| place.fault(error));
        let kind = match value.kind() {
            ValueKind::None | ValueKind::Undefined => Kind::Text(String::new()),
            ValueKind::Bool => Kind::Bool(value.is_true()),
            ValueKind::Number if value.is_integer() => Kind::Int(
                value.as_i64().ok_or_else(|| place.fault(format!("{value} is over 64 bits")))?,
            ),
            ValueKind::Number => {
                Kind::Float(f64::try_from(value.clone()).map_err(|error| place.fault(error))?)
            }
            ValueKind::Seq | ValueKind::Iterable => Kind::List(
                items()?.map(|item| self.adopt(place, &item, depth + 1)).collect::<Parsed<_>>()?,
            ),
            ValueKind::Map if value.len() > Some(MOST_KEYS) => {
                return Err(place.fault(format!("a table has at most {} keys", MOST_KEYS)));
            }
            ValueKind::Map => Kind::Table(
                items()?
                    .map(|key| {
                        let item = value.get_item(&key).unwrap_or_default();
                        let node = self.adopt(place, &item, depth + 1)?;
                        Ok(Node { key: key.to_string().into(), ..node })
                    })
                    .collect::<Parsed<_>>()?,
            ),
            _ => Kind::Text(value.to_string()),
        };
        self.keep(place.with(kind))
    }

    fn keep(&mut self, node: Node) -> Parsed<Node> {
        self.charge(&node, node.own_bytes()).map(|()| node)
    }

    /// Counts bytes against the size that the workload may expand to.
    pub fn charge(&mut self, place: &Node, bytes: usize) -> Parsed<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
            let most = limits::EXPANDED_BYTES >> 20;
            place.fault(format!("the workload expands to over {most} MiB; lower its counts"))
        })?;
        Ok(())
    }
}

fn to_value(node: &Node) -> Value {
    match &node.kind {
        Kind::Text(text) => Value::from(text),
        Kind::Int(number) => Value::from(*number),
        Kind::Float(number) => Value::from(*number),
        Kind::Bool(flag) => Value::from(*flag),
        Kind::List(items) => Value::from(items.iter().map(to_value).collect::<Vec<_>>()),
        Kind::Table(entries) => {
            Value::from_pairs(entries.iter().map(|entry| (&*entry.key, to_value(entry))))
        }
    }
}
