//! What one round of a loop may read of what earlier rounds wrote.
//!
//! A read of an array that the loop writes is still *fresh* if the same round has certainly written
//! that element before: by a store to the same address, or by a nest that fills a box around it.

use crate::analysis::{Aliasing, CountedLoop, Loop, Nests, Order, Origin, Origins, Subscripts};
use crate::ir::{Contents, Function, GlobalId, Inst, InstData, Type, Value};
use crate::pass::Context;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most writes that are tried as the source of a read.
const MAX_WRITES: usize = 32;

#[derive(Default)]
pub(super) struct RoundMemory {
    /// The stores, the clears, and the calls that write.
    pub(super) writes: Vec<Inst>,
    pub(super) fresh_reads: Vec<Inst>,
    /// The scalar globals that carry a value from round to round.
    pub(super) scalars: Vec<(GlobalId, Type)>,
    /// The loads and calls through which arrays may.
    pub(super) stale_reads: Vec<Inst>,
}

impl RoundMemory {
    /// There is none if the loop does input or output.
    pub(super) fn new(
        function: &Function,
        context: &mut Context<'_>,
        aliasing: &Aliasing,
        nests: &Nests,
        id: Loop,
    ) -> Option<RoundMemory> {
        let mut memory = RoundMemory::default();
        let (mut written, mut reads) = (Origins::default(), Vec::new());
        for inst in nests.insts(function, id) {
            let (read, write) = match (
                aliasing.call_effects(function, inst),
                function.data(inst).accessed_address(),
            ) {
                (Some(effects), _) => effects
                    .returns()
                    .then(|| (effects.reads.clone(), effects.writes.clone()))?,
                (_, Some(address)) if function.result(inst).is_some() => {
                    (Origins::of(function, address), Origins::default())
                }
                (_, Some(address)) => (Origins::default(), Origins::of(function, address)),
                _ => continue,
            };
            written.extend(write.iter());
            memory.writes.extend((!write.is_empty()).then_some(inst));
            reads.extend(read.iter().map(|origin| (inst, origin)));
        }
        let places: FxHashMap<Inst, usize> = nests.insts(function, id).zip(0..).collect();
        reads.retain(|&(_, origin)| aliasing.may_share(&origin.into(), &written));
        for (read, origin) in reads {
            let mut writes = memory
                .writes
                .iter()
                .take(MAX_WRITES)
                .filter(|it| places[it] < places[&read]);
            if writes.any(|&write| supplies(function, context, nests, id, write, read)) {
                memory.fresh_reads.push(read);
            } else if let Origin::Global(global) = origin
                && let Contents::Elements { ty, count: 1, .. } =
                    context.module().global(global).contents
            {
                memory.scalars.push((global, ty));
            } else {
                memory.stale_reads.push(read);
            }
        }
        memory.scalars.sort_by_key(|it| it.0);
        memory.scalars.dedup();
        Some(memory)
    }
}

/// Whether in each round of the loop `id`, `write` has written whatever `read` then reads. It
/// comes earlier in the order of the blocks.
fn supplies(
    function: &Function,
    context: &mut Context<'_>,
    nests: &Nests,
    id: Loop,
    write: Inst,
    read: Inst,
) -> bool {
    let InstData::Load { ty, address } = *function.data(read) else {
        return false;
    };
    let Some(target) = function.data(write).accessed_address() else {
        return false;
    };
    let [
        Subscripts {
            root,
            steps: written,
        },
        Subscripts {
            root: source,
            steps: wanted,
        },
    ] = [target, address].map(|it| Subscripts::of(function, it));
    let [from, to] = [write, read].map(|it| function.block_of(it));
    if root != source || !nests.is_invariant(function, id, root) {
        return false;
    }
    let filling: SmallVec<[Loop; 3]> = nests.up_to(from, id).filter(|&it| it != id).collect();
    let comes_first = match filling.last() {
        Some(&top) => {
            nests.is_regular(function, from, top)
                && nests
                    .counted(top)
                    .is_some_and(|it| nests.tree.dominates(it.exit, to))
        }

        None => nests.tree.dominates(from, to),
    };
    match (function.data(write), function.def_data(root)) {
        _ if !comes_first => return false,
        (&InstData::Clear { bytes, .. }, Some(&InstData::Alloca { element, count })) => {
            return filling.is_empty()
                && written.is_empty()
                && u64::from(bytes) == u64::from(element.bytes()) * u64::from(count);
        }
        (&InstData::Store { value, .. }, _)
            if function.type_of(value) == ty && written.len() == wanted.len() => {}
        _ => return false,
    }
    let mut unused: SmallVec<[&CountedLoop; 3]> =
        filling.iter().filter_map(|&it| nests.counted(it)).collect();
    let mut boxed: SmallVec<[(&CountedLoop, Value); 3]> = SmallVec::new();
    for (own, other) in written.iter().zip(&wanted) {
        match unused
            .iter()
            .position(|it| it.counter == own.index && it.step.abs() == 1)
        {
            _ if own.stride != other.stride => return false,
            Some(at) => boxed.push((unused.remove(at), other.index)),
            None if own.index == other.index && nests.is_invariant(function, id, own.index) => {}
            None => return false,
        }
    }
    unused.is_empty()
        && boxed.iter().all(|&(counted, index)| {
            let order = Order {
                function,
                nests,
                ranges: &context.ranges(function),
                block: to,
                within: id,
            };
            let gap = counted.is_strict().into();
            match counted.step > 0 {
                true => {
                    order.is_at_most(counted.start, 0, index)
                        && order.is_at_most(index, gap, counted.bound)
                }
                false => {
                    order.is_at_most(index, 0, counted.start)
                        && order.is_at_most(counted.bound, gap, index)
                }
            }
        })
}
