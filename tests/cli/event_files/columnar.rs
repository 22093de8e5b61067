//! Parquet and Arrow IPC.

use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{DataType, Field};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::trial::{asks, events_of, in_utc, init};
use crate::support::Scratch;

/// 2022-07-01T06:00:00Z.
const START_S: i64 = 1_656_655_200;

fn column(name: &str, array: impl Array + 'static) -> (&str, ArrayRef) {
    (name, Arc::new(array))
}

fn times() -> (&'static str, ArrayRef) {
    let times = TimestampMillisecondArray::from(vec![START_S * 1_000, START_S * 1_000 + 1_500]);
    column("at", times.with_timezone("+09:00"))
}

/// The table as Parquet, as an Arrow file and as an Arrow stream, with a batch for each row.
fn files(columns: Vec<(&str, ArrayRef)>) -> [Vec<u8>; 3] {
    let table = RecordBatch::try_from_iter(columns).unwrap();
    let mut parquet = ArrowWriter::try_new(Vec::new(), table.schema(), None).unwrap();
    let mut file = FileWriter::try_new(Vec::new(), &table.schema()).unwrap();
    let mut stream = StreamWriter::try_new(Vec::new(), &table.schema()).unwrap();
    for row in (0..table.num_rows()).map(|row| table.slice(row, 1)) {
        parquet.write(&row).and_then(|()| parquet.flush()).unwrap();
        file.write(&row).and_then(|()| stream.write(&row)).unwrap();
    }
    [parquet.into_inner().unwrap(), file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

#[test]
fn columns_are_read_by_their_own_types() {
    let decimals = |digits: Vec<i128>, scale| {
        Decimal128Array::from(digits).with_precision_and_scale(30, scale).unwrap()
    };
    for bytes in files(vec![
        times(),
        column("price", decimals(vec![1_250, -5], 3)),
        column("exact", decimals(vec![10_i128.pow(24) + 1, 10_i128.pow(24)], 2)),
        column("side", DictionaryArray::<Int8Type>::from_iter([Some("buy"), None])),
        column("code", LargeStringArray::from(vec!["12", "NA"])),
        column("small", Int16Array::from(vec![Some(-3), None])),
        column("huge", UInt64Array::from(vec![u64::MAX, 1])),
        column("real", Float64Array::from(vec![0.1, f64::NAN])),
        column("flag", BooleanArray::from(vec![true, false])),
    ]) {
        let trial = init(bytes, &[]);
        let fields = "price:float exact:string side:string code:string small:int huge:string \
                      real:float flag:bool";
        assert_eq!(trial.fields(), fields);
        assert_eq!(trial.events.times(), ["2022-07-01T06:00:00", "2022-07-01T06:00:01.5"]);
        let due = [
            ["1.25", "-0.005"],
            ["10000000000000000000000.01", "10000000000000000000000.00"],
            ["buy", ""],
            ["12", "NA"],
            ["-3", ""],
            ["18446744073709551615", "1"],
            ["0.1", ""],
            ["true", "false"],
        ];
        assert_eq!(Vec::from_iter((3..11).map(|place| trial.events.at(place))), due);
    }
}

#[test]
fn a_time_zone_applies_only_to_times_that_have_none() {
    for bytes in files(vec![
        times(),
        column("local", TimestampMicrosecondArray::from(vec![START_S * 1_000_000; 2])),
        column("day", Date32Array::from(vec![19_174; 2])),
        column("clock", Time64MicrosecondArray::from(vec![3_600_000_000; 2])),
        column("epoch", Int64Array::from(vec![START_S; 2])),
    ]) {
        for (options, due) in [
            (&["--time", "at"][..], "2022-07-01T06:00:00"),
            (&["--time", "local"], "2022-07-01T04:00:00"),
            (&["--time", "day", "--time", "clock"], "2022-06-30T23:00:00"),
            (&["--time", "epoch"], "2022-07-01T06:00:00"),
        ] {
            let trial = init(&bytes, &[options, &["--time-zone", "Europe/Paris"]].concat());
            assert_eq!(trial.events.times()[0], due);
            if options[1] == "at" {
                assert_eq!(in_utc(trial.events.column("local")[0]), "2022-07-01T04:00:00");
            }
        }
    }
}

fn workload(fields: &str) -> String {
    format!("[stream.T]\n{fields}\n[[source]]\nfile = 'events'\ntime = 'at'")
}

#[test]
fn a_nested_column_is_named_as_the_cause() {
    let ids: ArrayRef = Arc::new(Int32Array::from(vec![1, 2]));
    let user = StructArray::from(vec![(Arc::new(Field::new("id", DataType::Int32, false)), ids)]);
    let tags = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), None]);
    let numbers = Float64Array::from(vec![4.0, 5.5]);
    for bytes in
        files(vec![column("user", user), times(), column("tags", tags), column("n", numbers)])
    {
        let trial = init(bytes, &[]);
        assert_eq!((&*trial.fields(), trial.events.at(3)), ("n:float", vec!["4.0", "5.5"]));
        trial.assert_says("`tags` is left out, since it is nested (a list)");
        for (fields, cause) in [
            ("tags = 'string'", "the column `tags` is nested (a list)"),
            ("'user.id' = 'int'", "the column `user` is nested (a struct)"),
            ("n = 'int'", "row 2: in column 4 (`n`), `5.5` is no whole number"),
        ] {
            let scratch = trial.scratch.write("w.toml", workload(fields));
            scratch.run(&["events", "w.toml"]).exits(2).says(cause);
        }
    }
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    for (bytes, format) in files(vec![times()]).iter().zip(["Parquet", "Arrow", "Arrow"]) {
        // Without its last eight bytes, a stream ends just after a whole batch.
        for length in [9, bytes.len() / 2, bytes.len() - 8, bytes.len() - 1] {
            asks(&bytes[..length], &[], &[&format!("the {format} file is cut short")]);
        }
    }
}

