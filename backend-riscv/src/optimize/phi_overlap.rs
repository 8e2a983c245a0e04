//! Ends the life of a phi before that of its next value begins, so that they can share a register.
//!
//! If `p` is read after `next = p + 4` is computed, the loop needs a copy in every iteration. The
//! addition can often wait until the last read of `p`. Where it cannot, an access at `8(p)` can
//! be made at `4(next)`.

use crate::analysis::Cfg;
use crate::mir::{Block, BlockData, Function, Inst, Opcode, Reg, RegMap, fits_immediate};
use crate::union_find::UnionFind;
use sysyc_middle::analysis::Dominators;

pub(crate) fn run(function: &mut Function) {
    if function.iter().all(|(_, data)| data.phis.is_empty()) {
        return;
    }
    let webs = phi_webs(function);
    let mut first_reads = function.reg_map();
    function.edit_blocks(|data| delay_definitions(data, &webs, &mut first_reads));
    rebase_accesses(function, &webs);
}

/// For each register that phis connect to others, one that stands for them all.
fn phi_webs(function: &Function) -> RegMap<Option<Reg>> {
    let is_constant = function.constant_regs();
    let links = || {
        function
            .phi_inputs()
            .filter(|&(_, it)| it.is_virtual() && !is_constant[it])
    };
    let mut sets = UnionFind::new(function);
    links().for_each(|(phi, input)| sets.merge_into(input, phi));
    let mut webs: RegMap<Option<Reg>> = function.reg_map();
    for reg in links().flat_map(<[Reg; 2]>::from) {
        webs[reg] = Some(sets.find(reg));
    }
    webs
}

/// `first_reads` is room for the first instruction to read each register, and is left empty.
fn delay_definitions(
    data: &mut BlockData,
    webs: &RegMap<Option<Reg>>,
    first_reads: &mut RegMap<Option<usize>>,
) {
    // A pure instruction has no effect but its result, so it can wait until that is first read.
    let web_if_movable =
        |inst: &Inst| webs[inst.rd].filter(|_| inst.op.is_pure() && !inst.is_copy());
    if data.insts.iter().all(|it| web_if_movable(it).is_none()) {
        return;
    }
    let mut web_reads: Vec<(Reg, usize)> = Vec::new();
    for (index, inst) in data.insts.iter().enumerate() {
        for reg in inst.virtual_uses() {
            first_reads[reg].get_or_insert(index);
            web_reads.extend(webs[reg].map(|web| (web, index)));
        }
    }
    web_reads.sort_unstable();
    // An instruction that keeps its place has an even key, and one that moves the next odd one.
    let mut keys: Vec<usize> = (0..data.insts.len()).map(|index| 2 * index).collect();
    for (index, inst) in data.insts.iter().enumerate() {
        if let Some(web) = web_if_movable(inst) {
            let needed = first_reads[inst.rd].unwrap_or(data.body().len());
            let earlier = &web_reads[..web_reads.partition_point(|&it| it < (web, needed))];
            if let Some(&(_, last_read)) = earlier.last().filter(|&&it| it > (web, index)) {
                keys[index] = 2 * last_read + 1;
            }
        }
    }
    for reg in data.insts.iter().flat_map(Inst::virtual_uses) {
        first_reads[reg] = None;
    }
    if !keys.is_sorted() {
        let mut keyed: Vec<_> = keys.into_iter().zip(data.insts.drain(..)).collect();
        keyed.sort_by_key(|&(key, _)| key);
        data.insts.extend(keyed.into_iter().map(|(_, inst)| inst));
    }
}

/// An addition `next = reg + step` in the block `home`.
#[derive(Clone, Copy)]
struct Increment {
    home: Block,
    next: Reg,
    step: i64,
}

fn rebase_accesses(function: &mut Function, webs: &RegMap<Option<Reg>>) {
    let dominators = Dominators::new(&Cfg::new(function));
    // For each register, the latest one of its web that is it plus a constant.
    let mut steps: RegMap<Option<Increment>> = function.reg_map();
    for &block in dominators.preorder() {
        for inst in &mut function.blocks[block].insts {
            let takes_offset = inst.op == Opcode::Addi || inst.op.access_bytes().is_some();
            // Only where the addition dominates is `next` sure to have been computed.
            if let Some(Increment { home, next, step }) = steps[inst.rs1].filter(|_| takes_offset)
                && dominators.dominates(home, block)
                && fits_immediate(inst.imm - step)
            {
                (inst.rs1, inst.imm) = (next, inst.imm - step);
            } else if inst.op == Opcode::Addi
                && webs[inst.rd].is_some()
                && webs[inst.rd] == webs[inst.rs1]
            {
                steps[inst.rs1] = Some(Increment {
                    home: block,
                    next: inst.rd,
                    step: inst.imm,
                });
            }
        }
    }
}
