//! `if-convert`: replaces a branch that would often be mispredicted by selects.
//!
//! Both sides of a small `if` are computed, and each phi where they meet chooses between their
//! results. The sides may hold arithmetic, and either loads that are known to be in bounds or one
//! store each to the same address. It pays when the extra work is less than the expected loss to
//! [misprediction](predictability).

mod predictability;

use crate::Target;
use crate::analysis::{Loops, is_dereferenceable};
use crate::ir::{
    BinaryOp, Block, Branch, Builder, Function, Inst, InstData, Position, UnaryOp, Value,
};
use crate::pass::Context;
use crate::transform::support::{size_of, weight};

/// The cycles from a branch's operands to its resolution, lost on top of the pipeline's refill.
const RESOLUTION_CYCLES: f32 = 3.0;

/// What a well predicted branch costs, in instructions: itself and the break in fetching.
const BRANCH_COST: f32 = 2.0;
/// The cycles that overlapping a loop's iterations is expected to save, for each of its instructions.
const OVERLAP_GAIN: f32 = 0.05;
/// A loop of more blocks than this is not expected to become one.
const MAX_STRAIGHTENED_BLOCKS: usize = 16;
/// Sides larger than this never pay, so they are not even looked at.
const MAX_SIDE: usize = 12;

/// A branch whose sides meet again at once. A side that is the edge itself has no block.
struct Diamond {
    head: Block,
    condition: Value,
    sides: [Option<Block>; 2],
    join: Block,
    /// The last instruction of each side, if they store to the same address.
    stores: Option<[Inst; 2]>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let is_head = |block| Diamond::at(function, block).is_some();
    if !function.blocks().any(is_head) {
        return;
    }
    let ranges = context.shallow_ranges(function);
    // Inner `if`s come first, so that the one around them may qualify too.
    let mut joins = Vec::new();
    for &head in tree.reverse_postorder().iter().rev() {
        let head_left = Some(head).filter(|&it| function.has_block(it));
        let Some(diamond) = head_left.and_then(|it| Diamond::at(function, it)) else {
            continue;
        };
        let span = function.terminator_span(head);
        // Both sides will run, so a load must be safe on the path that skipped it.
        let is_harmless = |inst| match *function.data(inst) {
            InstData::Load { ty, address } => {
                let range_of = |index| ranges.at(function, index, head);
                is_dereferenceable(function, context.module(), (address, ty.bytes()), range_of)
            }
            ref data => data.is_pure(),
        };
        if !diamond.body(function).all(is_harmless) {
            continue;
        }
        match diamond.verdict(function, &loops, context.target()) {
            Ok(()) => {
                context.applied(span, "branch replaced by selects");
                context.count("branches converted", 1);
                diamond.convert(function);
                if function.predecessors(diamond.join).len() == 1 {
                    // Appending a long block to each of a row of short ones would be quadratic.
                    if function.insts(diamond.join).nth(MAX_SIDE).is_none() {
                        function.merge_into_predecessor(diamond.join);
                    } else {
                        joins.push(diamond.join);
                    }
                }
            }
            Err(reason) => context.missed(span, format_args!("branch kept: {reason}")),
        }
    }
    joins
        .into_iter()
        .rev()
        .for_each(|join| function.merge_into_predecessor(join));
}

