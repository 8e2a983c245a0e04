//! `loop-hoist`: runs only once an inner loop that computes the same in every iteration of an outer one.
//!
//! The loop stays where it is, so it never runs where it did not. Its results are kept, and a flag
//! skips it from then on. A sum that it adds to starts from zero, and what was kept is added.

use crate::analysis::{Accumulation, Loop, LoopModel, LoopSummary};
use crate::ir::{Block, Builder, Effect, Function, Inst, Predicate, Type, Value};
use crate::pass::Context;
use crate::transform::memory::mem2reg;
use crate::transform::support::simplify_loops;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

struct Plan {
    inner: LoopModel,
    /// The loop around it, which changes nothing that it uses.
    outer: LoopModel,
    exit: (Block, Block),
    sums: Vec<(Inst, Accumulation)>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let (aliasing, mut summaries, mut plans) = (OnceCell::new(), FxHashMap::default(), Vec::new());
    let mut open: Vec<Loop> = loops
        .inner_first()
        .filter(|&it| loops.depth(it) == 2)
        .collect();
    while let Some(id) = open.pop() {
        let Some(plan) =
            LoopModel::new(function, &loops, id).and_then(|it| Plan::new(function, it))
        else {
            open.extend(loops.children(id));
            continue;
        };
        let aliasing = aliasing.get_or_init(|| context.aliasing(function));
        let tree = context.dominators(function);
        let summarise = || LoopSummary::new(function, aliasing, &tree, &plan.outer);
        let outer = summaries.entry(plan.outer.id).or_insert_with(summarise);
        // Overlap is asked of whole objects, since an address may differ from one iteration to the next.
        let mut effects = plan
            .inner
            .insts(function)
            .filter_map(|it| aliasing.effects(function, it));
        let is_settled =
            effects.all(|it| it.is_removable() && !outer.writes.may_touch(aliasing, &it.reads));
        drop(effects);
        let span = plan.inner.span(function);
        if is_settled {
            let message =
                "runs only once: every iteration of the loop around it would get the same";
            context.applied(span, message);
            plans.push(plan);
        } else {
            let reason = "it has effects, or the loop around it may write what it reads";
            context.missed(span, format_args!("not hoisted: {reason}"));
            open.extend(loops.children(id));
        }
    }
    context.count("loops hoisted", plans.len());
    let slots: Vec<Value> = plans.iter().flat_map(|it| it.apply(function)).collect();
    mem2reg::promote(function, context, &slots);
    simplify_loops(function, context);
}

impl Plan {
    /// A plan for a loop that stores nothing, and uses no value of the loop around it.
    fn new(function: &Function, inner: LoopModel) -> Option<Plan> {
        let outer = LoopModel::new(function, &inner.loops, inner.loops.parent(inner.id)?)?;
        let varies = |it| inner.is_invariant(function, it) && !outer.is_invariant(function, it);
        let mut sums = Vec::new();
        for inst in inner.insts(function) {
            let data = function.data(inst);
            (!matches!(data.effect(), Effect::Writes(_))).then_some(())?;
            if data.operands().any(varies) {
                (data.is_phi() && function.block_of(inst) == inner.header).then_some(())?;
                sums.push((inst, Accumulation::blind(function, &inner, inst)?));
            }
        }
        let [exit] = inner.exits(function)[..] else {
            return None;
        };
        // A sum that starts from zero would be wrong as a term of another.
        let is_sum = |term| sums.iter().any(|it| it.1.contains(term));
        let are_apart = !sums.iter().any(|it| it.1.terms(function).any(is_sum));
        let can_keep = inner
            .live_out(function)
            .all(|it| function.type_of(it).is_storable());
        (are_apart && can_keep).then_some(Plan {
            inner,
            outer,
            exit,
            sums,
        })
    }

    /// Returns the local variables that it made.
    fn apply(&self, function: &mut Function) -> Vec<Value> {
        let results: Vec<Value> = self.inner.live_out(function).collect();
        let join = function.split_edge(self.exit.0, self.exit.1, "hoisted.end");
        let keep = function.split_edge(self.exit.0, join, "hoisted.keep");
        let first = function.split_edge(self.inner.preheader, self.inner.header, "hoisted");

        let mut builder = Builder::at_end(function, self.outer.preheader);
        let has_run = builder.alloca(Type::I32, 1);
        let [no, yes] = [0, 1].map(|it| builder.constant(it));
        builder.store(no, has_run);
        builder.switch_to(keep);
        builder.store(yes, has_run);
        builder.switch_to(self.inner.preheader);
        let flag = builder.load(Type::I32, has_run);
        let skips = builder.compare(Predicate::Ne, flag, no);
        builder.branch(skips, join, first);

        let mut slots = vec![has_run];
        for result in results {
            let later = self.inner.later_uses(function, result);
            let ty = function.type_of(result);
            let sum = self.sums.iter().find(|(_, sum)| sum.contains(result));
            let start = sum.map(|&(phi, _)| function.phi_input(phi, first));
            let mut builder = Builder::at_end(function, keep);
            let slot = builder.alloca(ty, 1);
            builder.store(result, slot);
            builder.switch_to(join);
            let kept = builder.load(ty, slot);
            let value = start.map_or(kept, |start| builder.add(start, kept));
            function.set_uses(&later, value);
            slots.push(slot);
        }
        for &(phi, _) in &self.sums {
            function.set_phi_input(phi, first, no);
        }
        slots
    }
}
