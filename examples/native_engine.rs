//! The smallest engine that speaks the protocol of docs/native.md. It answers `SELECT * FROM S`.
//!
//!     cargo build --release --example native_engine
//!     cepbench run workload.toml -e exec:target/release/examples/native_engine

use std::io::{self, Read, Write};

use serde_json::{Value, json};

// The kinds of frame from the host.
const DESCRIBE: u32 = 1;
const OPEN: u32 = 2;
const ADD_QUERY: u32 = 3;
const START: u32 = 4;
const PUSH: u32 = 6;
const FINISH: u32 = 7;
const STATISTICS: u32 = 8;

// And to it.
const REPLY: u32 = 0;
const EMIT: u32 = 1;

fn main() -> io::Result<()> {
    let mut input = io::stdin().lock();
    let mut streams = Value::Null;
    // Each query's id, and the stream that it passes on.
    let mut queries: Vec<(u32, u32)> = Vec::new();
    let mut header = [0; 8];
    while input.read_exact(&mut header).is_ok() {
        let mut payload = vec![0; word(&header, 4) as usize];
        input.read_exact(&mut payload)?;
        let reply = match word(&header, 0) {
            DESCRIBE => json!({
                "contract": "0.2.0", "name": "pass-through", "version": "1",
                "summary": "Answers SELECT * FROM S", "options": [], "baseline": false,
            }),
            OPEN => {
                streams = serde_json::from_slice::<Value>(&payload)?["streams"].take();
                queries.clear();
                Value::Null
            }
            ADD_QUERY => match pass_through(&serde_json::from_slice(&payload)?, &streams) {
                Some(query) => {
                    queries.push(query);
                    Value::Null
                }
                None => json!("it answers only SELECT * FROM a raw stream"),
            },
            START | FINISH => Value::Null,
            PUSH => {
                answer(&payload, &queries)?;
                continue;
            }
            STATISTICS => json!({ "heap": null, "counters": [] }),
            // Only a query with a `stop` is removed, and those are declined.
            _ => continue,
        };
        send(REPLY, reply.to_string().as_bytes())?;
    }
    Ok(())
}

fn pass_through(query: &Value, streams: &Value) -> Option<(u32, u32)> {
    let [branch] = &query["body"]["Select"].as_array()?[..] else { return None };
    let stream = branch["source"]["Raw"].as_u64()?;
    let items = branch["items"].as_array()?.iter();
    let reads = items.map(|item| {
        query["nodes"][item.as_u64()? as usize]["operation"]["Current"]["Field"].as_u64()
    });
    let fields = streams[stream as usize]["fields"].as_array()?.len() as u64;
    let clauses = [&branch["filter"], &branch["throttle"], &query["start"], &query["stop"]];
    let is_plain = clauses.iter().all(|clause| clause.is_null());
    let is_whole = reads.eq((0..fields).map(Some)) && query["emit"] == true;
    (is_plain && is_whole).then_some((query["id"].as_u64()? as u32, stream as u32))
}

/// A table of results is the table of events with its ids twice: as triggers and as targets.
fn answer(batch: &[u8], queries: &[(u32, u32)]) -> io::Result<()> {
    let mut tables = &batch[24 + (word(batch, 16) as usize * 4).next_multiple_of(8)..];
    while !tables.is_empty() {
        let [stream, rows, columns, size] = [0, 4, 8, 12].map(|at| word(tables, at));
        let (times, rest) = tables[16..size as usize].split_at(rows as usize * 8);
        for &(id, _) in queries.iter().filter(|(_, read)| *read == stream) {
            let header = [id, rows, columns, size + rows * 8].map(u32::to_le_bytes);
            send(EMIT, &[header.as_flattened(), times, &rest[..times.len()], rest].concat())?;
        }
        tables = &tables[size as usize..];
    }
    Ok(())
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn send(kind: u32, payload: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all([kind, payload.len() as u32].map(u32::to_le_bytes).as_flattened())?;
    output.write_all(payload)?;
    output.flush()
}
