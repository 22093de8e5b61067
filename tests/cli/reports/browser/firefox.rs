//! Headless Firefox, driven by its Marionette protocol over loopback.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::driver::{Browser, PHONE_WIDTH};

/// Besides `--offline`, these keep Firefox from calling home: it can look up no name, and has no reason to.
const QUIET: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.manage-offline-status", false);
user_pref("app.normandy.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.startup.page", 0);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("toolkit.telemetry.enabled", false);
"#;

pub struct Firefox {
    replies: BufReader<TcpStream>,
    _process: Process,
    _profile: TempDir,
}

struct Process(Child);

impl Firefox {
    /// The one that `FIREFOX` names, or else `firefox-esr` on `PATH`, as wide as a phone.
    pub fn start(scheme: &str) -> Firefox {
        let profile = TempDir::new().unwrap();
        let settings = format!(
            "user_pref(\"marionette.port\", 0);
             user_pref(\"toolkit.legacyUserProfileCustomizations.stylesheets\", true);
             user_pref(\"layout.css.prefers-color-scheme.content-override\", {});",
            u8::from(scheme == "light")
        );
        fs::write(profile.path().join("user.js"), settings + QUIET).unwrap();
        // A window cannot be made this narrow, but the page within it can.
        fs::create_dir(profile.path().join("chrome")).unwrap();
        let narrow = format!("browser {{ max-width: {PHONE_WIDTH}px !important; }}");
        fs::write(profile.path().join("chrome/userChrome.css"), narrow).unwrap();

        let mut command = Command::new(std::env::var("FIREFOX").unwrap_or("firefox-esr".into()));
        command.args(["--headless", "--offline", "--marionette", "--no-remote", "--profile"]);
        command.arg(profile.path()).env("HOME", profile.path()).env("MOZ_HEADLESS_HEIGHT", "980");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process(command.spawn().expect("firefox-esr is on PATH"));

        // Firefox writes down the port that it was given.
        let port = (0..1200).find_map(|_| {
            sleep(Duration::from_millis(100));
            fs::read_to_string(profile.path().join("MarionetteActivePort"))
                .ok()?
                .trim()
                .parse()
                .ok()
        });
        let stream =
            TcpStream::connect((Ipv4Addr::LOCALHOST, port.expect("Firefox starts"))).unwrap();
        let mut firefox =
            Firefox { replies: BufReader::new(stream), _process: process, _profile: profile };
        firefox.receive();
        firefox.call("WebDriver:NewSession", json!({}));
        firefox
    }

    fn call(&mut self, command: &str, params: Value) -> Value {
        let message = json!([0, 1, command, params]).to_string();
        write!(self.replies.get_mut(), "{}:{message}", message.len()).unwrap();
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{command} with {params}: {reply}");
        reply[3]["value"].take()
    }

    /// A message is its length, a colon and its JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.replies.read_until(b':', &mut length).unwrap();
        assert_eq!(length.pop(), Some(b':'), "Firefox has ended");
        let mut message = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        self.replies.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }
}

impl Browser for Firefox {
    fn open(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({ "url": url }));
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let script = format!("return ({expression});");
        self.call("WebDriver:ExecuteScript", json!({ "script": script, "args": [] }))
    }

    fn point(&mut self, x: i64, y: i64, clicks: bool) {
        let mut steps = vec![json!({ "type": "pointerMove", "x": x, "y": y })];
        if clicks {
            steps.extend(
                ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 })),
            );
        }
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": steps });
        self.call("WebDriver:PerformActions", json!({ "actions": [mouse] }));
    }

    fn picture(&mut self) -> String {
        let picture = self.call("WebDriver:TakeScreenshot", json!({ "full": false }));
        picture.as_str().unwrap().to_string()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
