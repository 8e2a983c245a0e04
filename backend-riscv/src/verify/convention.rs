//! Checks that framed code leaves its caller what the caller counts on.
//!
//! It follows the stack pointer, and which registers and words of the frame still hold what a
//! register held at the start. Every way out must have put back the stack pointer, the return
//! address, and each register that callers do not expect to change.

use super::paths::follow_paths;
use super::{Verdict, require};
use crate::analysis::Cfg;
use crate::isa::Isa;
use crate::mir::{Block, BlockData, Function, Inst, Opcode, Reg, RegClass, RegSet, Regions};
use crate::target::abi::{self, STACK_ALIGNMENT};

/// Every register that a caller could keep something in.
const WATCHED: RegSet = RegSet::from_masks(!0b101, u32::MAX);

/// Offsets count from the stack pointer at the function's start.
#[derive(Clone, PartialEq)]
struct State {
    stack_pointer: i64,
    /// The registers that hold what they held at the start.
    intact: RegSet,
    /// The offsets at which that is kept for a register.
    saves: Vec<(i64, Reg)>,
}

/// What is known of a register that may take part in a long offset.
#[derive(Clone, Copy)]
enum Known {
    Number(i64),
    Offset(i64),
}

pub(super) fn check_convention(function: &Function) -> Verdict {
    let first = State {
        stack_pointer: 0,
        intact: WATCHED - RegSet::of(Reg::SCRATCH),
        saves: Vec::new(),
    };
    let run = |block: Block, state: &mut State| {
        let mut scratch = None;
        for (index, inst) in function.blocks[block].insts.iter().enumerate() {
            state.step(function, inst, &mut scratch).map_err(|fault| {
                let name = inst.op.mnemonic();
                format!("{block}, instruction {index} (`{name}`): {fault}")
            })?;
        }
        Ok(())
    };
    // Where the frame is neither used nor left again, it may or may not be there.
    let minds_stack =
        |data: &BlockData| data.returns() || data.insts.iter().any(|it| it.reads(Reg::SP));
    let minding = function.iter().filter(|it| minds_stack(it.1));
    let depth_matters = Cfg::new(function).leading_to(minding.map(|it| it.0));
    follow_paths(function, first, run, |block, kept, arriving| {
        require!(
            kept.stack_pointer == arriving.stack_pointer || !depth_matters[block],
            "{block} is entered with two depths of the stack"
        );
        kept.intact = kept.intact & arriving.intact;
        kept.saves.retain(|it| arriving.saves.contains(it));
        Ok(())
    })
}

impl State {
    fn step(&mut self, function: &Function, inst: &Inst, scratch: &mut Option<Known>) -> Verdict {
        let [first, second] = [inst.rs1, inst.rs2].map(|reg| match reg {
            Reg::ZERO => Some(Known::Number(0)),
            Reg::SP => Some(Known::Offset(self.stack_pointer)),
            // What is allocated as the function runs is not followed, so the two stay equal here.
            Reg::FP if function.has_frame_pointer && !self.intact.contains(reg) => {
                Some(Known::Offset(self.stack_pointer))
            }
            Reg::SCRATCH => *scratch,
            _ => None,
        });
        if matches!(inst.op, Opcode::Ret | Opcode::TailCall) {
            return self.check_way_out(function, inst);
        }
        require!(
            inst.op != Opcode::Call || self.stack_pointer % STACK_ALIGNMENT as i64 == 0,
            "the stack is not aligned"
        );
        let written = function.physical_defs(inst);
        self.intact = self.intact - written;
        if let Some(Known::Offset(base)) = first
            && inst.regions == Regions::FRAME
        {
            self.access(inst, base + inst.imm, function.isa)?;
        }
        let result = evaluate(inst, first, second);
        if written.contains(Reg::SCRATCH) {
            *scratch = result.filter(|_| inst.rd == Reg::SCRATCH);
        }
        if function.has_frame_pointer && inst.rd == Reg::FP {
            let is_bottom = matches!(result, Some(Known::Offset(it)) if it == self.stack_pointer);
            require!(
                is_bottom || self.intact.contains(Reg::FP),
                "the frame pointer is lost"
            );
        }
        if inst.rd == Reg::SP {
            let Some(Known::Offset(offset)) = result else {
                return Err("the stack pointer is lost".into());
            };
            self.stack_pointer = offset;
        }
        Ok(())
    }

    /// Follows a load or a store of a word that the program cannot address.
    fn access(&mut self, inst: &Inst, offset: i64, isa: Isa) -> Verdict {
        require!(offset >= self.stack_pointer, "it reaches below the stack");
        let bytes = inst.op.access_bytes().unwrap_or(0);
        let size_of = |reg: Reg| match reg.class() {
            RegClass::Int => isa.word_bytes() as i64,
            RegClass::Float => isa.float_bytes() as i64,
        };
        let is_whole = bytes
            == size_of(if inst.op.is_store() {
                inst.rs2
            } else {
                inst.rd
            });
        if inst.op.is_store() {
            self.saves
                .retain(|&(at, reg)| at + size_of(reg) <= offset || offset + bytes <= at);
            let is_own = offset + bytes <= 0;
            if is_whole && is_own && (self.intact & abi::SAVED_IF_WRITTEN).contains(inst.rs2) {
                self.saves.push((offset, inst.rs2));
            }
        } else if is_whole && self.saves.contains(&(offset, inst.rd)) {
            self.intact.insert(inst.rd);
        }
        Ok(())
    }

    fn check_way_out(&self, function: &Function, inst: &Inst) -> Verdict {
        require!(self.stack_pointer == 0, "the frame is still there");
        require!(self.intact.contains(Reg::RA), "the return address is lost");
        let mut changed = (WATCHED - self.intact) | function.physical_defs(inst);
        if inst.op == Opcode::TailCall {
            changed.insert(Reg::TARGET);
        }
        let unexpected = changed - (function.clobbers & abi::CALLER_SAVED);
        require!(
            unexpected.is_empty(),
            "callers do not expect {unexpected} to change"
        );
        Ok(())
    }
}

/// The result of `inst`, if it is one of those that build a constant or add it to the stack pointer.
fn evaluate(inst: &Inst, first: Option<Known>, second: Option<Known>) -> Option<Known> {
    use Known::{Number, Offset};
    Some(match (inst.op, first?, second?) {
        (Opcode::Li, ..) => Number(inst.imm),
        (Opcode::Lui, ..) => Number(((inst.imm << 12) as i32).into()),
        (Opcode::Addi, Number(it), _) => Number(it.wrapping_add(inst.imm)),
        (Opcode::Addiw, Number(it), _) => Number((it.wrapping_add(inst.imm) as i32).into()),
        (Opcode::Slli, Number(it), _) => Number(it << inst.imm),
        (Opcode::Addi, Offset(it), _) => Offset(it + inst.imm),
        (Opcode::Add, Offset(a), Number(b)) | (Opcode::Add, Number(a), Offset(b)) => Offset(a + b),
        _ => return None,
    })
}
