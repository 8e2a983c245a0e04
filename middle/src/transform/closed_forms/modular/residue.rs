//! What is known of an integer in a proof modulo `m`: a polynomial that it is congruent to, and
//! bounds that are linear in `m`.
//!
//! An operation whose bounds do not show that it cannot wrap gives nothing. So the polynomials are
//! about true integers; their coefficients are kept far too small to wrap themselves.

use crate::analysis::Polynomial;
use crate::ir::{Builder, Function, Predicate, Value};

/// The range of a modulus that is not a constant. The sum of two residues then cannot wrap.
pub(super) const VARIABLE_MODULI: [i64; 2] = [2, 1 << 30];
const MAX_COEFFICIENT: u32 = 1 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Modulus {
    Constant(i32),
    Variable(Value),
}

impl Modulus {
    pub(super) fn of(function: &Function, value: Value) -> Modulus {
        function
            .as_constant(value)
            .map_or(Modulus::Variable(value), |it| {
                Modulus::Constant(it.as_i32())
            })
    }

    /// The least and the greatest that it may be.
    fn extremes(self) -> Bound {
        match self {
            Modulus::Constant(constant) => [constant.into(); 2],
            Modulus::Variable(_) => VARIABLE_MODULI,
        }
    }

    pub(crate) fn emit(self, builder: &mut Builder<'_>) -> Value {
        match self {
            Modulus::Constant(constant) => builder.constant(constant),
            Modulus::Variable(value) => value,
        }
    }
}

/// A linear function of the modulus, as its values at the least and the greatest modulus. What
/// holds at both holds between them.
type Bound = [i64; 2];

#[derive(Clone)]
pub(super) struct Residue {
    pub(super) polynomial: Polynomial,
    /// Whether the integer is the polynomial itself.
    pub(super) is_exact: bool,
    least: Bound,
    most: Bound,
}

impl Residue {
    /// An integer that is exactly `polynomial`, and within `least..=most`.
    pub(super) fn exact(polynomial: Polynomial, least: i64, most: i64) -> Residue {
        Residue {
            polynomial,
            is_exact: true,
            least: [least; 2],
            most: [most; 2],
        }
    }

    /// Something within `0..m` that is congruent to `polynomial`.
    pub(super) fn reduced(polynomial: Polynomial, modulus: Modulus) -> Residue {
        Residue {
            polynomial,
            is_exact: false,
            least: [0; 2],
            most: modulus.extremes().map(|it| it - 1),
        }
    }

    pub(super) fn modulus(modulus: Modulus) -> Residue {
        Residue {
            polynomial: Polynomial::default(),
            is_exact: false,
            least: modulus.extremes(),
            most: modulus.extremes(),
        }
    }

    pub(super) fn constant(number: i64, modulus: Modulus) -> Option<Residue> {
        let small = match modulus {
            Modulus::Constant(m) if number.abs() * 2 > m.into() => {
                number - number.signum() * i64::from(m)
            }
            _ => number,
        };
        Residue {
            is_exact: small == number,
            ..Residue::exact((small as i32).into(), number, number)
        }
        .checked()
    }

    fn checked(self) -> Option<Residue> {
        let coefficients = self
            .polynomial
            .terms()
            .map(|it| it.1)
            .chain([self.polynomial.constant_term()]);
        let is_small = coefficients
            .map(i32::unsigned_abs)
            .all(|it| it <= MAX_COEFFICIENT);
        let fits = self
            .least
            .iter()
            .chain(&self.most)
            .all(|&it| i32::try_from(it).is_ok());
        (is_small && fits).then_some(self)
    }

    pub(super) fn as_constant(&self) -> Option<i64> {
        (self.least == self.most && self.least[0] == self.least[1]).then_some(self.least[0])
    }

    pub(super) fn is_natural(&self) -> bool {
        self.least.iter().all(|&it| it >= 0)
    }

    pub(super) fn is_reduced(&self, modulus: Modulus) -> bool {
        self.is_natural() && (0..2).all(|at| self.most[at] < modulus.extremes()[at])
    }

    pub(super) fn plus(&self, other: &Residue) -> Option<Residue> {
        let sum = |a: Bound, b: Bound| [a[0] + b[0], a[1] + b[1]];
        Residue {
            polynomial: self.polynomial.clone() + &other.polynomial,
            is_exact: self.is_exact && other.is_exact,
            least: sum(self.least, other.least),
            most: sum(self.most, other.most),
        }
        .checked()
    }

    pub(super) fn times(&self, factor: i64) -> Option<Residue> {
        let small = i32::try_from(factor)
            .ok()
            .filter(|it| it.unsigned_abs() <= MAX_COEFFICIENT)?;
        let [least, most] = if factor < 0 {
            [self.most, self.least]
        } else {
            [self.least, self.most]
        }
        .map(|bound| bound.map(|it| it * factor));
        Residue {
            polynomial: self.polynomial.scaled(small),
            is_exact: self.is_exact,
            least,
            most,
        }
        .checked()
    }

    /// The remainder by the modulus, of an integer that is not negative.
    pub(super) fn remainder(&self, modulus: Modulus) -> Option<Residue> {
        self.is_natural()
            .then(|| Residue::reduced(self.polynomial.clone(), modulus))
    }

    /// The quotient and the remainder by 2, if the polynomial tells them.
    pub(super) fn halved(&self) -> Option<(Residue, i64)> {
        let constant = self.polynomial.constant_term();
        let mut half = Polynomial::from(constant >> 1);
        for (atoms, factor) in self.polynomial.terms() {
            (atoms.len() == 1 && factor % 2 == 0).then_some(())?;
            half.add_scaled(&Polynomial::atom(atoms[0]), factor / 2);
        }
        let (least, most) = (
            self.least[0].min(self.least[1]),
            self.most[0].max(self.most[1]),
        );
        (self.is_exact && self.is_natural()).then(|| {
            (
                Residue::exact(half, least / 2, most / 2),
                (constant & 1).into(),
            )
        })
    }

    /// Whether `self predicate other` can hold.
    pub(super) fn may_be(&self, predicate: Predicate, other: &Residue) -> bool {
        let may_precede =
            |a: &Residue, b: &Residue, gap: i64| (0..2).any(|at| a.least[at] + gap <= b.most[at]);
        match predicate {
            Predicate::Slt => may_precede(self, other, 1),
            Predicate::Sle => may_precede(self, other, 0),
            Predicate::Sgt | Predicate::Sge => other.may_be(predicate.swapped(), self),
            Predicate::Eq => may_precede(self, other, 0) && may_precede(other, self, 0),
            Predicate::Ne => may_precede(self, other, 1) || may_precede(other, self, 1),
            _ => true,
        }
    }

    /// This integer, given that `self predicate other`.
    pub(super) fn given(mut self, predicate: Predicate, other: &Residue) -> Residue {
        let gap = i64::from(matches!(predicate, Predicate::Slt | Predicate::Sgt));
        let (least, most) = (
            other.least.map(|it| it + gap),
            other.most.map(|it| it - gap),
        );
        match predicate {
            Predicate::Slt | Predicate::Sle if (0..2).all(|at| most[at] <= self.most[at]) => {
                self.most = most
            }
            Predicate::Sgt | Predicate::Sge if (0..2).all(|at| least[at] >= self.least[at]) => {
                self.least = least
            }
            _ => {}
        }
        self
    }
}
