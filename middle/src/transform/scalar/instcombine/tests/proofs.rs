//! Proves the rewrites with Z3, at every type that they can have, as Alive2 does for LLVM.
//!
//! A rule's pattern is built with an unknown for each constant, and the pass's own emitter builds its
//! condition and its replacement. The solver must then find no operands on which the two differ. A
//! power of two is no unknown: each one is tried.

use super::super::matching::{self, Emitter};
use super::super::rule::{Operator, Query, RULES, Rule, Term, VARIABLES, parse_rule, parse_term};
use super::super::structure;
use super::bit_vectors::{BitVectors, literal};
use super::instance::{self, Choices, Instance, SCALARS};
use super::integers::Integers;
use super::tools;
use crate::GenericTarget;
use crate::ir::{
    BinaryOp, Builder, Constant, Function, InstData, Module, Predicate, Signature, Type, UnaryOp,
    Value, eval,
};
use crate::operands::random_constant;
use fastrand::Rng;
use std::io::Write;
use std::process::{Command, Stdio};

const SOLVER: &str = "z3";

/// For the rules that divide twice, the last quotient in terms of the others. A wrong hint proves nothing.
const HINTS: [(&str, &str); 3] = [
    ("(sdiv (sdiv x C) D)", "(sdiv (sdiv x C) D)"),
    ("(srem x C)", "(sub 0 (sdiv x C))"),
    (
        "(srem (srem x C) D)",
        "(add (mul (sdiv x C) (sdiv C D)) (sdiv (srem x C) D))",
    ),
];

/// The first of `queries` that is not found to have no solution.
fn first_unproved(queries: &[String]) -> Option<&String> {
    let mut solver = Command::new(SOLVER);
    solver
        .args(["-in", "-T:600"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut solver = solver.spawn().unwrap();
    let mut input = solver.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || {
            queries
                .iter()
                .try_for_each(|it| writeln!(input, "(push) {it} (pop)"))
        });
        solver.wait_with_output().unwrap()
    });
    let answers = String::from_utf8(output.stdout).unwrap();
    assert!(!answers.contains("(error"), "{answers}");
    let mut answers = answers.lines();
    queries.iter().find(|_| answers.next() != Some("unsat"))
}

/// A function with an unknown for each variable at each type.
fn with_unknowns() -> Function {
    let params: Vec<Type> = SCALARS
        .iter()
        .flat_map(|&ty| [ty; VARIABLES.len()])
        .collect();
    Function::new(&Signature::new(params, None))
}

fn unknown(function: &Function, slot: usize, ty: Type) -> Value {
    function.params()[instance::position(ty) * VARIABLES.len() + slot]
}

/// One way to fill in a pattern.
struct Case {
    /// The types, as digits whose base is the number of types.
    types: usize,
    /// A variable that is one with this bit set, and no unknown.
    power: Option<(usize, u32)>,
}

impl Choices for Case {
    fn any_type(&mut self) -> Type {
        let digit = self.types % SCALARS.len();
        self.types /= SCALARS.len();
        SCALARS[digit]
    }

    fn variable(&mut self, builder: &mut Builder<'_>, slot: usize, _: bool, ty: Type) -> Value {
        match self.power {
            Some((power, bit)) if power == slot => builder.constant(Constant::new(ty, 1 << bit)),
            _ => unknown(builder.function(), slot, ty),
        }
    }
}

/// The variable that a rule applies to only if it is a power of two.
fn power_of_two(condition: &Term) -> Option<usize> {
    match condition {
        Term::Query(Query::IsPowerOfTwo, operand) => match **operand {
            Term::Variable { slot, .. } => Some(slot),
            _ => None,
        },
        Term::Apply {
            operator: Operator::Binary(BinaryOp::And),
            operands,
            ..
        } => operands.iter().find_map(power_of_two),
        _ => None,
    }
}

/// The types that must be chosen inside `term`.
fn open_types(term: &Term) -> u32 {
    let Term::Apply {
        operator, operands, ..
    } = term
    else {
        return 0;
    };
    u32::from(matches!(
        operator,
        Operator::Unary(_) | Operator::Compare(_)
    )) + operands.iter().map(open_types).sum::<u32>()
}

/// What the pass answers, as instructions on an operand that is not known.
fn answer(builder: &mut Builder<'_>, query: Query, operand: Value) -> Option<Value> {
    match matching::answer(builder.function(), &GenericTarget, query, operand) {
        Some(known) => Some(builder.constant(known)),
        // Some target may allow any offset.
        None if matches!(query, Query::IsOffset) => Some(builder.constant(true)),
        None if matches!(query, Query::HasExactReciprocal) => Some(reciprocal(builder, operand)[0]),
        None if matches!(query, Query::Reciprocal) => Some(reciprocal(builder, operand)[1]),
        None => panic!("a query has no meaning here"),
    }
}

