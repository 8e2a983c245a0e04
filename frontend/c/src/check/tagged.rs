//! Structures, unions and enumerations, and their tags (C17 6.7.2).

use rustc_hash::FxHashSet;
use std::rc::Rc;

use super::{Checked, Checker, Meaning};
use crate::syntax::ast::{self, Base, Declaration, Declared, Enumerator, Name, Specifiers, Tagged};
use crate::typed::Site;
use crate::types::{Enum, Field, Integer, Length, Qualifiers, Record, RecordKind, Type, TypeKind};

/// Each use of a record may walk down it. C17 asks for 63.
const MAX_RECORD_DEPTH: usize = 256;

/// The keyword before a tag: that of a record, or else `enum`.
type Keyword = Option<RecordKind>;

impl Checker<'_, '_> {
    /// The type that a tag names. It is declared if it is not visible or, with `is_own`, not in this scope.
    pub(super) fn tag(
        &mut self,
        keyword: Keyword,
        tag: Option<Name>,
        is_own: bool,
    ) -> Checked<Type> {
        let lookup = |it: Name| {
            if is_own {
                self.tags.get_here(it.spelling)
            } else {
                self.tags.get(it.spelling)
            }
        };
        if let Some((ty, first)) = tag.and_then(lookup) {
            if self.types.record(ty).map(|it| it.kind) != keyword {
                let message = format!("this tag belongs to {}", self.show(ty));
                return self.fail_beside(message, Some(first), "declared here");
            }
            return Ok(ty);
        }
        let spelling = tag.map(|it| it.spelling);
        let kind = match keyword {
            Some(kind) => {
                let record = Record {
                    kind,
                    tag: spelling,
                    layout: None,
                    is_transparent: false,
                };
                TypeKind::Record(self.types.records.push(record))
            }
            None => TypeKind::Enum(self.types.enums.push(Enum {
                tag: spelling,
                integer: None,
            })),
        };
        let ty = self.types.intern(kind);
        if let Some(tag) = tag {
            self.tags.declare(tag.spelling, (ty, tag.site));
        }
        Ok(ty)
    }

    /// The type of a specifier, which may have a body only once.
    fn open_tag<Item>(&mut self, keyword: Keyword, tagged: &Tagged<Item>) -> Checked<Type> {
        self.site = tagged.tag.map_or(tagged.site, |it| it.site);
        let ty = self.tag(keyword, tagged.tag, tagged.body.is_some())?;
        if tagged.body.is_some() && !self.open_tags.insert(ty) {
            let first = tagged
                .tag
                .and_then(|it| self.tags.get(it.spelling))
                .map(|it| it.1);
            let message = format!("{} is already defined", self.show(ty));
            return self.fail_beside(message, first, "first declared here");
        }
        Ok(ty)
    }

    pub(super) fn record(
        &mut self,
        kind: RecordKind,
        tagged: &Tagged<ast::DeclarationId>,
    ) -> Checked<Type> {
        let ty = self.open_tag(Some(kind), tagged)?;
        let (Some(body), &TypeKind::Record(id)) = (&tagged.body, self.types.kind(ty)) else {
            return Ok(ty);
        };
        let mut fields = Vec::new();
        for &member in body {
            // The other members still make a type, so that its uses add no errors.
            let _ = self.member_declaration(member, &mut fields);
        }
        self.check_fields(kind, &fields);
        let fields: Vec<Field> = fields.into_iter().map(|(field, _)| field).collect();
        let attributes = self.attributes(&[&tagged.attributes])?;
        let layout = self
            .types
            .lay_out(kind, &fields, attributes.packing, tagged.pack);
        if layout.size > i64::MAX as u64 {
            return self.fail("this type is larger than the address space");
        }
        if layout.depth > MAX_RECORD_DEPTH {
            return self.fail(format!(
                "structures and unions may nest {MAX_RECORD_DEPTH} deep"
            ));
        }
        self.types.records[id].layout = Some(Rc::new(layout));
        self.attributed(ty, &attributes)
    }

    fn member_declaration(
        &mut self,
        id: ast::DeclarationId,
        fields: &mut Vec<(Field, Site)>,
    ) -> Checked<()> {
        let Declaration::List(specifiers, list) = &self.ast.declarations[id] else {
            self.declaration(id);
            return Ok(());
        };
        let base = self.base_type(specifiers)?;
        if list.is_empty() && matches!(&specifiers.base, Base::Record(_, it) if it.tag.is_none()) {
            let packing = self.attributes(&[&specifiers.attributes])?.packing;
            fields.push((
                Field {
                    name: None,
                    ty: base,
                    width: None,
                    packing,
                },
                specifiers.site,
            ));
        }
        for declared in list {
            let site = declared.declarator.site;
            fields.push((
                self.at(site, |it| it.field(base, specifiers, declared))?,
                site,
            ));
        }
        Ok(())
    }

