//! Turns the dashboard on, and talks to it.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};
use ureq::http::{Request, Response};

use crate::harness::Dovecot;
use crate::harness::{Roost, free_ports};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

pub struct Dashboard {
    pub port: u16,
    /// As `mailroost dashboard` prints it.
    pub link: String,
    pub token: String,
}

impl Dashboard {
    /// Starts the daemon. `{port}` in `settings` stands for the dashboard's.
    pub fn start(roost: &mut Roost, settings: &str) -> Self {
        let port = free_ports();
        let settings = settings.replace("{port}", &port.to_string());
        roost.configure(&format!("[dashboard]\nlisten = \"127.0.0.1:{port}\"\n{settings}"));
        roost.start(&[]);
        let link = roost.run(&["dashboard"]).trim().to_owned();
        Self { port, token: link.split_once("#token=").unwrap().1.to_owned(), link }
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Response<String> {
        send(method, &format!("http://127.0.0.1:{}{path}", self.port), headers, body)
    }

    /// With the token, and these headers besides.
    pub fn post(&self, path: &str, headers: &[(&str, &str)], request: Value) -> Response<String> {
        let body = json!({ "account": "me", "request": request }).to_string();
        self.send(
            "POST",
            path,
            &[&[JSON, ("x-mailroost-token", &self.token)], headers].concat(),
            &body,
        )
    }

    #[track_caller]
    pub fn ask(&self, request: Value) -> Value {
        let response = self.post("/api", &[], request);
        assert_eq!(response.status(), 200, "{}", response.body());
        serde_json::from_str(response.body()).unwrap()
    }
}

pub const JSON: (&str, &str) = ("content-type", "application/json");

pub fn send(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Response<String> {
    let settings = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
    let agent: ureq::Agent = settings.proxy(None).build().into();
    let request = Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    let response = match body {
        "" => agent.run(request.body(()).unwrap()),
        body => agent.run(request.body(body).unwrap()),
    };
    response.unwrap().map(|mut body| body.read_to_string().unwrap())
}

/// A reverse proxy that serves the dashboard's `port` below `/mail/`, and passes on only the rest of the path.
pub fn proxy(listener: TcpListener, port: u16) {
    const OWN_HEADERS: &str = "Connection: close\r\nX-Forwarded-For: 192.0.2.1\r\n";
    let relay = move |mut browser: TcpStream| -> io::Result<()> {
        let (mut request, mut first) = (BufReader::new(browser.try_clone()?), String::new());
        request.read_line(&mut first)?;
        if !first.contains(" /mail/") {
            return browser.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
        }
        let mut daemon = TcpStream::connect(("127.0.0.1", port))?;
        write!(daemon, "{}{OWN_HEADERS}", first.replacen(" /mail/", " /", 1))?;
        let mut onwards = daemon.try_clone()?;
        thread::spawn(move || io::copy(&mut request, &mut onwards));
        io::copy(&mut daemon, &mut browser)?;
        browser.shutdown(Shutdown::Both)
    };
    thread::spawn(move || {
        for browser in listener.incoming().flatten() {
            thread::spawn(move || relay(browser));
        }
    });
}

/// A reverse proxy that speaks HTTPS with the server's certificate, and serves the dashboard's `port` at its root.
pub fn https_proxy(listener: TcpListener, port: u16, dovecot: &Dovecot) {
    let [certificate, key] =
        ["cert.pem", "key.pem"].map(|name| std::fs::read(dovecot.path().join(name)).unwrap());
    let acceptor =
        native_tls::TlsAcceptor::new(native_tls::Identity::from_pkcs8(&certificate, &key).unwrap())
            .unwrap();
    let acceptor = tokio_native_tls::TlsAcceptor::from(acceptor);
    let relay = async move |browser| -> Option<_> {
        let mut browser = tokio::io::BufReader::new(acceptor.accept(browser).await.ok()?);
        let (mut daemon, mut first) =
            (tokio::net::TcpStream::connect(("127.0.0.1", port)).await.ok()?, String::new());
        browser.read_line(&mut first).await.ok()?;
        first += "Connection: close\r\nX-Forwarded-For: 192.0.2.1\r\nX-Forwarded-Proto: https\r\n";
        daemon.write_all(first.as_bytes()).await.ok()?;
        tokio::io::copy_bidirectional(&mut browser, &mut daemon).await.ok()
    };
    thread::spawn(move || {
        for browser in listener.incoming().flatten() {
            let relay = relay.clone();
            browser.set_nonblocking(true).unwrap();
            thread::spawn(move || {
                mailroost::session::runtime()
                    .unwrap()
                    .block_on(async { relay(tokio::net::TcpStream::from_std(browser).ok()?).await })
            });
        }
    });
}
