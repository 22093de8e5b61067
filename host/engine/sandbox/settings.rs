//! How wasmtime is configured, and what a result set records of that.

use anyhow::Result;
use wasmtime::{Config, OperatorCost};

use crate::format::FuelPrices;

pub const WASMTIME_VERSION: &str = wasmtime_environ::VERSION;

const STACK_BYTES: usize = 4 << 20;

/// What is compiled into the engine's code besides the engine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metering {
    /// Nothing: checks in every loop would slow vectorised engines most.
    Off,
    Fuel,
    /// Checks at which the stack can be sampled.
    Profile,
}

/// wasmtime's prices are whole numbers. To make a byte cheaper than an instruction, it counts
/// in smaller units, and this many of them are one unit of the fuel that is reported.
pub(super) fn units_per_instruction(prices: FuelPrices) -> u8 {
    match prices {
        FuelPrices::PerVector => 16,
        FuelPrices::PerByte => 1,
    }
}

fn operator_costs(prices: FuelPrices) -> OperatorCost {
    let scale = units_per_instruction(prices);
    let mut table = OperatorCost::new();
    macro_rules! scale_each {
            ($(@$proposal:ident $operator:ident $({ $($field:tt)* })? => $visit:ident $arity:tt)*) => {
                $(table.$operator *= scale;)*
            };
        }
    wasmparser::for_each_operator!(scale_each);

    let bulk = &mut table.variable;
    for per_element in [
        &mut bulk.table_copy_per_element,
        &mut bulk.table_fill_per_element,
        &mut bulk.table_init_per_element,
        &mut bulk.table_grow_per_element,
        &mut bulk.array_copy_per_element,
        &mut bulk.array_fill_per_element,
        &mut bulk.array_new_data_per_element,
        &mut bulk.array_init_data_per_element,
        &mut bulk.array_new_elem_per_element,
        &mut bulk.array_init_elem_per_element,
        &mut bulk.array_new_default_per_element,
        &mut bulk.array_new_per_element,
    ] {
        *per_element *= scale;
    }
    table
}

pub(super) fn runtime(metering: Metering, prices: FuelPrices) -> Result<wasmtime::Engine> {
    let mut config = Config::new();
    config
        .wasm_gc(true)
        .wasm_exceptions(true)
        .relaxed_simd_deterministic(true)
        // Copy-on-write would move part of starting an instance into its first timed calls.
        .memory_init_cow(false)
        .max_wasm_stack(STACK_BYTES)
        .async_stack_size(2 * STACK_BYTES)
        .epoch_interruption(metering == Metering::Profile)
        .consume_fuel(metering == Metering::Fuel);
    if metering == Metering::Fuel {
        config.operator_cost(operator_costs(prices));
    }
    Ok(wasmtime::Engine::new(&config)?)
}

/// The settings of timed passes, as wasmtime itself reports them.
pub fn compiler_settings() -> String {
    match runtime(Metering::Off, FuelPrices::CURRENT) {
        Ok(runtime) => describe(&runtime),
        Err(error) => format!("none: wasmtime cannot run here ({error})"),
    }
}

fn describe(runtime: &wasmtime::Engine) -> String {
    fn name(setting: Option<impl std::fmt::Debug>) -> String {
        setting.map_or("none".into(), |setting| format!("{setting:?}").to_lowercase())
    }
    let on_or_off = |is_on: bool| if is_on { "on" } else { "off" };
    format!(
        "{}, opt-level {}, deterministic relaxed SIMD {}, {} MiB stack, collector {}, fuel {}, \
         epochs {}",
        name(runtime.get_strategy()),
        name(runtime.get_cranelift_opt_level()),
        on_or_off(runtime.get_relaxed_simd_deterministic()),
        runtime.get_max_wasm_stack() >> 20,
        name(runtime.get_collector()),
        on_or_off(runtime.get_consume_fuel()),
        on_or_off(runtime.get_epoch_interruption()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_recorded_settings_follow_the_configuration() {
        let timed = compiler_settings();
        assert!(timed.starts_with("cranelift, opt-level speed,"), "{timed}");
        assert!(timed.contains("4 MiB stack") && timed.ends_with("fuel off, epochs off"));
        let metered = runtime(Metering::Fuel, FuelPrices::CURRENT).unwrap();
        assert!(describe(&metered).ends_with("fuel on, epochs off"));
    }
}
