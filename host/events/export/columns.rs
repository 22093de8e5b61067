//! The columns of the table that holds the events of all streams.

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::model::{Stream, Type};

/// The columns that stand before the fields in Parquet.
pub const LEADING: [&str; 4] = ["id", "stream", "time", "arrival_ns"];

/// The name of a leading column, with the prefix `event_` for as long as a field has that name.
pub fn leading_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = name.to_string();
    while is_taken(&name) {
        name.insert_str(0, "event_");
    }
    name
}

/// The fields' columns, each of one type.
pub struct TypedColumns {
    pub types: IndexMap<String, Type>,
    /// For each stream, the place in `types` of each of its fields.
    pub places: Vec<Vec<usize>>,
}

impl TypedColumns {
    /// Streams share the column of a field's name. Where they give it different types, each has a
    /// column `Stream.field` of its own.
    pub fn new(streams: &[Stream]) -> TypedColumns {
        let mut first_types: HashMap<&str, Type> = HashMap::default();
        let mut of_several_types: HashSet<&str> = HashSet::default();
        for field in streams.iter().flat_map(|stream| &stream.fields) {
            if *first_types.entry(&field.name).or_insert(field.ty) != field.ty {
                of_several_types.insert(&field.name);
            }
        }
        let mut columns = TypedColumns { types: IndexMap::new(), places: Vec::new() };
        for stream in streams {
            let mut places = Vec::new();
            for field in &stream.fields {
                let mut name = field.name.clone();
                if of_several_types.contains(name.as_str()) {
                    name = format!("{}.{name}", stream.name);
                    while first_types.contains_key(&*name) || columns.types.contains_key(&name) {
                        name.push('_');
                    }
                }
                places.push(columns.types.insert_full(name, field.ty).0);
            }
            columns.places.push(places);
        }
        columns
    }

    pub fn schema(&self) -> Schema {
        let instant = DataType::Timestamp(TimeUnit::Nanosecond, Some("UTC".into()));
        let leading_types = [DataType::UInt64, DataType::Utf8, instant, DataType::UInt64];
        let mut fields = Vec::new();
        for (name, ty) in LEADING.into_iter().zip(leading_types) {
            let name = leading_name(name, |name| self.types.contains_key(name));
            fields.push(Field::new(name, ty, false));
        }
        for (name, ty) in &self.types {
            let ty = match ty {
                Type::Int => DataType::Int64,
                Type::Float => DataType::Float64,
                Type::String => DataType::Utf8,
                Type::Bool => DataType::Boolean,
            };
            fields.push(Field::new(name, ty, true));
        }
        Schema::new(fields)
    }
}
