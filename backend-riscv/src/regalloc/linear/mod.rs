//! Linear scan with interval splitting (after Wimmer and Mössenböck).
//!
//! The blocks are laid end to end, and each live range is a piece of that line. [`scan`] gives the
//! pieces registers in order of their start, splitting a piece where its register is needed for
//! something else. A value is in memory wherever it is live and has no piece. [`resolve`] then adds
//! the moves that join the pieces up, within blocks and on edges.
//!
//! A range that follows a hole is a piece like any other, steered to the register of the one
//! before. So there is no set of inactive intervals to search, and the scan stays linear.

mod resolve;
mod scan;

use super::homes::SpillNote;
use super::registers::Registers;
use crate::analysis::{Cfg, Intervals, Liveness, Position, Range};
use crate::mir::{Function, Reg, RegMap};
use smallvec::SmallVec;

pub(super) fn allocate(function: &mut Function, registers: &Registers) -> Vec<SpillNote> {
    let cfg = Cfg::new(function);
    let liveness = Liveness::new(function, &cfg);
    let intervals = Intervals::new(function, &function.order, &liveness, |_| true);
    let assignment = scan::assign(function, &intervals, registers);
    resolve::rewrite(function, &cfg, &liveness, &intervals, &assignment)
}

/// For each virtual register, the ranges in which it has a physical one, in increasing order.
struct Assignment(RegMap<SmallVec<[(Range, Reg); 2]>>);

impl Assignment {
    /// The physical register that holds `reg` at `position`.
    fn at(&self, reg: Reg, position: Position) -> Option<Reg> {
        let pieces = &self.0[reg];
        let first_unfinished = pieces.partition_point(|(range, _)| range.end <= position);
        let &(range, physical) = pieces.get(first_unfinished)?;
        (range.start <= position).then_some(physical)
    }
}
