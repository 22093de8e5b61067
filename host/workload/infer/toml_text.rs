//! The text of the workload that `init` prints.

use super::draft::Findings;
use super::fields::DraftStream;
use crate::events::file::place::STANDARD_INPUT;
use crate::text::{is_printable, printable};
use crate::workload::template::is_template;

/// All but the queries. `paths` are those of the source's `file`.
pub fn input(paths: &[String], streams: &[DraftStream], findings: &Findings) -> String {
    let name = match paths[0].as_str() {
        STANDARD_INPUT => "standard input",
        path => path.rsplit('/').next().unwrap_or(path),
    };
    let others = if paths.len() > 1 { " and other files" } else { "" };
    let description = literal(&format!("Events from {name}{others}"));
    let mut lines = vec![format!("description = {description}"), "\n[params]".to_string()];
    // A param is a single value, so a list of files stands in the source itself.
    let file = if let [path] = paths {
        lines.push(format!("file = {}", string(path)));
        string("{{ file }}")
    } else {
        value(&paths.to_vec().into())
    };
    lines.push("loops = 1  # how often the file is played".into());

    for stream in streams {
        lines.push(format!("\n[stream.{}]", key(&stream.name)));
        for field in &stream.fields {
            let ty = if field.is_time { "time".to_string() } else { field.ty.to_string() };
            let reason =
                field.why_text.as_ref().map(|why| format!("  # not a number, since {why}"));
            lines.push(format!("{} = \"{ty}\"{}", key(&field.name), reason.unwrap_or_default()));
        }
    }

    lines.push(String::new());
    lines.extend(findings.notes.iter().map(|note| format!("# init: {}", printable(note))));
    lines.push(format!("[[source]]\nfile = {file}\nloops = \"{{{{ loops }}}}\""));
    lines.extend(findings.keys.iter().map(|(key, each)| format!("{key} = {}", value(each))));
    lines.join("\n") + "\n"
}

/// `queries` are names and texts.
pub fn queries(queries: &[(String, String)]) -> String {
    let table = |(name, text): &(String, String)| {
        format!("[[query]]\nname = {}\ntext = {}\n", string(name), literal(text))
    };
    let tables: Vec<String> = queries.iter().map(table).collect();
    format!(
        "\n# These three queries are only a start: put your own in their place.\n{}",
        tables.join("\n")
    )
}

/// A TOML string on one line, with nothing that a terminal would obey.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\t' => quoted.push_str("\\t"),
            _ if !is_printable(c) => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare && !name.is_empty() { name.to_string() } else { string(name) }
}

/// A string that stays as it is when templates are expanded.
fn literal(text: &str) -> String {
    if is_template(text) { string(&text.replace('{', "{{ '{' }}")) } else { string(text) }
}

fn value(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => literal(text),
        toml::Value::Array(items) => {
            format!("[{}]", items.iter().map(self::value).collect::<Vec<_>>().join(", "))
        }
        toml::Value::Table(entries) => {
            let entries =
                entries.iter().map(|(name, it)| format!("{} = {}", key(name), self::value(it)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
