//! The page of `sysyc profile`.

use crate::{in_browser, open_sort};

const PROFILE: &str = "profile --input=sort.in";

/// The text that has less contrast with what is behind it than WCAG asks, 4.5:1.
const FAINT_TEXT: &str = "{
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    const paint = (colour, alpha) => {
        Object.assign(canvas, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(it => it / 255)
            .map(it => it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = it => {
        if (it.parentElement) behind(it.parentElement);
        return paint(getComputedStyle(it).backgroundColor, 1);
    };
    [...document.querySelectorAll('body :not(svg *)')]
        .filter(it => it.checkVisibility() && it.firstChild?.data?.trim())
        .filter(it => {
            const { color, opacity } = getComputedStyle(it);
            const ratio = behind(it) / paint(color, opacity);
            return Math.max(ratio, 1 / ratio) < 4.5;
        })
        .map(it => it.outerHTML).join('\\n')
}";

#[test]
fn a_profile_opens_on_its_hottest_line() {
    in_browser(|browser, folder| {
        for (level, function, width) in [("-O0", "insertion_sort", 1440), ("-O2", "main", 390)] {
            open_sort(browser, folder, &format!("{PROFILE} {level}"), width);
            assert_eq!(browser.text("#function :checked"), function);
            let percents = |text: String| -> Vec<f64> {
                let shares = text.lines().filter_map(|it| it.strip_suffix('%'));
                shares.map(|it| it.parse().unwrap()).collect()
            };
            let listed = percents(browser.text(".hot-line .share"));
            let mut beside_lines = percents(browser.text(".source .heat"));
            beside_lines.sort_by(|a, b| b.total_cmp(a));
            assert_eq!(listed, beside_lines);
            assert_eq!(percents(browser.text(".source .lit .heat")), listed[..1]);
            assert!(browser.is_in_view(".source .row.lit"));
            let whole: f64 = percents(browser.text("#hot .share")).iter().sum();
            assert!((whole - 100.0).abs() < 0.5, "{whole}");
        }
    });
}

#[test]
fn the_keyboard_reaches_the_counts() {
    in_browser(|browser, folder| {
        open_sort(browser, folder, &format!("{PROFILE} -O0"), 1440);
        browser.tab_to(".hot-line");
        browser.press("ArrowDown");
        let second = browser.text(".hot-line:nth-of-type(2) .count");
        let counts: Vec<&str> = second.lines().collect();
        let words = format!("{} cycles, {} instructions", counts[0], counts[1]);
        assert!(browser.text("#status").contains(&words));

        browser.tab_to(".source .scroller");
        let status = browser.text("#status");
        browser.press("ArrowDown");
        assert_ne!(browser.text("#status"), status);
        browser.press("ArrowUp");
        assert_eq!(browser.text("#status"), status);

        browser.click(".hot-line", "getarray");
        assert_eq!(browser.text("#function :checked"), "main");
        assert!(browser.text(".asm .row.lit").contains("call getarray"));
    });
}

#[test]
fn all_text_has_enough_contrast_in_both_themes() {
    in_browser(|browser, folder| {
        for command in [&format!("{PROFILE} -O0"), PROFILE, "-O2"] {
            open_sort(browser, folder, command, 1440);
            for _ in ["light", "dark"] {
                browser.point_at(".source .variable", "j");
                assert_eq!(browser.evaluate(FAINT_TEXT), "");
                browser.press("t");
            }
        }
    });
}
