//! Engines that misbehave: each gets its status and reason, and harms nothing else.

mod answers;
mod bad_files;
mod contracts;
mod fuel;
mod garbage;
mod isolation;
mod limits;
pub mod puppet;
mod text;

use std::fs::File;

use crate::support::{Output, Scratch, Summary, repository};
use puppet::Puppet;

/// Three batches. The query has a result for each of the first four events, and is then removed.
const WORKLOAD: &str = r#"
batch_size = 2
stream.T = { x = "float", name = "string" }

[[source]]
csv = "t,x,name\n0,0.5,a\n1,1.5,b\n2,2.5,c\n3,3.5,d\n4,4.5,e\n5,5.5,f"
time = "t"
time_unit = "s"

[[query]]
name = "first"
text = "SELECT x, name, x > 0 FROM T"
stop = "4s"
"#;

const BRIEFLY: &[&str] = &["--runs=1", "--no-pace", "--no-fuel"];

/// One `run` of some suspects, and of `reference` after them.
struct Trial {
    scratch: Scratch,
    engines: Vec<String>,
}

/// What came of a trial.
struct Verdicts {
    output: Output,
    summary: Summary,
    /// Of the largest of its processes.
    peak_bytes: u64,
}

impl Trial {
    fn new() -> Trial {
        Trial::on(WORKLOAD)
    }

    fn on(workload: &str) -> Trial {
        let scratch = Scratch::new();
        scratch.write("workload.toml", workload);
        Trial { scratch, engines: Vec::new() }
    }

    fn puppet(&mut self, label: &str, puppet: Puppet) -> &mut Trial {
        self.scratch.write(&format!("{label}.wasm"), puppet.component());
        self.engines.push(format!("{label}.wasm"));
        self
    }

    /// Its label is `misfit:` and the options.
    fn misfit(&mut self, options: &str) -> &mut Trial {
        self.engines.push(misfit(options));
        self
    }

    /// Asserts that `reference` was measured, whatever the others did.
    #[track_caller]
    fn run(&self, exit_status: i32, args: &[&[&str]]) -> Verdicts {
        let mut command = self.scratch.command(&["run", "workload.toml", "--out=out"]);
        command.args(self.engines.iter().flat_map(|engine| ["-e", engine]));
        command.args(["-e", "reference"]).args(args.concat());
        let create = |name| File::create(self.scratch.path(name)).unwrap();
        let child = command.stdout(create("stdout")).stderr(create("stderr")).spawn().unwrap();
        let (status, peak_bytes) = wait(child);
        let (stdout, stderr) = (self.scratch.read("stdout"), self.scratch.read("stderr"));
        let output = Output { status, stdout, stderr }.exits(exit_status);

        let summary = Summary::of(&self.scratch, "out");
        assert_eq!(summary.status("reference"), "ok", "{}", output.stdout);
        assert!(summary.value("reference", "throughput") > 0.0);
        Verdicts { output, summary, peak_bytes }
    }
}

impl Verdicts {
    /// Asserts that the engine has the status and no throughput, and one line with the reason.
    #[track_caller]
    fn has(&self, label: &str, status: &str, reason: &str) -> &Verdicts {
        let stdout = &self.output.stdout;
        let rows = || self.summary.0.iter().filter(|row| row.engine == label);
        let throughput = rows().find(|row| row.metric == "throughput").expect(label);
        assert!(rows().all(|row| row.status == status), "{label} is not {status}:\n{stdout}");
        assert_eq!(throughput.value, None, "{label} has a throughput");
        let start = format!("  {label}: {status}: ");
        let lines: Vec<&str> = stdout.lines().filter(|line| line.starts_with(&start)).collect();
        assert!(
            matches!(lines[..], [line] if line.contains(reason)),
            "no {start:?} with {reason:?} in:\n{stdout}"
        );
        self
    }

    #[track_caller]
    fn stayed_small(&self) -> &Verdicts {
        let Output { stdout, stderr, .. } = &self.output;
        assert!(self.peak_bytes < 1 << 30, "a process held {} MiB", self.peak_bytes >> 20);
        let printed_bytes = stdout.len() + stderr.len();
        assert!(printed_bytes < 1 << 20, "it printed {printed_bytes} bytes");
        self
    }
}

fn misfit(options: &str) -> String {
    format!("{}:{options}", repository("tests/engines/prebuilt/misfit.wasm").display())
}

/// The exit status, and the peak memory of the child or of any process that it waited for.
fn wait(child: std::process::Child) -> (i32, u64) {
    let ended = wait4::Wait4::wait4(child).unwrap();
    let status =
        ended.status.code().unwrap_or_else(|| panic!("the host ended by {}", ended.status));
    (status, ended.rusage.maxrss)
}
