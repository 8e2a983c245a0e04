//! `modular-product`: one wide multiplication for a product that is built by doubling modulo `m`.
//!
//! A language with no wide integers multiplies modulo `m` a bit at a time, in a loop or a recursion.
//! Nothing here matches their shape. Each variable is tried in each role of `r + a·b`, and the claim is
//! proved by induction on `b`. That is 0, 1, `2q` or `2q + 1`; in each case the code must give the
//! [congruent](super::congruence) result, or go on to a smaller `b` in a way that keeps it the same.
//! It holds where the operands are reduced, and the original code stays for other operands.

use super::bypass::Bypass;
use super::congruence::{Congruences, Linear, Modulus};
use crate::analysis::{CallGraph, Polynomial, Ranges};
use crate::ir::{
    BinaryOp, Block, Builder, FuncId, Function, Inst, InstData, Module, Predicate, Span, Type,
    UnaryOp, Value,
};
use crate::pass::{Context, ModuleContext};
use crate::transform::interprocedural::copies::{calls_of, copy_function, forward_to, set_front};
use crate::transform::support::has_narrow_addresses;
use crate::transform::support::{LIKELY, is_unlikely, set_odds_of, simplify_loops};

/// The largest recursive function that is examined, in instructions.
const MAX_SIZE: usize = 80;

/// The variables of `r + a·b`, where `r` and `a` are within `0..m` and `b` is not negative.
#[derive(Clone, Copy)]
struct Product {
    r: Option<Value>,
    a: Value,
    b: Value,
    modulus: Modulus,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    // A remainder of 64 bits is then a longer loop than the one that it would replace.
    if has_narrow_addresses(context.target()) {
        return;
    }
    let mut candidates: Vec<FuncId> = module.functions().collect();
    candidates.retain(|&id| module.body(id).is_some_and(|it| halves(it, it.all_insts())));
    let graph = (!candidates.is_empty()).then(|| CallGraph::new(module));
    for (id, graph) in candidates.into_iter().zip(graph.iter().cycle()) {
        // A recursion that only an unlikely test leads to is the fallback of an earlier run.
        let is_fallback = |&(caller, call): &(FuncId, Inst)| {
            caller == id
                || module
                    .body(caller)
                    .is_some_and(|it| it.has_inst(call) && is_unlikely(it, it.block_of(call)))
        };
        let callers = graph.callers(id);
        let is_done = callers.iter().any(|it| it.0 != id) && callers.iter().all(is_fallback);
        let product = module.edit_body(id, |function, module| {
            let context = &mut context.function(module, id);
            replace_loops(function, context);
            (!is_done).then(|| recursive_product(function, context))?
        });
        if let Some(product) = product.flatten() {
            context.count("modular products", 1);
            product.replace_recursion(module, id);
        }
    }
}

fn halves(function: &Function, insts: impl Iterator<Item = Inst>) -> bool {
    let mut results = insts.filter_map(|it| function.result(it));
    results.any(|it| matches!(function.as_binary_with(BinaryOp::SDiv, it), Some((_, 2))))
}

/// The first way to give all of `variables` their roles of which `is_proved` holds.
fn find_product(
    function: &Function,
    context: &mut Context<'_>,
    span: Span,
    variables: &[Value],
    modulus: Modulus,
    is_proved: impl Fn(Product, &Ranges) -> bool,
) -> Option<Product> {
    let cast = |r, a, b| [(a, b), (b, a)].map(|(a, b)| Product { r, a, b, modulus });
    let casts = match *variables {
        _ if variables
            .iter()
            .any(|&it| function.type_of(it) != Type::I32) =>
        {
            Vec::new()
        }
        [x, y] => cast(None, x, y).into(),
        [x, y, z] => [
            cast(Some(x), y, z),
            cast(Some(y), x, z),
            cast(Some(z), x, y),
        ]
        .concat(),
        _ => Vec::new(),
    };
    let product = casts
        .into_iter()
        .find(|&it| is_proved(it, &context.shallow_ranges(function)));
    match product {
        Some(_) => context.applied(
            span,
            "proved to be a product modulo a number, and replaced by one multiplication",
        ),
        None => context.missed(
            span,
            "not replaced by a multiplication: it could not be proved to be a modular product",
        ),
    }
    product
}

