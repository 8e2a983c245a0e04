//! The state of the preprocessor, and how it starts, reports and ends.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use sysyc_frontend::{Diagnostic, Diagnostics, Severity, Source};
use sysyc_middle::ir::Span;

use super::Unit;
use super::builtin::BUILTINS;
use super::definition::Macro;
use super::expand::Expansion;
use super::include::Includes;
use super::lexeme::Lexeme;
use super::options::Options;
use crate::token::{Spelling, Spellings, TokenKind};

pub(super) struct Preprocessor<'a> {
    pub(super) source: &'a mut Source,
    pub(super) options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    pub(super) spellings: Spellings,
    pub(super) macros: SecondaryMap<Spelling, Option<Rc<Macro>>>,
    /// What `#pragma push_macro` has saved.
    pub(super) saved_macros: FxHashMap<Spelling, Vec<Option<Rc<Macro>>>>,
    pub(super) includes: Includes,
    pub(super) expansion: Expansion,
    /// The next value of `__COUNTER__`.
    pub(super) counter: u32,
    /// What is read after the last token of the unit.
    pub(super) end: Lexeme,
    /// Whether an error has ended the work. Only [`Self::end`] is read from then on.
    pub(super) is_stopped: bool,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(
        source: &'a mut Source,
        options: &'a Options,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut spellings = Spellings::default();
        let mut macros = SecondaryMap::new();
        for (name, builtin) in BUILTINS.into_iter().filter(|_| !options.is_preprocessed) {
            macros[spellings.intern(name)] = Some(Rc::new(Macro::Builtin(builtin)));
        }
        let end = source.text().trim_end().len() as u32;
        let end = Span {
            start: end.saturating_sub(1),
            end,
        };
        let mut preprocessor = Self {
            end: Lexeme::new(TokenKind::End, spellings.intern(""), end),
            source,
            options,
            diagnostics,
            spellings,
            macros,
            saved_macros: FxHashMap::default(),
            includes: Includes::new(&options.search),
            expansion: Expansion::default(),
            counter: 0,
            is_stopped: false,
        };
        preprocessor.open_unit();
        preprocessor
    }

    /// The next token of the preprocessed unit.
    pub(super) fn next_output(&mut self) -> Lexeme {
        let lexeme = self.next_expanded();
        // Decoding has replaced the bytes, so the program would hold others than its author wrote.
        if self.source.has_stray_bytes()
            && (lexeme.is(TokenKind::String) || lexeme.is(TokenKind::Character))
            && self.text(&lexeme).contains(char::REPLACEMENT_CHARACTER)
        {
            let error = lexeme.error("this literal is not UTF-8", "it holds other bytes");
            self.report(error.help("save the file as UTF-8, or write each byte as `\\xE9` is"));
        }
        lexeme
    }

    pub(super) fn finish<T>(self, output: T) -> Option<Unit<T>> {
        let headers = self.includes.headers;
        (!self.diagnostics.has_errors()).then_some(Unit { output, headers })
    }

    pub(super) fn text(&self, lexeme: &Lexeme) -> &str {
        self.spellings.text(lexeme.token.spelling)
    }

    /// A token of this kind and text in the place of `lexeme`.
    pub(super) fn make(&mut self, lexeme: Lexeme, kind: TokenKind, text: &str) -> Lexeme {
        lexeme.replaced(kind, self.spellings.intern(text))
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        let is_in_system_header = |span: Span| self.source.origin(span.start).is_system;
        let is_idle = diagnostic.severity == Severity::Warning
            && diagnostic.span().is_some_and(is_in_system_header);
        if !self.is_stopped && !is_idle {
            self.diagnostics.report(diagnostic);
        }
    }

    /// Reports an error after which nothing sensible can be said.
    pub(super) fn stop(&mut self, error: Diagnostic) {
        self.report(error);
        self.is_stopped = true;
    }
}
