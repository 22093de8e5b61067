//! Measures the harness itself: `cargo bench --bench harness -- [delivery] [pass] [gates] [memory]
//! [length] [recovery] [threads]`.
//!
//! With no name it runs `delivery`. docs/method.md has the figures.

mod delivery;
mod gates;
mod length;
mod memory;
mod program;
mod recovery;
#[path = "../../tests/cli/summary.rs"]
#[expect(dead_code, reason = "only the tests read a row's unit")]
mod summary;
mod threads;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let mut names: Vec<String> =
        std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    if names.is_empty() {
        names.push("delivery".to_string());
    }
    names.iter().try_for_each(|name| match name.as_str() {
        "delivery" => delivery::report(),
        "pass" => delivery::report_pass(),
        "gates" => gates::report(),
        "memory" => memory::report(),
        "length" => length::report(),
        "recovery" => recovery::report(),
        "threads" => threads::report(),
        _ => bail!(
            "there is no benchmark `{name}`; choose from delivery, pass, gates, memory, length, recovery and threads"
        ),
    })
}
