//! Signed arithmetic as that of the integers, in SMT-LIB, since no solver gets through a divider of 64 bits.
//!
//! A value is a polynomial that equals it modulo the width. Where the number itself is needed, that is the
//! polynomial if it is in range, the least number if it is just past that, and otherwise unknown.
//! So what is proved here holds, though not all that
//! holds can be proved.

use crate::ir::{BinaryOp, Function, InstData, Predicate, Value, ValueDef};
use std::collections::BTreeMap;

pub(super) struct Integers<'a> {
    function: &'a Function,
    /// The least number that is too large for the type.
    limit: i128,
    /// The declarations and facts so far.
    text: String,
    /// The number that each polynomial stands for.
    numbers: BTreeMap<String, String>,
    /// For each dividend and divisor, the quotient and the remainder.
    divisions: BTreeMap<[String; 2], [String; 2]>,
}

impl<'a> Integers<'a> {
    /// A query that has no solution only if `old` and `new` are equal wherever `condition` holds. `hint` may
    /// be a quotient in another form.
    pub(super) fn query(
        function: &'a Function,
        [condition, old, new]: [Value; 3],
        hint: Option<Value>,
    ) -> String {
        let compared = match function.def_data(old) {
            Some(&InstData::Compare { lhs, .. }) => Some(lhs),
            _ => None,
        };
        let mut this = Integers {
            function,
            limit: 1 << (function.type_of(compared.unwrap_or(old)).bits() - 1),
            text: String::new(),
            numbers: BTreeMap::new(),
            divisions: BTreeMap::new(),
        };
        let condition = this.truth(condition);
        let [old, new] = [old, new].map(|it| match compared {
            Some(_) => this.truth(it),
            None => this.polynomial(it),
        });
        if let Some(hint) = hint.map(|it| this.polynomial(it)) {
            // Two multiples of a number are equal or at least that far apart. This holds of any hint.
            for ([_, divisor], [quotient, _]) in &this.divisions {
                let distance = format!("(abs (* (- {hint} {quotient}) {divisor}))");
                this.text +=
                    &format!("(assert (or (= {hint} {quotient}) (>= {distance} (abs {divisor}))))");
            }
        }
        let multiply_out = "(using-params simplify :som true)";
        format!(
            "{} (assert {condition}) (assert (distinct {old} {new})) (check-sat-using (then {multiply_out} solve-eqs {multiply_out} smt))",
            this.text
        )
    }

    fn truth(&mut self, value: Value) -> String {
        match self.function.def_data(value) {
            None => self.function.as_constant(value).unwrap().to_string(),
            Some(&InstData::Binary { op, lhs, rhs }) => {
                format!("({op} {} {})", self.truth(lhs), self.truth(rhs))
            }
            Some(&InstData::Compare {
                predicate,
                lhs,
                rhs,
            }) => {
                let relation = match predicate {
                    Predicate::Eq => "=",
                    Predicate::Ne => "distinct",
                    Predicate::Slt => "<",
                    Predicate::Sle => "<=",
                    Predicate::Sgt => ">",
                    Predicate::Sge => ">=",
                    _ => panic!("`{predicate}` has no meaning here"),
                };
                format!("({relation} {} {})", self.number(lhs), self.number(rhs))
            }
            Some(other) => panic!("{other:?} has no meaning here"),
        }
    }

    fn polynomial(&mut self, value: Value) -> String {
        assert_eq!(1 << (self.function.type_of(value).bits() - 1), self.limit);
        let Some(data) = self.function.def_data(value) else {
            return self.number(value);
        };
        let &InstData::Binary { op, lhs, rhs } = data else {
            panic!("{data:?} has no meaning here");
        };
        let sign = match op {
            BinaryOp::Add => '+',
            BinaryOp::Sub => '-',
            BinaryOp::Mul => '*',
            BinaryOp::SDiv => return self.divide(lhs, rhs)[0].clone(),
            BinaryOp::SRem => return self.divide(lhs, rhs)[1].clone(),
            _ => panic!("`{op}` has no meaning here"),
        };
        format!("({sign} {} {})", self.polynomial(lhs), self.polynomial(rhs))
    }

    fn number(&mut self, value: Value) -> String {
        let polynomial = match self.function.def(value) {
            ValueDef::Constant(constant) => {
                return match constant.signed() {
                    it @ 0.. => it.to_string(),
                    it => format!("(- {})", it.unsigned_abs()),
                };
            }
            ValueDef::Inst(_) => Some(self.polynomial(value)),
            _ => None,
        };
        let key = polynomial.clone().unwrap_or(format!("{value:?}"));
        if let Some(known) = self.numbers.get(&key) {
            return known.clone();
        }
        let (name, limit) = (format!("n{}", self.numbers.len()), self.limit);
        let is_in_range = |term: &str| format!("(and (<= (- {limit}) {term}) (< {term} {limit}))");
        self.text += &format!("(declare-const {name} Int) (assert {})", is_in_range(&name));
        if let Some(term) = polynomial {
            self.text += &format!("(assert (=> {} (= {name} {term})))", is_in_range(&term));
            self.text += &format!("(assert (=> (= {term} {limit}) (= {name} (- {limit}))))");
        }
        self.numbers.insert(key, name.clone());
        name
    }

    fn divide(&mut self, lhs: Value, rhs: Value) -> &[String; 2] {
        let operands = [self.number(lhs), self.number(rhs)];
        let [q, r] = ["q", "r"].map(|it| format!("{it}{}", self.divisions.len()));
        self.divisions.entry(operands).or_insert_with_key(|[a, b]| {
            self.text += &format!(
                "(declare-const {q} Int) (declare-const {r} Int) (assert (= {a} (+ (* {q} {b}) {r})))
                 (assert (ite (= {b} 0) (= {q} (- 1)) (and (< (abs {r}) (abs {b})) (ite (< {a} 0) (<= {r} 0) (>= {r} 0)))))"
            );
            [q, r]
        })
    }
}
