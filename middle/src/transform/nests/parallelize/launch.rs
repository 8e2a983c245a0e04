//! Puts the call of the [outlined](super::outline) function beside its loop, behind the test.
//!
//! ```text
//! if (there is enough work, and the arrays are apart)
//!     do {
//!         f.parts(the next iterations)
//!         fold their terms, in a copy of the loop that does nothing else
//!         combine the results of the parts
//!     } while (iterations are left)
//! else the loop as it was
//! ```
//!
//! Only a loop with a fold goes by *strips*, so that its buffers have a fixed size. Any other has one call.

use super::Plan;
use super::carried::{Fold, Operand, Role};
use super::outline::{Outlined, advanced, carrier, iteration_of, packed, slot, unpacked};
use super::work::MAX_FINENESS;
use crate::Target;
use crate::analysis::Combiner;
use crate::ir::{BinaryOp, Builder, Function, Inst, Predicate, Type, Value};
use crate::transform::nests::edit::extreme;
use crate::transform::nests::overlap::emit_last_iteration;
use crate::transform::support::CloneMap;
use rustc_hash::FxHashMap;

/// The iterations of a strip.
const STRIP: u32 = 2048;

/// The value of each phi of the loop's header, at one place.
type State = FxHashMap<Inst, Value>;

pub(super) fn add_call(
    function: &mut Function,
    target: &dyn Target,
    plan: &Plan,
    outlined: &Outlined,
) {
    let counted = &plan.counted;
    let phis: Vec<(Inst, Value)> = function.phis(counted.header).collect();
    let later_uses: Vec<_> = phis
        .iter()
        .map(|it| counted.later_uses(function, it.1))
        .collect();
    let initial: State = phis
        .iter()
        .map(|it| (it.0, counted.initial(function, it.0)))
        .collect();

    let alone = function.split_edge(counted.preheader, counted.header, "alone");
    let shared = function.add_block_before(alone, "shared");
    let mut builder = Builder::at_end(function, counted.preheader);
    let last = emit_last_iteration(builder.at(counted.span), counted);
    let count = builder.binary_with(BinaryOp::Add, last, 1);
    let (work, pays) = plan.work.emit_test(&mut builder, count);
    let enough = builder.function_mut().add_block_before(shared, "enough");
    builder.branch(pays, enough, alone);
    builder.switch_to(enough);
    // Each part replays all before it, so then there are few.
    let fineness = match plan.carried.is_replay_dear {
        true => builder.constant(0),
        false => plan.work.emit_fineness(&mut builder, work),
    };
    let conditions = plan.test.emit(&mut builder, target);
    match builder.all(conditions) {
        Some(apart) => builder.branch(apart, shared, alone),
        None => builder.jump(shared),
    };
    builder.switch_to(shared);

    let mut launcher = Launcher {
        builder,
        plan,
        outlined,
        phis: &phis,
        threads: target.threads(),
        fineness,
        work,
    };
    let after = match plan.carried.fold {
        Some(_) => launcher.emit_strips(&initial, count),
        None => launcher.emit_call(&initial, count),
    };
    let end = launcher.builder.block();
    let exit = function.split_edge(counted.header, counted.exit, "loop.exit");
    Builder::at_end(function, end)
        .at(counted.span)
        .jump(counted.exit);
    for (&(phi, value), uses) in phis.iter().zip(later_uses).filter(|it| !it.1.is_empty()) {
        let ty = function.type_of(value);
        let merged =
            Builder::at_end(function, counted.exit).phi(ty, &[(exit, value), (end, after[&phi])]);
        function.set_uses(&uses, merged);
    }
    function.remove_unreachable_blocks();
}

struct Launcher<'a> {
    builder: Builder<'a>,
    plan: &'a Plan,
    outlined: &'a Outlined,
    phis: &'a [(Inst, Value)],
    threads: u32,
    fineness: Value,
    work: Value,
}

