//! The versions of the contract in `wit/`, and what crosses it besides batches and results.
//!
//! The rest of the host deals in its own streams and queries. A [`Dialect`] states them in the
//! version that an engine was built for, or says why that version cannot.

mod messages;
pub(super) mod v0_1;
pub(super) mod v0_2;
mod version;
pub(super) mod wire;

pub use messages::{Accepted, SelfReport};
pub use version::Lowered;
pub(super) use version::{Contract, Dialect};
