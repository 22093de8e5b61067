//! A wall clock that stands still.
//!
//! The library reads the wall clock at least twice for each event and query, although in event time
//! no match depends on it. In the sandbox each read would be a call to the host, which a native user
//! does not pay. So this takes the place of libc's function.

use std::ffi::{c_int, c_long, c_void};

#[repr(C)]
struct Timespec {
    seconds: i64,
    nanoseconds: c_long,
}

#[unsafe(no_mangle)]
extern "C" fn clock_gettime(
    _clock: *const c_void,
    time: &mut std::mem::MaybeUninit<Timespec>,
) -> c_int {
    time.write(Timespec { seconds: 0, nanoseconds: 0 });
    0
}