#[test]
fn only_the_wanted_columns_are_decoded() {
    let [mut bytes, ..] = files(vec![times(), column("other", Int32Array::from(vec![1, 2]))]);
    let reader = ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(bytes.clone()));
    let (start, length) = reader.unwrap().metadata().row_group(0).column(1).byte_range();
    bytes[start as usize..][..length as usize].fill(0xff);
    let scratch = Scratch::new();
    assert_eq!(events_of(scratch.write("events", bytes), &workload("")).times().len(), 2);
    scratch.write("w.toml", workload("other = 'int'"));
    scratch.run(&["events", "w.toml"]).exits(2).says("damaged");
}

#[test]
fn what_events_prints_reads_back_as_the_same_input() {
    let streams =
        "[stream]\nA = { id = 'int', s = 'string' }\nB = { s = 'string', x = 'float', b = 'bool' }";
    let fields = r#"{ id = [1, -2], s = [" a ", "b,\"c\"", "d\ne", "NA"], x = { normal = [0, 1e-7], nulls = 0.3 }, b = { chance = 0.5 } }"#;
    let scratch = Scratch::new();
    let source = format!("events = 99\nmix = ['A', 'B']\nfields = {fields}");
    scratch.write("w.toml", format!("{streams}\n[[source]]\n{source}"));
    let original = scratch.run(&["events", "w.toml"]).exits(0).stdout;
    assert!(original.starts_with("event_id,stream,time,id,s,x,b\n"));
    for (format, unit) in [("csv", "time_unit = 'ns'"), ("parquet", "")] {
        let printed = scratch.command(&["events", "w.toml", "--format", format]).output().unwrap();
        let source = format!("file = 'copy'\nstream_column = 'stream'\ntime = 'time'\n{unit}");
        scratch.write("copy", printed.stdout);
        scratch.write("copy.toml", format!("{streams}\n[[source]]\n{source}"));
        assert_eq!(scratch.run(&["events", "copy.toml"]).exits(0).stdout, original);
    }
}
