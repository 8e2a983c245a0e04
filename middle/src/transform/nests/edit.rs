//! Edits of counted loops, from which the nest passes are built.

use crate::analysis::{CountedLoop, LoopModel};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, Predicate, Span, Type, UnaryOp, Value, ValueList,
};
use crate::transform::support::{CloneMap, LIKELY, Region, retarget, set_odds_of};

/// The instructions from the start of `first` to the end of `last`, if no branch is among them.
pub(super) fn straight_path(function: &Function, first: Block, last: Block) -> Option<Vec<Inst>> {
    let (mut insts, mut block) = (Vec::new(), first);
    loop {
        insts.extend(
            function
                .insts(block)
                .filter(|&it| !function.data(it).is_terminator()),
        );
        match *function.successors(block) {
            _ if block == last => return Some(insts),
            [next] if function.predecessors(next).len() == 1 => block = next,
            _ => return None,
        }
    }
}

/// What `counted` became in a copy. Its preheader and exit are new only if they were copied.
pub(super) fn mapped(function: &Function, counted: &CountedLoop, map: &CloneMap) -> CountedLoop {
    let mut copy = counted.clone();
    [copy.preheader, copy.header, copy.latch] =
        [counted.preheader, counted.header, counted.latch].map(|it| map.block(it));
    [copy.body, copy.exit] = [counted.body, counted.exit].map(|it| map.block(it));
    [copy.counter, copy.start, copy.bound] =
        [counted.counter, counted.start, counted.bound].map(|it| map.value(it));
    copy.phi = function.def_inst(copy.counter).expect("a counter is a phi");
    copy
}

/// Puts a copy of a loop before it. The loop itself then goes on from where the copy stops.
pub(super) fn prepend_copy(
    function: &mut Function,
    counted: &mut CountedLoop,
    region: &Region,
) -> (CountedLoop, CloneMap) {
    let map = region.instantiate(function, counted.preheader, CloneMap::default());
    let mut copy = mapped(function, counted, &map);
    retarget(function, counted.preheader, counted.header, copy.header);
    copy.exit = function.add_block_before(counted.header, "rest");
    function.redirect_edge(copy.header, counted.exit, copy.exit);
    Builder::at_end(function, copy.exit)
        .at(counted.span)
        .jump(counted.header);
    let reached: ValueList = function
        .phis(counted.header)
        .map(|(_, it)| map.value(it))
        .collect();
    function.set_edge_values(copy.exit, counted.header, &reached);
    (copy.start, counted.start, counted.preheader) = (counted.start, copy.counter, copy.exit);
    (copy, map)
}

/// Makes a loop run only if `condition` holds, and a copy of it otherwise. It must be left only from its
/// header, to `join`, and only its phis may be used afterwards. Gives its new exit.
pub(super) fn guard_with_copy(
    function: &mut Function,
    model: &mut LoopModel,
    (join, span): (Block, Span),
    condition: Value,
) -> Block {
    let results: Vec<Value> = function.phis(model.header).map(|(_, it)| it).collect();
    let later_uses: Vec<_> = results
        .iter()
        .map(|&it| model.later_uses(function, it))
        .collect();
    let test = model.preheader;
    let map = Region::capture(function, model.blocks()).instantiate(
        function,
        model.latch,
        CloneMap::default(),
    );
    model.preheader = function.split_edge(test, model.header, "apart");
    let fallback = function.add_block_before(map.block(model.header), "overlap");
    Builder::at_end(function, fallback)
        .at(span)
        .jump(map.block(model.header));
    let initial = function.edge_values(model.preheader, model.header);
    function.set_edge_values(fallback, map.block(model.header), &initial);
    Builder::at_end(function, test).branch(condition, model.preheader, fallback);
    set_odds_of(function, test, model.preheader, LIKELY);
    let exit = function.split_edge(model.header, join, "loop.exit");
    for (result, uses) in results
        .into_iter()
        .zip(later_uses)
        .filter(|it| !it.1.is_empty())
    {
        let inputs = [(exit, result), (map.block(model.header), map.value(result))];
        let ty = function.type_of(result);
        let merged = Builder::at_end(function, join).phi(ty, &inputs);
        function.set_uses(&uses, merged);
    }
    exit
}

