//! `modular-product`: one wide multiplication for a product that is built by doubling modulo `m`.
//!
//! SysY has no wide integers, so programs multiply modulo `m` a bit at a time, in a loop or a
//! recursion. Nothing here matches their shape. Each variable is tried in each role, and the claim
//! is then [proved](product) on every [path](paths). It holds where the operands are reduced, and
//! the original code stays for other operands.

mod paths;
mod product;
mod residue;

use super::results::PureLoop;
use crate::analysis::Polynomial;
use crate::ir::{
    BinaryOp, Block, Builder, FuncId, Function, Inst, InstData, Module, Predicate, Span, Type,
    UnaryOp, Value,
};
use crate::pass::{Context, ModuleContext};
use crate::transform::interprocedural::copies::{calls_of, copy_function, forward_to, set_front};
use crate::transform::support::{LIKELY, set_odds_of, simplify_loops};
use paths::{Claim, Path};
use product::{Product, Subject};
use residue::{Modulus, Residue, VARIABLE_MODULI};

/// The largest recursive function that is examined, in instructions.
const MAX_SIZE: usize = 80;
/// The most invariants that a sum adds.
const MAX_TERMS: usize = 4;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    for id in module.functions().collect::<Vec<FuncId>>() {
        let product = module.edit_body(id, |function, module| {
            let context = &mut context.function(module, id);
            if !function
                .all_insts()
                .any(|it| halved_operand(function, function.data(it)).is_some())
            {
                return None;
            }
            replace_loops(function, context);
            recursive_product(function, context)
        });
        if let Some(product) = product.flatten() {
            context.count("modular products", 1);
            replace_recursion(module, id, product);
        }
    }
}

fn halved_operand(function: &Function, data: &InstData) -> Option<Value> {
    match *data {
        InstData::Binary {
            op: BinaryOp::SDiv,
            lhs,
            rhs,
        } if function.as_integer(rhs) == Some(2) => Some(lhs),
        _ => None,
    }
}

/// What `code` may be reducing by: the first invariant that it divides by, or else subtracts.
fn find_modulus<'f>(
    function: &Function,
    code: impl Iterator<Item = &'f InstData>,
    is_invariant: impl Fn(Value) -> bool,
) -> Option<Modulus> {
    let candidates = code.filter_map(|data| match *data {
        InstData::Binary {
            op: op @ (BinaryOp::SRem | BinaryOp::Sub),
            rhs,
            ..
        } if is_invariant(rhs) && function.type_of(rhs) == Type::I32 => {
            Some((op != BinaryOp::SRem, Modulus::of(function, rhs)))
        }
        InstData::Binary {
            op: BinaryOp::Add,
            rhs,
            ..
        } => Some((
            true,
            Modulus::Constant(function.as_constant(rhs)?.as_i32().checked_neg()?),
        )),
        _ => None,
    });
    let plausible = candidates.filter(|it| !matches!(it.1, Modulus::Constant(..=2)));
    plausible.min_by_key(|it| it.0).map(|it| it.1)
}

/// Each way to give the roles of a product to all of `variables`.
fn casts(variables: &[Value], modulus: Modulus) -> Vec<Product> {
    let product = |r, a, b| [(a, b), (b, a)].map(|(a, b)| Product { r, a, b, modulus });
    match *variables {
        [x, y] => product(None, x, y).into(),
        [x, y, z] => [
            product(Some(x), y, z),
            product(Some(y), x, z),
            product(Some(z), x, y),
        ]
        .concat(),
        _ => Vec::new(),
    }
}

