use std::hint::black_box;
use std::mem::forget;
use std::str::FromStr;

use wasip2::cli::{exit, stderr, stdout};
use wasip2::clocks::monotonic_clock;
use wasip2::random::random;

/// A way to fail that takes a language's runtime or WASI. Tests write the others in WAT.
#[derive(Clone, Copy, Default)]
pub enum Fault {
    #[default]
    None,
    Panic,
    /// Allocates without end.
    Hoard,
    /// Writes to standard output and error without end.
    Chatter,
    /// Takes WASI handles, which live in the host's memory, without end.
    Handles,
    /// Asks for a terabyte of random bytes.
    Entropy,
    /// Exits as if all were well.
    Exit,
}

impl FromStr for Fault {
    type Err = ();

    fn from_str(name: &str) -> Result<Fault, ()> {
        Ok(match name {
            "panic" => Fault::Panic,
            "hoard" => Fault::Hoard,
            "chatter" => Fault::Chatter,
            "handles" => Fault::Handles,
            "entropy" => Fault::Entropy,
            "exit" => Fault::Exit,
            _ => return Err(()),
        })
    }
}

impl Fault {
    pub fn commit(self) {
        match self {
            Fault::None => {}
            Fault::Panic => panic!("it was told\nto panic"),
            Fault::Hoard => loop {
                forget(black_box(vec![1_u8; 1 << 20]));
            },
            Fault::Chatter => chatter(),
            Fault::Handles => loop {
                forget(monotonic_clock::subscribe_duration(0));
            },
            Fault::Entropy => drop(random::get_random_bytes(1 << 40)),
            Fault::Exit => exit::exit(Ok(())),
        }
    }
}

fn chatter() {
    let (output, error) = (stdout::get_stdout(), stderr::get_stderr());
    loop {
        output.blocking_write_and_flush(&[b'o'; 4096]).expect("a line may be of any length");
        error.blocking_write_and_flush(b"chatter\n").expect("there may be any number of lines");
    }
}
