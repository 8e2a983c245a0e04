//! Builds typed nodes from operands that are known to be fit. Nothing here reports an error.

use super::{Checked, Checker};
use crate::syntax::literal::StringLiteral;
use crate::typed::*;
use crate::types::{Length, Type};

impl<'a> Checker<'_, 'a> {
    /// A new node, or what it folds to.
    pub(super) fn node(&mut self, kind: ExprKind, ty: Type) -> ExprId {
        let kind = self.fold(&kind, ty).unwrap_or(kind);
        self.exprs.push(Expr {
            kind,
            ty,
            site: self.site,
        })
    }

    pub(super) fn type_of(&self, expr: ExprId) -> Type {
        self.exprs[expr].ty
    }

    pub(super) fn as_integer(&self, expr: ExprId) -> Option<i128> {
        match self.exprs[expr].kind {
            ExprKind::Integer(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn is_number(&self, expr: ExprId) -> bool {
        matches!(
            self.exprs[expr].kind,
            ExprKind::Integer(_) | ExprKind::Float(_)
        )
    }

    /// A constant of any scalar type.
    pub(super) fn number(&mut self, value: impl Into<i128>, ty: Type) -> ExprId {
        let kind = self.converted_integer(value.into(), true, ty);
        self.node(kind, ty)
    }

    pub(super) fn convert(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.type_of(value).is(ty) {
            return value;
        }
        self.node(ExprKind::Convert(value), ty.unqualified())
    }

    /// `right` is converted to the type of `left`.
    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = self.type_of(left);
        let right = self.convert(right, ty);
        let result = if matches!(op, BinaryOp::Compare(_)) {
            Type::INT
        } else {
            ty
        };
        self.node(ExprKind::Binary(op, left, right), result)
    }

    pub(super) fn binary_with(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: impl Into<i128>,
    ) -> ExprId {
        let right = self.number(right, self.type_of(left));
        self.binary(op, left, right)
    }

    /// Compares a scalar with zero.
    pub(super) fn test(&mut self, relation: Relation, value: ExprId) -> ExprId {
        let promoted = self.promote(value);
        self.binary_with(BinaryOp::Compare(relation), promoted, 0)
    }

    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.types.promoted(self.type_of(value)))
    }

    pub(super) fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        match self.as_integer(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.node(
                ExprKind::Conditional(condition, then, otherwise),
                self.type_of(then),
            ),
        }
    }

    pub(super) fn sequence(&mut self, first: ExprId, then: ExprId) -> ExprId {
        self.node(ExprKind::Comma(first, then), self.type_of(then))
    }

    pub(super) fn load(&mut self, place: ExprId) -> ExprId {
        self.node(ExprKind::Load(place), self.type_of(place).unqualified())
    }

    pub(super) fn store(&mut self, place: ExprId, value: ExprId) -> ExprId {
        let ty = self.type_of(place).unqualified();
        let value = self.convert(value, ty);
        self.node(ExprKind::Assign(place, value), ty)
    }

    /// Gives `place` what `change` makes of its old value.
    pub(super) fn update(
        &mut self,
        place: ExprId,
        fixity: Fixity,
        change: impl FnOnce(&mut Self, ExprId) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        let ty = self.type_of(place).unqualified();
        let old = self.node(ExprKind::Bound(place), ty);
        let new = change(self, old)?;
        let new = self.convert(new, ty);
        Ok(self.node(ExprKind::Update(place, new, fixity), ty))
    }

    /// The address of `place`, as a pointer to `pointee`.
    pub(super) fn address_as(&mut self, place: ExprId, pointee: Type) -> ExprId {
        let ty = self.types.pointer_to(pointee);
        match self.exprs[self.whole(place)].kind {
            ExprKind::Local(id) | ExprKind::Literal(id, _) => self.locals[id].is_addressed = true,
            _ => {}
        }
        self.node(ExprKind::Address(place), ty)
    }

    pub(super) fn address(&mut self, place: ExprId) -> ExprId {
        self.address_as(place, self.type_of(place))
    }

    /// The object of type `ty` that `pointer` points to.
    pub(super) fn object_at(&mut self, pointer: ExprId, ty: Type) -> ExprId {
        self.node(ExprKind::Dereference(pointer), ty)
    }

    /// What `place` is a member of, or else itself.
    pub(super) fn whole(&self, place: ExprId) -> ExprId {
        match self.exprs[place].kind {
            ExprKind::Member(whole, ..) => whole,
            _ => place,
        }
    }

    /// A stand-in for `value` that may be used many times. The enclosing `with_bindings` evaluates it.
    pub(super) fn bind(&mut self, value: ExprId) -> ExprId {
        if self.is_number(value) {
            return value;
        }
        self.bindings.push(value);
        self.node(ExprKind::Bound(value), self.type_of(value))
    }

    pub(super) fn with_bindings(
        &mut self,
        build: impl FnOnce(&mut Self) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        let start = self.bindings.len();
        let body = build(self);
        let bound = self.bindings.split_off(start);
        Ok(bound.into_iter().rfold(body?, |body, value| {
            self.node(ExprKind::Let(value, body), self.type_of(body))
        }))
    }

    pub(super) fn add_local(&mut self, name: &'a str, ty: Type) -> LocalId {
        let alignment = self.types.alignment(ty);
        self.locals.push(Local {
            name,
            ty,
            alignment,
            is_addressed: false,
        })
    }

    pub(super) fn local(&mut self, id: LocalId) -> ExprId {
        self.node(ExprKind::Local(id), self.locals[id].ty)
    }

    pub(super) fn local_value(&mut self, id: LocalId) -> ExprId {
        let place = self.local(id);
        self.load(place)
    }

    /// A symbol without linkage or a definition.
    pub(super) fn add_symbol(&mut self, name: impl Into<String>, ty: Type) -> SymbolId {
        self.symbols.push(Symbol {
            name: name.into(),
            ty,
            site: self.site,
            is_public: false,
            definition: Definition::Elsewhere,
            properties: Properties::default(),
        })
    }

    pub(super) fn symbol(&mut self, id: SymbolId) -> ExprId {
        self.node(ExprKind::Symbol(id), self.symbols[id].ty)
    }

    /// An object without a name.
    pub(super) fn add_data(
        &mut self,
        stem: &str,
        ty: Type,
        image: Image,
        is_read_only: bool,
    ) -> SymbolId {
        let id = self.add_symbol(stem, ty);
        self.symbols[id].definition = Definition::Data(image);
        self.symbols[id].properties.is_read_only = is_read_only;
        self.histories[id].is_literal = true;
        id
    }

    /// The array of a string. Equal strings share one.
    pub(super) fn string(&mut self, literal: &StringLiteral) -> ExprId {
        let key = (literal.bytes.clone(), literal.element);
        let id = self.strings.get(&key).copied().unwrap_or_else(|| {
            let length = Length::Fixed(literal.bytes.len() as u64 / literal.element.bytes());
            let ty = self.types.array_of(Type::integer(literal.element), length);
            let mut image = Image::default();
            image.write(0, &literal.bytes);
            let id = self.add_data("string", ty, image, true);
            self.histories[id].is_string = true;
            self.strings.insert(key, id);
            id
        });
        self.symbol(id)
    }
}
