//! Drops sign extension where nothing reads the high half of a register.
//!
//! Selection keeps every `i32` sign-extended. But many users read only the low 32 bits, and most
//! operations compute those from the low bits of their operands. Where the high half is never
//! needed, `sext.w` goes, and `addw` and `slliw` become forms that compress and combine more often.

use super::marking::Marking;
use crate::mir::{Function, Inst, Opcode, Reg, RegMap};

/// When an instruction needs the high half of an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Never,
    /// If the high half of its own result is needed.
    WithResult,
    Always,
}

/// The needs of `inst` for `rs1` and `rs2`.
fn needs(inst: &Inst) -> [Need; 2] {
    use Need::*;
    use Opcode::*;
    match inst.op {
        Addw | Subw | Mulw | Divw | Divuw | Remw | Remuw | Sllw | Srlw | Sraw => [Never; 2],
        Addiw | Slliw | Srliw | Sraiw | SlliUw | SextB | SextH | ZextH => [Never; 2],
        FcvtSW | FcvtSWu | FcvtDW | FcvtDWu | FmvWX => [Never; 2],
        // These shift or mask the high half away.
        Slli if inst.imm >= 32 => [Never; 2],
        Andi if inst.imm >= 0 => [Never; 2],
        AddUw => [Never, WithResult],
        // An address is read whole; the stored word is not.
        Sb | Sh | Sw => [Always, Never],
        // A right shift brings high bits down. A shift reads six bits of its amount.
        Srl | Sra => [Always, Never],
        Sll => [WithResult, Never],
        // Carries only go up, so the low half owes nothing to the high halves.
        Add | Sub | Mul | And | Or | Xor | Addi | Andi | Ori | Xori | Slli => [WithResult; 2],
        _ => [Always; 2],
    }
}

pub(crate) fn run(function: &mut Function) {
    let is_wide = regs_needed_whole(function);
    let mut replacements: RegMap<Option<Reg>> = function.reg_map();
    function.edit_blocks(|data| {
        data.insts.retain_mut(|inst| {
            inst.op = match inst.op {
                // Its operand stays sign-extended for another user's sake.
                Opcode::Sraiw if is_wide[inst.rs1] => Opcode::Srai,
                // The forms below differ from the old ones only in the high half.
                _ if is_wide[inst.rd] => return true,
                Opcode::Addiw if inst.imm == 0 => {
                    replacements[inst.rd] = Some(inst.rs1);
                    return false;
                }
                Opcode::Addw => Opcode::Add,
                Opcode::Addiw => Opcode::Addi,
                Opcode::Slliw => Opcode::Slli,
                other => other,
            };
            true
        });
    });
    function.map_uses(|mut reg| {
        while let Some(replacement) = replacements[reg] {
            reg = replacement;
        }
        reg
    });
}

/// The registers whose high half something needs.
fn regs_needed_whole(function: &Function) -> RegMap<bool> {
    let mut whole = Marking::new(function);
    for inst in function.insts() {
        for (reg, need) in [inst.rs1, inst.rs2].into_iter().zip(needs(inst)) {
            match need {
                Need::Never => {}
                Need::WithResult => whole.mark_with(inst.rd, reg),
                Need::Always => whole.mark(reg),
            }
        }
    }
    whole.finish()
}
