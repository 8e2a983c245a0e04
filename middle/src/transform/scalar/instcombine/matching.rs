//! Matches a [`Rule`] against an instruction, and builds its replacement.

use super::rule::{Literal, Operator, Query, Rule, Term, VARIABLES};
use crate::Target;
use crate::ir::{Builder, Constant, Function, Inst, InstData, Type, UnaryOp, Value, eval};
use smallvec::SmallVec;

pub(super) type Bindings = [Option<Value>; VARIABLES.len()];

/// Applies `rule` to `inst` if it fits, and returns the value that replaces the result. The
/// pattern looks into an operand's definition only if `opens` accepts that.
pub(super) fn apply(
    rule: &Rule,
    function: &mut Function,
    inst: Inst,
    target: &dyn Target,
    opens: &dyn Fn(&Function, Inst) -> bool,
) -> Option<Value> {
    let result = function.result(inst)?;
    let matcher = Matcher { function, opens };
    let bindings = matcher.term(&rule.pattern, result, Bindings::default(), &Some)?;
    let ty = function.type_of(result);
    let mut emitter = Emitter {
        builder: Builder::before(function, inst),
        bindings,
        answer: &|builder, query, operand| {
            let answer = answer(builder.function(), target, query, operand)?;
            Some(builder.constant(answer))
        },
    };
    if let Some(condition) = &rule.condition {
        let holds = emitter.term(condition, Type::I1)?;
        emitter
            .builder
            .function()
            .as_constant(holds)
            .filter(|it| !it.is_zero())?;
    }
    emitter.term(&rule.replacement, ty)
}

struct Matcher<'a> {
    function: &'a Function,
    opens: &'a dyn Fn(&Function, Inst) -> bool,
}

/// What remains to be matched. It is passed down so that a commutative operator can try again.
type Rest<'a> = &'a dyn Fn(Bindings) -> Option<Bindings>;

impl Matcher<'_> {
    fn term(
        &self,
        term: &Term,
        value: Value,
        mut bindings: Bindings,
        rest: Rest<'_>,
    ) -> Option<Bindings> {
        let function = self.function;
        match term {
            Term::Variable { slot, constant } => {
                let fits = !constant || function.as_constant(value).is_some();
                (fits && *bindings[*slot].get_or_insert(value) == value).then(|| rest(bindings))?
            }
            Term::Literal(literal) => {
                let constant = function.as_constant(value)?;
                (literal.at(constant.ty()) == Some(constant)).then(|| rest(bindings))?
            }
            Term::Apply {
                operator,
                only_user,
                operands,
            } => {
                let inst = function.def_inst(value)?;
                let data = function.data(inst);
                let shared = *only_user && function.uses(value).len() > 1;
                if Operator::of(data) != Some(*operator) || shared || !(self.opens)(function, inst)
                {
                    return None;
                }
                self.list(operands, data, &[0, 1, 2], bindings, rest)
                    .or_else(|| {
                        let swapped = || self.list(operands, data, &[1, 0], bindings, rest);
                        operator.is_commutative().then(swapped)?
                    })
            }
            Term::Query(..) => None,
        }
    }

    /// Matches `terms` against the operands of `data` at `positions`.
    fn list(
        &self,
        terms: &[Term],
        data: &InstData,
        positions: &[usize],
        bindings: Bindings,
        rest: Rest<'_>,
    ) -> Option<Bindings> {
        match terms {
            [] => rest(bindings),
            [first, others @ ..] => {
                let rest = |bindings| self.list(others, data, &positions[1..], bindings, rest);
                self.term(first, data.operand(positions[0])?, bindings, &rest)
            }
        }
    }
}

/// Builds the terms of a rule. The proofs build them too, with unknowns in place of the constants.
pub(super) struct Emitter<'a> {
    pub(super) builder: Builder<'a>,
    pub(super) bindings: Bindings,
    pub(super) answer: &'a dyn Fn(&mut Builder<'_>, Query, Value) -> Option<Value>,
}

impl Emitter<'_> {
    /// Emits `term`, which has type `ty` unless it fixes its own.
    pub(super) fn term(&mut self, term: &Term, ty: Type) -> Option<Value> {
        match term {
            Term::Variable { slot, .. } => self.bindings[*slot],
            Term::Literal(literal) => Some(self.builder.constant(literal.at(ty)?)),
            Term::Query(query, operand) => {
                let operand = self.term(operand, self.own_type(operand).unwrap_or(ty))?;
                (self.answer)(&mut self.builder, *query, operand)
            }
            Term::Apply {
                operator, operands, ..
            } => {
                let own = operands.iter().find_map(|it| self.own_type(it));
                let mut values: SmallVec<[Value; 3]> = SmallVec::new();
                for (position, operand) in operands.iter().enumerate() {
                    let ty = match (operator, position) {
                        (Operator::Select, 0) => Type::I1,
                        (Operator::PtrAdd, 1) => Type::I64,
                        (Operator::Compare(_) | Operator::Unary(_), _) => own?,
                        _ => ty,
                    };
                    values.push(self.term(operand, ty)?);
                }
                let data = operator.apply(&values, ty);
                let function = self.builder.function();
                Some(match eval::fold(&data, |it| function.as_constant(it)) {
                    Some(constant) => self.builder.constant(constant),
                    None => self.builder.value(data),
                })
            }
        }
    }

    /// The type of `term`, if that does not depend on where it stands.
    fn own_type(&self, term: &Term) -> Option<Type> {
        match term {
            Term::Variable { slot, .. } => {
                Some(self.builder.function().type_of(self.bindings[*slot]?))
            }
            Term::Literal(Literal::Bool(_)) => Some(Type::I1),
            Term::Literal(_) | Term::Query(..) => None,
            Term::Apply {
                operator, operands, ..
            } => match operator {
                Operator::Compare(_) => Some(Type::I1),
                Operator::Unary(UnaryOp::FNeg) => self.own_type(&operands[0]),
                Operator::Unary(_) => None,
                Operator::Select => operands[1..].iter().find_map(|it| self.own_type(it)),
                _ => operands.iter().find_map(|it| self.own_type(it)),
            },
        }
    }
}

/// The value of `query`, if enough is known of its operand.
pub(super) fn answer(
    function: &Function,
    target: &dyn Target,
    query: Query,
    operand: Value,
) -> Option<Constant> {
    let (ty, known) = (function.type_of(operand), function.as_constant(operand));
    Some(match query {
        Query::IsAddress => (ty == Type::Ptr).into(),
        Query::IsBool => (ty == Type::I1).into(),

        Query::IsOffset => target.is_legal_offset(known?.signed()).into(),
        Query::IsPowerOfTwo => (ty != Type::I1 && known?.unsigned().is_power_of_two()).into(),
        Query::Log2 => Constant::new(ty, known?.unsigned().trailing_zeros().into()),
        Query::Reciprocal => Constant::float(ty, known?.as_f64().recip()),
        Query::HasExactReciprocal => {
            let number = known?.as_f64();
            let is_power_of_two = number.is_normal() && number.to_bits() << 12 == 0;
            let is_normal = |it: f64| match ty {
                Type::F32 => (it as f32).is_normal(),
                _ => it.is_normal(),
            };
            (is_power_of_two && is_normal(number) && is_normal(number.recip())).into()
        }
    })
}