/// Whether `float` and its reciprocal are normal powers of two, and if so that reciprocal.
fn reciprocal(builder: &mut Builder<'_>, float: Value) -> [Value; 2] {
    let ty = builder.function().type_of(float);
    let (integer, fraction_bits, bias) = match ty {
        Type::F32 => (Type::I32, 23, 127),
        _ => (Type::I64, 52, 1023),
    };
    let bits = builder.unary(UnaryOp::FloatBits, integer, float);
    let fraction = builder.binary_with(BinaryOp::And, bits, (1 << fraction_bits) - 1);
    let exponent = builder.binary_with(BinaryOp::And, bits, (2 * bias + 1) << fraction_bits);
    let tests = [
        builder.compare_with(Predicate::Eq, fraction, 0),
        builder.compare_with(Predicate::Ne, exponent, 0),
        builder.compare_with(Predicate::Ult, exponent, (2 * bias) << fraction_bits),
    ];
    let sign = builder.binary_with(BinaryOp::And, bits, 1 << (ty.bits() - 1));
    let sum = builder.constant(Constant::new(integer, (2 * bias) << fraction_bits));
    let opposite = builder.binary(BinaryOp::Sub, sum, exponent);
    let opposite = builder.binary_with(BinaryOp::And, opposite, -1 << fraction_bits);
    let bits = builder.binary(BinaryOp::Or, sign, opposite);
    [
        builder.all(tests).unwrap(),
        builder.unary(UnaryOp::FloatBits, ty, bits),
    ]
}

/// The query for one case of `rule`, if the pass could rewrite that.
fn query(rule: &Rule, mut case: Case) -> Option<String> {
    let (mut function, ty) = (with_unknowns(), case.any_type());
    let entry = function.entry();
    let mut instance = Instance {
        builder: Builder::at_end(&mut function, entry),
        choices: &mut case,
        bound: Default::default(),
    };
    let old = instance.build(&rule.pattern, ty)?;
    let mut emitter = Emitter {
        builder: instance.builder,
        bindings: instance.bound,
        answer: &answer,
    };
    let condition = match &rule.condition {
        Some(term) => emitter.term(term, Type::I1)?,
        None => emitter.builder.constant(true),
    };
    if emitter.builder.function().as_constant(condition) == Some(false.into()) {
        return None;
    }
    let new = emitter.term(&rule.replacement, ty)?;
    let pattern = rule.text.split(" =>").next()?;
    let hint = HINTS.iter().find(|it| it.0 == pattern);
    let hint = hint.and_then(|it| emitter.term(&parse_term(it.1)?.0, ty));
    assert_eq!(function.type_of(new), ty, "{}", rule.text);
    let divides_by_unknown = function.all_insts().any(|it| {
        matches!(*function.data(it), InstData::Binary { op: BinaryOp::SDiv | BinaryOp::SRem, rhs, .. } if function.as_constant(rhs).is_none())
    });
    Some(match divides_by_unknown {
        true => Integers::query(&function, [condition, old, new], hint),
        false => BitVectors(&function).query(condition, old, new),
    })
}

fn queries(rule: &Rule) -> Vec<String> {
    let powers: Vec<_> = match rule.condition.as_ref().and_then(power_of_two) {
        Some(slot) => (0..64).map(|bit| Some((slot, bit))).collect(),
        None => vec![None],
    };
    let typings = 0..SCALARS.len().pow(1 + open_types(&rule.pattern));
    let cases = typings.flat_map(|types| powers.iter().map(move |&power| Case { types, power }));
    let queries: Vec<String> = cases.filter_map(|case| query(rule, case)).collect();
    assert!(!queries.is_empty(), "{} has no type", rule.text);
    queries
}

#[test]
fn every_rule_is_proved() {
    if tools::skips("proofs of the rules", &[SOLVER]) {
        return;
    }
    for rule in RULES.values().flatten() {
        assert_eq!(first_unproved(&queries(rule)), None, "{}", rule.text);
    }
}

#[test]
fn wrong_rules_are_not_proved() {
    if tools::skips("refutations of wrong rules", &[SOLVER]) {
        return;
    }
    for text in [
        "(slt x (add x 1)) => true",
        "(shl x 32) => x",
        "(shl (shl x C) D) => (shl x (add C D)) if (ule (or C D) top)",
        "(sdiv x C) => (ashr x (log2 C)) if (is_power_of_two C)",
        "(sdiv x x) => 1",
        "(sdiv (mul x C) C) => x if (ne C 0)",
        "(srem x C) => (srem x (add C C))",
        "(zext (sext x)) => (sext x)",
        "(oeq x x) => true",
        "(fneg (fadd x y)) => (fadd (fneg x) (fneg y))",
    ] {
        let queries = queries(&parse_rule(text).unwrap());
        assert!(first_unproved(&queries).is_some(), "{text}");
    }
}

