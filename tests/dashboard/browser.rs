//! Headless Chromium, driven by the W3C WebDriver protocol. Elements are named by XPath.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::client::{JSON, send};
use crate::harness::{PATIENCE, eventually};

pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
pub const TAB: &str = "\u{e004}";
pub const TOAST: &str = "//*[@id='toast']";

const AXE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/target/axe/node_modules/axe-core/axe.min.js");

/// The list item that says this.
pub fn row(text: &str) -> String {
    format!("//li[contains(., '{text}')]")
}

fn control(scope: &str, label: &str) -> String {
    let kinds = "self::a or self::button or self::summary";
    format!("{scope}//*[{kinds}][.='{label}'][not(contains(@class, 'vacant'))]")
}

pub struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    pub fn open(link: &str) -> Self {
        let driver = on_path(&["chromedriver", "chromium.chromedriver"])
            .expect("chromedriver is not on PATH; scripts/test installs it");
        let mut command = Command::new(driver);
        let mut driver =
            command.arg("--port=0").stdout(Stdio::piped()).process_group(0).spawn().unwrap();
        let port = BufReader::new(driver.stdout.as_mut().unwrap()).lines().find_map(|line| {
            line.ok()?.split_once("successfully on port ")?.1.trim_matches('.').parse::<u16>().ok()
        });
        let session = format!("http://127.0.0.1:{}/session", port.expect("chromedriver starts"));
        let mut browser = Self { driver, session };
        let capabilities = json!({
            "acceptInsecureCerts": true, "timeouts": { "script": PATIENCE.as_millis() as u64 }, "goog:chromeOptions": options(), "goog:loggingPrefs": { "browser": "SEVERE" } });
        let started =
            browser.command("", json!({ "capabilities": { "alwaysMatch": capabilities } }));
        browser.session += &format!("/{}", started.unwrap()["sessionId"].as_str().unwrap());
        browser.go(link);
        browser
    }

    pub fn go(&self, link: &str) {
        self.command("/url", json!({ "url": link })).unwrap();
    }

    pub fn script(&self, script: &str) -> Value {
        self.command("/execute/sync", json!({ "script": script, "args": [] })).unwrap()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        eventually(&format!("the page says {text:?}"), || self.text().contains(text));
    }

    #[track_caller]
    pub fn sees_no(&self, text: &str) {
        eventually(&format!("the page does not say {text:?}"), || !self.text().contains(text));
    }

    /// Waits until the expression is true.
    #[track_caller]
    pub fn finds(&self, expression: &str) {
        eventually(expression, || self.script(&format!("return Boolean({expression})")) == true);
    }

    pub fn text(&self) -> String {
        self.script("return document.body.innerText").as_str().unwrap_or_default().to_owned()
    }

    /// Clicks the link or button with this text, within the part of the page that `scope` names.
    #[track_caller]
    pub fn click(&self, scope: &str, label: &str) {
        self.press_on(&control(scope, label));
    }

    /// The pointer comes from elsewhere, or the page would take the click for the last one's echo.
    #[track_caller]
    pub fn press_on(&self, xpath: &str) {
        self.perform("pointer", json!([{ "type": "pointerMove", "x": 0, "y": 0, "duration": 0 }]));
        self.act(xpath, "click", json!({}));
    }

    /// Clicks, and once that has had its effect, clicks again on whatever is then in that place.
    #[track_caller]
    pub fn click_twice(&self, scope: &str, label: &str) {
        self.script(
            "addEventListener('click', (it) => (window.spot = [it.x, it.y]), { once: true })",
        );
        self.click(scope, label);
        self.finds("window.spot && !document.querySelector('[aria-busy]')");
        let spot = self.script("return window.spot");
        let place = json!({ "type": "pointerMove", "x": spot[0], "y": spot[1], "duration": 0 });
        let [down, up] = ["pointerDown", "pointerUp"].map(|it| json!({ "type": it, "button": 0 }));
        self.perform("pointer", json!([place, down, up]));
        self.finds("!document.querySelector('[aria-busy]') || document.querySelector('dialog')");
    }

    pub fn press(&self, key: &str) {
        let strokes = ["keyDown", "keyUp"].map(|it| json!({ "type": it, "value": key }));
        self.perform("key", json!(strokes));
    }

    pub fn reload(&self) {
        self.command("/refresh", json!({})).unwrap();
    }

    /// Shows the link in a new tab, and returns a way back to this one.
    pub fn open_tab<'a>(&'a self, link: &str) -> impl Fn() + use<'a> {
        let handle = send("GET", &format!("{}/window", self.session), &[], "").into_body();
        let first = serde_json::from_str::<Value>(&handle).unwrap()["value"].take();
        let switch = |handle: &Value| self.command("/window", json!({ "handle": handle })).unwrap();
        switch(&self.command("/window/new", json!({ "type": "tab" })).unwrap()["handle"]);
        self.go(link);
        move || drop(switch(&first))
    }

    /// `scheme` is "light" or "dark".
    pub fn pose_as(&self, width: u32, scheme: &str) {
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        let media = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        for (what, params) in [("setDeviceMetricsOverride", screen), ("setEmulatedMedia", media)] {
            let call = json!({ "cmd": format!("Emulation.{what}"), "params": params });
            self.command("/goog/cdp/execute", call).unwrap();
        }
    }

    /// axe-core finds no fault, nothing is cut off, and on a phone every control has room for a finger.
    #[track_caller]
    pub fn assert_usable(&self) {
        if self.script("return Boolean(window.axe)") == false {
            self.script(&std::fs::read_to_string(AXE).expect("scripts/test installs axe-core"));
        }
        let faults = self.script(include_str!("usable.js"));
        assert_eq!(faults, json!([]), "{}", self.script("return document.title"));
    }

    #[track_caller]
    pub fn choose(&self, option: &str) {
        self.act(&format!("//option[.='{option}']"), "click", json!({}));
    }

    /// Replaces the text of the page's first field.
    #[track_caller]
    pub fn enter(&self, text: &str) {
        self.enter_in("//input", text);
    }

    #[track_caller]
    pub fn enter_in(&self, field: &str, text: &str) {
        self.act(field, "clear", json!({}));
        self.act(field, "value", json!({ "text": text }));
    }

    /// No script failed or went against the content security policy. A refused request is no error.
    #[track_caller]
    pub fn assert_no_errors(&self) {
        let log = self.command("/se/log", json!({ "type": "browser" })).unwrap();
        let is_refusal = |entry: &Value| {
            ["/api - Failed", "/sign-in - Failed"]
                .iter()
                .any(|it| entry["message"].to_string().contains(it))
        };
        assert!(log.as_array().unwrap().iter().all(is_refusal), "{log}");
    }

    /// Tries until the element is there and can take the action.
    #[track_caller]
    fn act(&self, xpath: &str, action: &str, arguments: Value) {
        let attempt = || {
            let found =
                self.command("/element", json!({ "using": "xpath", "value": xpath })).ok()?;
            // The driver would leave it under the tabs at the foot of a phone.
            let centre = "arguments[0].scrollIntoView({ block: 'center' })";
            self.command("/execute/sync", json!({ "script": centre, "args": [found] })).ok()?;
            let id = found.as_object()?.values().next()?.as_str()?;
            self.command(&format!("/element/{id}/{action}"), arguments.clone()).ok()
        };
        eventually(&format!("{xpath} takes a {action}"), || attempt().is_some());
    }

    fn perform(&self, device: &str, actions: Value) {
        let source = json!({ "type": device, "id": device, "actions": actions });
        self.command("/actions", json!({ "actions": [source] })).unwrap();
    }

    fn command(&self, path: &str, arguments: Value) -> Result<Value, String> {
        let response =
            send("POST", &format!("{}{path}", self.session), &[JSON], &arguments.to_string());
        if !response.status().is_success() {
            return Err(response.into_body());
        }
        Ok(serde_json::from_str::<Value>(response.body()).unwrap()["value"].take())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.session.ends_with("/session") {
            let script = json!({ "script": "return document.body.innerText", "args": [] });
            eprintln!("The page: {:?}", self.command("/execute/sync", script));
        }
        // Ending the session removes the browser's profile.
        send("DELETE", &self.session, &[], "");
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}

fn options() -> Value {
    let mut arguments = vec![
        "--headless",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
        "--window-size=1280,900",
    ];
    if rustix::process::geteuid().is_root() {
        arguments.push("--no-sandbox");
    }
    // A snap's driver can start only the browser inside the snap, which it finds by itself.
    match on_path(&["chromium", "google-chrome"]).filter(|path| !path.starts_with("/snap")) {
        Some(binary) => json!({ "args": arguments, "binary": binary }),
        None => json!({ "args": arguments }),
    }
}

fn on_path(names: &[&str]) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let places = |name| std::env::split_paths(&path).map(move |directory| directory.join(name));
    names.iter().flat_map(places).find(|file| file.is_file())
}
