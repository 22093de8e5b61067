//! Makes engines from the sources that the program carries: projects for an author to start from,
//! and outside engines with their adapters.

mod embedded;
mod install;
mod manual;
mod project;

pub use install::install;
pub use project::{Language, create};
