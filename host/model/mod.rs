//! The vocabulary that every other module shares: values, streams, events, batches and results.

mod event;
mod result;
mod value;

pub use event::{Batch, Event, Field, Stream};
pub use result::{Expected, QueryResult, floats_agree};
pub use value::{Type, Value};
