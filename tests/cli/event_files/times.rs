//! Which columns hold the time, and how it is read.

use super::trial::{asks, events_of, in_utc, init};
use crate::support::Scratch;

#[test]
fn a_time_that_the_file_proves_is_taken_and_named() {
    for csv in [
        "n,created_at\n1,1547566560000",
        "n,epoch\n1,1547566560.0",
        "n,time_us\n1,1547566560000000",
        "n,date\n1,201901151536",
        "n,timestamp\n1,636831633600000000",
        "Date,n,Time\n15.01.2019,1,15:36:00",
        "date,time,n\n20190115,15:36,1",
        "year,month,day,hour,minute,n\n2019,1,15,15,36,1",
        "year,month,day,at\n2019,1,15,2019-01-15T15:36Z",
        "1,2019-01-15 15:36",
        "1547566560000,type:Tick,1",
        "time,n\nTue Jan 15 15:36:00 UTC 2019,1",
        "time,n\nTue Jan 15 16:36:00 +0100 2019,1",
    ] {
        let trial = init(csv, &[]);
        assert_eq!(trial.events.times(), ["2019-01-15T15:36:00"], "{csv}");
        trial.assert_says("from 2019-01-15T15:36:00Z to 2019-01-15T15:36:00Z");
    }
    init("n,at\n1,2020-01-01 10:00\n2,2020-01-02 11:00", &[])
        .assert_says("the time is `at`, from 2020-01-01T10:00:00Z to 2020-01-02T11:00:00Z");
}

#[test]
fn two_columns_that_could_be_the_time_are_asked_about() {
    let planned = "case,case:due,time:timestamp\n\
                   a,2022-09-01 08:00:00+00:00,2022-03-01 08:00:00+00:00\n\
                   b,2022-09-05 08:00:00+00:00,2022-03-02 09:00:00+00:00";
    asks(planned, &[], &["--time case:due", "--time time:timestamp"]);
    let trial = init(planned, &["--time", "time:timestamp"]);
    assert_eq!(trial.events.times(), ["2022-03-01T08:00:00", "2022-03-02T09:00:00"]);
    assert_eq!(trial.fields(), "case:string case:due:time");
    assert_eq!(in_utc(trial.events.column("case:due")[0]), "2022-09-01T08:00:00");

    let born = "birth_date,ts,v\n1984-06-01,5,1\n1971-03-11,15,2";
    asks(born, &[], &["--time birth_date", "--time ts"]);
    asks(born, &["--time", "ts"], &["`ts`", "--time-unit"]);
    let trial = init(born, &["--time", "ts", "--time-unit", "s"]);
    assert_eq!(trial.events.times(), ["1970-01-01T00:00:05", "1970-01-01T00:00:15"]);
}

#[test]
fn a_date_beside_a_clock_that_cannot_be_read_is_asked_about() {
    for (csv, columns, format, due) in [
        (
            "Date,Time,v\n25/05/2022,17.30.00,1\n26/05/2022,02.00.00,2",
            &["Date", "Time"][..],
            "%d/%m/%Y %H.%M.%S",
            ["2022-05-25T17:30:00", "2022-05-26T02:00:00"],
        ),
        (
            "day,at,v\n2022-05-25,17.30.00,1\n2022-05-26,02.00.00,2",
            &["day", "at"],
            "%F %H.%M.%S",
            ["2022-05-25T17:30:00", "2022-05-26T02:00:00"],
        ),
        (
            "date,hour,v\n2022-05-25,17,1\n2022-05-26,2,2",
            &["date", "hour"],
            "%F %H",
            ["2022-05-25T17:00:00", "2022-05-26T02:00:00"],
        ),
        (
            "Date,Time,v\n05-25,23:59:58.100,1\n05-26,00:00:03.000,2",
            &["Date", "Time"],
            "%m-%d %H:%M:%S%.f",
            ["1970-05-25T23:59:58.1", "1970-05-26T00:00:03"],
        ),
        (
            "Month,Date,Time,v\nMay,31,22:15:01,1\nJun,1,00:07:30,2",
            &["Month", "Date", "Time"],
            "%b %d %T",
            ["1970-05-31T22:15:01", "1970-06-01T00:07:30"],
        ),
        (
            "Date,Time,v\n080525,111500,1\n080526,000009,2",
            &["Date", "Time"],
            "%y%m%d %H%M%S",
            ["2008-05-25T11:15:00", "2008-05-26T00:00:09"],
        ),
    ] {
        let last = format!("--time {}", columns[columns.len() - 1]);
        asks(csv, &[], &[&last, "--time-format"]);
        let mut options = vec!["--time-format", format];
        options.extend(columns.iter().flat_map(|column| ["--time", column]));
        assert_eq!(init(csv, &options).events.times(), due, "{csv}");
    }
}

