//! `loop-steady`: stops repeating a round once the next would do exactly the same.
//!
//! The *state* of a loop is what it carries that can affect a branch, a call or an access. If a
//! round ends with the state that it began with, and reads nothing else that earlier rounds wrote,
//! all later rounds are like it. Only the counter and sums still move, and a small loop of their own
//! takes them to the end. Other passes usually find that loop's closed form.
//!
//! A round may also read arrays that the loop writes, if that only feeds the sums: the same stores
//! leave the same memory, so it is steady one round later.

use super::memory::RoundMemory;
use crate::analysis::{Accumulation, Aliasing, Loop, Nests};
use crate::ir::{
    BinaryOp, Block, Branch, Builder, Function, GlobalId, Inst, InstData, Predicate, Type, Value,
};
use crate::pass::Context;
use crate::transform::support::{bits_of, loop_span, simplified_nests, simplify_loops};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most values that are compared after each round.
const MAX_STATE: usize = 6;
/// The most instructions in the small loop.
const MAX_REPLAYED: usize = 24;

/// How the small loop computes a value that still moves.
enum Step {
    /// As the loop does.
    Same(Inst),
    /// By adding to this header phi what the loop's last round did.
    Added(Value),
}

struct Plan {
    preheader: Block,
    header: Block,
    latch: Block,
    state: Vec<(Inst, Value)>,
    scalars: Vec<(GlobalId, Type)>,
    /// The other phis of the header.
    moving: Vec<(Inst, Value)>,
    /// The header's test, and its outcome that keeps the loop going.
    test: (Value, bool),
    /// Operands before their users.
    steps: Vec<(Value, Step)>,
    settles_late: bool,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let nests = simplified_nests(function, context);
    let aliasing = std::cell::OnceCell::new();
    let mut plans = Vec::new();
    for id in nests
        .loops
        .inner_first()
        .filter(|_| nests.loops.is_reducible())
    {
        let Some((mut plan, active)) = Plan::new(function, &nests, id) else {
            continue;
        };
        let span = loop_span(function, &nests.loops, id);
        let aliasing = aliasing.get_or_init(|| context.aliasing(function));
        match plan.check_memory(function, context, aliasing, &nests, id, &active) {
            Ok(()) => {
                context.applied(
                    span,
                    "the remaining rounds are skipped once a round changes nothing",
                );
                plans.push(plan);
            }
            Err(reason) => {
                context.missed(span, format_args!("repeated rounds not skipped: {reason}"))
            }
        }
    }
    context.count("loops that stop when steady", plans.len());
    plans.iter().for_each(|plan| plan.apply(function));
    simplify_loops(function, context);
}

impl Plan {
    /// Gives too the values that affect what a round does. A loop has no plan if its rounds are
    /// cheap, or plainly differ.
    fn new(function: &Function, nests: &Nests, id: Loop) -> Option<(Plan, FxHashSet<Value>)> {
        let (loops, header) = (&nests.loops, nests.loops.header(id));
        let is_call = |inst| matches!(function.data(inst), InstData::Call { .. });
        let is_dear = !loops.children(id).is_empty() || nests.insts(function, id).any(is_call);
        let Branch {
            condition,
            if_true,
            if_false,
            ..
        } = function.branch(header).filter(|_| is_dear)?;
        let latch = loops
            .latch(function, id)
            .filter(|&it| function.successors(it).len() == 1)?;
        let is_arithmetic = |&inst: &Inst| {
            function.data(inst).is_pure()
                || function.data(inst).is_phi()
                || Some(inst) == function.terminator(header)
        };
        if loops.contains(id, if_true) == loops.contains(id, if_false)
            || !function.insts(header).all(|it| is_arithmetic(&it))
        {
            return None;
        }
        let active = nests.needed_by(
            function,
            id,
            nests.insts(function, id).filter(|it| !is_arithmetic(it)),
        );
        let (state, moving): (Vec<_>, Vec<_>) = function
            .phis(header)
            .partition(|(_, it)| active.contains(it));
        let counts = |&(phi, value): &(Inst, Value)| {
            function.is_step_from(function.phi_input(phi, latch), value)
        };
        let has_vector = function
            .phis(header)
            .any(|(_, it)| function.type_of(it).is_vector());
        if has_vector || state.iter().any(counts) || moving.len() > MAX_REPLAYED {
            return None;
        }
        let mut plan = Plan {
            preheader: loops.preheader(function, id)?,
            header,
            latch,
            state,
            scalars: Vec::new(),
            moving,
            test: (condition, loops.contains(id, if_true)),
            steps: Vec::new(),
            settles_late: false,
        };
        let moves = nests.computed_from(function, id, plan.moving.iter().map(|it| it.1));
        let next_values: Vec<Value> = plan
            .moving
            .iter()
            .map(|&(phi, _)| function.phi_input(phi, latch))
            .collect();
        for value in next_values.into_iter().chain([condition]) {
            plan.add_steps(function, nests, &moves, value, MAX_REPLAYED)?;
        }
        moves.contains(&condition).then_some((plan, active))
    }

