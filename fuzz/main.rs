//! libFuzzer supplies `main`, and calls the entry points in [`targets`].

#![no_main]

mod targets;
