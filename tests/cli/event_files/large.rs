//! Large files. `.ci/full.d/large-files` runs these, and shows what they measure.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{BINARY, Scratch};

/// The binary under GNU time, which writes its peak memory in KiB to the file `peak`.
fn measured(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = Command::new("/usr/bin/time");
    command.args(["-f", "%M", "-o", "peak", BINARY]).args(args).current_dir(scratch.path(""));
    command
}

fn assert_within_2_gb(scratch: &Scratch, step: &str, start: Instant) {
    let peak_bytes = 1024 * scratch.read("peak").trim().parse::<u64>().unwrap();
    println!("{step}: {:.0?}, with a peak of {} MB", start.elapsed(), peak_bytes / 1_000_000);
    assert!(peak_bytes < 2_000_000_000);
}

#[test]
#[ignore = "writes 1 GB, and needs GNU time"]
fn a_shuffled_gigabyte_is_sorted_within_2_gb_of_memory() {
    let megabytes = std::env::var("SHUFFLED_MB").map_or(1_000, |size| size.parse().unwrap());
    let scratch = Scratch::new();
    let mut file = BufWriter::new(File::create(scratch.path("shuffled.csv")).unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut rows, mut bytes) = (0_u64, 0);
    writeln!(file, "time_ms,row,symbol,price").unwrap();
    while bytes < megabytes * 1_000_000 {
        let time_ms = 1_650_000_000_000 + random.next_u64() % 86_400_000;
        let (symbol, cents) = (random.next_u32() % 50_000, random.next_u32() % 100_000);
        let line = format!("{time_ms},{rows},S{symbol},{}.{:02}\n", cents / 100, cents % 100);
        file.write_all(line.as_bytes()).unwrap();
        (rows, bytes) = (rows + 1, bytes + line.len());
    }
    file.flush().unwrap();

    let start = Instant::now();
    let init = measured(&scratch, &["init", "shuffled.csv"]).output().unwrap();
    assert!(init.status.success(), "{}", String::from_utf8_lossy(&init.stderr));
    assert_within_2_gb(&scratch, &format!("init on {rows} rows"), start);

    scratch.write("w.toml", init.stdout);
    let start = Instant::now();
    let mut events =
        measured(&scratch, &["events", "w.toml"]).stdout(Stdio::piped()).spawn().unwrap();
    let (mut previous, mut count) = (None, 0);
    for line in BufReader::new(events.stdout.take().unwrap()).lines().skip(1) {
        let line = line.unwrap();
        let mut numbers = line.split(',').skip(2).map(|cell| cell.parse::<u64>().unwrap());
        // The row's number shows that ties stay as written, and that no row comes twice.
        let time_and_row = Some((numbers.next(), numbers.next()));
        assert!(previous < time_and_row, "{line}");
        (previous, count) = (time_and_row, count + 1);
    }
    assert!(events.wait().unwrap().success());
    assert_eq!(count, rows);
    assert_within_2_gb(&scratch, "events", start);
}

/// Speeds are printed and not asserted.
#[test]
#[ignore = "a measurement"]
fn init_reads_a_file_of_any_width() {
    const ROWS: usize = 500;
    let mut previous_s = None;
    for columns in [100, 1_000, 10_000] {
        let mut csv = String::from_iter((0..columns).map(|column| format!("c{column},"))) + "ts\n";
        for row in 0..ROWS {
            for column in 0..columns {
                let number = (row * 31 + column * 17) % 997;
                csv +=
                    &[format!("{number},"), format!("{number}.25,"), format!("k{},", number % 9)]
                        [column % 3];
            }
            csv += &format!("{}\n", 1_650_000_000 + row);
        }
        let scratch = Scratch::new();
        scratch.write("wide.csv", csv);
        let seconds = (0..3).map(|_| {
            let start = Instant::now();
            scratch.run(&["init", "wide.csv"]).exits(0).prints(&format!("c{} = ", columns - 1));
            start.elapsed().as_secs_f64()
        });
        let seconds = seconds.fold(f64::INFINITY, f64::min);
        let ratio =
            previous_s.map(|previous: f64| format!(", {:.1} times as long", seconds / previous));
        println!("{columns} columns: {seconds:.3} s{}", ratio.unwrap_or_default());
        previous_s = Some(seconds);
    }
}
