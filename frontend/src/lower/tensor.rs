//! Plans a tensor expression as one nest of loops over its elements.
//!
//! First everything that happens once is evaluated, from left to right: subscripts, broadcast
//! numbers, calls, and the computed operands of `@`. That leaves a formula for one element,
//! which the nest stores straight into the target.
//!
//! Two views of one shape are the same elements or have none in common, so element-wise operations
//! read old values even where they overlap the target. A temporary is needed only for a product or
//! a call that may read the target, and for an operand that a later call may change.

use sysyc_middle::ir::{Span, Value};

use super::Lowerer;
use super::nest::Step;
use crate::limits::with_stack;
use crate::syntax::ast::Scalar;
use crate::typed::*;

/// With more calls after an operand than this, it is copied without a look at them.
const MAX_LATER_CALLS: usize = 32;

/// A tensor in memory.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) address: Value,
    /// What it is part of. With `None`, no name reaches it.
    variable: Option<VariableId>,
}

impl View {
    pub(super) fn unshared(address: Value) -> Self {
        Self {
            address,
            variable: None,
        }
    }
}

/// A formula under construction.
struct Plan {
    /// The whole expression.
    root: ExprId,
    target: View,
    steps: Vec<(Step, Span, Scalar)>,
    /// Loops are blocked best with one inner loop, so further products get nests of their own.
    has_product: bool,
    /// Whether that product may read elements of the target that are already stored.
    reads_target: bool,
}

impl<'l> Lowerer<'l, '_> {
    pub(super) fn view(&mut self, place: &Place, span: Span) -> View {
        View {
            address: self.address(place, span),
            variable: Some(place.variable),
        }
    }

    pub(super) fn in_temporary(&mut self, tensor: ExprId) -> View {
        let (shape, _, span) = self.tensor(tensor);
        let target = View::unshared(self.temporary(shape, span));
        self.store_tensor(tensor, target);
        target
    }

    pub(super) fn store_tensor(&mut self, tensor: ExprId, target: View) {
        let (shape, op, span) = self.tensor(tensor);
        match *op {
            TensorOp::Result(call)
                if !target
                    .variable
                    .is_some_and(|it| self.overlap.may_touch(call, it)) =>
            {
                self.call(call, Some(target.address));
            }
            TensorOp::Broadcast(number) if matches!(self.program.exprs[number].kind, ExprKind::Constant(it) if it.is_zero()) =>
            {
                self.builder
                    .at(span)
                    .clear(target.address, shape.bytes() as u32);
            }
            _ => {
                let mut plan = Plan {
                    root: tensor,
                    target,
                    steps: Vec::new(),
                    has_product: false,
                    reads_target: false,
                };
                self.plan(tensor, &mut plan);
                if plan.reads_target {
                    let result = View::unshared(self.temporary(shape, span));
                    self.nest(shape, &plan.steps, result, span);
                    plan.steps = vec![(Step::Element(result), span, shape.base)];
                }
                self.nest(shape, &plan.steps, target, span);
            }
        }
    }

    fn tensor(&self, tensor: ExprId) -> (&'l Shape, &'l TensorOp, Span) {
        let (shape, op) = self
            .program
            .tensor(tensor)
            .expect("the operands of a tensor are tensors");
        (shape, op, self.program.exprs[tensor].span)
    }

    /// Evaluates what `tensor` needs once, and adds its steps to the plan.
    fn plan(&mut self, tensor: ExprId, plan: &mut Plan) {
        let (shape, op, span) = self.tensor(tensor);
        let step = with_stack(|| match *op {
            TensorOp::View(_) | TensorOp::Result(_) => {
                Step::Element(self.in_memory(tensor, plan.root))
            }
            TensorOp::Broadcast(number) => Step::Number(self.value(number)),
            TensorOp::Unary(op, operand) => {
                self.plan(operand, plan);
                Step::Unary(op)
            }
            TensorOp::Binary(op, lhs, rhs) => {
                self.plan(lhs, plan);
                self.plan(rhs, plan);
                Step::Binary(op)
            }
            TensorOp::Product(lhs, rhs) => {
                let depth = self.tensor(lhs).0.extents[1];
                let [lhs, rhs] = [lhs, rhs].map(|it| self.in_memory(it, plan.root));
                let product = Step::Product { lhs, rhs, depth };
                if plan.has_product {
                    let result = View::unshared(self.temporary(shape, span));
                    self.nest(shape, &[(product, span, shape.base)], result, span);
                    Step::Element(result)
                } else {
                    plan.has_product = true;
                    plan.reads_target =
                        self.may_share(lhs, plan.target) || self.may_share(rhs, plan.target);
                    product
                }
            }
        });
        plan.steps.push((step, span, shape.base));
    }

    /// Memory that holds the present value of `tensor` until all of `root` has been evaluated.
    fn in_memory(&mut self, tensor: ExprId, root: ExprId) -> View {
        match self.tensor(tensor) {
            (_, TensorOp::View(place), span) if !self.may_change(place.variable, tensor, root) => {
                self.view(place, span)
            }
            _ => self.in_temporary(tensor),
        }
    }

    /// Whether a call or an assignment in `root` that comes after `operand` may write to `array`.
    /// Expressions are numbered in the order of their evaluation.
    fn may_change(&self, array: VariableId, operand: ExprId, root: ExprId) -> bool {
        let updates = &self.source.footprint.updates;
        let next_update = updates.get(updates.partition_point(|&update| update < operand));
        if next_update.is_some_and(|&update| update < root) {
            return true;
        }
        let calls = self.writing_calls.get_or_init(|| {
            let calls = self.source.footprint.calls.iter().copied();
            calls.filter(|&call| self.overlap.may_write(call)).collect()
        });
        let [start, end] = [operand, root].map(|expr| calls.partition_point(|&call| call < expr));
        let later = &calls[start..end];
        later.len() > MAX_LATER_CALLS
            || later
                .iter()
                .any(|&call| self.overlap.may_touch(call, array))
    }

    fn may_share(&self, a: View, b: View) -> bool {
        (a.variable.zip(b.variable)).is_some_and(|(a, b)| self.overlap.may_share(a, b))
    }
}
