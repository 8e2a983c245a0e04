//! Which virtual registers are live where.
//!
//! Registers are followed backwards from their uses to their definitions, in batches of as many as a
//! word has bits. Each step finds one live into another block, so the work is at most the size of
//! the answer. A phi defines its register at the start of its block, and reads each input at the end
//! of a predecessor.

use super::{Cfg, Groups};
use crate::mir::{Block, BlockData, Function, Reg};
use cranelift_entity::EntityRef;
use sysyc_middle::analysis::FlowGraph;

/// A set of the registers of one batch.
type Mask = u64;
/// The number of consecutive registers in a batch.
const BATCH: usize = Mask::BITS as usize;
/// The batches before this one hold the physical registers.
const FIRST_VIRTUAL_BATCH: usize = Reg::PHYSICAL_COUNT / BATCH;

/// The registers that are live at the start of each block, before its phis.
pub(crate) struct Liveness {
    live_in: Groups<Reg>,
}

impl Liveness {
    pub(crate) fn new(function: &Function, cfg: &Cfg) -> Liveness {
        Liveness::of(function, cfg, |_| true)
    }

    /// The liveness of the registers that pass `is_wanted`.
    pub(crate) fn of(function: &Function, cfg: &Cfg, is_wanted: impl Fn(Reg) -> bool) -> Liveness {
        let mentions = mentions_by_batch(function);
        let mut solver = Solver::new(cfg);
        let mut found = Vec::with_capacity(4 * function.order.len());
        for (batch, regs) in function.virtual_regs().chunks(BATCH).enumerate() {
            let wanted =
                (regs.iter().rev()).fold(0, |mask, &it| mask << 1 | Mask::from(is_wanted(it)));
            solver.solve(
                mentions.get(FIRST_VIRTUAL_BATCH + batch),
                wanted,
                |block, live| {
                    found.push((block.as_u32(), (regs, live)));
                },
            );
        }
        let live_in =
            Groups::new(function.blocks.len(), &found).expand(|&(regs, mut live), list| {
                while live != 0 {
                    list.push(regs[live.trailing_zeros() as usize]);
                    live &= live - 1;
                }
            });
        Liveness { live_in }
    }

    /// In increasing order.
    pub(crate) fn live_in(&self, block: Block) -> &[Reg] {
        self.live_in.get(block.index())
    }

    /// What is live into the successors of a block, perhaps more than once.
    pub(crate) fn live_out(&self, data: &BlockData) -> impl Iterator<Item = Reg> {
        (data.successors()).flat_map(|target| self.live_in(target).iter().copied())
    }
}

/// What one block does with the registers of one batch.
#[derive(Clone, Copy, Default)]
struct Mentions {
    /// Those that it reads before it defines them.
    exposed: Mask,
    defined: Mask,
}

/// For each batch, the blocks that mention any of its registers.
fn mentions_by_batch(function: &Function) -> Groups<(Block, Mentions)> {
    let batches = function.reg_bound().div_ceil(BATCH);
    let mut all = Vec::with_capacity(4 * function.order.len());
    let mut current = vec![Mentions::default(); batches];
    let mut mentioned = Vec::new();
    for (block, data) in function.iter() {
        let mut visit = |reg: Reg, is_def: bool| {
            let (batch, bit) = (reg.index() / BATCH, 1 << (reg.index() % BATCH));
            let mentions = &mut current[batch];
            if mentions.exposed | mentions.defined == 0 {
                mentioned.push(batch);
            }
            match is_def {
                true => mentions.defined |= bit,
                false => mentions.exposed |= bit & !mentions.defined,
            }
        };
        data.phis.iter().for_each(|&phi| visit(phi, true));
        for inst in &data.insts {
            visit(inst.rs1, false);
            visit(inst.rs2, false);
            visit(inst.rd, true);
        }
        for edge in &data.edges {
            (edge.phi_inputs.iter()).for_each(|&input| visit(input, false));
        }
        for batch in mentioned.drain(..) {
            all.push((batch as u32, (block, std::mem::take(&mut current[batch]))));
        }
    }
    Groups::new(batches, &all)
}

/// What is known of one block, for the current batch.
#[derive(Clone, Copy, Default)]
struct State {
    defined: Mask,
    live_in: Mask,
    /// Whether its predecessors have yet to learn of some of `live_in`.
    is_pending: bool,
}

/// Solves one batch at a time. Between batches, every state is the default.
struct Solver<'a> {
    cfg: &'a Cfg,
    states: Vec<State>,
    pending: Vec<Block>,
    /// The blocks that anything is live into.
    reached: Vec<Block>,
}

impl<'a> Solver<'a> {
    fn new(cfg: &'a Cfg) -> Solver<'a> {
        Solver {
            cfg,
            states: vec![State::default(); cfg.node_bound()],
            pending: Vec::with_capacity(cfg.node_bound()),
            reached: Vec::with_capacity(cfg.node_bound()),
        }
    }

    /// Visits each block that any of `wanted` are live into, with those that are.
    fn solve(
        &mut self,
        mentions: &[(Block, Mentions)],
        wanted: Mask,
        mut visit: impl FnMut(Block, Mask),
    ) {
        for &(block, mentions) in mentions {
            self.states[block.index()].defined = mentions.defined;
            self.add(block, mentions.exposed & wanted);
        }
        while let Some(block) = self.pending.pop() {
            let state = &mut self.states[block.index()];
            state.is_pending = false;
            let live = state.live_in;
            for &source in self.cfg.predecessors(block) {
                self.add(source, live & !self.states[source.index()].defined);
            }
        }
        for block in self.reached.drain(..) {
            visit(
                block,
                std::mem::take(&mut self.states[block.index()]).live_in,
            );
        }
        for (block, _) in mentions {
            self.states[block.index()] = State::default();
        }
    }

    #[inline]
    fn add(&mut self, block: Block, live: Mask) {
        let state = &mut self.states[block.index()];
        if live & !state.live_in == 0 {
            return;
        }
        if state.live_in == 0 {
            self.reached.push(block);
        }
        state.live_in |= live;
        if !std::mem::replace(&mut state.is_pending, true) {
            self.pending.push(block);
        }
    }
}