fn replace_loops(function: &mut Function, context: &mut Context<'_>) {
    let mut plans = Vec::new();
    for bypass in Bypass::all(function, context) {
        let model = &bypass.model;
        let modulus = Modulus::find(function, model.insts(function), |it| {
            model.is_invariant(function, it)
        });
        let Some(modulus) = modulus.filter(|_| halves(function, model.insts(function))) else {
            continue;
        };
        let variables: Vec<Value> = function.phis(model.header).map(|(_, it)| it).collect();
        let is_proved = |product: Product, ranges: &Ranges| {
            product.cases(function, ranges).all(|(known, claim)| {
                known
                    .sweep(model.blocks(), |_, _| None)
                    .is_some_and(|known| {
                        known.edges.iter().all(|&(from, to)| {
                            let next = |variable| function.value_on_edge(variable, from, to);
                            let result = match to == model.header {
                                true => product.smaller_case(&known, next, (from, Some(to))),
                                false if model.contains(to) => return true,
                                false => match bypass.results(function, from)[..] {
                                    [only] => known.reduced(only, from, Some(to)),
                                    _ => None,
                                },
                            };
                            result.is_some_and(|it| it == claim)
                        })
                    })
            })
        };
        let product = find_product(
            function,
            context,
            bypass.span,
            &variables,
            modulus,
            is_proved,
        );
        plans.extend(product.map(|it| (it, bypass)));
    }
    context.count("modular products", plans.len());
    for (mut product, bypass) in plans {
        let initial = |it| {
            function
                .value_on_edge(it, bypass.model.preheader, bypass.model.header)
                .unwrap_or(it)
        };
        (product.r, product.a, product.b) = (
            product.r.map(initial),
            initial(product.a),
            initial(product.b),
        );
        bypass.apply(
            function,
            |it| product.emit_tests(it),
            |it| vec![product.emit(it)],
        );
    }
    simplify_loops(function, context);
}

fn recursive_product(function: &Function, context: &mut Context<'_>) -> Option<Product> {
    let (id, params) = (context.id(), function.params());
    let (calls, loops) = (calls_of(function, id), context.loops(function));
    let is_fit = function.size() <= MAX_SIZE
        && !context.module().needs_own_frame(id, function)
        && function.result_type() == Some(Type::I32);
    let &last_call = calls
        .last()
        .filter(|_| is_fit && loops.is_empty() && loops.is_reducible())?;
    let passed = |call, param| {
        function
            .data(call)
            .operand(params.iter().position(|&it| it == param)?)
    };
    let is_kept = |value| calls.iter().all(|&call| passed(call, value) == Some(value));
    let modulus = Modulus::find(function, function.all_insts(), is_kept)?;
    let variables: Vec<Value> = params
        .iter()
        .copied()
        .filter(|&it| modulus != Modulus::Variable(it))
        .collect();
    let tree = context.dominators(function);
    let is_proved = |product: Product, ranges: &Ranges| {
        let hypothesis = |known: &Congruences<'_>, call| {
            let block = calls.contains(&call).then(|| function.block_of(call))?;
            product.smaller_case(known, |it| passed(call, it), (block, None))
        };
        product.cases(function, ranges).all(|(known, claim)| {
            known
                .sweep(tree.reverse_postorder(), hypothesis)
                .is_some_and(|known| {
                    let mut reached = known.edges.iter().map(|it| it.1).chain([function.entry()]);
                    reached.all(|block| match function.terminator_data(block) {
                        Some(&InstData::Return { value: Some(value) }) => known
                            .reduced(value, block, None)
                            .is_some_and(|it| it == claim),
                        _ => true,
                    })
                })
        })
    };
    find_product(
        function,
        context,
        function.span(last_call),
        &variables,
        modulus,
        is_proved,
    )
}

