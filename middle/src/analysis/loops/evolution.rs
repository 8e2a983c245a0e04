//! Scalar evolution: integers and addresses that are polynomials in the number of the iteration.
//!
//! A header phi is an *induction variable* if each iteration adds to it something invariant, or made
//! of induction variables found before. Its values in the first few iterations are then known as
//! polynomials in the loop's invariants, and so are those of any expression over such phis. Their
//! forward differences are its chain of recurrences (Bachmann, Wang and Zima). All of this holds
//! modulo the value's own width, so it is true whether or not anything wraps.

use super::LoopModel;
use crate::analysis::Polynomial;
use crate::ir::{Function, Inst, Type, Value};
use rustc_hash::FxHashMap;
use std::ops::Deref;

/// The highest power of the iteration that is tracked: the sum of a square is a cube.
const MAX_DEGREE: usize = 3;

/// A value that in iteration `k`, counted from 0, is `c[0] + c[1]·k + c[2]·C(k,2) + c[3]·C(k,3)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evolution {
    coefficients: Vec<Polynomial>,
}

impl Evolution {
    /// The value in the first iteration.
    pub fn start(&self) -> &Polynomial {
        &self.coefficients[0]
    }

    /// What each iteration adds, if that is always the same and not zero.
    pub fn step(&self) -> Option<&Polynomial> {
        (self.coefficients.len() == 2).then(|| &self.coefficients[1])
    }

    /// The `c`s, invariant in the loop. There is at least one, and no trailing zero after it.
    pub fn coefficients(&self) -> &[Polynomial] {
        &self.coefficients
    }
}

struct Variable {
    degree: usize,
    /// Its values in the first `MAX_DEGREE + 1` iterations.
    samples: Vec<Polynomial>,
}

/// How the values of one loop evolve. It dereferences to the loop's model.
pub struct ScalarEvolution {
    model: LoopModel,
    variables: FxHashMap<Value, Variable>,
}

impl Deref for ScalarEvolution {
    type Target = LoopModel;

    fn deref(&self) -> &LoopModel {
        &self.model
    }
}

impl ScalarEvolution {
    /// Finds the induction variables of a loop.
    pub fn new(function: &Function, model: &LoopModel) -> ScalarEvolution {
        let mut this = ScalarEvolution {
            model: model.clone(),
            variables: FxHashMap::default(),
        };
        let mut unsolved: Vec<(Inst, Value, Polynomial)> = Vec::new();
        for (phi, value) in function
            .phis(this.header)
            .filter(|it| is_number(function, it.1))
        {
            let next = this.polynomial(function, this.next(function, phi));
            unsolved.push((phi, value, next - &Polynomial::atom(value)));
        }
        for _ in 0..MAX_DEGREE {
            unsolved.retain(|(phi, value, added)| {
                let solved = this.solve(function, *phi, added);
                solved.map(|it| this.variables.insert(*value, it)).is_none()
            });
        }
        this
    }

    fn solve(&self, function: &Function, phi: Inst, added: &Polynomial) -> Option<Variable> {
        let degree = self.degree(function, added).filter(|&it| it < MAX_DEGREE)? + 1;
        let mut samples = vec![self.polynomial(function, self.initial(function, phi))];
        for iteration in 0..MAX_DEGREE {
            samples.push(self.sample(added, iteration)? + &samples[iteration]);
        }
        Some(Variable { degree, samples })
    }

    /// The polynomial of `value`, in which results of other loops stay atoms: their operands would
    /// have to be kept alive past those loops, which a pass may be editing too.
    pub fn polynomial(&self, function: &Function, value: Value) -> Polynomial {
        let opens = |inst| {
            let home = self.loops.innermost(function.block_of(inst));
            home.is_none_or(|home| self.loops.encloses(home, self.id))
        };
        Polynomial::modulo(function, value, function.type_of(value), &opens)
    }

    /// How an `i32`, an `i64` or an address changes from one iteration to the next.
    pub fn of(&self, function: &Function, value: Value) -> Option<Evolution> {
        is_number(function, value).then_some(())?;
        self.evolution(function, &self.polynomial(function, value))
    }

    /// How `expression` changes from one iteration to the next.
    pub fn evolution(&self, function: &Function, expression: &Polynomial) -> Option<Evolution> {
        let degree = self
            .degree(function, expression)
            .filter(|&it| it <= MAX_DEGREE)?;
        let samples = (0..=degree).map(|iteration| self.sample(expression, iteration));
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
    pub fn obstacle(&self, function: &Function, value: Value) -> Option<Value> {
        let is_obstacle =
            |&it: &Value| !self.variables.contains_key(&it) && !self.is_invariant(function, it);
        self.polynomial(function, value).atoms().find(is_obstacle)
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

    fn sample(&self, expression: &Polynomial, iteration: usize) -> Option<Polynomial> {
        let sample = expression.substitute(|atom| {
            let variable = self.variables.get(&atom);
            Some(variable.map_or_else(
                || Polynomial::atom(atom),
                |it| it.samples[iteration].clone(),
            ))
        });
        // A narrower variable wraps on its own, and the wider value then jumps.
        sample.filter(|it| it.bits() == expression.bits())
    }
}

fn is_number(function: &Function, value: Value) -> bool {
    matches!(function.type_of(value), Type::I32 | Type::I64 | Type::Ptr)
}
