//! Builds the pattern of a rule as instructions.

use super::super::matching::Bindings;
use super::super::rule::{Operator, Term};
use crate::ir::{Builder, Type, Value};

/// The rules do not apply to vectors.
pub(super) const SCALARS: [Type; 8] = {
    use Type::*;
    [I1, I8, I16, I32, I64, F32, F64, Ptr]
};

pub(super) fn position(ty: Type) -> usize {
    SCALARS.iter().position(|&it| it == ty).unwrap()
}

/// Fills in what a pattern leaves open.
pub(super) trait Choices {
    /// The type of the operands of a conversion or a comparison.
    fn any_type(&mut self) -> Type;

    fn variable(
        &mut self,
        builder: &mut Builder<'_>,
        slot: usize,
        is_constant: bool,
        ty: Type,
    ) -> Value;
}

pub(super) struct Instance<'a> {
    pub(super) builder: Builder<'a>,
    pub(super) choices: &'a mut dyn Choices,
    pub(super) bound: Bindings,
}

impl Instance<'_> {
    /// `term` at type `ty`, unless the choices make it ill typed.
    pub(super) fn build(&mut self, term: &Term, ty: Type) -> Option<Value> {
        let value = match *term {
            Term::Variable { slot, constant } => {
                let fresh = self.choices.variable(&mut self.builder, slot, constant, ty);
                *self.bound[slot].get_or_insert(fresh)
            }
            Term::Literal(literal) => self.builder.constant(literal.at(ty)?),
            Term::Query(..) => return None,
            Term::Apply {
                operator,
                ref operands,
                ..
            } => {
                let types = match operator {
                    Operator::Binary(op) => [op.accepts(ty).then_some(ty)?; 3],
                    Operator::Unary(op) => {
                        [Some(self.choices.any_type()).filter(|&it| op.accepts(it, ty))?; 3]
                    }
                    Operator::Compare(predicate) => {
                        [Some(self.choices.any_type()).filter(|&it| predicate.accepts(it))?; 3]
                    }
                    Operator::Select => [Type::I1, ty, ty],
                    Operator::PtrAdd => [Type::Ptr, Type::I64, ty],
                };
                let values = (operands.iter().zip(types)).map(|(term, ty)| self.build(term, ty));
                let values: Vec<Value> = values.collect::<Option<_>>()?;
                self.builder.value(operator.apply(&values, ty))
            }
        };
        (self.builder.function().type_of(value) == ty).then_some(value)
    }
}
