//! Makes the function in which each part runs its share of a loop's iterations.
//!
//! ```text
//! f.parts(work, fineness, count, first, results..., terms..., inputs...):
//!     part = part(threads << fineness, work)
//!     replay what is carried, from `first` to the part's first iteration
//!     the loop, for the part's iterations, without what is folded; it stores the terms of that
//!     results[part] = what it carries
//! ```
//!
//! Addresses are derived again from their objects, so the analyses see in the copy what they saw in the loop.

use super::Plan;
use super::carried::Role;
use super::slice::Template;
use crate::analysis::Combiner;
use crate::ir::{
    BinaryOp, Builder, FuncId, Function, Inst, InstData, Intrinsic, Linkage, Module, Predicate,
    Signature, Type, UnaryOp, Value,
};
use crate::transform::interprocedural::splice::import;
use crate::transform::nests::edit::extreme;
use crate::transform::support::CloneMap;
use rustc_hash::{FxHashMap, FxHashSet};

const FIRST_PARAMS: [(&str, Type); 4] = [
    ("work", Type::I64),
    ("fineness", Type::I32),
    ("count", Type::I64),
    ("first", Type::I32),
];

pub(super) struct Outlined {
    pub(super) id: FuncId,
    pub(super) template: Template,
    /// The values of the caller that its last parameters stand for. The first are the phis that the parts
    /// compute, which stand for what those start as.
    pub(super) inputs: Vec<Value>,
}

/// The values from before the loop that it uses, by how the new function comes by them.
#[derive(Default)]
struct Outside {
    seen: FxHashSet<Value>,
    passed: Vec<Value>,
    /// Constants, symbols, private arrays and addresses in objects, each after those that it needs.
    remade: Vec<Value>,
}

impl Outside {
    fn new(function: &Function, plan: &Plan) -> Outside {
        let (counted, mut outside) = (&plan.counted, Outside::default());
        for inst in counted.insts(function) {
            let operands = match function.data(inst) {
                InstData::Phi { .. } if function.block_of(inst) == counted.header => {
                    vec![counted.next(function, inst)]
                }
                data => data.operands().collect(),
            };
            let invariants = operands
                .into_iter()
                .filter(|&it| counted.is_invariant(function, it));
            invariants.for_each(|it| outside.add(function, plan, it));
        }
        outside
    }

    fn add(&mut self, function: &Function, plan: &Plan, value: Value) {
        // A chain of addresses is followed only so far, so this is no deep recursion.
        let steps: Vec<Value> = function.displacements(value).map(|it| it.base).collect();
        let root = steps.last().copied().unwrap_or(value);
        for value in steps.into_iter().rev().chain([value]) {
            if !self.seen.insert(value) {
                continue;
            }
            if value != root {
                let offset = function.def_data(value).and_then(|it| it.operand(1));
                offset
                    .into_iter()
                    .for_each(|it| self.add(function, plan, it));
            }
            let is_remade = value != root
                || function.as_constant(value).is_some()
                || function.as_symbol(value).is_some()
                || plan.private.iter().any(|it| it.0 == value);
            if is_remade {
                &mut self.remade
            } else {
                &mut self.passed
            }
            .push(value);
        }
    }

    fn remake(
        &self,
        builder: &mut Builder<'_>,
        source: &Function,
        plan: &Plan,
        values: &mut FxHashMap<Value, Value>,
    ) {
        for &value in &self.remade {
            let made = match (
                plan.private.iter().find(|it| it.0 == value),
                source.def_data(value),
            ) {
                (Some(&(_, bytes)), _) => builder.alloca(Type::I64, bytes.div_ceil(8) as u32),
                (None, Some(address)) => {
                    let mut address = address.clone();
                    address.map_operands(|it| values[&it]);
                    builder.value(address)
                }
                (None, None) => import(builder.function_mut(), source.def(value))
                    .expect("it is a constant or a symbol"),
            };
            values.insert(value, made);
        }
    }
}

/// The type in which a value of type `ty` is passed or stored.
pub(super) fn carrier(ty: Type) -> Type {
    if ty.bits() < 32 { Type::I32 } else { ty }
}

/// Emits `value` in its [`carrier`].
pub(super) fn packed(builder: &mut Builder<'_>, value: Value) -> Value {
    match builder.function().type_of(value) {
        ty if carrier(ty) == ty => value,
        _ => builder.unary(UnaryOp::ZExt, Type::I32, value),
    }
}

