//! The dependences between the instructions of one window.

use crate::mir::{Function, Inst, Reg, RegMap};
use crate::target::CoreModel;
use smallvec::SmallVec;

/// The most instructions that are scheduled together: several times what either core can overlap.
pub(super) const MAX_WINDOW: usize = 128;

/// A set of the instructions of a window.
pub(super) type Nodes = u128;

/// The members of `nodes` in increasing order.
pub(super) fn members(mut nodes: Nodes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (nodes != 0).then(|| nodes.trailing_zeros() as usize);
        nodes &= nodes.wrapping_sub(1);
        lowest
    })
}

#[derive(Default)]
pub(super) struct Node {
    /// The instructions that must come before this one.
    pub(super) after: Nodes,
    /// The instructions that must come after this one.
    pub(super) before: Nodes,
    /// The instructions that read its result, each with the cycles that must pass.
    pub(super) readers: SmallVec<[(u8, u32); 3]>,
    /// The cycles from its issue to the end of the longest chain that starts with it.
    pub(super) height: u32,
}

/// What has been done with a register so far in the window.
#[derive(Clone, Copy, Default)]
struct Access {
    writer: Option<u8>,
    readers: Nodes,
}

/// A graph whose memory is reused from window to window.
pub(super) struct DependenceGraph {
    pub(super) nodes: Vec<Node>,
    accesses: RegMap<Access>,
}

impl DependenceGraph {
    pub(super) fn new(function: &Function) -> DependenceGraph {
        DependenceGraph {
            nodes: Vec::new(),
            accesses: function.reg_map(),
        }
    }

    pub(super) fn build(&mut self, window: &[Inst], model: &CoreModel, is_last_fixed: bool) {
        self.nodes.clear();
        self.nodes.resize_with(window.len(), Node::default);
        let (mut loads, mut stores): (Nodes, Nodes) = (0, 0);
        for (index, inst) in window.iter().enumerate() {
            if inst.op.access_bytes().is_some() {
                let is_store = inst.op.is_store();
                // Two loads commute; a store keeps its order with whatever may overlap it.
                for earlier in members(if is_store { loads | stores } else { stores }) {
                    if may_overlap(inst, &window[earlier]) {
                        self.nodes[index].after |= 1 << earlier;
                    }
                }
                *(if is_store { &mut stores } else { &mut loads }) |= 1 << index;
            }
            self.add_registers(window, index, model);
        }
        if is_last_fixed {
            let last = window.len() - 1;
            self.nodes[last].after = (1 << last) - 1;
        }
        for inst in window {
            for reg in [inst.rd, inst.rs1, inst.rs2, Reg::SCRATCH] {
                self.accesses[reg] = Access::default();
            }
        }
        self.allow_late_operands(window, model);
        self.compute_heights(window, model);
    }

    fn add_registers(&mut self, window: &[Inst], index: usize, model: &CoreModel) {
        let inst = &window[index];
        for reg in inst.uses() {
            if let Some(writer) = self.accesses[reg].writer.map(usize::from) {
                let latency = model.latency(window[writer].op.unit());
                self.nodes[index].after |= 1 << writer;
                self.nodes[writer].readers.push((index as u8, latency));
            }
            self.accesses[reg].readers |= 1 << index;
        }
        for reg in inst
            .def()
            .into_iter()
            .chain(inst.writes_scratch().then_some(Reg::SCRATCH))
        {
            // A write waits for the reads of the old value, and for its write.
            let Access { writer, readers } = self.accesses[reg];
            let earlier = readers | writer.map_or(0, |writer| 1 << writer);
            self.nodes[index].after |= earlier & !(1 << index);
            self.accesses[reg] = Access {
                writer: Some(index as u8),
                readers: 0,
            };
        }
    }

    /// Shortens the waits of instructions that can run late, if all that they feed can too.
    fn allow_late_operands(&mut self, window: &[Inst], model: &CoreModel) {
        if model.late_operand_cycles == 0 {
            return;
        }
        let mut may_run_late: Nodes = 0;
        for (index, inst) in window.iter().enumerate().rev() {
            let mut feeds_only_late = true;
            for (reader, latency) in &mut self.nodes[index].readers {
                let user = &window[usize::from(*reader)];
                if may_run_late >> *reader & 1 != 0 || (user.op.is_store() && user.rs1 != inst.rd) {
                    *latency = latency.saturating_sub(model.late_operand_cycles).max(1);
                } else {
                    feeds_only_late = false;
                }
            }
            if inst.op.is_branch() || (inst.op.unit().is_alu() && feeds_only_late) {
                may_run_late |= 1 << index;
            }
        }
    }

    /// Also tells each node which others wait for it.
    fn compute_heights(&mut self, window: &[Inst], model: &CoreModel) {
        for (index, inst) in window.iter().enumerate().rev() {
            let node = &self.nodes[index];
            let chains = (node.readers.iter())
                .map(|&(reader, latency)| latency + self.nodes[usize::from(reader)].height);
            let own = model.latency(inst.op.unit());
            let height = chains.fold(own.max(node.height), u32::max);
            self.nodes[index].height = height;
            for earlier in members(self.nodes[index].after) {
                let earlier = &mut self.nodes[earlier];
                earlier.height = earlier.height.max(height);
                earlier.before |= 1 << index;
            }
        }
    }
}

/// Whether two accesses may touch the same byte. A base register that they share is taken to hold
/// one value: if something between them writes it, that keeps them in order anyway.
fn may_overlap(a: &Inst, b: &Inst) -> bool {
    let end = |inst: &Inst| inst.imm + inst.op.access_bytes().unwrap_or(0);
    let are_apart = (a.rs1, a.symbol) == (b.rs1, b.symbol) && (end(a) <= b.imm || end(b) <= a.imm);
    a.regions.overlaps(b.regions) && !are_apart
}
