//! Contract 0.1.0, which result sets hold engines for. A query is first lowered to 0.2.0, and
//! then narrowed to this version if it uses nothing that came later.

mod narrow;
mod types;

pub use narrow::Lacks;
pub use types::Query;