/// Emits the value of type `ty` that was [`packed`].
pub(super) fn unpacked(builder: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    match ty {
        _ if carrier(ty) == ty => value,
        Type::I1 => builder.compare_with(Predicate::Ne, value, 0),
        _ => builder.unary(UnaryOp::Trunc, ty, value),
    }
}

/// Emits the address of element `index` of a buffer for values of type `ty`.
pub(super) fn slot(builder: &mut Builder<'_>, buffer: Value, index: Value, ty: Type) -> Value {
    builder.elem(buffer, index, carrier(ty).bytes(), None)
}

fn store_slot(builder: &mut Builder<'_>, buffer: Value, index: Value, value: Value) {
    let address = slot(builder, buffer, index, builder.function().type_of(value));
    let value = packed(builder, value);
    builder.store(value, address);
}

/// Emits the value of a counter, `iterations` after it was `first`. That is an `i64`.
pub(super) fn advanced(
    builder: &mut Builder<'_>,
    first: Value,
    iterations: Value,
    step: i64,
) -> Value {
    let iterations = builder.unary(UnaryOp::Trunc, Type::I32, iterations);
    let travel = builder.binary_with(BinaryOp::Mul, iterations, step);
    builder.binary(BinaryOp::Add, first, travel)
}

/// Emits how many iterations `counter` is past `first`, which are few.
pub(super) fn iteration_of(
    builder: &mut Builder<'_>,
    counter: Value,
    first: Value,
    step: i64,
) -> Value {
    let (low, high) = if step > 0 {
        (first, counter)
    } else {
        (counter, first)
    };
    let travel = builder.binary(BinaryOp::Sub, high, low);
    builder.binary_with(BinaryOp::LShr, travel, step.trailing_zeros().into())
}

pub(super) fn add_function(
    module: &mut Module,
    caller: FuncId,
    plan: &Plan,
    threads: u32,
) -> Outlined {
    let divide = module.intrinsic(
        Intrinsic::Part,
        Signature::new([Type::I32, Type::I64], Some(Type::I32)),
    );
    let source = module.body(caller).expect("it has a loop");
    let (outside, template) = (
        Outside::new(source, plan),
        Template::new(source, &plan.counted),
    );
    let mut inputs: Vec<Value> = plan
        .carried
        .of_parts()
        .filter_map(|it| source.result(it.0))
        .collect();
    let buffers = inputs.len() + plan.carried.fold.as_ref().map_or(0, |it| it.terms.len());
    inputs.extend(&outside.passed);

    let mut params = FIRST_PARAMS.map(|it| it.1).to_vec();
    params.extend(vec![Type::Ptr; buffers]);
    params.extend(inputs.iter().map(|&it| carrier(source.type_of(it))));
    let signature = Signature::new(params, None);
    let mut function = Function::new(&signature);
    let entry = function.entry();
    let mut outliner = Outliner {
        builder: Builder::at_end(&mut function, entry),
        source,
        plan,
        values: FxHashMap::default(),
    };
    outliner.builder.at(plan.counted.span);
    outliner.bind(&inputs, &outside);
    outliner.emit(&template, divide, threads);
    function.remove_unreachable_blocks();

    let name = format!("{}.parts", module.declaration(caller).name);
    let id = module.declare(&name, signature, Linkage::Internal);
    module.define(id, function);
    Outlined {
        id,
        template,
        inputs,
    }
}

struct Outliner<'a> {
    builder: Builder<'a>,
    source: &'a Function,
    plan: &'a Plan,
    /// What the inputs, and the values that are made again, are in the new function.
    values: FxHashMap<Value, Value>,
}

