//! `loop-steady`: stops repeating an iteration once the next would do exactly the same.
//!
//! The *state* of a loop is what it carries that can affect a branch, a call or an access. If a
//! iteration ends with the state that it began with, and reads nothing else that earlier iterations wrote,
//! all later iterations are like it. Only the counter and sums still move, and a small loop of their own
//! takes them to the end. Other passes usually find that loop's closed form.
//!
//! An iteration may also read arrays that the loop writes, if that only feeds the sums: the same stores
//! leave the same memory, so it is steady one iteration later.

use super::memory::CarriedMemory;
use crate::analysis::{Accumulation, Aliasing, LoopModel};
use crate::ir::{
    BinaryOp, Block, Builder, Function, GlobalId, Inst, InstData, Predicate, Type, Value,
};
use crate::pass::Context;
use crate::transform::support::{bits_of, loop_models, simplify_loops};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most values that are compared after each iteration.
const MAX_STATE: usize = 6;
/// The most instructions in the small loop.
const MAX_REPLAYED: usize = 24;

/// How the small loop computes a value that still moves.
enum Step {
    /// As the loop does.
    Same(Inst),
    /// By adding to this header phi what the loop's last iteration did.
    Added(Value),
}

struct Plan {
    model: LoopModel,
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
    let (aliasing, mut plans) = (std::cell::OnceCell::new(), Vec::new());
    for model in loop_models(function, context) {
        let Some((mut plan, active)) = Plan::new(function, model) else {
            continue;
        };
        let span = plan.model.span(function);
        let aliasing = aliasing.get_or_init(|| context.aliasing(function));
        if let Err(reason) = plan.check_memory(function, context, aliasing, &active) {
            let message = format_args!("repeated iterations not skipped: {reason}");
            context.missed(span, message);
        } else {
            let message = "the remaining iterations are skipped once one changes nothing";
            context.applied(span, message);
            plans.push(plan);
        }
    }
    context.count("loops that stop when steady", plans.len());
    plans.iter().for_each(|plan| plan.apply(function));
    simplify_loops(function, context);
}

impl Plan {
    /// Gives too the values that affect what an iteration does. A loop has no plan if its iterations are
    /// cheap, or plainly differ.
    fn new(function: &Function, model: LoopModel) -> Option<(Plan, FxHashSet<Value>)> {
        let is_dear = !model.is_innermost()
            || model
                .insts(function)
                .any(|it| function.data(it).callee().is_some());
        let test = function.branch(model.header).filter(|_| is_dear)?;
        let is_arithmetic = |&inst: &Inst| {
            function.data(inst).is_pure()
                || function.data(inst).is_phi()
                || Some(inst) == function.terminator(model.header)
        };
        // The small loop repeats the header's test, and so must be able to repeat the header.
        let is_tested_at_top = model.contains(test.if_true) != model.contains(test.if_false)
            && function.successors(model.latch).len() == 1
            && function.insts(model.header).all(|it| is_arithmetic(&it));
        (is_tested_at_top && model.loops.is_reducible_within(model.id)).then_some(())?;
        let active = model.needed_by(
            function,
            model
                .insts(function)
                .filter(|it| !is_arithmetic(it))
                .collect(),
        );
        let (state, moving): (Vec<_>, Vec<_>) = function
            .phis(model.header)
            .partition(|(_, it)| active.contains(it));
        let counts =
            |&(phi, value): &(Inst, Value)| function.is_step_from(model.next(function, phi), value);
        let has_vector = function
            .phis(model.header)
            .any(|it| function.type_of(it.1).is_vector());
        if has_vector || state.iter().any(counts) || moving.len() > MAX_REPLAYED {
            return None;
        }
        let moves = model.computed_from(function, moving.iter().map(|it| it.1));
        let next_values: Vec<Value> = moving.iter().map(|it| model.next(function, it.0)).collect();
        let condition = test.condition;
        let mut plan = Plan {
            test: (condition, model.contains(test.if_true)),
            model,
            state,
            moving,
            scalars: Vec::new(),
            steps: Vec::new(),
            settles_late: false,
        };
        for value in next_values.into_iter().chain([condition]) {
            plan.add_steps(function, &moves, value, MAX_REPLAYED)?;
        }
        moves.contains(&condition).then_some((plan, active))
    }

    fn add_steps(
        &mut self,
        function: &Function,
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
            let adds_steadily = |&&(phi, _): &&(Inst, Value)| {
                Accumulation::new(function, &self.model, phi).is_some_and(|sum| {
                    sum.contains(value) && !sum.terms(function).any(|it| moves.contains(&it))
                })
            };
            Step::Added(self.moving.iter().find(adds_steadily)?.1)
        } else {
            for operand in function.data(inst).operands() {
                self.add_steps(function, moves, operand, depth - 1)?;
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

        active: &FxHashSet<Value>,
    ) -> Result<(), &'static str> {
        let memory = CarriedMemory::new(function, context, aliasing, &self.model)?;
        let only_feeds_sums = |&read: &Inst| {
            matches!(function.data(read), InstData::Load { .. })
                && function
                    .result(read)
                    .is_some_and(|it| !active.contains(&it))
        };
        if !memory.stale_reads.iter().all(only_feeds_sums) {
            return Err("an iteration may depend on an array that an earlier one wrote");
        }
        if self.state.len() + memory.scalars.len() > MAX_STATE {
            return Err("too many values would have to be compared");
        }
        (self.scalars, self.settles_late) = (memory.scalars, !memory.stale_reads.is_empty());
        Ok(())
    }

    fn apply(&self, function: &mut Function) {
        let span = function.terminator_span(self.model.header);
        let compare = function.split_edge(self.model.latch, self.model.header, "steady.test");
        let join = function.split_edge(compare, self.model.header, "steady.end");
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
            let is_tested = builder.function().def_block(*value) == Some(self.model.header);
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

    /// Emits in `block` whether the iteration that ends at `latch` was like all that would follow.
    fn emit_is_steady(&self, function: &mut Function, block: Block, latch: Block) -> Value {
        let mut pairs: Vec<[Value; 2]> = self
            .state
            .iter()
            .map(|&(phi, it)| [it, function.phi_input(phi, latch)])
            .collect();
        for &(global, ty) in &self.scalars {
            let address = function.global_address(global);
            pairs.push(
                [self.model.header, block]
                    .map(|it| Builder::at_end(function, it).load(ty, address)),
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
        builder.switch_to(self.model.header);
        let was_same = builder.phi(Type::I1, &[(self.model.preheader, never), (latch, is_same)]);
        builder.switch_to(block);
        builder.binary(BinaryOp::And, was_same, is_same)
    }
}
