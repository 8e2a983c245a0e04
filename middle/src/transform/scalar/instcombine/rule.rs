//! The rules of `rules.txt` as data. That file explains the notation.

use crate::ir::{
    BinaryOp, Constant, Function, InstData, Predicate, Type, UnaryOp, Value, ValueDef,
};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The names that a rule can bind: three for any value, then three for constants.
pub(super) const VARIABLES: [&str; 6] = ["x", "y", "z", "C", "D", "E"];
const FIRST_CONSTANT: usize = 3;

pub(super) struct Rule {
    pub(super) text: &'static str,
    pub(super) pattern: Term,
    pub(super) replacement: Term,
    pub(super) condition: Option<Term>,
    /// The shapes that the pattern asks of the operands.
    needs: Vec<Shape>,
}

/// What an operand is at first sight. Comparing shapes rules out most rules without matching them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Constant,
    Result(Operator),
    Other,
}

impl Shape {
    pub(super) fn of(function: &Function, value: Value) -> Shape {
        match function.def(value) {
            ValueDef::Constant(_) => Shape::Constant,
            ValueDef::Inst(inst) => {
                Operator::of(function.data(inst)).map_or(Shape::Other, Shape::Result)
            }
            _ => Shape::Other,
        }
    }
}

impl Rule {
    /// Whether the rule could match an instruction whose operands have these shapes.
    pub(super) fn may_match(&self, shapes: &[Shape]) -> bool {
        self.needs.iter().all(|needed| shapes.contains(needed))
    }
}

pub(super) enum Term {
    Variable {
        slot: usize,
        constant: bool,
    },
    Literal(Literal),
    Apply {
        operator: Operator,
        only_user: bool,
        operands: Vec<Term>,
    },
    Query(Query, Box<Term>),
}

#[derive(Clone, Copy)]
pub(super) enum Literal {
    Bool(bool),
    Number(i64),
    Ones,
    Min,
    Max,
    Top,
}

impl Literal {
    /// The literal at type `ty`, if it can have that type.
    pub(super) fn at(self, ty: Type) -> Option<Constant> {
        let is_number = matches!(ty, Type::I32 | Type::I64);
        let sign_bit = 1i64 << (ty.bits() - 1);
        let bits = match self {
            Literal::Bool(value) if ty == Type::I1 => value.into(),
            Literal::Number(0) if ty == Type::I1 => 0,
            Literal::Ones if ty.is_integer() => -1,
            Literal::Number(number) if is_number => number,
            Literal::Min if is_number => sign_bit,
            Literal::Max if is_number => !sign_bit,
            Literal::Top if is_number => i64::from(ty.bits()) - 1,
            _ => return None,
        };
        Some(Constant::new(ty, bits))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Binary(BinaryOp),
    Unary(UnaryOp),
    Compare(Predicate),
    Select,
    PtrAdd,
}

impl Operator {
    pub(super) fn of(data: &InstData) -> Option<Operator> {
        Some(match *data {
            InstData::Binary { op, .. } => Operator::Binary(op),
            InstData::Unary { op, .. } => Operator::Unary(op),
            InstData::Compare { predicate, .. } => Operator::Compare(predicate),
            InstData::Select { .. } => Operator::Select,
            InstData::PtrAdd { .. } => Operator::PtrAdd,
            _ => return None,
        })
    }

    pub(super) fn is_commutative(self) -> bool {
        match self {
            Operator::Binary(op) => op.is_commutative(),
            Operator::Compare(predicate) => predicate.swapped() == predicate,
            _ => false,
        }
    }

    /// The instruction that applies the operator and gives type `to`.
    pub(super) fn apply(self, operands: &[Value], to: Type) -> InstData {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        match self {
            Operator::Binary(op) => InstData::Binary {
                op,
                lhs: first,
                rhs: last,
            },
            Operator::Unary(op) => InstData::Unary {
                op,
                to,
                operand: first,
            },
            Operator::Compare(predicate) => InstData::Compare {
                predicate,
                lhs: first,
                rhs: last,
            },
            Operator::Select => InstData::Select {
                condition: first,
                if_true: operands[1],
                if_false: last,
            },
            Operator::PtrAdd => InstData::PtrAdd {
                base: first,
                offset: last,
            },
        }
    }