    fn field(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declared: &Declared,
    ) -> Checked<Field> {
        let (ty, attributes) = self.declared_type(base, specifiers, &declared.declarator)?;
        if self.types.is_variably_modified(ty) {
            return self.fail("a member with a variable length is not supported");
        }
        if !self.types.is_complete(ty) && !self.types.is_array(ty) {
            let why = if self.types.is_function(ty) {
                "a function"
            } else {
                "incomplete"
            };
            return self.fail(format!(
                "a member cannot be {}, which is {why}",
                self.show(ty)
            ));
        }
        let name = declared.declarator.name.map(|it| it.spelling);
        let width = declared
            .width
            .map(|it| self.width(it, ty, name.is_some()))
            .transpose()?;
        Ok(Field {
            name,
            ty,
            width,
            packing: attributes.packing,
        })
    }

    fn width(&mut self, expr: ast::ExprId, ty: Type, is_named: bool) -> Checked<u32> {
        let (width, _) = self.integer_constant(expr, "the width of a bit-field")?;
        let most = match self
            .types
            .integer(ty)
            .filter(|_| !ty.has(Qualifiers::ATOMIC))
        {
            Some(Integer::Bool) => 1,
            Some(Integer::Int128 | Integer::UnsignedInt128) => {
                return self.fail("a bit-field of `__int128` is not supported");
            }
            Some(integer) => integer.bits(),
            None => {
                return self.fail(format!(
                    "a bit-field must be an integer, not {}",
                    self.show(ty)
                ));
            }
        };
        let least = u32::from(is_named);
        match u32::try_from(width) {
            Ok(width) if (least..=most).contains(&width) => Ok(width),
            _ => self.fail(format!(
                "this bit-field may have {least} to {most} bits, not {width}"
            )),
        }
    }

    fn check_fields(&mut self, kind: RecordKind, fields: &[(Field, Site)]) {
        let mut seen = FxHashSet::default();
        for (index, (field, site)) in fields.iter().enumerate() {
            let inner = self.types.layout(field.ty).filter(|_| field.name.is_none());
            let names = inner
                .into_iter()
                .flat_map(|it| it.names.keys().copied())
                .chain(field.name);
            if let Some(name) = names.filter(|&it| !seen.insert(it)).min() {
                let _ = self.fail_at::<()>(
                    *site,
                    format!("there are two members called `{}`", self.text(name)),
                );
            }
            let is_flexible = matches!(self.types.element(field.ty), Some((_, Length::Unknown)));
            if is_flexible && (kind == RecordKind::Union || index == 0 || index + 1 < fields.len())
            {
                let message = "only the last of a structure's several members may lack a length";
                let _ = self.fail_at::<()>(*site, message);
            }
        }
    }

    pub(super) fn enumeration(&mut self, tagged: &Tagged<Enumerator>) -> Checked<Type> {
        let ty = self.open_tag(None, tagged)?;
        let (Some(body), &TypeKind::Enum(id)) = (&tagged.body, self.types.kind(ty)) else {
            return Ok(ty);
        };
        let mut values: Vec<i128> = Vec::new();
        for enumerator in body {
            let given = enumerator
                .value
                .and_then(|it| self.integer_constant(it, "an enumerator").ok());
            let next = values.last().map_or(0, |it| it.wrapping_add(1));
            let (value, own) = given.unwrap_or((next, Type::LONG));
            let own = if Integer::Int.holds(value) {
                Type::INT
            } else {
                own
            };
            let _ = self.declare(enumerator.name, Meaning::Enumerator(value, own));
            values.push(value);
        }
        let attributes = self.attributes(&[&tagged.attributes])?;
        let least = attributes
            .mode
            .unwrap_or(if attributes.packing.is_packed { 1 } else { 4 });
        let is_signed = values.iter().any(|&it| it < 0);
        let mut integers = [1, 2, 4, 8]
            .map(|bytes| Integer::sized(bytes, is_signed))
            .into_iter();
        let integer =
            integers.find(|it| it.bytes() >= least && values.iter().all(|&value| it.holds(value)));
        self.types.enums[id].integer = integer.or(Some(Integer::Long));
        if values.is_empty() || integer.is_none() {
            return self.fail("an enumeration needs some values, which fit in 64 bits together");
        }
        // An enumerator that is no `int` has the type of the whole.
        for (enumerator, value) in body
            .iter()
            .zip(values)
            .filter(|it| !Integer::Int.holds(it.1))
        {
            let Name { spelling, site } = enumerator.name;
            self.names
                .declare(spelling, (Meaning::Enumerator(value, ty), Some(site)));
        }
        Ok(ty)
    }
}