/// The rewrites of `structure` on operators: two conversions in a row, and a comparison that is swapped or negated.
#[test]
fn rewrites_that_are_no_rules_are_proved() {
    if tools::skips("proofs of the other rewrites", &[SOLVER]) {
        return;
    }
    let conversions = ["zext", "sext", "trunc", "bitcast", "ptrtoint", "inttoptr"];
    let pairs = conversions
        .iter()
        .flat_map(|outer| conversions.map(|inner| format!("({outer} ({inner} x))")));
    let comparisons = (Predicate::ALL.iter())
        .flat_map(|it| [format!("({it} x y)"), format!("(xor ({it} x y) true)")]);
    let mut queries = Vec::new();
    for text in pairs.chain(comparisons) {
        let (pattern, _) = parse_term(&text).unwrap();
        queries.extend(
            (0..SCALARS.len().pow(1 + open_types(&pattern))).filter_map(|types| {
                let (mut function, mut case) = (with_unknowns(), Case { types, power: None });
                let (entry, ty) = (function.entry(), case.any_type());
                let mut instance = Instance {
                    builder: Builder::at_end(&mut function, entry),
                    choices: &mut case,
                    bound: Default::default(),
                };
                let old = instance.build(&pattern, ty)?;
                let inst = function.def_inst(old)?;
                let new = match structure::simplify(&mut function, &Module::new(), inst) {
                    Some((_, new)) => new,
                    None => {
                        let swapped = function.data(inst).commuted()?;
                        Builder::before(&mut function, inst).value(swapped)
                    }
                };
                let always = function.constant(true);
                Some(BitVectors(&function).query(always, old, new))
            }),
        );
    }
    assert!(queries.len() > 100);
    assert_eq!(first_unproved(&queries), None);
}

/// The proofs rest on what the solver is told of each operator.
#[test]
fn the_solver_agrees_with_the_evaluator() {
    if tools::skips("the solver's operators", &[SOLVER]) {
        return;
    }
    let (mut random, mut queries) = (Rng::with_seed(1), Vec::new());
    for ty in SCALARS.repeat(40).into_iter().filter(|&it| it != Type::Ptr) {
        let mut function = with_unknowns();
        let entry = function.entry();
        let mut builder = Builder::at_end(&mut function, entry);
        let [a, b] = [(); 2].map(|()| builder.constant(random_constant(&mut random, ty)));
        let mut values = Vec::new();
        for &op in BinaryOp::ALL.iter().filter(|it| it.accepts(ty)) {
            values.push(builder.binary(op, a, b));
        }
        for &predicate in Predicate::ALL.iter().filter(|it| it.accepts(ty)) {
            values.extend([a, b].map(|rhs| builder.compare(predicate, a, rhs)));
        }
        use UnaryOp::*;
        for op in [FNeg, ZExt, SExt, Trunc, FloatBits] {
            values.extend(
                SCALARS
                    .iter()
                    .filter(|&&to| op.accepts(ty, to))
                    .map(|&to| builder.unary(op, to, a)),
            );
        }
        let agrees = |&it: &Value| {
            format!(
                "(= {} {})",
                BitVectors(&function).bits(it),
                literal(evaluate(&function, it))
            )
        };
        let all: String = values.iter().map(agrees).collect();
        queries.push(format!("(assert (not (and {all}))) (check-sat-using qffp)"));
    }
    assert_eq!(first_unproved(&queries), None);
}

#[test]
fn the_proofs_and_the_pass_agree_on_reciprocals() {
    for (ty, fraction_bits) in [(Type::F32, 23), (Type::F64, 52)] {
        let powers = (0..1 << (ty.bits() - fraction_bits)).map(|high: i64| high << fraction_bits);
        for bits in powers.flat_map(|it| [it, it | 1, it | 1 << (fraction_bits - 1)]) {
            let mut function = Function::new(&Signature::new([], None));
            let (entry, float) = (function.entry(), function.constant(Constant::new(ty, bits)));
            let formulas = reciprocal(&mut Builder::at_end(&mut function, entry), float);
            let [is_exact, value] = formulas.map(|it| Some(evaluate(&function, it)));
            let ask = |query| matching::answer(&function, &GenericTarget, query, float);
            assert_eq!(ask(Query::HasExactReciprocal), is_exact, "{bits:#x}");
            assert!(
                is_exact == Some(false.into()) || ask(Query::Reciprocal) == value,
                "{bits:#x}"
            );
        }
    }
}

fn evaluate(function: &Function, value: Value) -> Constant {
    let folded = |data| eval::fold(data, |it| Some(evaluate(function, it)));
    (function.def_data(value))
        .map_or(function.as_constant(value), folded)
        .unwrap()
}
