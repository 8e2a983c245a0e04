//! A recursive-descent parser for C17 with the GNU extensions.
//!
//! `a * b;` is a declaration if `a` names a type, and a product if not. So the parser follows the
//! scopes, and knows of each name in them whether it is a `typedef`. It never backtracks.
//!
//! After an error it skips to the end of the statement or declaration, and goes on.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod specifier;
mod statement;

use cranelift_entity::{EntityRef, SecondaryMap};
use sysyc_frontend::limits::MAX_NESTING;
use sysyc_frontend::{Code, Diagnostic, Diagnostics};

pub(crate) use self::attribute::has_attribute;
use super::ast::{Ast, Name, PREDEFINED_TYPES, Site};
use super::lexeme::Lexeme;
use super::pragma::Pragmas;
use crate::options::LanguageOptions;
use crate::scopes::Scopes;
use crate::token::{Token, Tokens};
use sysyc_frontend::limits::with_stack;

/// Parses a unit. The tree has holes if an error was reported. Its sites index `tokens`, from
/// which the pragmas are removed.
pub(crate) fn parse(
    tokens: &mut Tokens,
    options: &LanguageOptions,
    diagnostics: &mut Diagnostics,
) -> Ast {
    let pragmas = Pragmas::extract(tokens, diagnostics);
    let mut names = Scopes::default();
    let mut ast = Ast::default();
    for (name, ty) in PREDEFINED_TYPES {
        let name = tokens.spellings.intern(name);
        names.declare(name, NameKind::Type);
        ast.predefined_types.push((name, ty));
    }
    let mut known = SecondaryMap::new();
    let classify = |token: &Token| {
        let text = tokens.spellings.text(token.spelling);
        *Option::get_or_insert_with(&mut known[token.spelling], || {
            Lexeme::of(token.kind, text, options)
        })
    };
    let mut parser = Parser {
        lexemes: tokens.tokens.iter().map(classify).collect(),
        tokens,
        position: 0,
        depth: 0,
        names,
        pragmas,
        ast,
        diagnostics,
    };
    parser.unit();
    parser.ast.weak_names = parser.pragmas.weak_names;
    parser.ast
}

/// Stands for an error that has been reported.
struct Reported;

type Parsed<T> = Result<T, Reported>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Type,
    Other,
}

