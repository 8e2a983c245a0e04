//! Scalar promotion: keeps a location in a register while a loop runs, with one load before it and
//! one store at each exit.
//!
//! The address must be invariant, and everything in the loop that may touch the location must be a
//! load or store of exactly it. The accesses are sent to a new local variable, which `mem2reg` then
//! removes. Outer loops go first, since a location promoted there needs nothing more inside.

use crate::analysis::{
    AccessSet, Alias, Aliasing, Location, LoopModel, LoopSummary, Object, is_dereferenceable,
};
use crate::ir::{Block, Builder, Fact, Function, Inst, InstData, Type, Value, ValueDef};
use crate::pass::Context;
use crate::transform::memory::mem2reg;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most locations promoted in one loop: more would only be spilled.
const MAX_PER_LOOP: usize = 16;
/// A location is promoted if the loop accesses it more often than this for each time it is
/// entered, which is what the new load and store cost.
const BREAK_EVEN: f32 = 2.0;

struct Promotion {
    address: Value,
    ty: Type,
    accesses: Vec<Inst>,
}

/// Says whether anything was promoted.
pub(super) fn promote_locations(
    function: &mut Function,
    context: &mut Context<'_>,
    models: &[LoopModel],
) -> bool {
    let (aliasing, mut claimed) = (context.aliasing(function), FxHashSet::default());
    let plan = |model| {
        (
            model,
            plan(function, context, &aliasing, model, &mut claimed),
        )
    };
    let plans: Vec<(&LoopModel, Vec<Promotion>)> = models.iter().rev().map(plan).collect();
    let mut slots = Vec::new();
    for (model, promotions) in plans.iter().filter(|it| !it.1.is_empty()) {
        let exits = dedicated_exits(function, model);
        slots.extend(
            promotions
                .iter()
                .map(|it| it.redirect(function, context, model, &exits)),
        );
    }
    context.count("locations promoted", slots.len());
    mem2reg::promote(function, context, &slots);
    !slots.is_empty()
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    aliasing: &Aliasing,
    model: &LoopModel,
    claimed: &mut FxHashSet<Inst>,
) -> Vec<Promotion> {
    let mut candidates = written_locations(function, aliasing, model);
    candidates.retain(|it| !claimed.contains(&it.accesses[0]));
    if candidates.is_empty() {
        return candidates;
    }
    let (tree, frequencies) = (context.dominators(function), context.frequencies(function));
    let summary = LoopSummary::new(function, aliasing, &tree, model);
    let module = context.module();
    let is_certain = |inst| summary.is_certain(&tree, function.block_of(inst));
    // An object that has escaped may be a constant, and another thread may be using a global.
    let is_concurrent = aliasing.program().is_concurrent(context.id());
    let is_writable = |object| match object {
        _ if is_concurrent => false,
        Object::Global(id) => {
            !module.global(id).constant
                && module.assumes(Fact::ClosedWorld)
                && !function.has_restricted_params()
                && !aliasing.program().has_global_escaped(id)
        }
        _ => object == Object::CallerLocal,
    };
    let mut promotions = Vec::new();
    for mut candidate in candidates {
        let (accesses, size) = (&candidate.accesses, candidate.ty.bytes());
        let mut range_of = |index| {
            context
                .shallow_ranges(function)
                .at(function, index, model.preheader)
        };
        // Two addresses of the same bytes may promise different extents, and a promise holds only
        // where its access runs. So the address that stands for all must be sound by itself.
        let sound_address = accesses.iter().find_map(|&inst| {
            let address = function
                .data(inst)
                .accessed_address()
                .filter(|&it| model.is_invariant(function, it))?;
            (is_certain(inst)
                || is_dereferenceable(function, module, (address, size), &mut range_of))
            .then_some(address)
        });
        candidate.address = sound_address.unwrap_or(candidate.address);
        let location = Location::new(function, candidate.address, size);
        // The store at the exit runs even if none in the loop did.
        let can_write = accesses
            .iter()
            .any(|&it| function.result(it).is_none() && is_certain(it))
            || aliasing
                .program()
                .resolve(context.id(), &location.objects)
                .iter()
                .all(is_writable);
        let may_overlap = |it: &&_| AccessSet::relation(it, aliasing, &location) == Alias::May;
        let executions = accesses
            .iter()
            .map(|&it| frequencies.block(function.block_of(it)));
        let pays = executions.sum::<f32>() > BREAK_EVEN * frequencies.block(model.preheader);
        let span = function.span(accesses[0]);
        let obstacle = if summary.calls.may_touch(aliasing, &location.objects) {
            "a call in the loop may use it"
        } else if [&summary.reads, &summary.writes].iter().any(may_overlap) {
            "another access in the loop may overlap it"
        } else if sound_address.is_none() || !can_write {
            "the access may not run, and may then be out of bounds"
        } else if !pays || promotions.len() == MAX_PER_LOOP {
            "it would not pay"
        } else {
            context.applied(span, "kept in a register through the loop");
            claimed.extend(accesses);
            promotions.push(candidate);
            continue;
        };
        context.missed(span, format_args!("not kept in a register: {obstacle}"));
    }
    promotions
}

