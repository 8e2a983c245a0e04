//! Places: names, members, subscripts and compound literals, and what may be done to them.

use super::{Checked, Checker, Meaning, Reported};
use crate::syntax::ast::{self, Name};
use crate::syntax::literal::StringLiteral;
use crate::token::Spelling;
use crate::typed::*;
use crate::types::{BitField, Integer, Member, Qualifiers, Type};

impl Checker<'_, '_> {
    pub(super) fn is_place(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        matches!(
            self.exprs[expr].kind,
            Local(_) | Symbol(_) | Dereference(_) | Member(..) | Literal(..)
        )
    }

    /// Whether this is a place that is no part of a mere value, such as `f().member`.
    pub(super) fn is_lvalue(&self, expr: ExprId) -> bool {
        self.is_place(self.whole(expr))
    }

    pub(super) fn bit_field(&self, place: ExprId) -> Option<BitField> {
        match self.exprs[place].kind {
            ExprKind::Member(_, _, bits) => bits,
            _ => None,
        }
    }

    pub(super) fn name(&mut self, spelling: Spelling) -> Checked<ExprId> {
        let Some((meaning, _)) = self.names.get(spelling) else {
            return self.undeclared(spelling);
        };
        Ok(match meaning {
            Meaning::Local(id) => self.local(id),
            Meaning::Indirect(id) => {
                let pointer = self.local_value(id);
                self.dereference(pointer)?
            }
            Meaning::Symbol(id) => self.symbol(id),
            Meaning::Enumerator(value, ty) => self.number(value, ty),
            Meaning::Type(_) => return self.fail(format!("`{}` is a type", self.text(spelling))),
            Meaning::Poisoned => return Err(Reported),
        })
    }

    fn undeclared(&mut self, spelling: Spelling) -> Checked<ExprId> {
        let text = self.text(spelling);
        if matches!(text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") {
            let bytes = self.body.name.bytes().chain([0]).collect();
            let string = self.string(&StringLiteral {
                element: Integer::Char,
                bytes,
            });
            self.exprs[string].ty = self.type_of(string).qualified(Qualifiers::CONST);
            return Ok(string);
        }
        if let Some(function) = text
            .strip_prefix("__builtin_")
            .and_then(|it| self.library_function(it))
        {
            return Ok(self.symbol(function));
        }
        self.poison(Some(Name {
            spelling,
            site: self.site,
        }));
        self.fail(format!("`{text}` is not declared"))
    }

    pub(super) fn dereference(&mut self, pointer: ExprId) -> Checked<ExprId> {
        let ty = self.type_of(pointer);
        match self.types.pointee(ty) {
            Some(pointee) => Ok(self.object_at(pointer, pointee)),
            None => self.fail(format!(
                "`{}` needs a pointer, not {}",
                self.token_text(),
                self.show(ty)
            )),
        }
    }

    pub(super) fn address_of(&mut self, place: ExprId) -> Checked<ExprId> {
        if !self.is_lvalue(place) {
            return self.fail("this has no address, as it is only a value");
        }
        if self.bit_field(place).is_some() {
            return self.fail("a bit-field has no address");
        }
        if let ExprKind::Local(id) = self.exprs[self.whole(place)].kind
            && self.body.registers.contains_key(&id)
        {
            return self.fail(format!(
                "`{}` has no address, as it is `register`",
                self.locals[id].name
            ));
        }
        Ok(self.address(place))
    }

    pub(super) fn subscript(&mut self, left: ExprId, right: ExprId) -> Checked<ExprId> {
        let is_swapped = self.types.is_pointer(self.type_of(right));
        let (pointer, index) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        if !self.types.is_pointer(self.type_of(pointer)) {
            let ty = self.show(self.type_of(left));
            return self.fail(format!(
                "only an array or a pointer takes a subscript, not {ty}"
            ));
        }
        if !self.types.is_integer(self.type_of(index)) {
            let ty = self.show(self.type_of(index));
            return self.fail(format!("a subscript must be an integer, not {ty}"));
        }
        let address = self.offset(BinaryOp::Add, pointer, index)?;
        self.dereference(address)
    }

    pub(super) fn find_member(&mut self, ty: Type, name: Name) -> Checked<Member> {
        if let Some(member) = self.types.member(ty, name.spelling) {
            return Ok(member);
        }
        let reason = match self.types.record(ty) {
            Some(record) if record.layout.is_some() => "",
            Some(_) => ", as it is incomplete",
            None if self.types.is_pointer(ty) => ", as it is a pointer",
            None => ", as it is no structure or union",
        };
        let text = self.text(name.spelling);
        self.fail_at(
            name.site,
            format!("{} has no member `{text}`{reason}", self.show(ty)),
        )
    }

    pub(super) fn member(&mut self, whole: ExprId, name: Name) -> Checked<ExprId> {
        let member = self.find_member(self.type_of(whole), name)?;
        // `_Alignof` sees the alignment that packing or an attribute gave the member.
        let is_natural = member.alignment == self.types.alignment(member.ty);
        let ty = if is_natural {
            member.ty
        } else {
            member.ty.aligned(member.alignment)
        };
        Ok(self.node(ExprKind::Member(whole, member.offset, member.bits), ty))
    }

    pub(super) fn compound_literal(
        &mut self,
        ty: Type,
        list: ast::InitialiserId,
    ) -> Checked<ExprId> {
        if self.wants_constant || self.body.result.is_none() {
            let (ty, image) = self.static_initialiser(ty, list)?;
            let id = self.add_data("literal", ty, image, ty.has(Qualifiers::CONST));
            return Ok(self.symbol(id));
        }
        let (ty, initialiser) = self.automatic_initialiser(ty, list)?;
        let local = self.add_local("literal", ty);
        self.reserve_frame(local)?;
        Ok(self.node(ExprKind::Literal(local, initialiser), ty))
    }

    /// Checks that an object of this type can be read or written whole.
    pub(super) fn require_accessible(&mut self, ty: Type) -> Checked<()> {
        if self.types.size(ty).is_none() {
            return self.fail(format!("this has the incomplete type {}", self.show(ty)));
        }
        self.object_size(ty).map(drop)
    }

    pub(super) fn require_modifiable(&mut self, place: ExprId) -> Checked<()> {
        let ty = self.type_of(place);
        let reason = if !self.is_lvalue(place) {
            "it is only a value"
        } else if self.types.is_array(ty) {
            "it is an array"
        } else if self.types.is_function(ty) {
            "it is a function"
        } else if ty.has(Qualifiers::CONST) {
            "it is `const`"
        } else if self.types.layout(ty).is_some_and(|it| it.has_const_member) {
            "it has a `const` member"
        } else {
            return self.require_accessible(ty);
        };
        self.fail(format!(
            "`{}` cannot change this operand: {reason}",
            self.token_text()
        ))
    }
}
