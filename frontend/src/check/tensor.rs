//! Tensor expressions: their shapes, and the broadcasts and conversions that make them agree.

use sysyc_middle::ir::{BinaryOp as Op, Span, Type, UnaryOp};

use super::Checker;
use super::declaration::too_large;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_OBJECT_BYTES;
use crate::syntax::ast::{self, BinaryOp, Name, Scalar};
use crate::typed::*;

impl Checker<'_, '_> {
    /// Checks an expression that must be a number, a test or a tensor.
    pub(super) fn operand(&mut self, expr: ast::ExprId, code: Code) -> Option<ExprId> {
        let value = self.expr(expr, code)?;
        self.require_operand(value, code)
    }

    /// The address of a tensor stands for its elements here.
    pub(super) fn require_operand(&mut self, value: ExprId, code: Code) -> Option<ExprId> {
        let Expr { ref kind, span, .. } = self.program.exprs[value];
        match kind {
            ExprKind::Tensor(_) => Some(value),
            ExprKind::Address(place) if self.program.variables[place.variable].is_tensor => {
                let place = place.clone();
                let shape = self.shape_of(&place, span)?;
                Some(self.add_tensor(shape, TensorOp::View(place), span))
            }
            _ => self.require_number(value, code),
        }
    }

    /// Makes an operand a test.
    pub(super) fn test(&mut self, operand: ExprId) -> Option<ExprId> {
        let Some(shape) = self.shape(operand) else {
            return Some(self.convert(operand, Type::I1));
        };
        self.fail(
            Diagnostic::new(Code::Operand, "a tensor cannot be used as a condition")
                .label(self.program.exprs[operand].span, format!("this is {shape}"))
                .help("test its elements one by one, in a loop"),
        )
    }

    /// The shape of a tensor, or of a view of one, that is used whole.
    pub(super) fn shape_of(&mut self, place: &Place, span: Span) -> Option<Shape> {
        if self.is_open(place) {
            self.function.gaps.first_extent = true;
            return None;
        }
        let Variable { name, base, .. } = self.program.variables[place.variable];
        let Some(first) = self.first_extent(place) else {
            return self.fail(
                Diagnostic::new(
                    Code::UnknownShape,
                    format!("the first extent of `{name}` is unknown"),
                )
                .label(span, format!("this is {}", self.describe_place(place)))
                .help("its argument is an array parameter: declare that as a `tensor` too"),
            );
        };
        let inner = self.dimensions_of(place)[1..]
            .iter()
            .flat_map(|it| it.extent);
        let extents = [first].into_iter().chain(inner).collect();
        Some(Shape { base, extents })
    }

    pub(super) fn add_tensor(&mut self, shape: Shape, op: TensorOp, span: Span) -> ExprId {
        self.add(ExprKind::Tensor(Box::new((shape, op))), Type::Ptr, span)
    }

    pub(super) fn negated_tensor(&mut self, tensor: ExprId, span: Span) -> ExprId {
        let shape = self.shape(tensor).expect("the operand is a tensor");
        let op = match shape.base {
            Scalar::Float => TensorOp::Unary(UnaryOp::FNeg, tensor),
            Scalar::Int => {
                let zero = self.add_constant(0, span);
                TensorOp::Binary(Op::Sub, self.conform(zero, &shape), tensor)
            }
        };
        self.add_tensor(shape, op, span)
    }

