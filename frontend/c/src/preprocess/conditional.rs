//! `#if` and its kin: which groups of lines are read.
//!
//! A group that is not chosen is skipped at once, up to the directive that ends it. So the lines that
//! are read are always live, and the stack holds only conditionals that began in live lines.

use super::lexeme::Lexeme;
use super::state::Preprocessor;
use crate::token::{Spelling, Spellings};

/// A directive of a conditional.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Branch {
    If(Test),
    ElseIf(Test),
    Else,
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Expression,
    Defined,
    Undefined,
}

impl Branch {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "if" => Self::If(Test::Expression),
            "ifdef" => Self::If(Test::Defined),
            "ifndef" => Self::If(Test::Undefined),
            "elif" => Self::ElseIf(Test::Expression),
            "elifdef" => Self::ElseIf(Test::Defined),
            "elifndef" => Self::ElseIf(Test::Undefined),
            "else" => Self::Else,
            "endif" => Self::End,
            _ => return None,
        })
    }

    /// The one that `lexemes` start with.
    fn at_start_of(lexemes: &[Lexeme], spellings: &Spellings) -> Option<Self> {
        match lexemes {
            [hash, name, ..] if hash.starts_directive() && !name.starts_line => {
                Self::named(spellings.text(name.token.spelling))
            }
            _ => None,
        }
    }
}

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    start: Lexeme,
    /// Whether one of its groups has been read.
    is_decided: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    pub(super) fn conditional(&mut self, branch: Branch, name: Lexeme, operands: &[Lexeme]) {
        let open = match branch {
            Branch::If(_) => Some(Conditional {
                start: name,
                is_decided: false,
                has_else: false,
            }),
            _ => self.includes.current().conditionals.pop(),
        };
        let Some(mut open) = open else {
            let message = format!("`#{}` has no `#if`", self.text(&name));
            return self.report(name.error(message, "none is open in this file"));
        };
        if open.has_else && branch != Branch::End {
            let error = name.error(format!("`#{}` after `#else`", self.text(&name)), "here");
            self.report(error.label(open.start.token.span, "in this conditional"));
        }
        let is_chosen = match branch {
            Branch::If(test) | Branch::ElseIf(test) => {
                !open.is_decided && self.passes(test, name, operands)
            }
            Branch::Else => {
                self.expect_nothing(operands);
                open.has_else = true;
                !open.is_decided
            }
            Branch::End => return self.expect_nothing(operands),
        };
        open.is_decided |= is_chosen;
        let file = self.includes.current();
        file.conditionals.push(open);
        if !is_chosen {
            file.next += length_of_group(&file.lexemes[file.next..], &self.spellings);
        }
    }

    fn passes(&mut self, test: Test, directive: Lexeme, operands: &[Lexeme]) -> bool {
        if test == Test::Expression {
            return self.evaluate(directive, operands);
        }
        let Some(name) = self.macro_name(directive, operands) else {
            return false;
        };
        self.expect_nothing(&operands[1..]);
        self.macros[name].is_some() == (test == Test::Defined)
    }

    pub(super) fn report_open_conditionals(&mut self) {
        for Conditional { start, .. } in std::mem::take(&mut self.includes.current().conditionals) {
            let message = format!("this `#{}` has no `#endif`", self.text(&start));
            self.report(start.error(message, "it is still open at the end of the file"));
        }
    }
}

/// How many of `lexemes` come before the `#elif`, `#else` or `#endif` of the group that they are in.
fn length_of_group(lexemes: &[Lexeme], spellings: &Spellings) -> usize {
    let mut depth = 0_usize;
    for index in 0..lexemes.len() {
        match Branch::at_start_of(&lexemes[index..], spellings) {
            Some(Branch::If(_)) => depth += 1,
            Some(_) if depth == 0 => return index,
            Some(Branch::End) => depth -= 1,
            Some(Branch::ElseIf(_) | Branch::Else) | None => {}
        }
    }
    lexemes.len()
}

/// `GUARD`, if the whole of a file is `#ifndef GUARD`, one group and `#endif`.
pub(super) fn guard_of(file: &[Lexeme], spellings: &Spellings) -> Option<Spelling> {
    let [_, _, guard, group @ ..] = file else {
        return None;
    };
    if Branch::at_start_of(file, spellings) != Some(Branch::If(Test::Undefined)) {
        return None;
    }
    let rest = &group[length_of_group(group, spellings)..];
    let is_whole = rest.len() == 2 && Branch::at_start_of(rest, spellings) == Some(Branch::End);
    is_whole.then_some(guard.token.spelling)
}