/// The locations that the loop stores to through an invariant address, each with all its accesses.
fn written_locations(
    function: &Function,
    aliasing: &Aliasing,
    model: &LoopModel,
) -> Vec<Promotion> {
    let key_of = |inst| {
        aliasing
            .location(function, inst)
            .map(|it| (it.root, it.offset.clone()))
    };
    let (mut found, mut index_of) = (Vec::new(), FxHashMap::default());
    for inst in model.insts(function) {
        if let InstData::Store { value, address } = *function.data(inst)
            && model.is_invariant(function, address)
        {
            index_of.entry(key_of(inst)).or_insert_with(|| {
                let (ty, accesses) = (function.type_of(value), Vec::new());
                found.push(Some(Promotion {
                    address,
                    ty,
                    accesses,
                }));
                found.len() - 1
            });
        }
    }
    for inst in model.insts(function).take_while(|_| !index_of.is_empty()) {
        match index_of.get(&key_of(inst)).map(|&index| &mut found[index]) {
            Some(Some(it)) if Some(it.ty) == function.accessed_type(inst) => it.accesses.push(inst),
            // One register holds one type.
            Some(mixed) => *mixed = None,
            None => {}
        }
    }
    found.into_iter().flatten().collect()
}

/// Blocks that run exactly when the loop is left.
fn dedicated_exits(function: &mut Function, model: &LoopModel) -> Vec<Block> {
    let mut edges = model.exits(function);
    edges.sort_by_key(|&(_, to)| to);
    let exits = edges.chunk_by(|a, b| a.1 == b.1).map(|edges| {
        let sources: Vec<Block> = edges.iter().map(|&(from, _)| from).collect();
        function.split_predecessors(edges[0].1, &sources, "loop.exit")
    });
    exits.collect()
}

impl Promotion {
    /// Sends the accesses to a new local variable, and returns that.
    fn redirect(
        &self,
        function: &mut Function,
        context: &Context<'_>,
        model: &LoopModel,
        exits: &[Block],
    ) -> Value {
        let span = function.span(self.accesses[0]);
        let mut builder = Builder::at_end(function, model.preheader);
        let slot = builder.at(span).alloca(self.ty, 1);
        let initial = builder.load(self.ty, self.address);
        builder.store(initial, slot);
        for &exit in exits {
            builder.switch_to(exit);
            let last = builder.load(self.ty, slot);
            builder.store(last, self.address);
        }
        if let ValueDef::Global(global) = function.def(self.address) {
            function.name_value(slot, context.module().global_name(global));
        }
        (self.accesses.iter()).for_each(|&it| function.set_accessed_address(it, slot));
        slot
    }
}
