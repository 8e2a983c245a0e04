//! Declarators, which derive a type from the base type and give it a name.
//!
//! A declarator reads inside out: in `*(*f)[3]`, the base gets the outer `*`, then `[3]`, then what
//! is in the parentheses. The parser lists the derivations in that order.

use super::specifier::qualifier;
use super::{NameKind, Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexeme::Lexeme;
use crate::types::Qualifiers;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Forbidden,
}

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Parsed<TypeNameId> {
        self.nested(|it| {
            let specifiers = it.specifiers_without_storage()?;
            let declarator = it.declarator(Naming::Forbidden)?;
            Ok(it.ast.type_names.push(TypeName {
                specifiers,
                declarator,
            }))
        })
    }

    pub(super) fn specifiers_without_storage(&mut self) -> Parsed<Specifiers> {
        let specifiers = self.specifiers()?;
        if specifiers.site == self.site() {
            return self.expected("a type");
        }
        if specifiers.storage.is_some() || specifiers.is_thread_local {
            return self.fail(specifiers.site, "a storage class is not allowed here");
        }
        Ok(specifiers)
    }

    pub(super) fn declarator(&mut self, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = self.unnamed_declarator();
        let mut leading = Vec::new();
        self.attributes(&mut leading)?;
        self.derivations(&mut declarator, naming)?;
        declarator.derivations.reverse();
        declarator.attributes.splice(0..0, leading);
        self.attributes(&mut declarator.attributes)?;
        Ok(declarator)
    }

    pub(super) fn unnamed_declarator(&self) -> Declarator {
        Declarator {
            site: self.site(),
            name: None,
            derivations: Vec::new(),
            attributes: Vec::new(),
        }
    }

    /// Appends the derivations from the name outwards.
    fn derivations(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed<()> {
        self.attributes(&mut declarator.attributes)?;
        if self.eat(Lexeme::Star) {
            // Those so far describe what is pointed to, and not the name: in
            // `void (__attribute__((noreturn)) *f(void))(void)`, `f` does return. Only `mode` would
            // change the meaning, so it stays to be refused.
            (declarator.attributes).retain(|it| matches!(it, Attribute::Mode(_)));
            let qualifiers = self.qualifiers(&mut declarator.attributes)?;
            self.nested(|it| it.derivations(declarator, naming))?;
            declarator.derivations.push(Derivation::Pointer(qualifiers));
            return Ok(());
        }
        if self.at(Lexeme::OpenParen) && (naming == Naming::Required || !self.opens_parameters()) {
            self.nested(|it| it.parenthesised(|it| it.derivations(declarator, naming)))?;
        } else if naming == Naming::Required
            || (naming == Naming::Optional && self.at(Lexeme::Identifier))
        {
            declarator.site = self.site();
            declarator.name = Some(self.name()?);
        }
        loop {
            let derivation = match self.peek() {
                Lexeme::OpenBracket => self.array_suffix()?,
                Lexeme::OpenParen => {
                    let list = |it: &mut Self| it.scoped(|it| it.parenthesised(Self::parameters));
                    Derivation::Function(self.nested(list)?)
                }
                _ => return Ok(()),
            };
            declarator.derivations.push(derivation);
        }
    }

    /// Whether the `(` here opens a list of parameters, rather than a declarator.
    fn opens_parameters(&self) -> bool {
        let first = self.after_attributes(1);
        self.ahead(first) == Lexeme::CloseParen || self.starts_specifiers(first)
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Some(qualifier) = qualifier(self.peek()) else {
                return Ok(qualifiers);
            };
            qualifiers = qualifiers | qualifier;
            self.advance();
        }
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        self.expect(Lexeme::OpenBracket)?;
        // `static` promises a least length, of which nothing is made.
        self.eat(Lexeme::Static);
        let qualifiers = self.qualifiers(&mut Vec::new())?;
        self.eat(Lexeme::Static);
        let bound = match (self.peek(), self.ahead(1)) {
            (Lexeme::CloseBracket, _) => Bound::Absent,
            (Lexeme::Star, Lexeme::CloseBracket) => {
                self.advance();
                Bound::Unspecified
            }
            _ => Bound::Given(self.assignment()?),
        };
        self.expect(Lexeme::CloseBracket)?;
        Ok(Derivation::Array(bound, qualifiers))
    }

    fn parameters(&mut self) -> Parsed<Parameters> {
        if self.at(Lexeme::CloseParen) {
            return Ok(Parameters::Names(Vec::new()));
        }
        let is_alone = matches!(self.ahead(1), Lexeme::Comma | Lexeme::CloseParen);
        if self.at(Lexeme::Identifier) && is_alone && !self.starts_specifiers(0) {
            return self.separated(Self::name).map(Parameters::Names);
        }
        let mut list = vec![self.parameter()?];
        let mut is_variadic = false;
        while !is_variadic && self.eat(Lexeme::Comma) {
            is_variadic = self.eat(Lexeme::Ellipsis);
            if !is_variadic {
                list.push(self.parameter()?);
            }
        }
        Ok(Parameters::Prototype { list, is_variadic })
    }

    fn parameter(&mut self) -> Parsed<TypeNameId> {
        let specifiers = self.specifiers()?;
        if specifiers.site == self.site() {
            return self.expected("the type of a parameter");
        }
        let mut declarator = self.declarator(Naming::Optional)?;
        match declarator.name {
            Some(name) => self.names.declare(name.spelling, NameKind::Other),
            None => declarator.site = specifiers.site,
        }
        Ok(self.ast.type_names.push(TypeName {
            specifiers,
            declarator,
        }))
    }
}
