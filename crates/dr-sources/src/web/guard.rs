//! Keeps an address that a model or a page chose from reaching this machine or its network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::SourcesError;

#[derive(Debug, thiserror::Error)]
#[error("refused: {0} is not a public address; --allow-host {0} allows it")]
pub(super) struct Refused(String);

/// The hosts that the guard is lifted for, each on one port or on all.
#[derive(Debug)]
pub(super) struct AllowedHosts(Vec<(Host, Option<u16>)>);

impl AllowedHosts {
    pub(super) fn parse(hosts: &[String]) -> Result<Self, SourcesError> {
        let parse = |host: &String| {
            parse_host(host).ok_or_else(|| SourcesError::BadHost { host: host.clone() })
        };
        hosts.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn contains(&self, url: &Url) -> bool {
        self.0.iter().any(|(host, port)| {
            url.host().is_some_and(|theirs| theirs == *host)
                && (port.is_none() || *port == url.port_or_known_default())
        })
    }
}

fn parse_host(text: &str) -> Option<(Host, Option<u16>)> {
    let text = text.trim();
    let text = text.split_once("://").map_or(text, |(_, rest)| rest);
    let text = text.trim_end_matches('/');
    if let Ok(address) = text.parse() {
        return Some((Host::Ipv6(address), None));
    }
    let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((host, port)) => (host, Some(port.parse().ok()?)),
        None => (text, None),
    };
    let host = Host::parse(host).ok()?;
    (!text.contains(['*', ','])).then_some((host, port))
}

/// Checks a host that is an address itself, since that never reaches [`PublicResolver`].
pub(super) fn check_literal(url: &Url) -> Result<(), Refused> {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => IpAddr::V4(address),
        Some(Host::Ipv6(address)) => IpAddr::V6(address),
        _ => return Ok(()),
    };
    check_all(url.host_str().unwrap_or_default(), [address])
}

/// Checks a name that a proxy will resolve. One that is unknown here is left to the proxy.
pub(super) async fn check_name(name: &str) -> Result<(), Refused> {
    let found = tokio::net::lookup_host((name, 0)).await;
    check_all(name, found.into_iter().flatten().map(|found| found.ip()))
}

fn check_all(host: &str, addresses: impl IntoIterator<Item = IpAddr>) -> Result<(), Refused> {
    if addresses.into_iter().all(is_public) {
        Ok(())
    } else {
        Err(Refused(host.to_owned()))
    }
}

/// Checks the very addresses that are connected to, so a name cannot change its answer in between.
pub(super) struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let name = name.as_str();
            let found: Vec<SocketAddr> = tokio::net::lookup_host((name, 0)).await?.collect();
            check_all(name, found.iter().map(SocketAddr::ip))?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let special = matches!(
        address.octets(),
        [0, ..] // this network
            | [100, 64..=127, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [198, 18..=19, ..] // benchmarking
            | [224..=255, ..] // multicast, reserved and broadcast
    );
    !(special
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried =
        |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they carry.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
        // Protocol assignments, such as Teredo, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}

// Nothing here resolves a name or opens a connection.
#[cfg(test)]
mod tests {
    use super::*;

    fn passes(host: &str) -> bool {
        check_literal(&Url::parse(&format!("http://{host}/")).unwrap()).is_ok()
    }

    #[test]
    fn only_public_addresses_pass_however_they_are_written() {
        let refused = "0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 169.254.0.9
            172.16.0.1 172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1
            255.255.255.255 2130706433 0x7f.1 017700000001 127.1 [::] [::1] [::10.0.0.1]
            [::ffff:10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:a00:1::] [2001::1]
            [2001:db8::1] [fc00::1] [fd12::1] [fe80::1] [fec0::1] [ff02::1]";
        for host in refused.split_whitespace() {
            assert!(!passes(host), "{host}");
        }
        let public = "11.0.0.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.1.1.1
            [::ffff:11.0.0.1] [64:ff9b::11.0.0.1] [2002:b00:1::] [2001:200::1] [2a00::1]";
        for host in public.split_whitespace() {
            assert!(passes(host), "{host}");
        }
    }

    #[test]
    fn one_private_address_refuses_a_name() {
        let addresses = ["11.0.0.1", "10.0.0.1"].map(|text| text.parse().unwrap());
        assert!(check_all("both.test", addresses).is_err());
    }

    #[test]
    fn an_allowed_host_is_that_host_and_port_only() {
        let hosts = ["Wiki.Test", "10.0.0.1:80", "::1", "http://[fd00::1]:81/"];
        let allowed = AllowedHosts::parse(&hosts.map(String::from)).unwrap();
        for (url, expected) in [
            ("https://wiki.test:8443/a", true),
            ("http://sub.wiki.test/", false),
            ("http://wiki.test@10.0.0.2/", false),
            ("http://10.0.0.1/", true),
            ("https://10.0.0.1/", false),
            ("http://[::1]:9/", true),
            ("http://[fd00::1]:81/", true),
            ("http://[fd00::1]:82/", false),
        ] {
            let contained = allowed.contains(&url.parse().unwrap());
            assert_eq!(contained, expected, "{url}");
        }
        for bad in ["", "a b", "*.test", "a,b", "a:http", "a/path"] {
            assert!(AllowedHosts::parse(&[bad.into()]).is_err(), "{bad}");
        }
    }
}
