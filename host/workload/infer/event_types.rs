//! Looks for a column that names each event's type, which could give a stream for each.

use indexmap::IndexMap;

use super::draft::Findings;
use super::fields::DraftStream;
use super::hints::option;
use super::sample::{Sample, frequencies};
use crate::events::file::head::fold;
use crate::model::{Event, Type, Value};
use crate::text::{excerpt, some_of};

const NAMES: [&str; 12] = [
    "type",
    "kind",
    "event",
    "eventtype",
    "eventname",
    "eventkind",
    "messagetype",
    "msgtype",
    "action",
    "activity",
    "concept:name",
    "stream",
];
const MOST_TYPES: usize = 100;
/// Each is compared with all other fields, so only so many are tried.
const MOST_TRIED: usize = 10;
/// Fewer events of a type say nothing of the fields that it has.
const TELLING_EVENTS: usize = 5;

/// Adds a note that offers the option, if a column has the name or the effect of a type.
pub fn offer(streams: &[DraftStream], sample: &Sample, findings: &mut Findings) {
    let [stream] = streams else { return };
    let events = sample.of_stream(0);
    let could_be_types = |field: &usize| {
        let counts = frequencies(&events, *field);
        (2..=MOST_TYPES).contains(&counts.len()) && counts.values().sum::<usize>() == events.len()
    };
    let strings = (0..stream.fields.len()).filter(|field| stream.fields[*field].ty == Type::String);
    let fields: Vec<usize> = strings.filter(could_be_types).collect();
    let named = fields.iter().find(|field| NAMES.contains(&&*fold(&stream.fields[**field].name)));
    let telling = || fields.iter().take(MOST_TRIED).find(|it| decides_other_fields(&events, **it));
    let Some(&field) = named.or_else(telling) else { return };

    let types = frequencies(&events, field).into_keys().filter_map(|value| match value {
        Value::String(text) => Some(format!("`{}`", excerpt(text, 30))),
        _ => None,
    });
    let name = &stream.fields[field].name;
    findings.notes.push(format!(
        "`{}` seems to hold types of event, such as {}; {} gives each a stream of its own",
        excerpt(name, 60),
        some_of(types.take(3), 3),
        option("stream-column", name)
    ));
}

/// Whether each value of `field` either always or never comes with some other field, and both occur.
fn decides_other_fields(events: &[&Event], field: usize) -> bool {
    let mut groups: IndexMap<&Value, Vec<&Event>> = IndexMap::new();
    for event in events {
        groups.entry(&event.values[field]).or_default().push(event);
    }
    groups.retain(|_, group| group.len() >= TELLING_EVENTS);
    (0..events[0].values.len()).any(|other| {
        let (mut always, mut never) = (0, 0);
        for group in groups.values() {
            let nulls = group.iter().filter(|event| event.values[other].is_null()).count();
            always += usize::from(nulls == 0);
            never += usize::from(nulls == group.len());
        }
        always > 0 && never > 0 && always + never == groups.len()
    })
}
