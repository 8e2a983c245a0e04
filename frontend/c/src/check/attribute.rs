//! Evaluates the attributes of a declaration.

use super::{Checked, Checker};
use crate::syntax::ast::{self, Attribute};
use crate::typed::Properties;
use crate::types::{Integer, MAX_NATURAL_ALIGNMENT, Packing, Type, TypeKind};

/// The largest that an ELF loader keeps.
const MAX_ALIGNMENT: i128 = 1 << 28;

/// What some attributes say together. Each kind of declaration takes what applies to it.
#[derive(Default)]
pub(super) struct Attributes {
    pub(super) packing: Packing,
    pub(super) mode: Option<u64>,
    pub(super) is_transparent: bool,
    pub(super) is_gnu_inline: bool,
    pub(super) cleanup: Option<ast::ExprId>,
    pub(super) alias: Option<String>,
    pub(super) properties: Properties,
}

impl Checker<'_, '_> {
    pub(super) fn attributes(&mut self, lists: &[&[Attribute]]) -> Checked<Attributes> {
        let mut all = Attributes::default();
        for attribute in lists.iter().copied().flatten() {
            let properties = &mut all.properties;
            match attribute {
                Attribute::Aligned(value) => {
                    let alignment = self.requested_alignment(*value)?;
                    all.packing.at_least = all.packing.at_least.max(alignment);
                }
                Attribute::AlignedAs(name) => {
                    let ty = self.unevaluated_type(*name)?;
                    all.packing.at_least = all.packing.at_least.max(Some(self.types.alignment(ty)));
                }
                Attribute::Packed => all.packing.is_packed = true,
                Attribute::Mode(bytes) => all.mode = Some(*bytes),
                Attribute::TransparentUnion => all.is_transparent = true,
                Attribute::GnuInline => all.is_gnu_inline = true,
                Attribute::Cleanup(function) => all.cleanup = Some(*function),
                Attribute::Alias(target) => all.alias = Some(target.clone()),
                Attribute::Section(name) => properties.section = Some(self.section(name)?),
                Attribute::Hidden(is_hidden) => properties.is_hidden = Some(*is_hidden),
                Attribute::Constructor(priority) => {
                    properties
                        .listed_in
                        .push(self.list_section(".init_array", *priority)?);
                }
                Attribute::Destructor(priority) => {
                    properties
                        .listed_in
                        .push(self.list_section(".fini_array", *priority)?);
                }
                Attribute::Weak => properties.is_weak = true,
                Attribute::Used => properties.is_used = true,
                Attribute::Inlining(advice) => properties.inlining = Some(*advice),
                Attribute::Pure => properties.has_no_effect = true,
                Attribute::Const => {
                    (properties.has_no_effect, properties.reads_nothing) = (true, true)
                }
                Attribute::Malloc => properties.allocates = true,
                Attribute::NoReturn => properties.never_returns = true,
                Attribute::ReturnsTwice => properties.returns_twice = true,
            }
        }
        all.properties.alignment = all.packing.at_least;
        Ok(all)
    }

    fn requested_alignment(&mut self, value: Option<ast::ExprId>) -> Checked<Option<u64>> {
        let Some(value) = value else {
            return Ok(Some(MAX_NATURAL_ALIGNMENT));
        };
        match self.integer_constant(value, "an alignment")?.0 {
            0 => Ok(None),
            bytes @ 1..=MAX_ALIGNMENT if bytes.count_ones() == 1 => Ok(Some(bytes as u64)),
            _ => self.fail(format!(
                "an alignment must be a power of two, up to {MAX_ALIGNMENT}"
            )),
        }
    }

    fn section(&mut self, name: &str) -> Checked<String> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_.-$".contains(it);
        if name.is_empty() || !name.chars().all(is_plain) {
            return self.fail(format!(
                "the section name `{}` is not supported",
                name.escape_debug()
            ));
        }
        Ok(name.to_owned())
    }

    /// The linker sorts these sections by the number in their names.
    fn list_section(&mut self, stem: &str, priority: Option<ast::ExprId>) -> Checked<String> {
        let Some(priority) = priority else {
            return Ok(stem.to_owned());
        };
        match u16::try_from(self.integer_constant(priority, "a priority")?.0) {
            Ok(priority) => Ok(format!("{stem}.{priority:05}")),
            Err(_) => self.fail("a priority must be from 0 to 65535"),
        }
    }

    /// `ty` as the attributes change it.
    pub(super) fn attributed(&mut self, ty: Type, attributes: &Attributes) -> Checked<Type> {
        if let (true, &TypeKind::Record(id)) = (attributes.is_transparent, self.types.kind(ty)) {
            self.types.records[id].is_transparent = true;
        }
        let Some(bytes) = attributes.mode else {
            return Ok(ty);
        };
        if !self.types.is_integer(ty) {
            return self.fail(format!(
                "`mode` is supported on integers, not on {}",
                self.show(ty)
            ));
        }
        Ok(Type::integer(Integer::sized(bytes, self.types.is_signed(ty))).qualified(ty.qualifiers))
    }
}
