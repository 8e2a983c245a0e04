//! The dependences between the instructions of one window.
//!
//! An order that follows from others need not have an edge of its own.

use crate::mir::{Form, Function, Inst, Reg, RegMap};
use crate::target::{CoreModel, Port};

/// The most instructions that are scheduled together: several times what any core can overlap.
pub(super) const MAX_WINDOW: usize = 128;

/// A set of the instructions of a window.
pub(super) type Nodes = u128;

/// The set of the instruction with this index. To look it up is quicker than to shift two words.
pub(super) fn only(index: usize) -> Nodes {
    static SETS: [Nodes; MAX_WINDOW] = {
        let mut sets = [1; MAX_WINDOW];
        let mut index = 0;
        while index < MAX_WINDOW {
            sets[index] <<= index;
            index += 1;
        }
        sets
    };
    SETS[index]
}

/// The members of `nodes` in increasing order.
pub(super) fn members(nodes: Nodes) -> impl Iterator<Item = usize> {
    let (mut word, mut next_word, mut base) = (nodes as u64, (nodes >> u64::BITS) as u64, 0);
    std::iter::from_fn(move || {
        if word == 0 {
            if next_word == 0 {
                return None;
            }
            (word, next_word, base) = (next_word, 0, u64::BITS);
        }
        let lowest = base + word.trailing_zeros();
        word &= word - 1;
        Some(lowest as usize)
    })
}

/// An operand that is computed within the window.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) writer: u8,
    /// The cycles that must pass from the writer's issue to the reader's.
    pub(super) latency: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The instructions that must come directly before this one.
    pub(super) after: Nodes,
    /// The instructions that must come directly after this one.
    pub(super) before: Nodes,
    pub(super) operands: [Option<Operand>; 2],
    pub(super) port: Option<Port>,
    latency: u32,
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
            accesses: match function.form {
                Form::Ssa | Form::Virtual => function.reg_map(),
                Form::Allocated | Form::Framed => RegMap::new(Reg::PHYSICAL_COUNT),
            },
        }
    }

    pub(super) fn build(&mut self, window: &[Inst], model: &CoreModel, is_last_fixed: bool) {
        self.nodes.clear();
        for inst in window {
            self.add_node(inst, model);
        }
        for inst in window {
            for reg in [inst.rd, inst.rs1, inst.rs2] {
                self.accesses[reg] = Access::default();
            }
        }
        self.accesses[Reg::SCRATCH] = Access::default();
        self.order_memory(window);
        if is_last_fixed {
            let last = window.len() - 1;
            let awaited = self.nodes.iter().fold(0, |set, node| set | node.after);
            self.nodes[last].after |= (only(last) - 1) & !awaited;
        }
        self.allow_late_operands(window, model);
        self.compute_heights();
    }

    /// Adds the node of the next instruction, with what its registers make it wait for.
    fn add_node(&mut self, inst: &Inst, model: &CoreModel) {
        let index = self.nodes.len();
        let (mut after, mut operands) = (0, [None; 2]);
        for (reg, operand) in [inst.rs1, inst.rs2].into_iter().zip(&mut operands) {
            // Nothing writes `zero`, so to read it orders nothing.
            let access = &mut self.accesses[reg];
            access.readers |= only(index);
            if let Some(writer) = access.writer {
                after |= only(writer.into());
                let latency = self.nodes[usize::from(writer)].latency;
                *operand = Some(Operand { writer, latency });
            }
        }
        // A write waits for the reads of the old value, and for its write.
        let mut write = |reg: Reg| {
            let new = Access {
                writer: Some(index as u8),
                readers: 0,
            };
            let old = std::mem::replace(&mut self.accesses[reg], new);
            after |= old.readers | old.writer.map_or(0, |writer| only(writer.into()));
        };
        if let Some(reg) = inst.def() {
            write(reg);
        }
        if inst.writes_scratch() {
            write(Reg::SCRATCH);
        }
        let timing = model.timing(inst.op.unit());
        self.nodes.push(Node {
            after: after & !only(index),
            before: 0,
            operands,
            port: timing.port,
            latency: timing.latency,
            height: timing.latency,
        });
    }

    /// Two loads commute; a store keeps its order with whatever may overlap it.
    fn order_memory(&mut self, window: &[Inst]) {
        if !window.iter().any(|inst| inst.op.is_store()) {
            return;
        }
        let (mut loads, mut stores): (Nodes, Nodes) = (0, 0);
        // For each instruction, all that it comes after, directly or not.
        let mut ancestors: Vec<Nodes> = Vec::with_capacity(window.len());
        for (index, (inst, node)) in window.iter().zip(&mut self.nodes).enumerate() {
            let mut ordered = members(node.after).fold(node.after, |set, it| set | ancestors[it]);
            if inst.op.access_bytes().is_some() {
                let is_store = inst.op.is_store();
                let mut open = (if is_store { loads | stores } else { stores }) & !ordered;
                while let Some(latest) = open.checked_ilog2().map(|it| it as usize) {
                    open &= !only(latest);
                    if may_overlap(inst, &window[latest]) {
                        node.after |= only(latest);
                        ordered |= only(latest) | ancestors[latest];
                        open &= !ordered;
                    }
                }
                *(if is_store { &mut stores } else { &mut loads }) |= only(index);
            }
            ancestors.push(ordered);
        }
    }

    /// Shortens the waits of instructions that can run late, if all that they feed can too.
    fn allow_late_operands(&mut self, window: &[Inst], model: &CoreModel) {
        if model.late_operand_cycles == 0 {
            return;
        }
        let mut needed_early: Nodes = 0;
        for (index, inst) in window.iter().enumerate().rev() {
            let may_run_late =
                inst.op.is_branch() || (inst.op.unit().is_alu() && needed_early & only(index) == 0);
            for Operand { writer, latency } in self.nodes[index].operands.iter_mut().flatten() {
                let writer = usize::from(*writer);
                if may_run_late || (inst.op.is_store() && inst.rs1 != window[writer].rd) {
                    *latency = latency.saturating_sub(model.late_operand_cycles).max(1);
                } else {
                    needed_early |= only(writer);
                }
            }
        }
    }

    /// Also tells each node which others wait for it.
    fn compute_heights(&mut self) {
        let mut rest = self.nodes.as_mut_slice();
        while let Some((node, earlier)) = rest.split_last_mut() {
            for operand in node.operands.iter().flatten() {
                let writer = &mut earlier[usize::from(operand.writer)];
                writer.height = writer.height.max(operand.latency + node.height);
            }
            let this = only(earlier.len());
            for index in members(node.after) {
                earlier[index].height = earlier[index].height.max(node.height);
                earlier[index].before |= this;
            }
            rest = earlier;
        }
    }
}

/// Whether two accesses may touch the same byte. A base register that they share is taken to hold
/// one value: if something between them writes it, that keeps them in order anyway.
fn may_overlap(a: &Inst, b: &Inst) -> bool {
    let end = |inst: &Inst| inst.imm + inst.op.access_bytes().unwrap_or(0);
    let are_apart =
        || (a.rs1, a.symbol) == (b.rs1, b.symbol) && (end(a) <= b.imm || end(b) <= a.imm);
    a.regions.overlaps(b.regions) && !are_apart()
}
