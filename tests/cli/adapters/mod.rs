//! Engines that others wrote. They are not built in, so their tests run only when asked for.

mod components;
