//! Address arithmetic.
//!
//! A pointer is tracked as a base and a constant offset, so that the offset ends up in the load or
//! store, in whichever block that stands. An offset is carried past a variable subscript too:
//! `a[i]` and `b[i]` of two small globals then share the sum of their common base and `i`.

use super::Selector;
use super::symbols::binds_locally;
use crate::mir::{Inst, Opcode, Reg, RegClass, Slot, Symbol, fits_immediate, split_offset};
use cranelift_entity::EntitySet;
use sysyc_middle::ir::{self, Effect, InstData, Value, ValueDef};

/// The address `base + offset`.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) base: Base,
    pub(super) offset: i64,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    Reg(Reg),
    /// Data or a slot. Either starts at a multiple of 8.
    Symbol(Symbol),
    /// A function, or a variable that may lie in another module.
    Linked(ir::Symbol),
}

impl Address {
    pub(super) fn of_slot(slot: Slot) -> Address {
        Address {
            base: Base::Symbol(Symbol::Slot(slot)),
            offset: 0,
        }
    }

    pub(super) fn of_linked(symbol: ir::Symbol) -> Address {
        Address {
            base: Base::Linked(symbol),
            offset: 0,
        }
    }

    pub(super) fn of_reg(reg: Reg) -> Address {
        Address {
            base: Base::Reg(reg),
            offset: 0,
        }
    }

    pub(super) fn plus(self, offset: i64) -> Address {
        Address {
            offset: self.offset.wrapping_add(offset),
            ..self
        }
    }
}

/// Whether `pointer` is a member of a record whose own address has other uses, and so is likely to be at
/// hand. One addition at each use then costs less than a register all the way there.
fn is_member_address(function: &ir::Function, pointer: Value) -> bool {
    const MIN_BASE_USES: usize = 4;
    let Some(&InstData::PtrAdd { base, offset }) = function.def_data(pointer) else {
        return false;
    };
    function.as_integer(offset).is_some_and(fits_immediate)
        && function.uses(base).len() >= MIN_BASE_USES
        && function.users(pointer).all(|it| {
            matches!(
                function.data(it).effect(),
                Effect::Reads(_) | Effect::Writes(_) | Effect::Calls(_)
            )
        })
}

/// The pointers whose every user can do with a base and an offset. `order` is a reverse postorder.
pub(super) fn only_accessed(function: &ir::Function, order: &[ir::Block]) -> EntitySet<Value> {
    let mut found = EntitySet::new();
    for inst in (order.iter().rev()).flat_map(|&block| function.insts_reversed(block)) {
        if let InstData::Elem { .. } | InstData::PtrAdd { .. } = function.data(inst)
            && let Some(pointer) = function.result(inst)
            && function
                .uses(pointer)
                .iter()
                .all(|operand| match *function.data(operand.inst()) {
                    InstData::Elem { index: offset, .. } | InstData::PtrAdd { offset, .. } => {
                        function.as_constant(offset).is_some()
                            || function
                                .result(operand.inst())
                                .is_some_and(|it| found.contains(it))
                    }
                    ref other => {
                        other.accessed_address().is_some()
                            && other.address_use(operand.position()) != ir::AddressUse::Escape
                    }
                })
        {
            found.insert(pointer);
        }
    }
    found
}

