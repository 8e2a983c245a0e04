//! The scan itself: choosing a register for each piece of each live interval.

use super::Assignment;
use crate::analysis::{Intervals, Position, Range};
use crate::mir::{Function, Reg, RegMap};
use crate::regalloc::registers::Registers;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NEVER: Position = Position::MAX;

/// A part of a live range that is to have one register.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    start: Position,
    end: Position,
    reg: Reg,
}

pub(super) fn assign(
    function: &Function,
    intervals: &Intervals,
    registers: &Registers,
) -> Assignment {
    let mut scan = Scan {
        registers,
        unhandled: BinaryHeap::new(),
        occupants: [Piece::default(); Reg::PHYSICAL_COUNT],
        reserved: reserved_ranges(function, intervals),
        mentions: function.reg_map(),
        hints: function.reg_map(),
        assignment: Assignment(function.reg_map()),
    };
    for (block, data) in function.iter() {
        for (index, inst) in data.insts.iter().enumerate() {
            let reading = intervals.reading(block, index);
            for reg in inst.virtual_uses() {
                scan.mentions[reg].push(reading);
            }
            if let Some(reg) = inst.virtual_def() {
                scan.mentions[reg].push(reading + 1);
                scan.hints[reg] = inst.rs1;
            } else if inst.is_copy() && inst.rs1.is_virtual() {
                scan.hints[inst.rs1] = inst.rd;
            }
        }
    }
    let pieces = function.virtual_regs().iter().flat_map(|&reg| {
        let ranges = intervals.ranges(reg).iter();
        ranges.map(move |&Range { start, end }| Reverse(Piece { start, end, reg }))
    });
    scan.unhandled = pieces.collect();
    while let Some(Reverse(piece)) = scan.unhandled.pop() {
        scan.handle(piece);
    }
    scan.assignment
}

/// For each physical register, where the calling convention uses it, last first.
fn reserved_ranges(function: &Function, intervals: &Intervals) -> Vec<Vec<Range>> {
    let mut reserved = vec![Vec::new(); Reg::PHYSICAL_COUNT];
    for reg in function.parameters.iter() {
        reserved[reg.index()].push(Range { start: 0, end: 1 });
    }
    for (block, data) in function.iter() {
        for (index, inst) in data.insts.iter().enumerate() {
            let reading = intervals.reading(block, index);
            for reg in function.physical_uses(inst).iter() {
                if let Some(range) = reserved[reg.index()].last_mut() {
                    range.end = reading + 1;
                }
            }
            for reg in function.physical_defs(inst).iter() {
                let (start, end) = (reading + 1, reading + 2);
                reserved[reg.index()].push(Range { start, end });
            }
        }
    }
    reserved.iter_mut().for_each(|ranges| ranges.reverse());
    reserved
}

struct Scan<'a> {
    registers: &'a Registers,
    unhandled: BinaryHeap<Reverse<Piece>>,
    /// The latest piece that each physical register was given.
    occupants: [Piece; Reg::PHYSICAL_COUNT],
    reserved: Vec<Vec<Range>>,
    /// Where each virtual register is read or written, in increasing order.
    mentions: RegMap<SmallVec<[Position; 4]>>,
    /// A register, of either kind, that it would be good to share with.
    hints: RegMap<Reg>,
    assignment: Assignment,
}

impl Scan<'_> {
    fn handle(&mut self, piece: Piece) {
        let first_mention = self.next_mention(piece, piece.start);
        let mut best = (piece.start, Reg::ZERO);
        let hint = self.hint(piece.reg);
        for &physical in hint
            .iter()
            .chain(self.registers.preferred(piece.reg.class()))
        {
            if self.occupants[physical.index()].end <= piece.start {
                let end = self.available_until(physical, piece);
                if end == piece.end {
                    return self.give(piece, physical, end);
                }
                best = if end > best.0 { (end, physical) } else { best };
            }
        }
        if best.0 > first_mention {
            return self.give(piece, best.1, best.0);
        }
        match self.victim(piece, first_mention) {
            Some(physical) => {
                self.evict(physical, piece.start);
                let end = self.available_until(physical, piece);
                self.give(piece, physical, end);
            }
            None => {
                assert!(first_mention > piece.start, "out of registers");
                self.postpone(piece, first_mention);
            }
        }
    }

    fn hint(&self, reg: Reg) -> Option<Reg> {
        let latest = |reg| self.assignment.0[reg].last().map(|&(_, physical)| physical);
        let hint = match self.hints[reg] {
            other if other.is_virtual() => latest(other),
            physical => Some(physical),
        };
        let allowed = self.registers.all.in_class(reg.class());
        latest(reg).or(hint).filter(|&it| allowed.contains(it))
    }

    /// The first place at or after `from` where `piece` must be in a register.
    fn next_mention(&self, piece: Piece, from: Position) -> Position {
        let mentions = &self.mentions[piece.reg];
        let next = mentions.get(mentions.partition_point(|&at| at < from));
        next.copied().filter(|&at| at < piece.end).unwrap_or(NEVER)
    }

    /// How far `piece` can have `physical` before the convention needs it.
    fn available_until(&mut self, physical: Reg, piece: Piece) -> Position {
        let reserved = &mut self.reserved[physical.index()];
        while reserved.pop_if(|range| range.end <= piece.start).is_some() {}
        match reserved.last() {
            // A value can only move between instructions.
            Some(next) if next.start < piece.end => next.start & !1,
            _ => piece.end,
        }
    }

    /// The register whose occupant is needed last, if that is after `needed`.
    fn victim(&mut self, piece: Piece, needed: Position) -> Option<Reg> {
        let mut best = (needed, None);
        for &physical in self.registers.preferred(piece.reg.class()) {
            let occupant = self.occupants[physical.index()];
            if occupant.end > piece.start && self.available_until(physical, piece) > needed {
                let next = self.next_mention(occupant, piece.start);
                best = if next > best.0 {
                    (next, Some(physical))
                } else {
                    best
                };
            }
        }
        best.1
    }

    /// Puts `piece` in `physical` up to `end`, and leaves the rest for later.
    fn give(&mut self, piece: Piece, physical: Reg, end: Position) {
        self.occupants[physical.index()] = Piece { end, ..piece };
        let start = piece.start;
        self.assignment.0[piece.reg].push((Range { start, end }, physical));
        self.postpone(piece, end);
    }

    fn evict(&mut self, physical: Reg, from: Position) {
        let occupant = self.occupants[physical.index()];
        let pieces = &mut self.assignment.0[occupant.reg];
        pieces.pop();
        if occupant.start < from {
            let (start, end) = (occupant.start, from);
            pieces.push((Range { start, end }, physical));
        }
        self.postpone(occupant, self.next_mention(occupant, from));
    }

    /// Queues what is left of `piece` from `start` on.
    fn postpone(&mut self, piece: Piece, start: Position) {
        if start < piece.end {
            self.unhandled.push(Reverse(Piece { start, ..piece }));
        }
    }
}