fn replace_loops(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let mut plans = Vec::new();
    for pure in loops
        .inner_first()
        .filter_map(|id| PureLoop::new(function, &loops, id))
    {
        let modulus = find_modulus(function, pure.code(function), |it| {
            pure.is_invariant(function, it)
        });
        let Some(modulus) = modulus.filter(|_| {
            pure.code(function)
                .any(|it| halved_operand(function, it).is_some())
        }) else {
            continue;
        };
        let variables: Vec<Value> = function.phis(pure.header).map(|(_, it)| it).collect();
        let product = find_product(function, &variables, modulus, Subject::Loop(&pure));
        report(context, pure.span, product.is_some());
        plans.extend(product.map(|it| (it, pure)));
    }
    context.count("modular products", plans.len());
    for (product, pure) in plans {
        let initial = |variable| {
            function
                .def_inst(variable)
                .map_or(variable, |phi| function.phi_input(phi, pure.preheader))
        };
        let product = Product {
            r: product.r.map(initial),
            a: initial(product.a),
            b: initial(product.b),
            ..product
        };
        let conditions = emit_conditions(&mut pure.before(function), product);
        pure.bypass(function, conditions, |builder| {
            vec![emit_product(builder, product)]
        });
    }
    simplify_loops(function, context);
}

fn find_product(
    function: &Function,
    variables: &[Value],
    modulus: Modulus,
    subject: Subject<'_>,
) -> Option<Product> {
    let are_integers = variables
        .iter()
        .all(|&it| function.type_of(it) == Type::I32);
    casts(variables, modulus)
        .into_iter()
        .find(|it| are_integers && it.is_computed_by(function, subject))
}

fn report(context: &mut Context<'_>, span: Span, is_proved: bool) {
    match is_proved {
        true => context.applied(
            span,
            "proved to be a product modulo a number, and replaced by one multiplication",
        ),
        false => context.missed(
            span,
            "not replaced by a multiplication: it could not be proved to be a modular product",
        ),
    }
}

fn recursive_product(function: &Function, context: &mut Context<'_>) -> Option<Product> {
    let id = context.id();
    let call = calls_of(function, id)
        .pop()
        .filter(|_| function.size() <= MAX_SIZE && function.result_type() == Some(Type::I32))?;
    let loops = context.loops(function);
    let code = function.all_insts().map(|it| function.data(it));
    let is_kept = |value| {
        function.as_constant(value).is_some()
            || function
                .params()
                .iter()
                .zip(function.data(call).operands())
                .any(|it| it == (&value, value))
    };
    let modulus = find_modulus(function, code, is_kept)
        .filter(|_| loops.is_empty() && loops.is_reducible())?;
    let variables: Vec<Value> = function
        .params()
        .iter()
        .copied()
        .filter(|&it| modulus != Modulus::Variable(it))
        .collect();
    let product = find_product(function, &variables, modulus, Subject::Recursion(id));
    report(context, function.span(call), product.is_some());
    product
}

/// Leaves only the test and the multiplication in `id`, which can then be inlined.
fn replace_recursion(module: &mut Module, id: FuncId, product: Product) {
    let general = copy_function(module, id);
    set_front(module, id, |builder| {
        let conditions = emit_conditions(builder, product);
        let holds = conditions
            .into_iter()
            .reduce(|a, b| builder.binary(BinaryOp::And, a, b));
        let (entry, [fast, slow]) = (
            builder.block(),
            ["closed", "general"].map(|it| builder.function_mut().add_block(it)),
        );
        builder.branch(holds.expect("there are conditions"), fast, slow);
        set_odds_of(builder.function_mut(), entry, fast, LIKELY);
        builder.switch_to(fast);
        let result = emit_product(builder, product);
        builder.ret(Some(result));
        builder.switch_to(slow);
        forward_to(builder, general);
    });
}

/// Emits the tests that the modulus is in its range, and each of `values` within `0..modulus`.
fn emit_are_reduced(
    builder: &mut Builder<'_>,
    values: impl Iterator<Item = Value>,
    modulus: Modulus,
) -> Vec<Value> {
    let limit = modulus.emit(builder);
    let mut conditions: Vec<Value> = values
        .map(|it| builder.compare(Predicate::Ult, it, limit))
        .collect();
    if let Modulus::Variable(value) = modulus {
        let above_least = builder.binary_with(BinaryOp::Sub, value, VARIABLE_MODULI[0]);
        conditions.push(builder.compare_with(
            Predicate::Ule,
            above_least,
            VARIABLE_MODULI[1] - VARIABLE_MODULI[0],
        ));
    }
    conditions
}

