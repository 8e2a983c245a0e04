//! Decides where each constant and each address is computed.
//!
//! Selection leaves them all in the entry block. Here each one moves to just before its uses, or,
//! when optimising, out of the loops around them, and is shared by the uses that lie close under
//! it. That is hopeful: where registers run short, the allocator recomputes a constant instead of
//! spilling it.

use crate::analysis::Structure;
use crate::mir::{Block, Function, Inst, Opcode, Reg, RegMap, Symbol};
use crate::target::encoding::constant_cost;
use cranelift_entity::SecondaryMap;

/// A constant is hoisted only to a block that runs at most this share as often as its use.
const HOIST_BELOW: f32 = 0.75;
/// The most levels of the dominator tree across which one computation is shared. Sharing further
/// saves one or two instructions and ties up a register for long.
const SHARING_DEPTH: u32 = 12;

/// The most constants hoisted to one block: twice the registers. Each is live in every block of its
/// loop, so with no limit liveness would be quadratic.
const MAX_HOISTED: usize = 64;

/// One instruction that reads a constant.
#[derive(Clone, Copy)]
struct Use {
    constant: Reg,
    /// The block that should compute the constant for it.
    home: Block,
    block: Block,
    index: usize,
}

pub(crate) fn run(function: &mut Function, optimize: bool) {
    let mut constants: RegMap<Option<u32>> = function.reg_map();
    let entry = function.entry();
    let entry_insts = &mut function.blocks[entry].insts;
    let definitions: Vec<Inst> = entry_insts.extract_if(.., |it| it.is_constant()).collect();
    for (number, inst) in definitions.iter().enumerate() {
        constants[inst.rd] = Some(number as u32);
    }
    let definition = |reg: Reg| constants[reg].map(|number| definitions[number as usize]);

    let structure = optimize.then(|| Structure::new(function));
    let homes = structure.as_ref().map(|it| coldest_homes(function, it));
    let mut uses = Vec::new();
    for position in 0..function.order.len() {
        let block = match &structure {
            Some(structure) => structure.dominators.preorder()[position],
            None => function.order[position],
        };
        let home = homes.as_ref().and_then(|it| it[block]).unwrap_or(block);
        for (index, inst) in function.blocks[block].insts.iter_mut().enumerate() {
            if let Some(constant) = definition(inst.rs1).filter(|_| inst.is_copy())
                && constant_cost(&constant) == 1
            {
                *inst = constant.with_result(inst.rd).at(inst.span);
            }
            let read = inst.virtual_uses().filter(|&reg| constants[reg].is_some());
            uses.extend(read.map(|constant| Use {
                constant,
                home,
                block,
                index,
            }));
        }
    }
    limit_hoisting(function, &mut uses);
    let groups = match &structure {
        Some(structure) => share(&mut uses, structure),
        None => uses.chunks(1).collect(),
    };
    let mut insertions: SecondaryMap<Block, Vec<(usize, Inst)>> = SecondaryMap::new();
    for group in groups {
        let constant = definition(group[0].constant).expect("only constants are collected");
        insertions[group[0].home].extend(place(function, constant, group));
    }
    for (block, insertions) in insertions.iter_mut() {
        function.blocks[block].insert_all(insertions);
    }
}

/// For each block in a loop, a dominator outside the loop that runs much less often, if any does.
fn coldest_homes(function: &Function, structure: &Structure) -> SecondaryMap<Block, Option<Block>> {
    let mut homes: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    let frequency = |block: Block| function.blocks[block].frequency;
    for &block in structure.dominators.reverse_postorder() {
        let header = (structure.loops.innermost(block)).map(|id| structure.loops.header(id));
        homes[block] = (header.and_then(|header| structure.dominators.parent(header)))
            .map(|outside| homes[outside].unwrap_or(outside))
            .filter(|&home| frequency(home) < HOIST_BELOW * frequency(block));
    }
    homes
}

/// Leaves in their own blocks the uses of all but the hottest constants of each home.
fn limit_hoisting(function: &Function, uses: &mut [Use]) {
    let mut hoisted: Vec<&mut Use> = uses.iter_mut().filter(|it| it.home != it.block).collect();
    if hoisted.len() <= MAX_HOISTED {
        return;
    }
    let frequency = |it: &Use| function.blocks[it.block].frequency;
    hoisted.sort_by(|a, b| frequency(b).total_cmp(&frequency(a)));
    let mut guests: SecondaryMap<Block, Vec<Reg>> = SecondaryMap::new();
    for it in hoisted {
        let guests = &mut guests[it.home];
        match guests.contains(&it.constant) {
            true => {}
            false if guests.len() < MAX_HOISTED => guests.push(it.constant),
            false => it.home = it.block,
        }
    }
}

/// Splits `uses` into groups that one computation serves, in the home of the first of each.
fn share<'a>(uses: &'a mut [Use], structure: &Structure) -> Vec<&'a [Use]> {
    let dominators = &structure.dominators;
    let mut ranks: SecondaryMap<Block, usize> = SecondaryMap::new();
    for (rank, &block) in dominators.preorder().iter().enumerate() {
        ranks[block] = rank;
    }
    uses.sort_by_key(|it| (it.constant, ranks[it.home]));
    let mut groups = Vec::new();
    let mut rest = &*uses;
    while let Some(first) = rest.first() {
        // The computation must lie on every path to the use.
        let is_served = |it: &&Use| {
            it.constant == first.constant
                && dominators.dominates(first.home, it.home)
                && dominators.depth(it.home) <= dominators.depth(first.home) + SHARING_DEPTH
        };
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(is_served).count());
        groups.push(group);
    }
    groups
}

/// Points `group` at a computation of its own, and gives that with its index in the home block.
fn place(function: &mut Function, constant: Inst, group: &[Use]) -> Option<(usize, Inst)> {
    let first = group[0];
    let user = &mut function.blocks[first.block].insts[first.index];
    let span = user.span;
    if group.len() == 1
        && first.block == first.home
        && let Some(fused) = fuse(constant, *user)
    {
        *user = fused;
        return None;
    }
    let reg = function.new_reg(constant.rd.class());
    for it in group {
        let user = &mut function.blocks[it.block].insts[it.index];
        user.map_uses(|read| if read == it.constant { reg } else { read });
    }
    // Uses were collected in preorder, so one in the home block itself comes first.
    let index = match first.block == first.home {
        true => first.index,
        false => function.blocks[first.home].body().len(),
    };
    Some((index, constant.with_result(reg).at(span)))
}

/// One instruction that does the work of a constant and its only user.
fn fuse(constant: Inst, user: Inst) -> Option<Inst> {
    if user.is_copy() {
        return Some(constant.with_result(user.rd).at(user.span));
    }
    // A store of the address itself needs it in a register.
    let is_base = user.op.access_bytes().is_some() && user.rs2 != constant.rd;
    let is_object =
        constant.op == Opcode::La && matches!(constant.symbol, Symbol::Data(_) | Symbol::Slot(_));
    (is_base && is_object).then(|| Inst {
        rs1: Reg::ZERO,
        symbol: constant.symbol,
        imm: constant.imm + user.imm,
        ..user
    })
}
