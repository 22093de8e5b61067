//! A scratch folder to run the binary in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::summary::{self, Row};

pub const BINARY: &str = env!("CARGO_BIN_EXE_cepbench");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of a file in the repository.
pub fn in_repository(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The files in a folder and its subfolders, by their paths below it. A missing folder has none.
pub fn files_below(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        if path.is_dir() {
            let inner = files_below(&path).into_iter();
            files.extend(inner.map(|(rest, bytes)| (format!("{name}/{rest}"), bytes)));
        } else {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

/// One cache for all tests, so that each engine is compiled once and the user's is left alone.
pub fn cache_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

pub struct Scratch(TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Scratch {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.0.path()).env("CEPBENCH_CACHE", cache_dir());
        // Repeating the passes of tiny inputs would take most of the tests' time.
        command.env("CEPBENCH_LEAST_TIME", "0s");
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        Output::of(&mut self.command(args))
    }

    /// Runs a command line after some shell commands that limit it.
    pub fn run_limited(&self, limits: &str, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; \"$0\" {line}; exit $?"), BINARY]);
        Output::of(shell.current_dir(self.path("")).env("CEPBENCH_CACHE", cache_dir()))
    }
}

pub struct Summary(pub Vec<Row>);

impl Summary {
    pub fn of(scratch: &Scratch, folder: &str) -> Summary {
        Summary(summary::rows(&scratch.path(folder)).unwrap())
    }

    /// The first row for the metric of an engine whose label ends so.
    pub fn find(&self, engine: &str, metric: &str) -> Option<&Row> {
        self.0.iter().find(|row| row.engine.ends_with(engine) && row.metric == metric)
    }

    #[track_caller]
    pub fn value(&self, engine: &str, metric: &str) -> f64 {
        let value = self.find(engine, metric).and_then(|row| row.value);
        value.unwrap_or_else(|| panic!("no {metric} for {engine} in {:#?}", self.0))
    }

    #[track_caller]
    pub fn status(&self, engine: &str) -> &str {
        &self.find(engine, "throughput").unwrap().status
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Output {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let status = output.status.code().unwrap_or_else(|| panic!("killed: {stderr}"));
        Output { status, stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Output {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output holds the text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Output {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error holds the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Output {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }
}
