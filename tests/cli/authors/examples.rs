//! The worked examples in the contract and in docs/native.md are what the host sends and accepts.

use serde_json::{Value, json};

use crate::markdown::blocks;
use crate::sandbox::puppet::{Puppet, words};
use crate::support::{Scratch, in_repository};

const WORKLOAD: &str = r#"
max_delay = "2ns"
stream.Price = { value = "float" }
stream.Order = { item = "string", count = "int" }

[[source]]
csv = "stream,t,value,item,count\nOrder,5,,tea,2\nPrice,7,1.5,,\nOrder,6,,jam,"
stream_column = "stream"
time = "t"
time_unit = "ns"

[[query]]
name = "several"
text = "SELECT item, count > 1 FROM Order"
"#;

/// The bytes of each block of engine.wit that has lines such as `/// 00 01 | comment`.
fn byte_examples() -> Vec<Vec<u8>> {
    let bytes_of = |block: &str| -> Option<Vec<u8>> {
        let lines = block.lines().filter_map(|line| line.split_once("///")?.1.split_once('|'));
        let digits: String = lines.flat_map(|(bytes, _)| bytes.split_whitespace()).collect();
        hex::decode(digits).ok().filter(|bytes| !bytes.is_empty())
    };
    let contract = in_repository("wit/0.2.0/engine.wit");
    let examples = blocks(&contract).filter(|block| block.info == "text");
    examples.filter_map(|block| bytes_of(block.text)).collect()
}

#[test]
fn an_engine_is_given_the_contract_s_batch_and_is_right_to_emit_its_results() {
    let [batch, results] = &byte_examples()[..] else { panic!("two examples are due") };
    let mut puppet = Puppet::emitting("finish", results);
    let trap_unless =
        |found: &str, due: &str| format!("(if (i64.ne {found} {due}) (then unreachable))");
    let length = format!("(i64.const {})", batch.len());
    puppet = puppet.and_at("push", &trap_unless("(i64.extend_i32_u (local.get 1))", &length));
    for (place, word) in batch.as_chunks().0.iter().enumerate() {
        let found = format!("(i64.load offset={} (local.get 0))", 8 * place);
        let due = format!("(i64.const {})", i64::from_le_bytes(*word));
        puppet = puppet.and_at("push", &trap_unless(&found, &due));
    }

    let scratch = Scratch::new();
    scratch.write("w.toml", WORKLOAD).write("example.wasm", puppet.component());
    let oracle = scratch.run(&["results", "w.toml"]).exits(0).prints(r#"["jam",null]"#).stdout;
    assert_eq!(scratch.run(&["results", "w.toml", "-e=example.wasm"]).exits(0).stdout, oracle);
}

/// The payloads of `open` and `add-query` for a program that speaks a version and declines.
fn frames_for(contract: &str) -> [Value; 2] {
    let description = json!({
        "contract": contract, "name": "", "version": "", "summary": "", "options": [],
        "baseline": false,
    });
    let replies = [description, Value::Null, json!("no")].map(|reply| {
        let text = reply.to_string();
        [&words(&[0, text.len() as u32]), text.as_bytes()].concat()
    });
    let scratch = Scratch::new();
    // It reads each frame before it replies, and keeps the last one of each number.
    let script = r#"for n in 0 1 2; do
        set -- $(dd bs=1 count=8 2> /dev/null | od -An -tu4)
        [ $# = 2 ] || exit
        dd bs=1 count="$2" of="request$n" 2> /dev/null
        cat "reply$n"
    done; exec cat > /dev/null"#;
    scratch.write("w.toml", WORKLOAD).write("program.sh", script);
    for (number, reply) in replies.iter().enumerate() {
        scratch.write(&format!("reply{number}"), reply);
    }
    scratch.run(&["results", "w.toml", "-e", "exec:sh program.sh"]).says("declined `several`");
    ["request1", "request2"].map(|file| serde_json::from_str(&scratch.read(file)).unwrap())
}

/// The JSON is derived from wasmtime's bindings, so an upgrade could change it unnoticed.
#[test]
fn a_program_is_given_streams_and_queries_as_the_manual_shows_them() {
    let manual = in_repository("docs/native.md");
    let examples = blocks(&manual).filter(|block| block.info == "json");
    let shown: Vec<Value> =
        examples.map(|block| serde_json::from_str(block.text).unwrap()).collect();
    let [mut open, mut query] = frames_for("0.2.0");
    assert_eq!(shown, [open.clone(), query.clone()]);

    open.as_object_mut().unwrap().retain(|key, _| key == "streams" || key == "options");
    query.as_object_mut().unwrap().remove("own_text");
    query["body"]["Select"][0].as_object_mut().unwrap().remove("throttle");
    assert_eq!(frames_for("0.1.0"), [open, query]);
}
