//! What the integers of one iteration, or of one call, are modulo some `m`.
//!
//! Each is a polynomial that it is congruent to, with a bound that shows that nothing wrapped: a
//! multiple of `m - 1`. They are worked out in one sweep over acyclic code. Where paths meet, they must
//! be congruent. What the branches say of a value comes from the [`Ranges`].

use crate::analysis::{Polynomial, Range, Ranges};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, InstData, Predicate, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The range of a modulus that is not a constant. The sum of two residues then cannot wrap.
const VARIABLE_MODULI: [i64; 2] = [2, 1 << 30];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Modulus {
    Constant(i64),
    Variable(Value),
}

impl Modulus {
    /// What `insts` may be reducing by: the first invariant that they divide by, or else subtract.
    pub(super) fn find(
        function: &Function,
        insts: impl Iterator<Item = Inst>,
        is_invariant: impl Fn(Value) -> bool,
    ) -> Option<Modulus> {
        let candidates = insts.filter_map(|it| Modulus::taken_by(function, function.result(it)?));
        let plausible = candidates.filter(|it| match it.1 {
            Modulus::Constant(constant) => (3..=i32::MAX.into()).contains(&constant),
            Modulus::Variable(value) => is_invariant(value),
        });
        plausible
            .min_by_key(|it| it.0 != BinaryOp::SRem)
            .map(|it| it.1)
    }

    /// Whether `value` is a remainder or a difference of `i32`s, and by what.
    fn taken_by(function: &Function, value: Value) -> Option<(BinaryOp, Modulus)> {
        let (op, _, rhs) = function
            .as_binary(value)
            .filter(|_| function.type_of(value) == Type::I32)?;
        match (op, function.as_integer(rhs)) {
            (BinaryOp::Add, Some(constant)) => Some((BinaryOp::Sub, Modulus::Constant(-constant))),
            (BinaryOp::SRem | BinaryOp::Sub, constant) => Some((
                op,
                constant.map_or(Modulus::Variable(rhs), Modulus::Constant),
            )),
            _ => None,
        }
    }

    pub(super) fn emit(self, builder: &mut Builder<'_>) -> Value {
        match self {
            Modulus::Constant(constant) => builder.constant(constant as i32),
            Modulus::Variable(value) => value,
        }
    }

    /// Emits the tests that it is in its range, and each of `values` within `0..m`.
    pub(super) fn emit_tests(
        self,
        builder: &mut Builder<'_>,
        values: impl Iterator<Item = Value>,
    ) -> Vec<Value> {
        let limit = self.emit(builder);
        let mut tests: Vec<Value> = values
            .map(|it| builder.compare(Predicate::Ult, it, limit))
            .collect();
        if let (Modulus::Variable(value), [least, most]) = (self, VARIABLE_MODULI) {
            let above_least = builder.binary_with(BinaryOp::Sub, value, least);
            tests.push(builder.compare_with(Predicate::Ule, above_least, most - least));
        }
        tests
    }

    /// The least and the greatest that `m - 1` may be.
    fn largest_residues(self) -> [i64; 2] {
        match self {
            Modulus::Constant(constant) => [constant - 1; 2],
            Modulus::Variable(_) => VARIABLE_MODULI.map(|it| it - 1),
        }
    }
}

/// An integer that is congruent to `polynomial`, and within `0..=multiple * (m - 1)`.
#[derive(Clone)]
struct Residue {
    polynomial: Polynomial,
    multiple: i64,
}

/// An integer that is exactly `per_q * q + constant`, for a `q` from 1 up to `MAX_Q`.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub(super) per_q: i64,
    pub(super) constant: i64,
}

const MAX_Q: i64 = i32::MAX as i64 / 2;

impl Linear {
    fn range(self) -> Range {
        Range::between(
            self.per_q + self.constant,
            self.per_q * MAX_Q + self.constant,
        )
    }

