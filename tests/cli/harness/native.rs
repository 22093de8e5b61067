use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{cepbench, ticks};
use crate::support::{BINARY, Output, Scratch, Summary};

/// A folder whose `program` is a shell script, in which `$ENGINE` is the example engine.
pub(super) fn with_program(script: &str) -> Scratch {
    let engine = Path::new(BINARY).with_file_name("examples").join("native_engine");
    assert!(
        engine.exists(),
        "build it with `cargo build --release --examples`, as a whole `cargo test` does"
    );
    let scratch = ticks();
    scratch.write(
        "w.toml",
        scratch.read("w.toml").replace(" WHERE n >= {{ least }} AND n < {{ events }}", ""),
    );
    // A copy, since a file that another test's child inherited for writing cannot be executed.
    scratch.write("script", format!("#!/bin/sh\nENGINE='{}'\n{script}\n", engine.display()));
    assert!(
        std::process::Command::new("cp")
            .args([scratch.path("script"), scratch.path("program")])
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(scratch.path("program"), Permissions::from_mode(0o755)).unwrap();
    scratch
}

#[test]
fn a_program_is_verified_and_marked_and_only_the_command_line_starts_it() {
    let scratch = with_program("touch started; exec \"$ENGINE\"");
    let output =
        cepbench(&scratch, "run w.toml -e reference -e exec:program --runs 1 --out set").exits(0);
    output.prints("program (not sandboxed)");
    let summary = Summary::of(&scratch, "set");
    assert_eq!(
        (summary.status("(not sandboxed)"), summary.value("(not sandboxed)", "results")),
        ("ok", 1000.0)
    );
    assert!(
        summary.value("(not sandboxed)", "response_p99") > 0.0
            && summary.value("(not sandboxed)", "memory_peak") > 0.0
    );
    assert!(summary.find("(not sandboxed)", "fuel_per_event").is_none());
    assert!(scratch.read("set/runs/s0-e1-r0.json").contains(r#""other_load_cores":null"#));
    assert!(scratch.read("set/report.html").contains("program (not sandboxed)"));
    assert_eq!(fs::read_dir(scratch.path("set/engines")).unwrap().count(), 1);

    fs::remove_file(scratch.path("started")).unwrap();
    cepbench(&scratch, "reproduce set --out again").exits(0).says("is left out");
    cepbench(&scratch, "run w.toml -e ./program").exits(2).says("not WebAssembly");
    assert!(!scratch.path("started").exists());
    cepbench(&scratch, "reproduce set -e exec:program --out with").exits(0);
    assert_eq!(Summary::of(&scratch, "with").status("(not sandboxed)"), "ok");
}

#[test]
fn a_program_that_misbehaves_gets_a_status_and_a_reason() {
    for (script, status, reason) in [
        ("echo no JVM here >&2; exit 1", "crashed", "it last logged: no JVM here"),
        ("echo Starting up...; exec \"$ENGINE\"", "crashed", "text belongs on standard error"),
        ("exec sleep 600", "timeout", "did not return from `describe`"),
    ] {
        let scratch = with_program(script);
        cepbench(&scratch, "run w.toml -e exec:program --timeout 3s --out set")
            .exits(1)
            .prints(reason);
        assert_eq!(Summary::of(&scratch, "set").status("(not sandboxed)"), status);
    }
}

#[test]
fn a_program_of_another_version_or_of_none_is_refused() {
    for (reply, shown) in [(r#"{"contract":"0.9.0"}"#, r#""0.9.0""#), (r#"{"name":"old"}"#, "null")]
    {
        let scratch = with_program("head -c 39 > offer; cat reply; exec sleep 600");
        let header = [0, reply.len() as u32].map(u32::to_le_bytes);
        scratch.write("reply", [header.as_flattened(), reply.as_bytes()].concat());
        cepbench(&scratch, "run w.toml -e exec:program")
            .exits(2)
            .says(&format!("program gives {shown} as its `contract`"))
            .says(r#"speaks only "0.2.0" and "0.1.0""#);
        assert_eq!(
            scratch.read("offer"),
            "\x01\0\0\0\x1f\0\0\0{\"contracts\":[\"0.2.0\",\"0.1.0\"]}"
        );
    }
}

#[test]
fn a_crashed_programs_last_line_is_stored_without_its_folders() {
    let scratch = with_program("echo \"$0: no /opt/alice/jdk/java in $PWD\" >&2; exit 1");
    cepbench(&scratch, "run w.toml -e exec:program --out set")
        .exits(1)
        .prints("program: no …/java in …/");
    let own_folder = scratch.path("").file_name().unwrap().display().to_string();
    for file in ["manifest.json", "runs/s0-e0-r0.json", "report.html"] {
        let stored = scratch.read(&format!("set/{file}"));
        assert!(!stored.contains("alice") && !stored.contains(&own_folder), "{file}");
    }
}

#[test]
fn a_program_that_is_replaced_during_a_run_gets_no_figures() {
    // The first start is the one that only asks it to describe itself.
    let scratch = with_program(
        "[ -e started ] && echo '# changed' >> program; touch started; exec \"$ENGINE\"",
    );
    cepbench(&scratch, "run w.toml -e exec:program --out set")
        .exits(2)
        .says("changed while in use");
    assert!(!scratch.path("set/runs/s0-e0-r0.json").exists());
}

/// Starts a child, and an orphan in a session of its own. Each writes down its id.
const LEAVES_THINGS: &str = "sleep 600 & echo $! > child; (setsid sleep 600 & echo $! > orphan)
    touch $TMPDIR/file; echo $TMPDIR > temporary";

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let end = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < end, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn has_left_nothing(scratch: &Scratch) -> bool {
    let is_running = |name: &str| {
        let id: u32 = scratch.read(name).trim().parse().expect("the process was started");
        fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    };
    let has_folder = Path::new(scratch.read("temporary").trim()).exists();
    !is_running("child") && !is_running("orphan") && !has_folder
}

#[test]
#[cfg(target_os = "linux")]
fn a_programs_children_and_temporary_files_do_not_outlive_it() {
    let scratch = with_program(&format!("{LEAVES_THINGS}; exec \"$ENGINE\""));
    cepbench(&scratch, "results w.toml -e exec:program").exits(0).prints("[999,999.5]");
    assert!(has_left_nothing(&scratch));
}

#[test]
#[cfg(target_os = "linux")]
fn nor_do_they_outlive_an_interrupt() {
    for signal in [Signal::INT, Signal::TERM] {
        let scratch = with_program(&format!("{LEAVES_THINGS}; touch ready; exec sleep 600"));
        // A terminal sends its signals to a whole process group.
        let mut command = scratch.command(&["results", "w.toml", "-e", "exec:program"]);
        let mut process = command.process_group(0).spawn().unwrap();
        wait_until("the program started", || scratch.path("ready").exists());
        assert!(!has_left_nothing(&scratch));
        kill_process_group(Pid::from_child(&process), signal).unwrap();
        process.wait().unwrap();
        wait_until("all of the program was gone", || has_left_nothing(&scratch));
    }
}

#[test]
fn a_temporary_folder_that_cannot_be_written_is_named() {
    let scratch = with_program("exec \"$ENGINE\"");
    let mut command = scratch.command(&["run", "w.toml", "-e", "exec:program"]);
    Output::of(command.env("TMPDIR", "nowhere")).exits(2).says("in nowhere").says("TMPDIR");
}
