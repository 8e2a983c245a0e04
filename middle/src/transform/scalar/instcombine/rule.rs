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
    /// What the pattern asks of the operands.
    needs: Traits,
}

/// What the operands of an instruction are at first sight, as a set of bits. Comparing these rules
/// out most rules without matching them.
#[derive(Clone, Copy)]
pub(super) struct Traits(u64);

impl Traits {
    const CONSTANT: u64 = 1;
    const ZERO: u64 = 1 << 1;
    const ONE: u64 = 1 << 2;
    /// Two operands in a row are the same.
    const REPEATED: u64 = 1 << 3;
    /// Shifted by the index of an operator: an operand is its result.
    const RESULT: u64 = 1 << 4;

    pub(super) fn of_operands(function: &Function, data: &InstData) -> Traits {
        let (mut traits, mut previous) = (0, None);
        for value in data.operands() {
            traits |= match function.def(value) {
                ValueDef::Constant(constant) => match constant.unsigned() {
                    0 => Traits::CONSTANT | Traits::ZERO,
                    1 => Traits::CONSTANT | Traits::ONE,
                    _ => Traits::CONSTANT,
                },
                ValueDef::Inst(inst) => {
                    Operator::of(function.data(inst)).map_or(0, |it| Traits::RESULT << it.index())
                }
                _ => 0,
            };
            if previous.replace(value) == Some(value) {
                traits |= Traits::REPEATED;
            }
        }
        Traits(traits)
    }

    fn of_patterns(operands: &[Term]) -> Traits {
        let (mut traits, mut previous) = (0, None);
        for operand in operands {
            let before = previous.take();
            traits |= match *operand {
                Term::Apply { operator, .. } => Traits::RESULT << operator.index(),
                Term::Literal(Literal::Number(0) | Literal::Bool(false)) => Traits::ZERO,
                Term::Literal(Literal::Number(1) | Literal::Bool(true)) => Traits::ONE,
                Term::Variable {
                    slot,
                    constant: false,
                } => {
                    previous = Some(slot);
                    if before == previous {
                        Traits::REPEATED
                    } else {
                        0
                    }
                }
                _ => Traits::CONSTANT,
            };
        }
        Traits(traits)
    }
}

impl Rule {
    /// Whether the rule could match an instruction whose operands have these traits.
    pub(super) fn may_match(&self, traits: Traits) -> bool {
        self.needs.0 & !traits.0 == 0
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
            Literal::Ones if is_number || ty == Type::I1 => -1,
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

    /// A number below 60 that no other operator has.
    fn index(self) -> usize {
        const UNARY: usize = 2 + BinaryOp::ALL.len();
        const COMPARE: usize = UNARY + UnaryOp::ALL.len();
        const { assert!(COMPARE + Predicate::ALL.len() <= 60) };
        match self {
            Operator::Select => 0,
            Operator::PtrAdd => 1,
            Operator::Binary(op) => 2 + op as usize,
            Operator::Unary(op) => UNARY + op as usize,
            Operator::Compare(predicate) => COMPARE + predicate as usize,
        }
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
    IsAddress,
    IsBool,
    IsOffset,
    IsPowerOfTwo,
    HasExactReciprocal,
    Log2,
    Reciprocal,
}

impl Query {
    fn named(name: &str) -> Option<Query> {
        Some(match name {
            "is_address" => Query::IsAddress,
            "is_bool" => Query::IsBool,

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

pub(super) fn parse_rule(text: &'static str) -> Option<Rule> {
    let (pattern, rest) = parse_term(text)?;
    let (replacement, rest) = parse_term(rest.strip_prefix(" =>")?)?;
    let (condition, rest) = match rest.strip_prefix(" if") {
        Some(rest) => parse_term(rest).map(|(term, rest)| (Some(term), rest))?,
        None => (None, rest),
    };
    let Term::Apply { operands, .. } = &pattern else {
        return None;
    };
    rest.is_empty().then_some(Rule {
        text,
        needs: Traits::of_patterns(operands),
        pattern,
        replacement,
        condition,
    })
}

/// Reads one term, and returns it with the text after it.
pub(super) fn parse_term(text: &str) -> Option<(Term, &str)> {
    let text = text.trim_ascii_start();
    let inner = text.strip_prefix('(');
    let from_word = inner.unwrap_or(text);
    let end = from_word.bytes().position(|it| matches!(it, b' ' | b')'));
    let (word, mut rest) = from_word.split_at(end.unwrap_or(from_word.len()));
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
