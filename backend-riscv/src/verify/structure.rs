//! The verifier: whether a function keeps the promises of the machine IR and of its [`Form`].

use super::convention::check_convention;
use super::{Verdict, require};
use crate::analysis::{Cfg, Liveness};
use crate::mir::{Block, Form, Format, Function, Inst, Opcode, Reg, RegClass, RegMap, RegSet};
use crate::mir::{Symbol, VectorFormat, fits_immediate};
use cranelift_entity::EntitySet;
use sysyc_middle::analysis::Dominators;

pub(crate) fn check_structure(function: &Function) -> Verdict {
    let mut listed = EntitySet::new();
    let reached = function.reachable_from([function.entry()]);
    for &block in &function.order {
        require!(listed.insert(block), "{block} is listed twice");
        require!(reached[block], "{block} cannot be reached");
    }
    for (block, data) in function.iter() {
        check_edges(function, block, &listed).map_err(|fault| format!("{block}: {fault}"))?;
        for (index, inst) in data.insts.iter().enumerate() {
            let is_last = index + 1 == data.insts.len();
            check_inst(function.form, inst, is_last).map_err(|fault| {
                format!(
                    "{block}, instruction {index} (`{}`): {fault}",
                    inst.op.mnemonic()
                )
            })?;
        }
    }
    match function.form {
        Form::Ssa => check_ssa(function).and(check_physical_uses(function)),
        Form::Virtual => check_defined_before_use(function).and(check_physical_uses(function)),
        Form::Allocated => Ok(()),
        Form::Framed => check_convention(function),
    }
}

fn check_edges(function: &Function, block: Block, listed: &EntitySet<Block>) -> Verdict {
    let data = &function.blocks[block];
    require!(!data.insts.is_empty(), "it is empty");
    require!(
        data.phis.is_empty() || function.form == Form::Ssa,
        "it still has phis"
    );
    let expected = match (data.terminator().op, data.terminator().symbol) {
        (Opcode::Jump | Opcode::FarJump, _) => 1,
        (Opcode::JumpTable, Symbol::Table(table)) => {
            (function.tables[table].iter().max()).map_or(0, |&edge| edge as usize + 1)
        }
        (op, _) if op.is_branch() => 2,
        _ => 0,
    };
    require!(
        data.edges.len() == expected,
        "its terminator needs {expected} edges"
    );
    for edge in &data.edges {
        let target = edge.target;
        require!(listed.contains(target), "{target} is not in the function");
        require!(target != function.entry(), "an edge leads to the entry");
        let classes = |regs: &[Reg]| regs.iter().map(|reg| reg.class()).collect::<Vec<_>>();
        require!(
            classes(&edge.phi_inputs) == classes(&function.blocks[target].phis),
            "its inputs do not match the phis of {target}"
        );
    }
    Ok(())
}

fn check_inst(form: Form, inst: &Inst, is_last: bool) -> Verdict {
    use RegClass::Int;
    require!(
        inst.op.is_terminator() == is_last,
        "a block has one terminator, at its end"
    );
    let classes = match inst.op.format() {
        Format::Binary(result, operands) => [Some(result), Some(operands), Some(operands)],
        Format::Unary(result, operand) => [Some(result), Some(operand), None],
        Format::Immediate | Format::Shift(_) => [Some(Int), Some(Int), None],
        Format::Constant(class) => [Some(class), None, None],
        Format::Address => [Some(Int), None, None],
        Format::Load(class, _) => [Some(class), Some(Int), None],
        Format::Store(class, _) => [None, Some(Int), Some(class)],
        Format::Branch => [None, Some(Int), Some(Int)],
        Format::Vector(format) => vector_classes(format),
        Format::Atomic => return Err("it stands outside a sequence".into()),
        Format::Control => [inst.rd, inst.rs1, inst.rs2].map(|it| Some(it.class())),
    };
    for (reg, class) in [inst.rd, inst.rs1, inst.rs2].into_iter().zip(classes) {
        let fits = class.map_or(reg == Reg::ZERO, |class| reg.class() == class)
            || (inst.is_vector() && reg == Reg::ZERO);
        require!(fits, "{reg} cannot be that operand");
        require!(
            reg.is_physical() || form < Form::Allocated,
            "{reg} was not allocated"
        );
    }
    let immediate_fits = match inst.op.format() {
        Format::Shift(width) => (0..width.into()).contains(&inst.imm),
        Format::Immediate | Format::Load(..) | Format::Store(..) => {
            fits_immediate(inst.imm) || inst.symbol != Symbol::None
        }
        _ if inst.op == Opcode::Lui => (0..1 << 20).contains(&inst.imm),
        _ if inst.op == Opcode::Li && form == Form::Framed => fits_immediate(inst.imm),
        Format::Constant(_) | Format::Address => true,
        Format::Vector(_) => (-16..32).contains(&inst.imm),
        _ => inst.imm == 0,
    };
    require!(immediate_fits, "the immediate {} is out of range", inst.imm);
    let is_unexpanded = inst.slot().is_some() || matches!(inst.op, Opcode::Fli | Opcode::FliD);
    require!(form < Form::Framed || !is_unexpanded, "it was not expanded");
    Ok(())
}

