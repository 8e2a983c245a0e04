//! `loop-hoist`: runs only once an inner loop that computes the same in every round of an outer one.
//!
//! The loop stays where it is, so it never runs where it did not. Its results are kept, and a flag
//! skips it from then on. A sum that it adds to starts from zero, and what was kept is added.

use crate::analysis::{Accumulation, Aliasing, Loop, Nests};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, InstData, Predicate, Type, Use, Value};
use crate::pass::Context;
use crate::transform::loops::LoopSummary;
use crate::transform::memory::mem2reg;
use crate::transform::support::{loop_span, simplified_nests, simplify_loops};
use cranelift_entity::SecondaryMap;
use std::rc::Rc;

struct Plan {
    id: Loop,
    /// The preheader of the loop around it that changes nothing that it uses.
    reset: Block,
    preheader: Block,
    exit: (Block, Block),
    sums: Vec<(Inst, Accumulation)>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let nests = simplified_nests(function, context);
    let aliasing = std::cell::OnceCell::new();
    let mut summaries: SecondaryMap<Loop, Option<Rc<LoopSummary>>> = SecondaryMap::new();
    let mut plans: Vec<Plan> = Vec::new();
    let mut open: Vec<Loop> = nests
        .loops
        .inner_first()
        .filter(|&it| nests.loops.is_reducible() && nests.loops.depth(it) == 2)
        .collect();
    while let Some(id) = open.pop() {
        let found = Plan::new(function, &nests, id).filter(|_| {
            let (aliasing, outer) = (
                aliasing.get_or_init(|| context.aliasing(function)),
                nests.loops.parent(id).unwrap_or(id),
            );
            let summary = summaries[outer].get_or_insert_with(|| {
                LoopSummary::new(function, aliasing, &nests.tree, &nests.loops, outer).into()
            });
            let is_settled = nests
                .insts(function, id)
                .all(|inst| is_settled(function, aliasing, summary, inst));
            let span = loop_span(function, &nests.loops, id);
            match is_settled {
                true => context.applied(
                    span,
                    "runs only once: every round of the loop around it would get the same",
                ),
                false => context.missed(
                    span,
                    "not hoisted: it has effects, or the loop around it may write what it reads",
                ),
            }
            is_settled
        });
        match found {
            Some(plan) => plans.push(plan),
            None => open.extend(nests.loops.children(id)),
        }
    }
    context.count("loops hoisted", plans.len());
    let slots: Vec<Value> = plans
        .iter()
        .flat_map(|plan| plan.apply(function, &nests))
        .collect();
    mem2reg::promote(function, context, &slots);
    simplify_loops(function, context);
}

fn is_settled(function: &Function, aliasing: &Aliasing, outer: &LoopSummary, inst: Inst) -> bool {
    match (
        aliasing.call_effects(function, inst),
        aliasing.location(function, inst),
    ) {
        (Some(effects), _) => {
            effects.is_removable() && !outer.writes.may_touch(aliasing, &effects.reads)
        }
        // Overlap is asked of whole objects, since an address may differ from round to round.
        (_, Some(location)) => !outer.writes.may_touch(aliasing, &location.origins),
        _ => true,
    }
}

impl Plan {
    /// A plan for a loop that stores nothing, and uses no value of the loop around it.
    fn new(function: &Function, nests: &Nests, id: Loop) -> Option<Plan> {
        let loops = &nests.loops;
        let (outer, preheader) = (loops.parent(id)?, loops.preheader(function, id)?);
        let varies = |value| {
            nests.is_invariant(function, id, value) && !nests.is_invariant(function, outer, value)
        };
        let mut sums = Vec::new();
        for inst in nests.insts(function, id) {
            let data = function.data(inst);
            let is_kept = |value| {
                function.type_of(value).is_storable() || !nests.escapes(function, id, value)
            };
            if matches!(data, InstData::Store { .. } | InstData::Clear { .. })
                || !function.result(inst).is_none_or(is_kept)
            {
                return None;
            }
            if data.operands().any(varies) {
                (data.is_phi() && function.block_of(inst) == loops.header(id)).then_some(())?;
                sums.push((inst, Accumulation::blind(function, loops, id, inst)?));
            }
        }
        let &[exit] = &loops.exits(function, id)[..] else {
            return None;
        };
        let are_apart = sums.iter().all(|(_, sum)| {
            sum.terms(function)
                .all(|term| sums.iter().all(|(_, other)| !other.contains(term)))
        });
        are_apart.then_some(Plan {
            id,
            reset: loops.preheader(function, outer)?,
            preheader,
            exit,
            sums,
        })
    }

    /// Returns the local variables that it made.
    fn apply(&self, function: &mut Function, nests: &Nests) -> Vec<Value> {
        let header = nests.loops.header(self.id);
        let values = nests
            .insts(function, self.id)
            .filter_map(|it| function.result(it));
        let results: Vec<Value> = values
            .filter(|&it| nests.escapes(function, self.id, it))
            .collect();
        let join = function.split_edge(self.exit.0, self.exit.1, "hoisted.end");
        let keep = function.split_edge(self.exit.0, join, "hoisted.keep");
        let first = function.split_edge(self.preheader, header, "hoisted");

        let mut builder = Builder::at_end(function, self.reset);
        let (has_run, [no, yes]) = (
            builder.alloca(Type::I32, 1),
            [0, 1].map(|it| builder.constant(it)),
        );
        builder.store(no, has_run);
        builder.switch_to(keep);
        builder.store(yes, has_run);
        builder.switch_to(self.preheader);
        let flag = builder.load(Type::I32, has_run);
        let skips = builder.compare(Predicate::Ne, flag, no);
        builder.branch(skips, join, first);

        let mut slots = vec![has_run];
        for result in results {
            let uses = function.uses(result).iter().copied();
            let later: Vec<Use> = uses
                .filter(|it| !nests.loops.contains(self.id, function.block_of(it.inst())))
                .collect();
            let start = self
                .sums
                .iter()
                .find(|(_, sum)| sum.contains(result))
                .map(|&(phi, _)| function.phi_input(phi, first));
            let ty = function.type_of(result);
            let mut builder = Builder::at_end(function, keep);
            let slot = builder.alloca(ty, 1);
            builder.store(result, slot);
            builder.switch_to(join);
            let kept = builder.load(ty, slot);
            let value = start.map_or(kept, |start| builder.binary(BinaryOp::Add, start, kept));
            later
                .into_iter()
                .for_each(|it| function.set_operand(it.inst(), it.position(), value));
            slots.push(slot);
        }
        self.sums
            .iter()
            .for_each(|&(phi, _)| function.set_phi_input(phi, first, no));
        slots
    }
}
