//! Turns a tensor expression into one nest of loops over its elements.
//!
//! First everything that happens once is evaluated, from left to right: subscripts, broadcast
//! numbers, calls, and the computed operands of `@`. That leaves a [`Formula`] for one element,
//! which the nest stores straight into the target.
//!
//! Two views of one shape are the same elements or have none in common, so element-wise operations
//! read old values even where they overlap the target. A temporary is needed only for a product or
//! a call that may read the target, and for an operand that a later call may change.

use sysyc_middle::ir::{BinaryOp, Block, Constant, Predicate, Span, Type, UnaryOp, Value};

use super::Lowerer;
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

/// How to compute one element, in postfix order, with the type that each step gives.
type Formula = [(Step, Span, Scalar)];

#[derive(Clone, Copy)]
enum Step {
    Element(View),
    Number(Value),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Product { lhs: View, rhs: View, depth: u32 },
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

/// A loop whose body is being built.
struct Counted {
    index: Value,
    header: Block,
    end: Block,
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

    /// Whether a call in `root` that comes after `operand` may write to `array`.
    fn may_change(&self, array: VariableId, operand: ExprId, root: ExprId) -> bool {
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

    fn nest(&mut self, shape: &Shape, formula: &Formula, target: View, span: Span) {
        let mut loops = Vec::new();
        let mut indices = Vec::new();
        for &extent in shape.extents.iter() {
            indices.push(if extent == 1 {
                self.builder.constant(0)
            } else {
                let counted = self.open_loop(extent, span);
                let index = counted.index;
                loops.push(counted);
                index
            });
        }

        let mut stack = Vec::new();
        for &(step, span, base) in formula {
            let ty = base.ty();
            let mut pop = || stack.pop().expect("a step follows its operands");
            self.builder.at(span);
            let value = match step {
                Step::Number(value) => value,
                Step::Element(view) => self.load_element(view, ty, &shape.extents, &indices),
                Step::Unary(op) => self.builder.unary(op, ty, pop()),
                Step::Binary(op) => {
                    let (rhs, lhs) = (pop(), pop());
                    self.builder.binary(op, lhs, rhs)
                }
                Step::Product { lhs, rhs, depth } => {
                    self.sum_of_products([lhs, rhs], depth, &shape.with_base(base), &indices, span)
                }
            };
            stack.push(value);
        }
        self.builder.at(span);
        let address = self.element(target, &shape.extents, &indices);
        self.builder.store(stack[0], address);
        for counted in loops.into_iter().rev() {
            self.close_loop(&counted, span);
        }
    }

    /// One element of a product of this shape.
    fn sum_of_products(
        &mut self,
        [lhs, rhs]: [View; 2],
        depth: u32,
        shape: &Shape,
        indices: &[Value],
        span: Span,
    ) -> Value {
        let (ty, (multiply, add)) = (shape.base.ty(), shape.base.multiply_and_add());
        let (before, zero) = (
            self.builder.block(),
            self.builder.constant(Constant::zero(ty)),
        );
        let counted = self.open_loop(depth, span);
        let function = self.builder.function_mut();
        let (phi, sum) = function.add_phi(counted.header, ty, span);
        function.set_phi_input(phi, before, zero);
        function.name_value(sum, "sum");

        let left = self.load_element(
            lhs,
            ty,
            &[shape.extents[0], depth],
            &[indices[0], counted.index],
        );
        let right = self.load_element(
            rhs,
            ty,
            &[depth, shape.extents[1]],
            &[counted.index, indices[1]],
        );
        let term = self.builder.binary(multiply, left, right);
        let (latch, next) = (self.builder.block(), self.builder.binary(add, sum, term));
        self.close_loop(&counted, span);
        self.builder.function_mut().set_phi_input(phi, latch, next);
        sum
    }

    fn load_element(&mut self, view: View, ty: Type, extents: &[u32], indices: &[Value]) -> Value {
        let address = self.element(view, extents, indices);
        self.builder.load(ty, address)
    }

    fn element(&mut self, view: View, extents: &[u32], indices: &[Value]) -> Value {
        let mut stride = extents.iter().product::<u32>() * ELEMENT_BYTES;
        let subscripts = extents.iter().zip(indices);
        subscripts.fold(view.address, |address, (&extent, &index)| {
            stride /= extent;
            self.builder.elem(address, index, stride, Some(extent))
        })
    }

    /// Starts `while (index < count)`, and goes on in its body.
    fn open_loop(&mut self, count: u32, span: Span) -> Counted {
        let [header, body, end] =
            ["tensor.cond", "tensor.body", "tensor.end"].map(|name| self.add_block(name));
        let (before, zero) = (self.builder.block(), self.builder.constant(0));
        self.jump(header, span);
        self.enter(header);
        let index = self.builder.phi(Type::I32, &[(before, zero)]);
        self.builder.function_mut().name_value(index, "index");
        let goes_on = self
            .builder
            .compare_with(Predicate::Slt, index, count.into());
        self.builder.branch(goes_on, body, end);
        self.enter(body);
        Counted { index, header, end }
    }

    fn close_loop(&mut self, counted: &Counted, span: Span) {
        let latch = self.builder.block();
        let next = self.builder.binary_with(BinaryOp::Add, counted.index, 1);
        self.jump(counted.header, span);
        let function = self.builder.function_mut();
        let phi = function
            .def_inst(counted.index)
            .expect("the index is a phi");
        function.set_phi_input(phi, latch, next);
        self.enter(counted.end);
    }
}
