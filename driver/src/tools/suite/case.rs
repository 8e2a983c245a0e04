//! One test case, in the contest's format or with its input and output in comments.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::header::{Expectation, stated_input};
use crate::compilation::FrontEnd;
use crate::console::create;
use crate::tools::encoding::unmarked;

/// The bytes shown on each side of a difference.
const EXCERPT: usize = 30;

/// A program `NAME.sy` that must give `NAME.out`, with `NAME.in` as its input if there is one.
///
/// `NAME.out` is the standard output and then the exit status. If the output's last line is
/// unfinished, a line end may come between them. Carriage returns and white space at the end of a
/// line do not count. Either file may be UTF-8 or UTF-16 with a byte order mark.
///
/// With no `NAME.out`, the program may start with the comments `// Input: 1 2` and `// Output: 3`.
/// White space in the output then does not count, and the status must be 0.
#[derive(Clone, Debug)]
pub struct Case {
    source: PathBuf,
}

impl Case {
    /// The case whose program is at `source`.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        let source = source.into();
        Self { source }
    }

    /// The cases in the folder `place` and below, in order of their paths; or the one at `place`.
    ///
    /// A `.c` file in a folder counts only if it has an expected output, or comments that stand for one.
    pub fn find(place: &Path) -> io::Result<Vec<Self>> {
        Self::find_by(place, is_program)
    }

    /// The same for a suite whose expected outputs are yet to be written.
    pub(crate) fn find_unblessed(place: &Path) -> io::Result<Vec<Self>> {
        let has_main = |path: &Path| {
            fs::read(path).is_ok_and(|it| String::from_utf8_lossy(&it).contains("main"))
        };
        // A runtime in C has no `main`.
        Self::find_by(place, |path| {
            is_program(path) || (path.extension().is_some_and(|it| it == "c") && has_main(path))
        })
    }

    fn find_by(place: &Path, is_program: impl Fn(&Path) -> bool + Copy) -> io::Result<Vec<Self>> {
        if !place.metadata()?.is_dir() {
            return Ok(vec![Self::new(place)]);
        }
        let mut cases = Vec::new();
        for (path, is_folder) in entries(place)? {
            if is_folder {
                cases.extend(Self::find_by(&path, is_program)?);
            } else if is_program(&path) {
                cases.push(Self::new(path));
            }
        }
        Ok(cases)
    }

    /// The same for C, where a program is a `.c` file or a folder of them, with its expected output
    /// beside it.
    pub(crate) fn find_c(place: &Path) -> io::Result<Vec<Self>> {
        let is_case = |path: &Path| path.with_extension("out").is_file();
        if !place.metadata()?.is_dir() || is_case(place) {
            return Ok(vec![Self::new(place)]);
        }
        let mut cases = Vec::new();
        for (path, is_folder) in entries(place)? {
            if is_folder || (is_case(&path) && path.extension().is_some_and(|it| it == "c")) {
                cases.extend(Self::find_c(&path)?);
            }
        }
        Ok(cases)
    }

    /// The path of the program.
    pub fn source(&self) -> &Path {
        &self.source
    }

    pub(crate) fn expectation(&self) -> Result<Expectation, String> {
        Expectation::of(&self.source).map_err(|error| cannot_read(&self.source, &error))
    }

    /// Makes what a run did the expected output, unless there is one.
    pub(crate) fn bless(&self, output: &[u8], status: u8) -> Result<(), String> {
        let path = self.source.with_extension("out");
        let is_finished = output.is_empty() || output.ends_with(b"\n");
        let end = format!("{}{status}\n", if is_finished { "" } else { "\n" });
        create(&path, &[output, end.as_bytes()].concat())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// The program's standard input. The error says what cannot be read.
    pub fn input(&self) -> Result<Vec<u8>, String> {
        let path = self.source.with_extension("in");
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(stated_input(&self.source).into_bytes())
            }
            Err(error) => Err(cannot_read(&path, &error)),
            Ok(bytes) => Ok(unmarked(&bytes).into_owned()),
        }
    }

    /// Judges a run. The error shows the first line that differs.
    pub fn check(&self, output: &[u8], status: u8) -> Result<(), String> {
        if let Ok(Expectation::Output(expected)) = self.expectation() {
            return compare_without_space(expected.as_bytes(), output, status);
        }
        let path = self.source.with_extension("out");
        let expected = fs::read(&path).map_err(|error| cannot_read(&path, &error))?;
        // What looks like a mark may be the first bytes that the program prints.
        compare(&expected, output, status)
            .or_else(|_| compare(&unmarked(&expected), output, status))
    }
}

/// What is in `folder` in order, and whether each is a folder. A link to a folder is none, since it
/// may lead in a circle.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let entries = folder.read_dir()?.map(|entry| {
        let entry = entry?;
        Ok((entry.path(), entry.file_type()?.is_dir()))
    });
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

/// Whether a file that is found in a folder is the program of a case.
fn is_program(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    // A suite often keeps its runtime in C beside its cases.
    FrontEnd::claiming(extension).is_some_and(|it| !it.is_intermediate)
        && (extension != "c" || Expectation::of(path).is_ok_and(|it| it != Expectation::Unstated))
}

