//! Uses the pages of `--emit=html`, `profile` and `bench` as a reader does: in a browser, with the mouse and the keys.

#![cfg(unix)]

mod browser;
mod chart;
mod heat;
mod layout;
mod navigation;
#[path = "../../../testsuite/src/tools.rs"]
mod tools;

use std::fs;
use std::path::Path;
use std::process::Command;

use browser::Browser;

const MARKUP: &str =
    "// </script><script>document.title = 'run'</script> <!-- <b>求和</b> /* DATA */";

const PROGRAM: &str = "
int square(int x) { return x * x; }
int main() {
    int n = getint();
    int total = 0;
    while (n > 0) {
        total = total + square(n);
        n = n - 1;
    }
    putint(total);
    return 0;
}";

const SORT: &str = include_str!("../../../examples/sort.sy");

const PASSES: &str = "--passes=mem2reg,form-switch,inline,loop-rotate";
const CURRENT_TITLE: &str = ".column.current h2";

#[test]
fn the_page_works_in_a_browser() {
    in_browser(use_every_page);
}

fn use_every_page(browser: &mut Browser, folder: &Path) {
    open(browser, folder, "short", &format!("{MARKUP}{PROGRAM}"));
    source_text_stays_text(browser);
    pointing_lights_up_every_column(browser);
    remarks_sit_on_their_lines(browser);
    keys_and_clicks_choose_what_is_shown(browser);
    nothing_failed_or_was_fetched(browser);

    let body = "if (getint()) putint(1);\n".repeat(1000);
    let long = format!("int main() {{\n{body}putch(33);\nreturn 0;\n}}");
    open(browser, folder, "long", &long);
    a_long_function_is_drawn_as_it_comes_into_view(browser);
    nothing_failed_or_was_fetched(browser);

    a_profile_shows_heat(browser, folder);
    nothing_failed_or_was_fetched(browser);
    a_benchmark_has_a_table_that_sorts_and_a_chart(browser, folder);
}

#[test]
fn each_file_of_a_c_program_keeps_its_line_numbers() {
    in_browser(|browser, folder| {
        fs::write(
            folder.join("a.c"),
            "int f(int);\nint main(void) { return f(1); }\n",
        )
        .unwrap();
        fs::write(
            folder.join("b.c"),
            "\n\n\n\nint f(int x) { return x + 5; }\n",
        )
        .unwrap();
        sysyc(folder, "cc a.c b.c --emit=html -o c.html");
        browser.open(&folder.join("c.html"));
        browser.navigate("location.hash = 'function=f'");
        assert!(browser.text(".source [data-gutter='5']").contains("x + 5"));
        assert!(
            browser
                .text(".current [data-gutter='5']")
                .contains("add i32")
        );
    });
}

