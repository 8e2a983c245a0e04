//! Jumps, branches and phis.

use super::Selector;
use crate::mir::{Block, Edge, Inst, Opcode, Reg, RegClass, fits_immediate};
use sysyc_middle::ir::{self, BinaryOp, InstData, Predicate, Value};

/// Where an edge leads.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// A successor of the IR block that is being selected.
    Source(ir::Block),
    /// A block that selection made, with the input of its phi if it has one.
    Block(Block, Option<Reg>),
}

/// An edge whose phi inputs may not have been selected yet.
pub(super) struct UnfilledEdge {
    from: Block,
    edge: usize,
    source: (ir::Block, ir::Block),
}

impl Selector<'_> {
    pub(super) fn add_phi(&mut self, block: Block, class: RegClass) -> Reg {
        let phi = self.function.new_reg(class);
        self.function.blocks[block].phis.push(phi);
        phi
    }

    /// The chance that the IR block being selected is followed by `target`.
    pub(super) fn probability(&self, target: ir::Block) -> f32 {
        (self.frequencies).probability(self.source, self.source_block, target)
    }

    /// Adds an edge to the current block, whose terminator has been emitted.
    pub(super) fn add_edge(&mut self, destination: Destination, probability: f32) {
        let mut from = self.current;
        let (target, input) = match destination {
            Destination::Source(target) => (self.block(target), None),
            Destination::Block(target, input) => (target, input),
        };
        let edges = &mut self.function.blocks[from].edges;
        let mut edge = edges.len();
        edges.push(Edge {
            phi_inputs: Vec::from_iter(input),
            ..Edge::new(target, probability)
        });
        let Destination::Source(target) = destination else {
            return;
        };
        // Later passes put code where a loop is entered, which must not run when it is skipped.
        let enters_loop = (self.loops.headed_by(target))
            .is_some_and(|id| !self.loops.contains(id, self.source_block));
        if enters_loop && self.function.blocks[from].terminator().op != Opcode::Jump {
            (from, edge) = (self.function.split_edge(from, edge), 0);
        }
        if self.source.phis(target).next().is_some() {
            let source = (self.source_block, target);
            self.unfilled_edges
                .push(UnfilledEdge { from, edge, source });
        }
    }

    pub(super) fn fill_edges(&mut self) {
        for UnfilledEdge { from, edge, source } in std::mem::take(&mut self.unfilled_edges) {
            let values = self.source.edge_values(source.0, source.1);
            let source = self.source;
            let scalars = values
                .into_iter()
                .filter(|&it| !source.type_of(it).is_vector());
            // An address may take an instruction, which must come before the jump.
            self.current = from;
            let terminator = self.function.blocks[from].insts.pop();
            let inputs = scalars.map(|value| self.reg(value)).collect();
            self.function.blocks[from].insts.extend(terminator);
            self.function.blocks[from].edges[edge].phi_inputs = inputs;
        }
    }

    pub(super) fn jump(&mut self, destination: Destination) {
        self.emit(Inst::new(Opcode::Jump));
        self.add_edge(destination, 1.0);
    }

    /// Ends the current block with `branch`, which leads to the first destination by this chance.
    pub(super) fn two_way(&mut self, branch: Inst, chance: f32, destinations: [Destination; 2]) {
        self.emit(branch);
        self.add_edge(destinations[0], chance);
        self.add_edge(destinations[1], 1.0 - chance);
    }

    pub(super) fn branch(&mut self, condition: Value, if_true: ir::Block, if_false: ir::Block) {
        let branch = self.branch_if(condition);
        let destinations = [if_true, if_false].map(Destination::Source);
        self.two_way(branch, self.probability(if_true), destinations);
    }

    /// The branch that is taken if `condition` holds.
    pub(super) fn branch_if(&mut self, condition: Value) -> Inst {
        match self.source.def_data(condition) {
            Some(&InstData::Compare {
                predicate,
                lhs,
                rhs,
            }) if !predicate.is_float() => self.compare_and_branch(predicate, lhs, rhs),
            _ => {
                let truth = self.truth_of(condition);
                let op = if truth.inverted {
                    Opcode::Beq
                } else {
                    Opcode::Bne
                };
                Inst::branch(op, truth.reg, Reg::ZERO)
            }
        }
    }

    /// The branch that is taken if `masked` is not zero, where a shift can stand for a long mask.
    fn branch_on_bits(&mut self, masked: Value) -> Option<Inst> {
        let (value, mask) = self.source.as_binary_with(BinaryOp::And, masked)?;
        let is_at_hand = self.source.def_block(masked) == Some(self.source_block);
        (is_at_hand && self.source.uses(masked).len() == 1 && !fits_immediate(mask))
            .then_some(())?;
        let above = (mask.leading_zeros() + self.xlen()).saturating_sub(64);
        let (shift, amount, branch) = match mask {
            _ if mask.count_ones() == 1 => (Opcode::Slli, above, Opcode::Blt),
            _ if mask & mask.wrapping_add(1) == 0 => (Opcode::Slli, above, Opcode::Bne),
            // Above an `i32`, its register repeats its top bit, which is then in the mask.
            _ if mask | mask.wrapping_sub(1) == -1 => {
                (Opcode::Srai, mask.trailing_zeros(), Opcode::Bne)
            }
            _ => return None,
        };
        let reg = self.reg(value);
        let shifted = self.emit_immediate(shift, reg, amount.into());
        Some(Inst::branch(branch, shifted, Reg::ZERO))
    }

    fn compare_and_branch(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Inst {
        use Predicate::*;
        if self.number(lhs).is_some() && self.number(rhs).is_none() {
            return self.compare_and_branch(predicate.swapped(), rhs, lhs);
        }
        if matches!(predicate, Eq | Ne)
            && self.number(rhs) == Some(0)
            && let Some(if_any) = self.branch_on_bits(lhs)
        {
            let op = if predicate == Ne {
                if_any.op
            } else {
                if_any.op.inverted()
            };
            return Inst { op, ..if_any };
        }
        let left = self.reg(lhs);
        // Zero is the one number that needs no register.
        let (predicate, right) = match (predicate, self.number(rhs)) {
            (Slt, Some(1)) => (Sle, Reg::ZERO),
            (Sge, Some(1)) => (Sgt, Reg::ZERO),
            (Sle, Some(-1)) => (Slt, Reg::ZERO),
            (Sgt, Some(-1)) => (Sge, Reg::ZERO),
            (Ult, Some(1)) => (Eq, Reg::ZERO),
            (Uge, Some(1)) => (Ne, Reg::ZERO),
            _ => (predicate, self.reg(rhs)),
        };
        match predicate {
            Eq => Inst::branch(Opcode::Beq, left, right),
            Ne => Inst::branch(Opcode::Bne, left, right),
            Slt => Inst::branch(Opcode::Blt, left, right),
            Sge => Inst::branch(Opcode::Bge, left, right),
            Sgt => Inst::branch(Opcode::Blt, right, left),
            Sle => Inst::branch(Opcode::Bge, right, left),
            Ult => Inst::branch(Opcode::Bltu, left, right),
            Uge => Inst::branch(Opcode::Bgeu, left, right),
            Ugt => Inst::branch(Opcode::Bltu, right, left),
            Ule => Inst::branch(Opcode::Bgeu, right, left),
            _ => unreachable!("no branch tests `{predicate}`"),
        }
    }
}
