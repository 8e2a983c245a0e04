//! Checks the emitted sequences against the evaluator.

use super::{division, multiplication, wide_division};
use crate::analysis::Range;
use crate::ir::{BinaryOp, Builder, Constant, Function, Signature, Type, Value, eval};
use crate::operands::{evaluate, random_constant};
use crate::{GenericTarget, Target};
use fastrand::Rng;

/// A function of one parameter, and the value that `emit` computes from it.
fn build(
    ty: Type,
    emit: impl FnOnce(&mut Builder<'_>, Value) -> Option<Value>,
) -> Option<(Function, Value)> {
    let mut function = Function::new(&Signature::new([ty], Some(ty)));
    let (entry, param) = (function.entry(), function.params()[0]);
    let result = emit(&mut Builder::at_end(&mut function, entry), param)?;
    Some((function, result))
}

/// Every number up to 1,000 in size, every power of two with its neighbours, and random others.
fn constants(random: &mut Rng) -> Vec<i32> {
    let powers =
        (0..32).flat_map(|shift| [-1, 0, 1].map(|near| (1i32 << shift).wrapping_add(near)));
    let sizes = (0..=1000)
        .chain(powers)
        .chain((0..500).map(|_| random.i32(..) >> random.u32(0..24)));
    sizes.flat_map(|size| [size, size.wrapping_neg()]).collect()
}

/// The members of `range` where a quotient is most likely to be off by one.
fn dividends(range: Range, divisor: i64, random: &mut Rng) -> Vec<i64> {
    let anywhere = random.i64(range.min()..=range.max());
    let multiples =
        [range.min(), range.max(), anywhere, divisor, -divisor, 0].map(|it| it / divisor * divisor);
    let centres = multiples
        .into_iter()
        .chain([range.min(), range.max(), anywhere]);
    let near = centres.flat_map(|centre| [centre - 1, centre, centre + 1]);
    near.filter(|&it| range.contains(it)).collect()
}

#[test]
fn division_by_constants_agrees_with_the_evaluator() {
    let mut random = Rng::with_seed(1);
    for divisor in constants(&mut random) {
        let some = i64::from(random.i32(0..) >> random.u32(0..24));
        for range in [
            Range::FULL,
            Range::new(0, i64::MAX),
            Range::new(0, some),
            Range::new(-some, some / 3),
        ] {
            for &op in BinaryOp::ALL.iter().filter(|op| op.is_division()) {
                let built = build(Type::I32, |builder, x| {
                    division::emit(builder, op, (x, range), divisor)
                });
                let Some((function, result)) = built else {
                    let is_unsigned = matches!(op, BinaryOp::UDiv | BinaryOp::URem);
                    assert!(
                        is_unsigned || divisor.unsigned_abs() < 2,
                        "{op} by {divisor} stays"
                    );
                    continue;
                };
                for dividend in dividends(range, divisor.into(), &mut random) {
                    let dividend = Constant::new(Type::I32, dividend);
                    let expected = eval::binary(op, dividend, divisor.into());
                    assert_eq!(
                        evaluate(&function, result, &[dividend]),
                        Some(expected),
                        "{dividend} {op} {divisor}"
                    );
                }
            }
        }
    }
}

#[test]
fn wide_and_unsigned_division_agrees_with_the_evaluator() {
    let mut random = Rng::with_seed(3);
    let small = constants(&mut random).into_iter().map(i64::from);
    let powers =
        (32..64).flat_map(|shift| [-1, 0, 1].map(|near| (1i64 << shift).wrapping_add(near)));
    let large: Vec<i64> = (0..500)
        .map(|_| random.i64(..) >> random.u32(0..32))
        .collect();
    let kinds = [BinaryOp::UDiv, BinaryOp::URem]
        .map(|op| (op, Type::I32))
        .into_iter();
    let kinds = kinds.chain(
        BinaryOp::ALL
            .iter()
            .filter(|op| op.is_division())
            .map(|&op| (op, Type::I64)),
    );
    for number in small.chain(powers).chain(large) {
        for (op, ty) in kinds.clone() {
            let divisor = Constant::new(ty, number);
            let Some((function, result)) = build(ty, |builder, x| {
                wide_division::emit(builder, op, x, divisor)
            }) else {
                assert!(divisor.signed() < 2, "{op} by {divisor} stays");
                continue;
            };
            let top = 1i64 << (ty.bits() - 1);
            for centre in [0, -1, top, !top, random.i64(..)].map(|it| Constant::new(ty, it)) {
                let rests = [BinaryOp::SRem, BinaryOp::URem]
                    .map(|it| eval::binary(it, centre, divisor).signed());
                for below in [0]
                    .into_iter()
                    .chain(rests)
                    .flat_map(|it| [-1, 0, 1].map(|near| it.wrapping_add(near)))
                {
                    let dividend = Constant::new(ty, centre.signed().wrapping_sub(below));
                    let expected = eval::binary(op, dividend, divisor);
                    assert_eq!(
                        evaluate(&function, result, &[dividend]),
                        Some(expected),
                        "{dividend} {op} {divisor}"
                    );
                }
            }
        }
    }
}

#[test]
fn multiplication_by_constants_agrees_with_the_evaluator() {
    struct SlowMultiplier;
    impl Target for SlowMultiplier {
        fn latency(&self, _: BinaryOp) -> u32 {
            8
        }
        fn has_shift_add(&self, shift: u32) -> bool {
            shift <= 3
        }
    }
    let mut random = Rng::with_seed(2);
    let mut reduced = 0;
    for factor in constants(&mut random) {
        for (ty, target) in [
            (Type::I32, &SlowMultiplier as &dyn Target),
            (Type::I64, &SlowMultiplier),
            (Type::I32, &GenericTarget),
        ] {
            let factor = Constant::new(
                ty,
                i64::from(factor) << (ty.bits() - 32 - random.u32(0..=ty.bits() - 32)),
            );
            let built = build(ty, |builder, x| {
                multiplication::emit(builder, target, x, factor.signed())
            });
            let Some((function, result)) = built else {
                continue;
            };
            reduced += 1;
            for operand in (0..20).map(|_| random_constant(&mut random, ty)) {
                let expected = eval::binary(BinaryOp::Mul, operand, factor);
                assert_eq!(
                    evaluate(&function, result, &[operand]),
                    Some(expected),
                    "{operand} * {factor}"
                );
            }
        }
    }
    assert!(reduced > 500);
}
