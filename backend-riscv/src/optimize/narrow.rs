//! Drops sign extension where nothing reads the high half of a register.
//!
//! Selection keeps every `i32` sign-extended. But many users read only the low 32 bits, and most
//! operations compute those from the low bits of their operands. Where the high half is never
//! needed, `sext.w` goes, and `addw` and `slliw` become forms that compress and combine more often.
//! A load whose high half is free in this way fills it with zeros, if that saves a zero extension.

use super::marking::Marking;
use crate::mir::{Function, Inst, Opcode, Reg, RegMap};
use rustc_hash::FxHashSet;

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
        Clzw | Ctzw | Cpopw | Rolw | Rorw | Roriw => [Never; 2],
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
    let (mut replacements, unsigned_loads) = drop_zero_extensions(function, &is_wide);
    function.edit_blocks(|data| {
        data.insts.retain_mut(|inst| {
            inst.op = match inst.op {
                _ if replacements[inst.rd].is_some() => return false,
                Opcode::Lw if unsigned_loads.contains(&inst.rd) => Opcode::Lwu,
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
    super::remove_dead_code(function);
}

/// The zero extensions that their operand can stand for, and the loads that must fill with zeros for that.
fn drop_zero_extensions(
    function: &Function,
    is_wide: &RegMap<bool>,
) -> (RegMap<Option<Reg>>, FxHashSet<Reg>) {
    let mut search = ZeroSearch {
        definitions: function.reg_map(),
        is_wide,
        loads: Vec::new(),
    };
    for inst in function.insts().filter(|it| it.rd.is_virtual()) {
        search.definitions[inst.rd] = Some(inst);
    }
    let mut replacements: RegMap<Option<Reg>> = function.reg_map();
    for inst in function.insts() {
        let extended = match (inst.op, search.definitions[inst.rs1]) {
            (Opcode::AddUw, _) if inst.rs2 == Reg::ZERO => inst.rs1,
            (Opcode::Srli, Some(up)) if (up.op, up.imm, inst.imm) == (Opcode::Slli, 32, 32) => {
                up.rs1
            }
            _ => continue,
        };
        if search.clear_high_half(extended, ZeroSearch::MAX_DEPTH) {
            replacements[inst.rd] = Some(extended);
        }
    }
    (replacements, search.loads.into_iter().collect())
}

struct ZeroSearch<'a> {
    definitions: RegMap<Option<&'a Inst>>,
    is_wide: &'a RegMap<bool>,
    /// The loads that are to fill with zeros.
    loads: Vec<Reg>,
}

impl ZeroSearch<'_> {
    const MAX_DEPTH: u32 = 3;

    /// Whether the high half of `reg` is zero, once the loads that this adds have been changed.
    fn clear_high_half(&mut self, reg: Reg, depth: u32) -> bool {
        use Opcode::*;
        let Some(inst) = self.definitions[reg].filter(|_| depth > 0) else {
            return false;
        };
        let before = self.loads.len();
        let mut clears = |operand| self.clear_high_half(operand, depth - 1);
        let is_clear = match inst.op {
            Lbu | Lhu => true,
            Andi => inst.imm >= 0,
            Srliw => inst.imm > 0,
            And => clears(inst.rs1) || clears(inst.rs2),
            Or | Xor => clears(inst.rs1) && clears(inst.rs2),
            // No other user, nor any that a result is passed on to, reads the sign that it gave.
            Lw if !self.is_wide[reg] => {
                self.loads.push(reg);
                true
            }
            _ => false,
        };
        if !is_clear {
            self.loads.truncate(before);
        }
        is_clear
    }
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
