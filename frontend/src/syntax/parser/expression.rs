//! The grammar of expressions, in both dialects: a rule for each level of precedence.

use chumsky::prelude::*;

use super::recovery::{extended, nested};
use super::{Matched, Rule, State, build};
use crate::options::Options;
use crate::syntax::ast::*;
use crate::syntax::literal;
use crate::syntax::token::TokenKind as T;

pub(super) fn name<'t, 'a: 't>() -> impl Rule<'t, 'a, Name> {
    build(just(T::Name), |state, _, range| state.name(range.start))
}

pub(super) fn subscripts<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, ExprId>,
) -> impl Rule<'t, 'a, Vec<ExprId>> {
    expr.delimited_by(just(T::OpenBracket), just(T::CloseBracket))
        .repeated()
        .collect()
}

pub(super) fn parenthesised<'t, 'a: 't, A: 't>(
    inner: impl Rule<'t, 'a, A>,
) -> impl Rule<'t, 'a, A> {
    inner.delimited_by(just(T::OpenParen), just(T::CloseParen))
}

pub(super) fn list<'t, 'a: 't, A: 't>(item: impl Rule<'t, 'a, A>) -> impl Rule<'t, 'a, Vec<A>> {
    item.separated_by(just(T::Comma)).collect()
}

/// The binary operators from the tightest, and whether strict SysY has them. All group to the left.
const PRECEDENCE: [(&[T], bool); 10] = [
    (&[T::Star, T::Slash, T::Percent, T::At], true),
    (&[T::Plus, T::Minus], true),
    (&[T::ShiftLeft, T::ShiftRight], false),
    (&[T::Less, T::LessEqual, T::Greater, T::GreaterEqual], true),
    (&[T::Equal, T::NotEqual], true),
    (&[T::Ampersand], false),
    (&[T::Caret], false),
    (&[T::Pipe], false),
    (&[T::And], true),
    (&[T::Or], true),
];

/// chumsky's Pratt parser would try a broken operand again at each enclosing level, which takes
/// exponential time.
pub(super) fn expression<'t, 'a: 't>(options: Options) -> impl Rule<'t, 'a, ExprId> {
    recursive(|expr| {
        let inner = nested(expr).boxed();
        let tightest = operand(inner.clone()).boxed();
        let levels = PRECEDENCE
            .into_iter()
            .filter(|&(_, is_strict)| is_strict || options.is_extended());
        let binary = levels.fold(tightest, |operand, (operators, _)| {
            chain(operand, operators).boxed()
        });
        match options.is_extended() {
            true => loosest(binary, inner).boxed(),
            false => binary,
        }
    })
}

/// `?:` and the assignments, which group to the right.
fn loosest<'t, 'a: 't>(
    binary: impl Rule<'t, 'a, ExprId>,
    expr: impl Rule<'t, 'a, ExprId>,
) -> impl Rule<'t, 'a, ExprId> {
    enum Tail {
        Choice(ExprId, ExprId),
        Assign(Option<Arithmetic>, ExprId),
    }
    let arms = (expr.clone().delimited_by(just(T::Question), just(T::Colon)))
        .then(expr.clone())
        .map(|(then, otherwise)| Tail::Choice(then, otherwise));
    let operator = build(one_of([T::Assign, T::CompoundAssign]), |state, _, range| {
        let symbol = state.tokens.text(range.start).strip_suffix('=');
        Arithmetic::ALL
            .into_iter()
            .find(|it| Some(it.symbol()) == symbol)
    });
    let assignment = operator
        .then(expr)
        .map(|(op, value)| Tail::Assign(op, value));
    build(
        binary.then(arms.or(assignment).or_not()),
        |state, (first, tail), range| {
            let kind = match tail {
                None => return first,
                Some(Tail::Choice(then, otherwise)) => ExprKind::Choice([first, then, otherwise]),
                Some(Tail::Assign(op, value)) => ExprKind::Assign {
                    op,
                    target: first,
                    value,
                },
            };
            state.expr(kind, range)
        },
    )
}

fn chain<'t, 'a: 't>(
    operand: impl Rule<'t, 'a, ExprId>,
    operators: &'static [T],
) -> impl Rule<'t, 'a, ExprId> {
    let operator = build(one_of(operators), |state, kind, range| {
        (binary_op(kind), state.span(range))
    });
    let rest = operator.then(operand.clone()).repeated();
    operand.foldl_with(
        rest,
        |lhs, ((op, op_span), rhs), matched: &mut Matched<'t, '_, 'a>| {
            let exprs = &mut matched.state().ast.exprs;
            let span = exprs[lhs].span.to(exprs[rhs].span);
            let kind = ExprKind::Binary(Binary {
                op,
                op_span,
                lhs,
                rhs,
            });
            exprs.push(Expr { kind, span })
        },
    )
}

