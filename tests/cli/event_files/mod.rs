//! Event files as users meet them: `init`, and then `events` or `run`.

mod cells;
mod columnar;
mod large;
mod layouts;
mod order;
mod starter;
mod times;
mod trial;