fn cannot_read(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

fn compare(expected: &[u8], output: &[u8], status: u8) -> Result<(), String> {
    let without_returns = |text: &[u8]| {
        text.iter()
            .copied()
            .filter(|&byte| byte != b'\r')
            .collect::<Vec<u8>>()
    };
    let (expected, output) = (without_returns(expected), without_returns(output));
    let mut expected: Vec<&[u8]> = lines(expected.trim_ascii_end()).collect();
    let found: Vec<&[u8]> = lines(&output).collect();
    let is_unfinished = found.len() == expected.len() && !output.ends_with(b"\n");
    let unfinished = found.last().copied().filter(|_| is_unfinished);
    let (rest, expected_status) = split_status(expected.pop().unwrap_or_default(), unfinished);
    expected.extend(rest);

    let length = expected.len().max(found.len());
    if let Some(index) = (0..length).find(|&it| expected.get(it) != found.get(it)) {
        let (wanted, got) = (expected.get(index).copied(), found.get(index).copied());
        let pairs = wanted
            .unwrap_or_default()
            .iter()
            .zip(got.unwrap_or_default());
        let same = pairs.take_while(|(a, b)| a == b).count();
        let (wanted, got) = (excerpt(wanted, same), excerpt(got, same));
        return Err(format!(
            "line {}: expected {wanted}, found {got}",
            index + 1
        ));
    }
    if expected_status != status.to_string().as_bytes() {
        let wanted = excerpt(Some(expected_status), 0);
        return Err(format!(
            "exit status: expected {wanted}, found \"{status}\""
        ));
    }
    Ok(())
}

fn compare_without_space(expected: &[u8], output: &[u8], status: u8) -> Result<(), String> {
    let [wanted, got] = [expected, output].map(|text| {
        text.iter()
            .copied()
            .filter(|it| !it.is_ascii_whitespace())
            .collect::<Vec<u8>>()
    });
    if wanted != got {
        let same = wanted.iter().zip(&got).take_while(|(a, b)| a == b).count();
        let (wanted, got) = (excerpt(Some(&wanted), same), excerpt(Some(&got), same));
        return Err(format!("white space aside, expected {wanted}, found {got}"));
    }
    compare(b"0", b"", status)
}

/// Parts the last line of an expected output into the output that it holds, if any, and the status.
///
/// Digits alone do not say where the status starts: `53` may be the output `5` and the status 3.
/// So the line that the program left `unfinished` at this place decides, if it fits.
fn split_status<'a>(last: &'a [u8], unfinished: Option<&[u8]>) -> (Option<&'a [u8]>, &'a [u8]) {
    let is_number = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
    let after_output = unfinished.and_then(|it| last.strip_prefix(it));
    let status = after_output.map(<[u8]>::trim_ascii_start);
    let status = status.filter(|it| !it.is_empty() && is_number(it));
    match status {
        Some(status) => {
            let output = &last[..last.len() - status.len()];
            (Some(output.trim_ascii_end()), status)
        }
        None if is_number(last.trim_ascii_start()) => (None, last),
        // No run fits, and the message is to show the whole line.
        None => (Some(last), &[]),
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
}

/// The part of `line` around the byte at `position`.
fn excerpt(line: Option<&[u8]>, position: usize) -> String {
    let Some(line) = line else {
        return "the end of the output".to_owned();
    };
    let shown = position.saturating_sub(EXCERPT)..line.len().min(position + EXCERPT);
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let (before, after) = (dots(shown.start > 0), dots(shown.end < line.len()));
    format!("{before}\"{}\"{after}", line[shown].escape_ascii())
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn line_ends_and_trailing_space_do_not_count() {
        assert_eq!(compare(b"0", b"", 0), Ok(()));
        assert_eq!(compare(b"a\r\n\r\nb \r\n3\r\n", b"a  \n\nb", 3), Ok(()));
        assert_eq!(compare(b"a\n3\n\n", b"a\n", 3), Ok(()));
    }

    #[test]
    fn the_status_may_follow_an_unfinished_line() {
        assert_eq!(compare(b"53\n", b"5", 3), Ok(()));
        assert_eq!(compare(b"a\r\n1 2 255", b"a\n1 2 ", 255), Ok(()));
        assert_eq!(compare(b"done10", b"done1", 0), Ok(()));
        for (expected, output, status, message) in [
            ("53", "5", 4, r#"exit status: expected "3", found "4""#),
            ("53", "5", 53, r#"exit status: expected "3", found "53""#),
            ("503", "5", 3, r#"exit status: expected "03", found "3""#),
            ("yes0", "no", 0, r#"line 1: expected "yes0", found "no""#),
            ("yes0", "", 0, r#"line 1: expected "yes0", found the end"#),
            ("53", "5\n", 3, "line 1: expected the end"),
            ("53", "53", 0, "line 1: expected the end"),
        ] {
            let found = compare(expected.as_bytes(), output.as_bytes(), status).unwrap_err();
            assert!(found.starts_with(message), "{found}");
        }
        assert!(compare(b"yes0", b"yes\n", 0).is_err());
    }

    #[test]
    fn the_first_difference_is_shown() {
        let message = |expected: &[u8], output: &[u8]| compare(expected, output, 0).unwrap_err();
        assert_eq!(
            message(b"a\nb\n0", b"a\nc\n"),
            r#"line 2: expected "b", found "c""#
        );
        assert_eq!(
            message(b"a\n1", b"a"),
            r#"exit status: expected "1", found "0""#
        );
        assert_eq!(
            message(b"0", b"0"),
            r#"line 1: expected the end of the output, found "0""#
        );
        assert_eq!(message(b"", b""), r#"exit status: expected "", found "0""#);
        let long = "x".repeat(100);
        let found = message(
            format!("{long}1{long}\n0").as_bytes(),
            format!("{long}2").as_bytes(),
        );
        assert!(found.contains("xx1xx") && found.ends_with("x2\"") && found.len() < 150);
    }
}