/// Makes a loop go on while `counter predicate bound`.
pub(super) fn set_test(
    function: &mut Function,
    counted: &CountedLoop,
    predicate: Predicate,
    bound: Value,
) {
    let old = function.branch(counted.header).map(|it| it.condition);
    let mut builder = Builder::at_end(function, counted.header);
    let condition = builder
        .at(counted.span)
        .compare(predicate, counted.counter, bound);
    builder.branch(condition, counted.body, counted.exit);
    old.into_iter()
        .for_each(|it| remove_if_unused(function, it));
}

/// Makes each iteration add `step` to the counter.
pub(super) fn set_step(function: &mut Function, counted: &CountedLoop, step: i64) {
    let old = counted.next(function, counted.phi);
    let next =
        Builder::at_end(function, counted.latch).binary_with(BinaryOp::Add, counted.counter, step);
    function.name_value_after(next, counted.counter);
    function.set_phi_input(counted.phi, counted.latch, next);
    remove_if_unused(function, old);
}

/// Its operands stay even if they are then unused, since a plan may name them.
fn remove_if_unused(function: &mut Function, value: Value) {
    if let Some(inst) = function
        .def_inst(value)
        .filter(|_| function.uses(value).is_empty())
    {
        function.remove_inst(inst);
    }
}

/// Runs each iteration of `second` directly after that iteration of `first`, which counts alike. What stood
/// between them then follows both, so `second` must not need any of it.
pub(super) fn fuse(function: &mut Function, first: &mut CountedLoop, second: &CountedLoop) {
    let mut next_values: Vec<(Inst, Value)> = function
        .phis(first.header)
        .map(|(phi, _)| (phi, first.next(function, phi)))
        .collect();
    function.replace_uses(second.counter, first.counter);
    for (old, value) in second.carried(function).collect::<Vec<_>>() {
        let (phi, moved) =
            function.add_phi(first.header, function.type_of(value), function.span(old));
        function.name_value_after(moved, value);
        function.set_phi_input(
            phi,
            first.preheader,
            function.phi_input(old, second.preheader),
        );
        function.replace_uses(value, moved);
        next_values.push((phi, value));
    }
    // Phis may name each other, so their next values are read once all have moved.
    for (_, next) in &mut next_values {
        if let Some(old) = function
            .def_inst(*next)
            .filter(|_| function.def_block(*next) == Some(second.header))
        {
            *next = second.next(function, old);
        }
    }
    function.set_jump(first.latch, second.body);
    function.set_jump(second.latch, first.header);
    next_values
        .into_iter()
        .for_each(|(phi, next)| function.set_phi_input(phi, second.latch, next));
    function.set_jump(second.preheader, second.exit);
    function.remove_block(second.header);
    first.latch = second.latch;
}

/// Emits `a` if `a predicate b`, and otherwise `b`.
pub(super) fn extreme(
    builder: &mut Builder<'_>,
    predicate: Predicate,
    a: Value,
    b: Value,
) -> Value {
    let condition = builder.compare(predicate, a, b);
    builder.select(condition, a, b)
}

/// Emits the `i32` that is nearest to an `i64`, which can only be beyond the given `limits`.
pub(super) fn saturated(builder: &mut Builder<'_>, mut wide: Value, limits: &[i32]) -> Value {
    for &limit in limits {
        let is_within = if limit < 0 {
            Predicate::Sgt
        } else {
            Predicate::Slt
        };
        let limit = builder.constant(i64::from(limit));
        wide = extreme(builder, is_within, wide, limit);
    }
    builder.unary(UnaryOp::Trunc, Type::I32, wide)
}
