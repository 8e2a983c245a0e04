//! Evaluates the tensor expression that initialises a global or a `const`, with the IR's evaluator.

use sysyc_middle::ir::{Constant, eval};

use super::Checker;
use super::declaration::not_constant;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::{MAX_CONSTANT_OPERATIONS, with_stack};
use crate::typed::*;

impl Checker<'_, '_> {
    /// The elements of a tensor, which is `what` and so must be constant.
    pub(super) fn constant_tensor(
        &mut self,
        tensor: ExprId,
        what: &str,
    ) -> Option<Elements<Constant>> {
        // A fill with zero costs nothing at any size, like `= {}`.
        if let (_, TensorOp::Broadcast(number)) = *self.program.tensor(tensor)?
            && self.as_constant(number).is_some_and(Constant::is_zero)
        {
            return Some(Vec::new());
        }
        match self.all_elements(tensor, what) {
            Ok(values) => Some((0..).zip(values).filter(|(_, it)| !it.is_zero()).collect()),
            Err(error) => self.fail(error),
        }
    }

    fn all_elements(&mut self, tensor: ExprId, what: &str) -> Result<Vec<Constant>, Diagnostic> {
        let span = self.program.exprs[tensor].span;
        let (shape, op) = self
            .program
            .tensor(tensor)
            .expect("the operands of a tensor are tensors")
            .clone();
        let (ty, count) = (shape.base.ty(), shape.count() as usize);
        let depth = match op {
            TensorOp::Product(lhs, _) => self.program.tensor(lhs).map_or(1, |it| it.0.extents[1]),
            _ => 1,
        };
        let operations = self.constant_operations + shape.count() * u64::from(depth);
        if operations > MAX_CONSTANT_OPERATIONS {
            let message = format!(
                "this passes the limit on constant tensor expressions, {MAX_CONSTANT_OPERATIONS} operations in all"
            );
            return Err(Diagnostic::new(Code::Limit, message)
                .label(span, "too much work")
                .help("assign it in a function"));
        }
        self.constant_operations = operations;

        with_stack(|| match op {
            TensorOp::Result(_) => Err(not_constant(what, span)),
            TensorOp::Broadcast(number) => match self.as_constant(number) {
                Some(value) => Ok(vec![value; count]),
                None => Err(not_constant(what, span)),
            },
            TensorOp::View(place) => {
                let (elements, start) = self
                    .constant_part(&place)
                    .ok_or_else(|| not_constant(what, span))?;
                let mut values = vec![Constant::zero(ty); count];
                let first = elements.partition_point(|&(index, _)| index < start);
                let within = elements[first..]
                    .iter()
                    .map(|&(index, value)| ((index - start) as usize, value));
                for (index, value) in within.take_while(|&(index, _)| index < count) {
                    values[index] = value;
                }
                Ok(values)
            }
            TensorOp::Unary(op, operand) => {
                let values = self.all_elements(operand, what)?.into_iter();
                Ok(values.map(|value| eval::unary(op, ty, value)).collect())
            }
            TensorOp::Binary(op, lhs, rhs) => {
                let pairs = self
                    .all_elements(lhs, what)?
                    .into_iter()
                    .zip(self.all_elements(rhs, what)?);
                Ok(pairs.map(|(lhs, rhs)| eval::binary(op, lhs, rhs)).collect())
            }
            TensorOp::Product(lhs, rhs) => {
                let (lhs, rhs) = (self.all_elements(lhs, what)?, self.all_elements(rhs, what)?);
                Ok(product(&shape, depth as usize, &lhs, &rhs))
            }
        })
    }
}

fn product(shape: &Shape, depth: usize, lhs: &[Constant], rhs: &[Constant]) -> Vec<Constant> {
    let (multiply, add) = shape.base.multiply_and_add();
    let columns = shape.extents[1] as usize;
    let element = |row: &[Constant], column: usize| {
        let pairs = row.iter().zip(rhs[column..].iter().step_by(columns));
        pairs.fold(Constant::zero(shape.base.ty()), |sum, (&left, &right)| {
            eval::binary(add, sum, eval::binary(multiply, left, right))
        })
    };
    let rows = lhs.chunks(depth);
    rows.flat_map(|row| (0..columns).map(move |column| element(row, column)))
        .collect()
}
