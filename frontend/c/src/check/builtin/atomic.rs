//! The `__atomic` and `__sync` builtins, as operations on a place that is taken to be `_Atomic`.
//!
//! Every access is sequentially consistent, which is correct for any order that is asked for.

use sysyc_middle::ir::Intrinsic;

use crate::check::{Checked, Checker};
use crate::typed::*;
use crate::types::{Integer, Qualifiers, Type};

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Fence,
    IsLockFree,
    Access(Access, Operands),
}

/// How values are handed over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operands {
    Direct,
    ByAddress,
}

#[derive(Clone, Copy)]
pub(super) enum Access {
    Load,
    Store,
    Exchange,
    /// Writes what it found over the expected value, and says whether that was it.
    CompareExchange,
    /// Gives what it found, or only whether that was expected.
    CompareSwap {
        gives_old: bool,
    },
    /// Without an operator it is `nand`.
    Update(Option<BinaryOp>, Fixity),
    TestAndSet,
    Clear,
    Release,
}

pub(super) fn lookup(name: &str) -> Option<(Operation, usize)> {
    use Operands::{ByAddress, Direct};
    let (access, operands, count) = match name {
        "__sync_synchronize" => return Some((Operation::Fence, 0)),
        "__atomic_thread_fence" | "__atomic_signal_fence" => return Some((Operation::Fence, 1)),
        "__atomic_always_lock_free" | "__atomic_is_lock_free" => {
            return Some((Operation::IsLockFree, 2));
        }
        "__atomic_load_n" => (Access::Load, Direct, 2),
        "__atomic_load" => (Access::Load, ByAddress, 3),
        "__atomic_store_n" => (Access::Store, Direct, 3),
        "__atomic_store" => (Access::Store, ByAddress, 3),
        "__atomic_exchange_n" => (Access::Exchange, Direct, 3),
        "__atomic_exchange" => (Access::Exchange, ByAddress, 4),
        "__atomic_compare_exchange_n" => (Access::CompareExchange, Direct, 6),
        "__atomic_compare_exchange" => (Access::CompareExchange, ByAddress, 6),
        "__atomic_test_and_set" => (Access::TestAndSet, Direct, 2),
        "__atomic_clear" => (Access::Clear, Direct, 2),
        "__sync_val_compare_and_swap" => (Access::CompareSwap { gives_old: true }, Direct, 3),
        "__sync_bool_compare_and_swap" => (Access::CompareSwap { gives_old: false }, Direct, 3),
        "__sync_lock_test_and_set" => (Access::Exchange, Direct, 2),
        "__sync_lock_release" => (Access::Release, Direct, 1),
        _ => {
            let between = |prefix, suffix| name.strip_prefix(prefix)?.strip_suffix(suffix);
            let shapes = [
                (between("__atomic_fetch_", ""), Fixity::Postfix, 3),
                (between("__atomic_", "_fetch"), Fixity::Prefix, 3),
                (between("__sync_fetch_and_", ""), Fixity::Postfix, 2),
                (between("__sync_", "_and_fetch"), Fixity::Prefix, 2),
            ];
            let (operator, fixity, count) = shapes.into_iter().find(|it| it.0.is_some())?;
            let op = match operator? {
                "add" => Some(BinaryOp::Add),
                "sub" => Some(BinaryOp::Subtract),
                "and" => Some(BinaryOp::And),
                "or" => Some(BinaryOp::Or),
                "xor" => Some(BinaryOp::Xor),
                "nand" => None,
                _ => return None,
            };
            (Access::Update(op, fixity), Direct, count)
        }
    };
    Some((Operation::Access(access, operands), count))
}

impl Checker<'_, '_> {
    pub(super) fn atomic_builtin(
        &mut self,
        operation: Operation,
        values: &[ExprId],
    ) -> Checked<ExprId> {
        let values: Vec<ExprId> = values.iter().map(|&it| self.bind(it)).collect();
        match operation {
            Operation::Fence => Ok(self.node(
                ExprKind::Intrinsic(Intrinsic::Fence, Vec::new()),
                Type::VOID,
            )),
            Operation::IsLockFree => {
                let is_small = matches!(self.as_integer(values[0]), Some(1 | 2 | 4 | 8));
                Ok(self.number(is_small, Type::BOOL))
            }
            Operation::Access(access, operands) => self.atomic_access(access, operands, &values),
        }
    }

