//! `cidr_match`.

use std::net::IpAddr;

use crate::Value;

/// None if the text is no address.
pub fn is_in_any(address: &str, ranges: &[Value<'_>]) -> Option<bool> {
    let address: IpAddr = address.parse().ok()?;
    Some(ranges.iter().any(|range| {
        let (network, length) = parse_range(range).expect("the host checks ranges");
        match (address, network) {
            (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros() >= length,
            (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros() >= length,
            _ => false,
        }
    }))
}

/// A network, and how many of its leading bits an address must share.
fn parse_range(range: &Value<'_>) -> Option<(IpAddr, u32)> {
    let Value::Text(range) = range else { return None };
    let (network, length) = range.split_once('/')?;
    Some((network.parse().ok()?, length.parse().ok()?))
}
