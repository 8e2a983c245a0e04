//! The specifiers that open a declaration: its storage, its qualifiers and its base type.

use super::{NameKind, Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexeme::Lexeme;
use crate::types::{Integer, Qualifiers, RecordKind, Type};

pub(super) fn qualifier(lexeme: Lexeme) -> Option<Qualifiers> {
    match lexeme {
        Lexeme::Const => Some(Qualifiers::CONST),
        Lexeme::Volatile => Some(Qualifiers::VOLATILE),
        Lexeme::Restrict => Some(Qualifiers::RESTRICT),
        Lexeme::Atomic => Some(Qualifiers::ATOMIC),
        _ => None,
    }
}

fn storage(lexeme: Lexeme) -> Option<Storage> {
    match lexeme {
        Lexeme::Typedef => Some(Storage::Typedef),
        Lexeme::Extern => Some(Storage::Extern),
        Lexeme::Static => Some(Storage::Static),
        Lexeme::Auto => Some(Storage::Auto),
        Lexeme::Register => Some(Storage::Register),
        _ => None,
    }
}

/// The keywords that combine into a basic type, in the order in which [`basic_type`] takes them.
const TYPE_WORDS: [Lexeme; 11] = {
    use Lexeme::*;
    [
        Signed, Unsigned, Short, Long, Void, Bool, Char, Int, Int128, Float, Double,
    ]
};

fn basic_type(words: &mut [Lexeme]) -> Option<Type> {
    use Lexeme::*;
    words.sort_by_key(|word| TYPE_WORDS.iter().position(|it| it == word));
    let (sign, rest) = match &*words {
        [Void] => return Some(Type::VOID),
        [Bool] => return Some(Type::BOOL),
        [Char] => return Some(Type::CHAR),
        [Float] => return Some(Type::FLOAT),
        [Double] => return Some(Type::DOUBLE),
        [Long, Double] => return Some(Type::LONG_DOUBLE),
        [sign @ (Signed | Unsigned), rest @ ..] => (*sign, rest),
        rest => (Signed, rest),
    };
    let integer = match rest {
        [Char] => Integer::SignedChar,
        [Short] | [Short, Int] => Integer::Short,
        [] | [Int] => Integer::Int,
        [Long] | [Long, Int] => Integer::Long,
        [Long, Long] | [Long, Long, Int] => Integer::LongLong,
        [Int128] => Integer::Int128,
        _ => return None,
    };
    Some(Type::integer(if sign == Unsigned {
        integer.unsigned()
    } else {
        integer
    }))
}

impl Parser<'_> {
    /// Whether the token that is `count` ahead can start a list of specifiers.
    pub(super) fn starts_specifiers(&self, count: usize) -> bool {
        use Lexeme::*;
        match self.ahead(count) {
            Identifier => self.name_kind(count) == Some(NameKind::Type),
            Struct | Union | Enum | Typeof | AutoType | Complex | Alignas | Attribute | Inline
            | Noreturn | ThreadLocal => true,
            other => {
                TYPE_WORDS.contains(&other)
                    || qualifier(other).is_some()
                    || storage(other).is_some()
            }
        }
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut specifiers = Specifiers {
            site: self.site(),
            storage: None,
            is_thread_local: false,
            is_inline: false,
            qualifiers: Qualifiers::NONE,
            base: Base::Implicit,
            attributes: Vec::new(),
        };
        let mut words = smallvec::SmallVec::<[Lexeme; 4]>::new();
        loop {
            let (site, lexeme) = (self.site(), self.peek());
            let has_base = !matches!(specifiers.base, Base::Implicit);
            if self.modifier(&mut specifiers)? {
                continue;
            }
            let base = if TYPE_WORDS.contains(&lexeme) {
                self.advance();
                let follows_name = has_base && words.is_empty();
                words.push(lexeme);
                basic_type(&mut words)
                    .filter(|_| !follows_name)
                    .map(Base::Basic)
            } else if lexeme == Lexeme::Identifier && has_base {
                // Even a type's name is now the name that is declared.
                return Ok(specifiers);
            } else {
                match self.base(&mut specifiers.qualifiers)? {
                    Some(base) => Some(base).filter(|_| !has_base),
                    None => return Ok(specifiers),
                }
            };
            let Some(base) = base else {
                let message = format!("`{}` does not go with the type before it", self.text(site));
                return self.fail(site, message);
            };
            specifiers.base = base;
        }
    }

    /// Reads one specifier that is not part of the base type, if there is one.
    fn modifier(&mut self, specifiers: &mut Specifiers) -> Parsed<bool> {
        match self.peek() {
            Lexeme::Attribute => return self.attributes(&mut specifiers.attributes).map(|()| true),
            Lexeme::Alignas => {
                specifiers.attributes.push(self.alignment_specifier()?);
                return Ok(true);
            }
            Lexeme::Atomic if self.ahead(1) == Lexeme::OpenParen => return Ok(false),
            Lexeme::Extension => {}
            Lexeme::Inline => specifiers.is_inline = true,
            Lexeme::ThreadLocal => specifiers.is_thread_local = true,
            Lexeme::Noreturn => specifiers.attributes.push(Attribute::NoReturn),
            other => match (qualifier(other), storage(other)) {
                (Some(qualifier), _) => specifiers.qualifiers = specifiers.qualifiers | qualifier,
                (_, Some(_)) if specifiers.storage.is_some() => {
                    return self.fail(self.site(), "a declaration has only one storage class");
                }
                (_, Some(storage)) => specifiers.storage = Some(storage),
                (None, None) => return Ok(false),
            },
        }
        self.advance();
        Ok(true)
    }

    /// Reads a base type that is not made of keywords alone, if there is one.
    fn base(&mut self, qualifiers: &mut Qualifiers) -> Parsed<Option<Base>> {
        Ok(Some(match self.peek() {
            Lexeme::Struct => Base::Record(RecordKind::Struct, self.tagged(Self::members)?),
            Lexeme::Union => Base::Record(RecordKind::Union, self.tagged(Self::members)?),
            Lexeme::Enum => Base::Enum(self.tagged(|it| it.braced_list(Self::enumerator))?),
            Lexeme::Typeof => {
                self.advance();
                match self.type_or_expression()? {
                    Subject::Expr(expr) => Base::OfExpr(expr),
                    Subject::Type(ty) => Base::OfType(ty),
                }
            }
            Lexeme::Atomic => {
                self.advance();
                *qualifiers = *qualifiers | Qualifiers::ATOMIC;
                Base::OfType(self.parenthesised(Self::type_name)?)
            }
            Lexeme::AutoType => {
                self.advance();
                Base::Inferred
            }
            Lexeme::Complex => return self.expected("a type"),
            Lexeme::Identifier if self.starts_specifiers(0) => Base::Named(self.name()?),
            Lexeme::Identifier if self.starts_unknown_type() => {
                let name = self.name()?;
                // Taking it for a type from now on saves an error at each use.
                self.names.declare(name.spelling, NameKind::Type);
                let message = format!("`{}` is not the name of a type", self.text(name.site));
                return self.fail(name.site, message);
            }
            _ => return Ok(None),
        }))
    }

    /// Whether an undeclared name stands where only a type would make sense, as in `size n` or `FILE *f`.
    pub(super) fn starts_unknown_type(&self) -> bool {
        let stars = (1..)
            .take_while(|&it| self.ahead(it) == Lexeme::Star)
            .count();
        self.at(Lexeme::Identifier)
            && self.name_kind(0).is_none()
            && self.ahead(1 + stars) == Lexeme::Identifier
            && (stars == 0 || self.name_kind(1 + stars).is_none())
    }

    /// `(type)` or `(expression)`.
    pub(super) fn type_or_expression(&mut self) -> Parsed<Subject> {
        self.parenthesised(|it| {
            if it.starts_specifiers(0) {
                it.type_name().map(Subject::Type)
            } else {
                it.expression().map(Subject::Expr)
            }
        })
    }

    fn tagged<Item>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Parsed<Vec<Item>>,
    ) -> Parsed<Tagged<Item>> {
        let site = self.advance();
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = self.optional_name()?;
        let pack = self.pragmas.pack.at(self.site());
        let body = if self.at(Lexeme::OpenBrace) {
            let items = self.nested(body)?;
            self.attributes(&mut attributes)?;
            Some(items)
        } else if tag.is_some() {
            None
        } else {
            return self.expected("a tag or `{`");
        };
        Ok(Tagged {
            site,
            tag,
            body,
            attributes,
            pack,
        })
    }

    fn enumerator(&mut self) -> Parsed<Enumerator> {
        let name = self.name()?;
        self.skip_attributes()?;
        let value = self
            .eat(Lexeme::Assign)
            .then(|| self.conditional())
            .transpose()?;
        self.names.declare(name.spelling, NameKind::Other);
        Ok(Enumerator { name, value })
    }

    fn members(&mut self) -> Parsed<Vec<DeclarationId>> {
        let members = self.braced(|it| {
            let is_empty = it.eat(Lexeme::Semicolon);
            (!is_empty).then(|| it.member_declaration()).transpose()
        })?;
        Ok(members.into_iter().flatten().collect())
    }
}