    fn named(name: &str) -> Option<Operator> {
        match name {
            "select" => Some(Operator::Select),
            "ptradd" => Some(Operator::PtrAdd),
            _ => (BinaryOp::from_keyword(name).map(Operator::Binary))
                .or_else(|| UnaryOp::from_keyword(name).map(Operator::Unary))
                .or_else(|| Predicate::from_keyword(name).map(Operator::Compare)),
        }
    }
}

/// A function that is evaluated while rewriting, and is no instruction.
#[derive(Clone, Copy)]
pub(super) enum Query {
    IsBool,
    IsWord,
    IsOffset,
    IsPowerOfTwo,
    HasExactReciprocal,
    Log2,
    Reciprocal,
}

impl Query {
    fn named(name: &str) -> Option<Query> {
        Some(match name {
            "is_bool" => Query::IsBool,
            "is_word" => Query::IsWord,
            "is_offset" => Query::IsOffset,
            "is_power_of_two" => Query::IsPowerOfTwo,
            "has_exact_reciprocal" => Query::HasExactReciprocal,
            "log2" => Query::Log2,
            "reciprocal" => Query::Reciprocal,
            _ => return None,
        })
    }
}

/// The rules, by the operator at the root of their pattern.
pub(super) static RULES: LazyLock<FxHashMap<Operator, Vec<Rule>>> = LazyLock::new(|| {
    let mut rules: FxHashMap<Operator, Vec<Rule>> = FxHashMap::default();
    let lines = include_str!("rules.txt").lines();
    for text in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let rule = parse_rule(text);
        match rule {
            Some(
                rule @ Rule {
                    pattern: Term::Apply { operator, .. },
                    ..
                },
            ) => {
                rules.entry(operator).or_default().push(rule);
            }
            _ => panic!("the built-in rule `{text}` is malformed"),
        }
    }
    rules
});

fn parse_rule(text: &'static str) -> Option<Rule> {
    let (pattern, rest) = parse_term(text)?;
    let (replacement, rest) = parse_term(rest.strip_prefix(" =>")?)?;
    let (condition, rest) = match rest.strip_prefix(" if") {
        Some(rest) => parse_term(rest).map(|(term, rest)| (Some(term), rest))?,
        None => (None, rest),
    };
    let Term::Apply { operands, .. } = &pattern else {
        return None;
    };
    let needs = operands.iter().filter_map(|operand| match *operand {
        Term::Apply { operator, .. } => Some(Shape::Result(operator)),
        Term::Variable {
            constant: false, ..
        } => None,
        _ => Some(Shape::Constant),
    });
    rest.is_empty().then_some(Rule {
        text,
        needs: needs.collect(),
        pattern,
        replacement,
        condition,
    })
}

/// Reads one term, and returns it with the text after it.
fn parse_term(text: &str) -> Option<(Term, &str)> {
    let text = text.trim_start();
    let inner = text.strip_prefix('(');
    let from_word = inner.unwrap_or(text);
    let (word, mut rest) =
        from_word.split_at(from_word.find([' ', ')']).unwrap_or(from_word.len()));
    if inner.is_none() {
        return Some((parse_leaf(word)?, rest));
    }
    let mut operands = Vec::new();
    while !rest.starts_with(')') {
        let (operand, after) = parse_term(rest)?;
        operands.push(operand);
        rest = after;
    }
    let term = match Query::named(word) {
        Some(query) => Term::Query(query, Box::new(operands.pop()?)),
        None => Term::Apply {
            operator: Operator::named(word.trim_end_matches('!'))?,
            only_user: word.ends_with('!'),
            operands,
        },
    };
    Some((term, &rest[1..]))
}

fn parse_leaf(word: &str) -> Option<Term> {
    if let Some(slot) = VARIABLES.iter().position(|&name| name == word) {
        return Some(Term::Variable {
            slot,
            constant: slot >= FIRST_CONSTANT,
        });
    }
    Some(Term::Literal(match word {
        "true" | "false" => Literal::Bool(word == "true"),
        "ones" => Literal::Ones,
        "min" => Literal::Min,
        "max" => Literal::Max,
        "top" => Literal::Top,
        _ => Literal::Number(word.parse().ok()?),
    }))
}
