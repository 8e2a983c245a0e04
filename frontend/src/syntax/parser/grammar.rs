//! SysY's grammar. Rules are boxed to keep their types, and so the build, small.

use chumsky::prelude::*;

use super::recovery::{self, nested};
use super::{Extra, Input, Rule, State};
use crate::syntax::ast::*;
use crate::syntax::literal;
use crate::syntax::token::TokenKind as T;

/// What `map_with` knows of the tokens that a rule matched.
type Matched<'t, 'm, 'a> = chumsky::input::MapExtra<'t, 'm, Input<'t>, Extra<'t, 'a>>;

/// Maps a rule's output with access to the tree and to the range of tokens that it matched.
fn build<'t, 'a: 't, A: 't, B: 't>(
    rule: impl Rule<'t, 'a, A>,
    make: impl Fn(&mut State<'t, 'a>, A, SimpleSpan) -> B + Clone + 't,
) -> impl Rule<'t, 'a, B> {
    rule.map_with(move |output, matched: &mut Matched<'t, '_, 'a>| {
        let range = matched.span();
        make(matched.state(), output, range)
    })
}

pub(super) fn file<'t, 'a: 't>() -> impl Rule<'t, 'a, Vec<Item>> {
    let expr = expression();
    let declaration = declaration(expr.clone());
    let function = function(expr.clone(), block(expr, declaration.clone()));
    choice((
        function.map(Item::Function),
        declaration.map(Item::Declaration),
    ))
    .recover_with(via_parser(recovery::skip_item().map(Item::Error)))
    .repeated()
    .collect()
}

fn name<'t, 'a: 't>() -> impl Rule<'t, 'a, Name> {
    build(just(T::Name), |state, _, range| state.name(range.start))
}

/// Whether `tensor` is written, and the type of the numbers.
fn base<'t, 'a: 't>() -> impl Rule<'t, 'a, (bool, Scalar)> {
    let scalar = just(T::Int)
        .to(Scalar::Int)
        .or(just(T::Float).to(Scalar::Float));
    just(T::Tensor).or_not().map(|it| it.is_some()).then(scalar)
}

fn semicolon<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    just(T::Semicolon)
        .ignored()
        .recover_with(via_parser(recovery::forgotten_semicolon()))
}

fn subscripts<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, Vec<ExprId>> {
    expr.delimited_by(just(T::OpenBracket), just(T::CloseBracket))
        .repeated()
        .collect()
}

fn parenthesised<'t, 'a: 't, A: 't>(inner: impl Rule<'t, 'a, A>) -> impl Rule<'t, 'a, A> {
    inner.delimited_by(just(T::OpenParen), just(T::CloseParen))
}

fn list<'t, 'a: 't, A: 't>(item: impl Rule<'t, 'a, A>) -> impl Rule<'t, 'a, Vec<A>> {
    item.separated_by(just(T::Comma)).collect()
}

fn function<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, ExprId>,
    body: impl Rule<'t, 'a, Vec<StmtId>>,
) -> impl Rule<'t, 'a, Function> {
    let array = just(T::OpenBracket)
        .then(just(T::CloseBracket))
        .ignore_then(subscripts(expr));
    let param = group((base(), name(), array.or_not())).map(
        |((is_tensor, base), name, inner_dimensions)| Param {
            is_tensor,
            base,
            name,
            inner_dimensions,
        },
    );
    let params = parenthesised(list(param))
        .map(Ok)
        .recover_with(via_parser(recovery::skip_parentheses().map(Err)));
    let result = base().map(Some).or(just(T::Void).to(None));
    build(
        group((result, name(), params, body)),
        |state, (result, name, params, body), range| Function {
            result: result.map(|(_, base)| base),
            returns_tensor: matches!(result, Some((true, _))),
            name,
            params,
            body,
            end: state.tokens.span(range.end - 1),
        },
    )
    .boxed()
}

fn declaration<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, Declaration> {
    let init = recursive(|init| {
        let braces = list(nested(init)).delimited_by(just(T::OpenBrace), just(T::CloseBrace));
        let braces = build(braces, |state, items, range| {
            Init::List(items, state.span(range))
        });
        build(braces.or(expr.clone().map(Init::Expr)), |state, init, _| {
            state.ast.inits.push(init)
        })
    });
    let definition = group((
        name(),
        subscripts(expr),
        just(T::Assign).ignore_then(init).or_not(),
    ))
    .map(|(name, dimensions, init)| Definition {
        name,
        dimensions,
        init,
    });
    let definitions = definition
        .separated_by(just(T::Comma))
        .at_least(1)
        .collect();
    group((just(T::Const).or_not(), base(), definitions, semicolon()))
        .map(
            |(keyword, (is_tensor, base), definitions, ())| Declaration {
                is_tensor,
                is_const: keyword.is_some(),
                base,
                definitions,
            },
        )
        .boxed()
}

