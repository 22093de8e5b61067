//! The screen and keys of `run --live`.

use std::collections::VecDeque;
use std::io::{IsTerminal, Stderr, stderr};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::crossterm::{execute, terminal};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, LineGauge, Paragraph, Row, Sparkline, Table};
use ratatui::{Frame, Terminal};

use crate::analysis::Unit;
use crate::campaign::Step;
use crate::drive::{Recent, Snapshot};
use crate::format::Command;
use crate::report::amount;
use crate::text::printable;
use crate::worker::Monitor;

const KEYS: &str =
    "p pause  r resume  s stop  1-9 rate x1..x9  h x0.5  t x0.1  n next phase  q quit";
const MOST_HISTORY: usize = 400;

/// The user left the dashboard before the result set was finished.
#[derive(Debug, thiserror::Error)]
#[error("the run was quit")]
pub(crate) struct Quit;

pub(crate) struct Dashboard(Mutex<(Terminal<CrosstermBackend<Stderr>>, View)>);

#[derive(Default)]
struct View {
    what: String,
    share_done: f64,
    /// Of the paced run under way.
    snapshot: Option<Snapshot>,
    events_per_second: VecDeque<u64>,
    first_row: usize,
}

impl Dashboard {
    pub fn check_terminal() -> Result<()> {
        ensure!(stderr().is_terminal(), "--live needs a terminal; leave it out in scripts");
        Ok(())
    }

    pub fn open() -> Result<Dashboard> {
        let screen = Terminal::new(CrosstermBackend::new(stderr()))?;
        terminal::enable_raw_mode()?;
        let dashboard = Dashboard(Mutex::new((screen, View::default())));
        execute!(stderr(), terminal::EnterAlternateScreen)?;
        Ok(dashboard)
    }

    pub fn show(&self, step: Step) {
        let view = &mut self.state().1;
        let what = printable(&step.what);
        if what != view.what {
            *view = View { what, share_done: view.share_done, ..View::default() };
        }
        view.share_done = step.share_done.unwrap_or(view.share_done);
    }

    fn state(&self) -> MutexGuard<'_, (Terminal<CrosstermBackend<Stderr>>, View)> {
        self.0.lock().expect("only one thread draws")
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = execute!(stderr(), terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

impl Monitor for Dashboard {
    fn exchange(&self, snapshot: Option<Snapshot>) -> Result<Vec<Command>> {
        let (screen, view) = &mut *self.state();
        if let Some(snapshot) = snapshot {
            view.events_per_second.push_back(per_second(snapshot.new_events, &snapshot) as u64);
            view.events_per_second
                .drain(..view.events_per_second.len().saturating_sub(MOST_HISTORY));
            view.snapshot = Some(snapshot);
        }
        let mut commands = Vec::new();
        while event::poll(Duration::ZERO)? {
            if let Event::Key(key) = event::read()? {
                commands.extend(view.press(key)?);
            }
        }
        screen.draw(|frame| view.draw(frame))?;
        Ok(commands)
    }
}

impl View {
    fn press(&mut self, key: KeyEvent) -> Result<Option<Command>> {
        Ok(match key.code {
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => bail!(Quit),
            KeyCode::Char('q') => bail!(Quit),
            KeyCode::Char('p') => Some(Command::Pause),
            KeyCode::Char('r') => Some(Command::Resume),
            KeyCode::Char('s') => Some(Command::Stop),
            KeyCode::Char('n') => Some(Command::NextPhase),
            KeyCode::Char('h') => Some(Command::Rate(0.5)),
            KeyCode::Char('t') => Some(Command::Rate(0.1)),
            KeyCode::Char(digit @ '1'..='9') => {
                digit.to_digit(10).map(|factor| Command::Rate(factor.into()))
            }
            KeyCode::Up | KeyCode::Down => {
                let rows = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.by_query.len());
                let step = if key.code == KeyCode::Up { -1 } else { 1 };
                self.first_row =
                    self.first_row.saturating_add_signed(step).min(rows.saturating_sub(1));
                None
            }
            _ => None,
        })
    }

    fn draw(&self, frame: &mut Frame) {
        let heights = [1, 1]
            .map(Constraint::Length)
            .into_iter()
            .chain([Constraint::Fill(1), Constraint::Length(1)]);
        let [title, gauge, body, keys] = Layout::vertical(heights).areas(frame.area());
        frame.render_widget(Line::from(self.what.as_str()).bold(), title);
        frame.render_widget(LineGauge::default().ratio(self.share_done.clamp(0.0, 1.0)), gauge);
        frame.render_widget(Line::from(KEYS).dim(), keys);
        match &self.snapshot {
            Some(snapshot) => self.draw_run(frame, body, snapshot),
            None => frame.render_widget(
                "Figures appear, and the keys steer, once a paced run is under way.",
                body,
            ),
        }
    }

    fn draw_run(&self, frame: &mut Frame, area: Rect, now: &Snapshot) {
        let heights = [Constraint::Length(3), Constraint::Length(5), Constraint::Fill(1)];
        let [state, history, queries] = Layout::vertical(heights).areas(area);
        let count = |number: u64| amount(number as f64, Unit::Count);
        let bytes = |number: u64| amount(number as f64, Unit::Bytes);
        let heap =
            now.heap.map(|heap| format!(", live heap {} (self-reported)", bytes(heap.live_bytes)));
        let lines = [
            format!(
                "{}  rate x{}  phase {}{}",
                if now.is_paused { "PAUSED" } else { "running" },
                now.rate_factor,
                printable(now.phase.as_deref().unwrap_or("-")),
                if now.is_steered { "  steered: will not be ranked" } else { "" }
            ),
            format!("{} of {} events", count(now.events), count(now.all_events)),
            format!("memory {}{}", bytes(now.memory_bytes), heap.unwrap_or_default()),
        ];
        frame.render_widget(Paragraph::new(lines.join("\n")), state);

        let rate = |count| amount(per_second(count, now), Unit::EventsPerSecond);
        let hidden =
            self.events_per_second.len().saturating_sub(history.width.saturating_sub(2).into());
        let block = Block::bordered().title(format!(" input: {} events/s ", rate(now.new_events)));
        frame.render_widget(
            Sparkline::default().data(self.events_per_second.range(hidden..)).block(block),
            history,
        );

        let row = |name: &str, recent: &Recent| {
            let latency = |ns: f64| {
                if recent.results == 0 { "-".to_string() } else { amount(ns, Unit::Nanoseconds) }
            };
            let mean = latency(recent.total_response_ns / recent.results as f64);
            Row::new([
                printable(name),
                rate(recent.results),
                mean,
                latency(recent.most_response_ns as f64),
            ])
        };
        let own = now.by_query.iter().skip(self.first_row).map(|(name, recent)| row(name, recent));
        let table = Table::new(
            [row("all queries", &now.overall).bold()].into_iter().chain(own),
            [Constraint::Fill(1); 4],
        );
        let header =
            Row::new(["query (arrows scroll)", "results/s", "response mean", "response max"])
                .underlined();
        frame.render_widget(table.header(header), queries);
    }
}

fn per_second(count: u64, snapshot: &Snapshot) -> f64 {
    count as f64 * 1e9 / snapshot.span_ns.max(1) as f64
}
