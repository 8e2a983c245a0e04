//! Drives headless Chromium through its DevTools protocol, over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const PROGRAMS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

/// Chromium wants the pipe on descriptors 3 and 4. `timeout` turns a hang into a failure.
const LAUNCH: &str = r#"exec timeout 300 "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

pub(crate) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    /// The tab, once there is one.
    session: Option<Value>,
    last_id: u64,
    /// Everything that the tab has reported unasked.
    events: Vec<Value>,
}

impl Browser {
    /// Starts a browser that keeps its files in `folder`, if there is one installed.
    pub(crate) fn start(folder: &Path) -> Option<Self> {
        let is_installed = |it: &&str| {
            let version = Command::new(it).arg("--version").output();
            version.is_ok_and(|it| it.status.success())
        };
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, PROGRAMS.into_iter().find(is_installed)?])
            // The sandbox does not work as root, which a CI job often is.
            .args(["--headless", "--no-sandbox", "--remote-debugging-pipe"])
            .args(["--disable-gpu", "--disable-background-networking"])
            .arg("--window-size=1900,1000")
            .arg(format!("--user-data-dir={}/profile", folder.display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: None,
            last_id: 0,
            events: Vec::new(),
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let tab = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    pub(crate) fn open(&mut self, page: &Path) {
        self.events.clear();
        let url = format!("file://{}", page.display());
        self.call("Page.navigate", json!({ "url": url }));
        while self.events("Page.loadEventFired").is_empty() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// The events of one kind since the page was opened.
    pub(crate) fn events(&self, method: &str) -> Vec<&Value> {
        let events = self.events.iter();
        events.filter(|it| it["method"] == method).collect()
    }

    pub(crate) fn evaluate(&mut self, expression: &str) -> Value {
        let request = json!({ "expression": expression, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that `selector` matches, a line each.
    pub(crate) fn text(&mut self, selector: &str) -> String {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let text = self.evaluate(&format!("{all}.map(it => it.textContent).join('\\n')"));
        text.as_str().unwrap().to_owned()
    }

    /// Moves the mouse to the left end of the first match of `selector` that holds `text`.
    pub(crate) fn point_at(&mut self, selector: &str, text: &str) -> Value {
        let mut place = self.evaluate(&format!(
            "{{ const all = [...document.querySelectorAll({})];
               const found = all.find(it => it.textContent.includes({}));
               found.scrollIntoView({{ block: 'nearest' }});
               const box = found.getBoundingClientRect();
               ({{ x: box.x + 4, y: box.y + box.height / 2 }}) }}",
            json!(selector),
            json!(text)
        ));
        place["type"] = "mouseMoved".into();
        self.call("Input.dispatchMouseEvent", place.clone());
        place
    }

    pub(crate) fn click(&mut self, selector: &str, text: &str) {
        let place = self.point_at(selector, text);
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (&place["x"], &place["y"]);
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub(crate) fn press(&mut self, key: &str) {
        let event = json!({ "type": "keyDown", "key": key });
        self.call("Input.dispatchKeyEvent", event);
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{request}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "the browser has gone");
        serde_json::from_slice(&message).unwrap()
    }
}

impl Drop for Browser {
    /// `wait` closes the pipe, upon which Chromium ends.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
