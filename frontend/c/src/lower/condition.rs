//! Conditions, which become branches, and the values that depend on them.

use sysyc_frontend::limits::with_stack;
use sysyc_middle::ir::{Block, InstData, Odds, Predicate, Value};

use super::access::Place;
use super::{Lowerer, Operand, Shape, shape};
use crate::typed::*;
use crate::types::Type;

/// How often `__builtin_expect` is taken to be right.
const EXPECTED: Odds = Odds::from_percent(97);

impl Lowerer<'_, '_> {
    /// Branches on `condition`, and joins what `arm` gives on each side.
    pub(super) fn choose(
        &mut self,
        condition: ExprId,
        ty: Type,
        mut arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let [yes, no, end] = ["cond.true", "cond.false", "cond.end"].map(|it| self.add_block(it));
        let memory = (shape(self.types, ty) == Shape::Memory).then(|| self.temporary(ty));
        self.branch(condition, [yes, no], None);
        let [(first, one), (second, other)] = [(yes, true), (no, false)].map(|(block, holds)| {
            self.enter(block);
            let mut value = arm(self, holds);
            if let Some(memory) = memory {
                value = self.write(Place::new(memory, ty), value);
            }
            self.builder.jump(end);
            (self.builder.block(), value)
        });
        self.enter(end);
        let mut join = |one, other| {
            self.builder
                .phi(self.ir_type(one), &[(first, one), (second, other)])
        };
        match (one, other) {
            (Operand::Scalar(one), Operand::Scalar(other)) => Operand::Scalar(join(one, other)),
            (Operand::Pair(a, b), Operand::Pair(c, d)) => Operand::Pair(join(a, c), join(b, d)),
            _ => one,
        }
    }

    /// Whether an integer is not zero, as an `i1`.
    pub(super) fn truth(&mut self, id: ExprId) -> Value {
        let &Expr { ref kind, ty, site } = &self.program.exprs[id];
        if let ExprKind::Binary(BinaryOp::Compare(relation), left, right) = *kind {
            let (one, other) = (self.value(left), self.operand(right, site));
            return self.compare(relation, one, other, self.type_of(left));
        }
        match self.operand(id, site) {
            Operand::Scalar(value) => self.builder.compare_with(Predicate::Ne, value, 0),
            pair => self.is_nonzero(pair, ty),
        }
    }

    /// Ends the block, with a branch to the first target if the integer `id` is not zero.
    pub(super) fn branch(&mut self, id: ExprId, [yes, no]: [Block; 2], odds: Option<Odds>) {
        let exprs = &self.program.exprs;
        let is_integer = |it| self.types.is_integer(exprs[it].ty);
        with_stack(|| match exprs[id].kind {
            ExprKind::Integer(value) => _ = self.builder.jump(if value != 0 { yes } else { no }),
            ExprKind::Expect(value, holds) => {
                self.branch(
                    value,
                    [yes, no],
                    Some(if holds { EXPECTED } else { EXPECTED.opposite() }),
                );
            }
            ExprKind::Convert(value)
                if self.types.is_integer(exprs[value].ty) && self.keeps_truth(value, id) =>
            {
                self.branch(value, [yes, no], odds);
            }
            ExprKind::Binary(
                BinaryOp::Compare(relation @ (Relation::Equal | Relation::NotEqual)),
                value,
                zero,
            ) if is_integer(value) && matches!(exprs[zero].kind, ExprKind::Integer(0)) => {
                match relation {
                    Relation::Equal => self.branch(value, [no, yes], odds.map(Odds::opposite)),
                    _ => self.branch(value, [yes, no], odds),
                }
            }
            ExprKind::Logical(op, left, right) => {
                let next = self.add_block(if op == LogicalOp::And {
                    "and.next"
                } else {
                    "or.next"
                });
                // If `a && b` is likely then both are. If it is not, either may be.
                let odds = odds.filter(|it| (it.percent() > 50) == (op == LogicalOp::And));
                self.branch(
                    left,
                    if op == LogicalOp::And {
                        [next, no]
                    } else {
                        [yes, next]
                    },
                    odds,
                );
                self.enter(next);
                self.branch(right, [yes, no], odds);
            }
            ExprKind::Comma(first, then) => {
                self.value(first);
                self.branch(then, [yes, no], odds);
            }
            _ => {
                let condition = self.truth(id);
                self.builder.inst(InstData::Branch {
                    condition,
                    if_true: yes,
                    if_false: no,
                    odds,
                });
            }
        });
    }

    /// Whether converting the integer `from` to the type of `to` can never make it zero.
    fn keeps_truth(&self, from: ExprId, to: ExprId) -> bool {
        let (from, to) = (self.type_of(from), self.type_of(to));
        to.is(Type::BOOL) || self.size(to) >= self.size(from)
    }
}
