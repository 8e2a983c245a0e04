//! Questions about types: `sizeof`, `_Alignof`, `offsetof` and `_Generic`.

use super::{Checked, Checker};
use crate::syntax::ast::{self, Designator, Subject};
use crate::typed::*;
use crate::types::{Length, Type};

impl Checker<'_, '_> {
    /// Checks an expression of which only the type is wanted.
    pub(super) fn unevaluated(&mut self, expr: ast::ExprId) -> Checked<ExprId> {
        let outer = std::mem::take(&mut self.wants_constant);
        let checked = self.expression(expr);
        self.wants_constant = outer;
        checked
    }

    pub(super) fn unevaluated_type(&mut self, name: ast::TypeNameId) -> Checked<Type> {
        self.collecting_lengths(|it| it.type_name(name)).0
    }

    /// The size of `ty` in bytes. In GNU C that of `void` and of a function is 1.
    pub(super) fn size_of(&mut self, ty: Type) -> Checked<ExprId> {
        if let Some(size) = self.types.size(ty) {
            return Ok(self.number(size, Type::SIZE));
        }
        if ty.is_void() || self.types.is_function(ty) {
            return Ok(self.number(1, Type::SIZE));
        }
        if !self.types.is_complete(ty) {
            return self.fail(format!(
                "the size of {} is not known, as it is incomplete",
                self.show(ty)
            ));
        }
        let mut size = self.size_of(self.types.innermost(ty))?;
        for (_, length) in self.types.dimensions(ty).collect::<Vec<_>>() {
            let count = match length {
                Length::Variable(id) => self.local_value(self.lengths[id]),
                Length::Fixed(count) => self.number(count, Type::SIZE),
                Length::Unknown => unreachable!("elements are complete"),
            };
            size = self.binary(BinaryOp::Multiply, size, count);
        }
        Ok(size)
    }

    /// An operand whose type is asked for. It may not be a bit-field.
    pub(super) fn typed_operand(&mut self, expr: ast::ExprId) -> Checked<ExprId> {
        let operand = self.unevaluated(expr)?;
        if self.bit_field(operand).is_some() {
            return self.fail_at(
                self.exprs[operand].site,
                "a bit-field has no size or type of its own",
            );
        }
        Ok(operand)
    }

    pub(super) fn size_query(&mut self, subject: Subject) -> Checked<ExprId> {
        let expr = match subject {
            Subject::Expr(expr) => expr,
            Subject::Type(name) => {
                let (ty, lengths) = self.collecting_lengths(|it| it.type_name(name));
                let size = self.size_of(ty?)?;
                let needed = lengths
                    .into_iter()
                    .filter(|_| !self.is_number(size))
                    .collect::<Vec<_>>();
                return Ok(needed
                    .into_iter()
                    .rfold(size, |size, it| self.sequence(it, size)));
            }
        };
        let operand = self.typed_operand(expr)?;
        let size = self.size_of(self.type_of(operand))?;
        if self.is_number(size) {
            return Ok(size);
        }
        let evaluated = self.value_of(operand)?;
        Ok(self.sequence(evaluated, size))
    }

    pub(super) fn alignment_query(&mut self, subject: Subject) -> Checked<ExprId> {
        let (ty, declared) = match subject {
            Subject::Type(name) => (self.unevaluated_type(name)?, None),
            Subject::Expr(expr) => {
                let operand = self.typed_operand(expr)?;
                let declared = match self.exprs[operand].kind {
                    ExprKind::Local(id) => Some(self.locals[id].alignment),
                    ExprKind::Symbol(id) => self.symbols[id].properties.alignment,
                    _ => None,
                };
                (self.type_of(operand), declared)
            }
        };
        self.size_of(self.types.innermost(ty))?;
        Ok(self.number(
            self.types.alignment(ty).max(declared.unwrap_or(1)),
            Type::SIZE,
        ))
    }

    pub(super) fn offset_query(&mut self, ty: Type, path: &[Designator]) -> Checked<ExprId> {
        let null = self.number(0, Type::ADDRESS);
        let mut place = self.object_at(null, ty);
        for designator in path {
            place = match *designator {
                Designator::Member(name) => self.member(place, name)?,
                Designator::Index(index, None) if self.types.is_array(self.type_of(place)) => {
                    let (start, index) = (self.value_of(place)?, self.value(index)?);
                    self.subscript(start, index)?
                }
                Designator::Index(..) => {
                    return self.fail("`offsetof` takes one subscript, of an array");
                }
            };
        }
        let address = self.address_of(place)?;
        Ok(self.convert(address, Type::SIZE))
    }

    pub(super) fn generic(
        &mut self,
        subject: ast::ExprId,
        associations: &[(Option<ast::TypeNameId>, ast::ExprId)],
    ) -> Checked<ExprId> {
        let subject = self.unevaluated(subject)?;
        let subject = self.value_of(subject)?;
        let ty = self.type_of(subject);
        let (mut matching, mut default) = (None, None);
        for &(name, expr) in associations {
            let candidate = name.map(|it| self.unevaluated_type(it)).transpose()?;
            let expr = self.expression(expr)?;
            let slot = match candidate {
                Some(candidate) if self.types.compatible(candidate, ty) => &mut matching,
                Some(_) => continue,
                None => &mut default,
            };
            if slot.replace(expr).is_some() {
                return self.fail(format!("`_Generic` has two choices for {}", self.show(ty)));
            }
        }
        match matching.or(default) {
            Some(chosen) => Ok(chosen),
            None => self.fail(format!("`_Generic` has no choice for {}", self.show(ty))),
        }
    }
}
