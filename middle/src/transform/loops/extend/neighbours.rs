//! Extends a family of subscripts once, in code that runs at most once for each value of them.
//!
//! A *stretch* starts at a block that dominates all the members, and holds the blocks on the ways from there to them.

use super::family::{Family, Site};
use super::{MAX_COPIED, finish, guard, is_fallback};
use crate::analysis::{Dominators, Loops, Polynomial, Range};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, Type, Value};
use crate::pass::Context;
use crate::transform::support::{Copies, size_of, split_off_allocas};
use rustc_hash::FxHashSet;

/// The different subscripts that a family must have to pay for a test.
const MIN_TESTED: usize = 6;

/// Families that are all tested before the first of `blocks`.
struct Stretch {
    blocks: Vec<Block>,
    families: Vec<Family>,
}

pub(super) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let sites = function
        .insts_in(tree.reverse_postorder())
        .filter_map(|it| Site::at(function, it));
    let with_polynomial = |site: Site| {
        let (variable, constant) = split_sum(function, site.narrow);
        (site, Polynomial::atom(variable) + &constant.into())
    };
    let families = Family::gather(sites.map(with_polynomial));
    let (mut stretches, mut taken): (Vec<Stretch>, FxHashSet<Block>) = Default::default();
    let mut proved: Vec<(Site, Value, i64)> = Vec::new();
    for family in families.into_iter().filter(|it| it.ends() != (0, 0)) {
        let (variable, constant) = split_sum(function, family.members[0].0.narrow);
        let ranges = context.ranges(function);
        let range = |site: Site| {
            ranges
                .at(function, variable, function.block_of(site.inst))
                .intersection(Range::FULL)
        };
        if family
            .members
            .iter()
            .all(|it| family.keeps(range(it.0), constant + it.1))
        {
            proved.extend(
                family
                    .members
                    .iter()
                    .map(|it| (it.0, variable, constant + it.1)),
            );
        } else if let Some(blocks) = stretch_of(function, &tree, &loops, &family, variable)
            && !is_fallback(function, context, blocks[0])
        {
            match stretches
                .iter_mut()
                .rev()
                .take(MIN_TESTED)
                .find(|it| it.blocks == blocks)
            {
                Some(stretch) => stretch.families.push(family),
                // Stretches that overlap would each copy the other's edits.
                None if blocks.iter().any(|it| taken.contains(it)) => {}
                None => {
                    taken.extend(&blocks);
                    stretches.push(Stretch {
                        blocks,
                        families: vec![family],
                    });
                }
            }
        }
    }
    let (mut copies, mut replaced) = (Copies::default(), Vec::new());
    for stretch in stretches {
        let span = function.span(stretch.families[0].members[0].0.inst);
        context.applied(
            span,
            "neighbouring subscripts extended once, behind a test that none wraps",
        );
        stretch.apply(function, &mut copies, &mut replaced);
    }
    // These come last, so that no copy has to follow what they add.
    for (site, variable, distance) in proved.into_iter().filter(|it| it.2 != 0) {
        let wide = Builder::before(function, site.inst).unary(site.op, Type::I64, variable);
        replaced.push(site.rewrite(function, wide, distance));
    }
    context.count("neighbouring subscripts extended", replaced.len());
    if !replaced.is_empty() {
        finish(function, context, copies, replaced);
    }
}

/// The variable and the constant that `value` is the sum of.
fn split_sum(function: &Function, value: Value) -> (Value, i64) {
    function
        .as_binary_with(BinaryOp::Add, value)
        .unwrap_or((value, 0))
}

/// The stretch of `family`, in reverse postorder, if it pays and if `variable` is there at its start.
fn stretch_of(
    function: &Function,
    tree: &Dominators<Block>,
    loops: &Loops<Block>,
    family: &Family,
    variable: Value,
) -> Option<Vec<Block>> {
    let distances: FxHashSet<i64> = family.members.iter().map(|it| it.1).collect();
    (distances.len() >= MIN_TESTED).then_some(())?;
    let homes = family.members.iter().map(|it| function.block_of(it.0.inst));
    let head = homes.clone().reduce(|a, b| tree.common_dominator(a, b))?;
    (function.def_block(variable) != Some(head) || function.is_phi(variable)).then_some(())?;
    let (mut blocks, mut open): (Vec<Block>, Vec<Block>) = (vec![head], homes.collect());
    while let Some(block) = open.pop() {
        if !blocks.contains(&block) {
            // A way round a cycle would come back into the stretch without passing the test.
            let sources = function.predecessors(block);
            let goes_forward = sources.iter().all(|&it| tree.rank(it) < tree.rank(block));
            let is_alike = loops.innermost(block) == loops.innermost(head);
            (goes_forward && is_alike && blocks.len() < MAX_COPIED as usize / 4).then_some(())?;
            blocks.push(block);
            open.extend(sources);
        }
    }
    blocks.sort_by_key(|&it| tree.rank(it));
    let is_plain = |it: Inst| !function.data(it).is_vector();
    (size_of(function, &blocks) <= MAX_COPIED && function.insts_in(&blocks).all(is_plain))
        .then_some(blocks)
}

impl Stretch {
    fn apply(
        mut self,
        function: &mut Function,
        copies: &mut Copies,
        replaced: &mut Vec<(Value, Value)>,
    ) {
        let head = self.blocks[0];
        let first = function
            .insts(head)
            .find(|&it| !function.data(it).is_phi())
            .expect("a block has a terminator");
        self.blocks[0] = match head == function.entry() {
            true => split_off_allocas(function, "stretch"),
            false => function.split_block(first, "stretch"),
        };
        let builder = &mut Builder::at_end(function, head);
        let (mut excesses, mut starts) = (Vec::new(), Vec::new());
        for family in &self.families {
            let (least, most) = family.ends();
            let wide = family.emit(builder, &family.origin, least);
            excesses.push(family.emit_excess(builder, wide, most - least));
            starts.push((wide, least));
        }
        guard(function, head, &self.blocks, &excesses, copies);
        for (family, (wide, least)) in self.families.iter().zip(starts) {
            replaced.extend(
                family
                    .members
                    .iter()
                    .map(|it| it.0.rewrite(function, wide, it.1 - least)),
            );
        }
    }
}
