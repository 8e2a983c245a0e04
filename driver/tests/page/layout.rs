//! How the columns share the window, and the graph within its column.

use crate::browser::Browser;
use crate::{in_browser, open_sort};

const PICTURE: &str = ".graph svg";
const VIEW: &str = ".graph .scroller";

/// The kind of each column, all of which must be within the window and wide enough to read.
#[track_caller]
fn columns(browser: &mut Browser) -> String {
    let boxes = "[...document.querySelectorAll('.column')].map(it => it.getBoundingClientRect())";
    let fit = format!("{boxes}.every(it => it.x >= 0 && it.right <= innerWidth && it.width > 200)");
    assert_eq!(browser.evaluate(&fit), true);
    let overflow = "it.scrollWidth - it.clientWidth + it.scrollHeight - it.clientHeight";
    assert_eq!(browser.measure("html", overflow), 0.0);
    let kinds = "[...document.querySelectorAll('.column')].map(it => it.classList[1]).join(' ')";
    browser.evaluate(kinds).as_str().unwrap().to_owned()
}

#[test]
fn the_columns_fit_every_window() {
    in_browser(|browser, folder| {
        for (width, expected) in [
            (1440, "source ir graph asm"),
            (1280, "source ir graph asm"),
            (1024, "source ir asm"),
            (600, "source ir"),
            (390, "ir"),
        ] {
            open_sort(browser, folder, "-O2", width);
            assert_eq!(columns(browser), expected, "{width}");
        }
        for (tab, expected) in [
            ("Source", "source"),
            ("Graph", "graph"),
            ("Assembly", "asm"),
        ] {
            browser.click("#panes button", tab);
            assert_eq!(columns(browser), expected);
        }
        browser.click("#list", "");
        browser.click(".step button", "mem2reg");
        assert_eq!(browser.text(".column h2"), "After mem2reg");
        assert!(browser.is_in_view(".column h2"));
        browser.resize(1440);
        assert_eq!(columns(browser), "source ir graph asm");
    });
}

#[test]
fn columns_are_resized_and_hidden() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, "-O2", 1440);
        let widths = |browser: &mut Browser| {
            [".source", ".ir", ".asm"].map(|it| browser.measure(it, "Math.round(box.width)"))
        };
        let [source, ir, asm] = widths(browser);
        browser.drag(".splitter", [80.0, 0.0]);
        assert_eq!(widths(browser), [source + 80.0, ir - 80.0, asm]);
        browser.tab_to(".source ~ .splitter");
        browser.press("ArrowLeft");
        browser.press("h");
        assert_eq!(widths(browser), [source + 56.0, ir - 56.0, asm]);

        browser.click(".hide", "");
        assert_eq!(columns(browser), "ir graph asm");
        browser.click("#panes button", "Assembly");
        assert_eq!(columns(browser), "ir graph");
        browser.click("#panes button", "Source");
        assert_eq!(columns(browser), "source ir graph");
    });
}

#[test]
fn remarks_are_wrapped_to_their_column() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, "-O2", 1280);
        browser.drag(".splitter", [-60.0, 0.0]);
        let right = browser.number(
            "Math.max(...[...document.querySelectorAll('.applied, .missed')].map(it => {
                 const range = new Range();
                 range.selectNodeContents(it);
                 return range.getBoundingClientRect().right;
             }))",
        );
        assert!(right <= browser.measure(".source", "box.right"));
    });
}

#[test]
fn the_graph_is_readable_and_is_zoomed_and_moved() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, "-O2", 1280);
        let font = "parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a";
        assert!(browser.measure(".block text", font) > 10.9);
        let spills = "[...document.querySelectorAll('.block')]
            .some(it => it.lastChild.getBBox().width > it.firstChild.getBBox().width)";
        assert_eq!(browser.evaluate(spills), false);

        let mut last = browser.measure(PICTURE, "box.width");
        let mut growth = |browser: &mut Browser| {
            let width = browser.measure(PICTURE, "box.width");
            (100.0 * width / std::mem::replace(&mut last, width)).round()
        };
        browser.click(".tools button", "+");
        assert_eq!(growth(browser), 125.0);
        browser.press("-");
        assert_eq!(growth(browser), 80.0);
        browser.wheel_with_control(VIEW, -100);
        assert!(growth(browser) > 120.0);
        browser.spread_fingers(VIEW);
        assert_eq!(growth(browser), 200.0);

        let corner =
            |browser: &mut Browser| ["box.x", "box.y"].map(|it| browser.measure(PICTURE, it));
        let [x, y] = corner(browser);
        browser.drag(VIEW, [-40.0, -60.0]);
        assert_eq!(corner(browser), [x - 40.0, y - 60.0]);

        browser.click(".tools button", "Fit");
        browser.settle();
        let hidden = "it.scrollWidth - it.clientWidth + it.scrollHeight - it.clientHeight";
        assert_eq!(browser.measure(VIEW, hidden), 0.0);
    });
}
