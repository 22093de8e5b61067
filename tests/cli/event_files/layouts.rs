//! Formats of text, their packing, and where the files are.

use std::fs::File;
use std::io::Write;

use super::trial::{Events, Trial, asks, events_of, init};
use crate::support::{Output, Scratch};

const CLEAN: &str = "ts,trade name,price,qty\n\
                     2024-01-05 09:30:00,Café,1234.5,1200\n\
                     2024-01-13 14:05:00,NA,,7\n";
const FIRST: &str =
    r#"{"ts": "2024-01-05T09:30:00Z", "trade name": "Caf\u00e9", "price": 1234.5, "qty": 1200}"#;
const SECOND: &str =
    r#"{"qty": 7, "ts": "2024-01-13T15:05:00+01:00", "trade name": "NA", "price": NaN}"#;

#[track_caller]
fn assert_is_the_clean_file(events: &Events, variant: &str) {
    assert_eq!(events.times(), ["2024-01-05T09:30:00", "2024-01-13T14:05:00"], "{variant}");
    let columns = [3, 4, 5].map(|place| events.at(place));
    assert_eq!(columns, [["Café", "NA"], ["1234.5", ""], ["1200", "7"]], "{variant}");
}

fn packed(packer: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder: Box<dyn Write> = match packer {
        "gzip" => Box::new(flate2::write::GzEncoder::new(&mut bytes, Default::default())),
        "zstd" => Box::new(zstd::Encoder::new(&mut bytes, 1).unwrap().auto_finish()),
        "bzip2" => Box::new(bzip2::write::BzEncoder::new(&mut bytes, Default::default())),
        _ => Box::new(liblzma::write::XzEncoder::new(&mut bytes, 1)),
    };
    encoder.write_all(contents.as_ref()).unwrap();
    drop(encoder);
    bytes
}

