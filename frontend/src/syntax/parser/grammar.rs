//! The grammar of items and statements, in both dialects. Rules are boxed to keep their types, and so the build, small.
//!
//! A rule that starts with a token of the extended dialect needs no guard: the lexer makes none otherwise.

use chumsky::prelude::*;

use super::expression::{expression, list, name, parenthesised, subscripts};
use super::recovery::{self, extended, nested};
use super::{Rule, State, build};
use crate::options::Options;
use crate::syntax::ast::*;
use crate::syntax::token::TokenKind as T;

pub(super) fn file<'t, 'a: 't>(options: Options) -> impl Rule<'t, 'a, Vec<Item>> {
    let expr = expression(options);
    let declaration = declaration(expr.clone());
    let function = function(expr.clone(), block(expr, declaration.clone()), options);
    choice((function, declaration.map(Item::Declaration)))
        .recover_with(via_parser(recovery::skip_item().map(Item::Error)))
        .repeated()
        .collect()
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

fn function<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, ExprId>,
    body: impl Rule<'t, 'a, Vec<StmtId>>,
    options: Options,
) -> impl Rule<'t, 'a, Item> {
    let array = just(T::OpenBracket)
        .then(just(T::CloseBracket))
        .ignore_then(subscripts(expr));
    let param_name = match options.is_extended() {
        true => name().or_not().boxed(),
        false => name().map(Some).boxed(),
    };
    let param = build(
        group((base(), param_name, array.or_not())),
        |state, ((is_tensor, base), name, inner_dimensions), range| Param {
            is_tensor,
            base,
            name,
            span: name.map_or_else(|| state.span(range), |it| it.span),
            inner_dimensions,
        },
    );
    let params = extended(&[T::OpenParen, T::Void, T::CloseParen])
        .map(|()| Vec::new())
        .or(parenthesised(list(param)))
        .map(Ok)
        .recover_with(via_parser(recovery::skip_parentheses().map(Err)));
    // Only `main` is exported in any case, so `static` says nothing here.
    let result = just(T::Static)
        .or_not()
        .ignore_then(base().map(Some).or(just(T::Void).to(None)));
    let body = body.map(Some).or(extended(&[T::Semicolon]).map(|()| None));
    build(
        group((result, name(), params, body)),
        |state, (result, name, params, body), range| {
            let item = if body.is_some() {
                Item::Function
            } else {
                Item::Prototype
            };
            item(Function {
                result: result.map(|(_, base)| base),
                returns_tensor: matches!(result, Some((true, _))),
                name,
                params,
                body: body.unwrap_or_default(),
                end: state.tokens.span(range.end - 1),
            })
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
    group((
        just(T::Static).or_not(),
        just(T::Const).or_not(),
        base(),
        definitions,
        semicolon(),
    ))
    .map(
        |(storage, keyword, (is_tensor, base), definitions, ())| Declaration {
            is_static: storage.is_some(),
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
        let statement = |body| statement(expr.clone(), declaration.clone(), block.clone(), body);
        let body = recursive(|body| node(statement(body)));
        let item = declaration
            .clone()
            .map(StmtKind::Declaration)
            .or(statement(body));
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
    declaration: impl Rule<'t, 'a, Declaration>,
    block: impl Rule<'t, 'a, Vec<StmtId>>,
    body: impl Rule<'t, 'a, StmtId>,
) -> impl Rule<'t, 'a, StmtKind> {
    let broken_condition = build(recovery::skip_parentheses(), |state, _, range| {
        state.expr(ExprKind::Error, range)
    });
    let condition = parenthesised(expr.clone())
        .recover_with(via_parser(broken_condition))
        .boxed();
    let guarded = condition.clone().then(body.clone()).boxed();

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

    let do_ = just(T::Do)
        .ignore_then(body.clone())
        .then_ignore(just(T::While))
        .then(condition.clone())
        .then_ignore(semicolon())
        .map(|(body, condition)| StmtKind::DoWhile { body, condition });
    let switch = just(T::Switch)
        .ignore_then(condition)
        .then(block.clone())
        .map(|(value, body)| StmtKind::Switch { value, body });
    let label = (just(T::Case).ignore_then(expr.clone()).map(Some))
        .or(just(T::Default).to(None))
        .then_ignore(just(T::Colon))
        .map(StmtKind::Label);
    let for_ = for_statement(expr.clone(), declaration, body.clone());

    // In strict SysY `for` is refused, but stays a loop so that its body is checked too.
    let refused_for = build(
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

    let simple = choice((
        just(T::Break).map(|_| StmtKind::Break),
        just(T::Continue).map(|_| StmtKind::Continue),
        just(T::Return)
            .ignore_then(expr.clone().or_not())
            .map(StmtKind::Return),
        action(expr),
    ));
    choice((
        block.map(StmtKind::Block),
        if_,
        while_,
        just(T::Semicolon).map(|_| StmtKind::Empty),
        refused_for,
        simple.then_ignore(semicolon()),
        for_,
        do_.boxed(),
        switch.boxed(),
        label.boxed(),
    ))
    .boxed()
}

/// An assignment, or an expression that is evaluated for its effects.
fn action<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, StmtKind> {
    let value = just(T::Assign).ignore_then(expr.clone());
    build(expr.then(value.or_not()), |state, (first, value), _| {
        match (value, &state.ast.exprs[first].kind) {
            (Some(value), _) => StmtKind::Assign {
                target: first,
                value,
            },
            // Only as a statement may it assign to a tensor.
            (
                None,
                &ExprKind::Assign {
                    op: None,
                    target,
                    value,
                },
            ) => StmtKind::Assign { target, value },
            (None, _) => StmtKind::Expr(first),
        }
    })
    .boxed()
}

fn for_statement<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, ExprId>,
    declaration: impl Rule<'t, 'a, Declaration>,
    body: impl Rule<'t, 'a, StmtId>,
) -> impl Rule<'t, 'a, StmtKind> {
    let actions = list(build(action(expr.clone()), State::stmt)).boxed();
    let start = build(declaration.map(StmtKind::Declaration), State::stmt)
        .map(|it| vec![it])
        .or(actions.clone().then_ignore(just(T::Semicolon)));
    let condition = expr.or_not().then_ignore(just(T::Semicolon));
    let broken = build(recovery::skip_for_clauses(), |state, declared, range| {
        (
            vec![state.stmt(StmtKind::Error(declared), range)],
            None,
            Vec::new(),
        )
    });
    let clauses =
        parenthesised(group((start, condition, actions))).recover_with(via_parser(broken));
    just(T::For)
        .ignore_then(clauses.boxed())
        .then(body)
        .map(|((start, condition, step), body)| StmtKind::For {
            start,
            condition,
            step,
            body,
        })
        .boxed()
}
