use serde::{Deserialize, Serialize};

/// How many bytes of a `memory.copy`, `memory.fill` or `memory.init` cost as much fuel as one
/// instruction. Fuel can be compared only at equal prices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FuelPrices {
    /// The 16 that one SIMD instruction moves, so that a copy is never dearer than a loop.
    PerVector,
    PerByte,
}

impl FuelPrices {
    pub const CURRENT: FuelPrices = FuelPrices::PerVector;

    /// Format 1 did not record its prices.
    pub fn of_format_1() -> FuelPrices {
        FuelPrices::PerByte
    }
}