/// A block: the statements and declarations between braces.
fn block<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, ExprId>,
    declaration: impl Rule<'t, 'a, Declaration>,
) -> impl Rule<'t, 'a, Vec<StmtId>> {
    recursive(|block| {
        let body = recursive(|body| node(statement(expr.clone(), block.clone(), body)));
        let item = declaration
            .map(StmtKind::Declaration)
            .or(statement(expr, block, body));
        let close = just(T::CloseBrace)
            .ignored()
            .recover_with(via_parser(recovery::forgotten_brace()));
        recovery::still_in_function()
            .ignore_then(node(item))
            .repeated()
            .collect()
            .delimited_by(just(T::OpenBrace), close)
    })
}

/// Adds a statement to the tree, or an error node if it does not parse.
fn node<'t, 'a: 't>(statement: impl Rule<'t, 'a, StmtKind>) -> impl Rule<'t, 'a, StmtId> {
    let skip = recovery::skip_statement().map(StmtKind::Error);
    build(
        nested(statement).recover_with(via_parser(skip)),
        State::stmt,
    )
    .boxed()
}

fn statement<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, ExprId>,
    block: impl Rule<'t, 'a, Vec<StmtId>>,
    body: impl Rule<'t, 'a, StmtId>,
) -> impl Rule<'t, 'a, StmtKind> {
    let broken_condition = build(recovery::skip_parentheses(), |state, _, range| {
        state.expr(ExprKind::Error, range)
    });
    let guarded = parenthesised(expr.clone())
        .recover_with(via_parser(broken_condition))
        .then(body.clone())
        .boxed();

    let if_ = just(T::If)
        .ignore_then(guarded.clone())
        .separated_by(just(T::Else))
        .at_least(1)
        .collect()
        .then(just(T::Else).ignore_then(body.clone()).or_not())
        .map(|(arms, otherwise)| StmtKind::If { arms, otherwise });
    let while_ = just(T::While)
        .ignore_then(guarded)
        .map(|(condition, body)| StmtKind::While { condition, body });

    // C's `for` is refused, but stays a loop so that its body is checked too.
    let for_ = build(
        recovery::for_header().then(body),
        |state, (declared, body), range| {
            let condition = state.expr(ExprKind::Error, range);
            let parts = [
                StmtKind::Error(declared),
                StmtKind::While { condition, body },
            ];
            StmtKind::Block(parts.map(|kind| state.stmt(kind, range)).into())
        },
    );

    let value = just(T::Assign).ignore_then(expr.clone());
    let simple = choice((
        just(T::Break).map(|_| StmtKind::Break),
        just(T::Continue).map(|_| StmtKind::Continue),
        just(T::Return)
            .ignore_then(expr.clone().or_not())
            .map(StmtKind::Return),
        expr.then(value.or_not())
            .map(|(target, value)| match value {
                Some(value) => StmtKind::Assign { target, value },
                None => StmtKind::Expr(target),
            }),
    ));
    choice((
        block.map(StmtKind::Block),
        if_,
        while_,
        just(T::Semicolon).map(|_| StmtKind::Empty),
        for_,
        simple.then_ignore(semicolon()),
    ))
    .boxed()
}

/// The binary operators, from the tightest. All group to the left.
const PRECEDENCE: [&[T]; 6] = [
    &[T::Star, T::Slash, T::Percent, T::At],
    &[T::Plus, T::Minus],
    &[T::Less, T::LessEqual, T::Greater, T::GreaterEqual],
    &[T::Equal, T::NotEqual],
    &[T::And],
    &[T::Or],
];

/// There is a rule for each level of precedence. chumsky's Pratt parser would try a broken operand
/// again at each enclosing level, which takes exponential time.
fn expression<'t, 'a: 't>() -> impl Rule<'t, 'a, ExprId> {
    recursive(|expr| {
        let tightest = operand(nested(expr)).boxed();
        PRECEDENCE.into_iter().fold(tightest, |operand, operators| {
            chain(operand, operators).boxed()
        })
    })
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
            state.span(range),
            &mut state.diagnostics,
        )
        .map_or(ExprKind::Error, ExprKind::String)
    });
    let sign = choice((
        just(T::Plus).to(UnaryOp::Plus),
        just(T::Minus).to(UnaryOp::Minus),
        just(T::Not).to(UnaryOp::Not),
    ));
    recursive(|operand| {
        let kind = choice((
            named,
            number,
            parenthesised(expr).map(ExprKind::Parenthesised),
            sign.then(nested(operand))
                .map(|(op, operand)| ExprKind::Unary(op, operand)),
            string,
        ));
        build(kind, State::expr)
    })
}

fn binary_op(kind: T) -> BinaryOp {
    match kind {
        T::Plus => BinaryOp::Arithmetic(Arithmetic::Add),
        T::Minus => BinaryOp::Arithmetic(Arithmetic::Sub),
        T::Star => BinaryOp::Arithmetic(Arithmetic::Mul),
        T::Slash => BinaryOp::Arithmetic(Arithmetic::Div),
        T::Percent => BinaryOp::Arithmetic(Arithmetic::Rem),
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
