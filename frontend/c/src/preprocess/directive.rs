//! Reads the open files, and obeys each directive on the way.
//!
//! A directive is a whole line, and is taken from its file before any of it is obeyed. So no macro
//! in it can read past its end.

use sysyc_frontend::Origin;
use sysyc_middle::nearest_name;

use super::conditional::Branch;
use super::lexeme::{Lexeme, spell, unquote};
use super::lexer::next_line;
use super::state::Preprocessor;
use crate::token::{Spelling, TokenKind};

/// What a misspelt directive may have been meant to be.
const COMMON: [&str; 12] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "line",
    "error", "pragma",
];

/// The other directives.
const RARE: [&str; 6] = [
    "include_next",
    "elifdef",
    "elifndef",
    "warning",
    "ident",
    "sccs",
];

impl Preprocessor<'_> {
    /// The next lexeme that is in no directive and no skipped group, or a pragma.
    pub(super) fn next_in_files(&mut self) -> Lexeme {
        while !self.is_stopped {
            let file = self.includes.current();
            let Some(&lexeme) = file.lexemes.get(file.next) else {
                match self.close_file() {
                    true => continue,
                    false => break,
                }
            };
            file.next += 1;
            if !lexeme.starts_directive() || self.is_in_assembly_comment() {
                return lexeme;
            }
            if let [name, operands @ ..] = self.rest_of_line().as_slice()
                && let Some(pragma) = self.obey(*name, operands)
            {
                return pragma;
            }
        }
        self.end
    }

    /// Whether the `#` that was read last starts a comment of the assembler's.
    fn is_in_assembly_comment(&mut self) -> bool {
        let file = self.includes.current();
        let next = file.lexemes.get(file.next).copied();
        let is_directive = |name: &str| COMMON.contains(&name) || RARE.contains(&name);
        self.options.is_assembly
            && next.is_some_and(|it| !it.starts_line && !is_directive(self.text(&it)))
    }

    fn rest_of_line(&mut self) -> Vec<Lexeme> {
        let file = self.includes.current();
        let rest = &file.lexemes[file.next..];
        let length = rest.iter().take_while(|it| !it.starts_line).count();
        file.next += length;
        rest[..length].to_vec()
    }

    /// The offset of the line after the directive that was read last, or of the end of its file.
    pub(super) fn start_of_next_line(&mut self) -> u32 {
        let file = self.includes.current();
        let last = file.lexemes[..file.next].last();
        let offset = last.map_or(file.text.start, |it| it.token.span.end);
        let text = &self.source.text()[..file.text.end as usize];
        next_line(text, offset as usize, self.options.has_trigraphs()) as u32
    }

    /// Obeys a directive. A pragma that is not for the preprocessor is given back as a token.
    fn obey(&mut self, name: Lexeme, operands: &[Lexeme]) -> Option<Lexeme> {
        if let Some(branch) = Branch::named(self.text(&name)) {
            self.conditional(branch, name, operands);
            return None;
        }
        match self.text(&name) {
            "define" => self.define(name, operands),
            "undef" => {
                let undefined = self.macro_name(name, operands)?;
                self.expect_nothing(&operands[1..]);
                self.macros[undefined] = None;
            }
            "include" => self.include(name, operands, false),
            "include_next" => self.include(name, operands, true),
            "line" => {
                let operands = self.expand_all(operands, name);
                self.renumber(name, &operands);
            }
            _ if name.is(TokenKind::Number) => self.renumber(name, &[&[name], operands].concat()),
            "error" => self.report(name.error(self.message("#error", operands), "reached here")),
            "warning" => {
                self.report(name.warning(self.message("#warning", operands), "reached here"));
            }
            "pragma" => return self.pragma(name, operands),
            // They ask for a comment in the object.
            "ident" | "sccs" => {}
            unknown => {
                let mut error =
                    name.error(format!("there is no directive `#{unknown}`"), "unknown");
                let nearest = nearest_name(unknown, COMMON);
                error.help = nearest.map(|it| format!("did you mean `#{it}`?"));
                self.report(error);
            }
        }
        None
    }

    fn message(&self, directive: &str, operands: &[Lexeme]) -> String {
        let message = format!("{directive} {}", spell(operands, &self.spellings));
        message.trim_end().to_owned()
    }

    /// The name that `operands` start with.
    pub(super) fn macro_name(
        &mut self,
        directive: Lexeme,
        operands: &[Lexeme],
    ) -> Option<Spelling> {
        let error = match operands.first() {
            Some(name) if self.text(name) == "defined" => {
                name.error("`defined` cannot name a macro", "it is an operator")
            }
            Some(name) if name.is(TokenKind::Identifier) => return Some(name.token.spelling),
            Some(other) => other.error("expected the name of a macro", "this is no identifier"),
            None => directive.error("expected the name of a macro", "nothing follows this"),
        };
        self.report(error);
        None
    }

    /// Warns if anything is left of a directive.
    pub(super) fn expect_nothing(&mut self, rest: &[Lexeme]) {
        if let Some(extra) = rest.first() {
            self.report(extra.warning("extra tokens at the end of a directive", "ignored"));
        }
    }

    /// Obeys `#line 7 "a.y"`, or the line marker `# 7 "a.y" 1 3`.
    fn renumber(&mut self, directive: Lexeme, operands: &[Lexeme]) {
        const SYSTEM_FLAG: &str = "3";
        let number = operands.first().unwrap_or(&directive);
        let Ok(first_line @ 0..) = self.text(number).parse::<i32>() else {
            let message = format!("expected a line number, up to {}", i32::MAX);
            return self.report(number.error(message, "in decimal digits"));
        };
        let mut origin = Origin {
            first_line: first_line as u32,
            ..self.source.origin(directive.token.span.start).clone()
        };
        if let [_, file, flags @ ..] = operands {
            if !file.is(TokenKind::String) || !self.text(file).starts_with('"') {
                return self.report(file.error("expected the name of a file", "in `\"...\"`"));
            }
            origin.file = unquote(self.text(file));
            match directive.is(TokenKind::Number) {
                true => origin.is_system = flags.iter().any(|it| self.text(it) == SYSTEM_FLAG),
                false => self.expect_nothing(flags),
            }
        }
        self.set_origin_of_next_line(origin);
    }

    pub(super) fn set_origin_of_next_line(&mut self, origin: Origin) {
        let start = self.start_of_next_line();
        if start < self.includes.current().text.end {
            self.source.set_origin(start, origin);
        }
    }
}