/// Runs `test` with a browser and a scratch folder. Its last page must not have failed.
fn in_browser(test: impl FnOnce(&mut Browser, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let Some(mut browser) = Browser::start(folder.path()) else {
        assert!(tools::skips("the pages in a browser", &["chromium"]));
        return;
    };
    test(&mut browser, folder.path());
    nothing_failed_or_was_fetched(&browser);
}

/// Opens the page that `command` makes of `examples/sort.sy`, in a window of this `width`.
fn open_sort(browser: &mut Browser, folder: &Path, command: &str, width: u32) {
    fs::write(folder.join("sort.sy"), SORT).unwrap();
    let numbers: String = (0..60).rev().map(|it| format!(" {it}")).collect();
    fs::write(folder.join("sort.in"), format!("60{numbers}")).unwrap();
    sysyc(
        folder,
        &format!("{command} sort.sy --emit=html -o sort.html"),
    );
    browser.resize(width);
    browser.open(&folder.join("sort.html"));
    browser.settle();
}

fn sysyc(folder: &Path, arguments: &str) {
    let mut sysyc = Command::new(env!("CARGO_BIN_EXE_sysyc"));
    let output = sysyc
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn a_profile_shows_heat(browser: &mut Browser, folder: &Path) {
    fs::write(folder.join("short.in"), "1000").unwrap();
    sysyc(
        folder,
        "profile short.sy -O1 --input=short.in --emit=html -o heat.html",
    );
    browser.open(&folder.join("heat.html"));
    browser.navigate("location.hash = 'function=main'");
    assert!(
        browser
            .text(".source [data-gutter='7'] .heat")
            .ends_with('%')
    );
    assert_eq!(browser.text(".source [data-gutter='1'] .heat"), "");
    assert!(
        browser
            .text(".asm .row[title^='Line 7']")
            .contains("call sy$square")
    );
}

fn a_benchmark_has_a_table_that_sorts_and_a_chart(browser: &mut Browser, folder: &Path) {
    for (name, input, output) in [("<b>", "100", "338350\n0"), ("one", "1", "1\n0")] {
        for (extension, text) in [("sy", PROGRAM), ("in", input), ("out", output)] {
            fs::write(folder.join(name).with_extension(extension), text).unwrap();
        }
    }
    sysyc(
        folder,
        "bench <b>.sy one.sy -O0 --against=-O1 --html=bench.html",
    );
    browser.open(&folder.join("bench.html"));
    let names = "table:first-of-type tbody td:first-child";
    assert_eq!(browser.text(names), "<b>\none");
    browser.click("th button", "cycles");
    assert_eq!(browser.text(names), "one\n<b>");
    assert_eq!(browser.text(".bar").lines().count(), 3);
}

fn open(browser: &mut Browser, folder: &Path, name: &str, program: &str) {
    let [source, page] = ["sy", "html"].map(|it| folder.join(name).with_extension(it));
    fs::write(&source, program).unwrap();
    let mut sysyc = Command::new(env!("CARGO_BIN_EXE_sysyc"));
    sysyc.args(["--emit=html", PASSES]).arg(source);
    assert!(sysyc.arg("-o").arg(&page).status().unwrap().success());
    browser.open(&page);
}

fn source_text_stays_text(browser: &mut Browser) {
    assert_eq!(browser.text(".source .row:first-child"), MARKUP);
    assert_eq!(browser.evaluate("document.title"), "short.sy · sysyc");
    assert_eq!(browser.evaluate("document.scripts.length"), 2);
}

fn pointing_lights_up_every_column(browser: &mut Browser) {
    browser.point_at(".source .row", "putint(total)");
    assert_eq!(browser.text(".source .row.lit"), "    putint(total);");
    assert!(
        browser
            .text(".ir .row.lit")
            .starts_with("  call void @putint")
    );
    assert!(browser.text(".asm .row.lit").contains("call putint"));
    assert_eq!(browser.text(".block.lit"), "while.end");

    browser.point_at(".ir .value", "%n");
    assert!(browser.text(".ir span.lit").lines().count() > 1);
    assert!(browser.text(".source span.lit").starts_with("n\nn"));
    assert_eq!(browser.text(".source .row.lit"), "    int n = getint();");
    assert!(browser.text(".asm .row.lit").contains("call getint"));
}

fn remarks_sit_on_their_lines(browser: &mut Browser) {
    let below_call = browser.text(".source [data-gutter='7'] + .applied");
    assert_eq!(below_call, "`square` inlined [inline]");
    browser.click(".applied", "inlined");
    assert_eq!(browser.text(CURRENT_TITLE), "After inline");
    assert!(browser.text(".row.removed").contains("call i32 @square"));
    assert!(browser.text(".row.added").contains("mul i32"));
    browser.press("r");
    browser.press("d");
    assert_eq!(browser.text(".applied, .row.removed"), "");
}

fn keys_and_clicks_choose_what_is_shown(browser: &mut Browser) {
    assert!(browser.text("details .name").starts_with("form-switch"));
    browser.press("h");
    assert_eq!(browser.text(CURRENT_TITLE), "After mem2reg");
    browser.press("p");
    browser.click(".step button", "loop-rotate");
    assert_eq!(
        browser.text(".column h2").replace('\n', "|"),
        "Source|After mem2reg|After loop-rotate|Graph after loop-rotate|Assembly"
    );
    assert_eq!(
        browser.evaluate("document.querySelectorAll('.edge.back').length"),
        1
    );
    let is_laid_out = "JSON.parse(data.textContent).graphs.every(it => it.layout)";
    assert_eq!(browser.evaluate(is_laid_out), true);

    browser.press("Escape");
    browser.evaluate("document.activeElement.blur()");
    browser.press("j");
    browser.press("ArrowDown");
    assert_eq!(browser.text(".source .row.lit"), "    int n = getint();");

    browser.press("[");
    assert!(browser.text(".column.current").contains("@square(i32 %x)"));

    let background = "getComputedStyle(document.body).backgroundColor";
    let before = browser.evaluate(background);
    browser.press("t");
    assert_ne!(browser.evaluate(background), before);
}

fn a_long_function_is_drawn_as_it_comes_into_view(browser: &mut Browser) {
    assert!(!browser.text(".row").contains("putch"));
    let last_block = browser.text(".block:last-of-type");
    browser.click(".block:last-of-type", &last_block);
    assert_eq!(browser.text(".source .row.lit"), "putch(33);");
    assert!(browser.text(".asm .row.lit").contains("call putch"));
}

fn nothing_failed_or_was_fetched(browser: &Browser) {
    let exceptions = browser.events("Runtime.exceptionThrown");
    assert!(exceptions.is_empty(), "{exceptions:?}");
    let requests = browser.events("Network.requestWillBeSent");
    assert_eq!(requests.len(), 1, "only the page itself: {requests:?}");
}
