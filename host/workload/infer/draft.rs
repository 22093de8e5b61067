//! What `init` has found, and what it hands over.

use indexmap::IndexMap;

/// A workload, and what the user should know of it.
pub struct Draft {
    pub text: String,
    /// What was taken, such as the time's column.
    pub notes: Vec<String>,
    /// What may not be as the user expects.
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct Findings {
    /// Those of the `[[source]]` table.
    pub keys: IndexMap<&'static str, toml::Value>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Findings {
    pub fn set(&mut self, key: &'static str, value: impl Into<toml::Value>) {
        self.keys.insert(key, value.into());
    }

    /// Sets a key if the user gave its option.
    pub fn set_given(&mut self, key: &'static str, hint: Option<&String>) {
        if let Some(value) = hint {
            self.set(key, value.as_str());
        }
    }

    /// Sets a key unless the list is empty.
    pub fn set_list(&mut self, key: &'static str, items: &[String]) {
        if !items.is_empty() {
            self.set(key, items.to_vec());
        }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.keys.get(key)?.as_str()
    }
}