fn operand<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, ExprId> {
    enum Suffix {
        Arguments(Vec<ExprId>),
        Subscripts(Vec<ExprId>),
    }
    let suffix = parenthesised(list(expr.clone()))
        .map(Suffix::Arguments)
        .or(subscripts(expr.clone()).map(Suffix::Subscripts));
    let named = name().then(suffix).map(|(name, suffix)| match suffix {
        Suffix::Arguments(arguments) => ExprKind::Call(name, arguments),
        Suffix::Subscripts(subscripts) => ExprKind::Place(name, subscripts),
    });
    let number = build(just(T::Number), |state, _, range| {
        let span = state.span(range);
        literal::number(state.tokens.text(range.start), span, &mut state.diagnostics)
    });
    let string = build(just(T::String), |state, _, range| {
        literal::string(
            state.tokens.source,
            state.tokens.text(range.start),
            state.span(range),
            &mut state.diagnostics,
        )
        .map_or(ExprKind::Error, ExprKind::String)
    });
    let sign = choice((
        just(T::Plus).to(UnaryOp::Plus),
        just(T::Minus).to(UnaryOp::Minus),
        just(T::Not).to(UnaryOp::Not),
        just(T::Tilde).to(UnaryOp::Complement),
    ));
    let character = build(just(T::Character), |state, _, range| {
        let span = state.span(range);
        literal::character(state.tokens.text(range.start), span, &mut state.diagnostics)
    });
    let step = just(T::Increment)
        .to(Arithmetic::Add)
        .or(just(T::Decrement).to(Arithmetic::Sub));
    let cast = extended(&[T::OpenParen, T::Int, T::CloseParen])
        .to(Scalar::Int)
        .or(extended(&[T::OpenParen, T::Float, T::CloseParen]).to(Scalar::Float));
    recursive(|operand| {
        let operand = nested(operand).boxed();
        let kind = choice((
            named,
            number,
            cast.then(operand.clone())
                .map(|(base, operand)| ExprKind::Cast(base, operand)),
            parenthesised(expr).map(ExprKind::Parenthesised),
            sign.then(operand.clone())
                .map(|(op, operand)| ExprKind::Unary(op, operand)),
            string,
            character,
            step.then(operand).map(|(op, target)| ExprKind::Step {
                op,
                target,
                is_postfix: false,
            }),
        ));
        // A prefix leaves no `++` to follow it, since its operand has taken that.
        build(
            build(kind, State::expr).then(step.or_not()),
            |state, (target, op), range| match op {
                Some(op) => state.expr(
                    ExprKind::Step {
                        op,
                        target,
                        is_postfix: true,
                    },
                    range,
                ),
                None => target,
            },
        )
    })
}

fn binary_op(kind: T) -> BinaryOp {
    match kind {
        T::Plus => BinaryOp::Arithmetic(Arithmetic::Add),
        T::Minus => BinaryOp::Arithmetic(Arithmetic::Sub),
        T::Star => BinaryOp::Arithmetic(Arithmetic::Mul),
        T::Slash => BinaryOp::Arithmetic(Arithmetic::Div),
        T::Percent => BinaryOp::Arithmetic(Arithmetic::Rem),
        T::Ampersand => BinaryOp::Arithmetic(Arithmetic::And),
        T::Pipe => BinaryOp::Arithmetic(Arithmetic::Or),
        T::Caret => BinaryOp::Arithmetic(Arithmetic::Xor),
        T::ShiftLeft => BinaryOp::Arithmetic(Arithmetic::ShiftLeft),
        T::ShiftRight => BinaryOp::Arithmetic(Arithmetic::ShiftRight),
        T::At => BinaryOp::Product,
        T::Equal => BinaryOp::Comparison(Comparison::Equal),
        T::NotEqual => BinaryOp::Comparison(Comparison::NotEqual),
        T::Less => BinaryOp::Comparison(Comparison::Less),
        T::LessEqual => BinaryOp::Comparison(Comparison::LessEqual),
        T::Greater => BinaryOp::Comparison(Comparison::Greater),
        T::GreaterEqual => BinaryOp::Comparison(Comparison::GreaterEqual),
        T::And => BinaryOp::Logical(Logical::And),
        T::Or => BinaryOp::Logical(Logical::Or),
        _ => unreachable!("{kind:?} is at no level of precedence"),
    }
}
