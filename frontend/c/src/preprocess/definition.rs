//! `#define`: checks a macro, and parses its replacement list once into [`Part`]s.
//!
//! In a list of parts, a [`Part::Paste`] is never first or last, and every argument exists.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sysyc_frontend::Diagnostic;

use super::builtin::Builtin;
use super::lexeme::{Lexeme, Role, spell};
use super::state::Preprocessor;
use crate::token::{Spelling, Spellings, TokenKind};

pub(super) enum Macro {
    Defined(Definition),
    Builtin(Builtin),
}

pub(super) struct Definition {
    pub(super) name: Lexeme,
    /// `None` for an object-like macro.
    pub(super) parameters: Option<Parameters>,
    pub(super) parts: Vec<Part>,
    /// What follows the name.
    written: Box<[Lexeme]>,
    /// Where the replacement starts in that.
    replacement: usize,
}

impl Definition {
    /// The parameters and the replacement, spaced in one way. Two definitions agree if these do.
    pub(super) fn text(&self, spellings: &Spellings) -> String {
        let (heading, replacement) = self.written.split_at(self.replacement);
        let heading: String = heading.iter().map(|it| it.written(spellings)).collect();
        format!("{heading} {}", spell(replacement, spellings))
    }
}

#[derive(Default)]
pub(super) struct Parameters {
    /// The index of each.
    pub(super) names: FxHashMap<Spelling, usize>,
    /// Whether the last takes all remaining arguments.
    pub(super) is_variadic: bool,
}

/// A piece of a replacement list, with the lexeme that it starts with.
pub(super) enum Part {
    Literal(Lexeme),
    /// The argument of this index.
    Argument(Lexeme, usize),
    /// `#` and its operand.
    Stringified(Lexeme, Box<Part>),
    /// `__VA_OPT__(...)`.
    Optional(Lexeme, Vec<Part>),
    /// `##`.
    Paste(Lexeme),
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, directive: Lexeme, operands: &[Lexeme]) {
        let Some(name) = self.macro_name(directive, operands) else {
            return;
        };
        let definition = match parse(operands[0], &operands[1..], &mut self.spellings) {
            Ok(definition) => definition,
            Err(error) => return self.report(error),
        };
        let warning = || {
            let message = format!("the macro `{}` is redefined", self.spellings.text(name));
            definition.name.warning(message, "this definition wins")
        };
        match self.macros[name].as_deref() {
            Some(Macro::Defined(old))
                if old.text(&self.spellings) != definition.text(&self.spellings) =>
            {
                self.report(
                    warning().label(old.name.token.span, "it was defined differently here"),
                );
            }
            Some(Macro::Builtin(_)) => self.report(warning()),
            Some(Macro::Defined(_)) | None => {}
        }
        self.macros[name] = Some(Rc::new(Macro::Defined(definition)));
    }
}

fn parse(
    name: Lexeme,
    after_name: &[Lexeme],
    spellings: &mut Spellings,
) -> Result<Definition, Diagnostic> {
    let mut rest = after_name;
    let parameters = match rest.first() {
        Some(&open) if open.role == Role::Open && !open.follows_space => {
            rest = &rest[1..];
            Some(parameters(open, &mut rest, spellings)?)
        }
        _ => None,
    };
    let reader = Reader {
        parameters: parameters.as_ref(),
        spellings,
        is_in_optional: false,
    };
    Ok(Definition {
        name,
        written: after_name.into(),
        replacement: after_name.len() - rest.len(),
        parts: reader.parts(rest)?,
        parameters,
    })
}

/// Takes what follows `open` from `rest`, up to and with the `)`.
fn parameters(
    open: Lexeme,
    rest: &mut &[Lexeme],
    spellings: &mut Spellings,
) -> Result<Parameters, Diagnostic> {
    let ellipsis = spellings.intern("...");
    let mut take = || {
        let unclosed = || open.error("the list of parameters is not closed", "it starts here");
        rest.split_off_first().ok_or_else(unclosed)
    };
    let mut parameters = Parameters::default();
    loop {
        let first = take()?;
        let name = match first.token.spelling {
            _ if first.role == Role::Close && parameters.names.is_empty() => return Ok(parameters),
            name if name == ellipsis => spellings.intern("__VA_ARGS__"),
            name if first.is(TokenKind::Identifier) => name,
            _ => return Err(first.error("expected the name of a parameter", "here")),
        };
        let index = parameters.names.len();
        if parameters.names.insert(name, index).is_some() {
            let message = format!("there are two parameters `{}`", spellings.text(name));
            return Err(first.error(message, "this is the second"));
        }
        parameters.is_variadic = first.token.spelling == ellipsis;
        let mut next = take()?;
        // GNU C lets the variable arguments have a name.
        if !parameters.is_variadic && next.token.spelling == ellipsis {
            parameters.is_variadic = true;
            next = take()?;
        }
        match next.role {
            Role::Close => return Ok(parameters),
            _ if parameters.is_variadic => {
                return Err(next.error("expected `)` after `...`", "here"));
            }
            Role::Comma => {}
            _ => return Err(next.error("expected `,` or `)` after a parameter", "here")),
        }
    }
}

/// Reads a replacement list.
#[derive(Clone, Copy)]
struct Reader<'a> {
    parameters: Option<&'a Parameters>,
    spellings: &'a Spellings,
    is_in_optional: bool,
}

impl Reader<'_> {
    fn parts(self, mut rest: &[Lexeme]) -> Result<Vec<Part>, Diagnostic> {
        let mut parts = Vec::with_capacity(rest.len());
        while let Some(&first) = rest.split_off_first() {
            parts.push(match first.role {
                Role::Paste if parts.is_empty() || rest.is_empty() => {
                    return Err(first.error("`##` needs a token on each side", "here"));
                }
                Role::Paste => Part::Paste(first),
                Role::Hash if self.parameters.is_some() => {
                    let operand = rest.split_off_first().map(|&it| self.part(it, &mut rest));
                    match operand.transpose()? {
                        Some(Part::Literal(_)) | None => {
                            return Err(first.error("`#` needs a parameter after it", "here"));
                        }
                        Some(operand) => Part::Stringified(first, Box::new(operand)),
                    }
                }
                _ => self.part(first, &mut rest)?,
            });
        }
        Ok(parts)
    }

    /// The part that starts with `first`, and is no operator.
    fn part(self, first: Lexeme, rest: &mut &[Lexeme]) -> Result<Part, Diagnostic> {
        let (Some(parameters), name) = (self.parameters, first.token.spelling) else {
            return Ok(Part::Literal(first));
        };
        if parameters.is_variadic && self.spellings.text(name) == "__VA_OPT__" {
            return self.optional(first, rest);
        }
        let index = parameters.names.get(&name).copied();
        Ok(index.map_or(Part::Literal(first), |it| Part::Argument(first, it)))
    }

    fn optional(mut self, keyword: Lexeme, rest: &mut &[Lexeme]) -> Result<Part, Diagnostic> {
        if self.is_in_optional {
            return Err(keyword.error("`__VA_OPT__` cannot nest", "this is inside another"));
        }
        self.is_in_optional = true;
        let mut depth = 0;
        let close = rest.iter().position(|it| {
            depth += i32::from(it.role == Role::Open) - i32::from(it.role == Role::Close);
            depth <= 0
        });
        let Some(close @ 1..) = close else {
            return Err(keyword.error("`__VA_OPT__` needs tokens in `(...)`", "after this"));
        };
        let parts = self.parts(&rest[1..close])?;
        *rest = &rest[close + 1..];
        Ok(Part::Optional(keyword, parts))
    }
}
