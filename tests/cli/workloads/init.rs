use cepbench::internals::workload::{Hints, infer};

use super::event_files::{assert_is_the_clean_file, variants};
use super::*;
use crate::support::Scratch;

/// The workload that is inferred, loaded, and its warnings.
fn init(bytes: impl AsRef<[u8]>) -> Result<(Loaded, String)> {
    let scratch = Scratch::new();
    let draft = infer(&scratch.write("events", bytes).path("events"), &Hints::default())?;
    Ok((try_load(&Definition::from_text("w", &draft.text))?, draft.warnings.join("\n")))
}

fn fields(loaded: &Loaded) -> String {
    let fields = loaded.workload.network.streams.iter().flat_map(|stream| &stream.fields);
    fields.map(|field| format!("{}:{}", field.name, field.ty)).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_way_to_save_a_file_is_inferred_alike() {
    for (variant, bytes) in variants() {
        let (loaded, _) = init(bytes).unwrap_or_else(|error| panic!("{variant}: {error:#}"));
        assert_is_the_clean_file(&loaded, variant);
    }
}

#[test]
fn types_come_from_the_whole_file() {
    let rows = "2024-01-01,1,1,1,1,true,NA\n".repeat(3_000);
    let csv = format!("day,whole,late,dirty,code,flag,gap\n{rows}2024-01-02,2,0.5,x,007,FALSE,3");
    let (loaded, warnings) = init(csv).unwrap();
    assert_eq!(fields(&loaded), "whole:int late:float dirty:string code:string flag:bool gap:int");
    assert!(warnings.contains("`dirty` is a string, since line 3002 has `x`"), "{warnings}");
}

#[test]
fn the_time_is_found_however_it_is_held() {
    for csv in [
        "n,created_at\n1,1547566560000",
        "n,epoch\n1,1547566560.0",
        "n,time_us\n1,1547566560000000",
        "n,date\n1,201901151536",
        "Date,n,Time\n15.01.2019,1,15:36:00",
        "date,time,n\n20190115,15:36,1",
        "year,month,day,hour,minute,n\n2019,1,15,15,36,1",
        "born,seen,n\n1980-05-05,2019-01-15 15:36,1",
        "1,2019-01-15 15:36",
        "n date\n1 43480.65",
        "1547566560000,type:Tick,1",
    ] {
        assert_eq!(init(csv).unwrap().0.times_ns(), [1_547_566_560 * SECOND], "{csv}");
    }
}

#[test]
fn a_file_without_times_gets_a_rate_and_a_warning() {
    let (loaded, warnings) = init("name,trip_time\nann,30\nbob,40").unwrap();
    assert_eq!((loaded.times_ns(), &*fields(&loaded)), (vec![0, MS], "name:string trip_time:int"));
    assert!(warnings.contains("--time"), "{warnings}");
}

#[test]
fn awkward_names_stay_text() {
    let header = ",{{ 1 }},select,\"a\"\"b\\\",x,x,\u{1b}[2J,{% when";
    let rows = "0,0.5,k,1,1,2,1,2024-01-01\n1,1.5,k,1,3,4,1,2024-01-02";
    let (loaded, _) = init(format!("{header}\n{rows}")).unwrap();
    let names = "column1:int {{ 1 }}:float select:string a\"b\\:int x:int x_6:int \u{1b}[2J:int";
    assert_eq!(fields(&loaded), names);
    assert_eq!(loaded.result_counts(), [1, 2, 1]);
}

#[test]
fn one_bad_time_is_an_error_and_not_a_reason_to_ignore_the_column() {
    let csv = "ts,n\n2024-01-01,1\n2024-01-02,2\nsoon,3\n2024-01-04,4";
    assert_refused(init(csv), &["line 4", "column 1 (`ts`)", "`soon`"]);
}

#[test]
fn an_ambiguous_date_is_settled_by_an_option_and_the_workload_runs_from_anywhere() {
    let scratch = Scratch::new();
    scratch.write("data/e.csv", "day,n\n01/02/1970,1\n");
    scratch
        .run(&["init", "data/e.csv"])
        .exits(2)
        .says("line 2")
        .says("date_order")
        .says("--date-order");
    let output = scratch.run(&["init", "data/e.csv", "--date-order", "mdy"]).exits(0);
    scratch.run(&["init", "data/e.csv", "--rate", "5"]).exits(0).prints("day = \"string\"");
    let elsewhere = Scratch::new();
    elsewhere.write("w.toml", output.stdout);
    elsewhere.run(&["events", "w.toml"]).exits(0).prints("0,Event,86400000000000,1");
    elsewhere.run(&["events", "w.toml", "--set", "loops=3"]).exits(0).prints("\n2,Event,");
}

#[test]
fn numbers_that_differ_in_their_decimal_mark_get_a_warning() {
    let long = format!("day;x\n{}{}", "9:00;1.5\n".repeat(300), "9:01;2,5\n".repeat(300));
    for (csv, warning) in [
        (
            "day;x\n9:00;1.5\n9:01;2,5",
            "mixes decimal marks: line 2 has `1.5`, and line 3 has `2,5`",
        ),
        (&long, "mixes decimal marks: line 2 has `1.5`, and line 302 has `2,5`"),
        (
            "day;y;z;x\n9:00;1,5;1,5;2.5",
            "its decimal mark is not that of the file: line 2 has `2.5`",
        ),
    ] {
        let (loaded, warnings) = init(csv).unwrap();
        assert!(fields(&loaded).ends_with("x:string") && warnings.contains(warning), "{warnings}");
    }
}