    fn apply(self, op: BinaryOp, by: i64) -> Option<Linear> {
        let (per_q, constant) = match (op, by) {
            (BinaryOp::Add, _) => (self.per_q, self.constant + by),
            _ if self.per_q % 2 != 0 => return None,
            (BinaryOp::SDiv, 2) | (BinaryOp::AShr, 1) => (self.per_q / 2, self.constant >> 1),
            (BinaryOp::SRem, 2) => (0, self.constant & 1),
            (BinaryOp::And, _) if by & i64::from(i32::MAX) == 1 => (0, self.constant & 1),
            _ => return None,
        };
        // Halving and the sign bit are as simple only for a natural number that has not wrapped.
        Some(Linear { per_q, constant })
            .filter(|it| it.range().min() >= 0 && it.range().max() <= i32::MAX.into())
    }
}

/// What is known so far in one sweep.
pub(super) struct Congruences<'a> {
    function: &'a Function,
    ranges: &'a Ranges,
    modulus: Modulus,
    residues: FxHashMap<Value, Residue>,
    /// The integers that are known exactly, and so decide branches.
    pub(super) exact: FxHashMap<Value, Linear>,
    /// The edges that may be taken.
    pub(super) edges: FxHashSet<(Block, Block)>,
}

impl<'a> Congruences<'a> {
    /// Assumes that each of `reduced` is within `0..m`.
    pub(super) fn new(
        function: &'a Function,
        ranges: &'a Ranges,
        modulus: Modulus,
        reduced: impl Iterator<Item = Value>,
    ) -> Self {
        let residue = |it| {
            (
                it,
                Residue {
                    polynomial: Polynomial::atom(it),
                    multiple: 1,
                },
            )
        };
        Congruences {
            function,
            ranges,
            modulus,
            residues: reduced.map(residue).collect(),
            exact: FxHashMap::default(),
            edges: FxHashSet::default(),
        }
    }

    /// Works through `blocks`, which are in reverse postorder and have no cycle but through the first.
    /// `of_call` gives the residue that a call may be assumed to return. Gives nothing at any other effect.
    pub(super) fn sweep(
        mut self,
        blocks: &[Block],
        of_call: impl Fn(&Self, Inst) -> Option<Polynomial>,
    ) -> Option<Self> {
        let function = self.function;
        for &block in blocks {
            let is_taken = |&from: &Block| self.edges.contains(&(from, block));
            let sources: Vec<Block> = function
                .predecessors(block)
                .iter()
                .copied()
                .filter(is_taken)
                .collect();
            if block != blocks[0] && sources.is_empty() {
                continue;
            }
            for inst in function.insts(block) {
                let residue = match *function.data(inst) {
                    InstData::Phi { .. } => self.merged(inst, &sources),
                    InstData::Binary { op, lhs, rhs } => {
                        self.arithmetic(function.result(inst)?, op, [lhs, rhs], block)
                    }
                    InstData::Call { .. } => Some(Residue {
                        polynomial: of_call(&self, inst)?,
                        multiple: 1,
                    }),
                    ref data if data.writes_or_calls() => return None,
                    _ => None,
                };
                self.residues.extend(function.result(inst).zip(residue));
            }
            for &to in function.successors(block) {
                self.edges
                    .extend(self.may_go(block, to).then_some((block, to)));
            }
        }
        Some(self)
    }

    /// What `value` is congruent to, if it is within `0..m` at the end of `from`, or on the way to `to`.
    pub(super) fn reduced(
        &self,
        value: Value,
        from: Block,
        to: Option<Block>,
    ) -> Option<Polynomial> {
        Some(
            self.on_edge(value, from, to)
                .filter(|it| it.multiple <= 1)?
                .polynomial,
        )
    }

    pub(super) fn linear(&self, value: Value) -> Option<Linear> {
        let constant = self
            .function
            .as_integer(value)
            .map(|constant| Linear { per_q: 0, constant });
        constant.or_else(|| self.exact.get(&value).copied())
    }

    fn residue(&self, value: Value) -> Option<Residue> {
        let Some(Linear { per_q: 0, constant }) = self.linear(value) else {
            return self.residues.get(&value).cloned();
        };
        let multiple = u64::try_from(constant)
            .ok()?
            .div_ceil(self.modulus.largest_residues()[0] as u64);
        Some(Residue {
            polynomial: constant.into(),
            multiple: multiple as i64,
        })
    }

