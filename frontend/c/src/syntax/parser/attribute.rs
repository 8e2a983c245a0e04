//! `__attribute__((...))` and `_Alignas`.
//!
//! An attribute either has a meaning and is kept, or only advises and is dropped, or has a meaning
//! that is not implemented and is refused.

use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::ir::Inlining;

use super::{Parsed, Parser};
use crate::syntax::ast::{Attribute, ExprId, Subject};
use crate::syntax::lexeme::Lexeme;

/// Those that guide warnings, optimisation or tools. A correct program does the same without them.
const ADVISORY: &str = "access alloc_align alloc_size artificial assume_aligned common \
    deprecated designated_init error externally_visible fallthrough flatten format format_arg \
    gcc_struct hot leaf malloc may_alias no_address_safety_analysis no_icf \
    no_instrument_function no_profile_instrument_function no_reorder no_sanitize \
    no_sanitize_address no_sanitize_thread no_sanitize_undefined no_split_stack \
    no_stack_protector noclone nocommon nonnull nonstring noplt nothrow optimize retain \
    returns_nonnull sentinel stack_protect target tls_model unavailable unused \
    warn_if_not_aligned warn_unused_result warning";

const REFUSED: &str = "copy ifunc interrupt ms_struct naked scalar_storage_order symver \
    target_clones vector_size weakref";

const OBEYED: &str = "alias aligned always_inline cleanup cold const constructor destructor \
    gnu_inline mode noinline noipa noreturn packed pure returns_twice section transparent_union \
    used visibility weak";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name.trim_matches('_'))
}

/// Whether `__attribute__((name))` is obeyed, or is advice that is safe to pass over.
pub(crate) fn has_attribute(name: &str) -> bool {
    lists(OBEYED, name) || lists(ADVISORY, name)
}

impl Parser<'_> {
    /// Appends any number of attribute specifiers to `list`.
    pub(super) fn attributes(&mut self, list: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat(Lexeme::Attribute) {
            let found =
                self.parenthesised(|it| it.parenthesised(|it| it.separated(Self::attribute)))?;
            list.extend(found.into_iter().flatten());
        }
        Ok(())
    }

    /// Reads attributes in a place where none has a meaning, as on a label.
    pub(super) fn skip_attributes(&mut self) -> Parsed<()> {
        self.attributes(&mut Vec::new())
    }

    /// How many tokens ahead the attributes end that start `count` tokens ahead.
    pub(super) fn after_attributes(&self, mut count: usize) -> usize {
        while self.ahead(count) == Lexeme::Attribute {
            count = self.after_parentheses(count + 1);
        }
        count
    }

    fn after_parentheses(&self, mut count: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.ahead(count) {
                Lexeme::OpenParen => depth += 1,
                Lexeme::End | Lexeme::Semicolon => return count,
                _ if depth == 0 => return count,
                Lexeme::CloseParen if depth == 1 => return count + 1,
                Lexeme::CloseParen => depth -= 1,
                _ => {}
            }
            count += 1;
        }
    }

    pub(super) fn alignment_specifier(&mut self) -> Parsed<Attribute> {
        self.expect(Lexeme::Alignas)?;
        Ok(match self.type_or_expression()? {
            Subject::Type(ty) => Attribute::AlignedAs(ty),
            Subject::Expr(value) => Attribute::Aligned(Some(value)),
        })
    }

    fn attribute(&mut self) -> Parsed<Option<Attribute>> {
        if matches!(self.peek(), Lexeme::Comma | Lexeme::CloseParen) {
            return Ok(None);
        }
        let site = self.advance();
        let name = self.text(site).trim_matches('_');
        Ok(Some(match name {
            "aligned" => Attribute::Aligned(self.optional_argument()?),
            "packed" => Attribute::Packed,
            "mode" => Attribute::Mode(self.parenthesised(Self::mode)?),
            "transparent_union" => Attribute::TransparentUnion,
            "cleanup" => Attribute::Cleanup(self.parenthesised(Self::assignment)?),
            "alias" => Attribute::Alias(self.parenthesised(Self::plain_string)?),
            "section" => Attribute::Section(self.parenthesised(Self::plain_string)?),
            "visibility" => {
                let visibility = self.parenthesised(Self::plain_string)?;
                Attribute::Hidden(matches!(&*visibility, "hidden" | "internal"))
            }
            "constructor" => Attribute::Constructor(self.optional_argument()?),
            "destructor" => Attribute::Destructor(self.optional_argument()?),
            "weak" => Attribute::Weak,
            "used" => Attribute::Used,
            "noreturn" => Attribute::NoReturn,
            "returns_twice" => Attribute::ReturnsTwice,
            "always_inline" => Attribute::Inlining(Inlining::Always),
            "noinline" | "noipa" | "cold" => Attribute::Inlining(Inlining::Never),
            "pure" => Attribute::Pure,
            "const" => Attribute::Const,
            // With arguments, it only names the function that frees the result.
            "malloc" if !self.at(Lexeme::OpenParen) => Attribute::Malloc,
            "gnu_inline" => Attribute::GnuInline,
            _ => {
                if !lists(ADVISORY, name) {
                    if lists(REFUSED, name) {
                        return self.fail(site, format!("the attribute `{name}` is not supported"));
                    }
                    let message = format!("the unknown attribute `{name}` is ignored");
                    self.report(site, Diagnostic::new(Code::CDoubt, message));
                }
                self.position += self.after_parentheses(0);
                return Ok(None);
            }
        }))
    }

    fn optional_argument(&mut self) -> Parsed<Option<ExprId>> {
        (self.at(Lexeme::OpenParen))
            .then(|| self.parenthesised(Self::assignment))
            .transpose()
    }

    /// The size of one of gcc's machine modes.
    fn mode(&mut self) -> Parsed<u64> {
        let site = self.name()?.site;
        match self.text(site).trim_matches('_') {
            "QI" | "byte" => Ok(1),
            "HI" => Ok(2),
            "SI" => Ok(4),
            "DI" | "word" | "pointer" | "unwind_word" => Ok(8),
            "TI" => Ok(16),
            mode => self.fail(site, format!("the mode `{mode}` is not supported")),
        }
    }
}
