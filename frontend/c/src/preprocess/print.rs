//! The text of `-E`.
//!
//! Reading it again gives the same tokens on the same lines of the same files. Each header that was
//! opened has a line marker even if it gave no token, as ccache learns a unit's files from those.

use sysyc_frontend::Source;

use super::definition::Macro;
use super::include::Crossing;
use super::lexeme::{Lexeme, quote};
use super::lexer::first_token_length;
use super::state::Preprocessor;
use crate::token::{Spellings, TokenKind};

/// More empty lines than this are replaced by a line marker.
const MAX_EMPTY_LINES: u32 = 8;

/// What is printed of a preprocessed unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// Its tokens, with line markers such as `# 7 "a.c"`.
    #[default]
    Marked,
    /// `-P`: only its tokens.
    Bare,
    /// `-dM`: the macros that are defined at its end, by name.
    Macros,
}

pub(super) fn print(preprocessor: &mut Preprocessor<'_>, view: View) -> String {
    let mut printer = Printer {
        has_markers: view == View::Marked,
        ..Printer::default()
    };
    printer.marker(preprocessor.source, 0, "");
    loop {
        let lexeme = preprocessor.next_output();
        for crossing in preprocessor.includes.crossings.drain(..) {
            match crossing {
                Crossing::Into(offset) => printer.marker(preprocessor.source, offset, " 1"),
                Crossing::BackTo(offset) => printer.marker(preprocessor.source, offset, " 2"),
            }
        }
        if lexeme.is(TokenKind::End) {
            break;
        }
        printer.lexeme(lexeme, preprocessor.source, &preprocessor.spellings);
    }
    printer.end_line();
    match view {
        View::Marked | View::Bare => printer.text,
        View::Macros => definitions(preprocessor),
    }
}

fn definitions(preprocessor: &Preprocessor<'_>) -> String {
    let mut lines = Vec::new();
    for found in preprocessor.macros.values().flatten() {
        if let Macro::Defined(definition) = &**found {
            let name = preprocessor.text(&definition.name);
            lines.push(format!(
                "#define {name}{}\n",
                definition.text(&preprocessor.spellings)
            ));
        }
    }
    lines.sort();
    lines.concat()
}

#[derive(Default)]
struct Printer {
    text: String,
    has_markers: bool,
    /// The file and the line that a reader of the text takes its end to be in.
    file: String,
    line: u32,
    /// Where the last token starts in the text, if the line has one.
    last_token: Option<usize>,
}

impl Printer {
    fn lexeme(&mut self, lexeme: Lexeme, source: &Source, spellings: &Spellings) {
        let (offset, written) = (lexeme.token.span.start, lexeme.written(spellings));
        if lexeme.is(TokenKind::Pragma) {
            self.start_line(source, offset);
            self.text.extend(["#pragma ", written, "\n"]);
            self.line += 1;
            return;
        }
        if lexeme.starts_line || self.last_token.is_none() {
            self.start_line(source, offset);
            let line = source.line_text(offset);
            let indentation = line.len() - line.trim_start_matches([' ', '\t']).len();
            self.text += &line[..indentation];
        } else if lexeme.follows_space || self.would_join(written) {
            self.text.push(' ');
        }
        self.last_token = Some(self.text.len());
        self.text += written;
    }

    /// Whether `next`, directly after the last token, would be read as a part of that.
    fn would_join(&self, next: &str) -> bool {
        let last = self.last_token.map_or("", |start| &self.text[start..]);
        // Two dots are two tokens, but a third would join them.
        (last, next) == (".", ".") || first_token_length(&[last, next].concat()) != last.len()
    }

    /// Starts a line that counts as the one that holds `offset`.
    fn start_line(&mut self, source: &Source, offset: u32) {
        self.end_line();
        let line = source.line(offset);
        match line.checked_sub(self.line) {
            Some(gap @ ..=MAX_EMPTY_LINES)
                if self.has_markers && source.origin(offset).file == self.file =>
            {
                self.text.extend((0..gap).map(|_| '\n'));
                self.line = line;
            }
            _ => self.marker(source, offset, ""),
        }
    }

    fn end_line(&mut self) {
        if self.last_token.take().is_some() {
            self.text.push('\n');
            self.line += 1;
        }
    }

    fn marker(&mut self, source: &Source, offset: u32, flag: &str) {
        self.end_line();
        let origin = source.origin(offset);
        self.file.clone_from(&origin.file);
        self.line = source.line(offset);
        if self.has_markers {
            let system = if origin.is_system { " 3" } else { "" };
            self.text += &format!("# {} {}{flag}{system}\n", self.line, quote(&self.file));
        }
    }
}
