//! The macros whose replacement the preprocessor computes, such as `__LINE__` and `__has_include`.

use super::lexeme::{Lexeme, Role, quote};
use super::state::Preprocessor;
use crate::features;
use crate::token::TokenKind;

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasAttribute,
    HasFunction,
}

pub(super) const BUILTINS: [(&str, Builtin); 11] = [
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude),
    ("__has_include_next", Builtin::HasIncludeNext),
    ("__has_attribute", Builtin::HasAttribute),
    ("__has_builtin", Builtin::HasFunction),
];

impl Preprocessor<'_> {
    /// Takes any operand of the macro that is used at `name`, and gives its replacement.
    pub(super) fn builtin(&mut self, builtin: Builtin, name: Lexeme) -> Option<Lexeme> {
        let offset = name.token.span.start;
        let file = self.source.origin(offset).file.as_str();
        let string = |text: &str| (TokenKind::String, quote(text));
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let (kind, text) = match builtin {
            Builtin::File => string(file),
            Builtin::FileName => string(file.rsplit_once('/').map_or(file, |it| it.1)),
            Builtin::BaseFile => string(self.source.name()),
            Builtin::Line => number(self.source.line(offset)),
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Builtin::IncludeLevel => number(self.includes.open.len() as u32 - 1),
            Builtin::Pragma => {
                let literal = self.single_operand(name, TokenKind::String, "a string")?;
                return self.pragma_operator(name, literal);
            }
            Builtin::HasInclude => number(self.has_include(name, false).is_some().into()),
            Builtin::HasIncludeNext => number(self.has_include(name, true).is_some().into()),
            Builtin::HasAttribute => number(self.has(name, features::has_attribute).into()),
            Builtin::HasFunction => number(self.has(name, features::has_builtin).into()),
        };
        self.spend(text.len(), name);
        Some(self.make(name, kind, &text))
    }

    /// `1` or `0`, in the place of `lexeme`.
    pub(super) fn truth(&mut self, lexeme: Lexeme, is_true: bool) -> Lexeme {
        self.make(lexeme, TokenKind::Number, if is_true { "1" } else { "0" })
    }

    fn has_include(&mut self, name: Lexeme, is_next: bool) -> Option<()> {
        let operand = self.operand(name)?;
        let request = self.header_request(name, &operand)?;
        self.includes.find(&request, is_next).map(drop)
    }

    fn has(&mut self, name: Lexeme, is_known: fn(&str) -> bool) -> bool {
        let operand = self.single_operand(name, TokenKind::Identifier, "a name");
        operand.is_some_and(|it| is_known(self.text(&it)))
    }

    fn single_operand(&mut self, name: Lexeme, kind: TokenKind, what: &str) -> Option<Lexeme> {
        let operand = self.operand(name)?;
        match self.expand_all(&operand, name)[..] {
            [only] if only.is(kind) => Some(only),
            _ => {
                let message = format!("`{}` takes {what}", self.text(&name));
                self.report(name.error(message, "it is given something else"));
                None
            }
        }
    }

    fn operand(&mut self, name: Lexeme) -> Option<Vec<Lexeme>> {
        if self.next_if(|it| it.role == Role::Open).is_none() {
            let message = format!("expected `(` after `{}`", self.text(&name));
            self.report(name.error(message, "it takes an operand"));
            return None;
        }
        self.bracketed(name, 1)?.pop()
    }
}
