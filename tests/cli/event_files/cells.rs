//! Types, numbers and encodings.

use super::trial::{asks, init};

/// A file with times, and with these lines of further cells.
fn timed(header: &str, rows: &[&str]) -> String {
    let separator = header.chars().find(|c| ";\t".contains(*c)).unwrap_or(',');
    let row = |(second, row)| format!("2022-02-02T08:00:{second:02}Z{separator}{row}\n");
    format!("ts{separator}{header}\n{}", String::from_iter(rows.iter().enumerate().map(row)))
}

#[test]
fn types_come_from_the_whole_file() {
    let rows = "2024-01-01,1,1,1,1,true,NA\n".repeat(3_000);
    let csv = format!("day,whole,late,dirty,code,flag,gap\n{rows}2024-01-02,2,0.5,x,007,FALSE,3");
    let trial = init(csv, &[]);
    assert_eq!(trial.fields(), "whole:int late:float dirty:string code:string flag:bool gap:int");
    trial.assert_says("`dirty` is a string, since line 3002 has `x`");
}

#[test]
fn an_address_is_text_and_changes_no_other_column() {
    let rows = ["172.116.200.101,1.250", "172.116.200.102,2.500", "172.116.200.101,3.125"];
    let trial = init(timed("peer,secs", &rows), &[]);
    assert_eq!(trial.fields(), "peer:string secs:float");
    assert_eq!(trial.events.column("peer")[0], "172.116.200.101");
    assert_eq!(trial.events.column("secs"), ["1.25", "2.5", "3.125"]);
    assert_eq!(
        init(timed("peer,secs", &rows), &["--decimal", ","]).fields(),
        "peer:string secs:int"
    );
}

#[test]
fn cells_that_differ_stay_different_and_codes_stay_text() {
    for cells in [
        ["2.10", "2.1", "2.9"],
        ["31E2", "5E1", "80E3"],
        ["9007199254740993", "9007199254740992", "0.5"],
        ["0.12345678901234567891", "0.12345678901234567892", "1"],
        ["+5", "5", "6"],
        ["1.100.200", "1.100.300", "1.200.100"],
    ] {
        let trial = init(timed("x", &cells), &[]);
        assert_eq!((&*trial.fields(), trial.events.column("x")), ("x:string", cells.to_vec()));
    }
    init(timed("x", &["2.10", "2.1"]), &[]).assert_says("lines 2 and 3 differ");
    let wide = ["9007199254740993", "9007199254740992"];
    let trial = init(timed("x", &wide), &[]);
    assert_eq!((&*trial.fields(), trial.events.column("x")), ("x:int", wide.to_vec()));
    let written_by_programs = init(timed("x", &["1e3", "1.5E4", "25E-1", "1.50"]), &[]);
    assert_eq!(written_by_programs.events.column("x"), ["1000.0", "15000.0", "2.5", "1.5"]);
    let json = "{\"x\":9007199254740993,\"y\":1}\n{\"x\":0.5,\"y\":1.0}";
    assert_eq!(init(json, &[]).fields(), "x:string y:float");
}

#[test]
fn each_column_has_the_decimal_mark_that_its_own_cells_prove() {
    let trial = init(timed("price;lat", &["1.234,5;48.1372", "2,5;11.5"]), &[]);
    assert_eq!(trial.events.column("price"), ["1234.5", "2.5"]);
    assert_eq!(trial.events.column("lat"), ["48.1372", "11.5"]);
    trial.assert_has("decimal = { price = \",\" }");
}

#[test]
fn a_number_with_decimals_or_thousands_is_asked_about() {
    for (csv, mark, due) in [
        (timed("price;qty", &["2,5;1.200"]), ",", "1200"),
        (timed("price\tqty", &["2,5\t1.200"]), ".", "1.2"),
        (timed("price,qty", &["2.5,\"1,200\""]), ".", "1200"),
    ] {
        asks(&csv, &[], &["`qty`", "line 2", "--decimal"]);
        let trial = init(&csv, &["--decimal", mark]);
        assert_eq!([trial.events.column("price"), trial.events.column("qty")], [["2.5"], [due]]);
    }
}

#[test]
fn a_column_that_mixes_decimal_marks_is_text_with_a_warning() {
    let long = format!("day;x\n{}{}", "9:00;1.5\n".repeat(300), "9:01;2,5\n".repeat(300));
    for (csv, line) in [("day;x\n9:00;1.5\n9:01;2,5", 3), (&long, 302)] {
        let trial = init(csv, &[]);
        assert_eq!(trial.fields(), "x:string");
        trial.assert_says(&format!("marks: line 2 has `1.5`, and line {line} has `2,5`"));
    }
}

#[test]
fn text_that_is_not_utf_8_needs_its_encoding_named() {
    for (label, city) in [
        ("shift_jis", "京都"),
        ("windows-1251", "Казань"),
        ("windows-1250", "Łódź"),
        ("windows-1252", "Málaga"),
    ] {
        let csv = timed("city", &["Oslo", city]);
        let bytes = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&csv).0;
        asks(&bytes, &[], &["line 3", "`encoding`", "--encoding"]);
        assert_eq!(init(&bytes, &["--encoding", label]).events.column("city"), ["Oslo", city]);
    }
    let utf_16 = |text: String| Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
    let csv = timed("city", &["京都"]);
    asks(utf_16(csv.clone()), &[], &["line 1", "--encoding"]);
    assert_eq!(init(utf_16(csv.clone()), &["--encoding", "utf-16be"]).events.at(3), ["京都"]);
    assert_eq!(init(utf_16(format!("\u{feff}{csv}")), &[]).events.at(3), ["京都"]);
}

#[test]
fn awkward_names_stay_text() {
    let header = ",{{ 1 }},select,\"a\"\"b\\\",x,x,\u{1b}[2J,{% when";
    let rows = "0,0.5,k,1,1,2,1,2024-01-01\n1,1.5,k,1,3,4,1,2024-01-02";
    let trial = init(format!("{header}\n{rows}"), &[]);
    let names = "column1:int {{ 1 }}:float select:string a\"b\\:int x:int x_6:int \u{1b}[2J:int";
    assert_eq!(trial.fields(), names);
    assert!(!trial.workload.contains('\u{1b}'));
    let results = trial.scratch.run(&["results", "w.toml"]).exits(0).stdout;
    assert_eq!(results.lines().count(), 4, "{results}");
}
