//! Checks every rule against the evaluator: its pattern is built at random types with boundary
//! constants, and the function must compute the same before and after the rule is applied.

mod bit_vectors;
mod instance;
mod integers;
mod proofs;
#[path = "../../../../../../testsuite/src/tools.rs"]
mod tools;

use super::matching;
use super::rule::{RULES, Rule};
use crate::GenericTarget;
use crate::interpreter::Interpreter;
use crate::ir::{
    BinaryOp, Builder, Constant, FuncId, Function, Linkage, Module, Predicate, Signature, Type,
    UnaryOp, Value, verify,
};
use crate::operands::random_constant;
use crate::pass::{PassManager, Registry};
use fastrand::Rng;
use instance::{Choices, Instance, SCALARS};

/// The instances of each rule that must fire and agree.
const INSTANCES: usize = 40;
const INPUTS_PER_INSTANCE: usize = 50;
const MAX_ATTEMPTS: usize = 1_000_000;

/// Random types and constants. The function has three parameters of each type.
impl Choices for Rng {
    fn any_type(&mut self) -> Type {
        SCALARS[self.usize(..SCALARS.len())]
    }

    fn variable(
        &mut self,
        builder: &mut Builder<'_>,
        slot: usize,
        is_constant: bool,
        ty: Type,
    ) -> Value {
        if is_constant {
            // The only constant address is null.
            let constant = if ty == Type::Ptr {
                Constant::zero(ty)
            } else {
                random_constant(self, ty)
            };
            return builder.constant(constant);
        }
        let param = builder.function().params()[instance::position(ty) * 3 + slot];
        match ty.is_narrow() {
            true => builder.unary(UnaryOp::Trunc, ty, param),
            false => param,
        }
    }
}

/// Two modules whose function returns an instance of the rule's pattern, and its rewriting.
fn instantiate(rule: &Rule, random: &mut Rng) -> Option<(FuncId, [Module; 2])> {
    let ty = SCALARS[random.usize(..SCALARS.len())];
    let passed = |ty: Type| if ty.is_narrow() { Type::I32 } else { ty };
    let params: Vec<Type> = SCALARS.iter().flat_map(|&ty| [passed(ty); 3]).collect();
    let signature = Signature::new(params, Some(passed(ty)));
    let mut before = Function::new(&signature);
    let entry = before.entry();
    let mut instance = Instance {
        builder: Builder::at_end(&mut before, entry),
        choices: random,
        bound: Default::default(),
    };
    let root = instance.build(&rule.pattern, ty)?;
    let result = match ty.is_narrow() {
        true => instance.builder.unary(UnaryOp::ZExt, Type::I32, root),
        false => root,
    };
    instance.builder.ret(Some(result));
    let (mut after, inst) = (before.clone(), before.def_inst(root)?);
    let value = matching::apply(rule, &mut after, inst, &GenericTarget, &|_, _| true)?;
    after.replace_with_value(inst, value);
    let mut modules = [Module::new(), Module::new()];
    let ids = modules
        .each_mut()
        .map(|it| it.declare("f", signature.clone(), Linkage::Exported));
    modules[0].define(ids[0], before);
    modules[1].define(ids[1], after);
    // Only this test returns addresses, which the verifier would refuse.
    assert!(
        ty == Type::Ptr || verify(&modules[1]).is_ok(),
        "{}:\n{}",
        rule.text,
        modules[1]
    );
    Some((ids[0], modules))
}

#[test]
fn every_rule_agrees_with_the_evaluator() {
    for rule in RULES.values().flatten() {
        let mut random = Rng::with_seed(rule.text.len() as u64);
        let mut instance_random = random.fork();
        let attempts = (0..MAX_ATTEMPTS).filter_map(|_| instantiate(rule, &mut instance_random));
        let mut fired = 0;
        for (id, modules) in attempts.take(INSTANCES) {
            fired += 1;
            let params = &modules[0].declaration(id).signature.params;
            for _ in 0..INPUTS_PER_INSTANCE {
                let inputs: Vec<Constant> = params
                    .iter()
                    .map(|&ty| random_constant(&mut random, ty))
                    .collect();
                let [before, after] = modules
                    .each_ref()
                    .map(|it| Interpreter::new(it).run(id, &inputs, &mut ()));
                assert_eq!(
                    before, after,
                    "{} on {inputs:?}:\n{}",
                    rule.text, modules[0]
                );
            }
        }
        assert_eq!(fired, INSTANCES, "{} hardly fires", rule.text);
    }
}

/// Every comparison, with a constant on the left or with a `not` after it, before and after the pass.
#[test]
fn comparisons_that_are_swapped_or_negated_agree_with_the_evaluator() {
    let mut random = Rng::with_seed(1);
    let kinds = Predicate::ALL.iter().flat_map(|&predicate| {
        let types = [Type::I32, Type::I64, Type::F32].into_iter();
        types
            .filter(move |&ty| predicate.accepts(ty))
            .map(move |ty| (predicate, ty))
    });
    let pipeline = Registry::default().parse_pipeline("instcombine").unwrap();
    for (predicate, ty) in kinds.flat_map(|it| [it; INSTANCES]) {
        let signature = Signature::new([ty; 2], Some(Type::I32));
        let mut function = Function::new(&signature);
        let (entry, params) = (function.entry(), function.params().to_vec());
        let mut builder = Builder::at_end(&mut function, entry);
        let constant = random_constant(&mut random, ty);
        let lhs = if random.bool() {
            builder.constant(constant)
        } else {
            params[0]
        };
        let test = builder.compare(predicate, lhs, params[1]);
        let test = builder.binary_with(BinaryOp::Xor, test, random.i64(0..2));
        let result = builder.unary(UnaryOp::ZExt, Type::I32, test);
        builder.ret(Some(result));
        let mut before = Module::new();
        let id = before.declare("f", signature, Linkage::Exported);
        before.define(id, function);
        let mut after = before.clone();
        let manager = PassManager::new(&GenericTarget).verify_each(true);
        manager.run(&pipeline, &mut after, &mut ()).unwrap();
        for _ in 0..INPUTS_PER_INSTANCE {
            let options = [constant, random_constant(&mut random, ty)];
            let inputs = [(); 2].map(|()| options[random.usize(..2)]);
            let [old, new] =
                [&before, &after].map(|it| Interpreter::new(it).run(id, &inputs, &mut ()));
            assert_eq!(old, new, "on {inputs:?}:\n{before}");
        }
    }
}
