//! Scalar evolution: values that are polynomials in the number of rounds a loop has run.
//!
//! A header phi is an *induction variable* if each round adds to it something invariant, or made
//! of induction variables found before. Its values in the first few rounds are then known as
//! polynomials in the loop's invariants, and so are those of any expression over such phis. Their
//! forward differences give the expression in every round (Newton's formula). All of this holds
//! modulo 2³², so it is true whether or not anything wraps.

use super::Polynomial;
use crate::analysis::{Loop, Loops};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// The highest power of the round that is tracked: the sum of a square is a cube.
const MAX_DEGREE: usize = 3;
/// The multiplicative inverse of 3 modulo 2³².
const ONE_THIRD: i64 = 0xaaaa_aaab;

/// A value that in round `k`, counted from 0, is `c[0] + c[1]·k + c[2]·C(k,2) + c[3]·C(k,3)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Evolution {
    /// The `c`s, invariant in the loop. There is at least one, and no trailing zero after it.
    coefficients: Vec<Polynomial>,
}

impl Evolution {
    /// The value in the first round.
    pub(crate) fn start(&self) -> &Polynomial {
        &self.coefficients[0]
    }

    /// What each round adds, if that is always the same and not zero.
    pub(crate) fn step(&self) -> Option<&Polynomial> {
        (self.coefficients.len() == 2).then(|| &self.coefficients[1])
    }

    pub(crate) fn coefficients(&self) -> &[Polynomial] {
        &self.coefficients
    }

    /// The value in `round`, if the evolution is no more than linear.
    pub(crate) fn linear_at(&self, round: &Polynomial) -> Option<Polynomial> {
        match &self.coefficients[..] {
            [start] => Some(start.clone()),
            [start, step] => Some(step.times(round)? + start),
            _ => None,
        }
    }

    /// Emits the value in the round that the unsigned `i32` `round` gives.
    pub(crate) fn emit_at(&self, builder: &mut Builder<'_>, round: Value) -> Value {
        let mut sum = self.start().emit(builder);
        let mut binomial = round;
        for (degree, coefficient) in self.coefficients.iter().enumerate().skip(1) {
            if degree == 2 {
                // Halving has no inverse modulo 2³², so it is done before the product wraps.
                let wide = builder.unary(UnaryOp::ZExt, Type::I64, round);
                let previous = builder.binary_with(BinaryOp::Add, wide, -1);
                let product = builder.binary(BinaryOp::Mul, wide, previous);
                let half = builder.binary_with(BinaryOp::LShr, product, 1);
                binomial = builder.unary(UnaryOp::Trunc, Type::I32, half);
            } else if degree == 3 {
                let factor = builder.binary_with(BinaryOp::Add, round, -2);
                let product = builder.binary(BinaryOp::Mul, binomial, factor);
                binomial = builder.binary_with(BinaryOp::Mul, product, ONE_THIRD);
            }
            let coefficient = coefficient.emit(builder);
            let term = builder.binary(BinaryOp::Mul, binomial, coefficient);
            sum = builder.binary(BinaryOp::Add, sum, term);
        }
        sum
    }
}

struct Variable {
    degree: usize,
    /// Its values in the first `MAX_DEGREE + 1` rounds.
    samples: Vec<Polynomial>,
}

/// The induction variables of one loop that has a preheader and a single latch.
pub(crate) struct Inductions<'l> {
    pub(crate) loops: &'l Loops<Block>,
    pub(crate) id: Loop,
    pub(crate) preheader: Block,
    pub(crate) header: Block,
    pub(crate) latch: Block,
    variables: FxHashMap<Value, Variable>,
}

impl<'l> Inductions<'l> {
    pub(crate) fn new(function: &Function, loops: &'l Loops<Block>, id: Loop) -> Option<Self> {
        let mut this = Inductions {
            loops,
            id,
            preheader: loops.preheader(function, id)?,
            header: loops.header(id),
            latch: loops.latch(function, id)?,
            variables: FxHashMap::default(),
        };
        let mut unsolved: Vec<(Inst, Value, Polynomial)> = (function.phis(this.header))
            .filter(|&(_, value)| function.type_of(value) == Type::I32)
            .map(|(phi, value)| {
                let next = this.polynomial(function, function.phi_input(phi, this.latch));
                (phi, value, next - &Polynomial::atom(value))
            })
            .collect();
        for _ in 0..MAX_DEGREE {
            unsolved.retain(|(phi, value, added)| {
                let solved = this.solve(function, *phi, added);
                solved.map(|it| this.variables.insert(*value, it)).is_none()
            });
        }
        Some(this)
    }

    fn solve(&self, function: &Function, phi: Inst, added: &Polynomial) -> Option<Variable> {
        let degree = self.degree(function, added).filter(|&it| it < MAX_DEGREE)? + 1;
        let mut samples = vec![self.polynomial(function, function.phi_input(phi, self.preheader))];
        for round in 0..MAX_DEGREE {
            samples.push(self.sample(added, round)? + &samples[round]);
        }
        Some(Variable { degree, samples })
    }

    /// Whether `value` is defined outside the loop.
    pub(crate) fn is_invariant(&self, function: &Function, value: Value) -> bool {
        self.loops.is_invariant(function, self.id, value)
    }

    pub(crate) fn polynomial(&self, function: &Function, value: Value) -> Polynomial {
        Polynomial::in_loop(function, self.loops, self.id, value)
    }

    /// How the `i32` `value` changes from round to round.
    pub(crate) fn of(&self, function: &Function, value: Value) -> Option<Evolution> {
        self.evolution(function, &self.polynomial(function, value))
    }

    pub(crate) fn evolution(
        &self,
        function: &Function,
        expression: &Polynomial,
    ) -> Option<Evolution> {
        let degree = self
            .degree(function, expression)
            .filter(|&it| it <= MAX_DEGREE)?;
        let samples = (0..=degree).map(|round| self.sample(expression, round));
        let mut coefficients: Vec<Polynomial> = samples.collect::<Option<_>>()?;
        for order in 1..=degree {
            for at in (order..=degree).rev() {
                coefficients[at] = coefficients[at].clone() - &coefficients[at - 1];
            }
        }
        while coefficients.len() > 1 && coefficients.last() == Some(&Polynomial::default()) {
            coefficients.pop();
        }
        Some(Evolution { coefficients })
    }

    /// An atom of `value` that changes in a way that is not understood.
    pub(crate) fn obstacle(&self, function: &Function, value: Value) -> Option<Value> {
        let polynomial = self.polynomial(function, value);
        let mut atoms = polynomial.atoms();
        atoms
            .find(|&atom| !self.variables.contains_key(&atom) && !self.is_invariant(function, atom))
    }

    fn degree(&self, function: &Function, expression: &Polynomial) -> Option<usize> {
        let of_atom = |atom: &Value| match self.variables.get(atom) {
            Some(variable) => Some(variable.degree),
            None => self.is_invariant(function, *atom).then_some(0),
        };
        expression
            .terms()
            .try_fold(0, |highest: usize, (factors, _)| {
                Some(highest.max(factors.iter().map(of_atom).sum::<Option<usize>>()?))
            })
    }

    fn sample(&self, expression: &Polynomial, round: usize) -> Option<Polynomial> {
        expression.substitute(|atom| {
            let variable = self.variables.get(&atom);
            Some(variable.map_or_else(|| Polynomial::atom(atom), |it| it.samples[round].clone()))
        })
    }
}
