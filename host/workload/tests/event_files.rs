//! Event files, as workloads that were written by hand read them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;

const CLEAN: &str = "ts,trade name,price,qty\n\
                     2024-01-05 09:30:00,Café,1234.5,1200\n\
                     2024-01-13 14:05:00,NA,,7\n";
const FIELDS: &str = "'trade name' = 'string'\nprice = 'float'\nqty = 'int'";

fn read(fields: &str, keys: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded> {
    let scratch = Folder::new();
    let text = format!("[stream.T]\n{fields}\n[[source]]\nfile = 'e.csv'\ntime = 'ts'\n{keys}");
    let base_dir = scratch.write("e.csv", bytes).path("");
    try_load(&Definition { base_dir, ..Definition::from_text("w.toml", &text) })
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// The clean file in the ways that people save it.
fn variants() -> Vec<(&'static str, Vec<u8>)> {
    let text = |text: String| text.into_bytes();
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let json = r#"{"ts": "2024-01-05T09:30:00Z", "trade name": "Caf\u00e9", "price": 1234.5, "qty": 1200}

                  {"qty": 7, "ts": "2024-01-13T15:05:00+01:00", "trade name": "NA", "price": NaN}"#;
    vec![
        ("clean", CLEAN.into()),
        ("BOM", text(format!("\u{feff}{CLEAN}"))),
        (
            "UTF-16LE",
            format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("CRLF", text(CLEAN.replace('\n', "\r\n"))),
        ("CR", text(CLEAN.trim().replace('\n', "\r"))),
        ("tabs", text(CLEAN.replace(',', "\t"))),
        ("decimal commas", text(CLEAN.replace(',', ";").replace("1234.5;1200", "1.234,5;1.200"))),
        ("thousands", text(CLEAN.replace("1234.5,1200", "\"1,234.5\",\"1,200\""))),
        ("title", text(format!("Trades, January\n\nexported by hand,,,\n{CLEAN}"))),
        ("empty rows", text(CLEAN.replace('\n', "\n\n,,,\n"))),
        ("spaces", text(CLEAN.replace(',', " , ").replace("Café", "\"Café\""))),
        ("names", text(format!("TS,Trade_Name, Price ,QTY\n{rows}"))),
        ("trailing commas", text(CLEAN.replace('\n', ",\n"))),
        ("header again", text(CLEAN.replace("1200\n", &format!("1200\n{header}\n")))),
        ("null", text(CLEAN.replace(",,", ",n/a,"))),
        (
            "day first",
            text(CLEAN.replace("2024-01-05", "05/01/2024").replace("2024-01-13", "13/01/2024")),
        ),
        (
            "month first",
            text(CLEAN.replace("2024-01-05", "1/5/2024").replace("2024-01-13", "1/13/2024")),
        ),
        ("gzip in two parts", [gzip(&format!("{header}\n")), gzip(rows)].concat()),
        ("JSON Lines", json.into()),
        ("JSON array", text(format!("[{}]", json.replace("}\n", "},\n")))),
        ("gzipped JSON Lines", gzip(json)),
    ]
}

#[track_caller]
fn assert_is_the_clean_file(loaded: &Loaded, variant: &str) {
    assert_eq!(loaded.times_ns(), [1_704_447_000 * SECOND, 1_705_154_700 * SECOND], "{variant}");
    let columns = [0, 1, 2].map(|field| loaded.column(field));
    assert_eq!(columns, [r#""Café" "NA""#, "1234.5 null", "1200 7"], "{variant}");
}

#[test]
fn a_file_as_people_save_it_gives_the_same_events_as_a_clean_one() {
    for (variant, bytes) in variants() {
        let loaded = read(FIELDS, "", bytes).unwrap_or_else(|error| panic!("{variant}: {error:#}"));
        assert_is_the_clean_file(&loaded, variant);
        assert_eq!(loaded.survey.title_lines, if variant == "title" { 3 } else { 0 });
    }
}

fn time_ns(keys: &str, cell: &str) -> Result<i64> {
    Ok(read("", keys, format!("ts|x\n{cell}|1"))?.events[0].time_ns)
}

#[test]
fn other_spellings_of_a_time_are_the_same_instant() {
    for (keys, cell) in [
        ("", "2019-01-15T15:36:00Z"),
        ("", "2019/01/15 15:36:00.000"),
        ("", "2019-01-15 3:36 PM"),
        ("", "20190115T153600"),
        ("", "15.01.2019 15:36"),
        ("", "15-Jan-19 15:36 UTC"),
        ("", "January 15th, 2019 at 3:36 pm"),
        ("", "Tue, 15 Jan 2019 10:36:00 -0500"),
        ("", "Tue Jan 15 15:36:00 2019"),
        ("", "Tue Jan 15 16:36:00 CET 2019"),
        ("time_unit = 'filetime'", "131920401600000000"),
        ("time_unit = 'ticks'", "636831633600000000"),
        ("", "15/Jan/2019:21:06:00 +05:30"),
        ("", "2019-01-15 16:36:00 Europe/Paris"),
        ("", "2019-01-15T16:36:00+01:00[Europe/Paris]"),
        ("time_zone = 'America/New_York'", "2019-01-15 10:36"),
        ("time_zone = '+01:00'", "2019-01-15 16:36"),
        ("date_order = 'ymd'", "19/01/15 15:36"),
        ("time_unit = 's'", "1547566560"),
        ("time_unit = 'ms'", "1.54756656e12"),
        ("time_unit = 'excel'", "43480.65"),
        ("time_unit = 'excel'\ntime_zone = 'Asia/Tokyo'", "43481.025"),
        ("date_order = 'mdy'", "01.15.2019 15:36"),
        ("time_format = '%Y%m%d%H%M'", "201901151536"),
        ("time_format = '%j of %Y, %Hh%M %z'", "015 of 2019, 16h36 +0100"),
    ] {
        assert_eq!(time_ns(keys, cell).unwrap(), 1_547_566_560 * SECOND, "{cell}");
    }
    assert_eq!(
        time_ns("time_unit = 's'", "1547566560.123456789").unwrap(),
        1_547_566_560_123_456_789
    );
    assert_eq!(time_ns("", "1969-12-31 23:59:59,5").unwrap(), -SECOND / 2);
    assert_eq!(time_ns("date_order = 'mdy'", "01.02.1970").unwrap(), 86_400 * SECOND);
    assert_eq!(time_ns("", "12:00:01 AM").unwrap(), SECOND);
}

#[test]
fn a_time_that_is_bad_or_ambiguous_names_the_key_that_settles_it() {
    for (keys, cell, part) in [
        ("", "01/02/2024", "date_order"),
        ("", "1547566560", "time_unit"),
        ("", "2019-02-30", "time_format"),
        ("", "2019-01-15 25:00", "time_format"),
        ("", "2019-01-15 10:00 IST", "time_zone"),
        ("", "01.15.2019", "date_order"),
        ("", "15 Jan 10:20:30", "time_format"),
        ("", "01-15 10:20:30.123", "time_format"),
        ("", "0001-01-01T00:00:00", "no time that is known"),
        ("", "13/01/0001", "no time that is known"),
        ("", "00010101T0000", "no time that is known"),
        ("time_unit = 'excel'", "1e300", "check `time_unit`"),
        ("", "9999-01-01", "outside the years"),
        ("", "", "an empty cell is no time"),
        ("time_unit = 's'", "1547566560000", "check `time_unit`"),
        ("date_order = 'mdy'", "13/01/2024", "date_order"),
        ("time_zone = 'Europe/Paris'", "2024-03-31 02:30", "clocks skip"),
    ] {
        assert_refused(time_ns(keys, cell), &["e.csv, line 2", "column 1 (`ts`)", part]);
    }
}

#[test]
fn an_hour_that_comes_twice_is_read_in_the_order_of_the_rows() {
    let rows =
        ["02:00", "02:30", "02:00", "02:30", "03:00"].map(|time| format!("2024-10-27 {time}"));
    let loaded =
        read("", "time_zone = 'Europe/Paris'", format!("ts\n{}", rows.join("\n"))).unwrap();
    assert!(loaded.times_ns().windows(2).all(|pair| pair[1] - pair[0] == 1_800 * SECOND));
}

fn values(ty: &str, keys: &str, cells: &[&str]) -> Result<String> {
    let rows: String = cells.iter().map(|cell| format!("1;{cell}\n")).collect();
    let keys = format!("time_unit = 's'\n{keys}");
    Ok(read(&format!("x = '{ty}'"), &keys, format!("ts;x\n{rows}"))?.column(0))
}

#[test]
fn cells_are_read_by_their_fields_type() {
    let ints = ["+7", "5.0", "1e3", "−4", "(12)", "3-", "1 000", "NA", "9223372036854775807"];
    let read = "7 5 1000 -4 -12 -3 1000 null 9223372036854775807";
    assert_eq!(values("int", "", &ints).unwrap(), read);
    assert_eq!(values("float", "", &["1,234", "NaN", "0,5"]).unwrap(), "1.234 null 0.5");
    assert_eq!(values("float", "", &["1,234", "0.5"]).unwrap(), "1234.0 0.5");
    assert_eq!(values("float", "decimal = ','", &["1.234"]).unwrap(), "1234.0");
    assert_eq!(values("bool", "", &["TRUE", "no", "1", "null"]).unwrap(), "true false true null");
    let strings = ["null", "007", "", "5\" pipe", "\" a;\"\"b\"\"\r\n\""];
    let read = r#""null" "007" null "5\" pipe" " a;\"b\"\n""#;
    assert_eq!(values("string", "", &strings).unwrap(), read);
}

#[test]
fn a_bad_cell_names_its_file_line_and_column() {
    for (ty, cell, part) in [
        ("int", "1.5", "no whole number"),
        ("int", "9223372036854775808", "no whole number of 64 bits"),
        ("float", "inf", "no number"),
        ("float", "1e999", "too large"),
        ("float", "12abc", "no number"),
        ("float", "1,23,4", "no number"),
        ("float", "1,234", "set decimal"),
        ("float", "1.234", "set decimal"),
        ("bool", "maybe", "neither true nor false"),
    ] {
        assert_refused(
            values(ty, "", &["1\r\n", cell]),
            &["e.csv, line 4", "column 2 (`x`)", part],
        );
    }
    assert_refused(values("float", "", &["0.5", "0,5"]), &["line 3", "with a decimal point"]);
}

#[test]
fn a_damaged_file_is_refused_and_never_read_in_part() {
    let row = |row: &str| format!("{CLEAN}{row}\n{}", CLEAN.lines().last().unwrap()).into_bytes();
    let zipped = gzip(CLEAN);
    for (bytes, parts) in [
        (row("2024-01-14,a,1"), ["line 4", "has 4 columns, and this row has 3"]),
        (row("2024-01-14,a,b,1,1"), ["line 4", "this row has 5"]),
        (row("2024-01-14,\"a,1,1"), ["line 4", "never closed"]),
        (row("2024-01-14,\"a\"b,1,1"), ["line 4", "follows the closing quote"]),
        (row("Total,,1234.5,1207"), ["line 4", "skip_rows"]),
        ([CLEAN.as_bytes(), b"2024-01-14,\xe9,1,1"].concat(), ["line 4", "`encoding`"]),
        (CLEAN.chars().map(|c| c as u8).collect(), ["line 2", "`encoding`"]),
        (CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect(), ["line 1", "`encoding`"]),
        (zipped[..zipped.len() - 6].to_vec(), ["e.csv", "cut short"]),
        (CLEAN.replace("price", "prize").into(), ["no column `price`", "did you mean `prize`?"]),
        (CLEAN.replacen("qty", "qty,qty", 1).into(), ["columns 4 and 5", "could both be"]),
        (b"PK\x03\x04".to_vec(), ["e.csv", "save it as CSV"]),
        (Vec::new(), ["e.csv", "is empty"]),
        (vec![b'x'; 17 << 20], ["line 1", "over 16 MiB"]),
    ] {
        assert_refused(read(FIELDS, "", bytes), &parts);
    }
}

#[test]
fn keys_say_what_a_file_cannot() {
    let rows = CLEAN.split_once('\n').unwrap().1;
    let columns = "columns = ['ts', 'trade name', 'price', 'qty']";
    for (keys, bytes) in [
        (columns.to_string(), rows.replace(',', "|").into_bytes()),
        (format!("{columns}\nskip_lines = 2"), format!("a,b,c,d\n,,EUR,\n{rows}").into()),
        ("skip_rows = ['#', 'Total']".into(), format!("{CLEAN}# end\nTotal,,1,1").into()),
        ("comment = '//'".into(), format!("// a,\"b\n{CLEAN}// ts,\"c\n").into()),
        ("skip_empty = 'qty'".into(), format!("{CLEAN}soon,a,1,\n,b,2,NA").into()),
        ("encoding = 'windows-1252'".into(), CLEAN.chars().map(|c| c as u8).collect()),
        ("encoding = 'utf-16be'".into(), CLEAN.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("ragged = true".into(), CLEAN.replacen("qty", "qty,note", 1).into()),
        (
            "encoding = 'macintosh'".into(),
            CLEAN.replace('é', "\u{8e}").chars().map(|c| c as u8).collect(),
        ),
    ] {
        assert_is_the_clean_file(&read(FIELDS, &keys, bytes).unwrap(), &keys);
    }
}

#[test]
fn json_lines_may_nest_and_leave_keys_out() {
    let json = |lines: &str| read("'user.id' = 'int'\ns = 'string'", "time_unit = 's'", lines);
    let lines = "{\"ts\":1,\"s\":\"\"}\n{\"ts\":2,\"user\":{\"id\":9007199254740993},\"s\":[1]}";
    let loaded = json(lines).unwrap();
    assert_eq!([loaded.column(0), loaded.column(1)], ["null 9007199254740993", r#""" "[1]""#]);
    for (bad, parts) in [
        ("{\"ts\":3,\"user\":{\"id\":\"x\"}}", ["line 3", "key `user.id`"]),
        ("{\"ts\":3,\"ts\":4}", ["line 3", "`ts` stands twice"]),
        ("{\"ts\":3", ["line 3", "one whole JSON object"]),
        (&"{\"a\":".repeat(9_999), ["line 3", "recursion limit"]),
    ] {
        assert_refused(json(&format!("{lines}\n{bad}")), &parts);
    }
    assert_refused(json(&lines.replace("user", "usr")), &["did you mean `usr.id`?"]);
}

#[test]
fn a_row_of_an_unknown_stream_is_an_error_unless_it_is_listed() {
    let text = "[stream]\nBuy.n = 'int'\nSell.m = 'int'\n[[source]]\nstream_column = 'type'\nrate = 1\n\
                csv = '''\ntype,n,m\nBUY,1,\nPing,,\nSell,,2\n'''\n";
    refuses(text, &["w.toml, line 10", "`Ping` names no stream"]);
    assert_eq!(load(&format!("{text}skip_streams = ['Ping']")).column(0), "1 2");
}

#[test]
fn the_format_tsv_is_split_at_tabs_alone() {
    let loaded = read("x = 'string'", "format = 'tsv'\ncolumns = ['ts', 'x']", "9:00\t\"a;b\"");
    assert_eq!(loaded.unwrap().column(0), r#""a;b""#);
    assert_refused(
        read("x = 'int'", "format = 'tsv'", "ts,x\n9:00,1"),
        &["no column `ts`", "check `separator`"],
    );
}

#[test]
fn a_key_that_would_have_no_effect_is_refused() {
    let source = "[stream.T]\nn = 'int'\n[[source]]\nrate = 1\n";
    for (keys, part) in [
        ("csv = 'n'\nname = 'x'", "unknown key `name`"),
        ("csv = 'n'\nencoding = 'latin1'", "`encoding` is for a `file`"),
        ("csv = 'n'\nskip_streams = ['U']", "needs `stream_column`"),
        ("csv = 'type:T,1'\nragged = true", "does not apply to FINCoS"),
        ("csv = 'n'\nsort = true", "`sort` needs `time`"),
        ("csv = 'n'\nformat = 'csv'\nrecords = 'all'", "`records` is for format"),
        ("csv = 'n'\ndecimal = { m = ',' }", "unknown field `m`"),
        ("csv = 'n'\ndelay = { time = 'ms' }", "a delay cannot read the event"),
    ] {
        refuses(&format!("{source}{keys}"), &[part]);
    }
}

#[test]
fn a_field_of_the_type_time_is_read_as_the_time_is_and_moves_with_it() {
    let workload = |keys: &str, rows: &str| {
        format!("stream.T.due = 'time'\n[[source]]\n{keys}\ncsv = '''ts,due\n{rows}'''")
    };
    let seconds = workload("time = 'ts'\ntime_unit = 's'\nloops = 2", "1,1.5\n2,NA");
    assert_eq!(load(&seconds).column(0), "1500000000 null 3500000000 null");
    let stream = &load(&seconds).workload.network.streams[0];
    assert_eq!((stream.fields[0].ty.to_string(), &*stream.time_columns[0]), ("int".into(), "ts"));

    let dates = "13/01/1970 01:00,02/01/1970 01:00";
    let day_first = load(&workload("time = 'ts'\ntime_zone = '+01:00'", dates));
    assert_eq!(day_first.column(0), "86400000000000");
    assert_eq!(load(&workload("rate = 1\ntime_unit = 'ms'", "x,7")).column(0), "7000000");
    refuses(&workload("time = 'ts'", "9:00,soon"), &["column 2 (`due`)", "no time that is known"]);
}

#[test]
fn the_layouts_of_the_debs_challenges_can_be_stated() {
    let stated = |fields: &str, keys: &str, csv: &str| {
        load(&format!("[stream.T]\n{fields}\n[[source]]\n{keys}\ncsv = '''{csv}'''"))
    };
    let plugs = "columns = ['id', 'at', 'value']\ntime = 'at'\ntime_unit = 's'";
    let loaded = stated("value = 'float'", plugs, "1,1377986401,68.451\n2,1377986402,0");
    assert_eq!(loaded.times_ns(), [1_377_986_401 * SECOND, 1_377_986_402 * SECOND]);

    let taxis = "columns = ['cab', 'pickup', 'dropoff']\ntime = 'dropoff'";
    let loaded = stated("pickup = 'time'", taxis, "07A,1970-01-01 00:00:01,1970-01-01 00:02:00");
    assert_eq!((loaded.times_ns(), &*loaded.column(0)), (vec![120 * SECOND], "1000000000"));

    let ticks = "comment = '#'\ntime = ['Date', 'Time']\ndate_order = 'dmy'\n\
                 skip_empty = ['Time', 'Last']";
    let csv = "# Licence, \"as is\n#\nID,Date,Time,Last\n#Name,Day,Clock,Price\n\
               A.FR,02-01-1970,,3.5,\nB.NL,02-01-1970,00:00:01.250,,\nC.FR,02-01-1970,00:00:02.500,4.25,";
    let loaded = stated("ID = 'string'\nLast = 'float'", ticks, csv);
    assert_eq!((loaded.times_ns(), &*loaded.column(1)), (vec![86_402_500 * MS], "4.25"));
    assert_eq!(loaded.survey.title_lines, 0);
}

#[test]
fn a_workload_from_a_result_set_of_format_1_keeps_the_events_that_were_measured() {
    let times_ns = |source: &str, reads_as_format_1| {
        let text = format!("[stream.T]\n[[source]]\ntime = 'ts'\n{source}");
        let definition = Definition { reads_as_format_1, ..Definition::from_text("w", &text) };
        try_load(&definition).unwrap().times_ns()
    };
    let long = "time_unit = 's'\njsonl = '{\"ts\": 1650000000.123456789}'";
    assert_eq!(times_ns(long, false), [1_650_000_000_123_456_789]);
    assert_eq!(times_ns(long, true), [1_650_000_000_123_456_700]);
    let late =
        "time_zone = 'Europe/Paris'\ncsv = \"ts\\n2023-10-29 02:20:02\\n2023-10-29 02:20:01\"";
    let step_ns = |times_ns: Vec<i64>| times_ns[1] - times_ns[0];
    assert_eq!(step_ns(times_ns(late, false)), -SECOND);
    assert_eq!(step_ns(times_ns(late, true)), 3_599 * SECOND);
}
