//! Seeded mutation of text, for testing that a parser survives any input.

use std::io::Write;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use fastrand::Rng;

/// Enough to reach every kind of recovery in a few seconds.
const DEFAULT_COUNT: u64 = 10_000;
/// One long run should show several faults, but not one fault a thousand times.
const MAX_FAILURES: u32 = 20;
const MAX_EDITS: usize = 4;
/// The length in bytes of a stretch that is removed, repeated or spliced in.
const MAX_STRETCH: usize = 40;
/// A mutant takes about a millisecond.
const HANG: Duration = Duration::from_secs(60);

/// Calls `test` on mutants of `corpus`, into which the fragments in `dictionary` are mixed.
///
/// `SYSYC_MUTATIONS` sets their number. Mutant N depends only on N and on the arguments.
///
/// # Panics
/// If `test` does on any, after showing the seed and bytes of each. A hang ends the process.
pub fn for_each_mutant(corpus: &[Vec<u8>], dictionary: &[&str], mut test: impl FnMut(&[u8])) {
    let count = std::env::var("SYSYC_MUTATIONS").map_or(DEFAULT_COUNT, |count| {
        count.parse().expect("SYSYC_MUTATIONS is a number")
    });
    let watchdog = watchdog();
    let mut failures = 0;
    for seed in 0..count {
        let text = mutant(seed, corpus, dictionary);
        let mutant = format!("mutant {seed}:\n{}", String::from_utf8_lossy(&text));
        watchdog.send(mutant.clone()).expect("the watchdog waits");
        if catch_unwind(AssertUnwindSafe(|| test(&text))).is_err() {
            eprintln!("that was {mutant}");
            failures += 1;
        }
        assert!(failures < MAX_FAILURES, "too many mutants failed");
    }
    assert_eq!(failures, 0, "mutants failed");
}

/// One text of `corpus` after a few edits.
///
/// # Panics
/// If `corpus` or `dictionary` is empty.
pub fn mutant(seed: u64, corpus: &[Vec<u8>], dictionary: &[&str]) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let mut text = rng.choice(corpus).expect("the corpus is not empty").clone();
    for _ in 0..rng.usize(1..=MAX_EDITS) {
        edit(&mut text, corpus, dictionary, &mut rng);
    }
    text
}

/// Is sent each mutant, and ends the process if the next is too long in coming.
fn watchdog() -> Sender<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut mutant = String::new();
        loop {
            match receiver.recv_timeout(HANG) {
                Ok(next) => mutant = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    // The test harness would hold back what `eprintln!` writes.
                    writeln!(std::io::stderr(), "no end to {mutant}").ok();
                    std::process::exit(1);
                }
            }
        }
    });
    sender
}

fn edit(text: &mut Vec<u8>, corpus: &[Vec<u8>], dictionary: &[&str], rng: &mut Rng) {
    let stretch = |text: &[u8], rng: &mut Rng| {
        let start = rng.usize(..=text.len());
        start..text.len().min(start + rng.usize(1..=MAX_STRETCH))
    };
    let range = stretch(text, rng);
    let point = range.start..range.start;
    let word = word_at(text, range.start);
    let fragment = rng
        .choice(dictionary)
        .expect("the dictionary is not empty")
        .as_bytes()
        .to_vec();
    let (replaced, replacement) = match rng.u8(..20) {
        0 => (range, Vec::new()),
        1 => (range.start..text.len(), Vec::new()),
        2 => (point, vec![rng.u8(..)]),
        3 => (point, text[range].repeat(rng.usize(1..=MAX_STRETCH))),
        4 => {
            let other = rng.choice(corpus).expect("the corpus is not empty");
            (point, other[stretch(other, rng)].to_vec())
        }
        5 | 6 => (point, fragment),
        7 | 8 => (word, fragment),
        9 => (word, text[word_at(text, rng.usize(..=text.len()))].to_vec()),
        // The rest often keep the syntax, and so reach the later phases.
        10 => (line_at(text, range.start), Vec::new()),
        11 => {
            let start = line_at(text, range.start).start;
            (
                start..start,
                text[line_at(text, rng.usize(..=text.len()))].to_vec(),
            )
        }
        _ => {
            let words = (0..MAX_STRETCH).map(|_| word_at(text, rng.usize(..=text.len())));
            let mut alike = words.filter(|other| kind_of(text, other) == kind_of(text, &word));
            let other = alike.next().unwrap_or(word.clone());
            (word, text[other].to_vec())
        }
    };
    text.splice(replaced, replacement);
}

/// The run of letters and digits that holds `at`, or else the next one.
fn word_at(text: &[u8], at: usize) -> Range<usize> {
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let inside = at + text[at..].iter().take_while(|byte| !is_word(byte)).count();
    let start = inside - text[..inside].iter().rev().take_while(is_word).count();
    start..inside + text[inside..].iter().take_while(is_word).count()
}

/// Whether a word is a number, and the bytes around it.
fn kind_of(text: &[u8], word: &Range<usize>) -> (bool, [Option<u8>; 2]) {
    let is_number = text.get(word.start).is_some_and(u8::is_ascii_digit);
    let around = [text[..word.start].last(), text.get(word.end)];
    (is_number, around.map(|it| it.copied()))
}

/// The line that holds `at`, with its end.
fn line_at(text: &[u8], at: usize) -> Range<usize> {
    let before = text[..at]
        .iter()
        .rev()
        .take_while(|&&it| it != b'\n')
        .count();
    let after = text[at..].iter().take_while(|&&it| it != b'\n').count();
    at - before..text.len().min(at + after + 1)
}
