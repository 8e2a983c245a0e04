//! What one iteration of a loop may read of what earlier ones wrote.
//!
//! A read of an array that the loop writes is still *fresh* if the same iteration has certainly
//! written that element before: by a store to the same address, or by a nest that fills a box around it.

use crate::analysis::{
    Aliasing, CountedLoop, Loop, LoopModel, Object, Order, PointsTo, Subscripts,
};
use crate::ir::{Contents, Function, GlobalId, Inst, InstData, Type, Value};
use crate::pass::Context;
use rustc_hash::FxHashMap;

/// The most writes that are tried as the source of a read.
const MAX_WRITES: usize = 32;

#[derive(Default)]
pub(crate) struct CarriedMemory {
    /// The stores, the clears, and the calls that write.
    pub(super) writes: Vec<Inst>,
    pub(crate) fresh_reads: Vec<Inst>,
    /// The scalar globals that carry a value from one iteration to the next.
    pub(super) scalars: Vec<(GlobalId, Type)>,
    /// The loads and calls through which arrays may.
    pub(super) stale_reads: Vec<Inst>,
}

impl CarriedMemory {
    pub(crate) fn new(
        function: &Function,
        context: &mut Context<'_>,
        aliasing: &Aliasing,
        model: &LoopModel,
    ) -> Result<CarriedMemory, &'static str> {
        let mut memory = CarriedMemory::default();
        let (mut written, mut reads) = (PointsTo::default(), Vec::new());
        for inst in model.insts(function) {
            if let Some(effects) = aliasing.effects(function, inst) {
                effects
                    .returns()
                    .then_some(())
                    .ok_or("they do input or output")?;
                written.extend(effects.writes.iter());
                memory
                    .writes
                    .extend((!effects.writes.is_empty()).then_some(inst));
                reads.extend(effects.reads.iter().map(|object| (inst, object)));
            }
        }
        let places: FxHashMap<Inst, usize> = model.insts(function).zip(0..).collect();
        reads.retain(|&(_, object)| aliasing.may_share(&object.into(), &written));
        for (read, object) in reads {
            let mut earlier = memory
                .writes
                .iter()
                .take(MAX_WRITES)
                .filter(|it| places[it] < places[&read]);
            if earlier.any(|&write| supplies(function, context, model, write, read) == Some(true)) {
                memory.fresh_reads.push(read);
            } else if let Object::Global(id) = object
                && let Contents::Elements { ty, count: 1, .. } =
                    context.module().global(id).contents
            {
                memory.scalars.push((id, ty));
            } else {
                memory.stale_reads.push(read);
            }
        }
        memory.scalars.sort_by_key(|it| it.0);
        memory.scalars.dedup();
        Ok(memory)
    }
}

/// Whether in each iteration of the loop, `write` has written whatever `read` then reads. It comes
/// earlier in the order of the blocks.
fn supplies(
    function: &Function,
    context: &mut Context<'_>,
    model: &LoopModel,
    write: Inst,
    read: Inst,
) -> Option<bool> {
    let subscripts = |inst| {
        Some(Subscripts::of(
            function,
            function.data(inst).accessed_address()?,
        ))
    };
    let (written, wanted) = (subscripts(write)?, subscripts(read)?);
    (written.root == wanted.root && model.is_invariant(function, written.root)).then_some(())?;

    let (nests, [from, to]) = (
        context.nests(function),
        [write, read].map(|it| function.block_of(it)),
    );
    let filling: Vec<Loop> = nests
        .up_to(from, model.id)
        .filter(|&it| it != model.id)
        .collect();
    // The nest that fills must have ended, and never skips the store.
    let comes_first = match filling.last() {
        Some(&top) => {
            nests.is_regular(function, from, top)
                && nests.tree.dominates(nests.counted(top)?.exit, to)
        }
        None => nests.tree.dominates(from, to),
    };
    comes_first.then_some(())?;
    if let InstData::Clear { bytes, .. } = *function.data(write) {
        let is_whole = function.as_alloca(written.root) == Some(bytes.into());
        return Some(is_whole && filling.is_empty() && written.steps.is_empty());
    }
    let is_alike = function.accessed_type(write) == function.accessed_type(read);
    (is_alike && written.steps.len() == wanted.steps.len()).then_some(())?;

    // Each subscript is one invariant in both, or runs through a range by a counter of its own.
    let mut unused: Vec<&CountedLoop> =
        filling.iter().filter_map(|&it| nests.counted(it)).collect();
    let mut boxed: Vec<(&CountedLoop, Value)> = Vec::new();
    for (own, other) in written.steps.iter().zip(&wanted.steps) {
        match unused
            .iter()
            .position(|it| it.counter == own.index && it.step.abs() == 1)
        {
            _ if own.stride != other.stride => return None,
            Some(at) => boxed.push((unused.remove(at), other.index)),
            None if own.index == other.index && model.is_invariant(function, own.index) => {}
            None => return None,
        }
    }
    let is_within = |&(counted, index): &(&CountedLoop, Value)| {
        let (ranges, gap) = (&context.ranges(function), counted.is_strict().into());
        let order = Order {
            function,
            nests: &nests,
            ranges,
            block: to,
            within: model,
        };
        let (start, bound) = (counted.start, counted.bound);
        match counted.step > 0 {
            true => order.is_at_most(start, 0, index) && order.is_at_most(index, gap, bound),
            false => order.is_at_most(index, 0, start) && order.is_at_most(bound, gap, index),
        }
    };
    Some(unused.is_empty() && boxed.iter().all(is_within))
}
