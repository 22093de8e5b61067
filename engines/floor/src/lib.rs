//! `floor` takes delivery and does nothing else, so its time is what the contract costs.

use cepbench_sdk::queries::{Query, StreamSchema};
use cepbench_sdk::{Batch, Description, Engine, Results, export_engine};

struct Floor {
    events: u64,
}

impl Engine for Floor {
    fn describe() -> Description {
        Description {
            name: "floor".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "Only takes delivery: the cost of the harness itself".into(),
            options: Vec::new(),
            baseline: true,
        }
    }

    fn open(_: Vec<StreamSchema>, _: Vec<(String, String)>) -> Result<Floor, String> {
        Ok(Floor { events: 0 })
    }

    fn check_names(_: &Query) -> Result<(), String> {
        Ok(())
    }

    fn add_query(&mut self, _: Query) -> Result<(), String> {
        Ok(())
    }

    fn remove_query(&mut self, _: u32, _: &mut Results) {}

    fn push(&mut self, batch: &Batch<'_>, _: &mut Results) {
        self.events += batch.order.len() as u64;
    }

    fn finish(&mut self, _: &mut Results) {}

    fn counters(&self) -> Vec<(String, u64)> {
        vec![("events".into(), self.events)]
    }
}

export_engine!(Floor);
