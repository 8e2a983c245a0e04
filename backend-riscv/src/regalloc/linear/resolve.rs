//! Rewrites a function with the registers that the scan chose, and joins the pieces up.
//!
//! A value that is ever reloaded is stored after each of its definitions. Its slot is then always
//! up to date, so leaving a register needs no instruction, and neither does breaking a cycle of moves.

use super::Assignment;
use crate::analysis::{Cfg, Intervals, Liveness, Position};
use crate::mir::{Block, Function, Inst, Reg};
use crate::parallel_copy::{self, Step};
use crate::regalloc::homes::{Homes, SpillNote};

/// A value that must get into the register `to`, from another or else from its home.
#[derive(Clone, Copy)]
struct Move {
    value: Reg,
    to: Reg,
    from: Option<Reg>,
}

struct Resolver {
    homes: Homes,
}

pub(super) fn rewrite(
    function: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    intervals: &Intervals,
    assignment: &Assignment,
) -> Vec<SpillNote> {
    let mut resolver = Resolver {
        homes: Homes::new(function),
    };
    // Every reload must be known before the definitions are rewritten with their stores.
    let within_blocks = resolver.moves_within_blocks(function, intervals, assignment);
    let on_edges = resolver.moves_on_edges(function, liveness, intervals, assignment);

    let mut within_blocks = within_blocks.into_iter().peekable();
    for block in function.order.clone() {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut insts = Vec::with_capacity(old.len());
        for (index, mut inst) in old.into_iter().enumerate() {
            let reading = intervals.reading(block, index);
            if let Some((_, moves)) = within_blocks.next_if(|(at, _)| *at == reading) {
                insts.extend(moves.iter().map(|it| it.at(inst.span)));
            }
            let register = |reg, at| assignment.at(reg, at).expect("an operand has a register");
            inst.map_uses(|reg| register(reg, reading));
            let slot = resolver.homes.slot(inst.rd);
            if inst.rd.is_virtual() {
                inst.rd = register(inst.rd, reading + 1);
            }
            insts.push(inst);
            insts.extend(slot.map(|slot| Inst::spill(slot, inst.rd).at(inst.span)));
        }
        function.blocks[block].insts = insts;
    }
    for EdgeMoves { block, edge, insts } in on_edges {
        let target = function.blocks[block].edges[edge].target;
        function.insert_on_edge(block, edge, cfg.has_one_way_in(target), &insts);
    }
    resolver.homes.notes(function)
}

/// The instructions to add on one edge out of `block`.
struct EdgeMoves {
    block: Block,
    edge: usize,
    insts: Vec<Inst>,
}

impl Resolver {
    /// The instructions to add before the one that reads at each position, in increasing order.
    fn moves_within_blocks(
        &mut self,
        function: &mut Function,
        intervals: &Intervals,
        assignment: &Assignment,
    ) -> Vec<(Position, Vec<Inst>)> {
        let starts: Vec<Position> = function
            .order
            .iter()
            .map(|&it| intervals.start(it))
            .collect();
        let mut moves = Vec::new();
        for &value in function.virtual_regs() {
            for &(range, to) in &assignment.0[value] {
                let is_definition = range.start % 2 == 1;
                if !is_definition && starts.binary_search(&range.start).is_err() {
                    let from = assignment.at(value, range.start - 1);
                    moves.push((range.start, Move { value, to, from }));
                }
            }
        }
        moves.sort_by_key(|&(position, _)| position);
        let groups = moves.chunk_by(|a, b| a.0 == b.0).map(|group| {
            let moves: Vec<Move> = group.iter().map(|&(_, it)| it).collect();
            (group[0].0, self.sequence(function, &moves))
        });
        groups.collect()
    }

    fn moves_on_edges(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        intervals: &Intervals,
        assignment: &Assignment,
    ) -> Vec<EdgeMoves> {
        let mut found = Vec::new();
        for block in function.order.clone() {
            let last = intervals.reading(block, function.blocks[block].body().len()) + 1;
            for edge in 0..function.blocks[block].edges.len() {
                let target = function.blocks[block].edges[edge].target;
                let moves = liveness.live_in(target).iter().filter_map(|&value| {
                    let to = assignment.at(value, intervals.start(target))?;
                    let from = assignment.at(value, last);
                    (from != Some(to)).then_some(Move { value, to, from })
                });
                let moves: Vec<Move> = moves.collect();
                if !moves.is_empty() {
                    let insts = self.sequence(function, &moves);
                    found.push(EdgeMoves { block, edge, insts });
                }
            }
        }
        found
    }

    /// Instructions that make all of `moves` as if at once.
    fn sequence(&mut self, function: &mut Function, moves: &[Move]) -> Vec<Inst> {
        let copies: Vec<_> = moves
            .iter()
            .filter_map(|it| Some((it.to, it.from?)))
            .collect();
        let mut insts = Vec::new();
        let mut restored = Vec::new();
        parallel_copy::sequence(&copies, |step| match step {
            Step::Copy { to, from } => insts.push(Inst::copy(to, from)),
            Step::Save(_) => {}
            Step::Restore(to) => restored.push(to),
        });
        for it in moves {
            if it.from.is_none() || restored.contains(&it.to) {
                insts.push(self.homes.reload(function, it.value, it.to));
            }
        }
        insts
    }
}
