//! `simplifycfg`: tidies the control-flow graph.
//!
//! It decides branches on constants, joins blocks that always run one after the other, and sends
//! edges past empty blocks. A loop's preheader and its single latch are left in place, since loop
//! passes would only make them again.

use crate::analysis::reverse_postorder;
use crate::ir::{Block, Function, Inst, InstData, Value, ValueList};
use crate::pass::Context;
use crate::transform::support::is_cheap_to_bypass;
use cranelift_entity::SecondaryMap;

/// One sweep does nearly everything; the bound keeps a contrived chain of discoveries linear.
const MAX_SWEEPS: usize = 8;

/// Runs `simplifycfg`, on a function with no unreachable block.
pub fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_SWEEPS {
        let before = function.flow_revision();
        sweep(function, context);
        if function.flow_revision() == before {
            return;
        }
        function.remove_unreachable_blocks();
    }
}

fn sweep(function: &mut Function, context: &mut Context<'_>) {
    let order = reverse_postorder(function);
    let mut is_header: SecondaryMap<Block, bool> = function.block_map();
    let mut ranks: SecondaryMap<Block, usize> = SecondaryMap::with_default(usize::MAX);
    ranks.resize(function.block_bound());
    for (rank, &block) in order.iter().enumerate() {
        is_header[block] = function
            .predecessors(block)
            .iter()
            .any(|&from| ranks[from] > rank);
        ranks[block] = rank;
    }
    for &block in &order {
        if block != function.entry() && function.predecessors(block).is_empty() {
            function.remove_block(block);
            continue;
        }
        // A block that only its own back edge leads to is unreachable, and goes after the sweep.
        let only_source = match *function.predecessors(block) {
            [from] if !is_header[block] => Some(from),
            _ => None,
        };
        if only_source.is_some() {
            remove_phis_of_one_input(function, block);
        }
        context.count("branches decided", decide_branch(function, block).into());
        if only_source.is_some_and(|from| from != block && function.successors(from).len() == 1) {
            function.merge_into_predecessor(block);
            context.count("blocks merged", 1);
        }
    }
    // Last blocks first, so that each edge of a chain of empty blocks moves once.
    for &block in order.iter().rev() {
        let is_plain_latch =
            |header| ranks[header] < ranks[block] && function.predecessors(block).len() == 1;
        if let &[target] = function.successors(block)
            && !is_header[block]
            && (!is_header[target] || is_plain_latch(target))
        {
            context.count(
                "empty blocks skipped",
                skip_if_empty(function, block).into(),
            );
        }
    }
}

fn remove_phis_of_one_input(function: &mut Function, block: Block) {
    let phis: Vec<(Inst, Value)> = function.phis(block).collect();
    for (phi, result) in phis {
        if let Some(input) = function.data(phi).operand(0).filter(|&it| it != result) {
            function.replace_with_value(phi, input);
        }
    }
}

fn decide_branch(function: &mut Function, block: Block) -> bool {
    let target = function
        .terminator_data(block)
        .and_then(|data| data.target_for(function.as_constant(data.operand(0)?)?));
    target
        .inspect(|&target| function.set_jump(block, target))
        .is_some()
}

/// Sends the predecessors of a block that holds only phis and a jump straight to its target.
fn skip_if_empty(function: &mut Function, block: Block) -> bool {
    let first = function
        .insts(block)
        .map(|inst| function.data(inst))
        .find(|it| !it.is_phi());
    let Some(&InstData::Jump { target }) = first else {
        return false;
    };
    let feeds_target_only = |(_, result)| {
        (function.uses(result).iter())
            .all(|&it| function.data(it.inst()).is_phi() && function.use_block(it) == block)
    };
    if target == block
        || !function.phis(block).all(feeds_target_only)
        || !is_cheap_to_bypass(function, block, target)
    {
        return false;
    }
    let passed = function.edge_values(block, target);
    let mut skipped = false;
    for from in function.predecessors(block).to_vec() {
        let values: ValueList = (passed.iter())
            .map(|&value| match function.def_inst(value) {
                Some(phi) if function.def_block(value) == Some(block) => {
                    function.phi_input(phi, from)
                }
                _ => value,
            })
            .collect();
        if !function.successors(from).contains(&target)
            || function.edge_values(from, target) == values
        {
            function.redirect_edge(from, block, target);
            function.set_edge_values(from, target, &values);
            skipped = true;
        }
    }
    if skipped && function.predecessors(block).is_empty() {
        function.remove_block(block);
    }
    skipped
}
