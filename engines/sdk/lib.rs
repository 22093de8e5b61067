//! Write a cepbench engine in Rust: implement [`Engine`], and name it in [`export_engine!`].
//!
//! The crate also compiles natively. There a [`Driver`] stands in for the component, and results
//! go to the function given to [`host::set_sink`].

mod aggregate;
mod batch;
mod bound_events;
mod column;
mod engine;
mod evaluate;
mod event;
#[doc(hidden)]
pub mod export;
mod function;
mod heap;
pub mod host;
mod names;
mod query;
mod reorder;
mod result_table;
mod results;
mod rows;
#[cfg(feature = "snapshots")]
pub mod snapshot;
mod stamp;
mod table_writer;
#[cfg(test)]
mod tests;
mod value;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/0.2.0",
        world: "cep-engine",
        pub_export_macro: true,
        default_bindings_module: "::cepbench_sdk::bindings",
        additional_derives: [PartialEq],
    });
}

/// The contract's `snapshots` interface, in a world of its own since not every engine exports it.
#[cfg(feature = "snapshots")]
#[doc(hidden)]
pub mod snapshot_bindings {
    wit_bindgen::generate!({
        path: "../../wit/0.2.0",
        inline: "package cepbench:sdk; world recovery { export cepbench:engine/snapshots@0.2.0; }",
        world: "cepbench:sdk/recovery",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_snapshots",
        default_bindings_module: "::cepbench_sdk::snapshot_bindings",
    });
}

pub use aggregate::{Accumulator, AggregateFunction, Aggregates, ExactSum, Retention};
pub use batch::{Batch, Row, Table};
pub use bindings::cepbench::engine::queries;
pub use bindings::exports::cepbench::engine::engine::{Description, OptionHelp};
pub use bound_events::BoundEvents;
pub use column::{Column, Texts, Values};
pub use engine::{Driver, Engine};
pub use evaluate::{Scope, binary, evaluate, holds, like, unary};
pub use event::Event;
pub use function::Function;
pub use names::check_names;
pub use reorder::Reorder;
pub use result_table::ResultTable;
pub use results::Results;
pub use stamp::{NO_TRIGGER, Stamp};
pub use table_writer::TableWriter;
pub use value::Value;
