//! Emits the loops that store a [`Formula`] in each element of a tensor.

use sysyc_middle::ir::{BinaryOp, Block, Constant, Predicate, Span, Type, UnaryOp, Value};

use super::Lowerer;
use super::tensor::View;
use crate::syntax::ast::Scalar;
use crate::typed::{ELEMENT_BYTES, Shape};

/// How to compute one element, in postfix order, with the type that each step gives.
type Formula = [(Step, Span, Scalar)];

#[derive(Clone, Copy)]
pub(super) enum Step {
    Element(View),
    Number(Value),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Product { lhs: View, rhs: View, depth: u32 },
}

/// A loop whose body is being built.
struct Counted {
    index: Value,
    header: Block,
    end: Block,
}

impl Lowerer<'_, '_> {
    pub(super) fn nest(&mut self, shape: &Shape, formula: &Formula, target: View, span: Span) {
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
