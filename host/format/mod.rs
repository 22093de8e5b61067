//! What result sets store. These types depend on nothing that measures, so a change to the
//! measuring loop is not a change of format.

mod cut;
mod description;
mod difference;
mod latency;
mod limits;
mod machine;
mod pacing;
mod round;
mod run;
mod status;

pub use cut::Cut;
pub use description::{Description, Loaded, OptionHelp};
pub use difference::{Difference, ResultLine};
pub use latency::{Latency, QUERIES_WITH_DETAIL};
pub use limits::Limits;
pub use machine::Machine;
pub use pacing::{Due, Pacing, Tempo};
pub use round::{FreshCheck, Round, RoundId};
pub use run::{Command, Heap, Information, Paced, Promptness, Run, Sample};
pub use status::{Failure, Fault, Status};
