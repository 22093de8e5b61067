//! Small engines written in WAT, and the bytes for them to emit.

use std::collections::BTreeMap;
use std::fs;

use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use crate::support::repository;

/// The contract's functions, with their core types and the address of what they return.
const FUNCTIONS: [(&str, &str, Option<u32>); 7] = [
    ("describe", "", Some(0)),
    ("open", "(param i32 i32 i32 i32)", Some(ZEROS)),
    ("add-query", "(param i32)", Some(ZEROS)),
    ("remove-query", "(param i32)", None),
    ("push", "(param i32 i32)", None),
    ("finish", "", None),
    ("statistics", "", Some(ZEROS)),
];

/// Zeros are an empty description, an `ok` and an empty report. There are 20 MiB from here.
pub const ZEROS: u32 = 1 << 20;
const ARGUMENTS: u32 = 1 << 19;

/// An engine that accepts every query and does nothing, until it is given instructions.
#[derive(Default)]
pub struct Puppet {
    bodies: BTreeMap<&'static str, String>,
    data: Vec<u8>,
    imports: String,
    definitions: String,
    contract_edits: Vec<(&'static str, &'static str)>,
}

impl Puppet {
    /// Does this in the function of that name, or at `start`. It may call `$emit`, `$log` and
    /// `$recurse`, and has a table and the global `$count`.
    pub fn at(call: &'static str, instructions: &str) -> Puppet {
        Puppet::default().and_at(call, instructions)
    }

    pub fn and_at(mut self, call: &'static str, instructions: &str) -> Puppet {
        self.bodies.entry(call).or_default().push_str(instructions);
        self
    }

    /// Emits the bytes in the first such call.
    pub fn emitting(call: &'static str, bytes: &[u8]) -> Puppet {
        let mut puppet = Puppet::default();
        let list = puppet.list(bytes);
        puppet.and_at(call, &at_count(0, &format!("(call $emit {list})")))
    }

    /// Puts bytes in its memory, and gives their address.
    pub fn store(&mut self, bytes: &[u8]) -> u32 {
        let address = self.data.len().max(64).next_multiple_of(8);
        self.data.resize(address, 0);
        self.data.extend(bytes);
        address as u32
    }

    /// Stores bytes, and gives the two operands that pass them.
    pub fn list(&mut self, bytes: &[u8]) -> String {
        format!("(i32.const {}) (i32.const {})", self.store(bytes), bytes.len())
    }

    /// Makes a function return the record that these words spell.
    pub fn returning(mut self, call: &'static str, record: &[u32]) -> Puppet {
        let address = self.store(&words(record));
        self.and_at(call, &format!("(return (i32.const {address}))"))
    }

    /// Is built against a contract with this text replaced.
    pub fn for_contract_with(mut self, old: &'static str, new: &'static str) -> Puppet {
        self.contract_edits.push((old, new));
        self
    }

    pub fn for_first_contract(self) -> Puppet {
        self.for_contract_with("0.2.0", "0.1.0")
    }

    pub fn importing(mut self, import: &str) -> Puppet {
        self.imports.push_str(import);
        self
    }

    pub fn defining(mut self, fields: &str) -> Puppet {
        self.definitions.push_str(fields);
        self
    }

    pub fn module(&self) -> Vec<u8> {
        let body = |call| self.bodies.get(call).map_or("", String::as_str);
        let functions = FUNCTIONS.map(|(name, params, returned)| {
            let result = returned.map_or("", |_| "(result i32)");
            let value = returned.map(|address| format!("(i32.const {address})"));
            let (body, value) = (body(name), value.unwrap_or_default());
            format!(r#"(func (export "cepbench:engine/engine@0.2.0#{name}") {params} {result} {body} {value})"#)
        });
        let data: String = self.data.iter().map(|byte| format!("\\{byte:02x}")).collect();
        let (imports, start, functions) = (&self.imports, body("start"), functions.join("\n"));
        let definitions = &self.definitions;
        let text = format!(
            r#"(module {imports}
            (import "cepbench:engine/host@0.2.0" "emit" (func $emit (param i32 i32)))
            (import "cepbench:engine/host@0.2.0" "log" (func $log (param i32 i32)))
            (memory (export "memory") 336)
            (table 1 funcref)
            (data (i32.const 0) "{data}")
            (global $count (mut i32) (i32.const 0))
            (global $free (mut i32) (i32.const {ARGUMENTS}))
            (func (export "cabi_realloc") (param i32 i32 i32) (param $size i32) (result i32)
                (global.get $free)
                (global.set $free (i32.and (i32.const -8)
                    (i32.add (global.get $free) (i32.add (local.get $size) (i32.const 7))))))
            {definitions}
            (func $recurse (call $recurse))
            (func $start {start})
            (start $start)
            {functions})"#
        );
        wat::parse_str(self.edited(text)).unwrap()
    }

    pub fn component(&self) -> Vec<u8> {
        let folder = repository(&self.edited("wit/0.2.0".into()));
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        let queries = read("queries.wit").replacen("package ", "// ", 1);
        let mut resolve = Resolve::default();
        let contract = self.edited(read("engine.wit") + &queries);
        let package = resolve.push_str("engine.wit", &contract).unwrap();
        let world = resolve.select_world(&[package], Some("cep-engine")).unwrap();
        let mut module = self.module();
        embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
        ComponentEncoder::default().validate(true).module(&module).unwrap().encode().unwrap()
    }

    fn edited(&self, text: String) -> String {
        self.contract_edits.iter().fold(text, |text, (old, new)| text.replace(old, new))
    }
}

const COUNT_UP: &str = "(global.set $count (i32.add (global.get $count) (i32.const 1)))";

/// Counts its turns from 0, and does something in one of them.
pub fn at_count(turn: u32, instructions: &str) -> String {
    format!("(if (i32.eq (global.get $count) (i32.const {turn})) (then {instructions})) {COUNT_UP}")
}

pub fn repeat(times: u32, instructions: &str) -> String {
    format!(
        "(loop {instructions} {COUNT_UP} (br_if 0 (i32.lt_u (global.get $count) (i32.const {times}))))"
    )
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A table of results of query 0. A stamp is a time, a trigger and a target.
pub fn table(stamps: &[[u64; 3]], columns: &[Vec<u8>]) -> Vec<u8> {
    let lines = (0..3).flat_map(|part| stamps.iter().flat_map(move |s| s[part].to_le_bytes()));
    let body: Vec<u8> = lines.chain(columns.concat()).collect();
    let header = [0, stamps.len(), columns.len(), 16 + body.len()].map(|count| count as u32);
    [words(&header), body].concat()
}

pub fn floats(values: &[f64]) -> Vec<u8> {
    column(1, &[&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()])
}

pub fn texts(offsets: &[u32], bytes: &[u8]) -> Vec<u8> {
    column(2, &[&words(offsets), bytes])
}

pub fn bools(values: &[u8]) -> Vec<u8> {
    column(3, &[values])
}

pub fn column(type_number: u32, lines: &[&[u8]]) -> Vec<u8> {
    let mut bytes = words(&[type_number, 0]);
    for line in lines {
        bytes.extend(*line);
        bytes.resize(bytes.len().next_multiple_of(8), 0);
    }
    bytes
}