impl Launcher<'_> {
    fn emit_strips(&mut self, initial: &State, count: Value) -> State {
        let mut starts: Vec<Value> = self.phis.iter().map(|it| initial[&it.0]).collect();
        starts.push(count);
        let values = self.open_loop("strip", &starts);
        let left = values[self.phis.len()];
        let before = self
            .phis
            .iter()
            .map(|it| it.0)
            .zip(values.clone())
            .collect();
        let most = self.builder.constant(i64::from(STRIP));
        let length = extreme(&mut self.builder, Predicate::Slt, left, most);
        let after = self.emit_call(&before, length);

        let mut next: Vec<Value> = self.phis.iter().map(|it| after[&it.0]).collect();
        let left = self.builder.binary(BinaryOp::Sub, left, length);
        next.push(left);
        let goes_on = self.builder.compare_with(Predicate::Sgt, left, 0);
        self.close_loop(&values, goes_on, &next);
        after
    }

    /// Emits the next `count` iterations, of which there is at least one.
    fn emit_call(&mut self, before: &State, count: Value) -> State {
        let Plan {
            counted, carried, ..
        } = self.plan;
        let first = before[&counted.phi];
        let fineness = self.builder.function().as_integer(self.fineness);
        let most_parts = self.threads << fineness.unwrap_or(MAX_FINENESS.into());
        let results: Vec<Value> = carried
            .of_parts()
            .map(|it| self.add_buffer(before[&it.0], most_parts))
            .collect();
        let terms = carried.fold.iter().flat_map(|it| &it.terms);
        let terms: Vec<Value> = terms.map(|it| self.add_buffer(it.0, STRIP)).collect();

        let mut arguments = [
            &[self.work, self.fineness, count, first][..],
            &results,
            &terms,
        ]
        .concat();
        for &input in &self.outlined.inputs {
            let phi = self.phis.iter().find(|it| it.1 == input);
            arguments.push(packed(
                &mut self.builder,
                phi.map_or(input, |it| before[&it.0]),
            ));
        }
        self.builder.call(self.outlined.id, None, &arguments);

        let end = advanced(&mut self.builder, first, count, counted.step);
        let mut after = match &carried.fold {
            Some(fold) => self.emit_fold(fold, &terms, before, end),
            None => State::default(),
        };
        after.insert(counted.phi, end);
        let least = self.builder.constant(self.threads as i32);
        let parts = self.builder.binary(BinaryOp::Shl, least, self.fineness);
        for ((phi, role), buffer) in carried.of_parts().zip(results) {
            let value = match role {
                Role::Reduced(combiner) => {
                    self.emit_combination(combiner, before[&phi], buffer, parts)
                }
                // The last part has the last iteration.
                _ => {
                    let last = self.builder.binary_with(BinaryOp::Sub, parts, 1);
                    let ty = self.builder.function().type_of(before[&phi]);
                    load_slot(&mut self.builder, buffer, last, ty)
                }
            };
            after.insert(phi, value);
        }
        after
    }

    /// Gives the folded values as they are when the counter is at `end`.
    fn emit_fold(&mut self, fold: &Fold, terms: &[Value], before: &State, end: Value) -> State {
        let Plan {
            counted, carried, ..
        } = self.plan;
        let template = &self.outlined.template;
        let copy = template.emit(
            &mut self.builder,
            counted,
            CloneMap::default(),
            |it| before[&it],
            end,
        );
        let copies: FxHashMap<Inst, Inst> = copy.insts.iter().copied().collect();
        let function = self.builder.function_mut();
        // The parts stored a term exactly where the copy now loads it.
        let loaded: Vec<Value> = (fold.terms.iter().zip(terms))
            .map(|(&(value, block), &buffer)| {
                let (ty, block) = (function.type_of(value), copy.map.block(block));
                let place = function.after_phis(block);
                let builder = &mut Builder::new(function, place);
                let index = iteration_of(
                    builder.at(counted.span),
                    copy.counted.counter,
                    before[&counted.phi],
                    counted.step,
                );
                load_slot(builder, buffer, index, ty)
            })
            .collect();
        for &(inst, operand, term) in &fold.uses {
            match operand {
                Operand::At(position) => {
                    function.set_operand(copies[&inst], position, loaded[term])
                }
                Operand::From(block) => {
                    function.set_phi_input(copies[&inst], copy.map.block(block), loaded[term])
                }
            }
        }
        copy.prune(function, &carried.control, |it| fold.slice.contains(&it));
        let folded = self.phis.iter().filter(|it| fold.dependent.contains(&it.0));
        folded
            .map(|&(phi, value)| (phi, copy.map.value(value)))
            .collect()
    }

    fn emit_combination(
        &mut self,
        combiner: Combiner,
        start: Value,
        buffer: Value,
        parts: Value,
    ) -> Value {
        let zero = self.builder.constant(0);
        let values = self.open_loop("combine", &[zero, start]);
        let (builder, part, so_far) = (&mut self.builder, values[0], values[1]);
        let term = load_slot(builder, buffer, part, builder.function().type_of(start));
        let combined = combiner.emit(builder, so_far, term);
        let next = builder.binary_with(BinaryOp::Add, part, 1);
        let goes_on = builder.compare(Predicate::Slt, next, parts);
        self.close_loop(&values, goes_on, &[next, combined]);
        combined
    }

    /// A local with room for `count` values such as `model`.
    fn add_buffer(&mut self, model: Value, count: u32) -> Value {
        let function = self.builder.function_mut();
        let (ty, start) = (
            carrier(function.type_of(model)),
            function.after_phis(function.entry()),
        );
        Builder::new(function, start)
            .at(self.plan.counted.span)
            .alloca(ty, count)
    }

    /// Starts a loop that is tested at its end, and gives its phis.
    fn open_loop(&mut self, name: &str, starts: &[Value]) -> Vec<Value> {
        let (before, builder) = (self.builder.block(), &mut self.builder);
        let header = builder.function_mut().add_block_after(before, name);
        builder.jump(header);
        builder.switch_to(header);
        let phi =
            |&start: &Value| builder.phi(builder.function().type_of(start), &[(before, start)]);
        starts.iter().map(phi).collect()
    }

    /// Ends the loop that has `phis`, which take the values `next` while it goes on.
    fn close_loop(&mut self, phis: &[Value], goes_on: Value, next: &[Value]) {
        let (latch, builder) = (self.builder.block(), &mut self.builder);
        let phis: Vec<Inst> = phis
            .iter()
            .filter_map(|&it| builder.function().def_inst(it))
            .collect();
        let header = builder.function().block_of(phis[0]);
        let exit = builder.function_mut().add_block_after(latch, "loop.exit");
        builder.branch(goes_on, header, exit);
        for (&phi, &value) in phis.iter().zip(next) {
            builder.function_mut().set_phi_input(phi, latch, value);
        }
        builder.switch_to(exit);
    }
}

fn load_slot(builder: &mut Builder<'_>, buffer: Value, index: Value, ty: Type) -> Value {
    let address = slot(builder, buffer, index, ty);
    let value = builder.load(carrier(ty), address);
    unpacked(builder, value, ty)
}
