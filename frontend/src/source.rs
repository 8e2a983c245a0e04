//! A source file as text.
//!
//! Bytes become text once, here: whatever encoding and line ends a file was saved with, later
//! phases see UTF-8 with `\n`. Every span is a range of bytes in that text.

use std::sync::OnceLock;

use sysyc_middle::ir::Span;

use crate::diagnostic::Diagnostic;
use crate::limits::MAX_SOURCE_BYTES;

/// The name and the decoded text of a file.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    has_stray_bytes: bool,
    line_starts: OnceLock<Vec<u32>>,
}

/// A place in a file as people count it. Both numbers start at 1, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl Source {
    /// Decodes UTF-8, or UTF-16 with a byte order mark. Other bytes become U+FFFD.
    ///
    /// # Errors
    /// If there are more than [`MAX_SOURCE_BYTES`] bytes.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let name = name.into();
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(Diagnostic::error(format!(
                "{name} is larger than the limit on source size, {} MiB",
                MAX_SOURCE_BYTES >> 20
            )));
        }
        let (text, _, has_stray_bytes) = encoding_rs::UTF_8.decode(bytes);
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.into_owned()
        };
        Ok(Self {
            name,
            text,
            has_stray_bytes,
            line_starts: OnceLock::new(),
        })
    }

    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line(offset);
        let start = self.line_starts()[line as usize - 1] as usize;
        let before = &self.text[start..self.text.floor_char_boundary(offset as usize)];
        Position {
            line,
            column: before.chars().count() as u32 + 1,
        }
    }

    /// The line of a byte offset, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The text of the line that holds a byte offset, without its line end.
    pub(crate) fn line_text(&self, offset: u32) -> &str {
        let starts = self.line_starts();
        let line = self.line(offset) as usize;
        let end = starts
            .get(line)
            .map_or(self.text.len(), |&next| next as usize - 1);
        &self.text[starts[line - 1] as usize..end]
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Whether decoding replaced any bytes.
    pub(crate) fn has_stray_bytes(&self) -> bool {
        self.has_stray_bytes
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_line_ends = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_line_ends).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let source = Source::decode("a.sy", "x\r\n/*中文*/y\rz".as_bytes()).unwrap();
        let at = |letter| source.position(source.text().find(letter).unwrap() as u32);
        assert_eq!(at('y'), Position { line: 2, column: 7 });
        assert_eq!(at('z'), Position { line: 3, column: 1 });
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let error = Source::decode("a.sy", &vec![b' '; MAX_SOURCE_BYTES + 1]).unwrap_err();
        assert!(error.message.contains("limit on source size, 64 MiB"));
    }
}