    fn add_steps(
        &mut self,
        function: &Function,
        nests: &Nests,
        moves: &FxHashSet<Value>,
        value: Value,
        depth: usize,
    ) -> Option<()> {
        if !moves.contains(&value)
            || self.moving.iter().any(|it| it.1 == value)
            || self.steps.iter().any(|it| it.0 == value)
        {
            return Some(());
        }
        let inst = function
            .def_inst(value)
            .filter(|_| depth > 0 && self.steps.len() < MAX_REPLAYED)?;
        let step = if function.data(inst).is_phi() {
            let id = nests.loops.headed_by(self.header)?;
            let adds_steadily = |&&(phi, _): &&(Inst, Value)| {
                Accumulation::new(function, &nests.loops, id, phi).is_some_and(|sum| {
                    sum.contains(value) && !sum.terms(function).any(|it| moves.contains(&it))
                })
            };
            Step::Added(self.moving.iter().find(adds_steadily)?.1)
        } else {
            for operand in function.data(inst).operands() {
                self.add_steps(function, nests, moves, operand, depth - 1)?;
            }
            Step::Same(inst)
        };
        self.steps.push((value, step));
        Some(())
    }

    fn check_memory(
        &mut self,
        function: &Function,
        context: &mut Context<'_>,
        aliasing: &Aliasing,
        nests: &Nests,
        id: Loop,
        active: &FxHashSet<Value>,
    ) -> Result<(), &'static str> {
        let memory = RoundMemory::new(function, context, aliasing, nests, id)
            .ok_or("they do input or output")?;
        let only_feeds_sums = |&read: &Inst| {
            matches!(function.data(read), InstData::Load { .. })
                && function
                    .result(read)
                    .is_some_and(|it| !active.contains(&it))
        };
        if !memory.stale_reads.iter().all(only_feeds_sums) {
            return Err("a round may depend on an array that an earlier one wrote");
        }
        if self.state.len() + memory.scalars.len() > MAX_STATE {
            return Err("too many values would have to be compared");
        }
        (self.scalars, self.settles_late) = (memory.scalars, !memory.stale_reads.is_empty());
        Ok(())
    }

    fn apply(&self, function: &mut Function) {
        let span = function.terminator_span(self.header);
        let compare = function.split_edge(self.latch, self.header, "steady.test");
        let join = function.split_edge(compare, self.header, "steady.end");
        let is_steady = self.emit_is_steady(function, compare, join);
        let [enter, test, body] = ["steady", "steady.cond", "steady.body"]
            .map(|name| function.add_block_before(join, name));
        let mut builder = Builder::at_end(function, compare);
        builder.at(span).branch(is_steady, enter, join);
        for from in [enter, body] {
            builder.switch_to(from);
            builder.jump(test);
        }
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        let next_values: Vec<Value> = self
            .moving
            .iter()
            .map(|&(phi, _)| builder.function().phi_input(phi, join))
            .collect();
        builder.switch_to(test);
        for (&(_, value), &next) in self.moving.iter().zip(&next_values) {
            let copy = builder.phi(builder.function().type_of(value), &[(enter, next)]);
            builder.function_mut().name_value_after(copy, value);
            copies.insert(value, copy);
        }
        for (value, step) in &self.steps {
            let is_tested = builder.function().def_block(*value) == Some(self.header);
            let mut data = match *step {
                Step::Same(inst) => builder.function().data(inst).clone(),
                Step::Added(sum) => {
                    builder.switch_to(enter);
                    InstData::Binary {
                        op: BinaryOp::Add,
                        lhs: sum,
                        rhs: builder.binary(BinaryOp::Sub, *value, sum),
                    }
                }
            };
            data.map_operands(|it| copies.get(&it).copied().unwrap_or(it));
            builder.switch_to(if is_tested { test } else { body });
            copies.insert(*value, builder.value(data));
        }
        builder.switch_to(test);
        let (if_true, if_false) = if self.test.1 {
            (body, join)
        } else {
            (join, body)
        };
        builder.branch(copies[&self.test.0], if_true, if_false);
        for (&(phi, value), next) in self.moving.iter().zip(next_values) {
            let (ty, copy) = (function.type_of(value), copies[&value]);
            let copied_phi = function.def_inst(copy).expect("it was made above");
            function.set_phi_input(copied_phi, body, copies.get(&next).copied().unwrap_or(next));
            let reached = Builder::at_end(function, join).phi(ty, &[(compare, next), (test, copy)]);
            function.set_phi_input(phi, join, reached);
        }
    }

    /// Emits in `block` whether the round that ends at `latch` was like all that would follow.
    fn emit_is_steady(&self, function: &mut Function, block: Block, latch: Block) -> Value {
        let mut pairs: Vec<[Value; 2]> = self
            .state
            .iter()
            .map(|&(phi, it)| [it, function.phi_input(phi, latch)])
            .collect();
        for &(global, ty) in &self.scalars {
            let address = function.global_address(global);
            pairs.push(
                [self.header, block].map(|it| Builder::at_end(function, it).load(ty, address)),
            );
        }
        let mut builder = Builder::at_end(function, block);
        let mut is_same = builder.constant(true);
        for pair in pairs {
            let [before, after] = pair.map(|it| bits_of(&mut builder, it));
            let is_equal = builder.compare(Predicate::Eq, before, after);
            is_same = builder.binary(BinaryOp::And, is_same, is_equal);
        }
        if !self.settles_late {
            return is_same;
        }
        let never = builder.constant(false);
        builder.switch_to(self.header);
        let was_same = builder.phi(Type::I1, &[(self.preheader, never), (latch, is_same)]);
        builder.switch_to(block);
        builder.binary(BinaryOp::And, was_same, is_same)
    }
}