#[test]
fn every_way_to_save_a_file_is_inferred_alike() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    for variant in [
        CLEAN.to_string(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.trim().replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";").replace("1234.5", "1.234,5"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        format!("Trades, January\n\nexported by hand,,,\n{CLEAN}"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace(',', " , ").replace("Café", "\"Café\""),
        format!("TS,Trade_Name, Price ,QTY\n{rows}"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("1200\n", &format!("1200\n{header}\n")),
        CLEAN.replace(",,", ",n/a,"),
        CLEAN.replace("2024-01-05", "05/01/2024").replace("2024-01-13", "13/01/2024"),
        CLEAN.replace("2024-01-05", "1/5/2024").replace("2024-01-13", "1/13/2024"),
        format!("# made by a tool,\"v2\n#\n{header}\n#when,what,euros,count\n{rows}# the end\n"),
        format!("# {CLEAN}"),
        format!("{FIRST}\n\n{SECOND}"),
        format!("[{FIRST},{SECOND}]"),
        format!("[\r\n  {FIRST},\r\n  {SECOND}\r\n]\r\n").replace(", ", ",\r\n    "),
        format!("{FIRST}\n{SECOND}\n").replace(", ", ",\n"),
        format!("{{\"count\":2,\"tags\":[\"]\"],\"Records\":[{FIRST},{SECOND}],\"next\":{{}}}}"),
        format!("{{\"Records\":[{FIRST}]}}{{\"Records\":[]}}\n{{\"Records\":[{SECOND}]}}"),
    ] {
        assert_is_the_clean_file(&init(&variant, &[]).events, &variant);
    }
}

#[test]
fn a_packed_file_is_read_through_all_its_parts_and_never_in_part() {
    let (start, rest) = CLEAN.split_at(CLEAN.find("2024-01-13").unwrap());
    for packer in ["gzip", "zstd", "bzip2", "xz"] {
        let bytes = [packed(packer, start), packed(packer, rest)].concat();
        assert_is_the_clean_file(&init(&bytes, &[]).events, packer);
        asks(&bytes[..bytes.len() - 6], &[], &["cut short"]);
        asks(packed("gzip", &bytes), &[], &["packed twice"]);
    }
}

#[test]
fn json_that_is_unclear_or_damaged_is_refused_with_its_cause() {
    let two = format!("{{\"users\":[{{\"a\":1}}],\"trades\":[{FIRST},{SECOND}]}}");
    asks(&two, &[], &["--records users", "--records trades"]);
    assert_is_the_clean_file(&init(&two, &["--records", "trades"]).events, "two arrays");
    asks(&two, &["--records", "sales"], &["no key `sales`"]);
    asks(format!("[\n{FIRST},\n{SECOND}"), &[], &["line 3", "cut short"]);
    asks(format!("[\n{FIRST},\n7]"), &[], &["line 3", "`7` stands where an object"]);
    asks(format!("[\n{FIRST},\n{{\n\"a\" 1}}]"), &[], &["line 4", "expected `:`"]);
    asks(format!("{{\"data\":{{\"items\":[{FIRST}]}}}}"), &[], &["too deep", "`data.items`"]);
}

#[test]
fn a_zeek_log_is_read_by_its_own_description() {
    let log = "#separator \\x09\n#empty_field\t(empty)\n#unset_field\t-\n#path\tdns\n\
               #fields\tts\tuid\trtt\tcode\tAA\tnote\n#types\ttime\tstring\tinterval\tstring\tbool\tstring\n\
               1650000000.250000\tCx1\t0.5\t12\tT\t\"a\n\
               1650000001.500000\tCy2\t-\t-\tF\t(empty)\n#close\t2022-04-15\n";
    let trial = init(log, &[]);
    assert_eq!(trial.fields(), "uid:string rtt:float code:string AA:bool note:string");
    let output = trial.scratch.run(&["events", "w.toml"]).exits(0);
    output
        .prints("0,Event,1650000000250000000,Cx1,0.5,12,true,\"\"\"a\"\n")
        .prints("1,Event,1650000001500000000,Cy2,,,false,\"\"\n");
    let by_hand =
        "stream.Dns.uid = 'string'\n[[source]]\nfile = 'events'\ntime = 'ts'\ntime_unit = 's'";
    assert_eq!(events_of(&trial.scratch, by_hand).column("uid"), ["Cx1", "Cy2"]);
    assert_eq!(init(log.replace('\n', " \n"), &[]).fields(), trial.fields());
    asks(format!("{log}#fields\tts\tother\n"), &[], &["line 10", "other fields"]);
}

#[test]
fn annotations_above_a_header_are_comments() {
    let csv = "#group,false,false,false,true\n#datatype,string,dateTime:RFC3339,double,string\n\
               #default,_result,,,\n,result,_time,_value,host\n\
               ,,2022-07-01T06:00:00Z,0.5,h1\n,,2022-07-01T06:00:10Z,0.75,h1\n";
    let events = init(csv, &[]).events;
    assert_eq!(events.times(), ["2022-07-01T06:00:00", "2022-07-01T06:00:10"]);
    assert_eq!(events.column("_value"), ["0.5", "0.75"]);
}

#[test]
fn an_event_that_starts_with_a_hash_is_no_comment() {
    let trial = init("colour,ts\n#ff0000,2022-01-01\nblue,2022-01-02\n", &[]);
    assert_eq!(trial.events.column("colour"), ["#ff0000", "blue"]);
    let trial = init("tag,who\n#rust,ann\nnone,bob\n", &[]);
    assert_eq!(trial.events.column("who"), ["ann", "bob"]);
}

#[test]
fn a_header_that_is_one_name_short_has_row_names_only_if_they_look_it() {
    let csv = "\"date\",\"Temp\"\n\"41\",\"2022-07-01 06:00:00\",19.5\n\"42\",\"2022-07-01 06:01:00\",19.7";
    let events = init(csv, &[]).events;
    assert_eq!(events.times(), ["2022-07-01T06:00:00", "2022-07-01T06:01:00"]);
    assert_eq!(events.column("Temp"), ["19.5", "19.7"]);
    let unquoted_commas = "ts,v\n1650000000,1,5\n1650000001,2,5";
    asks(unquoted_commas, &[], &["line 2", "has 2 columns", "--columns"]);
    assert_eq!(init(unquoted_commas, &["--columns", "ts,v,w"]).fields(), "v:int w:int");
}

#[test]
fn xml_is_refused_as_xml() {
    let log = "<log>\n  <event>\n    <string key=\"name\" value=\"open\"/>\n  </event>\n</log>\n";
    asks(log, &[], &["is XML"]);
    asks(format!("<?xml version=\"1.0\"?>\n{log}"), &[], &["is XML"]);
    assert_eq!(init("<TICKER>,<VOL>\nA,1", &[]).fields(), "<TICKER>:string <VOL>:int");
}

#[test]
fn several_files_are_one_source_in_the_order_of_their_names() {
    let days = || {
        let scratch = Scratch::new();
        scratch.write("d[1]/2.csv", "n,ts\n2.5,2022-01-02\n").write("d[1]/.3.csv", "junk");
        scratch.write("d[1]/1.csv", packed("zstd", "ts,n\n2022-01-01,1\n"));
        scratch
    };
    for names in [&["d[[]1]/*.csv"][..], &["d[1]/2.csv", "d[1]/1.csv"]] {
        let scratch = days();
        let output = scratch.run(&[&["init"], names].concat());
        assert_eq!(Trial::of(scratch, output).events.column("n"), ["1.0", "2.5"]);
    }
    let scratch = days();
    let workload = |file| format!("stream.T.n = 'float'\n[[source]]\ntime = 'ts'\nfile = {file}");
    for file in ["'*.csv'", "['2.csv', '?.csv']"] {
        let output = scratch.write("d[1]/w.toml", workload(file)).run(&["events", "./d[1]/w.toml"]);
        assert_eq!(Events::parse(&output.exits(0).stdout).column("n"), ["1.0", "2.5"]);
    }
    scratch.write("d[1]/4.csv", "ts,n\n2022-01-04,four\n");
    scratch.run(&["events", "d[1]/w.toml"]).exits(2).says("4.csv, line 2");
    scratch.write("w.toml", workload("'none/*.csv'"));
    scratch.run(&["events", "w.toml"]).exits(2).says("no file matches none/*.csv");
}

#[test]
fn a_folder_gets_a_message_with_the_pattern_for_its_files() {
    let scratch = Scratch::new();
    scratch.write("days/1.csv", CLEAN).run(&["init", "days"]).exits(2).says("days is a folder");
    scratch.write("w.toml", "stream.T.n = 'int'\n[[source]]\nfile = 'days'\nrate = 1");
    scratch.run(&["events", "w.toml"]).exits(2).says("is a folder").says("days/*.csv");
}

#[test]
fn standard_input_is_read_as_a_file_is() {
    let scratch = Scratch::new();
    scratch.write("events", packed("gzip", CLEAN));
    let piped = |args: &[&str]| {
        let events = File::open(scratch.path("events")).unwrap();
        Output::of(scratch.command(args).stdin(events)).exits(0).stdout
    };
    scratch.write("w.toml", piped(&["init", "-"]));
    assert_is_the_clean_file(&Events::parse(&piped(&["events", "w.toml"])), "piped");
    let cheap = ["-e", "reference", "--runs", "1", "--no-pace", "--no-fuel", "--out", "out"];
    piped(&[&["run", "w.toml", "--sweep", "loops=1,2"], &cheap[..]].concat());
    assert_eq!(crate::support::Summary::of(&scratch, "out").status("reference"), "ok");
}
