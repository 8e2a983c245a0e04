//! Integer expressions in a normal form: sums of products of values, modulo 2³².
//!
//! Wrapping addition and multiplication form a ring, so expanding and regrouping them is exact and
//! needs no assumption about overflow. Two expressions with the same polynomial are equal. An `i64`
//! stands for its low half.

use crate::analysis::{Loop, Loops};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, InstData, Type, UnaryOp, Value};
use smallvec::SmallVec;
use std::ops::{Add, Sub};

/// The most factors in a product: enough for the sum of a square.
const MAX_DEGREE: usize = 4;
/// The most instructions looked through for one expression, which keeps long chains linear.
const MAX_EXPANDED: u32 = 48;
/// The most terms that a product may multiply out to.
const MAX_PRODUCT_TERMS: usize = 24;

/// A product of values, in increasing order.
type Monomial = SmallVec<[Value; MAX_DEGREE]>;

/// A constant plus multiples of products of *atoms*, the values that were not looked through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial {
    /// In increasing order of monomial; no coefficient is zero.
    terms: SmallVec<[(Monomial, i32); 2]>,
    constant: i32,
}

impl From<i32> for Polynomial {
    fn from(constant: i32) -> Polynomial {
        Polynomial {
            terms: SmallVec::new(),
            constant,
        }
    }
}

impl Polynomial {
    pub(crate) fn atom(value: Value) -> Polynomial {
        let mut polynomial = Polynomial::default();
        polynomial.add_term(&[value], 1);
        polynomial
    }

    /// The polynomial of an `i32` or `i64`.
    pub(crate) fn of(function: &Function, value: Value) -> Polynomial {
        let mut budget = MAX_EXPANDED;
        expand(function, value, &|_| true, &mut budget)
    }

    /// The polynomial of `value` for a pass that edits the loop `id`. Results of other loops stay
    /// atoms: their operands would have to be kept alive past those loops, which may be edited too.
    pub(crate) fn in_loop(
        function: &Function,
        loops: &Loops<Block>,
        id: Loop,
        value: Value,
    ) -> Polynomial {
        let opens = |inst| {
            let home = loops.innermost(function.block_of(inst));
            home.is_none_or(|home| loops.encloses(home, id))
        };
        let mut budget = MAX_EXPANDED;
        expand(function, value, &opens, &mut budget)
    }

    pub(crate) fn constant_term(&self) -> i32 {
        self.constant
    }

    pub(crate) fn as_constant(&self) -> Option<i32> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(crate) fn without_constant(&self) -> Polynomial {
        Polynomial {
            terms: self.terms.clone(),
            constant: 0,
        }
    }

    /// `self - other`, if that is a constant.
    pub(crate) fn distance_from(&self, other: &Polynomial) -> Option<i32> {
        (self.terms == other.terms).then(|| self.constant.wrapping_sub(other.constant))
    }

    /// Each product with its coefficient, the constant left out.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&[Value], i32)> {
        (self.terms.iter()).map(|(factors, coefficient)| (&factors[..], *coefficient))
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = Value> {
        self.terms().flat_map(|(factors, _)| factors).copied()
    }

    /// The coefficient of `atom` by itself.
    pub(crate) fn coefficient(&self, atom: Value) -> i32 {
        self.terms()
            .find(|(factors, _)| *factors == [atom])
            .map_or(0, |(_, by)| by)
    }

    /// The constant, and the terms whose factors `keeps` accepts.
    pub(crate) fn part(&self, keeps: impl Fn(&[Value]) -> bool) -> Polynomial {
        Polynomial {
            terms: self
                .terms
                .iter()
                .filter(|(it, _)| keeps(it))
                .cloned()
                .collect(),
            constant: self.constant,
        }
    }

    /// The `q` and `r` of `self = q * atom + r`, where `r` does not hold `atom`.
    pub(crate) fn divided_by(&self, atom: Value) -> (Polynomial, Polynomial) {
        let mut quotient = Polynomial::default();
        for (factors, by) in self.terms() {
            if let Some(at) = factors.iter().position(|&it| it == atom) {
                quotient.add_term(&[&factors[..at], &factors[at + 1..]].concat(), by);
            }
        }
        (quotient, self.part(|factors| !factors.contains(&atom)))
    }

    /// Adds `factor * other`.
    pub(crate) fn add_scaled(&mut self, other: &Polynomial, factor: i32) {
        self.add_term(&[], other.constant.wrapping_mul(factor));
        for (factors, coefficient) in other.terms() {
            self.add_term(factors, coefficient.wrapping_mul(factor));
        }
    }

    pub(crate) fn scaled(&self, factor: i32) -> Polynomial {
        let mut scaled = Polynomial::default();
        scaled.add_scaled(self, factor);
        scaled
    }

