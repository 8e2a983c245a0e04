//! Drives headless Chromium through its DevTools protocol, over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const PROGRAMS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

/// Chromium wants the pipe on descriptors 3 and 4. `timeout` turns a hang into a failure.
const LAUNCH: &str = r#"exec timeout 300 "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

/// No page of the tests has more stops for the Tab key.
const MAX_TAB_STOPS: usize = 200;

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
        let request =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    pub(crate) fn number(&mut self, expression: &str) -> f64 {
        self.evaluate(expression).as_f64().expect(expression)
    }

    /// A number that `expression` makes of `it`, the first match of `selector`, and its `box`.
    pub(crate) fn measure(&mut self, selector: &str, expression: &str) -> f64 {
        self.number(&format!(
            "{{ const it = document.querySelector({}), box = it.getBoundingClientRect();
               {expression} }}",
            json!(selector)
        ))
    }

    /// Whether the left end of the first match of `selector` is on the screen, and uncovered.
    pub(crate) fn is_in_view(&mut self, selector: &str) -> bool {
        let hit = "+it.contains(document.elementFromPoint(box.x + 9, box.y + box.height / 2))";
        self.measure(selector, hit) == 1.0
    }

    /// Waits until the page has answered what was done to it.
    pub(crate) fn settle(&mut self) {
        for _ in 0..3 {
            self.evaluate("new Promise(requestAnimationFrame)");
        }
    }

    /// Runs `script`, which changes the address within the page, and waits for that.
    pub(crate) fn navigate(&mut self, script: &str) {
        self.evaluate(&format!(
            "new Promise(done => {{ addEventListener('hashchange', () => done()); {script} }})"
        ));
        self.settle();
    }

    pub(crate) fn resize(&mut self, width: u32) {
        let size =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
        self.settle();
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
        let place = ["x", "y"].map(|it| place[it].as_f64().unwrap());
        self.mouse("mousePressed", place);
        self.mouse("mouseReleased", place);
    }

    /// Drags from the centre of the first match of `selector`.
    pub(crate) fn drag(&mut self, selector: &str, by: [f64; 2]) {
        let [x, y] = self.centre(selector);
        self.mouse("mousePressed", [x, y]);
        for part in [0.5, 1.0] {
            self.mouse("mouseMoved", [x + part * by[0], y + part * by[1]]);
        }
        self.mouse("mouseReleased", [x + by[0], y + by[1]]);
        self.settle();
    }

    /// Turns the wheel, with Ctrl down, over the centre of the first match of `selector`.
    pub(crate) fn wheel_with_control(&mut self, selector: &str, pixels: i32) {
        let [x, y] = self.centre(selector);
        let event = json!({
            "type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": pixels, "modifiers": 2,
        });
        self.call("Input.dispatchMouseEvent", event);
        self.settle();
    }

    /// Puts two fingers on the first match of `selector`, and spreads them to twice as far apart.
    pub(crate) fn spread_fingers(&mut self, selector: &str) {
        let [x, y] = self.centre(selector);
        let fingers = |gap: f64| json!([{ "x": x, "y": y - gap }, { "x": x, "y": y + gap }]);
        for (kind, points) in [
            ("touchStart", fingers(40.0)),
            ("touchMove", fingers(80.0)),
            ("touchEnd", json!([])),
        ] {
            let event = json!({ "type": kind, "touchPoints": points });
            self.call("Input.dispatchTouchEvent", event);
            self.settle();
        }
    }

    /// Presses a key, to which the browser too responds as it would.
    pub(crate) fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "ArrowLeft" => (37, ""),
            "ArrowUp" => (38, ""),
            "ArrowRight" => (39, ""),
            "ArrowDown" => (40, ""),
            "Escape" => (27, ""),
            _ => (0, key),
        };
        let event =
            json!({ "type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code });
        self.call("Input.dispatchKeyEvent", event);
    }

    /// Presses Tab until what has the focus matches `selector`.
    pub(crate) fn tab_to(&mut self, selector: &str) {
        let is_there = format!("document.activeElement.matches({})", json!(selector));
        let mut presses = (0..MAX_TAB_STOPS).map(|_| {
            self.press("Tab");
            self.evaluate(&is_there)
        });
        assert!(presses.any(|it| it == true), "Tab misses {selector}");
    }

    fn centre(&mut self, selector: &str) -> [f64; 2] {
        ["box.x + box.width / 2", "box.y + box.height / 2"].map(|it| self.measure(selector, it))
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2]) {
        let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
        self.call("Input.dispatchMouseEvent", event);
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
