//! The exact meaning of the operators, in SMT-LIB. Every value is a vector of bits.

use crate::ir::{
    BinaryOp, Constant, Function, InstData, Predicate, Type, UnaryOp, Value, ValueDef,
};

/// Writes the values of one function as terms.
pub(super) struct BitVectors<'a>(pub(super) &'a Function);

pub(super) fn literal(constant: Constant) -> String {
    format!("(_ bv{} {})", constant.unsigned(), constant.ty().bits())
}

fn number(ty: Type, bits: i64) -> String {
    literal(Constant::new(ty, bits))
}

impl BitVectors<'_> {
    /// A query that has no solution exactly if `old` and `new` are equal wherever `condition` holds.
    pub(super) fn query(&self, condition: Value, old: Value, new: Value) -> String {
        let function = self.0;
        let params = function
            .params()
            .iter()
            .filter(|&&it| !function.uses(it).is_empty() || [old, new].contains(&it));
        let mut text: String = params
            .map(|&it| {
                format!(
                    "(declare-const {} (_ BitVec {}))",
                    self.bits(it),
                    function.type_of(it).bits()
                )
            })
            .collect();
        // Arithmetic gives one NaN only, as SMT-LIB's floats have.
        let sides = match [old, new].map(|it| self.arithmetic(it)) {
            [Some(old), Some(new)] => format!("{old} {new}"),
            _ => format!("{} {}", self.bits(old), self.bits(new)),
        };
        text += &format!(
            "(assert (= {} #b1)) (assert (not (= {sides})))",
            self.bits(condition)
        );
        // Multiplied out, equal polynomials are the same term, so no multiplier need be built.
        text + match has_floats(function) {
            true => "(check-sat-using qffp)",
            false => "(check-sat-using (then (using-params simplify :som true) qfbv))",
        }
    }

    pub(super) fn bits(&self, value: Value) -> String {
        let function = self.0;
        let data = match function.def(value) {
            ValueDef::Constant(constant) => return literal(constant),
            ValueDef::Inst(inst) => function.data(inst),
            _ => return format!("v{}", value.as_u32()),
        };
        let ty = function.type_of(value);
        if let Some(float) = self.arithmetic(value) {
            let nan = if ty == Type::F32 {
                0x7fc0_0000
            } else {
                0x7ff8 << 48
            };
            return format!(
                "(ite (fp.isNaN {float}) {} (fp.to_ieee_bv {float}))",
                number(ty, nan)
            );
        }
        match *data {
            InstData::Binary { op, lhs, rhs } => binary(op, ty, &self.bits(lhs), &self.bits(rhs)),
            InstData::PtrAdd { base, offset } => {
                format!("(bvadd {} {})", self.bits(base), self.bits(offset))
            }
            InstData::Unary { op, operand, .. } => {
                unary(op, function.type_of(operand), ty, &self.bits(operand))
            }
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => {
                let [lhs, rhs] = [lhs, rhs].map(|it| {
                    if predicate.is_float() {
                        self.float(it)
                    } else {
                        self.bits(it)
                    }
                });
                let outcomes = if predicate == Predicate::FNe {
                    "#b0 #b1"
                } else {
                    "#b1 #b0"
                };
                format!("(ite ({} {lhs} {rhs}) {outcomes})", relation(predicate))
            }
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => {
                let [condition, yes, no] = [condition, if_true, if_false].map(|it| self.bits(it));
                format!("(ite (= {condition} #b1) {yes} {no})")
            }
            _ => panic!("{data:?} has no meaning here"),
        }
    }

    /// `value` as a float, if it is the result of arithmetic on floats.
    fn arithmetic(&self, value: Value) -> Option<String> {
        let &InstData::Binary { op, lhs, rhs } = self.0.def_data(value)? else {
            return None;
        };
        let name = op
            .is_float()
            .then(|| op.to_string().replacen('f', "fp.", 1))?;
        Some(format!(
            "({name} RNE {} {})",
            self.float(lhs),
            self.float(rhs)
        ))
    }

    fn float(&self, value: Value) -> String {
        if let Some(&InstData::Unary {
            op: UnaryOp::FNeg,
            operand,
            ..
        }) = self.0.def_data(value)
        {
            return format!("(fp.neg {})", self.float(operand));
        }
        let shape = if self.0.type_of(value) == Type::F32 {
            "8 24"
        } else {
            "11 53"
        };
        (self.arithmetic(value))
            .unwrap_or_else(|| format!("((_ to_fp {shape}) {})", self.bits(value)))
    }
}

fn has_floats(function: &Function) -> bool {
    let mut operands = function
        .all_insts()
        .flat_map(|it| function.data(it).operands());
    operands.any(|it| function.type_of(it).is_float())
}

fn binary(op: BinaryOp, ty: Type, a: &str, b: &str) -> String {
    assert!(op.accepts(ty), "`{op}` does not take {ty}");
    let [zero, ones, top] = [0, -1, i64::from(ty.bits()) - 1].map(|it| number(ty, it));
    let negated_if =
        |condition: &str, term: &str| format!("(ite {condition} (bvneg {term}) {term})");
    let [a_is_negative, b_is_negative] = [a, b].map(|it| format!("(bvslt {it} {zero})"));
    // The solver knows an unsigned division by a power of two for a shift, but not a signed one.
    let sizes = format!(
        "{} {}",
        negated_if(&a_is_negative, a),
        negated_if(&b_is_negative, b)
    );
    match op {
        BinaryOp::SDiv => {
            let quotient = negated_if(
                &format!("(xor {a_is_negative} {b_is_negative})"),
                &format!("(bvudiv {sizes})"),
            );
            format!("(ite (= {b} {zero}) {ones} {quotient})")
        }
        BinaryOp::SRem => negated_if(&a_is_negative, &format!("(bvurem {sizes})")),
        BinaryOp::MulHigh => format!(
            "((_ extract 127 64) (bvmul ((_ sign_extend 64) {a}) ((_ sign_extend 64) {b})))"
        ),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => {
            format!("(bv{op} {a} (bvand {b} {top}))")
        }
        _ => format!("(bv{op} {a} {b})"),
    }
}

fn unary(op: UnaryOp, from: Type, to: Type, a: &str) -> String {
    assert!(
        op.accepts(from, to),
        "`{op}` does not turn {from} into {to}"
    );
    match op {
        UnaryOp::FNeg => format!("(bvxor {a} {})", number(to, 1 << (to.bits() - 1))),
        UnaryOp::ZExt => format!("((_ zero_extend {}) {a})", to.bits() - from.bits()),
        UnaryOp::SExt => format!("((_ sign_extend {}) {a})", to.bits() - from.bits()),
        UnaryOp::Trunc => format!("((_ extract {} 0) {a})", to.bits() - 1),
        UnaryOp::FloatBits | UnaryOp::PtrToInt | UnaryOp::IntToPtr => a.into(),
        _ => panic!("`{op}` has no meaning here"),
    }
}

fn relation(predicate: Predicate) -> String {
    match predicate {
        Predicate::Eq => "=".into(),
        Predicate::Ne => "distinct".into(),
        Predicate::FEq | Predicate::FNe => "fp.eq".into(),
        Predicate::FLt => "fp.lt".into(),
        Predicate::FLe => "fp.leq".into(),
        Predicate::FGt => "fp.gt".into(),
        Predicate::FGe => "fp.geq".into(),
        _ => format!("bv{predicate}"),
    }
}
