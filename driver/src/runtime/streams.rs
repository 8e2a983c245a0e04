//! A program's standard streams: held in memory, or those of this process.

use std::borrow::Cow;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::Path;

use super::scan::Scanner;

/// It leads to the file that standard input is redirected from, if there is one.
pub(crate) const STANDARD_INPUT: &str = "/dev/stdin";
/// Output that is passed on is gathered into pieces of this size, or into lines for a terminal.
const BUFFER_BYTES: usize = 1 << 14;
/// A program that prints more than this to memory is taken to be printing for ever.
pub(crate) const MAX_OUTPUT_BYTES: usize = 1 << 28;

#[derive(Default)]
pub(crate) struct Streams<'a> {
    /// All the input so far. If there is more to come, it ends with a whole line.
    pub(crate) input: Cow<'a, [u8]>,
    consumed: usize,
    has_more_input: bool,
    /// Whether the rest of the input is in a file, so that asking for it never waits.
    is_input_ready: bool,
    /// What has been written and not passed on.
    pub(crate) output: Vec<u8>,
    pub(crate) errors: Vec<u8>,
    pub(super) passes_on: bool,
    is_terminal: bool,
    /// Whether the reader of the output has closed its pipe, as `head` does when it has enough.
    pub(crate) has_lost_reader: bool,
}

impl<'a> Streams<'a> {
    /// Streams that keep all output. The input is that of this process, unless it is given.
    pub(crate) fn in_memory(input: Option<&'a [u8]>) -> Self {
        Self {
            input: input.unwrap_or_default().into(),
            has_more_input: input.is_none(),
            ..Self::default()
        }
    }

    /// The streams of this process. Input is read only as it is needed, so a dialogue works.
    pub(crate) fn inherited() -> Self {
        Self {
            passes_on: true,
            is_input_ready: Path::new(STANDARD_INPUT).is_file(),
            is_terminal: io::stdout().is_terminal(),
            ..Self::in_memory(None)
        }
    }

    /// Reads lines until there is an unread byte that `is_wanted`, or there are no more.
    fn await_input(&mut self, is_wanted: impl Fn(&u8) -> bool) -> Result<(), String> {
        let mut seen = self.consumed;
        while self.has_more_input && !self.input[seen..].iter().any(&is_wanted) {
            if self.is_terminal {
                self.flush()?;
            }
            seen = self.input.len();
            self.read_line()?;
        }
        Ok(())
    }

    fn read_line(&mut self) -> Result<(), String> {
        let length = io::stdin().lock().read_until(b'\n', self.input.to_mut());
        self.has_more_input =
            length.map_err(|error| format!("cannot read the input: {error}"))? > 0;
        Ok(())
    }

    pub(super) fn read_number<T>(
        &mut self,
        read: impl FnOnce(&mut Scanner<'_>) -> T,
    ) -> Result<T, String> {
        self.await_input(|byte| !matches!(byte, b' ' | b'\t'..=b'\r'))?;
        let mut scanner = Scanner::new(&self.input[self.consumed..]);
        let number = read(&mut scanner);
        self.consumed = self.input.len() - scanner.remaining();
        Ok(number)
    }

    /// At most `count` bytes. There are none only at the end, and of a file fewer only there.
    pub(super) fn read_bytes(&mut self, count: usize) -> Result<&[u8], String> {
        self.await_input(|_| true)?;
        while self.is_input_ready && self.has_more_input && self.input.len() - self.consumed < count
        {
            self.read_line()?;
        }
        let start = self.consumed;
        self.consumed = self.input.len().min(start + count);
        Ok(&self.input[start..self.consumed])
    }

    /// To be called after adding to `output` or `errors`.
    pub(super) fn wrote(&mut self) -> Result<(), String> {
        if self.output.len() + self.errors.len() > MAX_OUTPUT_BYTES {
            return Err(too_much_output());
        }
        let has_line = self.is_terminal && self.output.ends_with(b"\n");
        match has_line || self.output.len() >= BUFFER_BYTES || !self.errors.is_empty() {
            true => self.flush(),
            false => Ok(()),
        }
    }

    /// Passes on what has been written, if it is not to be kept.
    pub(crate) fn flush(&mut self) -> Result<(), String> {
        if !self.passes_on {
            return Ok(());
        }
        let outcome = io::stdout()
            .write_all(&self.output)
            .and_then(|()| io::stdout().flush());
        // There is nowhere to report a failure to write there.
        let _ = io::stderr().write_all(&self.errors);
        self.has_lost_reader |=
            matches!(&outcome, Err(it) if it.kind() == io::ErrorKind::BrokenPipe);
        self.output.clear();
        self.errors.clear();
        outcome.map_err(|error| format!("cannot write the output: {error}"))
    }
}

pub(crate) fn too_much_output() -> String {
    format!(
        "the program prints more than {} MiB",
        MAX_OUTPUT_BYTES >> 20
    )
}
