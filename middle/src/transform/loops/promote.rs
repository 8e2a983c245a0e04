//! Keeps a location in a register while a loop runs: one load before it, one store at each exit.
//!
//! The address must be invariant, and everything in the loop that may touch the location must be a
//! load or store of exactly it. The accesses are sent to a new local variable, which `mem2reg` then
//! removes. Outer loops go first, since a location promoted there needs nothing more inside.

use super::summary::LoopSummary;
use crate::analysis::{Alias, Aliasing, Location, Loop, Loops, is_dereferenceable};
use crate::ir::{Block, Builder, Function, Inst, InstData, Type, Value, ValueDef};
use crate::pass::Context;
use crate::transform::memory::mem2reg;
use crate::transform::support::simplify_loops;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most locations promoted in one loop: more would only be spilled.
const MAX_PER_LOOP: usize = 16;
/// A location is promoted if the loop accesses it more often than this for each time it is
/// entered, which is what the new load and store cost.
const BREAK_EVEN: f32 = 2.0;

struct Promotion {
    id: Loop,
    address: Value,
    ty: Type,
    accesses: Vec<Inst>,
}

/// Says whether anything was promoted.
pub(super) fn promote_locations(function: &mut Function, context: &mut Context<'_>) -> bool {
    let (loops, aliasing) = (context.loops(function), context.aliasing(function));
    let mut claimed: FxHashSet<Inst> = FxHashSet::default();
    let mut promotions = Vec::new();
    for id in loops.inner_first().rev() {
        promotions.extend(plan(function, context, &aliasing, id, &mut claimed));
    }
    let mut slots = Vec::new();
    for group in promotions.chunk_by(|a, b| a.id == b.id) {
        let exits = dedicated_exits(function, &loops, group[0].id);
        for promotion in group {
            slots.push(redirect(function, context, &loops, promotion, &exits));
        }
    }
    context.count("locations promoted", slots.len());
    mem2reg::promote(function, context, &slots);
    simplify_loops(function, context);
    !slots.is_empty()
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    aliasing: &Aliasing,
    id: Loop,
    claimed: &mut FxHashSet<Inst>,
) -> Vec<Promotion> {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let mut candidates = written_locations(function, aliasing, &loops, id);
    candidates.retain(|it| !claimed.contains(&it.accesses[0]));
    let Some(preheader) = loops
        .preheader(function, id)
        .filter(|_| !candidates.is_empty())
    else {
        return Vec::new();
    };
    let summary = LoopSummary::new(function, aliasing, &tree, &loops, id);
    let frequencies = context.frequencies(function);
    let mut promotions = Vec::new();
    for mut candidate in candidates {
        let (accesses, size) = (&candidate.accesses, candidate.ty.bytes());
        let is_certain = |&inst: &Inst| summary.is_certain(&tree, function.block_of(inst));
        let is_store = |inst: &&Inst| function.result(**inst).is_none();
        let module = context.module();
        let mut range_of = |index| {
            context
                .shallow_ranges(function)
                .at(function, index, preheader)
        };
        // Two addresses of the same bytes may promise different extents, and a promise holds only
        // where its access runs. So the address that stands for all must be sound by itself.
        let sound_address = accesses.iter().find_map(|inst| {
            let address = invariant_address(function, &loops, id, *inst)?;
            (is_certain(inst)
                || is_dereferenceable(function, module, (address, size), &mut range_of))
            .then_some(address)
        });
        candidate.address = sound_address.unwrap_or(candidate.address);
        let location = Location::new(function, candidate.address, size);
        let can_write = accesses.iter().filter(is_store).any(is_certain)
            || aliasing.is_writable(&location.origins);
        let executions: f32 = accesses
            .iter()
            .map(|&it| frequencies.block(function.block_of(it)))
            .sum();
        let obstacle = if summary.calls.may_touch(aliasing, &location.origins) {
            "a call in the loop may use it"
        } else if [&summary.reads, &summary.writes]
            .iter()
            .any(|it| it.relation(aliasing, &location) == Alias::May)
        {
            "another access in the loop may overlap it"
        } else if sound_address.is_none() || !can_write {
            "the access may not run, and may then be out of bounds"
        } else if executions <= BREAK_EVEN * frequencies.block(preheader)
            || promotions.len() == MAX_PER_LOOP
        {
            "it would not pay"
        } else {
            context.applied(
                function.span(accesses[0]),
                "kept in a register through the loop",
            );
            claimed.extend(accesses);
            promotions.push(candidate);
            continue;
        };
        context.missed(
            function.span(accesses[0]),
            format_args!("not kept in a register: {obstacle}"),
        );
    }
    promotions
}

