//! State is freed once it can no longer matter.

use cepbench::internals::drive::Input;
use cepbench::internals::engine::Engine;
use cepbench::internals::format::Cut;
use cepbench::internals::workload::Definition;

use super::{prebuilt, run};

/// Each key comes once, a millisecond after the one before.
fn peak_bytes(engine: &Engine, query: &str, keys: u64) -> u64 {
    let text = format!(
        "batch_size = 500
        stream.A = {{ id = 'int' }}
        source = [{{ events = {keys}, rate = 1000, fields.id = {{ sequence = 0 }} }}]
        query = [{{ name = 'q', text = '{query}' }}]"
    );
    let (input, _) = Input::survey(&Definition::from_text("keys", &text), Cut::default()).unwrap();
    run(engine, input).memory_peak_bytes
}

#[test]
fn memory_does_not_grow_with_keys_that_have_passed() {
    let queries = [
        "SELECT a.id FROM PATTERN A a -> A b PARTITION BY id WITHIN 50ms",
        "SELECT a.id FROM PATTERN A a -> NOT A b PARTITION BY id WITHIN 50ms WHERE a.id = 7",
        "SELECT a.id FROM PATTERN A a -> A b[id < 0] WITHIN 5 EVENTS USING ANY",
        "SELECT a.id FROM PATTERN A a -> A b -> A c WHERE a.id = 7",
        "SELECT id FROM A WINDOW SLIDING 50ms GROUP BY id HAVING sum(id) = 7",
        "SELECT id FROM A WINDOW HOPPING 50ms EVERY 25ms GROUP BY id HAVING max(id) = 7",
        "SELECT id FROM A WINDOW SESSION 50ms GROUP BY id HAVING min(id) = 7",
        "SELECT l.id FROM A l JOIN A r ON l.id = r.id WITHIN 50ms",
        "SELECT l.id FROM A l JOIN A r ON l.id = r.id WITHIN 50 EVENTS",
        "SELECT l.id FROM A l LOOKUP A r ON l.id % 10 = r.id % 10 WHERE l.id = 77",
    ];
    for name in ["reference", "columnar"] {
        let engine = prebuilt(name);
        for query in queries {
            let [few, many] = [4_000, 40_000].map(|keys| peak_bytes(&engine, query, keys));
            // Even four bytes for each key would take more than these two pages.
            assert!(many <= few + 131_072, "{name} grew from {few} to {many} bytes on {query}");
        }
    }
}
