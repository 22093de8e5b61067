//! Headless Chromium, driven by its DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::driver::Browser;

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Since the last page was opened.
    events: Vec<Value>,
    _profile: TempDir,
}

impl Chromium {
    /// The one that `CHROMIUM` names, or else `chromium` on `PATH`.
    pub fn start() -> Chromium {
        let profile = TempDir::new().unwrap();
        let is_root = rustix::process::geteuid().is_root();
        // The protocol runs over descriptors 3 and 4.
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
                "sh",
            ])
            .args(FLAGS)
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut chromium =
            Chromium { process, replies, session: None, events: Vec::new(), _profile: profile };
        let target = chromium.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        chromium.session = Some(chromium.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Network", "Log", "Runtime"] {
            chromium.call(&format!("{domain}.enable"), json!({}));
        }
        chromium
    }

    pub fn emulate(&mut self, width: u32, scheme: &str) {
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.call("Emulation.setEmulatedMedia", features);
    }

    /// The pages' own scripts, that is. `evaluate` still works.
    pub fn turn_off_scripts(&mut self) {
        self.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    }

    /// The params of each event of this name.
    pub fn events(&self, name: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == name).map(|e| &e["params"]).collect()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let pipe = self.process.stdin.as_mut().unwrap();
        pipe.write_all(format!("{message}\0").as_bytes()).expect("chromium is on PATH");
        loop {
            let mut reply = self.receive();
            if reply.get("id").is_some() {
                assert!(reply.get("error").is_none(), "{method}: {reply}");
                return reply["result"].take();
            }
            self.events.push(reply);
        }
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "Chromium has ended; is `chromium` on PATH?");
        serde_json::from_slice(&message).unwrap()
    }
}

impl Browser for Chromium {
    fn open(&mut self, url: &str) {
        self.events.clear();
        self.call("Page.navigate", json!({"url": url}));
        while self.events("Page.loadEventFired").is_empty() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply =
            self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(reply.get("exceptionDetails").is_none(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// A click is the tap of a finger.
    fn point(&mut self, x: i64, y: i64, clicks: bool) {
        if clicks {
            for (kind, fingers) in
                [("touchStart", json!([{"x": x, "y": y}])), ("touchEnd", json!([]))]
            {
                self.call(
                    "Input.dispatchTouchEvent",
                    json!({"type": kind, "touchPoints": fingers}),
                );
            }
            // The click that a tap makes comes after the touch has been answered.
            std::thread::sleep(std::time::Duration::from_millis(400));
        } else {
            self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y}));
        }
    }

    fn picture(&mut self) -> String {
        self.call("Page.captureScreenshot", json!({}))["data"].as_str().unwrap().to_string()
    }
}

impl Drop for Chromium {
    /// It ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().ok();
    }
}
