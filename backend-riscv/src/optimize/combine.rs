//! Merges an instruction with the one that computes its operand, where one can do for both.

use super::remove_dead_code;
use crate::isa::Isa;
use crate::mir::{Function, Inst, Opcode, Reg, RegMap};

pub(crate) fn run(function: &mut Function, isa: Isa) {
    let mut combiner = Combiner {
        isa,
        definitions: function.reg_map(),
        use_counts: function.reg_map(),
    };
    for (_, data) in function.iter() {
        for inst in data.insts.iter().filter(|inst| inst.rd.is_virtual()) {
            combiner.definitions[inst.rd] = Some((*inst, data.frequency));
        }
    }
    let inputs = function.phi_inputs().map(|(_, input)| input);
    for reg in function.insts().flat_map(Inst::uses).chain(inputs) {
        combiner.use_counts[reg] += 1;
    }
    function.edit_blocks(|data| {
        for inst in &mut data.insts {
            if let Some(combined) = combiner.combine(inst, data.frequency) {
                *inst = combined.at(inst.span);
                if inst.rd.is_virtual() {
                    combiner.definitions[inst.rd] = Some((*inst, data.frequency));
                }
            }
        }
    });
    remove_dead_code(function);
}

struct Combiner {
    isa: Isa,
    /// The instruction that defines each register, and how often it runs.
    definitions: RegMap<Option<(Inst, f32)>>,
    use_counts: RegMap<u32>,
}

impl Combiner {
    fn combine(&self, inst: &Inst, frequency: f32) -> Option<Inst> {
        let definition = |reg: Reg| self.definitions[reg];
        let with_first = definition(inst.rs1).and_then(|(it, _)| self.merge(inst, &it, frequency));
        with_first.or_else(|| {
            let (second, _) = definition(inst.rs2)?;
            if inst.op.is_commutative() {
                let swapped = Inst::binary(inst.op, inst.rd, inst.rs2, inst.rs1);
                return self.merge(&swapped, &second, frequency);
            }
            // The negation of `x < 0` is the sign of `x` in every bit.
            let is_sign_test = second.op == Opcode::Slti && second.imm == 0;
            (inst.op == Opcode::Sub && inst.rs1 == Reg::ZERO && is_sign_test).then(|| {
                Inst::immediate(
                    Opcode::Srai,
                    inst.rd,
                    second.rs1,
                    (self.isa.xlen() - 1).into(),
                )
            })
        })
    }

    /// One instruction that does the work of `outer`, given that `inner` defines its `rs1`.
    fn merge(&self, outer: &Inst, inner: &Inst, frequency: f32) -> Option<Inst> {
        use Opcode::*;
        let (_, inner_frequency) = self.definitions[inner.rd]?;
        // Otherwise `inner` stays, or its work would move into a loop.
        let is_absorbed = self.use_counts[inner.rd] == 1 && frequency <= inner_frequency;
        let retyped = |op| Inst {
            op,
            rd: outer.rd,
            ..*inner
        };
        let binary = |op| Inst::binary(op, outer.rd, inner.rs1, outer.rs2);
        let shift = |op, amount| Inst::immediate(op, outer.rd, inner.rs1, amount);
        let is_sign_extension = outer.op == Addiw && outer.imm == 0 && is_absorbed;
        let is_zero_test = outer.rs2 == Reg::ZERO && is_absorbed;
        Some(match (outer.op, inner.op) {
            // A word form is the whole operation followed by `sext.w`.
            (_, Add) if is_sign_extension => retyped(Addw),
            (_, Sub) if is_sign_extension => retyped(Subw),
            (_, Mul) if is_sign_extension => retyped(Mulw),
            (_, Addi) if is_sign_extension => retyped(Addiw),
            // `slliw` has five bits for its amount.
            (_, Slli) if is_sign_extension && inner.imm < 32 => retyped(Slliw),
            // A comparison gives 0 or 1, so to test its result is to branch on it.
            (Bne, Slt) if is_zero_test => retyped(Blt),
            (Beq, Slt) if is_zero_test => retyped(Bge),
            (Bne, Sltu) if is_zero_test => retyped(Bltu),
            (Beq, Sltu) if is_zero_test => retyped(Bgeu),
            // Like shifts add up, while the sum is an amount that a shift can have.
            (Slli, Slli) | (Srai, Srai) | (Srli, Srli)
                if is_absorbed && outer.imm + inner.imm < self.isa.xlen().into() =>
            {
                shift(outer.op, outer.imm + inner.imm)
            }
            // The bits that the right shift drops are zeros.
            (Slli, Srli) if outer.imm < inner.imm && self.low_zeros(inner.rs1) >= inner.imm => {
                shift(Srli, inner.imm - outer.imm)
            }
            // `add.uw` with zero is a zero extension, which the `.uw` forms do themselves.
            (Slli, AddUw) if inner.rs2 == Reg::ZERO => shift(SlliUw, outer.imm),
            (Add, AddUw) if inner.rs2 == Reg::ZERO => binary(AddUw),
            (Add, Slli) if self.isa.zba && frequency <= inner_frequency => match inner.imm {
                1 => binary(Sh1add),
                2 => binary(Sh2add),
                3 => binary(Sh3add),
                _ => return None,
            },
            // An exclusive or with all ones is the complement.
            (And | Or, Xori) if self.isa.zbb && inner.imm == -1 => {
                let op = if outer.op == And { Andn } else { Orn };
                Inst::binary(op, outer.rd, outer.rs2, inner.rs1)
            }
            _ => return None,
        })
    }

    /// The number of low bits of `reg` that are known to be zero.
    fn low_zeros(&self, reg: Reg) -> i64 {
        match self.definitions[reg] {
            Some((inst, _)) if inst.op == Opcode::Slli => inst.imm,
            _ => 0,
        }
    }
}
