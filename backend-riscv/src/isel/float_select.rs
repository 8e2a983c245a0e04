//! `select` of floats.
//!
//! It branches, because a round trip through the integer registers takes longer than a
//! misprediction. Only an absolute value has an exact form without a branch.

use super::Selector;
use super::control::Destination;
use crate::mir::{Opcode, Reg, RegClass};
use sysyc_middle::ir::{Constant, InstData, Predicate, Type, UnaryOp, Value};

impl Selector<'_> {
    pub(super) fn select_float(
        &mut self,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Reg {
        (self.float_absolute_value(condition, if_true, if_false))
            .unwrap_or_else(|| self.select_by_branch(condition, [if_true, if_false]))
    }

    /// `x < 0 ? -x : x` and `x > 0 ? x : -x`. Neither is `fabs`, which differs on zeros and NaN. But
    /// `0 + x` has its sign bit set exactly if `x < 0`, and `0 - x` exactly if `x > 0`.
    fn float_absolute_value(
        &mut self,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Option<Reg> {
        // An in-order core loses less by a misprediction than by waiting for the addition.
        if !self.program.options.core.model().is_out_of_order()
            || self.source.type_of(if_true) != Type::F32
        {
            return None;
        }
        let negates = |negation, value| {
            matches!(self.source.def_data(negation),
                Some(&InstData::Unary { op: UnaryOp::FNeg, operand, .. }) if operand == value)
        };
        let (operand, relation, op) = match negates(if_true, if_false) {
            true => (if_false, Predicate::FLt, Opcode::Fadd),
            false if negates(if_false, if_true) => (if_true, Predicate::FGt, Opcode::Fsub),
            false => return None,
        };
        let (predicate, bound) = self.comparison_of(condition, operand)?;
        if predicate != relation || self.source.as_constant(bound)?.as_f32() != 0.0 {
            return None;
        }
        let zero = self.constant(Constant::from(0.0));
        let sign = self.with_value(op, zero, operand);
        let unflipped = self.reg(if_false);
        Some(self.emit_binary(Opcode::Fsgnjx, unflipped, sign))
    }

    fn select_by_branch(&mut self, condition: Value, arms: [Value; 2]) -> Reg {
        let join = self.block_reached_by(1.0);
        let blocks = arms.map(|_| self.block_reached_by(0.5));
        let branch = self.branch_if(condition);
        self.two_way(
            branch,
            0.5,
            blocks.map(|block| Destination::Block(block, None)),
        );
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.current = block;
            // What only this arm needs is selected again here, and its first code is then dead.
            let is_own = self.source.uses(arm).len() == 1
                && self.source.def_block(arm) == Some(self.source_block);
            let input = match self.source.def_data(arm) {
                Some(data @ (InstData::Binary { .. } | InstData::Unary { .. })) if is_own => {
                    self.select_value(arm, data)
                }
                _ => self.reg(arm),
            };
            self.jump(Destination::Block(join, Some(input)));
        }
        self.current = join;
        self.add_phi(join, RegClass::Float)
    }
}
