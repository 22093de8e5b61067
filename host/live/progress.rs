//! Progress on standard error: a bar on a terminal, and an occasional line in a log.

use std::cell::Cell;
use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::campaign::Step;
use crate::text::printable;

const STEPS: u64 = 1000;
const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub(crate) struct Progress {
    bar: ProgressBar,
    /// When the work whose share is known began.
    started: Cell<Option<Instant>>,
    last_line: Cell<Instant>,
}

impl Progress {
    pub fn start() -> Progress {
        let style = ProgressStyle::with_template("{spinner} [{bar:24}] {prefix}{wide_msg}");
        let bar = ProgressBar::new(STEPS)
            .with_style(style.expect("a valid template").progress_chars("=> "));
        Progress { bar, started: Cell::new(None), last_line: Cell::new(Instant::now()) }
    }

    /// Prints a line that stays.
    pub fn say(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }

    pub fn show(&self, step: Step) {
        let outlook = step.share_done.map_or(String::new(), |share| {
            self.bar.set_position((share * STEPS as f64) as u64);
            let started = self.started.get().unwrap_or_else(Instant::now);
            self.started.set(Some(started));
            let left =
                (share >= 0.01).then(|| started.elapsed().mul_f64((1.0 - share).max(0.0) / share));
            let left =
                left.map_or(String::new(), |left| format!(", {:#} left", HumanDuration(left)));
            format!("{:.0}%{left}  ", share * 100.0)
        });
        let what = printable(&step.what);
        if !stderr().is_terminal() && self.last_line.get().elapsed() >= BETWEEN_LINES {
            self.last_line.set(Instant::now());
            eprintln!("{outlook}{what}");
        }
        self.bar.set_prefix(outlook);
        self.bar.set_message(what);
        self.bar.tick();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
