//! Random uses of the intrinsics that need no other module.

use super::random_code::{Code, FURTHER_ARGUMENTS, OBJECT_WORDS};
use sysyc_middle::ir::{BinaryOp, FuncId, Intrinsic, Module, Signature, Type, Value};

/// Declares each intrinsic at each of its types.
pub(super) fn declare(module: &mut Module) -> Vec<(Intrinsic, Signature, FuncId)> {
    use Type::*;
    let mut signatures = vec![
        Signature::new([], None),
        Signature::new([], Some(Ptr)),
        Signature::new([Ptr], None),
        Signature::new([I64], Some(Ptr)),
        Signature::new([Ptr, Ptr, I64], None),
        Signature::new([Ptr, I32, I64], None),
    ];
    for ty in [I8, I16, I32, I64, F32, F64] {
        signatures.extend([Signature::new([ty, Ptr], None)]);
        signatures.extend(
            (0..3).map(|more| Signature::new([&[Ptr][..], &vec![ty; more]].concat(), Some(ty))),
        );
    }
    let is_excluded = |it| {
        use Intrinsic::*;
        // The second lot has no meaning without a heap or a system. Cool's programs, and those with threads, test them.
        matches!(it, Call | Assembly | Trap | Unreachable)
            || matches!(
                it,
                Allocate | StackPointer | SpillRegisters | SystemCall | ThreadPointer | Part
            )
    };
    let mut found = Vec::new();
    for &intrinsic in Intrinsic::ALL.iter().filter(|&&it| !is_excluded(it)) {
        for signature in signatures.iter().filter(|it| intrinsic.accepts(it)) {
            found.push((
                intrinsic,
                signature.clone(),
                module.intrinsic(intrinsic, signature.clone()),
            ));
        }
    }
    found
}

impl Code<'_> {
    pub(super) fn use_intrinsic(&mut self) {
        let all = &self.shared.intrinsics;
        let (intrinsic, signature, id) = &all[self.random.usize(..all.len())];
        match intrinsic {
            // Random stretches may overlap.
            Intrinsic::VaStart | Intrinsic::CopyApart => {}
            Intrinsic::StackAllocate => {
                let array = self.allocate_now();
                self.pool.push(array);
            }
            Intrinsic::StackSave | Intrinsic::StackRestore => {
                let mark = self.call_intrinsic(Intrinsic::StackSave, &[]);
                let (before, array) = (self.pool.len(), self.allocate_now());
                self.pool.push(array);
                self.observe();
                self.pool.truncate(before);
                self.call_intrinsic(Intrinsic::StackRestore, mark.as_slice());
            }
            Intrinsic::Copy | Intrinsic::Fill => {
                let mut arguments: Vec<Value> = signature
                    .params
                    .iter()
                    .map(|&ty| self.operand(ty, 1))
                    .collect();
                arguments[2] = self
                    .builder
                    .constant(self.random.i64(0..64) >> self.random.u8(..4));
                self.builder.call(*id, None, &arguments);
            }
            _ => {
                let arguments: Vec<Value> = signature
                    .params
                    .iter()
                    .map(|&ty| self.operand(ty, 8))
                    .collect();
                self.pool
                    .extend(self.builder.call(*id, signature.result, &arguments));
            }
        }
    }

    /// Adds the further arguments of a variadic function to the pool.
    pub(super) fn read_further_arguments(&mut self) {
        let first = self.call_intrinsic(Intrinsic::VaStart, &[]).unwrap();
        for slot in 0..FURTHER_ARGUMENTS {
            let address = self.past(first, 8 * slot);
            self.pool.push(self.builder.load(Type::I64, address));
        }
    }

    fn operand(&mut self, ty: Type, alignment: i64) -> Value {
        if ty != Type::Ptr {
            return self.pick(ty);
        }
        let (array, offset) = (
            self.builder.global_address(self.shared.small),
            alignment * self.random.i64(0..9),
        );
        self.past(array, offset)
    }

    fn allocate_now(&mut self) -> Value {
        let number = self.pick(Type::I64);
        let spare = self.builder.binary_with(BinaryOp::And, number, 63);
        let bytes = self
            .builder
            .binary_with(BinaryOp::Add, spare, 4 * i64::from(OBJECT_WORDS));
        let array = self
            .call_intrinsic(Intrinsic::StackAllocate, &[bytes])
            .unwrap();
        self.builder.clear(array, 4 * OBJECT_WORDS);
        array
    }

    fn call_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let (_, signature, id) = self
            .shared
            .intrinsics
            .iter()
            .find(|it| it.0 == intrinsic)
            .unwrap();
        self.builder.call(*id, signature.result, arguments)
    }
}
