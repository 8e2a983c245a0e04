//! One test case, in the contest's format.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The bytes shown on each side of a difference.
const EXCERPT: usize = 30;

/// A program `NAME.sy` that must give `NAME.out`, with `NAME.in` as its input if there is one.
///
/// `NAME.out` is the standard output, a line end if that lacks one, and the exit status. Carriage
/// returns and white space at the end of a line do not count.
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
    /// A `.c` file in a folder counts only if it has an expected output.
    pub fn find(place: &Path) -> io::Result<Vec<Self>> {
        if !place.metadata()?.is_dir() {
            return Ok(vec![Self::new(place)]);
        }
        let mut entries = place.read_dir()?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(|it| it.file_name());
        let mut cases = Vec::new();
        for entry in entries {
            let path = entry.path();
            let extension = path.extension().unwrap_or_default();
            // A link to a folder is not followed, since it may lead in a circle.
            if entry.file_type()?.is_dir() {
                cases.extend(Self::find(&path)?);
            } else if extension == "sy"
                || extension == "sysy"
                || (extension == "c" && path.with_extension("out").exists())
            {
                cases.push(Self::new(path));
            }
        }
        Ok(cases)
    }

    /// The path of the program.
    pub fn source(&self) -> &Path {
        &self.source
    }

    /// The program's standard input. The error says what cannot be read.
    pub fn input(&self) -> Result<Vec<u8>, String> {
        let path = self.source.with_extension("in");
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            outcome => outcome.map_err(|error| cannot_read(&path, &error)),
        }
    }

    /// Judges a run. The error shows the first line that differs.
    pub fn check(&self, output: &[u8], status: u8) -> Result<(), String> {
        let path = self.source.with_extension("out");
        let expected = fs::read(&path).map_err(|error| cannot_read(&path, &error))?;
        compare(&expected, output, status)
    }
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
    let expected_status = expected.pop().unwrap_or_default();
    let found: Vec<&[u8]> = lines(&output).collect();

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
