//! A source file as text.
//!
//! Bytes become text once, here: whatever encoding and line ends a file was saved with, later
//! phases see UTF-8 with `\n`. Every span is a range of bytes in that text.
//!
//! A language with `#include` appends each file to the text, so a span stays two numbers. The text
//! is then divided into stretches, each of consecutive lines of one file. A stretch starts at the
//! start of a line, and the first at offset 0.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use sysyc_middle::ir::Span;

use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_SOURCE_BYTES;

/// The name and the decoded text of a file, followed by the files that it includes.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    has_stray_bytes: bool,
    line_starts: OnceLock<Vec<u32>>,
    /// Where each stretch starts, in order.
    stretches: Vec<(u32, Origin)>,
}

/// Where a stretch of a [`Source`] was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The name of the file.
    pub file: String,
    /// The number of the stretch's first line.
    pub first_line: u32,
    /// Whether the file is the system's, so that the user can do nothing about a warning there.
    pub is_system: bool,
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
    /// The bytes of a file, for [`decode`](Self::decode). They stop one past the limit, which shows that a
    /// file is too large, however large it is.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
        const MOST: u64 = MAX_SOURCE_BYTES as u64 + 1;
        let file = File::open(path)?;
        // With a byte to spare, one read takes it all and a second finds the end.
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MOST) as usize + 1);
        file.take(MOST).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Decodes UTF-8, or UTF-16 with a byte order mark. Other bytes become U+FFFD.
    ///
    /// # Errors
    /// If there are more than [`MAX_SOURCE_BYTES`] bytes.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let name = name.into();
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(Diagnostic::new(
                Code::Limit,
                format!(
                    "{name} is larger than the limit on source size, {} MiB",
                    MAX_SOURCE_BYTES >> 20
                ),
            ));
        }
        let (text, _, has_stray_bytes) = encoding_rs::UTF_8.decode(bytes);
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.into_owned()
        };
        let origin = Origin {
            file: name.clone(),
            first_line: 1,
            is_system: false,
        };
        Ok(Self {
            name,
            stretches: vec![(0, origin)],
            text,
            has_stray_bytes,
            line_starts: OnceLock::new(),
        })
    }

    /// Adds the text of another file, and gives the offsets that it now has.
    ///
    /// # Errors
    /// If the whole would be more than [`MAX_SOURCE_BYTES`] bytes.
    pub fn append(&mut self, file: &Source) -> Result<Span, Diagnostic> {
        if self.text.len() + file.text.len() >= MAX_SOURCE_BYTES {
            return Err(Diagnostic::new(
                Code::Limit,
                format!(
                    "{} and what it includes are larger than the limit on source size, {} MiB",
                    self.name,
                    MAX_SOURCE_BYTES >> 20
                ),
            ));
        }
        // The line end keeps the end of one file apart from the start of the next.
        self.text.push('\n');
        let start = self.text.len() as u32;
        self.text.push_str(&file.text);
        self.has_stray_bytes |= file.has_stray_bytes;
        if let Some(starts) = self.line_starts.get_mut() {
            starts.extend(file.line_starts().iter().map(|it| start + it));
        }
        let moved = |(at, origin): &(u32, Origin)| (start + at, origin.clone());
        self.stretches.extend(file.stretches.iter().map(moved));
        let end = self.text.len() as u32;
        Ok(Span { start, end })
    }

    /// Says where the text was written, from the line that holds `offset` to the next stretch.
    pub fn set_origin(&mut self, offset: u32, origin: Origin) {
        // The table of lines is not made until a message needs it.
        let before = &self.text[..self.text.floor_char_boundary(offset as usize)];
        let start = before.rfind('\n').map_or(0, |it| it as u32 + 1);
        match self.stretches.binary_search_by_key(&start, |it| it.0) {
            Ok(index) => self.stretches[index].1 = origin,
            Err(index) => self.stretches.insert(index, (start, origin)),
        }
    }

    /// Where the stretch that holds a byte offset was written.
    pub fn origin(&self, offset: u32) -> &Origin {
        &self.stretches[self.stretch_index(offset)].1
    }

    /// The name of the first file.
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
        let start = self.line_starts()[self.line_index(offset)] as usize;
        let before = &self.text[start..self.text.floor_char_boundary(offset as usize)];
        Position {
            line,
            column: before.chars().count() as u32 + 1,
        }
    }

    /// The line of a byte offset in its own file, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        let (start, origin) = &self.stretches[self.stretch_index(offset)];
        let lines_before = self.line_index(offset) - self.line_index(*start);
        origin.first_line.saturating_add(lines_before as u32)
    }

    /// The line of a byte offset as a message names it: `line 7`, or `line 7 of a.h` in another file
    /// than the first.
    pub fn describe_line(&self, offset: u32) -> String {
        match (self.line(offset), &self.origin(offset).file) {
            (line, file) if *file == self.name => format!("line {line}"),
            (line, file) => format!("line {line} of {file}"),
        }
    }

    /// How many lines of the whole text come before the one that holds a byte offset.
    pub fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The text of the line that holds a byte offset, without its line end.
    pub fn line_text(&self, offset: u32) -> &str {
        let starts = self.line_starts();
        let line = self.line_index(offset);
        let end = starts
            .get(line + 1)
            .map_or(self.text.len(), |&next| next as usize - 1);
        &self.text[starts[line] as usize..end]
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Whether decoding replaced any bytes.
    pub fn has_stray_bytes(&self) -> bool {
        self.has_stray_bytes
    }

    /// The bytes of the stretch that holds a byte offset.
    pub fn stretch(&self, offset: u32) -> Range<usize> {
        let index = self.stretch_index(offset);
        let next = self.stretches.get(index + 1);
        self.stretches[index].0 as usize..next.map_or(self.text.len(), |it| it.0 as usize)
    }

    fn stretch_index(&self, offset: u32) -> usize {
        self.stretches.partition_point(|it| it.0 <= offset) - 1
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
    fn each_stretch_counts_its_own_lines() {
        let mut source = Source::decode("a.c", b"a\nb\nc").unwrap();
        assert_eq!(source.line(2), 2);
        let header = Source::decode("a.h", b"x\n y").unwrap();
        source.append(&header).unwrap();
        let origin = Origin {
            file: "a.y".to_owned(),
            first_line: 40,
            is_system: false,
        };
        source.set_origin(2, origin);
        let at = |letter| {
            let offset = source.text().find(letter).unwrap() as u32;
            let Position { line, column } = source.position(offset);
            format!("{}:{line}:{column}", source.origin(offset).file)
        };
        let places = ['a', 'c', 'x', 'y'].map(at);
        assert_eq!(places, ["a.c:1:1", "a.y:41:1", "a.h:1:1", "a.h:2:2"]);
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let error = Source::decode("a.sy", &vec![b' '; MAX_SOURCE_BYTES + 1]).unwrap_err();
        assert!(error.message.contains("limit on source size, 64 MiB"));
    }
}
