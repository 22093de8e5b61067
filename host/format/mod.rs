//! What result sets store. These types depend on nothing that measures, so a change to the
//! measuring loop is not a change of format.

mod capacity;
mod cut;
mod description;
mod difference;
mod entry;
mod fuel_prices;
mod latency;
mod limits;
mod machine;
mod manifest;
mod pacing;
mod pass;
mod recovery;
mod round;
mod round_format_1;
mod run;
mod scenario;
mod spread;
mod status;
mod survey;
mod version;
mod wording;

pub use capacity::{Capacity, Probe, QueryMix, Vary};
pub use cut::Cut;
pub use description::{Description, Loaded, OptionHelp};
pub use difference::{Difference, ResultLine};
pub use entry::Entry;
pub use fuel_prices::FuelPrices;
pub use latency::{Latency, QUERIES_WITH_DETAIL};
pub use limits::Limits;
pub use machine::Machine;
pub use manifest::{EngineRecord, Manifest, Settings, Shard, Versions};
pub use pacing::{Due, Pacing, Tempo};
pub use pass::{FreshCheck, Outcome, PassKind};
pub use recovery::{CHECKPOINT_PARAM, Checkpointing, Crash, Crashes, MOST_CRASHES, Recovery};
pub use round::{Round, RoundId};
pub use round_format_1::round_from_format_1;
pub use run::{Command, Heap, Information, Paced, Promptness, Run, Sample, Timing};
pub use scenario::{EventSource, InputFile, QueryRecord, Scenario, StoredEvents};
pub use spread::{InstanceLoad, MOST_THREADS, Spread, THREADS_PARAM};
pub use status::{Declined, Failure, Fault, Status};
pub use survey::{Phase, Survey};
pub use version::{FORMAT, METHOD, migrate_manifest_from_format_1};
pub use wording::Wording;
