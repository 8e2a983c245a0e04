//! The interpreter's loop, and the integer instructions.
//!
//! The loop is compiled once for each [`Observer`], so a plain run pays nothing for timing. Register
//! numbers are bytes and the file has 256 places, so no access to it needs a check.

mod float;
mod soft_float;
mod system;
mod vector;

pub(crate) use float::{box_single, unbox_single};
pub(crate) use vector::{RegisterSet, VectorWork};

use self::soft_float::{Flags, Rounding};
use self::vector::Vectors;
use crate::Fault;
use crate::blocks::Blocks;
use crate::decode::{Inst, Op};
use crate::memory::Memory;
use sysyc_cores::Unit;

/// Sees each instruction after it has run.
pub(crate) trait Observer {
    /// `accessed` is the address of a load or a store; `next` is that of the next instruction.
    fn retire(&mut self, inst: &Inst, accessed: u64, next: u64);

    /// This is called in its place for a vector instruction.
    fn retire_vector(&mut self, inst: &Inst, work: &VectorWork<'_>);

    /// The most instructions in a thread's turn, while others can run too.
    const TURN: u64 = 1024;

    /// Says that what follows runs on `core`, and not before `cycle`.
    fn resume(&mut self, _core: usize, _cycle: u64) {}

    /// The cycle that the running core has come to, if there are cycles.
    fn cycle(&self) -> Option<u64> {
        None
    }
}

impl Observer for () {
    #[inline(always)]
    fn retire(&mut self, _: &Inst, _: u64, _: u64) {}

    #[inline(always)]
    fn retire_vector(&mut self, _: &Inst, _: &VectorWork<'_>) {}
}

/// Why the loop gave up control.
pub(crate) enum Event {
    /// It has used its steps, read a counter, or come to the address at which it was to stop.
    Paused,
    SystemCall,
    /// The function at this address is the host's to run. `pc` is where it returns to.
    HostCall(u64),
}

/// The state of one hardware thread.
#[derive(Clone)]
pub(crate) struct Hart {
    regs: [u64; 256],
    pub(crate) pc: u64,
    pub(crate) steps: u64,
    /// The nanoseconds that have passed without an instruction.
    pub(crate) slept: u64,
    float_flags: Flags,
    /// `frm`.
    rounding: u32,
    /// The address that the last `lr` reserved.
    reservation: Option<u64>,
    vectors: Vectors,
}

impl Hart {
    pub(crate) fn new(pc: u64, vector_bits: u32) -> Hart {
        Hart {
            regs: [0; 256],
            pc,
            steps: 0,
            slept: 0,
            float_flags: 0,
            rounding: 0,
            reservation: None,
            vectors: Vectors::new(vector_bits),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, reg: u8) -> u64 {
        self.regs[usize::from(reg)]
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, reg: u8, value: u64) {
        self.regs[usize::from(reg)] = value;
    }

    /// Gets ready to run after `other`. All threads count their steps and their time together.
    pub(crate) fn take_over_from(&mut self, other: &Hart) {
        (self.steps, self.slept) = (other.steps, other.slept);
        // The other may have written what was reserved.
        self.reservation = None;
    }

    /// The nanoseconds since the start, of which an instruction takes one.
    pub(crate) fn now(&self) -> u64 {
        self.steps.saturating_add(self.slept)
    }

    /// Runs blocks until one would start at `stop`, or the count of steps has reached `last_step`.
    /// After a fault, `pc` is the address of the instruction.
    #[inline(never)]
    pub(crate) fn run(
        &mut self,
        blocks: &mut Blocks<'_>,
        memory: &mut Memory,
        (stop, last_step): (u64, u64),
        observer: &mut impl Observer,
    ) -> Result<Event, Fault> {
        let (mut pc, mut steps) = (self.pc, self.steps);
        let mut jump = pc;
        let outcome = 'run: loop {
            if pc == stop || steps >= last_step {
                break Ok(Event::Paused);
            }
            let Some(block) = blocks.at(pc, memory) else {
                break Err(Fault::StrayJump(std::mem::replace(&mut pc, jump)));
            };
            for inst in block {
                let accessed = self.get(inst.rs1).wrapping_add_signed(inst.imm.into());
                steps += 1;
                match self.step(inst, memory) {
                    Step::Next => observer.retire(inst, accessed, inst.next_address()),
                    Step::Jump(target) => {
                        observer.retire(inst, accessed, target);
                        (jump, pc) = (inst.address.into(), target);
                        break;
                    }
                    Step::Vector => {
                        if let Some(work) = self.vectors.work() {
                            observer.retire_vector(inst, &work);
                        }
                    }
                    Step::EndOfBlock => {
                        (pc, steps) = (inst.address.into(), steps - 1);
                        break;
                    }
                    Step::Leave => {
                        self.steps = steps - 1;
                        let outcome = self.leave(inst, accessed);
                        pc = self.pc;
                        if outcome.is_ok() {
                            observer.retire(inst, accessed, pc);
                        }
                        break 'run outcome;
                    }
                }
            }
        };
        (self.pc, self.steps) = (pc, steps);
        outcome
    }

