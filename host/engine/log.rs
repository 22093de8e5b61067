//! An engine's log: the contract's `log`, and WASI's standard output and error.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll};

use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use crate::text::printable;

const MOST_LINES_SHOWN: u64 = 200;
const MOST_LINE_BYTES: usize = 500;

/// Shows the first lines and remembers the last, in bounded memory however much is written.
#[derive(Clone, Default)]
pub(super) struct Log(Arc<Mutex<Lines>>);

#[derive(Default)]
struct Lines {
    count: u64,
    unfinished: Vec<u8>,
    last: Vec<u8>,
}

impl Log {
    pub fn message(&self, text: &[u8]) {
        let mut lines = self.lines();
        lines.end_line();
        lines.extend(text);
        lines.end_line();
    }

    /// A clause with what the engine said last, which explains a crash better than the crash does.
    pub fn last_words(&self) -> String {
        let mut lines = self.lines();
        lines.end_line();
        let last = String::from_utf8_lossy(&lines.last).replace('\n', " ");
        if last.is_empty() { last } else { format!("; it last logged: {last}") }
    }

    fn append(&self, bytes: &[u8]) {
        let mut lines = self.lines();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            lines.extend(piece);
            if piece.ends_with(b"\n") {
                lines.end_line();
            }
        }
    }

    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().expect("nothing panics while logging")
    }
}

impl Lines {
    fn extend(&mut self, bytes: &[u8]) {
        let room = MOST_LINE_BYTES - self.unfinished.len();
        self.unfinished.extend(&bytes[..bytes.len().min(room)]);
    }

    fn end_line(&mut self) {
        let line = self.unfinished.trim_ascii_end();
        if !line.is_empty() {
            self.count += 1;
            if self.count <= MOST_LINES_SHOWN {
                tracing::info!("engine: {}", printable(&String::from_utf8_lossy(line)));
            } else if self.count == MOST_LINES_SHOWN + 1 {
                tracing::info!("the rest of the engine's log is left out");
            }
            // Rust's standard library follows a panic's message with this hint.
            if !line.starts_with(b"note: run with `RUST_BACKTRACE") {
                line.clone_into(&mut self.last);
            }
        }
        self.unfinished.clear();
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl IsTerminal for Log {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Log {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }
}

impl OutputStream for Log {
    fn write(&mut self, bytes: bytes::Bytes) -> StreamResult<()> {
        self.append(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(1 << 16)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Log {
    async fn ready(&mut self) {}
}

impl AsyncWrite for Log {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.append(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
