//! Declarations, function definitions and initialisers.

use cranelift_entity::EntityRef;

use super::declarator::Naming;
use super::{NameKind, Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexeme::Lexeme;

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<DeclarationId> {
        match self.peek() {
            Lexeme::Asm => self.fail(self.site(), "`asm` outside a function is not supported"),
            // A declaration may lack its specifiers, as in `main() {}`.
            Lexeme::Identifier | Lexeme::Extension | Lexeme::StaticAssert => self.declaration(),
            Lexeme::Star | Lexeme::OpenParen => self.declaration(),
            _ if self.starts_specifiers(0) => self.declaration(),
            _ => self.expected("a declaration"),
        }
    }

    pub(super) fn declaration(&mut self) -> Parsed<DeclarationId> {
        while self.eat(Lexeme::Extension) {}
        if self.at(Lexeme::StaticAssert) {
            return self.static_assertion();
        }
        let mut specifiers = self.specifiers()?;
        if let Some(is_hidden) = self.pragmas.hidden.at(specifiers.site) {
            specifiers
                .attributes
                .insert(0, Attribute::Hidden(is_hidden));
        }
        let kind = match specifiers.storage {
            Some(Storage::Typedef) => NameKind::Type,
            _ => NameKind::Other,
        };
        let mut list = Vec::new();
        let mut has_more = !self.at(Lexeme::Semicolon);
        while has_more {
            let declarator = self.declarator(Naming::Required)?;
            if let Some(name) = declarator.name {
                self.names.declare(name.spelling, kind);
            }
            if list.is_empty() && self.starts_body(&declarator) {
                return self.function_definition(specifiers, declarator);
            }
            list.push(self.declared(declarator)?);
            has_more = self.eat(Lexeme::Comma);
        }
        self.expect(Lexeme::Semicolon)?;
        Ok(self
            .ast
            .declarations
            .push(Declaration::List(specifiers, list)))
    }

    fn declared(&mut self, mut declarator: Declarator) -> Parsed<Declared> {
        let link_name = (self.eat(Lexeme::Asm))
            .then(|| self.parenthesised(Self::plain_string))
            .transpose()?;
        self.attributes(&mut declarator.attributes)?;
        let initialiser = self
            .eat(Lexeme::Assign)
            .then(|| self.initialiser())
            .transpose()?;
        Ok(Declared {
            declarator,
            link_name,
            width: None,
            initialiser,
        })
    }

    pub(super) fn member_declaration(&mut self) -> Parsed<DeclarationId> {
        while self.eat(Lexeme::Extension) {}
        if self.at(Lexeme::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers_without_storage()?;
        let list = match self.peek() {
            Lexeme::Semicolon => Vec::new(),
            _ => self.separated(Self::member)?,
        };
        // gcc lets the last member go without its `;`.
        if !self.at(Lexeme::CloseBrace) {
            self.expect(Lexeme::Semicolon)?;
        }
        Ok(self
            .ast
            .declarations
            .push(Declaration::List(specifiers, list)))
    }

    fn member(&mut self) -> Parsed<Declared> {
        let mut declarator = match self.peek() {
            Lexeme::Colon => self.unnamed_declarator(),
            _ => self.declarator(Naming::Required)?,
        };
        let width = self
            .eat(Lexeme::Colon)
            .then(|| self.conditional())
            .transpose()?;
        self.attributes(&mut declarator.attributes)?;
        Ok(Declared {
            declarator,
            link_name: None,
            width,
            initialiser: None,
        })
    }

    fn static_assertion(&mut self) -> Parsed<DeclarationId> {
        self.expect(Lexeme::StaticAssert)?;
        let assertion = self.parenthesised(|it| {
            let condition = it.conditional()?;
            let message = it
                .eat(Lexeme::Comma)
                .then(|| it.plain_string())
                .transpose()?;
            Ok(Declaration::StaticAssert(condition, message))
        })?;
        self.expect(Lexeme::Semicolon)?;
        Ok(self.ast.declarations.push(assertion))
    }

    fn starts_body(&self, declarator: &Declarator) -> bool {
        match declarator.derivations.last() {
            Some(Derivation::Function(Parameters::Names(names))) if !names.is_empty() => {
                self.at(Lexeme::OpenBrace) || self.starts_specifiers(0)
            }
            Some(Derivation::Function(_)) => self.at(Lexeme::OpenBrace),
            _ => false,
        }
    }

    fn function_definition(
        &mut self,
        specifiers: Specifiers,
        declarator: Declarator,
    ) -> Parsed<DeclarationId> {
        if !self.names.is_at_file_scope() {
            return self.fail(declarator.site, "nested functions are not supported");
        }
        let (parameters, body) = self.scoped(|it| {
            it.declare_parameters(&declarator);
            let mut parameters = Vec::new();
            while it.starts_specifiers(0) {
                parameters.push(it.declaration()?);
            }
            Ok((parameters, it.braced(Self::block_item)?))
        })?;
        let end = Site::new(self.position - 1);
        let definition = FunctionDefinition {
            specifiers,
            declarator,
            parameters,
            body,
            end,
        };
        Ok(self
            .ast
            .declarations
            .push(Declaration::Function(definition)))
    }

    /// Brings the parameters back into scope, for the body.
    fn declare_parameters(&mut self, declarator: &Declarator) {
        let names: Vec<Name> = match declarator.derivations.last() {
            Some(Derivation::Function(Parameters::Prototype { list, .. })) => (list.iter())
                .filter_map(|&it| self.ast.type_names[it].declarator.name)
                .collect(),
            Some(Derivation::Function(Parameters::Names(names))) => names.clone(),
            _ => Vec::new(),
        };
        for name in names {
            self.names.declare(name.spelling, NameKind::Other);
        }
    }

    pub(super) fn initialiser(&mut self) -> Parsed<InitialiserId> {
        let site = self.site();
        let initialiser = if self.at(Lexeme::OpenBrace) {
            let item = |it: &mut Self| Ok((it.designation()?, it.initialiser()?));
            Initialiser::List(site, self.nested(|it| it.braced_list(item))?)
        } else {
            Initialiser::Expr(self.assignment()?)
        };
        Ok(self.ast.initialisers.push(initialiser))
    }

    fn designation(&mut self) -> Parsed<Vec<Designator>> {
        // GNU C has the older forms `member: value` and `[index] value`.
        if (self.peek(), self.ahead(1)) == (Lexeme::Identifier, Lexeme::Colon) {
            let name = self.name()?;
            self.advance();
            return Ok(vec![Designator::Member(name)]);
        }
        let designators = self.designators()?;
        match designators[..] {
            [] => {}
            [Designator::Index(..)] if !self.at(Lexeme::Assign) => {}
            _ => drop(self.expect(Lexeme::Assign)?),
        }
        Ok(designators)
    }

    pub(super) fn designators(&mut self) -> Parsed<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(Lexeme::Dot) {
                designators.push(Designator::Member(self.name()?));
            } else if self.eat(Lexeme::OpenBracket) {
                let (first, last) = self.range()?;
                self.expect(Lexeme::CloseBracket)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Ok(designators);
            }
        }
    }

    /// `first` or `first ... last`.
    pub(super) fn range(&mut self) -> Parsed<(ExprId, Option<ExprId>)> {
        let first = self.conditional()?;
        let last = self
            .eat(Lexeme::Ellipsis)
            .then(|| self.conditional())
            .transpose()?;
        Ok((first, last))
    }
}
