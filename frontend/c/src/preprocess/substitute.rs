//! Makes the replacement for one use of a macro: arguments, `#`, `##` and `__VA_OPT__`.
//!
//! Every part gives at least one lexeme, if only a placemarker, so `##` always has two operands
//! (C17 6.10.3.3). An argument is expanded when it is first needed, and only once. Its tokens keep
//! their places. Those of the definition take the place of the use, and remember their own.

use super::definition::{Definition, Part};
use super::lexeme::{Lexeme, Role, escape};
use super::lexer::{first_token_length, lex};
use super::state::Preprocessor;
use crate::token::{Token, TokenKind};

impl Preprocessor<'_> {
    pub(super) fn substitute(
        &mut self,
        name: Lexeme,
        definition: &Definition,
        arguments: &[Vec<Lexeme>],
    ) -> Vec<Lexeme> {
        let parameters = definition.parameters.as_ref();
        let count = parameters.map_or(0, |it| it.names.len());
        let mut substitution = Substitution {
            preprocessor: self,
            name,
            arguments,
            expanded: vec![None; count],
            variadic: parameters.filter(|it| it.is_variadic).map(|_| count - 1),
        };
        let mut replacement = substitution.parts(&definition.parts);
        if let Some(first) = replacement.first_mut() {
            first.follows_space = false;
        }
        remove_placemarkers(&mut replacement);
        replacement
    }
}

struct Substitution<'a, 'p> {
    preprocessor: &'a mut Preprocessor<'p>,
    /// The name of the macro, where it is used.
    name: Lexeme,
    arguments: &'a [Vec<Lexeme>],
    expanded: Vec<Option<Vec<Lexeme>>>,
    /// The index of the parameter for the variable arguments.
    variadic: Option<usize>,
}

impl Substitution<'_, '_> {
    fn parts(&mut self, parts: &[Part]) -> Vec<Lexeme> {
        let mut output: Vec<Lexeme> = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            if self.preprocessor.is_stopped {
                break;
            }
            let (start, before) = (output.len(), &parts[..index]);
            match (before, part) {
                (_, Part::Paste(_)) => {}
                // GNU C's `, ## __VA_ARGS__` pastes nothing, and drops a comma that nothing follows.
                ([.., Part::Literal(comma), Part::Paste(_)], &Part::Argument(_, argument))
                    if comma.role == Role::Comma && Some(argument) == self.variadic =>
                {
                    if argument == self.arguments.len() {
                        output.pop();
                    }
                    self.part(part, true, &mut output);
                }
                ([.., Part::Paste(operator)], _) => {
                    self.part(part, true, &mut output);
                    if let Some(pasted) = self.paste(output[start - 1], *operator, output[start]) {
                        output.splice(start - 1..=start, [pasted]);
                    }
                }
                _ => {
                    let is_operand = matches!(parts.get(index + 1), Some(Part::Paste(_)));
                    self.part(part, is_operand, &mut output);
                }
            }
        }
        output
    }

    /// Adds at least one lexeme to `output`. An argument is not expanded if it `is_operand`.
    fn part(&mut self, part: &Part, is_operand: bool, output: &mut Vec<Lexeme>) {
        let start = output.len();
        let written = match part {
            Part::Literal(written) | Part::Paste(written) => {
                output.push(self.placed(*written));
                written
            }
            Part::Argument(written, index) => {
                output.extend(match is_operand {
                    true => self.arguments.get(*index).map_or(&[][..], Vec::as_slice),
                    false => self.expanded(*index),
                });
                written
            }
            Part::Stringified(written, operand) => {
                let mut lexemes = Vec::new();
                self.part(operand, true, &mut lexemes);
                remove_placemarkers(&mut lexemes);
                output.push(self.stringify(*written, &lexemes));
                written
            }
            Part::Optional(written, parts) => {
                if (self.variadic).is_some_and(|it| !self.expanded(it).is_empty()) {
                    output.extend(self.parts(parts));
                }
                written
            }
        };
        if output.len() == start {
            let role = Role::Placemarker;
            output.push(Lexeme { role, ..*written });
        }
        output[start].follows_space = written.follows_space;
        self.preprocessor.spend(output.len() - start, self.name);
    }

    fn expanded(&mut self, index: usize) -> &[Lexeme] {
        let argument = self.arguments.get(index).map_or(&[][..], Vec::as_slice);
        self.expanded[index]
            .get_or_insert_with(|| self.preprocessor.expand_all(argument, self.name))
    }

    /// A lexeme of the definition, as it is in this use.
    fn placed(&self, written: Lexeme) -> Lexeme {
        let token = Token {
            span: self.name.token.span,
            definition: Some(written.token.span),
            ..written.token
        };
        Lexeme { token, ..written }
    }

    fn stringify(&mut self, operator: Lexeme, lexemes: &[Lexeme]) -> Lexeme {
        let mut text = String::from('"');
        for (index, lexeme) in lexemes.iter().enumerate() {
            if index > 0 && lexeme.follows_space {
                text.push(' ');
            }
            let (written, before) = (lexeme.written(&self.preprocessor.spellings), text.len());
            match lexeme.token.kind {
                TokenKind::String | TokenKind::Character => text += &escape(written),
                _ => text += written,
            }
            self.preprocessor.spend(text.len() - before, self.name);
            if self.preprocessor.is_stopped {
                break;
            }
        }
        text.push('"');
        let place = self.placed(operator);
        if first_token_length(&format!("{text} ")) != text.len() {
            let error = place.error(
                "`#` gives no valid string",
                "the argument ends the string early or never",
            );
            self.preprocessor.report(error);
        }
        self.preprocessor.make(place, TokenKind::String, &text)
    }

    /// The one lexeme that `left` and `right` make. If there is none, that is reported.
    fn paste(&mut self, left: Lexeme, operator: Lexeme, right: Lexeme) -> Option<Lexeme> {
        let follows_space = left.follows_space;
        let pasted = match (left.role, right.role) {
            (_, Role::Placemarker) => left,
            (Role::Placemarker, _) => right,
            _ => self.join(left, self.placed(operator), right)?,
        };
        Some(Lexeme {
            follows_space,
            ..pasted
        })
    }

    fn join(&mut self, left: Lexeme, place: Lexeme, right: Lexeme) -> Option<Lexeme> {
        let spellings = &mut self.preprocessor.spellings;
        let (left, right) = (left.written(spellings), right.written(spellings));
        let text = [left, right].concat();
        if first_token_length(&text) != text.len() {
            let message = format!("pasting `{left}` and `{right}` gives no single token");
            self.preprocessor
                .report(place.error(message, "in this use"));
            return None;
        }
        let mut joined = lex(&text, 0, false, spellings).lexemes.pop()?;
        joined.starts_line = false;
        joined.token.span = place.token.span;
        joined.token.definition = place.token.definition;
        self.preprocessor.spend(text.len(), self.name);
        Some(joined)
    }
}

/// Drops each placemarker, and leaves the space before it to the next lexeme.
fn remove_placemarkers(lexemes: &mut Vec<Lexeme>) {
    let mut is_space_left = false;
    lexemes.retain_mut(|lexeme| {
        let is_kept = lexeme.role != Role::Placemarker;
        lexeme.follows_space |= is_space_left;
        is_space_left = !is_kept && lexeme.follows_space;
        is_kept
    });
}
