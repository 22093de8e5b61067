//! Files that are no engine get a message that says why, and exit status 2.

use super::Trial;
use super::puppet::Puppet;

#[track_caller]
fn assert_refused(file: &[u8], because: &[&str]) {
    let scratch = Trial::new().scratch;
    scratch.write("bad.wasm", file);
    for command in [&["run", "--out=out"][..], &["results"]] {
        let output = scratch.run(&[command, &["workload.toml", "-e", "bad.wasm"]].concat());
        let output = because.iter().fold(output.exits(2), |output, part| output.says(part));
        let output = output.says("bad.wasm is not a cepbench engine");
        assert_eq!((&*output.stdout, output.stderr.lines().count()), ("", 1), "{}", output.stderr);
    }
    assert!(!scratch.path("out").exists());
}

fn built_for(old: &'static str, new: &'static str) -> Vec<u8> {
    Puppet::default().for_contract_with(old, new).component()
}

#[test]
fn a_file_that_is_not_wasm_is_refused() {
    for file in [&b""[..], b"\0asm", b"(component)", b"\x7fELF\x02\x01\x01\0\0\0\0\0"] {
        assert_refused(file, &["it is not WebAssembly"]);
    }
}

#[test]
fn a_core_module_is_refused() {
    assert_refused(&Puppet::default().module(), &["a core module, not a component"]);
}

#[test]
fn a_truncated_component_is_refused() {
    let whole = Puppet::default().component();
    for length in [9, whole.len() / 2, whole.len() - 1] {
        assert_refused(&whole[..length], &["an invalid component", "build it again"]);
    }
}

#[test]
fn a_proposal_that_is_off_is_named() {
    for (proposal, field) in [
        ("threads", "(memory 1 1 shared)"),
        ("legacy-exceptions", "(func try catch_all end)"),
        ("custom-page-sizes", "(memory 1 (pagesize 1))"),
    ] {
        let component = wat::parse_str(format!("(component (core module {field}))")).unwrap();
        assert_refused(&component, &[&format!("proposal `{proposal}`, which is off")]);
    }
}

#[test]
fn a_missing_export_is_named() {
    let missing = "missing the export `cepbench:engine/engine@0.2.0`";
    assert_refused(&wat::parse_str("(component)").unwrap(), &[missing, "it exports nothing"]);
    assert_refused(&built_for("@0.2.0", "@0.9.0"), &[missing, "cepbench:engine/engine@0.9.0"]);
    assert_refused(&built_for("finish: func();", ""), &["missing the export `finish`"]);
}

#[test]
fn an_export_with_the_wrong_signature_is_named() {
    assert_refused(&built_for("func(id: u32)", "func(id: s32)"), &["`remove-query`", "type"]);
    assert_refused(&built_for("baseline: bool", "baseline: u8"), &["`describe`", "type"]);
}

#[test]
fn an_unknown_or_mistyped_import_is_named() {
    let caller = Puppet::default()
        .for_contract_with("import host;", "import host; import phone-home: func();")
        .importing(r#"(import "$root" "phone-home" (func))"#);
    assert_refused(&caller.component(), &["unknown import", "`phone-home`"]);
    let mistyped = built_for("message: string", "message: list<u8>");
    assert_refused(&mistyped, &["import", "`log` has the wrong type"]);
}

#[test]
fn a_bad_file_in_the_engines_folder_is_listed_with_its_fault_beside_the_good_ones() {
    let mut trial = Trial::new();
    trial.puppet("engines/good", Puppet::default()).scratch.write("engines/bad.wasm", "text");
    let listing = trial.scratch.run(&["list"]).exits(0);
    listing.prints("it is not WebAssembly").prints("engines/good.wasm");
}
