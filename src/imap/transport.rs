//! TCP and TLS to an account's server.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use async_native_tls::{Certificate, Protocol, TlsConnector};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{Error, Result};
use crate::config::{AccountConfig, Security};

pub trait Duplex: AsyncRead + AsyncWrite + Unpin + Send + Sync {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Duplex for T {}

pub type Stream = Box<dyn Duplex>;

/// The contents of `ca_file`, or nothing for the system's certificates.
type Trust = Option<Vec<u8>>;
/// When it was first asked for, and the connector once it is asked for again.
type Kept = (Instant, Option<native_tls::TlsConnector>);

static CONNECTORS: Mutex<BTreeMap<Trust, Kept>> = Mutex::new(BTreeMap::new());
/// After this, a change in the system's certificates is noticed.
const CONNECTOR_LIFETIME: Duration = Duration::from_secs(600);

pub async fn connect(account: &AccountConfig, port: u16) -> Result<Stream> {
    let host = account.host.as_str();
    let unreachable = |cause: &dyn std::fmt::Display| {
        Error::Lost(format!(
            "cannot reach {host}:{port} ({cause}); check `host`, `port` and that the server is up"
        ))
    };
    let stream = timeout(account.timeout, TcpStream::connect((host, port)))
        .await
        .map_err(|_| unreachable(&"timed out"))?
        .map_err(|error| unreachable(&error))?;
    if account.security == Security::Plain
        && !account.allow_plain
        && !stream.peer_addr()?.ip().is_loopback()
    {
        return Err(Error::Setup(format!("{host} is not on loopback; use `security = \"tls\"`")));
    }
    stream.set_nodelay(true)?;
    Ok(Box::new(stream))
}

pub async fn secure(account: &AccountConfig, stream: Stream) -> Result<Stream> {
    let name = account.tls_name.as_deref().unwrap_or(&account.host);
    let (trust, certificates) = trusted(account)?;
    let mut builder = native_tls::TlsConnector::builder();
    builder.min_protocol_version(Some(Protocol::Tlsv12)).disable_built_in_roots(trust.is_some());
    for certificate in certificates {
        builder.add_root_certificate(certificate);
    }
    let handshake = async {
        native_tls::Result::<Stream>::Ok(match kept_connector(trust, &builder)? {
            Some(kept) => Box::new(kept.connect(name, stream).await?),
            None => Box::new(TlsConnector::from(builder).connect(name, stream).await?),
        })
    };
    match timeout(account.timeout, handshake).await {
        Ok(outcome) => outcome.map_err(|error| explain_handshake(name, &error.to_string())),
        Err(_) => Err(Error::Lost(format!("the TLS handshake with {name} timed out"))),
    }
}

/// async-native-tls parses all of the system's certificates for every connection, and cannot be given a connector
/// that is already built. Accounts that take turns cannot afford that, so a process that connects again keeps one.
fn kept_connector(
    trust: Trust,
    builder: &native_tls::TlsConnectorBuilder,
) -> native_tls::Result<Option<tokio_native_tls::TlsConnector>> {
    let mut connectors = CONNECTORS.lock();
    connectors.retain(|_, (since, _)| since.elapsed() < CONNECTOR_LIFETIME);
    let Some((_, kept)) = connectors.get_mut(&trust) else {
        connectors.insert(trust, (Instant::now(), None));
        return Ok(None);
    };
    if kept.is_none() {
        *kept = Some(builder.build()?);
    }
    Ok(kept.clone().map(Into::into))
}

fn trusted(account: &AccountConfig) -> Result<(Trust, Vec<Certificate>)> {
    let Some(file) = &account.ca_file else { return Ok((None, Vec::new())) };
    let unusable =
        |cause: String| Error::Setup(format!("cannot use `ca_file` {}: {cause}", file.display()));
    let pem = std::fs::read(file).map_err(|error| unusable(error.to_string()))?;
    let certificates = Certificate::stack_from_pem(&pem).unwrap_or_default();
    if certificates.is_empty() {
        Err(unusable("it holds no PEM certificate".into()))
    } else {
        Ok((Some(pem), certificates))
    }
}

fn explain_handshake(name: &str, cause: &str) -> Error {
    if cause.contains("certificate verify failed") {
        // OpenSSL ends its long report with the reason in brackets.
        let reason =
            cause.rsplit_once('(').map_or(cause, |(_, reason)| reason.trim_end_matches(')'));
        Error::Setup(format!(
            "the certificate of {name} is not trusted ({reason}); set `ca_file` to its issuer's, or `tls_name` to the name that it bears"
        ))
    } else if cause.contains("wrong version number") || cause.contains("packet length too long") {
        Error::Setup(format!(
            "{name} does not speak TLS on this port; use port 993, or `security = \"starttls\"`"
        ))
    } else {
        Error::Lost(format!("the TLS handshake with {name} failed: {cause}"))
    }
}
