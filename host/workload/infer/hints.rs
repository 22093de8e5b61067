//! The options of `init`.

/// What the user settles, where the file cannot. Each is the source key of the same name.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub time: Vec<String>,
    pub rate: Option<f64>,
    pub time_unit: Option<String>,
    pub time_format: Option<String>,
    pub time_zone: Option<String>,
    pub date_order: Option<String>,
    pub rollover: bool,
    pub sort: Option<bool>,
    pub stream_column: Option<String>,
    pub decimal: Option<String>,
    pub separator: Option<String>,
    pub encoding: Option<String>,
    pub columns: Vec<String>,
    pub records: Option<String>,
    pub comment: Option<String>,
    pub skip_lines: Option<u64>,
    pub skip_rows: Vec<String>,
    pub skip_empty: Vec<String>,
}

/// An option with its value, as it can be pasted into a shell.
pub fn option(name: &str, value: &str) -> String {
    let value = crate::text::excerpt(value, 80);
    let quoted = shlex::try_quote(&value).unwrap_or_default();
    if value.starts_with('-') { format!("--{name}={quoted}") } else { format!("--{name} {quoted}") }
}
