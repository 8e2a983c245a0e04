//! Random straight-line code: every operator at every type, in the shapes that selection looks for.

use fastrand::Rng;
use sysyc_middle::ir::{
    BinaryOp, Builder, Constant, FuncId, GlobalId, Intrinsic, Predicate, Signature, Type, UnaryOp,
    Value,
};

/// The types of values, the commoner ones more than once.
pub(super) const TYPES: [Type; 12] = {
    use Type::*;
    [I1, I32, I32, I32, I32, I64, I64, F32, F64, I8, I16, Ptr]
};
/// The least size of an object. A pointer in a pool has at least half of that after it.
pub(super) const OBJECT_WORDS: u32 = 128;
const REACH: u32 = OBJECT_WORDS / 2;

/// The parts of the module that code can refer to.
pub(super) struct Shared {
    pub(super) checksum: GlobalId,
    pub(super) fuel: GlobalId,
    pub(super) small: GlobalId,
    pub(super) large: GlobalId,
    pub(super) floats: GlobalId,
    pub(super) pair: GlobalId,
    pub(super) putchar: FuncId,
    pub(super) callees: Vec<Callee>,
    pub(super) intrinsics: Vec<(Intrinsic, Signature, FuncId)>,
}

pub(super) struct Callee {
    pub(super) id: FuncId,
    pub(super) signature: Signature,
    /// The intrinsic that calls it by its address, if that may be taken.
    pub(super) indirectly: Option<FuncId>,
}

/// How many further arguments a variadic function is passed, all of 64 bits.
pub(super) const FURTHER_ARGUMENTS: i64 = 9;

/// Writes code at one place, from the values in `pool`, to which it adds its results.
pub(super) struct Code<'a> {
    pub(super) builder: Builder<'a>,
    pub(super) pool: Vec<Value>,
    pub(super) random: &'a mut Rng,
    pub(super) shared: &'a Shared,
}

