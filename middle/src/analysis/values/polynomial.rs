//! Integers and addresses in a normal form: sums of products of values, modulo 2³² or 2⁶⁴.
//!
//! Wrapping addition and multiplication form a ring, so expanding and regrouping them is exact and
//! needs no assumption about overflow. Two expressions with the same polynomial are equal. What
//! holds modulo 2⁶⁴ holds modulo 2³², so two polynomials combine at the lesser of their widths.

use crate::ir::{BinaryOp, Function, Inst, InstData, Type, UnaryOp, Value};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ops::{Add, Sub};

/// The most factors in a product: enough for the sum of a square.
const MAX_DEGREE: usize = 4;
/// The most instructions looked through for one expression, which keeps long chains linear.
const MAX_EXPANDED: u32 = 48;
/// The most terms that a product may multiply out to.
const MAX_PRODUCT_TERMS: usize = 24;

/// A product of values, in increasing order.
type Monomial = SmallVec<[Value; MAX_DEGREE]>;

/// A constant plus multiples of products of *atoms*, the values that were not looked through. An atom
/// stands for its signed value. Equality leaves the width aside.
#[derive(Clone, Debug, Default, Eq)]
pub struct Polynomial {
    /// In increasing order of monomial. Coefficients are sign-extended from the width, and not zero.
    terms: SmallVec<[(Monomial, i64); 2]>,
    constant: i64,
    /// By how many bits the width falls short of 64.
    narrowing: u32,
}

impl From<i64> for Polynomial {
    fn from(constant: i64) -> Polynomial {
        Polynomial {
            constant,
            ..Polynomial::default()
        }
    }
}

impl Polynomial {
    /// `value` itself, not looked through.
    pub fn atom(value: Value) -> Polynomial {
        let mut polynomial = Polynomial::default();
        polynomial.add_term(&[value], 1);
        polynomial
    }

    /// The polynomial of an `i32`, an `i64` or an address, at its own width.
    pub fn of(function: &Function, value: Value) -> Polynomial {
        Polynomial::modulo(function, value, function.type_of(value), &|_| true)
    }

    /// The polynomial of `value` at the width of `ty`, through the instructions that `opens` accepts.
    pub fn modulo(
        function: &Function,
        value: Value,
        ty: Type,
        opens: &dyn Fn(Inst) -> bool,
    ) -> Polynomial {
        let mut budget = MAX_EXPANDED;
        expand(function, value, ty.bits().max(32), opens, &mut budget)
    }

    /// Its width: it holds modulo two to this power.
    pub fn bits(&self) -> u32 {
        64 - self.narrowing
    }

    /// The term that has no atom.
    pub fn constant_term(&self) -> i64 {
        self.constant
    }

    /// Its value, if it has no atom.
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The same, with no constant term.
    pub fn without_constant(&self) -> Polynomial {
        Polynomial {
            constant: 0,
            ..self.clone()
        }
    }

    /// The same numbers as a polynomial of 64 bits. It agrees with this one at this one's width.
    pub fn widened(self) -> Polynomial {
        Polynomial {
            narrowing: 0,
            ..self
        }
    }

    /// The polynomial whose numbers are these divided by the positive `divisor`, if each is a multiple.
    pub fn exact_quotient(&self, divisor: i64) -> Option<Polynomial> {
        let mut quotient = self.clone();
        let coefficients = quotient.terms.iter_mut().map(|it| &mut it.1);
        for number in coefficients.chain([&mut quotient.constant]) {
            *number = (*number % divisor == 0).then_some(*number / divisor)?;
        }
        Some(quotient)
    }

    /// The sign of its first coefficient, or else of its constant: that of its value, by a guess.
    pub fn leading_sign(&self) -> i64 {
        self.terms.first().map_or(self.constant, |it| it.1).signum()
    }

    /// `self - other`, if that is a constant.
    pub fn distance_from(&self, other: &Polynomial) -> Option<i64> {
        let distance = self.constant.wrapping_sub(other.constant);
        (self.terms == other.terms).then(|| self.wrap(other.wrap(distance)))
    }

    /// Each product with its coefficient, the constant left out.
    pub fn terms(&self) -> impl Iterator<Item = (&[Value], i64)> {
        self.terms.iter().map(|(factors, by)| (&factors[..], *by))
    }

    /// The atoms of each product.
    pub fn atoms(&self) -> impl Iterator<Item = Value> {
        self.terms().flat_map(|(factors, _)| factors).copied()
    }

    /// The coefficient of `atom` by itself.
    pub fn coefficient(&self, atom: Value) -> i64 {
        self.terms().find(|it| it.0 == [atom]).map_or(0, |it| it.1)
    }

    /// How many low bits are zero, whatever the atoms are.
    pub fn trailing_zeros(&self) -> u32 {
        (self.terms().fold(self.constant, |all, it| all | it.1)).trailing_zeros()
    }

    /// The constant, and the terms whose every atom `keeps` accepts.
    pub fn part(&self, keeps: impl Fn(Value) -> bool) -> Polynomial {
        let mut part = self.clone();
        part.terms
            .retain(|(atoms, _)| atoms.iter().all(|&it| keeps(it)));
        part
    }

    /// The `q` and `r` of `self = q * atom + r`, where `r` does not hold `atom`.
    pub fn divided_by(&self, atom: Value) -> (Polynomial, Polynomial) {
        let mut quotient = Polynomial::default().narrowed(self.bits());
        for (factors, by) in self.terms() {
            if let Some(at) = factors.iter().position(|&it| it == atom) {
                quotient.add_term(&[&factors[..at], &factors[at + 1..]].concat(), by);
            }
        }
        (quotient, self.part(|it| it != atom))
    }

