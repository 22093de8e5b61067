//! The C template spells out the contract's types, most of which its own engine never reads.

use std::process::Command;

use wit_parser::{Resolve, SizeAlign, Type, TypeDefKind};

use crate::support::{Output, Scratch, repository};

/// A C condition for each size, offset and tag of the contract's types.
fn layout_conditions() -> Vec<String> {
    let mut resolve = Resolve::default();
    resolve.push_path(repository("wit/0.2.0")).unwrap();
    let mut sizes = SizeAlign::default();
    sizes.fill(&resolve);

    let mut conditions = Vec::new();
    for (id, definition) in &resolve.types {
        let Some(name) = &definition.name else { continue };
        let size = sizes.size(&Type::Id(id)).size_wasm32();
        let has_its_size = format!("sizeof(struct {name}) == {size}");
        match &definition.kind {
            TypeDefKind::Record(record) => {
                let offsets = sizes.field_offsets(record.fields.iter().map(|field| &field.ty));
                conditions.push(has_its_size);
                conditions.extend(record.fields.iter().zip(offsets).map(|(field, (offset, _))| {
                    format!("offsetof(struct {name}, {}) == {}", field.name, offset.size_wasm32())
                }));
            }
            TypeDefKind::Variant(variant) => {
                conditions.push(has_its_size);
                conditions.extend(tags(name, variant.cases.iter().map(|case| &case.name)));
            }
            TypeDefKind::Enum(cases) => {
                conditions.extend(tags(name, cases.cases.iter().map(|case| &case.name)));
            }
            _ => {}
        }
    }
    conditions.iter().map(|condition| condition.replace('-', "_")).collect()
}

fn tags<'a>(name: &str, cases: impl Iterator<Item = &'a String>) -> Vec<String> {
    let prefix = match name {
        "value-type" => "type",
        "unary-operator" | "binary-operator" => "op",
        "after-match" => "after",
        name => name,
    };
    cases
        .enumerate()
        .map(|(tag, case)| format!("{prefix}_{case} == {tag}").to_uppercase())
        .collect()
}

#[test]
#[ignore = "needs clang-19; .ci/run.d/templates installs it and runs this"]
fn the_c_template_lays_out_every_type_as_the_contract_does() {
    let conditions = layout_conditions();
    assert!(conditions.iter().any(|condition| condition.starts_with("offsetof(struct pattern,")));
    let checks = conditions.iter().map(|each| format!("_Static_assert({each}, \"{each}\");\n"));
    let scratch = Scratch::new();
    scratch.write("layout.c", checks.collect::<String>());
    let mut clang = Command::new("clang-19");
    clang.args(["--target=wasm32-wasi", "-fsyntax-only", "-include"]);
    clang.arg(repository("templates/c/src/contract.h")).arg(scratch.path("layout.c"));
    Output::of(&mut clang).exits(0);
}
