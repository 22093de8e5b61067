//! What authors of engines are given. `.ci/run.d/templates` builds and runs the projects.

mod c_header;
mod examples;

use std::fs;
use std::process::Command;

use crate::markdown::check_links;
use crate::support::{Output, Scratch, files_below, in_repository};

#[test]
fn each_project_has_the_contract_a_manual_and_the_name_of_its_folder() {
    let scratch = Scratch::new();
    for (lang, source) in [("rust", "src/lib.rs"), ("python", "app.py"), ("c", "src/engine.c")] {
        let folder = format!("{lang}/swift");
        scratch.run(&["new-engine", &folder, "--lang", lang]).exits(0).says("conform swift.wasm");
        let read = |name: &str| scratch.read(&format!("{folder}/{name}"));
        for file in ["wit/0.2.0/engine.wit", "wit/0.2.0/queries.wit"] {
            assert_eq!(read(file), in_repository(file));
        }
        assert!(read(source).contains("\"swift\""));
        assert!(read("README.md").starts_with("# swift\n") && read("README.md").contains(source));
        assert!(read(".gitignore").contains("*.wasm"));
    }
}

#[test]
fn a_project_s_pages_link_only_to_what_the_project_holds() {
    let scratch = Scratch::new();
    for (lang, own_page) in [("rust", "docs/sandbox.md"), ("java", "docs/native.md")] {
        scratch.run(&["new-engine", lang, "--lang", lang]).exits(0);
        let files = files_below(&scratch.path(lang));
        assert!(files.contains_key(own_page));
        let pages = files.keys().filter(|name| name.ends_with(".md"));
        let links: usize = pages.map(|name| check_links(&scratch.path(lang).join(name))).sum();
        assert!(links >= 20, "only {links} links were kept");
        let queries = scratch.read(&format!("{lang}/docs/queries.md"));
        assert!(queries.contains("tolerance (see cepbench's `docs/verification.md`)"));
        assert_eq!(queries.lines().count(), in_repository("docs/queries.md").lines().count());
    }
}

#[test]
fn a_program_s_project_has_its_kit_and_its_entry() {
    let scratch = Scratch::new();
    for (lang, kit, original) in [
        ("java", "src/main/java/cepbench/kit/Program.java", "jvm-kit"),
        ("python", "cepbench_kit/program.py", "python-kit"),
    ] {
        let output = scratch.run(&["new-engine", lang, "--lang", lang, "--program"]).exits(0);
        output.says(&format!("conform exec:out/{lang}"));
        let read = |name: &str| scratch.read(&format!("{lang}/{name}"));
        assert_eq!(read(kit), in_repository(&format!("adapters/{original}/{kit}")));
        assert!(read("engine.toml").contains("command =") && read("README.md").contains(" kit"));
    }
    scratch.run(&["new-engine", "c", "--lang", "c", "--program"]).exits(2).says("`--lang java`");
    assert!(!scratch.path("c").exists());
}

#[test]
fn a_rust_project_has_the_sdk_with_the_dependencies_that_it_has_here() {
    let scratch = Scratch::new();
    scratch.run(&["new-engine", "mine"]).exits(0);
    let copy = |name: &str| scratch.read(&format!("mine/vendor/cepbench-sdk/{name}"));
    assert_eq!(copy("lib.rs"), in_repository("engines/sdk/lib.rs"));
    let manifests = [copy("Cargo.toml"), in_repository("engines/sdk-package/Cargo.toml")];
    let [copied, original] = manifests.map(|text| text.parse::<toml::Table>().unwrap());
    for key in ["dependencies", "features"] {
        assert_eq!(copied[key], original[key]);
    }
}

#[test]
fn a_folder_s_name_cannot_become_code() {
    let scratch = Scratch::new();
    for (folder, name) in [("-a \"b\" $(c)\x1b[2J", "a-b-c-2J"), ("引擎", "my-engine")] {
        let output = scratch.run(&["new-engine", "--", folder]).exits(0);
        assert!(!output.stderr.contains('\x1b'));
        assert!(scratch.read(&format!("{folder}/build.sh")).contains(&format!(" {name}.wasm\n")));
    }
}

#[test]
fn an_empty_folder_is_used_even_as_a_dot() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("here")).unwrap();
    let mut command = scratch.command(&["new-engine", "."]);
    Output::of(command.current_dir(scratch.path("here"))).exits(0).says("here.wasm");
}

#[test]
fn a_folder_with_anything_in_it_and_a_file_are_refused_and_left_alone() {
    let scratch = Scratch::new();
    scratch.write("taken/.hidden", "kept").write("file", "kept");
    scratch.run(&["new-engine", "taken"]).exits(2).says("taken is not empty");
    scratch.run(&["new-engine", "file"]).exits(2).says("cannot use file");
    scratch.run(&["new-engine", "new", "--lang", "go"]).exits(2).says("rust, python, c, java");
    assert_eq!(fs::read_dir(scratch.path("taken")).unwrap().count(), 1);
    assert_eq!(scratch.read("file"), "kept");
    assert!(!scratch.path("new").exists());
}

#[test]
fn a_build_without_its_tools_says_how_to_get_them() {
    let scratch = Scratch::new();
    for (lang, remedy) in
        [("rust", "rustup target add"), ("python", "python3-venv"), ("c", "WASI_SDK_PATH")]
    {
        scratch.run(&["new-engine", lang, "--lang", lang]).exits(0);
        let mut build = Command::new(scratch.path(&format!("{lang}/build.sh")));
        build.env_clear().env("HOME", scratch.path("home")).env("PATH", scratch.path("no-tools"));
        Output::of(&mut build).exits(1).says("error: this needs").says(remedy);
    }
}