impl Outliner<'_> {
    fn bind(&mut self, inputs: &[Value], outside: &Outside) {
        let params = self.builder.function().params().to_vec();
        for (&input, &param) in inputs.iter().zip(&params[params.len() - inputs.len()..]) {
            self.builder
                .function_mut()
                .name_value(param, self.source.value_stem(input));
            let value = unpacked(&mut self.builder, param, self.source.type_of(input));
            self.values.insert(input, value);
        }
        outside.remake(&mut self.builder, self.source, self.plan, &mut self.values);
    }

    fn map(&self) -> CloneMap {
        let mut map = CloneMap::default();
        self.values
            .iter()
            .for_each(|(&old, &new)| map.substitute(old, new));
        map
    }

    fn emit(&mut self, template: &Template, divide: FuncId, threads: u32) {
        let Plan {
            counted, carried, ..
        } = self.plan;
        let params = self.builder.function().params().to_vec();
        let (&leading, buffers) = params.split_first_chunk().expect("it has the first ones");
        let (part, [from, to]) = self.emit_share(leading, divide, threads);
        let [.., first] = leading;

        let mut initial = FxHashMap::from_iter([(counted.phi, first)]);
        for &(phi, role) in &carried.roles {
            initial.insert(phi, self.start_of(phi, role));
        }
        if !carried.replay.is_empty() {
            let map = self.map();
            let replay = template.emit(&mut self.builder, counted, map, |it| initial[&it], from);
            replay.prune(self.builder.function_mut(), &carried.control, |it| {
                carried.replay.contains(&it)
            });
            for &(phi, _) in carried.roles.iter().filter(|it| it.1 == Role::Replayed) {
                initial.insert(phi, replay.map.value(self.result_of(phi)));
            }
        }
        initial.insert(counted.phi, from);
        let map = self.map();
        let copy = template.emit(&mut self.builder, counted, map, |it| initial[&it], to);

        let (results, terms) = buffers.split_at(carried.of_parts().count());
        if let Some(fold) = &carried.fold {
            for (&(value, block), &buffer) in fold.terms.iter().zip(terms) {
                let builder =
                    &mut Builder::at_end(self.builder.function_mut(), copy.map.block(block));
                let index = iteration_of(
                    builder.at(counted.span),
                    copy.counted.counter,
                    first,
                    counted.step,
                );
                store_slot(builder, buffer, index, copy.map.value(value));
            }
            copy.prune(self.builder.function_mut(), &carried.control, |it| {
                !fold.dependent.contains(&it)
            });
        }
        for ((phi, _), &buffer) in carried.of_parts().zip(results) {
            let value = copy.map.value(self.result_of(phi));
            store_slot(&mut self.builder, buffer, part, value);
        }
        self.builder.ret(None);
    }

    /// Emits the number of the part, and the values of the counter at its start and at its end.
    fn emit_share(
        &mut self,
        params: [Value; FIRST_PARAMS.len()],
        divide: FuncId,
        threads: u32,
    ) -> (Value, [Value; 2]) {
        let (builder, Plan { counted, range, .. }) = (&mut self.builder, self.plan);
        let [work, fineness, count, first] = params;
        for (param, (name, _)) in params.into_iter().zip(FIRST_PARAMS) {
            builder.function_mut().name_value(param, name);
        }
        let least = builder.constant(threads as i32);
        let parts = builder.binary(BinaryOp::Shl, least, fineness);
        let part = builder
            .call(divide, Some(Type::I32), &[parts, work])
            .expect("it has a result");
        builder.function_mut().name_value(part, "part");
        let shift = builder.unary(UnaryOp::ZExt, Type::I64, fineness);
        let next = builder.binary_with(BinaryOp::Add, part, 1);
        let ends = [part, next].map(|number| {
            let number = builder.unary(UnaryOp::ZExt, Type::I64, number);
            let product = builder.binary(BinaryOp::Mul, count, number);
            let coarse = builder.binary(BinaryOp::LShr, product, shift);
            let iterations = builder.binary_with(BinaryOp::UDiv, coarse, threads.into());
            let mut counter = advanced(builder, first, iterations, counted.step);
            // These change nothing, but tell later passes what they knew of the counter.
            for (is_within, limit) in [(Predicate::Sgt, range.min()), (Predicate::Slt, range.max())]
            {
                if limit.abs() < i32::MAX.into() {
                    let limit = builder.constant(limit as i32);
                    counter = extreme(builder, is_within, counter, limit);
                }
            }
            counter
        });
        (part, ends)
    }

    /// What a carried value starts as in each part.
    fn start_of(&mut self, phi: Inst, role: Role) -> Value {
        let value = self.result_of(phi);
        let identity = match role {
            Role::Reduced(Combiner::Binary(BinaryOp::Mul)) => 1,
            Role::Reduced(Combiner::Binary(BinaryOp::And)) => -1,
            Role::Reduced(Combiner::Binary(_)) | Role::Folded => 0,
            // An extreme is the same if its start is taken in several times.
            _ => return self.values[&value],
        };
        self.builder
            .function_mut()
            .integer(self.source.type_of(value), identity)
    }

    fn result_of(&self, phi: Inst) -> Value {
        self.source.result(phi).expect("a phi has a result")
    }
}
