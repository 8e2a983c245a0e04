//! What a pass changed. Code is compared function by function, which keeps the work small.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use sysyc_middle::export::Listing;

/// The unchanged lines shown on each side of a change, as by `diff -u`.
const CONTEXT: usize = 3;

const BOLD: &str = "\x1b[1m";
const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const CYAN: &str = "\x1b[36m";
const RESET: &str = "\x1b[0m";

/// Lines of the old text, and the lines of the new text that replace them.
pub(crate) struct Change {
    pub(crate) old: Range<usize>,
    pub(crate) new: Range<usize>,
}

/// The changes that turn `old` into `new`, in order.
pub(crate) fn changes<T: Copy + Eq + Hash + Default>(old: &[T], new: &[T]) -> Vec<Change> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let wide = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    let changes = diff.hunks().map(|hunk| Change {
        old: wide(hunk.before),
        new: wide(hunk.after),
    });
    changes.collect()
}

/// The unified diff of what `pass` did, which is empty if the text is the same.
pub(crate) fn unified(old: &[Listing], new: &[Listing], pass: impl Display, color: bool) -> String {
    fn by_function(listings: &[Listing]) -> HashMap<Option<&str>, &str> {
        listings
            .iter()
            .map(|it| (it.function(), it.text()))
            .collect()
    }
    let (old_texts, new_texts) = (by_function(old), by_function(new));
    let removed = old
        .iter()
        .filter(|it| !new_texts.contains_key(&it.function()));
    let mut out = Printer {
        text: String::new(),
        color,
    };
    for function in new.iter().chain(removed).map(Listing::function) {
        let [old, new] = [&old_texts, &new_texts].map(|it| *it.get(&function).unwrap_or(&""));
        if old != new {
            let name = function.map_or("globals".to_owned(), |name| format!("@{name}"));
            out.line(BOLD, format_args!("--- {name} before {pass}"));
            out.line(BOLD, format_args!("+++ {name} after {pass}"));
            let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
            out.hunks(&old, &new);
        }
    }
    out.text
}

struct Printer {
    text: String,
    color: bool,
}

impl Printer {
    fn line(&mut self, style: &str, line: impl Display) {
        self.text += &match self.color && !style.is_empty() {
            true => format!("{style}{line}{RESET}\n"),
            false => format!("{line}\n"),
        };
    }

    fn lines(&mut self, style: &str, sign: char, lines: &[&str]) {
        for line in lines {
            self.line(style, format_args!("{sign}{line}"));
        }
    }

    fn hunks(&mut self, old: &[&str], new: &[&str]) {
        for hunk in changes(old, new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
            let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
            let (lead, trail) = (
                CONTEXT.min(first.old.start),
                CONTEXT.min(old.len() - last.old.end),
            );
            // An empty range is known by the line before it.
            let range = |first: &Range<usize>, last: &Range<usize>| {
                let length = lead + (last.end - first.start) + trail;
                format!("{},{length}", first.start - lead + usize::from(length > 0))
            };
            let (from, to) = (range(&first.old, &last.old), range(&first.new, &last.new));
            self.line(CYAN, format_args!("@@ -{from} +{to} @@"));
            let mut done = first.old.start - lead;
            for change in hunk {
                self.lines("", ' ', &old[done..change.old.start]);
                self.lines(RED, '-', &old[change.old.clone()]);
                self.lines(GREEN, '+', &new[change.new.clone()]);
                done = change.old.end;
            }
            self.lines("", ' ', &old[done..done + trail]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;

    fn listing(name: &str, letters: &str) -> Listing {
        let mut listing = Listing::of_function(name);
        letters
            .chars()
            .for_each(|it| writeln!(listing, "{it}").unwrap());
        listing
    }

    #[test]
    fn distant_changes_and_removed_functions_get_hunks_of_their_own() {
        let old = [
            listing("f", "abcdefghijk"),
            listing("g", "x"),
            listing("h", "y"),
        ];
        let new = [listing("f", "bcdefghiJk"), listing("h", "y")];
        assert_eq!(
            unified(&old, &new, "p", false).replace('\n', "|"),
            "--- @f before p|+++ @f after p|@@ -1,4 +1,3 @@|-a| b| c| d|\
             @@ -7,5 +6,5 @@| g| h| i|-j|+J| k|\
             --- @g before p|+++ @g after p|@@ -1,1 +0,0 @@|-x|"
        );
    }
}
