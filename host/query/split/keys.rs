//! Finds the fields by which events can be split, so that the needs of all queries are met.

use super::needs::needs;
use super::origins::{Key, Origins, merged};
use crate::query::plan::Network;
use crate::text::{FEW_NAMES, excerpt, some_of};

/// Bounds the search. Only streams that are related by hundreds of fields come near it.
const MOST_KEYS: usize = 256;

/// For each raw stream, the fields that together are its key. A stream that needs none has none.
///
/// # Errors
/// With a clause that names the first query in the way.
pub(super) fn key_fields(network: &Network) -> Result<Vec<Vec<u32>>, String> {
    let mut origins = Origins::new(network);
    // Streams that queries relate form a family. Each family has the keys that suit it so far, and
    // all of them name the same streams.
    let mut families: Vec<Vec<Key>> = Vec::new();
    for query in &network.queries {
        let name = || excerpt(&query.name, 60);
        for need in needs(query) {
            if need.choices.is_empty() {
                return Err(format!("`{}` {}", name(), need.obstacle));
            }
            let own: Vec<Key> = need.choices.iter().filter_map(|it| origins.key_for(it)).collect();
            if own.is_empty() {
                return Err(format!("no one field of each stream holds the key of `{}`", name()));
            }
            let is_related = |family: &mut Vec<Key>| {
                own.iter().flat_map(Key::keys).any(|stream| family[0].contains_key(stream))
            };
            let related: Vec<Vec<Key>> = families.extract_if(.., is_related).collect();
            let mut keys = own.clone();
            for family in related {
                keys = suiting_both(&keys, &family);
                if keys.is_empty() {
                    let [own, earlier] = [&own[0], &family[0]].map(|key| describe(network, key));
                    let name = name();
                    return Err(format!("`{name}` needs {own}, and earlier queries {earlier}"));
                }
            }
            families.push(keys);
        }
    }

    // Events that agree in each key agree in all together, and that spreads them most evenly.
    let mut fields = vec![Vec::new(); network.streams.len()];
    for (&stream, &field) in families.iter().flatten().flatten() {
        fields[stream as usize].push(field);
    }
    Ok(fields)
}

fn suiting_both(some: &[Key], others: &[Key]) -> Vec<Key> {
    let pairs = some.iter().flat_map(|a| others.iter().filter_map(|b| merged(a, b)));
    let mut keys: Vec<Key> = pairs.collect();
    keys.sort();
    keys.dedup();
    keys.truncate(MOST_KEYS);
    keys
}

fn describe(network: &Network, key: &Key) -> String {
    some_of(key.iter().map(|(&stream, &field)| field_name(network, stream, field)), FEW_NAMES)
}

pub(super) fn field_name(network: &Network, stream: u32, field: u32) -> String {
    let stream = &network.streams[stream as usize];
    format!("`{}.{}`", excerpt(&stream.name, 40), excerpt(&stream.fields[field as usize].name, 40))
}