    fn on_edge(&self, value: Value, from: Block, to: Option<Block>) -> Option<Residue> {
        let (function, ranges, mut residue) = (self.function, self.ranges, self.residue(value)?);
        let is_below = match (self.modulus, to) {
            (Modulus::Constant(m), None) => ranges.at(function, value, from).max() < m,
            (Modulus::Constant(m), Some(to)) => ranges.on_edge(function, value, from, to).max() < m,
            (Modulus::Variable(m), None) => {
                ranges.decide(function, Predicate::Slt, (value, m), from) == Some(true)
            }
            (Modulus::Variable(m), Some(to)) => {
                ranges.decide_on_edge(function, Predicate::Slt, (value, m), (from, to))
                    == Some(true)
            }
        };
        residue.multiple = residue.multiple.min(if is_below { 1 } else { i64::MAX });
        Some(residue)
    }

    fn merged(&self, phi: Inst, sources: &[Block]) -> Option<Residue> {
        let block = self.function.block_of(phi);
        let mut inputs = sources
            .iter()
            .map(|&from| self.on_edge(self.function.phi_input(phi, from), from, Some(block)));
        let first = inputs.next()??;
        inputs.try_fold(first, |mut all, input| {
            all.multiple = all
                .multiple
                .max(input.filter(|it| it.polynomial == all.polynomial)?.multiple);
            Some(all)
        })
    }

    fn arithmetic(
        &mut self,
        value: Value,
        op: BinaryOp,
        [lhs, rhs]: [Value; 2],
        block: Block,
    ) -> Option<Residue> {
        let function = self.function;
        (function.type_of(value) == Type::I32).then_some(())?;
        let exact = self.exact.get(&lhs).zip(function.as_integer(rhs));
        self.exact
            .extend(exact.and_then(|(it, by)| Some((value, it.apply(op, by)?))));
        let left = self.residue(lhs)?;
        let is_large = || match self.modulus {
            Modulus::Constant(m) => self.ranges.at(function, lhs, block).min() >= m,
            Modulus::Variable(m) => {
                self.ranges
                    .decide(function, Predicate::Sge, (lhs, m), block)
                    == Some(true)
            }
        };
        let reduction = Modulus::taken_by(function, value).filter(|it| it.1 == self.modulus);
        let (polynomial, multiple) = match (op, reduction) {
            (_, Some((BinaryOp::SRem, _))) => (left.polynomial, 1),
            (_, Some(_)) if is_large() => (left.polynomial, (left.multiple - 1).max(0)),
            (BinaryOp::Add, _) => self.residue(rhs).map(|it| {
                (
                    left.polynomial + &it.polynomial,
                    left.multiple + it.multiple,
                )
            })?,
            (BinaryOp::Mul, _) => {
                let scaled = |factor, it: Residue| {
                    let factor = self
                        .linear(factor)
                        .filter(|it| it.per_q == 0 && it.constant >= 0)?
                        .constant;
                    Some((it.polynomial.scaled(factor), it.multiple * factor))
                };
                scaled(rhs, left).or_else(|| scaled(lhs, self.residue(rhs)?))?
            }
            _ => return None,
        };
        // The polynomial is about true integers only while neither the value nor a coefficient wraps.
        let is_small = polynomial
            .terms()
            .map(|it| it.1)
            .chain([polynomial.constant_term()])
            .all(|it| i32::try_from(it).is_ok());
        let most = multiple.checked_mul(self.modulus.largest_residues()[1])?;
        (is_small && most <= i32::MAX.into()).then_some(Residue {
            polynomial,
            multiple,
        })
    }

    fn may_go(&self, from: Block, to: Block) -> bool {
        let is_excluded = || {
            let test = self.function.compare_branch(from)?;
            let predicate = test.predicate.under(test.if_true == to)?;
            let left = self.linear(test.lhs)?.range();
            let right = self.linear(test.rhs)?.range();
            Some(left.satisfying(predicate, right).is_empty())
        };
        is_excluded() != Some(true)
    }
}
