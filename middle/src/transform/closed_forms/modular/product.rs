//! Proves, by induction on `b`, that a loop or a recursion computes `r + a·b` modulo `m`.
//!
//! `b` is taken in four cases: 0, 1, `2q` and `2q + 1` with `q > 0`. In each, every path must either
//! give the claimed result, or go on to a smaller `b` in a way that keeps it the same.

use super::paths::{Claim, Path};
use super::residue::{Modulus, Residue};
use crate::analysis::Polynomial;
use crate::ir::{Block, FuncId, Function, Inst, InstData, Value};
use crate::transform::closed_forms::results::PureLoop;

/// The variables of `r + a·b`, where `r` and `a` are within `0..m` and `b` is not negative.
#[derive(Clone, Copy)]
pub(super) struct Product {
    pub(super) r: Option<Value>,
    pub(super) a: Value,
    pub(super) b: Value,
    pub(super) modulus: Modulus,
}

/// What goes on to a smaller `b`.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Loop(&'a PureLoop<'a>),
    /// It has no loop.
    Recursion(FuncId),
}

struct Step<'a> {
    function: &'a Function,
    subject: Subject<'a>,
    product: Product,
    b: Polynomial,
    result: Polynomial,
}

impl Product {
    pub(super) fn is_computed_by(self, function: &Function, subject: Subject<'_>) -> bool {
        let twice_q = Polynomial::atom(self.b).scaled(2);
        let cases = [0, 1].into_iter().flat_map(|bit| {
            let (least, most) = (i64::from(bit), i64::from(i32::MAX - 1 + bit));
            [
                Residue::exact(bit.into(), least, least),
                Residue::exact(twice_q.clone() + &bit.into(), least + 2, most),
            ]
        });
        let start = match subject {
            Subject::Loop(pure) => pure.header,
            Subject::Recursion(_) => function.entry(),
        };
        cases.into_iter().all(|b| {
            let reduced = self
                .r
                .into_iter()
                .chain([self.a])
                .map(|it| (it, Residue::reduced(Polynomial::atom(it), self.modulus)));
            let path = Path::new(function, self.modulus, reduced.chain([(self.b, b.clone())]));
            self.value_at(&path, Some).is_some_and(|(result, _)| {
                path.proves(
                    &mut Step {
                        function,
                        subject,
                        product: self,
                        b: b.polynomial,
                        result,
                    },
                    start,
                )
            })
        })
    }

    /// `r + a·b` and `b`, for the values that `next` gives the variables, if those are in range.
    fn value_at(
        self,
        path: &Path<'_>,
        next: impl Fn(Value) -> Option<Value>,
    ) -> Option<(Polynomial, Polynomial)> {
        let reduced = |variable| {
            Some(
                path.value(next(variable)?)
                    .filter(|it| it.is_reduced(self.modulus))?
                    .polynomial,
            )
        };
        let b = path
            .value(next(self.b)?)
            .filter(|it| it.is_exact && it.is_natural())?
            .polynomial;
        let r = self.r.map_or(Some(Polynomial::default()), reduced)?;
        Some((reduced(self.a)?.times(&b)? + &r, b))
    }
}

impl Step<'_> {
    /// The claimed result for the values that `next` gives the variables, if `b` is then smaller.
    fn smaller_case(
        &self,
        path: &Path<'_>,
        next: impl Fn(Value) -> Option<Value>,
    ) -> Option<Polynomial> {
        let (result, b) = self.product.value_at(path, next)?;
        let drop = self.b.clone() - &b;
        let per_q = drop.coefficient(self.product.b);
        (drop.atoms().all(|it| it == self.product.b)
            && per_q >= 0
            && per_q + drop.constant_term() > 0)
            .then_some(result)
    }

    fn is_result(&self, path: &Path<'_>, value: Value) -> bool {
        path.value(value)
            .is_some_and(|it| it.is_reduced(self.product.modulus) && it.polynomial == self.result)
    }
}

impl Claim for Step<'_> {
    fn at_edge(&mut self, path: &Path<'_>, from: Block, to: Block) -> Option<bool> {
        let (function, Subject::Loop(pure)) = (self.function, self.subject) else {
            return None;
        };
        if to == pure.header {
            let next = |variable| Some(function.phi_input(function.def_inst(variable)?, from));
            return Some(
                self.smaller_case(path, next)
                    .is_some_and(|it| it == self.result),
            );
        }
        (!pure.contains(to)).then(
            || matches!(pure.results(function, from)[..], [only] if self.is_result(path, only)),
        )
    }

    fn at_return(&mut self, path: &Path<'_>, value: Value) -> bool {
        self.is_result(path, value)
    }

    fn of_call(&mut self, path: &Path<'_>, call: Inst) -> Option<Residue> {
        let (
            InstData::Call {
                callee, arguments, ..
            },
            Subject::Recursion(id),
        ) = (self.function.data(call), self.subject)
        else {
            return None;
        };
        let next = |variable| {
            Some(
                arguments[self
                    .function
                    .params()
                    .iter()
                    .position(|&it| it == variable)?],
            )
        };
        let keeps_modulus = || match self.product.modulus {
            Modulus::Variable(modulus) => next(modulus) == Some(modulus),
            Modulus::Constant(_) => true,
        };
        (*callee == id && keeps_modulus()).then_some(())?;
        Some(Residue::reduced(
            self.smaller_case(path, next)?,
            self.product.modulus,
        ))
    }
}
