//! `#pragma` and `_Pragma`.
//!
//! Those about files and macros are obeyed here. Any other becomes one token, which `-E` prints. The
//! parser gets only those that change what a program means.

use sysyc_frontend::Origin;

use super::lexeme::{Lexeme, unquote};
use super::lexer::lex;
use super::state::Preprocessor;
use crate::token::TokenKind;

/// Whether the parser must see the pragma of this text.
pub(super) fn is_for_parser(text: &str) -> bool {
    let mut words = text.split(' ');
    matches!(
        (words.next(), words.next()),
        (
            Some("pack" | "weak" | "redefine_extname" | "scalar_storage_order"),
            _
        ) | (Some("GCC"), Some("visibility"))
    )
}

impl Preprocessor<'_> {
    /// Obeys the pragma that starts at `keyword`, or makes a token of it.
    pub(super) fn pragma(&mut self, keyword: Lexeme, operands: &[Lexeme]) -> Option<Lexeme> {
        let words: Vec<String> = operands.iter().map(|it| self.text(it).to_owned()).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["once"] => self.includes.never_reopen_current(),
            ["push_macro", "(", name, ")"] => {
                let name = self.spellings.intern(&unquote(name));
                let saved = self.saved_macros.entry(name).or_default();
                saved.push(self.macros[name].clone());
            }
            ["pop_macro", "(", name, ")"] => {
                let name = self.spellings.intern(&unquote(name));
                self.macros[name] = self.saved_macros.get_mut(&name)?.pop()?;
            }
            ["GCC", "system_header"] => self.become_system_header(),
            ["GCC", "warning", text] => self.report(keyword.warning(unquote(text), "reached here")),
            ["GCC", "error", text] => self.report(keyword.error(unquote(text), "reached here")),
            _ => return Some(self.make(keyword, TokenKind::Pragma, &words.join(" "))),
        }
        None
    }

    /// Obeys `_Pragma(literal)`, or makes a token of it.
    pub(super) fn pragma_operator(&mut self, keyword: Lexeme, literal: Lexeme) -> Option<Lexeme> {
        let text = unquote(self.text(&literal));
        self.spend(text.len(), keyword);
        let operands = lex(&text, 0, false, &mut self.spellings).lexemes;
        self.pragma(keyword, &operands)
    }

    fn become_system_header(&mut self) {
        if self.includes.open.len() > 1 {
            self.includes.current().found.is_system = true;
            let start = self.start_of_next_line();
            self.set_origin_of_next_line(Origin {
                file: self.source.origin(start).file.clone(),
                first_line: self.source.line(start),
                is_system: true,
            });
        }
    }
}
