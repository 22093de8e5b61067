//! The words for the other modules' enums, which know nothing of the command line.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::query::Notation;
use crate::scaffold::Language;
use crate::verify::Part;
use crate::workload::Due;

macro_rules! choices {
    ($type:ident: $($variant:ident = $word:literal),+) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$($type::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(PossibleValue::new(match self { $($type::$variant => $word),+ }))
            }
        }
    };
}

choices!(Due: Batch = "batch", Event = "event");
choices!(Language: Rust = "rust", Python = "python", C = "c", Java = "java");
choices!(Notation: Dot = "dot", Mermaid = "mermaid");
choices!(Part: Time = "time", Trigger = "trigger", Target = "target");
