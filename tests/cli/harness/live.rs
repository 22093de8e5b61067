//! The dashboard, driven through a tmux server of the test's own.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::{BINARY, Scratch, Summary, cache_dir};

const WORKLOAD: &str = r#"
batch_size = 10
[stream.Tick]
n = "int"
[[source]]
stream = "Tick"
fields = { n = { uniform = [0, 9] } }
phase = [{ name = "calm", duration = "5m", rate = 100 }, { name = "rush", duration = "5m", rate = 200 }]
[[query]]
name = "small"
text = "SELECT * FROM Tick WHERE n < 5"
"#;

struct Tmux(Scratch);

impl Tmux {
    fn start() -> Tmux {
        let tmux = Tmux(Scratch::new());
        tmux.0.write("w.toml", WORKLOAD);
        let script = "\"$0\" run w.toml -e reference --runs 1 --no-fuel --live --out set; echo \"exit $?\"; sleep 600";
        tmux.call(&["new-session", "-d", "-x", "150", "-y", "40", "sh", "-c", script, BINARY]);
        tmux
    }

    fn call(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("tmux");
        command.arg("-S").arg(self.0.path("socket")).args(arguments).current_dir(self.0.path(""));
        String::from_utf8(command.env("CEPBENCH_CACHE", cache_dir()).output().unwrap().stdout)
            .unwrap()
    }

    /// Presses a key, if any, and returns the screen once it shows the text.
    #[track_caller]
    fn expect(&self, key: &str, text: &str) -> String {
        self.call(&["send-keys", key]);
        let end = Instant::now() + Duration::from_secs(120);
        loop {
            let screen = self.call(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return screen;
            }
            assert!(Instant::now() < end, "no {text:?} in:\n{screen}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.call(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux; .ci/full runs it"]
fn a_steered_run_is_verified_marked_and_not_ranked() {
    let tmux = Tmux::start();
    let screen = tmux.expect("", "running  rate x1  phase calm");
    assert!(
        screen.contains("small") && screen.contains("memory") && !screen.contains("steered"),
        "{screen}"
    );
    tmux.expect("p", "PAUSED");
    tmux.expect("", "input: 0 events/s");
    tmux.expect("r", "running");
    tmux.expect("4", "rate x4");
    tmux.expect("2", "rate x2");
    tmux.expect("n", "phase rush  steered: will not be ranked");
    let screen = tmux.expect("s", "exit 0");
    assert!(screen.contains("steered by hand, so not ranked; its answer was right"), "{screen}");
    assert_eq!(Summary::of(&tmux.0, "set").status("reference"), "unverified");
}

#[test]
#[ignore = "needs tmux; .ci/full runs it"]
fn quitting_leaves_a_set_to_resume() {
    let tmux = Tmux::start();
    tmux.expect("", "phase calm");
    assert!(tmux.expect("q", "exit 0").contains("--resume"));
    assert!(tmux.0.path("set/manifest.json").exists() && !tmux.0.path("set/SHA256SUMS").exists());
}