impl Selector<'_> {
    pub(super) fn address(&self, pointer: Value) -> Address {
        match self.source.def(pointer) {
            ValueDef::Global(global) => self.program.globals.address(global),
            ValueDef::Function(id) => Address::of_linked(ir::Symbol::Function(id)),
            ValueDef::Constant(constant) => Address::of_reg(Reg::ZERO).plus(constant.signed()),
            _ => match self.addresses.get(&pointer) {
                Some(&address) => address,
                None => Address::of_reg(self.regs[pointer]),
            },
        }
    }

    pub(super) fn define_address(&mut self, pointer: Value, address: Address) -> Reg {
        // A pointer that is in a register anyway serves as a base itself, so that its own base
        // need not stay alive beside it.
        if !matches!(address.base, Base::Reg(_)) {
            self.addresses.insert(pointer, address);
        } else if !self.only_accessed.contains(pointer) && is_member_address(self.source, pointer) {
            self.addresses.insert(pointer, address);
            self.recomputed.insert(pointer);
            return Reg::ZERO;
        } else if self.only_accessed.contains(pointer) {
            let (base, offset) = self.base_and_immediate(address);
            let address = Address::of_reg(base).plus(offset);
            self.addresses.insert(pointer, address);
            return self.address_reg(address);
        }
        self.address_reg(address)
    }

    pub(super) fn ptr_add(&mut self, result: Value, base: Value, offset: Value) -> Reg {
        match self.number(offset) {
            Some(offset) => self.define_address(result, self.address(base).plus(offset)),
            None => {
                let offset = self.reg(offset);
                self.add_variable(result, base, offset)
            }
        }
    }

    pub(super) fn elem(&mut self, result: Value, base: Value, index: Value, stride: i64) -> Reg {
        match self.number(index) {
            Some(index) => self.define_address(result, self.address(base).plus(index * stride)),
            None => {
                let index = self.reg(index);
                let offset = self.with_number(Opcode::Mul, index, stride);
                self.add_variable(result, base, offset)
            }
        }
    }

    fn add_variable(&mut self, result: Value, base: Value, offset: Reg) -> Reg {
        let (base, rest) = match self.only_accessed.contains(result) {
            true => self.base_and_immediate(self.address(base)),
            false => (self.reg(base), 0),
        };
        let sum = self.emit_binary(Opcode::Add, offset, base);
        self.define_address(result, Address::of_reg(sum).plus(rest))
    }

    /// A register that holds exactly `address`.
    pub(super) fn address_reg(&mut self, address: Address) -> Reg {
        match address.base {
            Base::Symbol(symbol) if self.takes_offset(symbol, address.offset) => {
                self.constant_reg(Inst::la(Reg::ZERO, symbol, address.offset), RegClass::Int)
            }
            Base::Symbol(_) => {
                let start = self.address_reg(Address {
                    offset: 0,
                    ..address
                });
                self.with_number(Opcode::Add, start, address.offset)
            }
            Base::Linked(symbol) => {
                let op = match binds_locally(self.program.module, self.program.options, symbol) {
                    true => Opcode::La,
                    false => Opcode::LaGot,
                };
                let start = self.linked_constant(op, symbol);
                self.with_number(Opcode::Add, start, address.offset)
            }
            Base::Reg(base) => self.with_number(Opcode::Add, base, address.offset),
        }
    }

    /// Whether one instruction can name what lies `offset` bytes past `symbol`. Venus adds nothing to a label.
    pub(super) fn takes_offset(&self, symbol: Symbol, offset: i64) -> bool {
        let is_bare = self.program.options.venus && !matches!(symbol, Symbol::Slot(_));
        offset == 0 || (is_within_reach(offset) && !is_bare)
    }

    /// What `op`, which the linker completes, says of `symbol`.
    pub(super) fn linked_constant(&mut self, op: Opcode, symbol: ir::Symbol) -> Reg {
        let symbol = Symbol::Linked(symbol);
        self.constant_reg(
            Inst {
                symbol,
                ..Inst::new(op)
            },
            RegClass::Int,
        )
    }

    /// A register and an immediate whose sum is `address`. Nearby addresses get the same base.
    pub(super) fn base_and_immediate(&mut self, address: Address) -> (Reg, i64) {
        let anchor = match address.base {
            Base::Reg(base) if fits_immediate(address.offset) => return (base, address.offset),
            Base::Symbol(Symbol::Data(data)) => self.program.globals.anchor(data),
            _ => 0,
        };
        let (_, immediate) = split_offset(address.offset.wrapping_sub(anchor));
        (self.address_reg(address.plus(-immediate)), immediate)
    }
}

/// Whether the linker can be left to add `offset` to a symbol. A pointer that is never accessed may
/// lie anywhere, but a relocation must stay within 2 GiB of the code.
fn is_within_reach(offset: i64) -> bool {
    const MAX_RELOCATED_OFFSET: u64 = 1 << 26;
    offset.unsigned_abs() <= MAX_RELOCATED_OFFSET
}