#[test]
fn a_clock_that_passes_midnight_is_asked_about() {
    let csv = "time,v\n23:59:58,1\n00:00:00,2\n23:59:59,3\n00:00:01,4\n14:00:00,5\n08:00:00,6";
    asks(csv, &[], &["steps back", "--rollover", "--sort true"]);
    let due =
        ["01T23:59:58", "02T00:00:00", "01T23:59:59", "02T00:00:01", "02T14:00:00", "03T08:00:00"];
    assert_eq!(init(csv, &["--rollover"]).events.times(), due.map(|it| format!("1970-01-{it}")));
    assert_eq!(init(csv, &["--sort", "true"]).events.column("v"), ["2", "4", "6", "5", "1", "3"]);

    let log = "time,v\nDec 31 23:59:58,1\nJan 1 00:00:02,2";
    asks(log, &[], &["--time time", "--time-format"]);
    let options = ["--time", "time", "--time-format", "%b %d %T"];
    asks(log, &options, &["names no year", "--rollover"]);
    let trial = init(log, &[&options[..], &["--rollover"]].concat());
    assert_eq!(trial.events.times(), ["1970-12-31T23:59:58", "1971-01-01T00:00:02"]);
}

#[test]
fn a_number_is_a_time_only_in_a_unit_that_gives_a_likely_year() {
    let windows = "{\"timestamp\":133000000000000000}\n{\"timestamp\":133000000600000001}";
    let trial = init(windows, &[]);
    assert_eq!(trial.events.times(), ["2022-06-18T04:26:40", "2022-06-18T04:27:40.0000001"]);
    trial.assert_has("time_unit = \"filetime\"");
    for csv in [
        "time,n\n13300000000000000,1",
        "time,n\n1700000000,1\n1700000001000,2",
        "time_ms,n\n1700000000,1",
        "date,n\n43480.65,1",
        "time,n\n2032011515,1",
    ] {
        asks(csv, &[], &["--time-unit"]);
    }
    let trial = init("n date\n1 43480.65", &["--time-unit", "excel"]);
    assert_eq!(trial.events.times(), ["2019-01-15T15:36:00"]);
    asks("7,1377986401\n8,1377986402", &[], &["--time column2", "--rate"]);
}

#[test]
fn a_late_row_in_a_repeated_hour_stays_in_that_hour() {
    let clocks = ["02:20:00", "02:20:02", "02:20:01", "02:20:03", "02:59:59", "02:00:01"];
    let csv = format!("time\n{}", clocks.map(|clock| format!("2023-10-29 {clock}")).join("\n"));
    let due = ["00:20:00", "00:20:02", "00:20:01", "00:20:03", "00:59:59", "01:00:01"];
    let trial = init(csv, &["--time-zone", "Europe/Paris"]);
    assert_eq!(trial.events.times(), due.map(|clock| format!("2023-10-29T{clock}")));
}

#[test]
fn a_time_in_json_keeps_all_its_digits_and_infinity_is_null() {
    let lines = "{\"a\":[1,{\"b\":2.5}],\"s\":\"3 \\\" NaN\",\"time\":1650000000.987654321,\"v\":1.5}\n\
                 {\"time\":1650000001.5,\"v\":Infinity}\n{\"time\":1650000002,\"v\":-Infinity}";
    let events = init(lines, &[]).events;
    assert_eq!(events.at(2), ["1650000000987654321", "1650000001500000000", "1650000002000000000"]);
    assert_eq!((events.column("v"), events.column("s")[0]), (vec!["1.5", "", ""], "3 \" NaN"));
}

#[test]
fn a_file_without_times_gets_a_rate_and_a_warning() {
    let trial = init("name,trip_time\nann,30\nbob,40", &[]);
    assert_eq!(trial.events.at(2), ["0", "1000000"]);
    assert_eq!(trial.fields(), "name:string trip_time:int");
    trial.assert_says("--time");
}

#[test]
fn one_bad_time_is_an_error_and_not_a_reason_to_ignore_the_column() {
    let csv = "ts,n\n2024-01-01,1\n2024-01-02,2\nsoon,3\n2024-01-04,4";
    asks(csv, &[], &["line 4", "column 1 (`ts`)", "`soon`"]);
    asks(csv.replace("soon", ""), &[], &["line 4", "--skip-empty"]);
    let trial = init(csv.replace("soon", ""), &["--skip-empty", "ts"]);
    assert_eq!(trial.events.column("n"), ["1", "2", "4"]);
}

#[test]
fn an_ambiguous_date_is_settled_by_an_option_and_the_workload_runs_from_anywhere() {
    let csv = "day,n\n01/02/1970,1\n";
    asks(csv, &[], &["line 2", "date_order", "--date-order"]);
    assert_eq!(init(csv, &["--rate", "5"]).fields(), "day:string n:int");
    let trial = init(csv, &["--date-order", "mdy"]);
    let elsewhere = Scratch::new();
    assert_eq!(events_of(&elsewhere, &trial.workload).times(), ["1970-01-02T00:00:00"]);
    elsewhere.run(&["events", "w.toml", "--set", "loops=3"]).exits(0).prints("\n2,Event,");
}

#[test]
fn what_init_found_stands_in_the_workload_so_that_another_file_is_read_alike() {
    let trial = init("day;x\n13/02/2024;1,5\n", &[]);
    trial.scratch.write("other.csv", "day;x\n01/02/2024;1.500\n");
    let output = trial.scratch.run(&["events", "w.toml", "--set", "file=other.csv"]);
    output.exits(0).prints("0,Event,1706745600000000000,1500.0");
}