    /// Says why `inst` could not be finished within the loop, and sets `pc` to match.
    #[cold]
    fn leave(&mut self, inst: &Inst, accessed: u64) -> Result<Event, Fault> {
        let (pc, outcome) = match (inst.op, inst.unit) {
            (Op::Ecall, _) => (inst.next_address(), Ok(Event::SystemCall)),
            (Op::HostCall, _) => (accessed, Ok(Event::HostCall(inst.address.into()))),
            (Op::Csr, _) if let Some(count) = self.counter(inst) => {
                self.set(inst.rd, count);
                (inst.next_address(), Ok(Event::Paused))
            }
            (op, unit) => {
                let fault = match unit {
                    _ if op == Op::Atomic => match system::is_atomic(inst.bits()) {
                        true => Fault::StrayWrite(self.get(inst.rs1)),
                        false => Fault::IllegalInstruction(inst.bits()),
                    },
                    Unit::Load | Unit::FloatLoad => Fault::StrayRead(accessed),
                    Unit::Store => Fault::StrayWrite(accessed),
                    _ => self
                        .vectors
                        .fault
                        .take()
                        .unwrap_or(Fault::IllegalInstruction(inst.bits())),
                };
                (inst.address.into(), Err(fault))
            }
        };
        self.pc = pc;
        outcome
    }

    #[inline(always)]
    fn step(&mut self, inst: &Inst, memory: &mut Memory) -> Step {
        self.try_step(inst, memory).unwrap_or(Step::Leave)
    }

