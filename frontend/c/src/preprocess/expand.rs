//! Finds the uses of macros, takes their arguments, and has their replacements read again.
//!
//! A replacement is pushed back in front of the input, above a mark of its end. Until that mark is
//! passed the macro is active, and its own name is painted so that it is never replaced (C17
//! 6.10.3.4). An argument is expanded in the same way, above an end of input that nothing reads past.

use cranelift_entity::SecondaryMap;

use super::definition::{Definition, Macro, Parameters};
use super::lexeme::{Lexeme, Role};
use super::limits::{MAX_EXPANDED_TOKENS, MAX_NESTING, with_stack};
use super::state::Preprocessor;
use crate::token::{Spelling, TokenKind};

enum Pending {
    Lexeme(Lexeme),
    EndOfMacro(Spelling),
}

#[derive(Default)]
pub(super) struct Expansion {
    /// What is read before the files, the next last.
    pending: Vec<Pending>,
    is_active: SecondaryMap<Spelling, bool>,
    /// How many calls of `read_apart` are under way.
    depth: usize,
    /// What has been counted against [`MAX_EXPANDED_TOKENS`].
    spent: usize,
}

impl Preprocessor<'_> {
    /// The next lexeme, with no macro replaced.
    fn next_unexpanded(&mut self) -> Lexeme {
        while !self.is_stopped {
            match self.expansion.pending.pop() {
                Some(Pending::Lexeme(mut lexeme)) => {
                    lexeme.is_painted |= self.expansion.is_active[lexeme.token.spelling];
                    return lexeme;
                }
                Some(Pending::EndOfMacro(name)) => self.expansion.is_active[name] = false,
                None => return self.next_in_files(),
            }
        }
        self.end
    }

    /// Takes the next lexeme if it is wanted. This does not look past a directive or a file's end.
    pub(super) fn next_if(&mut self, is_wanted: impl Fn(&Lexeme) -> bool) -> Option<Lexeme> {
        let file = self.includes.current();
        let pending = self.expansion.pending.iter().rev().find_map(|it| match it {
            Pending::Lexeme(lexeme) => Some(lexeme),
            Pending::EndOfMacro(_) => None,
        });
        let next = pending.or(file.lexemes.get(file.next))?;
        is_wanted(next).then(|| self.next_unexpanded())
    }

    /// The next lexeme that is no use of a macro.
    pub(super) fn next_expanded(&mut self) -> Lexeme {
        let mut lexeme = self.next_unexpanded();
        while self.replace(lexeme) {
            // What comes first in its place is spaced as the name was.
            let name = std::mem::replace(&mut lexeme, self.next_unexpanded());
            lexeme.starts_line |= name.starts_line;
            lexeme.follows_space |= name.follows_space;
        }
        lexeme
    }

    /// `lexemes` with their macros replaced, as if nothing followed them. `user` needs them.
    pub(super) fn expand_all(&mut self, lexemes: &[Lexeme], user: Lexeme) -> Vec<Lexeme> {
        self.read_apart(lexemes, user, Self::next_expanded)
    }

    /// What `next` reads from an input of only `lexemes`.
    pub(super) fn read_apart(
        &mut self,
        lexemes: &[Lexeme],
        user: Lexeme,
        next: fn(&mut Self) -> Lexeme,
    ) -> Vec<Lexeme> {
        if self.expansion.depth == MAX_NESTING {
            let message = format!("uses of macros nest deeper than the limit, {MAX_NESTING}");
            self.stop(user.error(message, "here"));
        }
        self.push_back(&[self.end]);
        self.push_back(lexemes);
        self.expansion.depth += 1;
        let read = std::iter::repeat_with(|| next(self));
        let read = with_stack(|| read.take_while(|it| !it.is(TokenKind::End)).collect());
        self.expansion.depth -= 1;
        read
    }

    fn push_back(&mut self, lexemes: &[Lexeme]) {
        let reversed = lexemes.iter().rev().copied().map(Pending::Lexeme);
        self.expansion.pending.extend(reversed);
    }

    /// Counts `tokens` against the limit, for the macro that is used at `name`.
    pub(super) fn spend(&mut self, tokens: usize, name: Lexeme) {
        self.expansion.spent += tokens;
        if self.expansion.spent > MAX_EXPANDED_TOKENS {
            let message =
                format!("macros expand to more than the limit, {MAX_EXPANDED_TOKENS} tokens");
            self.stop(name.error(message, "it is passed here"));
        }
    }

    /// If `name` starts a use of a macro, takes the rest of that and pushes back its replacement.
    fn replace(&mut self, name: Lexeme) -> bool {
        if !name.is(TokenKind::Identifier) || name.is_painted {
            return false;
        }
        let Some(found) = self.macros[name.token.spelling].clone() else {
            return false;
        };
        let definition = match &*found {
            Macro::Defined(definition) => definition,
            Macro::Builtin(builtin) => {
                let replacement = self.builtin(*builtin, name);
                self.push_back(replacement.as_slice());
                return true;
            }
        };
        let arguments = match &definition.parameters {
            None => Some(Vec::new()),
            Some(_) if self.next_if(|it| it.role == Role::Open).is_none() => return false,
            Some(parameters) => self.arguments(name, definition, parameters),
        };
        if let Some(arguments) = arguments {
            let replacement = self.substitute(name, definition, &arguments);
            let end = Pending::EndOfMacro(name.token.spelling);
            self.expansion.pending.push(end);
            self.expansion.is_active[name.token.spelling] = true;
            self.push_back(&replacement);
        }
        true
    }

    /// Takes the arguments after the `(`. Only the variable ones may be missing from the result.
    fn arguments(
        &mut self,
        name: Lexeme,
        definition: &Definition,
        parameters: &Parameters,
    ) -> Option<Vec<Vec<Lexeme>>> {
        let (count, is_variadic) = (parameters.names.len(), parameters.is_variadic);
        let needed = count - usize::from(is_variadic);
        let mut arguments = self.bracketed(name, if is_variadic { count } else { usize::MAX })?;
        if needed == 0 && arguments.len() == 1 && arguments[0].is_empty() {
            arguments.clear();
        }
        if (needed..=count).contains(&arguments.len()) {
            return Some(arguments);
        }
        let message = format!(
            "the macro `{}` takes {}{needed} argument{}",
            self.text(&name),
            if is_variadic { "at least " } else { "" },
            if needed == 1 { "" } else { "s" },
        );
        let error = name.error(message, &format!("it is given {}", arguments.len()));
        self.report(error.label(definition.name.token.span, "it is defined here"));
        None
    }

    /// Takes what follows a `(` with its `)`, and splits it at commas into at most `most` lists.
    pub(super) fn bracketed(&mut self, name: Lexeme, most: usize) -> Option<Vec<Vec<Lexeme>>> {
        let (mut lists, mut list) = (Vec::new(), Vec::new());
        let mut depth = 0_usize;
        loop {
            let mut lexeme = self.next_unexpanded();
            self.spend(1, name);
            if lexeme.is(TokenKind::End) {
                let message = format!("the arguments of `{}` have no `)`", self.text(&name));
                self.report(name.error(message, "they start after this"));
                self.push_back(&[lexeme]);
                return None;
            }
            match lexeme.role {
                Role::Close if depth == 0 => break,
                Role::Comma if depth == 0 && lists.len() + 1 < most => {
                    lists.push(std::mem::take(&mut list));
                    continue;
                }
                Role::Open => depth += 1,
                Role::Close => depth -= 1,
                _ => {}
            }
            lexeme.starts_line = false;
            list.push(lexeme);
        }
        lists.push(list);
        Some(lists)
    }
}