impl Diamond {
    fn at(function: &Function, head: Block) -> Option<Diamond> {
        let Branch {
            condition,
            if_true,
            if_false,
            ..
        } = function.branch(head)?;
        let next = |side: Block| match (function.predecessors(side), function.successors(side)) {
            ([_], &[next]) if function.insts(side).nth(MAX_SIDE).is_none() => Some(next),
            _ => None,
        };
        let (sides, join) = match (next(if_true), next(if_false)) {
            (Some(a), Some(b)) if a == b => ([Some(if_true), Some(if_false)], a),
            (Some(join), _) if join == if_false => ([Some(if_true), None], join),
            (_, Some(join)) if join == if_true => ([None, Some(if_false)], join),
            _ => return None,
        };
        let stores = sides[0]
            .zip(sides[1])
            .and_then(|sides| matching_stores(function, sides.into()));
        let diamond = Diamond {
            head,
            condition,
            sides,
            join,
            stores,
        };
        // A load may not follow the store, which moves to the end.
        let is_movable = |inst| {
            function.data(inst).is_pure()
                || (stores.is_none() && matches!(function.data(inst), InstData::Load { .. }))
        };
        let movable = diamond.body(function).all(is_movable);
        let has_vector = function
            .phis(join)
            .any(|(_, it)| function.type_of(it).is_vector());
        (movable && !has_vector && join != head).then_some(diamond)
    }

    /// The instructions that would run whatever the condition.
    fn body(&self, function: &Function) -> impl Iterator<Item = Inst> {
        let insts = self
            .sides
            .into_iter()
            .flatten()
            .flat_map(|side| function.insts(side));
        insts.filter(|inst| {
            !function.data(*inst).is_terminator()
                && !self.stores.is_some_and(|it| it.contains(inst))
        })
    }

    fn ends(&self) -> [Block; 2] {
        self.sides.map(|side| side.unwrap_or(self.head))
    }

    /// The pairs of values that selects would choose between.
    fn choices(&self, function: &Function) -> Vec<[Value; 2]> {
        let merged = function
            .phis(self.join)
            .map(|(phi, _)| self.ends().map(|end| function.phi_input(phi, end)));
        let stored = self
            .stores
            .and_then(|[a, b]| function.data(a).operand(0).zip(function.data(b).operand(0)));
        merged.chain(stored.map(<[Value; 2]>::from)).collect()
    }

    fn verdict(
        &self,
        function: &Function,
        loops: &Loops<Block>,
        target: &dyn Target,
    ) -> Result<(), &'static str> {
        let cost_of = |inst| match *function.data(inst) {
            InstData::Binary { op, rhs, .. }
                if op.is_float() || (op.is_division() && function.as_constant(rhs).is_none()) =>
            {
                target.latency(op)
            }
            _ => weight(function, inst),
        };
        // On average half of the sides' work was done before.
        let speculated = self.body(function).map(cost_of).sum::<u32>() as f32 / 2.0;
        let choices = self.choices(function);
        let selects: u32 = choices
            .iter()
            .map(|&it| select_cost(function, target, self.condition, it))
            .sum();
        let extra_cycles =
            (speculated + selects as f32 + 1.0 - BRANCH_COST) / target.issue_width() as f32;
        let miss_rate = predictability::miss_rate(function, loops, self.head, self.join);
        let lost_cycles = miss_rate * (target.mispredict_penalty() as f32 + RESOLUTION_CYCLES);
        // A predicted branch lets the next iteration start at once. A select makes it wait for the load.
        let is_chained = miss_rate <= predictability::BIASED
            && predictability::steers_own_load(function, loops, self.head, self.join);
        if is_chained {
            Err("the next iteration would wait for its test")
        } else if extra_cycles <= lost_cycles + self.straightening_gain(function, loops) {
            Ok(())
        } else if miss_rate < predictability::BIASED {
            Err("it should be predicted well")
        } else {
            Err("computing both sides would cost more than mispredicting it")
        }
    }

    /// The cycles gained if this is the last branch within a long loop, whose iterations can then be overlapped.
    fn straightening_gain(&self, function: &Function, loops: &Loops<Block>) -> f32 {
        let Some(id) = loops
            .innermost(self.head)
            .filter(|&it| loops.children(it).is_empty())
        else {
            return 0.0;
        };
        let blocks = loops.blocks(id).iter().take(MAX_STRAIGHTENED_BLOCKS + 1);
        let left: Vec<Block> = blocks
            .copied()
            .filter(|&it| function.has_block(it))
            .collect();
        let tests = left.iter().filter(|&&it| function.successors(it).len() > 1);
        let is_last = loops.blocks(id).len() <= MAX_STRAIGHTENED_BLOCKS && tests.count() == 2;
        let is_plain = || {
            function
                .insts_in(&left)
                .all(|it| function.data(it).callee().is_none())
        };
        match is_last && is_plain() {
            true => size_of(function, &left) as f32 * OVERLAP_GAIN,
            false => 0.0,
        }
    }

    fn convert(&self, function: &mut Function) {
        let choices = self.choices(function);
        for inst in self.body(function).collect::<Vec<Inst>>() {
            function.move_inst(inst, Position::End(self.head));
        }
        let mut builder = Builder::at_end(function, self.head);
        let choose = |[a, b]: [Value; 2]| match a == b {
            true => a,
            false => builder.select(self.condition, a, b),
        };
        let chosen: Vec<Value> = choices.into_iter().map(choose).collect();
        if let Some(([store, _], &value)) = self.stores.zip(chosen.last()) {
            function.set_operand(store, 0, value);
            function.move_inst(store, Position::End(self.head));
        }
        function.set_jump(self.head, self.join);
        function.set_edge_values(self.head, self.join, &chosen);
        self.sides
            .into_iter()
            .flatten()
            .for_each(|side| function.remove_block(side));
    }
}