fn vector_classes(format: VectorFormat) -> [Option<RegClass>; 3] {
    use {RegClass::Int, VectorFormat::*};
    match format {
        Binary(class) | Compare(class) | Merge(class) | Splat(class) | FromScalar(class) => {
            [None, Some(class), None]
        }
        ToScalar(class) => [Some(class), None, None],
        Load(_) | Store(_) => [None, Some(Int), Some(Int)],
        SetLength => [Some(Int), Some(Int), None],
        Plain | Narrow | Copy | SetRounding => [None; 3],
    }
}

/// This asks about dominance and not liveness, which may be quadratic until `demote` has run.
fn check_ssa(function: &Function) -> Verdict {
    let tree = Dominators::new(&Cfg::new(function));
    let mut homes: RegMap<Option<Block>> = function.reg_map();
    for &block in tree.preorder() {
        let data = &function.blocks[block];
        let define = |homes: &mut RegMap<Option<Block>>, reg: Reg| {
            require!(
                homes[reg].replace(block).is_none(),
                "{reg} is defined twice"
            );
            Ok(())
        };
        let read = |homes: &RegMap<Option<Block>>, reg: Reg| {
            require!(
                reg.is_physical() || homes[reg].is_some_and(|home| tree.dominates(home, block)),
                "{reg} can be read before it is defined"
            );
            Ok(())
        };
        for &phi in &data.phis {
            define(&mut homes, phi)?;
        }
        for inst in &data.insts {
            inst.uses().try_for_each(|reg| read(&homes, reg))?;
            if let Some(reg) = inst.virtual_def() {
                define(&mut homes, reg)?;
            }
        }
        for &input in data.edges.iter().flat_map(|edge| &edge.phi_inputs) {
            read(&homes, input)?;
        }
    }
    Ok(())
}

fn check_defined_before_use(function: &Function) -> Verdict {
    // Constants are among those that the entry defines, and may be live nearly everywhere.
    let mut starts_defined: RegMap<Option<bool>> = function.reg_map();
    for inst in &function.blocks[function.entry()].insts {
        for reg in inst.uses() {
            starts_defined[reg].get_or_insert(false);
        }
        starts_defined[inst.rd].get_or_insert(true);
    }
    let is_in_doubt = |reg| starts_defined[reg] != Some(true);
    let liveness = Liveness::of(function, &Cfg::new(function), is_in_doubt);
    if let Some(reg) = liveness.live_in(function.entry()).first() {
        return Err(format!("{reg} can be read before it is defined"));
    }
    Ok(())
}

fn check_physical_uses(function: &Function) -> Verdict {
    for (block, data) in function.iter() {
        let step = |live, inst| function.physical_live_before(inst, live);
        let mut live = data.insts.iter().rev().fold(RegSet::EMPTY, step);
        // The stack pointer always has a value.
        live = live - RegSet::of(Reg::SP);
        if block == function.entry() {
            live = live - function.parameters;
        }
        require!(live.is_empty(), "{live} is live into {block}");
    }
    Ok(())
}