/// The address of `access`, if it is computed before the loop.
fn invariant_address(
    function: &Function,
    loops: &Loops<Block>,
    id: Loop,
    access: Inst,
) -> Option<Value> {
    let address = function.data(access).accessed_address()?;
    loops.is_invariant(function, id, address).then_some(address)
}

/// The locations that the loop stores to through an invariant address, each with all its accesses.
fn written_locations(
    function: &Function,
    aliasing: &Aliasing,
    loops: &Loops<Block>,
    id: Loop,
) -> Vec<Promotion> {
    let insts = || {
        loops
            .blocks(id)
            .iter()
            .flat_map(|&block| function.insts(block))
    };
    let key_of = |inst| {
        aliasing
            .location(function, inst)
            .map(|it| (it.root, it.offset.clone()))
    };
    let mut found: Vec<Option<Promotion>> = Vec::new();
    let mut index_of = FxHashMap::default();
    for inst in insts() {
        if let InstData::Store { value, .. } = *function.data(inst)
            && let Some(address) = invariant_address(function, loops, id, inst)
        {
            index_of.entry(key_of(inst)).or_insert_with(|| {
                let (ty, accesses) = (function.type_of(value), Vec::new());
                found.push(Some(Promotion {
                    id,
                    address,
                    ty,
                    accesses,
                }));
                found.len() - 1
            });
        }
    }
    for inst in insts().filter(|_| !index_of.is_empty()) {
        let ty = match *function.data(inst) {
            InstData::Load { ty, .. } => Some(ty),
            InstData::Store { value, .. } => Some(function.type_of(value)),
            InstData::Clear { .. } => None,
            _ => continue,
        };
        if let Some(&index) = index_of.get(&key_of(inst)) {
            match &mut found[index] {
                Some(promotion) if Some(promotion.ty) == ty => promotion.accesses.push(inst),
                mixed => *mixed = None,
            }
        }
    }
    found.into_iter().flatten().collect()
}

/// Blocks that run exactly when the loop is left.
fn dedicated_exits(function: &mut Function, loops: &Loops<Block>, id: Loop) -> Vec<Block> {
    let mut edges = loops.exits(function, id);
    edges.sort_by_key(|&(_, to)| to);
    let exits = edges.chunk_by(|a, b| a.1 == b.1).map(|edges| {
        let sources: Vec<Block> = edges.iter().map(|&(from, _)| from).collect();
        function.split_predecessors(edges[0].1, &sources, "loop.exit")
    });
    exits.collect()
}

/// Sends the accesses to a new local variable, and returns that.
fn redirect(
    function: &mut Function,
    context: &Context<'_>,
    loops: &Loops<Block>,
    promotion: &Promotion,
    exits: &[Block],
) -> Value {
    let Promotion {
        id, address, ty, ..
    } = *promotion;
    let preheader = loops.preheader(function, id).expect("the plan found one");
    let span = function.span(promotion.accesses[0]);
    let mut builder = Builder::at_end(function, preheader);
    let slot = builder.at(span).alloca(ty, 1);
    let initial = builder.load(ty, address);
    builder.store(initial, slot);
    for &exit in exits {
        builder.switch_to(exit);
        let last = builder.load(ty, slot);
        builder.store(last, address);
    }
    if let ValueDef::Global(global) = function.def(address) {
        function.name_value(slot, context.module().global_name(global));
    }
    for &access in &promotion.accesses {
        function.set_accessed_address(access, slot);
    }
    slot
}