    #[inline(always)]
    fn try_step(&mut self, inst: &Inst, memory: &mut Memory) -> Option<Step> {
        let (a, second, imm) = (self.get(inst.rs1), self.get(inst.rs2), i64::from(inst.imm));
        let (b, address) = (second.wrapping_add_signed(imm), a.wrapping_add_signed(imm));
        let relative = || u64::from(inst.address).wrapping_add_signed(imm);
        let branch = |is_taken| {
            Some(if is_taken {
                Step::Jump(relative())
            } else {
                Step::Next
            })
        };
        let stored = |outcome: Option<()>| outcome.map(|()| Step::Next);
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        let (word_a, word_b) = (a as u32, b as u32);
        let result = match inst.op {
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Sll => a.wrapping_shl(word_b),
            Op::Srl => a.wrapping_shr(word_b),
            Op::Sra => signed_a.wrapping_shr(word_b) as u64,
            Op::Slt => (signed_a < signed_b).into(),
            Op::Sltu => (a < b).into(),
            Op::Addw => extend(word_a.wrapping_add(word_b)),
            Op::Subw => extend(word_a.wrapping_sub(word_b)),
            Op::Sllw => extend(word_a.wrapping_shl(word_b)),
            Op::Srlw => extend(word_a.wrapping_shr(word_b)),
            Op::Sraw => (a as i32).wrapping_shr(word_b) as u64,
            Op::Auipc => relative(),

            Op::Mul => a.wrapping_mul(b),
            Op::Mulh => ((i128::from(signed_a) * i128::from(signed_b)) >> 64) as u64,
            Op::Mulhsu => ((i128::from(signed_a) * i128::from(b)) >> 64) as u64,
            Op::Mulhu => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Op::Mulw => extend(word_a.wrapping_mul(word_b)),
            Op::Mulhw => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u64,
            Op::Mulhsuw => ((i64::from(a as i32) * i64::from(word_b)) >> 32) as u64,
            Op::Mulhuw => extend(((u64::from(word_a) * u64::from(word_b)) >> 32) as u32),
            Op::Div if b == 0 => u64::MAX,
            Op::Div => signed_a.wrapping_div(signed_b) as u64,
            Op::Divu => a.checked_div(b).unwrap_or(u64::MAX),
            Op::Rem if b == 0 => a,
            Op::Rem => signed_a.wrapping_rem(signed_b) as u64,
            Op::Remu => a.checked_rem(b).unwrap_or(a),
            Op::Divw if word_b == 0 => u64::MAX,
            Op::Divw => (a as i32).wrapping_div(b as i32) as u64,
            Op::Divuw => extend(word_a.checked_div(word_b).unwrap_or(u32::MAX)),
            Op::Remw if word_b == 0 => extend(word_a),
            Op::Remw => (a as i32).wrapping_rem(b as i32) as u64,
            Op::Remuw => extend(word_a.checked_rem(word_b).unwrap_or(word_a)),

            Op::Sh1add => (a << 1).wrapping_add(b),
            Op::Sh2add => (a << 2).wrapping_add(b),
            Op::Sh3add => (a << 3).wrapping_add(b),
            Op::AddUw => u64::from(word_a).wrapping_add(b),
            Op::Sh1addUw => (u64::from(word_a) << 1).wrapping_add(b),
            Op::Sh2addUw => (u64::from(word_a) << 2).wrapping_add(b),
            Op::Sh3addUw => (u64::from(word_a) << 3).wrapping_add(b),
            Op::SllUw => u64::from(word_a).wrapping_shl(word_b),

            Op::Andn => a & !b,
            Op::Orn => a | !b,
            Op::Xnor => !(a ^ b),
            Op::Min => signed_a.min(signed_b) as u64,
            Op::Minu => a.min(b),
            Op::Max => signed_a.max(signed_b) as u64,
            Op::Maxu => a.max(b),
            Op::Rol => a.rotate_left(word_b),
            Op::Ror => a.rotate_right(word_b),
            Op::Rolw => extend(word_a.rotate_left(word_b)),
            Op::Rorw => extend(word_a.rotate_right(word_b)),
            Op::Clz => a.leading_zeros().into(),
            Op::Ctz => a.trailing_zeros().into(),
            Op::Cpop => a.count_ones().into(),
            Op::Clzw => word_a.leading_zeros().into(),
            Op::Ctzw => word_a.trailing_zeros().into(),
            Op::Cpopw => word_a.count_ones().into(),
            Op::SextB => a as i8 as u64,
            Op::SextH => a as i16 as u64,
            Op::ZextH => (a as u16).into(),
            Op::OrcB => {
                u64::from_le_bytes(a.to_le_bytes().map(|it| if it == 0 { 0 } else { 0xff }))
            }
            Op::Rev8 => a.swap_bytes(),

            Op::Lb => i8::from_le_bytes(memory.try_load(address)?) as u64,
            Op::Lh => i16::from_le_bytes(memory.try_load(address)?) as u64,
            Op::Lw => i32::from_le_bytes(memory.try_load(address)?) as u64,
            Op::Ld => u64::from_le_bytes(memory.try_load(address)?),
            Op::Lbu => u8::from_le_bytes(memory.try_load(address)?).into(),
            Op::Lhu => u16::from_le_bytes(memory.try_load(address)?).into(),
            Op::Lwu => u32::from_le_bytes(memory.try_load(address)?).into(),
            Op::Flw => box_single(f32::from_le_bytes(memory.try_load(address)?)),
            Op::Sb => return stored(memory.try_store(address, [second as u8])),
            Op::Sh => return stored(memory.try_store(address, (second as u16).to_le_bytes())),
            Op::Sw => return stored(memory.try_store(address, (second as u32).to_le_bytes())),
            Op::Sd => return stored(memory.try_store(address, second.to_le_bytes())),

            Op::Beq => return branch(a == second),
            Op::Bne => return branch(a != second),
            Op::Blt => return branch(signed_a < second.cast_signed()),
            Op::Bge => return branch(signed_a >= second.cast_signed()),
            Op::Bltu => return branch(a < second),
            Op::Bgeu => return branch(a >= second),
            Op::Jal => return Some(self.jump(inst, relative())),
            Op::Jalr => return Some(self.jump(inst, address & !1)),

            Op::FaddS => self.add_singles(inst, unbox_single(a), unbox_single(second))?,
            Op::FsubS => self.add_singles(inst, unbox_single(a), -unbox_single(second))?,
            Op::FmulS => self.multiply_singles(inst, unbox_single(a), unbox_single(second))?,
            Op::FdivS => self.divide_singles(inst, unbox_single(a), unbox_single(second))?,
            Op::Float => self.float(inst)?,
            Op::Vector => return self.vector(inst, memory).map(|()| Step::Vector),
            Op::Atomic => self.atomic(inst, memory)?,
            Op::Csr => self.control_register(inst)?,
            Op::EndOfBlock => return Some(Step::EndOfBlock),
            Op::Ecall | Op::HostCall | Op::Illegal => return None,
        };
        self.set(inst.rd, result);
        Some(Step::Next)
    }

    #[inline(never)]
    fn vector(&mut self, inst: &Inst, memory: &mut Memory) -> Option<()> {
        let scalars = [self.get(inst.rs1), self.get(inst.rs2)];
        let floats = (Rounding::from_code(self.rounding), &mut self.float_flags);
        let result = self.vectors.run(inst.bits(), scalars, floats, memory)?;
        self.set(inst.rd, result);
        Some(())
    }

    #[inline(always)]
    fn jump(&mut self, inst: &Inst, target: u64) -> Step {
        self.set(inst.rd, inst.next_address());
        Step::Jump(target)
    }
}

/// Where control goes after one instruction.
enum Step {
    Next,
    /// The same, after a vector instruction.
    Vector,
    Jump(u64),
    EndOfBlock,
    /// Out of the loop, for a call of the host, a counter or a fault. Nothing has changed.
    Leave,
}

/// A 32-bit result as a register holds it.
#[inline(always)]
fn extend(word: u32) -> u64 {
    word.cast_signed() as u64
}
