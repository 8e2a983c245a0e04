//! Builtins that make, classify and compare floats. They work on the bits, so none needs the C library.

use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::Quad;

use crate::check::{Checked, Checker};
use crate::typed::*;
use crate::types::{Float, Integer, Type};

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Infinity(Float),
    Nan(Float),
    Absolute(Float),
    CopySign(Float),
    Classify(Question),
    Compare(Comparison),
}

#[derive(Clone, Copy)]
pub(super) enum Question {
    IsNan,
    IsFinite,
    IsNormal,
    /// The answer is -1 for the negative infinity.
    IsInfinite,
    SignBit,
    /// Which of five arguments stands for the class of the sixth.
    Class,
}

#[derive(Clone, Copy)]
pub(super) enum Comparison {
    Plain(Relation),
    LessOrGreater,
    Unordered,
}

pub(super) fn lookup(name: &str) -> Option<(Operation, usize)> {
    use Operation::*;
    let sized = |stem, format| match stem {
        "inf" | "huge_val" => Some((Infinity(format), 0)),
        "nan" => Some((Nan(format), 1)),
        "fabs" => Some((Absolute(format), 1)),
        "copysign" => Some((CopySign(format), 2)),
        "isnan" => Some((Classify(Question::IsNan), 1)),
        "isinf" => Some((Classify(Question::IsInfinite), 1)),
        "finite" => Some((Classify(Question::IsFinite), 1)),
        "signbit" => Some((Classify(Question::SignBit), 1)),
        _ => None,
    };
    let comparison = match name {
        "isfinite" => return Some((Classify(Question::IsFinite), 1)),
        "isnormal" => return Some((Classify(Question::IsNormal), 1)),
        "isinf_sign" => return Some((Classify(Question::IsInfinite), 1)),
        "fpclassify" => return Some((Classify(Question::Class), 6)),
        "isless" => Comparison::Plain(Relation::Less),
        "islessequal" => Comparison::Plain(Relation::LessEqual),
        "isgreater" => Comparison::Plain(Relation::Greater),
        "isgreaterequal" => Comparison::Plain(Relation::GreaterEqual),
        "islessgreater" => Comparison::LessOrGreater,
        "isunordered" => Comparison::Unordered,
        _ => {
            let suffixes = [
                ("", Float::Double),
                ("f", Float::Single),
                ("l", Float::Quad),
            ];
            return suffixes
                .into_iter()
                .find_map(|(suffix, format)| sized(name.strip_suffix(suffix)?, format));
        }
    };
    Some((Compare(comparison), 2))
}

fn sign_mask(format: Float) -> i128 {
    1 << (8 * format.bytes() - 1)
}

impl Checker<'_, '_> {
    pub(super) fn floating_builtin(
        &mut self,
        operation: Operation,
        values: &[ExprId],
    ) -> Checked<ExprId> {
        match operation {
            Operation::Infinity(format) => {
                Ok(self.node(ExprKind::Float(Quad::INFINITY), Type::float(format)))
            }
            Operation::Nan(format)
                if self
                    .constant_string(values[0])
                    .is_some_and(|it| it.is_empty()) =>
            {
                Ok(self.node(ExprKind::Float(Quad::NAN), Type::float(format)))
            }
            Operation::Nan(_) => self.fail("a NaN with a payload is not supported"),
            Operation::Absolute(format) | Operation::CopySign(format) => {
                let bits = self.bits_of(values[0], format)?;
                let mut bits = self.binary_with(BinaryOp::And, bits, !sign_mask(format));
                if let Some(&model) = values.get(1) {
                    let model = self.bits_of(model, format)?;
                    let sign = self.binary_with(BinaryOp::And, model, sign_mask(format));
                    bits = self.binary(BinaryOp::Or, bits, sign);
                }
                Ok(self.node(ExprKind::Reinterpret(bits), Type::float(format)))
            }
            Operation::Classify(question) => self.classify(question, values),
            Operation::Compare(comparison) => {
                self.quiet_comparison(comparison, values[0], values[1])
            }
        }
    }

    fn bits_of(&mut self, value: ExprId, format: Float) -> Checked<ExprId> {
        let value = self.assigned(value, Type::float(format))?;
        Ok(self.node(
            ExprKind::Reinterpret(value),
            Type::integer(Integer::sized(format.bytes(), false)),
        ))
    }

    fn format_of(&mut self, ty: Option<Type>) -> Checked<Float> {
        match ty.and_then(|it| self.types.float(it)) {
            Some(format) => Ok(format),
            None => self.fail(format!("`{}` needs a floating argument", self.token_text())),
        }
    }

    /// Without its sign, a float's bits rise from zero through the subnormal and normal numbers to infinity and the NaNs.
    fn classify(&mut self, question: Question, values: &[ExprId]) -> Checked<ExprId> {
        let value = values[values.len() - 1];
        let format = self.format_of(Some(self.type_of(value)))?;
        let bits = self.bits_of(value, format)?;
        let bits = self.bind(bits);
        let magnitude = self.binary_with(BinaryOp::And, bits, !sign_mask(format));
        let infinity = float_bits(Quad::INFINITY, format) as i128;
        let least_normal = 1 << infinity.trailing_zeros();
        let mut is =
            |relation, bound: i128| self.binary_with(BinaryOp::Compare(relation), magnitude, bound);
        let (nan, infinite) = (
            is(Relation::Greater, infinity),
            is(Relation::Equal, infinity),
        );
        let (finite, large) = (
            is(Relation::Less, infinity),
            is(Relation::GreaterEqual, least_normal),
        );
        let nonzero = is(Relation::NotEqual, 0);
        let negative = self.binary(BinaryOp::Compare(Relation::NotEqual), bits, magnitude);
        Ok(match question {
            Question::IsNan => nan,
            Question::IsFinite => finite,
            Question::IsNormal => self.binary(BinaryOp::And, finite, large),
            Question::SignBit => negative,
            Question::IsInfinite => {
                let negated = self.node(ExprKind::Negate(infinite), Type::INT);
                self.select(negative, negated, infinite)
            }
            Question::Class => {
                let mut answer = self.assigned(values[4], Type::INT)?;
                for (condition, &class) in [nan, infinite, large, nonzero]
                    .into_iter()
                    .zip(values)
                    .rev()
                {
                    let class = self.assigned(class, Type::INT)?;
                    answer = self.select(condition, class, answer);
                }
                answer
            }
        })
    }

    fn quiet_comparison(
        &mut self,
        comparison: Comparison,
        left: ExprId,
        right: ExprId,
    ) -> Checked<ExprId> {
        let format = self.format_of(self.types.common(self.type_of(left), self.type_of(right)))?;
        let [left, right] = [left, right].map(|it| {
            let converted = self.convert(it, Type::float(format));
            self.bind(converted)
        });
        let mut compare =
            |relation, one, other| self.binary(BinaryOp::Compare(relation), one, other);
        let (one, other) = match comparison {
            Comparison::Plain(relation) => return Ok(compare(relation, left, right)),
            Comparison::LessOrGreater => (
                compare(Relation::Less, left, right),
                compare(Relation::Greater, left, right),
            ),
            Comparison::Unordered => (
                compare(Relation::NotEqual, left, left),
                compare(Relation::NotEqual, right, right),
            ),
        };
        Ok(self.binary(BinaryOp::Or, one, other))
    }
}
