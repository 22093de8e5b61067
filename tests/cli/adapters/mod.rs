//! Engines that others wrote. They are not built in, so tests of the real ones run only when
//! asked for.

mod components;
mod install;
mod own_text;