    /// An operation that has a tensor on either side, or that needs one.
    pub(super) fn tensor_binary(
        &mut self,
        operation: ast::Binary,
        lhs: ExprId,
        rhs: ExprId,
    ) -> Option<ExprId> {
        let span = self.ast.exprs[operation.lhs]
            .span
            .to(self.ast.exprs[operation.rhs].span);
        let is_float = self.is_float(lhs) || self.is_float(rhs);
        let base = if is_float { Scalar::Float } else { Scalar::Int };
        let symbol = operation.op.symbol();
        let error = match (operation.op, self.shape(lhs), self.shape(rhs)) {
            (BinaryOp::Logical(_), ..) => return self.test(lhs).and_then(|_| self.test(rhs)),
            (BinaryOp::Comparison(_), ..) => {
                Diagnostic::new(Code::Operand, "tensors cannot be compared")
                    .help("compare their elements one by one, in a loop")
            }
            (BinaryOp::Arithmetic(_), Some(left), Some(right)) if left.extents != right.extents => {
                Diagnostic::new(
                    Code::Shape,
                    format!("`{symbol}` needs equal shapes, but has {left} and {right}"),
                )
            }
            (BinaryOp::Arithmetic(op), left, right) => {
                let op = self.operator(op, operation, [lhs, rhs])?;
                let shape = left.or(right)?.with_base(base);
                let (lhs, rhs) = (self.conform(lhs, &shape), self.conform(rhs, &shape));
                return Some(self.add_tensor(shape, TensorOp::Binary(op, lhs, rhs), span));
            }
            (BinaryOp::Product, Some(left), Some(right))
                if let (&[rows, inner], &[depth, columns]) = (&*left.extents, &*right.extents) =>
            {
                let shape = Shape {
                    base,
                    extents: [rows, columns].into(),
                };
                if inner != depth {
                    Diagnostic::new(Code::Shape, format!("`@` cannot multiply {left} by {right}"))
                        .help(format!("the left side's number of columns, {inner}, must be the right side's number of rows, {depth}"))
                } else if shape.bytes() > MAX_OBJECT_BYTES {
                    return self.fail(too_large(&shape.to_string(), span));
                } else {
                    let lhs = self.conform(lhs, &left.with_base(base));
                    let rhs = self.conform(rhs, &right.with_base(base));
                    return Some(self.add_tensor(shape, TensorOp::Product(lhs, rhs), span));
                }
            }
            (BinaryOp::Product, ..) => {
                Diagnostic::new(Code::Product, "`@` needs two tensors of two dimensions").help(
                    "it multiplies M×K by K×N; a vector is 1×K or K×1, and `*` scales by a number",
                )
            }
        };
        let sides = [(operation.lhs, lhs), (operation.rhs, rhs)];
        let error = sides.into_iter().fold(error, |error, (syntax, value)| {
            let found = self
                .shape(value)
                .map_or("a number".to_owned(), |it| it.to_string());
            error.label(self.ast.exprs[syntax].span, format!("this is {found}"))
        });
        self.fail(error)
    }

    /// The value that a target of this shape gets from a checked expression.
    pub(super) fn assigned_tensor(
        &mut self,
        shape: &Shape,
        target: Span,
        value: ExprId,
    ) -> Option<ExprId> {
        let value = self.require_operand(value, Code::ValueType)?;
        match self.shape(value) {
            Some(found) if found.extents != shape.extents => self.fail(
                Diagnostic::new(Code::Shape, format!("cannot assign {found} to {shape}"))
                    .label(self.program.exprs[value].span, format!("this is {found}"))
                    .label(target, format!("this is {shape}")),
            ),
            _ => Some(self.conform(value, shape)),
        }
    }

    pub(super) fn tensor_initialiser(
        &mut self,
        name: Name,
        base: Scalar,
        dimensions: &[Dimension],
        value: ast::ExprId,
    ) -> Option<ExprId> {
        let value = self.expr(value, Code::ValueType)?;
        let extents = dimensions.iter().flat_map(|it| it.extent).collect();
        self.assigned_tensor(&Shape { base, extents }, name.span, value)
    }

    /// Checks the value of a `return`. The first gives the function its shape.
    pub(super) fn returned_tensor(&mut self, expr: ast::ExprId, base: Scalar) -> Option<ExprId> {
        let (value, span) = (self.operand(expr, Code::Return)?, self.ast.exprs[expr].span);
        let found = self.shape(value);
        let Function {
            name,
            span: defined,
            result,
            ..
        } = &mut self.program.functions[self.function.id?];
        let error = match (found, &*result) {
            (None, _) => Diagnostic::new(Code::Return, format!("`{name}` must return a tensor"))
                .label(span, "this is a number, which has no shape")
                .label(*defined, format!("returns `tensor {base}`")),
            (Some(found), Returns::Tensor(_, Some((shape, first))))
                if found.extents != shape.extents =>
            {
                Diagnostic::new(
                    Code::Shape,
                    format!("`{name}` returns both {shape} and {found}"),
                )
                .label(span, format!("this is {found}"))
                .label(*first, format!("this gives {shape}"))
            }
            (Some(found), _) => {
                let shape = found.with_base(base);
                if let Returns::Tensor(_, known @ None) = result {
                    *known = Some((shape.clone(), span));
                }
                return Some(self.conform(value, &shape));
            }
        };
        self.fail(error)
    }

    fn shape(&self, expr: ExprId) -> Option<Shape> {
        self.program.tensor(expr).map(|(shape, _)| shape.clone())
    }

    /// Broadcasts a number to `shape`, or converts a tensor that has its extents.
    fn conform(&mut self, value: ExprId, shape: &Shape) -> ExprId {
        let op = match (self.shape(value).map(|it| it.base), shape.base) {
            (None, base) => TensorOp::Broadcast(self.convert(value, base.ty())),
            (Some(Scalar::Int), Scalar::Float) => TensorOp::Unary(UnaryOp::IntToFloat, value),
            (Some(Scalar::Float), Scalar::Int) => TensorOp::Unary(UnaryOp::FloatToInt, value),
            _ => return value,
        };
        self.add_tensor(shape.clone(), op, self.program.exprs[value].span)
    }
}