fn emit_conditions(builder: &mut Builder<'_>, product: Product) -> Vec<Value> {
    let mut conditions = emit_are_reduced(
        builder,
        product.r.into_iter().chain([product.a]),
        product.modulus,
    );
    conditions.push(builder.compare_with(Predicate::Sge, product.b, 0));
    conditions
}

fn emit_product(builder: &mut Builder<'_>, product: Product) -> Value {
    let modulus = product.modulus.emit(builder);
    let [a, b, m] =
        [product.a, product.b, modulus].map(|it| builder.unary(UnaryOp::SExt, Type::I64, it));
    let mut total = builder.binary(BinaryOp::Mul, a, b);
    if let Some(r) = product.r {
        let r = builder.unary(UnaryOp::SExt, Type::I64, r);
        total = builder.binary(BinaryOp::Add, total, r);
    }
    let reduced = match product.modulus {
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

/// A phi that stays within `0..modulus`, and to which each round adds something modulo that.
pub(super) struct ReducedSum {
    pub(super) start: Value,
    /// One reduced invariant, or a small positive constant.
    pub(super) added: Polynomial,
    pub(super) modulus: Modulus,
}

impl ReducedSum {
    pub(super) fn emit_conditions(&self, builder: &mut Builder<'_>) -> Vec<Value> {
        emit_are_reduced(
            builder,
            self.added.atoms().chain([self.start]),
            self.modulus,
        )
    }
}

struct Adds<'a> {
    pure: &'a PureLoop<'a>,
    next: Value,
    modulus: Modulus,
    sum: Polynomial,
}

impl Claim for Adds<'_> {
    fn at_edge(&mut self, path: &Path<'_>, _: Block, to: Block) -> Option<bool> {
        if to != self.pure.header {
            return (!self.pure.contains(to)).then_some(true);
        }
        Some(
            path.value(self.next)
                .is_some_and(|it| it.is_reduced(self.modulus) && it.polynomial == self.sum),
        )
    }
}

/// Recognises a sum that is reduced in any way, such as by `if (x >= m) x = x - m`.
pub(super) fn reduced_sum(
    function: &Function,
    pure: &PureLoop<'_>,
    phi: Inst,
) -> Option<ReducedSum> {
    let (value, next) = (function.result(phi)?, function.phi_input(phi, pure.latch));
    let modulus = find_modulus(function, pure.code(function), |it| {
        pure.is_invariant(function, it)
    })?;
    let terms = function
        .users(value)
        .filter(|&user| pure.contains(function.block_of(user)))
        .filter_map(|user| match *function.data(user) {
            InstData::Binary {
                op: BinaryOp::Add,
                lhs,
                rhs,
            } => Some(if lhs == value { rhs } else { lhs }),
            _ => None,
        });
    terms
        .filter(|&it| pure.is_invariant(function, it))
        .take(MAX_TERMS)
        .find_map(|term| {
            let added = match function.as_constant(term) {
                Some(constant) => Some(constant.as_i32()).filter(|&it| it > 0)?.into(),
                None => Polynomial::atom(term),
            };
            let reduced = added
                .atoms()
                .chain([value])
                .map(|it| (it, Residue::reduced(Polynomial::atom(it), modulus)));
            let claim = &mut Adds {
                pure,
                next,
                modulus,
                sum: Polynomial::atom(value) + &added,
            };
            let holds = Path::new(function, modulus, reduced).proves(claim, pure.header);
            holds.then(|| ReducedSum {
                start: function.phi_input(phi, pure.preheader),
                added,
                modulus,
            })
        })
}
