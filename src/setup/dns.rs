//! The few DNS questions that the system's resolver has no call for.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use anyhow::{Result, ensure};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Name, Packet, PacketFlag, Question, TYPE};

const TIMEOUT: Duration = Duration::from_secs(3);

/// A question that fails has no answers: discovery only makes suggestions.
pub struct Resolver(SocketAddr);

impl Resolver {
    /// By default it asks the system's first name server.
    pub fn new(server: Option<SocketAddr>) -> Self {
        Self(server.unwrap_or_else(|| {
            let settings = std::fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
            let mut servers = settings
                .lines()
                .filter_map(|line| line.strip_prefix("nameserver")?.trim().parse().ok());
            SocketAddr::new(servers.next().unwrap_or(Ipv4Addr::LOCALHOST.into()), 53)
        }))
    }

    /// Hosts and ports, the preferred first.
    pub fn services(&self, name: &str) -> Vec<(String, u16)> {
        let mut found = self.ask(name, TYPE::SRV, |data| match data {
            RData::SRV(srv) => Some((srv.priority, srv.target.to_string(), srv.port)),
            _ => None,
        });
        found.sort();
        // A target of "." says that there is no such service (RFC 2782).
        let offered = found.into_iter().filter(|(_, host, _)| !host.trim_matches('.').is_empty());
        offered.map(|(_, host, port)| (host, port)).collect()
    }

    pub fn exchangers(&self, domain: &str) -> Vec<String> {
        self.ask(domain, TYPE::MX, |data| match data {
            RData::MX(mx) => Some(mx.exchange.to_string().to_lowercase()),
            _ => None,
        })
    }

    pub fn has_address(&self, host: &str) -> bool {
        [TYPE::A, TYPE::AAAA].into_iter().any(|kind| !self.ask(host, kind, |_| Some(())).is_empty())
    }

    fn ask<T>(&self, name: &str, kind: TYPE, read: impl Fn(&RData) -> Option<T>) -> Vec<T> {
        let exchange = || -> Result<Vec<T>> {
            let mut query = Packet::new_query(fastrand::u16(..));
            query.set_flags(PacketFlag::RECURSION_DESIRED);
            query.questions.push(Question::new(
                Name::new(name)?,
                kind.into(),
                CLASS::IN.into(),
                false,
            ));
            let socket = socket_towards(self.0)?;
            socket.set_read_timeout(Some(TIMEOUT))?;
            socket.send(&query.build_bytes_vec()?)?;
            let mut buffer = [0; 4096];
            let length = socket.recv(&mut buffer)?;
            let reply = Packet::parse(&buffer[..length])?;
            ensure!(reply.id() == query.id());
            Ok(reply.answers.iter().filter_map(|answer| read(&answer.rdata)).collect())
        };
        exchange().unwrap_or_default()
    }
}

/// Connecting it sends nothing, but picks the address of this host that would be used.
fn socket_towards(peer: SocketAddr) -> std::io::Result<UdpSocket> {
    let any: IpAddr =
        if peer.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect(peer).map(|()| socket)
}
