//! Finds word operations that compute given bits.
//!
//! Bits that are the same function of input bits at the same distances form a group. A group is
//! that function of shifted inputs, under a mask.

use super::bdd::Diagrams;
use super::execute::meaning;
use super::word::Word;
use crate::ir::{BinaryOp, Builder, Value};

/// The most input bits that a bit of the result depends on.
const MAX_OPERANDS: usize = 3;
/// More groups than this would be little quicker than the loop.
const MAX_GROUPS: usize = 4;
/// The truth table of `a | b`.
const EITHER: u8 = 0b1110;

#[derive(PartialEq)]
struct Group {
    /// Each input, with how far it is shifted left.
    operands: Vec<(usize, i32)>,
    /// Bit `n` is the outcome when the operands are the bits of `n`.
    table: u8,
}

/// Each group with the bits that it gives.
pub(super) struct Formula(Vec<(Group, u32)>);

impl Formula {
    pub(super) fn new(diagrams: &Diagrams, word: &Word) -> Option<Formula> {
        let mut groups: Vec<(Group, u32)> = Vec::new();
        for (&bit, at) in word.iter().zip(0..) {
            let support = diagrams.support(bit, MAX_OPERANDS)?;
            let outcome = |row: u8| {
                diagrams.evaluate(bit, |variable| {
                    support
                        .binary_search(&variable)
                        .is_ok_and(|it| row >> it & 1 == 1)
                })
            };
            let group = Group {
                operands: support
                    .iter()
                    .map(|&it| meaning(it))
                    .map(|(input, from)| (input, at - from))
                    .collect(),
                table: (0..1 << support.len())
                    .map(|row| u8::from(outcome(row)) << row)
                    .sum(),
            };
            match groups.iter_mut().find(|it| it.0 == group) {
                Some((_, mask)) => *mask |= 1 << at,
                None if group.table != 0 => groups.push((group, 1 << at)),
                None => {}
            }
        }
        (groups.len() <= MAX_GROUPS).then_some(Formula(groups))
    }

    /// Each of `inputs` fits in `width` bits.
    pub(super) fn emit(&self, builder: &mut Builder<'_>, inputs: &[Value], width: u32) -> Value {
        let zero = builder.constant(0);
        self.0.iter().fold(zero, |others, (group, mask)| {
            let mut bits = group.emit(builder, inputs);
            let is_confined = *mask == (1 << width) - 1
                && group.table & 1 == 0
                && group.operands.iter().all(|it| it.1 == 0);
            if !is_confined {
                bits = builder.binary_with(BinaryOp::And, bits, (*mask).into());
            }
            builder.binary(BinaryOp::Or, bits, others)
        })
    }
}

impl Group {
    /// Emits the function as an exclusive or of conjunctions, which every function is.
    fn emit(&self, builder: &mut Builder<'_>, inputs: &[Value]) -> Value {
        let operands: Vec<Value> = self
            .operands
            .iter()
            .map(|&(input, shift)| {
                let op = if shift < 0 {
                    BinaryOp::LShr
                } else {
                    BinaryOp::Shl
                };
                builder.binary_with(op, inputs[input], shift.abs().into())
            })
            .collect();
        if let (&[a, b], EITHER) = (&operands[..], self.table) {
            return builder.binary(BinaryOp::Or, a, b);
        }
        let [mut sum, ones] = [0, -1].map(|it| builder.constant(it));
        for term in 0..1u8 << operands.len() {
            let subsets = (0..=term).filter(|row| row & !term == 0);
            if subsets.filter(|row| self.table >> row & 1 == 1).count() % 2 == 1 {
                let factors = operands
                    .iter()
                    .zip(0..)
                    .filter(|(_, at)| term >> at & 1 == 1);
                let product = factors.fold(ones, |others, (&it, _)| {
                    builder.binary(BinaryOp::And, it, others)
                });
                sum = builder.binary(BinaryOp::Xor, product, sum);
            }
        }
        sum
    }
}
