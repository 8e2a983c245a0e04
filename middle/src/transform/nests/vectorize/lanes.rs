//! Emits operations on the lanes of one length, in their cheapest forms. An operand may be a number,
//! and arithmetic on full-width numbers alone stays one.

use crate::ir::{
    BinaryOp, Builder, Constant, InstData, Predicate, Reduction, Type, UnaryOp, Value, ValueList,
    VectorOp,
};

pub(super) struct Lanes<'f> {
    pub(super) builder: Builder<'f>,
    pub(super) length: Value,
}

impl Lanes<'_> {
    pub(super) fn operation(&mut self, op: VectorOp, result: Type, operands: &[Value]) -> Value {
        let operands = [self.length].iter().chain(operands).copied().collect();
        let result = Some(result);
        self.builder.value(InstData::Vector {
            op,
            result,
            operands,
        })
    }

    pub(super) fn store(&mut self, operands: &[Value]) {
        let operands = [self.length].iter().chain(operands).copied().collect();
        let (op, result) = (VectorOp::Store, None);
        self.builder.inst(InstData::Vector {
            op,
            result,
            operands,
        });
    }

    pub(super) fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.builder.constant(Constant::new(ty.lane(), number))
    }

    /// `value` as a vector.
    pub(super) fn spread(&mut self, value: Value) -> Value {
        match self.is_vector(value) {
            true => value,
            false => self.operation(VectorOp::Splat, self.vector_type(value), &[value]),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, mut lhs: Value, mut rhs: Value) -> Value {
        let lane = self.type_of(lhs).lane();
        let are_numbers = !self.is_vector(lhs) && !self.is_vector(rhs);
        match (
            op,
            [lhs, rhs].map(|it| self.builder.function().as_integer(it)),
        ) {
            (BinaryOp::Add, [Some(0), _]) => return rhs,
            (BinaryOp::Add, [_, Some(0)])
            | (BinaryOp::Mul, [_, Some(1)])
            | (BinaryOp::And, [_, Some(-1)]) => return lhs,
            (BinaryOp::Mul, [_, Some(factor @ 2..)])
                if factor.count_ones() == 1 && !lane.is_narrow() =>
            {
                return self.binary_with(BinaryOp::Shl, lhs, factor.ilog2() as i32);
            }
            _ if lane == Type::I1 => (lhs, rhs) = (self.as_mask(lhs), self.as_mask(rhs)),
            _ if are_numbers && op.accepts(lane) => return self.builder.binary(op, lhs, rhs),
            _ => {}
        }
        self.operation(VectorOp::Binary(op), self.vector_type(lhs), &[lhs, rhs])
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, lhs: Value, rhs: i32) -> Value {
        let rhs = self.integer(self.type_of(lhs), rhs.into());
        self.binary(op, lhs, rhs)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, to: Type, operand: Value) -> Value {
        if self.type_of(operand).lane() == Type::I1 {
            let set = if op == UnaryOp::ZExt { 1 } else { -1 };
            let [set, clear] = [set, 0].map(|it| self.integer(to, it));
            return self.select(operand, set, clear);
        }
        match op {
            UnaryOp::Trunc => self.truncated(operand, to, 0),
            _ => self.converted(op, to, operand),
        }
    }

    fn converted(&mut self, op: UnaryOp, to: Type, operand: Value) -> Value {
        match to.vector().filter(|_| self.is_vector(operand)) {
            Some(vector) => self.operation(VectorOp::Unary(op), vector, &[operand]),
            None => self.builder.unary(op, to, operand),
        }
    }

    /// The low bits of `value`. Narrow lanes take fewer registers and less time, so what has only
    /// `users` so far is done again in those.
    fn truncated(&mut self, value: Value, to: Type, users: usize) -> Value {
        let function = self.builder.function();
        if let Some(number) = function.as_integer(value) {
            return self.integer(to, number);
        }
        let is_private = function.uses(value).len() <= users;
        match self.definition(value).as_ref().map(|it| (it.0, &it.1[..])) {
            Some((VectorOp::Unary(op @ (UnaryOp::ZExt | UnaryOp::SExt)), &[source])) => {
                match self.type_of(source).bits().cmp(&to.bits()) {
                    std::cmp::Ordering::Less => self.converted(op, to, source),
                    std::cmp::Ordering::Equal => source,
                    std::cmp::Ordering::Greater => self.truncated(source, to, 1),
                }
            }
            Some((VectorOp::Binary(op), &[a, b])) if is_private && op.keeps_low_bits() => {
                let [a, b] = [a, b].map(|it| self.truncated(it, to, 1));
                self.binary(op, a, b)
            }
            Some((VectorOp::Select, &[mask, a, b])) if is_private => {
                let [a, b] = [a, b].map(|it| self.truncated(it, to, 1));
                self.select(mask, a, b)
            }
            _ => self.converted(UnaryOp::Trunc, to, value),
        }
    }

    pub(super) fn compare(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Value {
        let (predicate, operands) =
            (self.narrow_comparison(predicate, lhs, rhs)).unwrap_or((predicate, [lhs, rhs]));
        self.operation(VectorOp::Compare(predicate), Type::VI1, &operands)
    }

    /// The same comparison, of what both sides were extended from.
    fn narrow_comparison(
        &mut self,
        predicate: Predicate,
        lhs: Value,
        rhs: Value,
    ) -> Option<(Predicate, [Value; 2])> {
        let (op, a) = self.extended_from(lhs)?;
        let ty = self.type_of(a).lane();
        let b = match self.builder.function().as_integer(rhs) {
            Some(number) => {
                let narrow = Constant::new(ty, number);
                let widened = if op == UnaryOp::SExt {
                    narrow.signed()
                } else {
                    narrow.unsigned() as i64
                };
                (widened == number).then(|| self.builder.constant(narrow))?
            }
            None => {
                (self
                    .extended_from(rhs)
                    .filter(|it| it.0 == op && self.type_of(it.1).lane() == ty))?
                .1
            }
        };
        // Extension by the sign keeps both orders. That by zeros makes both the unsigned one.
        let predicate = match (op, predicate) {
            (UnaryOp::ZExt, Predicate::Slt) => Predicate::Ult,
            (UnaryOp::ZExt, Predicate::Sle) => Predicate::Ule,
            (UnaryOp::ZExt, Predicate::Sgt) => Predicate::Ugt,
            (UnaryOp::ZExt, Predicate::Sge) => Predicate::Uge,
            _ => predicate,
        };
        Some((predicate, [a, b]))
    }

    fn extended_from(&self, value: Value) -> Option<(UnaryOp, Value)> {
        match self.definition(value)? {
            (VectorOp::Unary(op @ (UnaryOp::ZExt | UnaryOp::SExt)), source) => {
                Some((op, source[0]))
            }
            _ => None,
        }
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let (mask, ty) = (self.as_mask(condition), self.vector_type(if_true));
        match self.definition(mask) {
            _ if if_true == if_false => if_true,
            Some((VectorOp::Not, operands)) => self.select(operands[0], if_false, if_true),
            Some((VectorOp::Compare(predicate), sides))
                if let Some(extreme) =
                    chosen_extreme(predicate, [sides[0], sides[1]], [if_true, if_false])
                    && !extreme.is_float() =>
            {
                self.operation(VectorOp::Lanewise(extreme), ty, &[if_true, if_false])
            }
            _ => self.operation(VectorOp::Select, ty, &[mask, if_true, if_false]),
        }
    }

    pub(super) fn as_mask(&mut self, truth: Value) -> Value {
        if self.is_vector(truth) {
            return truth;
        }
        let number = self.builder.unary(UnaryOp::ZExt, Type::I32, truth);
        let zero = self.builder.constant(0);
        self.operation(VectorOp::Compare(Predicate::Ne), Type::VI1, &[number, zero])
    }

    /// The number in one lane.
    pub(super) fn lane_at(&mut self, vector: Value, position: Value) -> Value {
        let ty = self.type_of(vector);
        let moved = self.operation(VectorOp::Slide, ty, &[vector, position]);
        self.operation(VectorOp::First, ty.lane(), &[moved])
    }

    /// The operation that gives `value`, and its operands after the length.
    fn definition(&self, value: Value) -> Option<(VectorOp, ValueList)> {
        match self.builder.function().def_data(value)? {
            InstData::Vector { op, operands, .. } => {
                Some((*op, operands[1..].iter().copied().collect()))
            }
            _ => None,
        }
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.function().type_of(value)
    }

    pub(super) fn is_vector(&self, value: Value) -> bool {
        self.type_of(value).is_vector()
    }

    pub(super) fn vector_type(&self, value: Value) -> Type {
        (self.type_of(value).vector()).expect("the shape has only values that lanes can hold")
    }
}

/// Which extreme of `sides` it is to take the first of `chosen` where they satisfy `predicate`, and else the second.
pub(super) fn chosen_extreme(
    predicate: Predicate,
    sides: [Value; 2],
    chosen: [Value; 2],
) -> Option<Reduction> {
    let predicate = match chosen {
        _ if chosen == sides => predicate,
        [a, b] if [b, a] == sides => predicate.swapped(),
        _ => return None,
    };
    match predicate {
        Predicate::Slt | Predicate::Sle => Some(Reduction::Min),
        Predicate::Sgt | Predicate::Sge => Some(Reduction::Max),
        Predicate::Ult | Predicate::Ule => Some(Reduction::UnsignedMin),
        Predicate::Ugt | Predicate::Uge => Some(Reduction::UnsignedMax),
        Predicate::FLt => Some(Reduction::FloatMin),
        Predicate::FGt => Some(Reduction::FloatMax),
        _ => None,
    }
}