struct Parser<'a> {
    tokens: &'a Tokens,
    /// What each token is. The last is `End`, which is never passed.
    lexemes: Vec<Lexeme>,
    position: usize,
    depth: usize,
    names: Scopes<NameKind>,
    pragmas: Pragmas,
    ast: Ast,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Parser<'a> {
    fn unit(&mut self) {
        while !self.at(Lexeme::End) {
            if self.eat(Lexeme::Semicolon) {
                continue;
            }
            if let Some(declaration) = self.recovering(Self::external_declaration) {
                self.ast.top_level.push(declaration);
            } else {
                self.eat(Lexeme::CloseBrace);
            }
        }
    }

    fn peek(&self) -> Lexeme {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Lexeme {
        (self.lexemes.get(self.position + count)).map_or(Lexeme::End, |&it| it)
    }

    fn at(&self, lexeme: Lexeme) -> bool {
        self.peek() == lexeme
    }

    fn site(&self) -> Site {
        Site::new(self.position)
    }

    fn text(&self, site: Site) -> &'a str {
        (self.tokens.spellings).text(self.tokens.tokens[site.index()].spelling)
    }

    /// Passes one token, and gives its site.
    fn advance(&mut self) -> Site {
        let site = self.site();
        self.position += usize::from(!self.at(Lexeme::End));
        site
    }

    fn eat(&mut self, lexeme: Lexeme) -> bool {
        let is_there = self.at(lexeme);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn expect(&mut self, lexeme: Lexeme) -> Parsed<Site> {
        if self.at(lexeme) {
            return Ok(self.advance());
        }
        if lexeme == Lexeme::Semicolon && self.position > 0 && !self.at(Lexeme::Stray) {
            // What was found instead is often on the next line, where nothing is wrong.
            let last = Site::new(self.position - 1);
            let message = format!("expected `;` after `{}`", self.text(last));
            return self.fail(last, message);
        }
        self.expected(lexeme.description())
    }

    fn name(&mut self) -> Parsed<Name> {
        let site = self.expect(Lexeme::Identifier)?;
        let spelling = self.tokens.tokens[site.index()].spelling;
        Ok(Name { spelling, site })
    }

    fn optional_name(&mut self) -> Parsed<Option<Name>> {
        self.at(Lexeme::Identifier).then(|| self.name()).transpose()
    }

    /// What the scopes say of the name that is `count` tokens ahead.
    fn name_kind(&self, count: usize) -> Option<NameKind> {
        let token = self.tokens.tokens.get(self.position + count)?;
        self.names.get(token.spelling)
    }

    fn report(&mut self, site: Site, diagnostic: Diagnostic) {
        let token = &self.tokens.tokens[site.index()];
        self.diagnostics.report(token.label(diagnostic, "here"));
    }

    fn fail<T>(&mut self, site: Site, message: impl Into<String>) -> Parsed<T> {
        self.report(site, Diagnostic::new(Code::CSyntax, message));
        Err(Reported)
    }

    fn expected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let text = self.text(self.site());
        let message = match self.peek() {
            Lexeme::Stray if text.contains(['"', '\'']) => "this literal is not closed".to_owned(),
            Lexeme::Stray => format!("stray `{}` in the program", text.escape_debug()),
            Lexeme::Complex => format!("`{text}` is not supported: there are no complex numbers"),
            Lexeme::End | Lexeme::String => {
                format!("expected {wanted}, found {}", self.peek().description())
            }
            _ => format!("expected {wanted}, found `{text}`"),
        };
        self.fail(self.site(), message)
    }

    /// Parses something that counts towards the limit on nesting.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            let message = format!("the program nests more than {MAX_NESTING} levels deep");
            let site = self.site();
            // Whatever follows would only be the same error again.
            self.position = self.lexemes.len() - 1;
            return self.fail(site, message);
        }
        self.depth += 1;
        let parsed = with_stack(|| parse(self));
        self.depth -= 1;
        parsed
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.names.enter();
        let parsed = parse(self);
        self.names.leave();
        parsed
    }

    fn parenthesised<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Lexeme::OpenParen)?;
        let parsed = parse(self)?;
        self.expect(Lexeme::CloseParen)?;
        Ok(parsed)
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Lexeme::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items in braces, with commas between them and perhaps one after the last.
    fn braced_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(Lexeme::OpenBrace)?;
        let mut items = Vec::new();
        while !self.at(Lexeme::CloseBrace) {
            items.push(item(self)?);
            if !self.eat(Lexeme::Comma) {
                break;
            }
        }
        self.expect(Lexeme::CloseBrace)?;
        Ok(items)
    }

    /// Statements or members in braces. An error in one does not hide those in the others.
    fn braced<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.expect(Lexeme::OpenBrace)?;
        let mut items = Vec::new();
        while !self.eat(Lexeme::CloseBrace) {
            if self.at(Lexeme::End) {
                return self.fail(open, "this `{` is never closed");
            }
            match self.recovering(&mut item) {
                Some(item) => items.push(item),
                None if self.at(Lexeme::End) => return Err(Reported),
                None => {}
            }
        }
        Ok(items)
    }

    /// Parses a statement or a declaration. If that fails, skips past its `;` or its `}`, or up to
    /// the `}` of what holds it.
    fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.position;
        if let Ok(parsed) = parse(self) {
            return Some(parsed);
        }
        if self.at(Lexeme::End) {
            return None;
        }
        let fault = std::mem::replace(&mut self.position, start);
        let is_for = self.at(Lexeme::For);
        let (mut braces, mut parentheses) = (0usize, 0usize);
        loop {
            let lexeme = self.peek();
            match lexeme {
                Lexeme::End => return None,
                Lexeme::CloseBrace if braces == 0 && self.position >= fault => return None,
                Lexeme::OpenBrace => braces += 1,
                Lexeme::CloseBrace => braces = braces.saturating_sub(1),
                Lexeme::OpenParen => parentheses += 1,
                Lexeme::CloseParen => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            self.advance();
            let ends = match lexeme {
                Lexeme::Semicolon => !is_for || parentheses == 0,
                Lexeme::CloseBrace => parentheses == 0 || !self.at(Lexeme::CloseParen),
                _ => false,
            };
            if ends && braces == 0 && self.position > fault && !self.at(Lexeme::Else) {
                self.eat(Lexeme::Semicolon);
                return None;
            }
        }
    }
}