    /// The product, unless it is too large to be of use.
    pub(crate) fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        if self.terms.len() * other.terms.len() > MAX_PRODUCT_TERMS {
            return None;
        }
        let mut product = other.scaled(self.constant);
        for (left, a) in self.terms() {
            product.add_term(left, a.wrapping_mul(other.constant));
            for (right, b) in other.terms() {
                let mut factors: Monomial = left.iter().chain(right).copied().collect();
                if factors.len() > MAX_DEGREE {
                    return None;
                }
                factors.sort_unstable();
                product.add_term(&factors, a.wrapping_mul(b));
            }
        }
        Some(product)
    }

    /// The polynomial with each atom replaced by what `replace` makes of it.
    pub(crate) fn substitute(
        &self,
        mut replace: impl FnMut(Value) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        let mut sum = Polynomial::from(self.constant);
        for (factors, coefficient) in self.terms() {
            let mut product = replace(factors[0])?;
            for &factor in &factors[1..] {
                product = product.times(&replace(factor)?)?;
            }
            sum.add_scaled(&product, coefficient);
        }
        Some(sum)
    }

    /// Emits the polynomial as an `i32`. A factor common to all terms is multiplied in once.
    pub(crate) fn emit(&self, builder: &mut Builder<'_>) -> Value {
        let common = (self.terms()).fold(0, |it, (_, by)| gcd(it, by.unsigned_abs()));
        let mut terms: Vec<(&[Value], i64)> = (self.terms())
            .map(|(factors, by)| (factors, i64::from(by) / i64::from(common)))
            .collect();
        terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
        let mut sum = None;
        for (factors, coefficient) in terms {
            let term = emit_product(builder, factors, coefficient.abs());
            let op = if coefficient < 0 {
                BinaryOp::Sub
            } else {
                BinaryOp::Add
            };
            sum = Some(match sum {
                None if coefficient > 0 => term,
                _ => {
                    let before = sum.unwrap_or_else(|| builder.constant(0));
                    builder.binary(op, before, term)
                }
            });
        }
        let Some(mut sum) = sum else {
            return builder.constant(self.constant);
        };
        if common != 1 {
            sum = builder.binary_with(BinaryOp::Mul, sum, common.into());
        }
        if self.constant != 0 {
            sum = builder.binary_with(BinaryOp::Add, sum, self.constant.into());
        }
        sum
    }

    fn add_term(&mut self, factors: &[Value], coefficient: i32) {
        if factors.is_empty() || coefficient == 0 {
            self.constant = self.constant.wrapping_add(coefficient);
            return;
        }
        match self.terms.binary_search_by(|(it, _)| it[..].cmp(factors)) {
            Err(at) => self
                .terms
                .insert(at, (Monomial::from_slice(factors), coefficient)),
            Ok(at) => {
                self.terms[at].1 = self.terms[at].1.wrapping_add(coefficient);
                if self.terms[at].1 == 0 {
                    self.terms.remove(at);
                }
            }
        }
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

pub(crate) fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn emit_product(builder: &mut Builder<'_>, factors: &[Value], coefficient: i64) -> Value {
    let narrow = |builder: &mut Builder<'_>, atom| match builder.function().type_of(atom) {
        Type::I64 => builder.unary(UnaryOp::Trunc, Type::I32, atom),
        _ => atom,
    };
    let mut product = narrow(builder, factors[0]);
    for &factor in &factors[1..] {
        let factor = narrow(builder, factor);
        product = builder.binary(BinaryOp::Mul, product, factor);
    }
    match coefficient {
        1 => product,
        _ => builder.binary_with(BinaryOp::Mul, product, coefficient),
    }
}

fn expand(
    function: &Function,
    value: Value,
    opens: &dyn Fn(Inst) -> bool,
    budget: &mut u32,
) -> Polynomial {
    if let Some(constant) = function.as_constant(value) {
        return constant.as_i32().into();
    }
    let inst = function.def_inst(value);
    let Some(inst) = inst.filter(|&inst| *budget > 0 && function.has_inst(inst) && opens(inst))
    else {
        return Polynomial::atom(value);
    };
    *budget -= 1;
    let mut open = |operand| expand(function, operand, opens, budget);
    let expanded = match *function.data(inst) {
        InstData::Binary { op, lhs, rhs } => match (op, function.as_integer(rhs)) {
            (BinaryOp::Add, _) => Some(open(lhs) + &open(rhs)),
            (BinaryOp::Sub, _) => Some(open(lhs) - &open(rhs)),
            (BinaryOp::Mul, _) => open(lhs).times(&open(rhs)),
            (BinaryOp::Shl, Some(amount @ 0..32)) => Some(open(lhs).scaled(1 << amount)),
            _ => None,
        },
        InstData::Unary {
            op: UnaryOp::SExt | UnaryOp::ZExt | UnaryOp::Trunc,
            operand,
            ..
        } if function.type_of(operand) != Type::I1 => Some(open(operand)),
        _ => None,
    };
    expanded.unwrap_or_else(|| Polynomial::atom(value))
}
