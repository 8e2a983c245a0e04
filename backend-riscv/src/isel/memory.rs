//! Loads, stores and `clear`.

use super::Selector;
use super::address::{Address, Base};
use super::control::Destination;
use crate::mir::{Inst, Opcode, Reg, RegClass, Regions, Symbol};
use sysyc_middle::ir::{InstData, Type, UnaryOp, Value};

/// The most stores that clear memory without a loop.
const MAX_INLINE_STORES: i64 = 24;
/// The stores in each iteration of a clearing loop: a cache line's worth.
const STORES_PER_ITERATION: i64 = 8;

/// The instruction that loads a value of type `ty`, with its sign.
pub(super) fn load_opcode(ty: Type) -> Opcode {
    match ty {
        Type::I8 => Opcode::Lb,
        Type::I16 => Opcode::Lh,
        Type::I32 => Opcode::Lw,
        Type::F32 => Opcode::Flw,
        Type::F64 => Opcode::Fld,
        _ => Opcode::Ld,
    }
}

pub(super) fn store_opcode(ty: Type) -> Opcode {
    match ty {
        Type::I8 => Opcode::Sb,
        Type::I16 => Opcode::Sh,
        Type::I32 => Opcode::Sw,
        Type::F32 => Opcode::Fsw,
        Type::F64 => Opcode::Fsd,
        _ => Opcode::Sd,
    }
}

impl Selector<'_> {
    pub(super) fn load(&mut self, result: Value, pointer: Value, regions: Regions) -> Reg {
        let wants_zeros = || {
            let mut users = self.source.users(result).map(|it| self.source.data(it));
            users.any(|it| {
                matches!(
                    it,
                    InstData::Unary {
                        op: UnaryOp::ZExt,
                        ..
                    }
                )
            })
        };
        let op = match self.source.type_of(result) {
            Type::I8 if wants_zeros() => Opcode::Lbu,
            Type::I16 if wants_zeros() => Opcode::Lhu,
            ty => load_opcode(ty),
        };
        if matches!(op, Opcode::Lbu | Opcode::Lhu) {
            self.zero_extended.insert(result);
        }
        self.load_from(op, self.address(pointer), regions)
    }

    pub(super) fn store(&mut self, value: Value, pointer: Value, regions: Regions) {
        let (op, reg) = match (self.source.type_of(value), self.source.as_constant(value)) {
            // The bits of a constant need not pass through a float register.
            (Type::F32, Some(constant)) => (Opcode::Sw, self.integer(constant.signed())),
            (Type::F64, Some(constant)) => (Opcode::Sd, self.integer(constant.signed())),
            (ty, _) => (store_opcode(ty), self.reg(value)),
        };
        self.store_to(op, reg, self.address(pointer), regions);
    }

    pub(super) fn load_from(&mut self, op: Opcode, address: Address, regions: Regions) -> Reg {
        let load = self.access(op, address, regions);
        self.define(load)
    }

    pub(super) fn store_to(&mut self, op: Opcode, rs2: Reg, address: Address, regions: Regions) {
        let store = self.access(op, address, regions);
        self.emit(Inst { rs2, ..store });
    }

    /// A load or a store of `address`, without its data register.
    fn access(&mut self, op: Opcode, address: Address, regions: Regions) -> Inst {
        let is_direct = |symbol| match symbol {
            Symbol::Data(data) => self.program.globals.is_pool(data) && !self.program.options.venus,
            _ => true,
        };
        let (symbol, (rs1, imm)) = match address.base {
            Base::Symbol(symbol)
                if is_direct(symbol) && self.takes_offset(symbol, address.offset) =>
            {
                (symbol, (Reg::ZERO, address.offset))
            }
            _ => (Symbol::None, self.base_and_immediate(address)),
        };
        Inst {
            symbol,
            regions,
            ..Inst::immediate(op, Reg::ZERO, rs1, imm)
        }
    }

    /// Clears with 64-bit stores, which are quick only if aligned, and 32-bit ones at the ends.
    pub(super) fn clear(&mut self, pointer: Value, bytes: i64) {
        let (start, regions) = (self.address(pointer), self.regions.of(pointer));
        let clear_words = |this: &mut Self, offsets: &[i64]| {
            for &offset in offsets {
                this.store_to(Opcode::Sw, Reg::ZERO, start.plus(offset), regions);
            }
        };
        if self.xlen() == 32 {
            self.clear_registers(start, bytes / 4, regions);
        } else if let Base::Symbol(_) = start.base {
            let head = (start.offset & 4).min(bytes);
            clear_words(self, &[0][..head as usize / 4]);
            self.clear_registers(start.plus(head), (bytes - head) / 8, regions);
            clear_words(self, &[bytes - 4][..(bytes - head) as usize % 8 / 4]);
        } else if bytes / 4 <= MAX_INLINE_STORES / 2 {
            clear_words(self, &(0..bytes).step_by(4).collect::<Vec<_>>());
        } else {
            // The aligned part starts anywhere in the first 8 bytes, so either end may be left over.
            let count = (bytes - 7) / 8;
            let ends = [0, 4].into_iter().chain((8 * count..bytes).step_by(4));
            clear_words(self, &ends.collect::<Vec<_>>());
            let past_first = self.address_reg(start.plus(7));
            let aligned = self.emit_immediate(Opcode::Andi, past_first, -8);
            self.clear_registers(Address::of_reg(aligned), count, regions);
        }
    }

    /// Makes `count` stores of a whole register.
    fn clear_registers(&mut self, mut start: Address, mut count: i64, regions: Regions) {
        if count > MAX_INLINE_STORES {
            start = self.clear_in_loop(start, count / STORES_PER_ITERATION, regions);
            count %= STORES_PER_ITERATION;
        }
        for index in 0..count {
            self.store_to(
                Opcode::Sd,
                Reg::ZERO,
                start.plus(i64::from(self.xlen() / 8) * index),
                regions,
            );
        }
    }

    /// Gives the address after what was cleared.
    fn clear_in_loop(&mut self, start: Address, iterations: i64, regions: Regions) -> Address {
        let step = i64::from(self.xlen() / 8) * STORES_PER_ITERATION;
        let first = self.address_reg(start);
        let end = self.with_number(Opcode::Add, first, iterations * step);
        let frequency = self.function.blocks[self.current].frequency;
        let body = self.function.add_block(frequency * iterations as f32);
        let after = self.function.add_block(frequency);
        self.jump(Destination::Block(body, Some(first)));

        self.current = body;
        let cursor = self.add_phi(body, RegClass::Int);
        self.clear_registers(Address::of_reg(cursor), STORES_PER_ITERATION, regions);
        let next = self.emit_immediate(Opcode::Addi, cursor, step);
        self.two_way(
            Inst::branch(Opcode::Bne, next, end),
            1.0 - 1.0 / iterations as f32,
            [
                Destination::Block(body, Some(next)),
                Destination::Block(after, None),
            ],
        );
        self.current = after;
        Address::of_reg(end)
    }
}