/// The only store of each side, if both have the same address and type.
fn matching_stores(function: &Function, sides: [Block; 2]) -> Option<[Inst; 2]> {
    let [a, b] = sides.map(|side| {
        function
            .insts(side)
            .find_map(|inst| match *function.data(inst) {
                InstData::Store { value, address } => {
                    Some((inst, function.type_of(value), address))
                }
                _ => None,
            })
    });
    let ((a, a_type, a_address), (b, b_type, b_address)) = a.zip(b)?;
    (a_type == b_type && is_same(function, a_address, b_address, 3)).then_some([a, b])
}

/// Whether two values are one, or the same arithmetic on the same values.
fn is_same(function: &Function, a: Value, b: Value, depth: u32) -> bool {
    let Some((left, right)) = function
        .def_data(a)
        .zip(function.def_data(b))
        .filter(|_| a != b && depth > 0)
    else {
        return a == b;
    };
    let (mut blended, mut others) = (left.clone(), right.operands());
    blended.map_operands(|own| {
        others
            .next()
            .filter(|&it| is_same(function, own, it, depth - 1))
            .unwrap_or(own)
    });
    left.is_pure() && blended == *right
}

/// The instructions that choosing takes on a machine with no conditional move.
fn select_cost(
    function: &Function,
    target: &dyn Target,
    condition: Value,
    [a, b]: [Value; 2],
) -> u32 {
    let added = |sum: Value, base: Value| match function.as_binary(sum)? {
        (BinaryOp::Add | BinaryOp::Sub, lhs, rhs) if lhs == base => Some(rhs),
        (BinaryOp::Add, lhs, rhs) if rhs == base => Some(lhs),
        _ => None,
    };
    let negates = |x, y| match function.def_data(x) {
        Some(&InstData::Unary { op, operand, .. }) => op == UnaryOp::FNeg && operand == y,
        _ => false,
    };
    let compared = function.as_compare(condition).map(|it| [it.1, it.2]);
    let is_extreme = compared == Some([a, b]) || compared == Some([b, a]);
    let term = added(a, b).or(added(b, a));
    match (function.as_integer(a), function.as_integer(b), term) {
        _ if a == b => 0,
        _ if negates(a, b) || negates(b, a) => 4,
        _ if function.type_of(a).is_float() => 12,
        (Some(a), Some(b), _) if a.abs_diff(b) == 1 => u32::from(a.min(b) != 0),
        (Some(_), Some(_), _) => 3,
        (Some(0), ..) | (_, Some(0), _) => 2,
        (.., Some(added)) if matches!(function.as_integer(added), Some(1 | -1)) => 1,
        (.., Some(_)) => 2,
        _ if is_extreme && target.has_min_max() => 0,
        _ => 4,
    }
}
