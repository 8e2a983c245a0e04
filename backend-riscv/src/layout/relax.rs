//! Makes every branch fit its final place.
//!
//! Afterwards the second edge of each conditional branch leads to the next block, and each branch
//! and jump reaches its target. Sizes are upper bounds, so what fits here fits once assembled.

use crate::isa::Isa;
use crate::mir::{Block, Callee, Function, Inst, Names, Opcode};
use crate::target::encoding::{max_bytes, max_padding};
use cranelift_entity::SecondaryMap;

const BRANCH_REACH: u64 = 1 << 12;
pub(super) const JUMP_REACH: u64 = 1 << 20;
/// Lengthening one branch can push others out of reach. After this many iterations of that, all that
/// come within a factor of three of their limit are lengthened, and no growth can undo that.
const EXACT_ITERATIONS: usize = 4;

/// What a statement of inline assembly is taken to need. The assembler lengthens a branch if it is more.
const STATEMENT_BYTES: u64 = 8;

pub(crate) fn run(function: &mut Function, isa: Isa, names: &Names) {
    edit_branches(function, |function, block, next| {
        let data = &mut function.blocks[block];
        let is_next = |edge: usize| Some(data.edges[edge].target) == next;
        // If a jump is needed, the likelier way should be the one that does not run it.
        let is_second_likelier = data.edges[1].probability > data.edges[0].probability;
        if !is_next(1) && (is_next(0) || is_second_likelier) {
            data.invert_branch();
        }
        Some(data.edges[1].target) != next
    });
    let mut bodies = SecondaryMap::new();
    for (block, data) in function.iter() {
        let padding = if data.aligned { max_padding(isa) } else { 0 };
        let bytes = data
            .body()
            .iter()
            .map(|it| inst_bytes(function, it, isa, names));
        bodies[block] = (padding, bytes.sum());
    }
    for iteration in 0.. {
        let caution = if iteration < EXACT_ITERATIONS { 1 } else { 3 };
        if !lengthen(function, caution, &extents(function, &bodies, isa)) {
            break;
        }
    }
}

/// Visits each conditional branch with the block after it. Where `edit` says so, the second edge
/// then goes through a jump in a new block directly after.
fn edit_branches(
    function: &mut Function,
    mut edit: impl FnMut(&mut Function, Block, Option<Block>) -> bool,
) {
    let old_order = std::mem::take(&mut function.order);
    for (position, &block) in old_order.iter().enumerate() {
        function.order.push(block);
        if function.blocks[block].terminator().op.is_branch()
            && edit(function, block, old_order.get(position + 1).copied())
        {
            function.split_edge(block, 1);
        }
    }
}

/// Lengthens what does not reach `caution` times as far as it must. Tells whether there was any.
fn lengthen(
    function: &mut Function,
    caution: u64,
    extents: &SecondaryMap<Block, (u64, u64)>,
) -> bool {
    let falls_short = |function: &Function, block: Block, reach: u64| {
        let target = function.blocks[block].edges[0].target;
        // The terminator starts a little before the end of its block.
        (extents[block].1.abs_diff(extents[target].0) + 4) * caution >= reach
    };
    let mut changed = false;
    for position in 0..function.order.len() {
        let block = function.order[position];
        if function.blocks[block].terminator().op == Opcode::Jump
            && falls_short(function, block, JUMP_REACH)
        {
            function.blocks[block].terminator_mut().op = Opcode::FarJump;
            changed = true;
        }
    }
    edit_branches(function, |function, block, _| {
        let is_short = falls_short(function, block, BRANCH_REACH);
        if is_short {
            function.blocks[block].invert_branch();
            changed = true;
        }
        is_short
    });
    changed
}

/// The offsets at which each block starts and ends, given the bytes of its padding and of its body.
fn extents(
    function: &Function,
    bodies: &SecondaryMap<Block, (u64, u64)>,
    isa: Isa,
) -> SecondaryMap<Block, (u64, u64)> {
    let mut extents = SecondaryMap::with_capacity(function.blocks.len());
    let mut end = 0;
    for (block, data) in function.iter() {
        let (padding, body) = bodies[block];
        let start = end + padding;
        end = start + body + max_bytes(data.terminator(), isa);
        extents[block] = (start, end);
    }
    extents
}

pub(super) fn inst_bytes(function: &Function, inst: &Inst, isa: Isa, names: &Names) -> u64 {
    match function.call_site(inst).map(|it| it.callee) {
        Some(Callee::Assembly(id)) => {
            STATEMENT_BYTES * names.assembly[id].split(['\n', ';']).count() as u64
        }
        callee => match callee.and_then(|it| it.expansion(inst.op)) {
            Some(insts) => 4 * insts.len() as u64,
            None => max_bytes(inst, isa),
        },
    }
}
