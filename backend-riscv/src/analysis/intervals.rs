//! Live intervals: where each register is live, once the blocks are laid end to end.

use super::{LiveSet, Liveness};
use crate::mir::{Block, Function, Reg, RegMap};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// A point in the code. A block's start is even, and so is the point where an instruction reads;
/// the instruction writes at the next one.
pub(crate) type Position = u32;

/// The positions `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) start: Position,
    pub(crate) end: Position,
}

/// The live ranges of the virtual registers of one function.
pub(crate) struct Intervals {
    starts: SecondaryMap<Block, Position>,
    ranges: RegMap<SmallVec<[Range; 2]>>,
}

impl Intervals {
    /// The intervals of the registers that pass `is_wanted`, with the blocks in `order`.
    pub(crate) fn new(
        function: &Function,
        order: &[Block],
        liveness: &Liveness,
        is_wanted: impl Fn(Reg) -> bool,
    ) -> Intervals {
        let mut this = Intervals {
            starts: SecondaryMap::new(),
            ranges: function.reg_map(),
        };
        let mut next = 0;
        for &block in order {
            this.starts[block] = next;
            next = this.reading(block, function.blocks[block].insts.len());
        }
        // Ranges are found last first. While a register is live, its latest one is still open.
        let mut live = LiveSet::new(function);
        let is_wanted = |reg: &Reg| reg.is_virtual() && is_wanted(*reg);
        for &block in order.iter().rev() {
            let data = &function.blocks[block];
            let (start, end) = (this.start(block), this.reading(block, data.insts.len()));
            let inputs = data
                .edges
                .iter()
                .flat_map(|it| it.phi_inputs.iter().copied());
            live.reset(liveness.live_out(data).chain(inputs.filter(is_wanted)));
            for &reg in live.members() {
                match this.ranges[reg].last_mut() {
                    Some(following) if following.start == end => following.start = start,
                    _ => this.ranges[reg].push(Range { start, end }),
                }
            }
            for (index, inst) in data.insts.iter().enumerate().rev() {
                let reading = this.reading(block, index);
                if is_wanted(&inst.rd) {
                    this.define(inst.rd, reading + 1, live.remove(inst.rd));
                }
                for reg in inst
                    .uses()
                    .filter(|reg| is_wanted(reg) && live.insert(*reg))
                {
                    let end = reading + 1;
                    this.ranges[reg].push(Range { start, end });
                }
            }
            for phi in data.phis.iter().copied().filter(is_wanted) {
                this.define(phi, start, live.remove(phi));
            }
        }
        for &reg in function.virtual_regs() {
            this.ranges[reg].reverse();
        }
        this
    }

    fn define(&mut self, reg: Reg, start: Position, is_live: bool) {
        match self.ranges[reg].last_mut() {
            Some(open) if is_live => open.start = start,
            _ => self.ranges[reg].push(Range {
                start,
                end: start + 1,
            }),
        }
    }

    pub(crate) fn start(&self, block: Block) -> Position {
        self.starts[block]
    }

    /// Where the instruction of `block` with this index reads its operands.
    pub(crate) fn reading(&self, block: Block, index: usize) -> Position {
        self.starts[block] + 2 + 2 * index as Position
    }

    /// The ranges of `reg` in increasing order. Each definition starts one of its own.
    pub(crate) fn ranges(&self, reg: Reg) -> &[Range] {
        &self.ranges[reg]
    }
}
