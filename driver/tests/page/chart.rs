//! The chart of `sysyc bench --html`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::browser::Browser;
use crate::{in_browser, sysyc};

const LOSS: &str = ".case:nth-child(2) .bar";
const WIN: &str = ".case:nth-child(4) .bar";

/// Opens a page of three cases: `a` loses to the baseline, and the others, one long of name, win.
fn open(browser: &mut Browser, folder: &Path, width: u32) {
    let long = "long_name_".repeat(15);
    let mut cases = json!({});
    for (name, cycles) in [("a", 10), ("b", 900), (&long, 300)] {
        fs::write(
            folder.join(format!("{name}.sy")),
            "int main() { return 0; }",
        )
        .unwrap();
        fs::write(folder.join(format!("{name}.out")), "0").unwrap();
        cases[name] =
            json!({ "cycles": cycles, "instructions": 2, "mispredictions": 0, "misses": 0 });
    }
    let saved = json!({
        "format": "sysyc-bench", "version": 1, "runner": "sim", "core": "boom",
        "contenders": [{ "name": "sysyc", "cases": cases }],
    });
    fs::write(folder.join("a.json"), saved.to_string()).unwrap();
    sysyc(folder, "bench . --baseline=a.json --html=bench.html");
    browser.resize(width);
    browser.open(&folder.join("bench.html"));
}

#[test]
fn the_chart_follows_the_order_of_the_table() {
    in_browser(|browser, folder| {
        open(browser, folder, 1440);
        let ratios = "table:first-of-type td:last-child";
        let mut last = browser.text(ratios);
        for _ in ["ascending", "descending"] {
            browser.click("th button", "vs baseline");
            assert_ne!(browser.text(ratios), last);
            last = browser.text(ratios);
            assert_eq!(browser.text(".bar"), last);
        }
    });
}

#[test]
fn bars_start_from_a_line_at_1_and_losses_are_marked() {
    in_browser(|browser, folder| {
        open(browser, folder, 1440);
        assert_eq!(browser.text(".origin"), "1");
        let line = browser.measure(
            ".mean .bars",
            "const { left, borderLeftWidth } = getComputedStyle(it, '::after');
             borderLeftWidth === '1px' && box.x + parseFloat(left)",
        );
        for (selector, edge) in [
            (".origin", "box.x + box.width / 2"),
            (LOSS, "box.right"),
            (WIN, "box.x"),
        ] {
            assert!((browser.measure(selector, edge) - line).abs() < 1.0);
        }
        let loss = browser.text(LOSS);
        assert!(loss.starts_with("0."));
        assert_eq!(browser.text(".bar .loss"), loss);
        assert_eq!(browser.text("td.loss"), loss);
    });
}

#[test]
fn long_names_leave_room_for_the_bars_in_any_window() {
    in_browser(|browser, folder| {
        for width in [390, 1024, 1440] {
            open(browser, folder, width);
            assert_eq!(
                browser.measure("html", "it.scrollWidth - it.clientWidth"),
                0.0
            );
            let room = browser.measure(".bar", "it.parentElement.clientWidth");
            assert!(room > f64::from(width) / 2.0 - 20.0, "{room} of {width}");
        }
    });
}
