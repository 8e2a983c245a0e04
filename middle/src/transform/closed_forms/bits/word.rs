//! Integer operations on words whose 32 bits are each a [function of the inputs](super::bdd).

use super::bdd::{Bit, Diagrams};
use crate::ir::{BinaryOp, Predicate, eval};
use std::array::from_fn;

/// Lowest bit first. A truth value is the word 0 or 1.
pub(super) type Word = [Bit; 32];

/// A product is worked out if one factor has no more unknown bits than this.
const MAX_UNKNOWN_BITS: usize = 2;

pub(super) fn constant(number: i32) -> Word {
    from_fn(|at| (number >> at & 1 == 1).into())
}

pub(super) fn truth(bit: Bit) -> Word {
    from_fn(|at| if at == 0 { bit } else { Bit::ZERO })
}

pub(super) fn as_constant(word: &Word) -> Option<i32> {
    word.iter().rev().try_fold(0, |number, bit| {
        Some(number << 1 | i32::from(bit.as_constant()?))
    })
}

fn shifted_left(word: &Word, amount: usize) -> Word {
    from_fn(|at| at.checked_sub(amount).map_or(Bit::ZERO, |from| word[from]))
}

fn shifted_right(word: &Word, amount: usize, fill: Bit) -> Word {
    from_fn(|at| word.get(at + amount).copied().unwrap_or(fill))
}

impl Diagrams {
    pub(super) fn select(&mut self, condition: Bit, a: &Word, b: &Word) -> Word {
        from_fn(|at| self.choose(condition, a[at], b[at]))
    }

    /// Gives nothing for an operation whose bits would be too tangled.
    pub(super) fn binary(&mut self, op: BinaryOp, a: &Word, b: &Word) -> Option<Word> {
        let right = as_constant(b);
        if let Some((a, b)) = as_constant(a).zip(right) {
            return Some(constant(eval::binary(op, a.into(), b.into()).as_i32()));
        }
        let amount = right.map(|it| it as usize % 32);
        // A power of two divides a natural number by a shift. So, as it happens, does `INT_MIN`.
        let power = right
            .filter(|it| it.count_ones() == 1 && a[31] == Bit::ZERO)
            .map(|it| it.trailing_zeros() as usize);
        Some(match op {
            BinaryOp::And => from_fn(|at| self.and(a[at], b[at])),
            BinaryOp::Or => from_fn(|at| self.or(a[at], b[at])),
            BinaryOp::Xor => from_fn(|at| self.xor(a[at], b[at])),
            BinaryOp::Add => self.add(a, b, false),
            BinaryOp::Sub => self.add(a, b, true),
            BinaryOp::Mul => self.multiply(a, b).or_else(|| self.multiply(b, a))?,
            BinaryOp::Shl => shifted_left(a, amount?),
            BinaryOp::LShr => shifted_right(a, amount?, Bit::ZERO),
            BinaryOp::AShr => shifted_right(a, amount?, a[31]),
            BinaryOp::SDiv => shifted_right(a, power?, Bit::ZERO),
            BinaryOp::SRem => {
                power.map(|power| from_fn(|at| if at < power { a[at] } else { Bit::ZERO }))?
            }
            _ => return None,
        })
    }

    pub(super) fn compare(&mut self, predicate: Predicate, a: &Word, b: &Word) -> Option<Bit> {
        let holds = match predicate {
            // The highest bit that differs decides.
            Predicate::Ne | Predicate::Slt | Predicate::Ult => {
                (0..32).fold(Bit::ZERO, |below, at| {
                    let differs = self.xor(a[at], b[at]);
                    let verdict = match predicate {
                        Predicate::Ne => Bit::ONE,
                        Predicate::Slt if at == 31 => a[at],
                        _ => b[at],
                    };
                    self.choose(differs, verdict, below)
                })
            }
            Predicate::Sgt | Predicate::Ugt => self.compare(predicate.swapped(), b, a)?,
            _ if predicate.is_float() => return None,
            _ => {
                let fails = self.compare(predicate.negated()?, a, b)?;
                self.not(fails)
            }
        };
        Some(holds)
    }

    fn add(&mut self, a: &Word, b: &Word, subtracts: bool) -> Word {
        let mut carry = Bit::ZERO;
        from_fn(|at| {
            let differs = self.xor(a[at], b[at]);
            let sum = self.xor(differs, carry);
            carry = match subtracts {
                false => self.choose(differs, carry, b[at]),
                true => self.choose(differs, b[at], carry),
            };
            sum
        })
    }

    fn multiply(&mut self, a: &Word, simple: &Word) -> Option<Word> {
        if let Some(negative) = as_constant(simple).filter(|&it| it < 0 && it != i32::MIN) {
            let product = self.multiply(a, &constant(-negative))?;
            return Some(self.add(&constant(0), &product, true));
        }
        let unknown = simple.iter().filter(|it| it.as_constant().is_none());
        (unknown.count() <= MAX_UNKNOWN_BITS).then(|| {
            (0..32)
                .filter(|&at| simple[at] != Bit::ZERO)
                .fold(constant(0), |sum, at| {
                    let term = self.select(simple[at], &shifted_left(a, at), &constant(0));
                    self.add(&sum, &term, false)
                })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Type;
    use crate::operands::random_constant;

    /// A word that is `number` when every variable is 1, with up to two bits that are variables.
    fn disguised(diagrams: &mut Diagrams, random: &mut fastrand::Rng, number: i32) -> Word {
        let mut word = constant(number);
        for _ in 0..random.u32(0..=2) {
            let (at, variable) = (random.usize(..32), diagrams.variable(random.u32(..4)));
            word[at] = if number >> at & 1 == 1 {
                variable
            } else {
                diagrams.not(variable)
            };
        }
        word
    }

    #[test]
    fn words_agree_with_the_evaluator() {
        let (mut random, mut diagrams) = (fastrand::Rng::with_seed(1), Diagrams::new(u32::MAX));
        let mut checked = 0;
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| random_constant(&mut random, Type::I32));
            let [x, y] = [a, b].map(|it| disguised(&mut diagrams, &mut random, it.as_i32()));
            for &op in BinaryOp::ALL.iter().filter(|op| op.accepts(Type::I32)) {
                if let Some(word) = diagrams.binary(op, &x, &y) {
                    let word = word.map(|it| diagrams.evaluate(it, |_| true).into());
                    assert_eq!(
                        as_constant(&word),
                        Some(eval::binary(op, a, b).as_i32()),
                        "{a} {op} {b}"
                    );
                    checked += 1;
                }
            }
            for &predicate in Predicate::ALL.iter().filter(|it| it.accepts(Type::I32)) {
                let bit = diagrams
                    .compare(predicate, &x, &y)
                    .expect("integers compare");
                assert_eq!(
                    diagrams.evaluate(bit, |_| true),
                    eval::compare(predicate, a, b),
                    "{a} {predicate} {b}"
                );
            }
        }
        assert!(checked > 18_000);
    }
}
