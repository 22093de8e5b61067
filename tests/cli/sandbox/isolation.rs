//! What an engine finds when it looks outside. It is aimed only at what the test has made.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};

use super::{BRIEFLY, Trial, misfit};
use crate::support::Output;

#[test]
fn an_engine_can_open_no_file() {
    let mut trial = Trial::new();
    let path = trial.scratch.write("secret", "untouched").path("secret");
    trial.misfit("file=secret").misfit(&format!("file={}", path.display()));
    trial.run(0, &[BRIEFLY, &["--verbose"]]).output.says("engine: files: []");
    assert_eq!(trial.scratch.read("secret"), "untouched");
}

#[test]
fn an_engine_can_reach_no_socket() {
    let bind_both = |_| {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        UdpSocket::bind(tcp.local_addr().unwrap()).ok().map(|udp| (tcp, udp))
    };
    let (tcp, udp) = (0..100).find_map(bind_both).unwrap();
    Trial::new()
        .misfit(&format!("port={}", tcp.local_addr().unwrap().port()))
        .run(0, &[BRIEFLY, &["--verbose"]])
        .output
        .says(r#"tcp: Err("access-denied")"#)
        .says(r#"udp: Err("access-denied")"#)
        .says(r#"lookup: Err("permanent-resolver-failure")"#);
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(udp.recv(&mut [0; 16]).unwrap_err().kind(), ErrorKind::WouldBlock);
}

/// What `misfit` logs of its world in one pass.
fn observation(more_options: &str) -> Output {
    let engine = misfit(&format!("observe=true{more_options}"));
    let scratch = Trial::new().scratch;
    let mut command = scratch.command(&["results", "workload.toml", "--verbose", "-e", &engine]);
    Output::of(command.env("SECRET", "hidden")).exits(0)
}

#[test]
fn an_engine_has_no_variables_arguments_folder_or_input() {
    observation("")
        .says("variables: []")
        .says("arguments: []")
        .says("folder: None")
        .says("input: Err(StreamError::Closed)");
}

#[test]
fn clocks_and_randomness_are_the_same_each_time_however_long_the_engine_took() {
    let quick = observation("").says("random: ").says("insecure: ").says("wall: (0, 1000)");
    assert_eq!(quick.says("monotonic: [1000, 2000]").stderr, observation(",spin=1000000").stderr);
}

/// The time in the last line that starts so, which `misfit` logs in `finish`.
fn last_reading(output: &Output, clock: &str) -> u64 {
    let (_, reading) = output.stderr.rsplit_once(clock).expect(clock);
    reading.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

#[test]
fn the_clocks_advance_across_a_sleep_by_exactly_its_length() {
    let [short, long] = [",stall_ms=1", ",stall_ms=200"].map(observation);
    for clock in ["monotonic: [", "wall: (0, "] {
        assert_eq!(last_reading(&long, clock) - last_reading(&short, clock), 199_000_000);
    }
}

#[test]
fn what_an_engine_logs_is_shown_only_when_asked_for() {
    let output = Trial::new().misfit("observe=true").run(0, &[BRIEFLY]).output;
    assert!(!(output.stdout + &output.stderr).contains("variables"));
}