impl Product {
    /// For each case of `b`: what is known at the start, and the result that is claimed.
    fn cases<'a>(
        self,
        function: &'a Function,
        ranges: &'a Ranges,
    ) -> impl Iterator<Item = (Congruences<'a>, Polynomial)> {
        [(0, 0), (0, 1), (2, 0), (2, 1)]
            .into_iter()
            .filter_map(move |(per_q, constant)| {
                let mut known = Congruences::new(
                    function,
                    ranges,
                    self.modulus,
                    self.r.into_iter().chain([self.a]),
                );
                known.exact.insert(self.b, Linear { per_q, constant });
                let r = self.r.map_or_else(Polynomial::default, Polynomial::atom);
                Some((
                    known,
                    self.value(r, &Polynomial::atom(self.a), Linear { per_q, constant })?,
                ))
            })
    }

    /// `r + a·b`, in which the variable `b` stands for `q`.
    fn value(self, r: Polynomial, a: &Polynomial, b: Linear) -> Option<Polynomial> {
        Some(r + &a.times(&(Polynomial::atom(self.b).scaled(b.per_q) + &b.constant.into()))?)
    }

    /// The claimed result for the values that `next` gives the variables, if they are in range and
    /// `b` is then smaller.
    fn smaller_case(
        self,
        known: &Congruences<'_>,
        next: impl Fn(Value) -> Option<Value>,
        (from, to): (Block, Option<Block>),
    ) -> Option<Polynomial> {
        let reduced = |variable| known.reduced(next(variable)?, from, to);
        let (old, new) = (known.linear(self.b)?, known.linear(next(self.b)?)?);
        let is_smaller = new.per_q <= old.per_q
            && (0..old.per_q + old.constant).contains(&(new.per_q + new.constant));
        let r = self
            .r
            .map_or(Some(Polynomial::default()), reduced)
            .filter(|_| is_smaller)?;
        self.value(r, &reduced(self.a)?, new)
    }

    /// Leaves only the test and the multiplication in `id`, which can then be inlined.
    fn replace_recursion(self, module: &mut Module, id: FuncId) {
        let general = copy_function(module, id);
        set_front(module, id, |builder| {
            let (entry, tests) = (builder.block(), self.emit_tests(builder));
            let holds = builder.all(tests).expect("there are tests");
            let [fast, slow] = ["closed", "general"].map(|it| builder.function_mut().add_block(it));
            builder.branch(holds, fast, slow);
            set_odds_of(builder.function_mut(), entry, fast, LIKELY);
            builder.switch_to(fast);
            let result = self.emit(builder);
            builder.ret(Some(result));
            builder.switch_to(slow);
            forward_to(builder, general);
        });
    }

    fn emit_tests(self, builder: &mut Builder<'_>) -> Vec<Value> {
        let mut tests = self
            .modulus
            .emit_tests(builder, self.r.into_iter().chain([self.a]));
        tests.push(builder.compare_with(Predicate::Sge, self.b, 0));
        tests
    }

    fn emit(self, builder: &mut Builder<'_>) -> Value {
        let modulus = self.modulus.emit(builder);
        let [a, b, m] =
            [self.a, self.b, modulus].map(|it| builder.unary(UnaryOp::SExt, Type::I64, it));
        let mut total = builder.binary(BinaryOp::Mul, a, b);
        if let Some(r) = self.r {
            let r = builder.unary(UnaryOp::SExt, Type::I64, r);
            total = builder.add(total, r);
        }
        let reduced = match self.modulus {
            Modulus::Variable(_) => builder.binary(BinaryOp::SRem, total, m),
            // The total is under 2⁶², so a reciprocal of 63 bits is exact.
            Modulus::Constant(constant) => {
                let shift = (constant - 1).ilog2() - 1;
                let reciprocal = (1u128 << (64 + shift)) / constant as u128 + 1;
                let high = builder.binary_with(BinaryOp::MulHigh, total, reciprocal as i64);
                let quotient = builder.binary_with(BinaryOp::AShr, high, shift.into());
                let multiple = builder.binary(BinaryOp::Mul, quotient, m);
                builder.binary(BinaryOp::Sub, total, multiple)
            }
        };
        builder.unary(UnaryOp::Trunc, Type::I32, reduced)
    }
}
