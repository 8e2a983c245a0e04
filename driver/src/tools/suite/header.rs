//! What a case expects, when its first comments say so and no `NAME.out` does.
//!
//! Only the `//` lines at the very top count, so a comment further down can say anything.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sysyc_frontend::limits::MAX_SOURCE_BYTES;

use crate::tools::encoding::unmarked;

/// What must become of a case.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// It gives what `NAME.out` holds.
    File,
    /// It prints this, white space aside, and returns 0.
    Output(String),
    /// The compiler refuses it, with this status if one is given.
    Refusal(Option<u8>),
    /// Nothing says.
    Unstated,
}

impl Expectation {
    /// That of the program at `source`.
    pub(super) fn of(source: &Path) -> io::Result<Self> {
        if source.with_extension("out").symlink_metadata().is_ok() {
            return Ok(Self::File);
        }
        Ok(Self::stated_in(&text_of(source)?))
    }

    fn stated_in(text: &str) -> Self {
        if let Some(output) = field(text, "Output:") {
            return Self::Output(output.to_owned());
        }
        let first = comments(text).next().unwrap_or_default();
        let number = first
            .strip_prefix("Return ")
            .and_then(|it| it.trim_start().split(|c: char| !c.is_ascii_digit()).next());
        match number.and_then(|it| it.parse().ok()) {
            Some(status @ 1..) => Self::Refusal(Some(status)),
            None if first.contains("Error") => Self::Refusal(None),
            _ => Self::Unstated,
        }
    }
}

/// The input that the comments of the program at `source` give it. If that cannot be read, its compiler says so.
pub(super) fn stated_input(source: &Path) -> String {
    match field(&text_of(source).unwrap_or_default(), "Input:") {
        None | Some("") => String::new(),
        Some(input) => format!("{input}\n"),
    }
}

fn text_of(source: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if !source.is_dir() {
        File::open(source)?
            .take(MAX_SOURCE_BYTES as u64)
            .read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&unmarked(&bytes)).into_owned())
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|it| !it.is_empty());
    lines.map_while(|it| Some(it.strip_prefix("//")?.trim_start()))
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = comments(text).find_map(|it| it.strip_prefix(name))?.trim();
    Some(if value == "None" { "" } else { value })
}

#[cfg(test)]
mod tests {
    use super::Expectation::{self, *};

    #[test]
    fn only_the_first_comments_count() {
        let run = |output: &str| Output(output.to_owned());
        for (text, expected) in [
            ("// Input: 10 -1\r\n//Output: 9 \nint", run("9")),
            ("// Input: None\n// Output: None", run("")),
            ("// Output: Error", run("Error")),
            ("// Syntax Error Line 4", Refusal(None)),
            ("// Return 13: Error in a call", Refusal(Some(13))),
            ("// Return 0", Unstated),
            ("// Return the sum", Unstated),
            ("// Sums.\n// Error is small.", Unstated),
            ("int x;\n// Output: 1", Unstated),
        ] {
            assert_eq!(Expectation::stated_in(text), expected, "{text}");
        }
    }
}
