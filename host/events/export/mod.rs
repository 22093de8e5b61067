//! Events as one table for all streams, for other tools and for result sets.

mod columns;
mod csv;
mod parquet_reader;
mod parquet_writer;

pub use self::csv::CsvWriter;
pub use self::parquet_reader::ParquetEvents;
pub use self::parquet_writer::ParquetWriter;