    /// Adds `factor * other`.
    pub fn add_scaled(&mut self, other: &Polynomial, factor: i64) {
        if other.bits() < self.bits() {
            *self = std::mem::take(self).narrowed(other.bits());
        }
        self.add_term(&[], other.constant.wrapping_mul(factor));
        for (factors, coefficient) in other.terms() {
            self.add_term(factors, coefficient.wrapping_mul(factor));
        }
    }

    /// `factor * self`.
    pub fn scaled(&self, factor: i64) -> Polynomial {
        let mut scaled = Polynomial::default();
        scaled.add_scaled(self, factor);
        scaled
    }

    /// The product, unless it is too large to be of use.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        (self.terms.len() * other.terms.len() <= MAX_PRODUCT_TERMS).then_some(())?;
        let mut product = other.scaled(self.constant).narrowed(self.bits());
        for (left, a) in self.terms() {
            product.add_term(left, a.wrapping_mul(other.constant));
            for (right, b) in other.terms() {
                let mut factors: Monomial = left.iter().chain(right).copied().collect();
                (factors.len() <= MAX_DEGREE).then_some(())?;
                factors.sort_unstable();
                product.add_term(&factors, a.wrapping_mul(b));
            }
        }
        Some(product)
    }

    /// The polynomial with each atom replaced by what `replace` makes of it.
    pub fn substitute(
        &self,
        mut replace: impl FnMut(Value) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        let mut sum = Polynomial::from(self.constant).narrowed(self.bits());
        for (factors, coefficient) in self.terms() {
            let mut product = replace(factors[0])?;
            for &factor in &factors[1..] {
                product = product.times(&replace(factor)?)?;
            }
            sum.add_scaled(&product, coefficient);
        }
        Some(sum)
    }

    /// The polynomial with each atom replaced by the one that `rename` gives.
    pub fn renamed(&self, rename: impl Fn(Value) -> Value) -> Polynomial {
        let renamed = self.substitute(|it| Some(Polynomial::atom(rename(it))));
        renamed.expect("renaming does not enlarge a polynomial")
    }

    fn narrowed(mut self, bits: u32) -> Polynomial {
        let by = self.narrowing.max(64 - bits);
        (self.narrowing, self.constant) = (by, self.constant << by >> by);
        self.terms.retain(|(_, coefficient)| {
            *coefficient = *coefficient << by >> by;
            *coefficient != 0
        });
        self
    }

    fn wrap(&self, number: i64) -> i64 {
        number << self.narrowing >> self.narrowing
    }

    fn add_term(&mut self, factors: &[Value], coefficient: i64) {
        let coefficient = self.wrap(coefficient);
        if factors.is_empty() || coefficient == 0 {
            self.constant = self.wrap(self.constant.wrapping_add(coefficient));
            return;
        }
        match self.terms.binary_search_by(|(it, _)| it[..].cmp(factors)) {
            Err(at) => self.terms.insert(at, (factors.into(), coefficient)),
            Ok(at) => match self.wrap(self.terms[at].1.wrapping_add(coefficient)) {
                0 => _ = self.terms.remove(at),
                sum => self.terms[at].1 = sum,
            },
        }
    }
}

impl PartialEq for Polynomial {
    fn eq(&self, other: &Polynomial) -> bool {
        self.constant == other.constant && self.terms == other.terms
    }
}

impl Hash for Polynomial {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.constant, &self.terms).hash(state);
    }
}

impl Add<&Polynomial> for Polynomial {
    type Output = Polynomial;

    fn add(mut self, other: &Polynomial) -> Polynomial {
        self.add_scaled(other, 1);
        self
    }
}

impl Sub<&Polynomial> for Polynomial {
    type Output = Polynomial;

    fn sub(mut self, other: &Polynomial) -> Polynomial {
        self.add_scaled(other, -1);
        self
    }
}

/// The greatest common divisor.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn expand(
    function: &Function,
    value: Value,
    bits: u32,
    opens: &dyn Fn(Inst) -> bool,
    budget: &mut u32,
) -> Polynomial {
    if let Some(constant) = function.as_constant(value) {
        return Polynomial::from(constant.signed()).narrowed(bits);
    }
    // Arithmetic that wraps at a lesser width says nothing at this one.
    let own_bits = function.type_of(value).bits();
    let is_open =
        |&inst: &Inst| own_bits >= bits && *budget > 0 && function.has_inst(inst) && opens(inst);
    let expanded = function.def_inst(value).filter(is_open).and_then(|inst| {
        *budget -= 1;
        let mut open = |operand| expand(function, operand, bits, opens, budget);
        match *function.data(inst) {
            InstData::Binary { op, lhs, rhs } => match (op, function.as_integer(rhs)) {
                (BinaryOp::Add, _) => Some(open(lhs) + &open(rhs)),
                (BinaryOp::Sub, _) => Some(open(lhs) - &open(rhs)),
                (BinaryOp::Mul, _) => open(lhs).times(&open(rhs)),
                (BinaryOp::Shl, Some(by)) => Some(open(lhs).scaled(1 << (by as u32 % own_bits))),
                _ => None,
            },
            InstData::Unary { op, operand, .. } => match (op, function.type_of(operand)) {
                (UnaryOp::SExt, Type::I32) | (UnaryOp::Trunc, _) => Some(open(operand)),
                (UnaryOp::ZExt, Type::I32) if bits == 32 => Some(open(operand)),
                _ => None,
            },
            InstData::PtrAdd { base, offset } => Some(open(base) + &open(offset)),
            InstData::Elem {
                base,
                index,
                stride,
                ..
            } => Some(open(base) + &open(index).scaled(stride.into())),
            _ => None,
        }
    });
    expanded.unwrap_or_else(|| Polynomial::atom(value).narrowed(bits))
}
