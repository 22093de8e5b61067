//! What of its author's data a result set holds, for them to read before they make it public.

use indexmap::IndexSet;

use crate::format::{EventSource, InputFile, Scenario};
use crate::record::ResultSet;
use crate::text::{printable, some_of};

const MOST_NAMES: usize = 10;

/// A heading, and a line for each kind of data.
pub fn disclosure(set: &ResultSet) -> String {
    let manifest = &set.manifest;
    let mut lines: IndexSet<String> = manifest.scenarios.iter().flat_map(input_lines).collect();
    let workloads = manifest.scenarios.iter().map(|scenario| &*scenario.workload);
    lines.insert(format!(
        "the params and the whole text, with any rows written in it, of {}",
        listed(workloads)
    ));
    let mut stored = manifest.engines.iter().filter(|engine| engine.is_stored()).peekable();
    if stored.peek().is_some() {
        lines.insert(format!("the code of {}", listed(stored.map(|engine| &*engine.label))));
    }

    let mut text = format!("Making public from {}:\n", printable(&set.folder().to_string_lossy()));
    for line in lines {
        text += &format!("  {line}\n");
    }
    text
}

fn input_lines(scenario: &Scenario) -> Vec<String> {
    let EventSource::Stored(stored) = &scenario.events else {
        return scenario.inputs.iter().map(file_line).collect();
    };
    let files = listed(scenario.inputs.iter().map(|input| &*input.name));
    // Every field is named, since any one of them may be the secret.
    let fields: Vec<String> = stored.fields.iter().map(|field| printable(field)).collect();
    let fields = if fields.is_empty() { "no field".to_string() } else { fields.join(", ") };
    vec![format!("{} events from {files}, with their times and {fields}", stored.events)]
}

fn file_line(input: &InputFile) -> String {
    let (name, bytes) = (printable(&input.name), input.bytes);
    if input.is_stored {
        format!(
            "the whole file {name} ({bytes} bytes), with every column, read or not; a copy made \
             by `cepbench reproduce` holds only the declared fields"
        )
    } else {
        format!("only the name, size and hash of {name}")
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    some_of(names.map(printable).collect::<IndexSet<String>>(), MOST_NAMES)
}
