//! The address, the keys, the list of passes and the links between columns.

use crate::browser::Browser;
use crate::{CURRENT_TITLE, in_browser, open_sort};

/// `licm` runs twice, and `cse` once.
const PASSES: &str = "--passes=licm,mem2reg,cse,inline,loop-rotate,licm";

fn go_to(browser: &mut Browser, address: &str) {
    browser.navigate(&format!("location.hash = '{address}'"));
}

fn function(browser: &mut Browser) -> String {
    browser.text("#function :checked")
}

#[test]
fn the_page_follows_its_address_and_the_history() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, PASSES, 1440);
        let first = browser.text(CURRENT_TITLE);
        go_to(browser, "function=insertion_sort&pass=mem2reg&line=14");
        assert_eq!(function(browser), "insertion_sort");
        assert_eq!(browser.text(CURRENT_TITLE), "After mem2reg");
        assert_eq!(browser.text(".source .row.lit").trim(), "a[j] = value;");
        browser.press("h");
        let before = browser.text(CURRENT_TITLE);
        browser.navigate("history.back()");
        assert_eq!(browser.text(CURRENT_TITLE), "After mem2reg");
        browser.navigate("history.back()");
        assert_eq!(function(browser), "main");
        assert_eq!(browser.text(CURRENT_TITLE), first);
        browser.navigate("history.go(2)");
        assert_eq!(browser.text(CURRENT_TITLE), before);
    });
}

#[test]
fn an_address_that_is_not_exact_gets_a_notice() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, PASSES, 1440);
        go_to(browser, "pass=licm");
        assert!(browser.text(CURRENT_TITLE).starts_with("After licm#"));
        assert!(browser.text("#notice").contains("“licm” ran 2 times"));
        assert!(browser.text("#notice a").starts_with("licm#"));
        for (address, title) in [("pass=licm#2", "licm#2"), ("pass=cse#1", "cse")] {
            go_to(browser, address);
            assert_eq!(browser.text(CURRENT_TITLE), format!("After {title}"));
            assert_eq!(browser.text("#notice"), "");
        }
        go_to(browser, "function=<b>&pass=licm#3&line=99");
        let notice = browser.text("#notice");
        for part in ["no function “<b>”", "No pass “licm#3”", "no line “99”"] {
            assert!(notice.contains(part), "{notice}");
        }
        browser.click(".step button", "mem2reg");
        assert_eq!(browser.text("#notice"), "");
    });
}

#[test]
fn arrows_change_the_pass_only_in_the_list_of_passes() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, PASSES, 1440);
        let title = browser.text(CURRENT_TITLE);
        browser.press("ArrowLeft");
        assert_eq!(browser.text(CURRENT_TITLE), title);
        browser.click(".source .row", "int value");
        for key in ["ArrowLeft", "ArrowDown", "ArrowRight"] {
            browser.press(key);
            assert_eq!(browser.text(CURRENT_TITLE), title);
        }
        assert_eq!(browser.text(".source .row.lit").trim(), "int j = i;");
        browser.click(".step button", "loop-rotate");
        browser.press("ArrowUp");
        assert_eq!(browser.text(CURRENT_TITLE), "After inline");
    });
}

#[test]
fn passes_are_filtered() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, PASSES, 1440);
        let title = browser.text(CURRENT_TITLE);
        // In the field, `l` is a letter and no command.
        "/Licm"
            .chars()
            .for_each(|it| browser.press(&it.to_string()));
        assert_eq!(browser.text(".step .name"), "licm#1\nlicm#2");
        assert_eq!(browser.text(CURRENT_TITLE), title);
        browser.press("Enter");
        assert_eq!(browser.text(CURRENT_TITLE), "After licm#1");
        browser.press("h");
        assert_eq!(browser.text("#steps"), "No pass has that in its name.");
        browser.press("Escape");
        assert!(browser.text(".step .name").contains("mem2reg"));
    });
}

#[test]
fn a_pass_that_changed_nothing_says_so() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, "--passes=mem2reg,cse,mem2reg", 1440);
        assert_eq!(browser.text(".current .banner"), "");
        for (pass, words) in [
            (
                "cse",
                "cse changed nothing in main. It changed insertion_sort",
            ),
            ("mem2reg#2", "mem2reg#2 changed nothing in any function."),
        ] {
            go_to(browser, &format!("pass={pass}"));
            assert_eq!(browser.text(".current .banner"), words);
            assert_eq!(browser.text(".step.current .idle"), "±0");
        }
    });
}

#[test]
fn a_remark_lights_its_loop() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, PASSES, 1440);
        let lit = "[...document.querySelectorAll('.source .row.lit')]
            .map(it => it.dataset.gutter).join(' ')";
        browser.point_at("[data-gutter='7'] + .applied", "rotated");
        assert_eq!(browser.evaluate(lit), "7 8 9 10 11 12 13 14 15");
        browser.click("[data-gutter='10'] + .applied", "rotated");
        browser.point_at("h1", "");
        assert_eq!(browser.evaluate(lit), "10 11 12");
        assert_eq!(browser.text(CURRENT_TITLE), "After loop-rotate");
        assert!(browser.text(".ir .row.lit").contains("store"));
        assert!(browser.text(".asm .row.lit").contains("sw "));
        let blocks = browser.text(".block.lit");
        assert!(blocks.contains("while.body") && !blocks.contains("entry"));
    });
}

#[test]
fn a_line_of_an_inlined_function_leads_to_its_code() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, "-O2", 1440);
        go_to(browser, "function=main&pass=input");
        browser.click(".source .row", "a[j] = value");
        assert_eq!(function(browser), "insertion_sort");
        assert!(browser.text(".ir .row.lit").contains("store"));
        assert!(browser.text(".asm .banner").contains("This is main"));
        assert!(browser.text(".asm .row.lit").contains("sw "));
        assert!(browser.is_in_view(".asm .row.lit"));

        // There the function is only rows that were removed.
        browser.click(".step button", "inline");
        assert_eq!(browser.text("#status a"), "main");
        browser.click(".source .row", "a[j] = value");
        assert_eq!(function(browser), "main");
        assert!(browser.text(".ir .row.added.lit").contains("store"));
    });
}