    fn atomic_access(
        &mut self,
        access: Access,
        operands: Operands,
        values: &[ExprId],
    ) -> Checked<ExprId> {
        let declared = self.dereference(values[0])?;
        let declared = self.type_of(declared);
        let ty = if matches!(access, Access::TestAndSet | Access::Clear) {
            Type::BOOL
        } else {
            declared.unqualified()
        };
        if !self.types.is_scalar(ty) && self.types.record(ty).is_none() {
            return self.fail(format!("{} cannot be accessed atomically", self.show(ty)));
        }
        let place = self.object_at(values[0], ty.qualified(Qualifiers::ATOMIC));
        self.require_accessible(self.type_of(place))?;
        let pointed = |it: &mut Self, index: usize| -> Checked<ExprId> {
            it.dereference(values[index])?;
            Ok(it.object_at(values[index], ty))
        };
        let operand = |it: &mut Self, index: usize| -> Checked<ExprId> {
            let value = match operands {
                Operands::Direct => it.cast(values[index], ty)?,
                Operands::ByAddress => pointed(it, index).map(|place| it.load(place))?,
            };
            Ok(it.bind(value))
        };
        let deliver = |it: &mut Self, value: ExprId, index: usize| -> Checked<ExprId> {
            if operands == Operands::Direct {
                return Ok(value);
            }
            let stored = pointed(it, index).map(|place| it.store(place, value))?;
            Ok(it.convert(stored, Type::VOID))
        };
        match access {
            Access::Load => {
                let value = self.load(place);
                deliver(self, value, 1)
            }
            Access::Store | Access::Clear | Access::Release => {
                let zero = self.number(0, Type::INT);
                let value = if matches!(access, Access::Store) {
                    operand(self, 1)?
                } else {
                    self.cast(zero, ty)?
                };
                let stored = self.store(place, value);
                Ok(self.convert(stored, Type::VOID))
            }
            Access::TestAndSet => self.update(place, Fixity::Postfix, |it, _| Ok(it.number(1, ty))),
            Access::Exchange => {
                let value = operand(self, 1)?;
                let old = self.update(place, Fixity::Postfix, |_, _| Ok(value))?;
                deliver(self, old, 2)
            }
            Access::CompareSwap { gives_old } => {
                let (expected, new) = (operand(self, 1)?, operand(self, 2)?);
                let old = self.node(ExprKind::CompareSwap(place, expected, new), ty);
                Ok(if gives_old {
                    old
                } else {
                    self.has_same_bits(old, expected)
                })
            }
            Access::CompareExchange => {
                let (holder, new) = (pointed(self, 1)?, operand(self, 2)?);
                let expected = self.load(holder);
                let expected = self.bind(expected);
                let old = self.node(ExprKind::CompareSwap(place, expected, new), ty);
                let old = self.bind(old);
                let (agrees, written) =
                    (self.has_same_bits(old, expected), self.store(holder, old));
                let [yes, no] = [1, 0].map(|it| self.number(it, Type::BOOL));
                let failure = self.sequence(written, no);
                Ok(self.select(agrees, yes, failure))
            }
            Access::Update(op, fixity) => self.update(place, fixity, |it, mut old| {
                // `<stdatomic.h>` steps a pointer by elements. On a plain one, gcc's builtins count bytes.
                let is_pointer = it.types.is_pointer(ty);
                if is_pointer && !declared.has(Qualifiers::ATOMIC) {
                    old = it.convert(old, Type::LONG);
                }
                let operand = it.cast(values[1], if is_pointer { Type::LONG } else { ty })?;
                let new = it.binary_operator(op.unwrap_or(BinaryOp::And), old, operand)?;
                Ok(if op.is_some() {
                    new
                } else {
                    it.binary_with(BinaryOp::Xor, new, -1)
                })
            }),
        }
    }

    /// Whether two values of one type are stored alike.
    fn has_same_bits(&mut self, one: ExprId, other: ExprId) -> ExprId {
        let ty = self.type_of(one);
        let size = self.types.size(ty).unwrap_or(0);
        let same = if self.types.is_scalar(ty) {
            let [one, other] = [one, other].map(|value| match self.types.float(ty) {
                Some(_) => self.node(
                    ExprKind::Reinterpret(value),
                    Type::integer(Integer::sized(size, false)),
                ),
                None => self.promote(value),
            });
            self.binary(BinaryOp::Compare(Relation::Equal), one, other)
        } else {
            let [one, other] = [one, other].map(|value| {
                let whole = self.node(ExprKind::Member(value, 0, None), ty);
                self.address(whole)
            });
            let memcmp = self.library_callee("memcmp").expect("it is in the table");
            let arguments = vec![one, other, self.number(size, Type::SIZE)];
            let order = self.node(ExprKind::Call(memcmp, arguments), Type::INT);
            self.test(Relation::Equal, order)
        };
        self.convert(same, Type::BOOL)
    }
}
