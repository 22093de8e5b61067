//! The rows of Parquet and Arrow IPC files, of which only the wanted columns are decoded.

use std::fs::File;
use std::os::unix::fs::FileExt;

use anyhow::{Result, anyhow, ensure};
use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::arrow_cells::{ArrowCells, unreadable_kind};
use super::cell::Cell;
use super::raw::{Container, RawFile};
use crate::events::decoder_panics::without_panic;
use crate::events::limits;

/// What a file's schema says.
#[derive(Clone, Debug)]
pub struct Schema {
    container: Container,
    pub columns: Vec<String>,
    /// For each column, what it is if its cells cannot be read, such as `nested (a list)`.
    pub unreadable: Vec<Option<String>>,
}

pub struct TypedRows<'a> {
    file: &'a RawFile,
    container: Container,
    batches: Box<dyn RecordBatchReader + Send>,
    /// The columns that are decoded, in rising order.
    wanted: Vec<usize>,
    /// For each column of the file, its cells in the current batch if it is decoded.
    cells: Vec<Option<ArrowCells>>,
    batch_rows: usize,
    /// The rows of the current batch up to and with the current one.
    taken: usize,
    /// The current row's number in the file, from 1.
    pub number: u64,
}

/// [`without_panic`], with an error that names the file and the likely cause.
fn decoding<T>(
    file: &RawFile,
    container: Container,
    decode: impl FnOnce() -> Result<T>,
) -> Result<T> {
    without_panic(decode).map_err(|error| {
        let format = if container == Container::Parquet { "Parquet" } else { "Arrow" };
        let cause = crate::text::excerpt(&error.to_string(), 200);
        if cause.contains("Disabled feature") {
            let remedy = "write it again with zstd, Snappy, gzip or LZ4";
            return anyhow!("{}: its compression cannot be read ({cause}); {remedy}", file.name);
        }
        anyhow!(
            "{}: the {format} file is cut short or damaged ({cause}); copy or write it again",
            file.name
        )
    })
}

/// A stream that is cut between two batches would otherwise read as a shorter one.
fn check_end(file: &File, container: Container) -> Result<()> {
    let due: &[u8] = match container {
        Container::Parquet => b"PAR1",
        Container::ArrowFile => b"ARROW1",
        Container::ArrowStream => b"\xff\xff\xff\xff\0\0\0\0",
    };
    let mut found = vec![0; due.len()];
    file.read_exact_at(&mut found, file.metadata()?.len().saturating_sub(due.len() as u64))?;
    ensure!(found == due, "the mark that ends it is missing");
    Ok(())
}

/// Without `wanted`, all columns are decoded.
fn open_batches(
    file: &RawFile,
    container: Container,
    wanted: Option<Vec<usize>>,
) -> Result<Box<dyn RecordBatchReader + Send>> {
    decoding(file, container, || {
        let file = file.open()?;
        check_end(&file, container)?;
        let batches: Box<dyn RecordBatchReader + Send> = match container {
            Container::ArrowFile => Box::new(FileReader::try_new_buffered(file, wanted)?),
            Container::ArrowStream => Box::new(StreamReader::try_new_buffered(file, wanted)?),
            Container::Parquet => {
                let builder = ParquetRecordBatchReaderBuilder::try_new(file)?;
                let mask = match wanted {
                    Some(wanted) => ProjectionMask::roots(builder.parquet_schema(), wanted),
                    None => ProjectionMask::all(),
                };
                Box::new(builder.with_projection(mask).build()?)
            }
        };
        Ok(batches)
    })
}

impl Schema {
    pub fn read(file: &RawFile, container: Container) -> Result<Schema> {
        let schema = open_batches(file, container, None)?.schema();
        let fields = schema.fields();
        let most = limits::COLUMNS;
        ensure!(fields.len() <= most, "{} has over {most} columns; write fewer", file.name);
        Ok(Schema {
            container,
            columns: fields.iter().map(|field| field.name().clone()).collect(),
            unreadable: fields.iter().map(|field| unreadable_kind(field.data_type())).collect(),
        })
    }
}

impl<'a> TypedRows<'a> {
    pub fn open(
        file: &'a RawFile,
        schema: &Schema,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<TypedRows<'a>> {
        let wanted: Vec<usize> = (0..schema.columns.len())
            .filter(|column| schema.unreadable[*column].is_none())
            .filter(|column| is_wanted(&schema.columns[*column]))
            .collect();
        Ok(TypedRows {
            file,
            container: schema.container,
            batches: open_batches(file, schema.container, Some(wanted.clone()))?,
            wanted,
            cells: schema.columns.iter().map(|_| None).collect(),
            batch_rows: 0,
            taken: 0,
            number: 0,
        })
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.taken == self.batch_rows {
            let batch =
                decoding(self.file, self.container, || Ok(self.batches.next().transpose()?));
            let Some(batch) = batch? else { return Ok(false) };
            for (column, array) in self.wanted.iter().zip(batch.columns()) {
                self.cells[*column] = Some(ArrowCells::new(array));
            }
            (self.batch_rows, self.taken) = (batch.num_rows(), 0);
        }
        self.taken += 1;
        self.number += 1;
        Ok(true)
    }

    pub fn cell(&self, column: usize) -> Option<Cell<'_>> {
        self.cells.get(column)?.as_ref()?.get(self.taken - 1)
    }
}
