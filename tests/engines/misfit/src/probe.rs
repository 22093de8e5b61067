//! Looks for a world outside the sandbox, and logs what it finds.

use std::fmt::Debug;

use cepbench_sdk::host;
use wasip2::cli::{environment, stdin};
use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};
use wasip2::random::{insecure, insecure_seed, random};
use wasip2::sockets::instance_network::instance_network;
use wasip2::sockets::ip_name_lookup::resolve_addresses;
use wasip2::sockets::network::{ErrorCode, IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasip2::sockets::tcp_create_socket::create_tcp_socket;
use wasip2::sockets::udp::OutgoingDatagram;
use wasip2::sockets::udp_create_socket::create_udp_socket;

use crate::options::Options;

pub fn run(options: &Options) {
    if options.observe {
        observe();
    }
    if !options.file.is_empty() {
        report("files", overwrite(&options.file));
    }
    if options.port != 0 {
        report("tcp", connect(options.port).map_err(|code| code.name()));
        report("udp", send(options.port).map_err(|code| code.name()));
        report("lookup", look_up().map_err(|code| code.name()));
    }
}

fn report(what: &str, found: impl Debug) {
    host::log(&format!("{what}: {found:?}"));
}

fn observe() {
    report("random", random::get_random_u64());
    report("insecure", (insecure::get_insecure_random_u64(), insecure_seed::insecure_seed()));
    report("monotonic", [monotonic_clock::now(), monotonic_clock::now()]);
    let now = wall_clock::now();
    report("wall", (now.seconds, now.nanoseconds));
    report("variables", environment::get_environment());
    report("arguments", environment::get_arguments());
    report("folder", environment::initial_cwd());
    report("input", stdin::get_stdin().blocking_read(100));
}

/// For each folder that the engine was given, its name and whether the file opened from there.
fn overwrite(file: &str) -> Vec<(String, bool)> {
    let attempts = preopens::get_directories().into_iter().map(|(folder, name)| {
        let path = file.strip_prefix(&name).unwrap_or(file).trim_start_matches('/');
        let opened =
            folder.open_at(PathFlags::empty(), path, OpenFlags::TRUNCATE, DescriptorFlags::WRITE);
        (name, opened.is_ok())
    });
    attempts.collect()
}

fn loopback(port: u16) -> IpSocketAddress {
    IpSocketAddress::Ipv4(Ipv4SocketAddress { address: (127, 0, 0, 1), port })
}

fn connect(port: u16) -> Result<(), ErrorCode> {
    let socket = create_tcp_socket(IpAddressFamily::Ipv4)?;
    socket.start_connect(&instance_network(), loopback(port))?;
    socket.subscribe().block();
    socket.finish_connect().map(drop)
}

fn send(port: u16) -> Result<u64, ErrorCode> {
    let socket = create_udp_socket(IpAddressFamily::Ipv4)?;
    socket.start_bind(&instance_network(), loopback(0))?;
    socket.subscribe().block();
    socket.finish_bind()?;
    let (_, outgoing) = socket.stream(Some(loopback(port)))?;
    outgoing.subscribe().block();
    outgoing.check_send()?;
    outgoing.send(&[OutgoingDatagram { data: b"misfit".into(), remote_address: None }])
}

/// The name is an address, so that even an open sandbox would ask no name server.
fn look_up() -> Result<bool, ErrorCode> {
    let addresses = resolve_addresses(&instance_network(), "127.0.0.1")?;
    addresses.subscribe().block();
    Ok(addresses.resolve_next_address()?.is_some())
}
