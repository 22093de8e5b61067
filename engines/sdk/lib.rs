//! Write a cepbench engine in Rust: implement [`Engine`], and name it in [`export_engine!`].
//!
//! The crate also compiles natively. There a [`Driver`] stands in for the component, and results
//! go to the function given to [`host::set_sink`].

mod batch;
mod column;
mod engine;
mod evaluate;
#[doc(hidden)]
pub mod export;
mod heap;
pub mod host;
mod results;
mod rows;
mod table_writer;
#[cfg(test)]
mod tests;
mod value;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/0.1.0",
        world: "cep-engine",
        pub_export_macro: true,
        default_bindings_module: "::cepbench_sdk::bindings",
        additional_derives: [PartialEq],
    });
}

pub use batch::{Batch, Row, Table};
pub use bindings::cepbench::engine::queries;
pub use bindings::exports::cepbench::engine::engine::{Description, OptionHelp};
pub use column::{Column, Texts, Values};
pub use engine::{Driver, Engine};
pub use evaluate::{Scope, binary, evaluate, holds, like, unary};
pub use results::{ResultTable, Results, Stamp};
pub use table_writer::{NO_TRIGGER, TableWriter};
pub use value::Value;
