//! The pages in real browsers. They open only files, and their own networking is turned off.

mod chromium;
mod driver;
mod firefox;
mod quiet;
mod visit;
