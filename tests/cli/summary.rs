//! Reads a result set's `summary.csv`. The benchmarks include this file too.

use std::path::Path;

#[derive(Debug, serde::Deserialize)]
pub struct Row {
    pub workload: String,
    pub params: String,
    pub engine: String,
    pub status: String,
    pub metric: String,
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub unit: String,
}

pub fn rows(set: &Path) -> csv::Result<Vec<Row>> {
    csv::Reader::from_path(set.join("summary.csv"))?.deserialize().collect()
}