impl<'a> Code<'a> {
    pub(super) fn new(
        builder: Builder<'a>,
        random: &'a mut Rng,
        shared: &'a Shared,
        pool: Vec<Value>,
    ) -> Code<'a> {
        Code {
            builder,
            pool,
            random,
            shared,
        }
    }

    /// Perhaps adds a local array, which may make the frame too large for short offsets.
    pub(super) fn allocate(&mut self) {
        for _ in 0..self.random.usize(..5).saturating_sub(2) {
            let count = OBJECT_WORDS + [0, 1, 900][self.random.usize(..3)];
            let array = self.builder.alloca(Type::I32, count);
            self.builder.clear(array, 4 * count);
            self.pool.push(array);
        }
    }

    pub(super) fn fill(&mut self) {
        for _ in 0..[0, 3, 10, 40][self.random.usize(..4)] {
            let ty = TYPES[self.random.usize(..TYPES.len())];
            match self.random.u8(..40) {
                0 if !self.shared.callees.is_empty() => {
                    let callee = self.random.usize(..self.shared.callees.len());
                    self.call(callee);
                }
                1 => self.print_checksum(),
                2..8 => self.access_memory(),
                8..15 => self.observe(),
                15..17 => self.use_intrinsic(),
                _ => {
                    let value = self.compute(ty, 2);
                    self.pool.push(value);
                }
            }
        }
    }

    /// A constant or a value of the pool, most often a recent one.
    pub(super) fn pick(&mut self, ty: Type) -> Value {
        let function = self.builder.function();
        let fitting: Vec<Value> = (self.pool.iter().copied())
            .filter(|&it| function.type_of(it) == ty)
            .collect();
        let choices = fitting
            .len()
            .min([0, 2, 6, usize::MAX][self.random.usize(..4)]);
        match choices {
            0 => self.constant(ty),
            _ => fitting[fitting.len() - 1 - self.random.usize(..choices)],
        }
    }

    fn constant(&mut self, ty: Type) -> Value {
        let number = match self.random.u8(..4) {
            0 | 1 => self.random.i64(-1..3),
            2 => {
                let power = 1i64 << [2, 5, 11, 12, 31, 32, 63][self.random.usize(..7)];
                power
                    .wrapping_mul(self.random.i64(-1..2) | 1)
                    .wrapping_add(self.random.i64(-1..2))
            }
            _ => self.random.i64(..) >> self.random.u32(..64),
        };
        match ty {
            Type::Ptr => {
                let global = if self.random.bool() {
                    self.shared.small
                } else {
                    self.shared.large
                };
                self.builder.global_address(global)
            }
            Type::F32 | Type::F64 => self
                .builder
                .constant(Constant::float(ty, number as f64 / 4.0)),
            _ => self.builder.constant(Constant::new(ty, number)),
        }
    }

    /// An expression at most `depth` deep, whose inner values have no other use.
    fn compute(&mut self, ty: Type, depth: u32) -> Value {
        if depth == 0 || self.random.u8(..5) == 0 {
            return self.pick(ty);
        }
        match self.random.u8(..8) {
            0 | 1 => self.select(ty),
            _ if ty == Type::Ptr => {
                let (base, index) = (self.constant(ty), self.index());
                self.builder.elem(base, index, 4, None)
            }
            2..6 if ty == Type::I1 => self.condition(),
            _ if ty.is_narrow() => self.conversion(ty, depth),
            2 | 3 => self.conversion(ty, depth),
            _ => {
                let (op, lhs, rhs) = (
                    self.operator(ty),
                    self.compute(ty, depth - 1),
                    self.pick(ty),
                );
                self.builder.binary(op, lhs, rhs)
            }
        }
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Value {
        let conversions = UnaryOp::ALL
            .iter()
            .flat_map(|&op| TYPES.map(|from| (op, from)));
        // The interpreter and the machine put objects at different addresses.
        let fitting: Vec<_> = conversions
            .filter(|&(op, from)| op.accepts(from, ty) && op != UnaryOp::PtrToInt)
            .collect();
        let (op, from) = fitting[self.random.usize(..fitting.len())];
        let operand = self.compute(from, depth);
        self.builder.unary(op, ty, operand)
    }

    fn operator(&mut self, ty: Type) -> BinaryOp {
        let fitting: Vec<_> = BinaryOp::ALL.iter().filter(|op| op.accepts(ty)).collect();
        *fitting[self.random.usize(..fitting.len())]
    }

    pub(super) fn condition(&mut self) -> Value {
        // Narrow integers cannot be compared, and where objects lie differs on the machine.
        let ty = TYPES[self.random.usize(..TYPES.len() - 3)];
        let (lhs, rhs) = (self.pick(ty), self.pick(ty));
        if ty == Type::I1 && self.random.bool() {
            let op = self.operator(ty);
            return self.builder.binary(op, lhs, rhs);
        }
        self.comparison(lhs, rhs)
    }

    fn comparison(&mut self, lhs: Value, rhs: Value) -> Value {
        let ty = self.builder.function().type_of(lhs);
        let fitting: Vec<_> = Predicate::ALL.iter().filter(|it| it.accepts(ty)).collect();
        self.builder
            .compare(*fitting[self.random.usize(..fitting.len())], lhs, rhs)
    }

    fn select(&mut self, ty: Type) -> Value {
        let (first, mut second) = (self.pick(ty), self.pick(ty));
        let is_number = matches!(ty, Type::I32 | Type::I64);
        let condition = match self.random.u8(..5) {
            0 if is_number => self.comparison(first, second),
            1 if is_number => {
                let zero = self.builder.constant(Constant::zero(ty));
                second = self.builder.binary(BinaryOp::Sub, zero, first);
                let bound = self
                    .builder
                    .constant(Constant::new(ty, self.random.i64(-1..2)));
                self.comparison(first, bound)
            }
            0 | 1 if ty.is_float() => {
                second = self.builder.unary(UnaryOp::FNeg, ty, first);
                let zero = self.builder.constant(Constant::zero(ty));
                self.comparison(first, zero)
            }
            2 | 3 if ty != Type::Ptr && !ty.is_narrow() => {
                let op = self.operator(ty);
                second = self.builder.binary(op, first, second);
                self.condition()
            }
            _ => self.pick(Type::I1),
        };
        let (if_true, if_false) = if self.random.bool() {
            (first, second)
        } else {
            (second, first)
        };
        self.builder.select(condition, if_true, if_false)
    }

    /// A subscript below [`REACH`].
    fn index(&mut self) -> Value {
        let number = self.pick(Type::I32);
        self.builder
            .binary_with(BinaryOp::And, number, (REACH - 1).into())
    }

    fn access_memory(&mut self) {
        let (ty, base, words) = match self.random.u8(..6) {
            0 => (
                Type::F32,
                self.builder.global_address(self.shared.floats),
                16,
            ),
            1 => {
                let (large, index) = (self.builder.global_address(self.shared.large), self.index());
                (Type::I32, self.builder.elem(large, index, 12, None), 3000)
            }
            2 => {
                let ty = [Type::I8, Type::I16, Type::I64, Type::F64][self.random.usize(..4)];
                (ty, self.pick(Type::Ptr), REACH - 1)
            }
            _ => (Type::I32, self.pick(Type::Ptr), REACH),
        };
        let choices = if self.random.bool() { 2 } else { words };
        let word = self.random.u32(..choices);
        let offset = self.builder.constant(4 * i64::from(word));
        let address = self.builder.ptr_add(base, offset);
        match self.random.u8(..8) {
            0 => {
                let length = self.random.u32(1..=(words - word).min(200));
                self.builder.clear(address, 4 * length);
            }
            1..4 => {
                let value = self.compute(ty, 2);
                self.builder.store(value, address);
            }
            _ => self.pool.push(self.builder.load(ty, address)),
        }
    }

    pub(super) fn call(&mut self, callee: usize) {
        let Callee {
            id,
            signature,
            indirectly,
        } = &self.shared.callees[callee];
        let mut arguments: Vec<Value> = signature.params.iter().map(|&ty| self.pick(ty)).collect();
        if signature.result_pair.is_some() {
            // Only the two pieces are written, so nothing else may be read there.
            arguments[0] = self.builder.global_address(self.shared.pair);
        }
        let through = indirectly.filter(|_| self.random.bool());
        arguments.extend(through.map(|_| self.builder.function_mut().function_address(*id)));
        for _ in (0..FURTHER_ARGUMENTS).filter(|_| signature.variadic) {
            let ty = [Type::I64, Type::F32, Type::F64][self.random.usize(..3)];
            arguments.push(self.pick(ty));
        }
        let result = self
            .builder
            .call(through.unwrap_or(*id), signature.result, &arguments);
        self.pool.extend(result);
        for (ty, offset) in signature.result_pair.into_iter().flatten() {
            let address = self.past(arguments[0], offset.into());
            self.pool.push(self.builder.load(ty, address));
        }
    }

    pub(super) fn past(&mut self, address: Value, bytes: i64) -> Value {
        let bytes = self.builder.constant(bytes);
        self.builder.ptr_add(address, bytes)
    }

    /// What to return: often the result of a call just before, so that it can become a jump.
    pub(super) fn result(&mut self, ty: Option<Type>) -> Option<Value> {
        let callee = self
            .shared
            .callees
            .iter()
            .position(|it| it.signature.result == ty && it.signature.result_pair.is_none());
        match callee.filter(|_| self.random.bool()) {
            Some(callee) => {
                self.call(callee);
                ty.and(self.pool.last().copied())
            }
            None => ty.map(|ty| self.compute(ty, 1)),
        }
    }

    /// Mixes the latest value, and one more, into the checksum.
    pub(super) fn observe(&mut self) {
        let ty = TYPES[self.random.usize(..TYPES.len())];
        let place = self.builder.global_address(self.shared.checksum);
        let mut sum = self.builder.load(Type::I64, place);
        for value in self.pool.last().copied().into_iter().chain([self.pick(ty)]) {
            let number = match self.builder.function().type_of(value) {
                Type::Ptr => self.builder.load(Type::I32, value),
                Type::F32 => {
                    // Through memory, so that the signs of zero and of NaN count.
                    let cell = self.builder.global_address(self.shared.floats);
                    self.builder.store(value, cell);
                    self.builder.load(Type::I32, cell)
                }
                Type::F64 => self.builder.unary(UnaryOp::FloatBits, Type::I64, value),
                _ => value,
            };
            let wide = match self.builder.function().type_of(number) {
                Type::I64 => number,
                _ => self.builder.unary(UnaryOp::SExt, Type::I64, number),
            };
            let scaled = self.builder.binary_with(BinaryOp::Mul, sum, 1_000_003);
            sum = self.builder.binary(BinaryOp::Add, scaled, wide);
        }
        self.builder.store(sum, place);
    }

    /// Prints a letter that depends on every bit of the checksum.
    pub(super) fn print_checksum(&mut self) {
        let place = self.builder.global_address(self.shared.checksum);
        let sum = self.builder.load(Type::I64, place);
        let residue = self.builder.binary_with(BinaryOp::URem, sum, 23);
        let narrow = self.builder.unary(UnaryOp::Trunc, Type::I32, residue);
        let letter = self.builder.binary_with(BinaryOp::Add, narrow, b'a'.into());
        self.builder
            .call(self.shared.putchar, Some(Type::I32), &[letter]);
    }
}
