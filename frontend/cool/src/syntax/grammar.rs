//! Cool's grammar. It is left-factored, so that no text is parsed twice, and boxed to keep its types small.

use chumsky::input::{InputRef, MapExtra};
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use chumsky::primitive::map_ctx;
use cranelift_entity::PrimaryMap;
use sysyc_frontend::limits::MAX_NESTING;
use sysyc_frontend::parsing::Unexpected;
use sysyc_middle::ir::Span;

use super::ast::*;
use super::token::{Kind as K, Tokens};

/// The parser reads bare kinds, so chumsky's spans are ranges of tokens.
type Input<'t> = &'t [K];
/// The context is the depth of nesting.
type Extra<'t, 'a> = extra::Full<Unexpected, SimpleState<State<'t, 'a>>, usize>;

/// A parser of one part of the grammar.
pub(super) trait Rule<'t, 'a: 't, T>:
    Parser<'t, Input<'t>, T, Extra<'t, 'a>> + Clone + 't
{
}
impl<'t, 'a: 't, T, P: Parser<'t, Input<'t>, T, Extra<'t, 'a>> + Clone + 't> Rule<'t, 'a, T> for P {}

/// The tree under construction.
pub(super) struct State<'t, 'a> {
    tokens: &'t Tokens<'a>,
    pub(super) exprs: PrimaryMap<ExprId, Expr<'a>>,
    /// Whether no class and no feature has been skipped.
    pub(super) is_whole: bool,
    /// The token at which nesting passed the limit. From then on nothing recovers.
    pub(super) too_deep: Option<usize>,
}

impl<'t, 'a> State<'t, 'a> {
    pub(super) fn new(tokens: &'t Tokens<'a>, exprs: PrimaryMap<ExprId, Expr<'a>>) -> Self {
        State {
            tokens,
            exprs,
            is_whole: true,
            too_deep: None,
        }
    }

    fn span(&self, range: SimpleSpan) -> Span {
        self.tokens.span(range.start).to(self
            .tokens
            .span(range.end.saturating_sub(1).max(range.start)))
    }

    fn expr(&mut self, kind: ExprKind<'a>, range: SimpleSpan) -> ExprId {
        let span = self.span(range);
        self.exprs.push(Expr { kind, span })
    }
}

pub(super) fn file<'t, 'a: 't>() -> impl Rule<'t, 'a, Vec<Class<'a>>> {
    let expr = expression();
    let method = group((
        list(declared()),
        just(K::Colon).ignore_then(name(K::Type)),
        expr.clone()
            .delimited_by(just(K::OpenBrace), just(K::CloseBrace)),
    ));
    let attribute = just(K::Colon)
        .ignore_then(name(K::Type))
        .then(initialiser(expr));
    let feature = name(K::Name)
        .then(method.map(Ok).or(attribute.map(Err)))
        .map(|(name, rest)| match rest {
            Ok((formals, result, body)) => Feature::Method(Method {
                name,
                formals,
                result,
                body,
            }),
            Err((ty, value)) => Feature::Attribute(Binding {
                declared: Declared { name, ty },
                value,
            }),
        });
    let class = group((
        just(K::Class).ignore_then(name(K::Type)),
        just(K::Inherits).ignore_then(name(K::Type)).or_not(),
        definitions(feature, end_of_item).delimited_by(just(K::OpenBrace), just(K::CloseBrace)),
    ));
    definitions(
        class.map(|(name, parent, features)| Class {
            name,
            parent,
            features,
        }),
        end_of_class,
    )
}

/// Features or classes, less those that do not parse.
fn definitions<'t, 'a: 't, A: 't>(
    item: impl Rule<'t, 'a, A>,
    end: Skip,
) -> impl Rule<'t, 'a, Vec<A>> {
    let lost = build(skip(end), |state, (), _| {
        state.is_whole = false;
        None
    });
    let item = item
        .then_ignore(semicolon())
        .map(Some)
        .recover_with(via_parser(lost));
    item.repeated()
        .collect()
        .map(|items: Vec<Option<A>>| items.into_iter().flatten().collect())
        .boxed()
}

/// Maps a rule's output with access to the tree and to the range of tokens that it matched.
fn build<'t, 'a: 't, A: 't, B: 't>(
    rule: impl Rule<'t, 'a, A>,
    make: impl Fn(&mut State<'t, 'a>, A, SimpleSpan) -> B + Clone + 't,
) -> impl Rule<'t, 'a, B> {
    rule.map_with(
        move |output, matched: &mut MapExtra<'t, '_, Input<'t>, Extra<'t, 'a>>| {
            let range = matched.span();
            make(matched.state(), output, range)
        },
    )
}

fn name<'t, 'a: 't>(kind: K) -> impl Rule<'t, 'a, Name<'a>> {
    build(just(kind), |state, _, range| Name {
        text: state.tokens.text(range.start),
        span: state.span(range),
    })
}

fn declared<'t, 'a: 't>() -> impl Rule<'t, 'a, Declared<'a>> {
    name(K::Name)
        .then_ignore(just(K::Colon))
        .then(name(K::Type))
        .map(|(name, ty)| Declared { name, ty })
}

fn initialiser<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, Option<ExprId>> {
    just(K::Assign).ignore_then(expr).or_not()
}

fn list<'t, 'a: 't, A: 't>(item: impl Rule<'t, 'a, A>) -> impl Rule<'t, 'a, Vec<A>> {
    item.separated_by(just(K::Comma))
        .collect()
        .delimited_by(just(K::OpenParen), just(K::CloseParen))
}

/// `not`, `let` and an assignment are operands that take all that follows them, which gives them the lowest precedence.
fn expression<'t, 'a: 't>() -> impl Rule<'t, 'a, ExprId> {
    recursive(|expr| {
        let dispatch = dispatch(nested(expr));
        let operand = recursive(|operand| {
            let sign = just(K::Tilde)
                .to(UnaryOp::Negate)
                .or(just(K::Isvoid).to(UnaryOp::IsVoid));
            let signed = sign
                .then(nested(operand))
                .map(|(op, it)| ExprKind::Unary(op, it));
            build(signed, State::expr).or(dispatch)
        });
        let product = chain(operand, &[K::Star, K::Slash], usize::MAX);
        let sum = chain(product, &[K::Plus, K::Minus], usize::MAX);
        // Comparisons do not associate. A second one must not be left for an enclosing `let` to take.
        const COMPARISONS: &[K] = &[K::Less, K::LessEqual, K::Equal];
        let no_more = advance(|state, at| {
            state
                .tokens
                .kind(at)
                .is_none_or(|it| !COMPARISONS.contains(&it))
                .then_some(at)
        });
        chain(sum, COMPARISONS, 1).then_ignore(no_more)
    })
}

fn chain<'t, 'a: 't>(
    operand: impl Rule<'t, 'a, ExprId>,
    operators: &'static [K],
    most: usize,
) -> impl Rule<'t, 'a, ExprId> {
    let operator = build(one_of(operators), |state, kind, range| {
        (binary_op(kind), state.span(range))
    });
    let rest = operator
        .then(operand.clone())
        .repeated()
        .at_most(most)
        .collect::<Vec<_>>();
    build(operand.then(rest), |state, (first, rest), _| {
        rest.into_iter()
            .fold(first, |left, ((op, op_span), right)| {
                let span = state.exprs[left].span.to(state.exprs[right].span);
                state.exprs.push(Expr {
                    kind: ExprKind::Binary(op, op_span, [left, right]),
                    span,
                })
            })
    })
    .boxed()
}

fn dispatch<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, ExprId> {
    let class = just(K::At).ignore_then(name(K::Type)).or_not();
    let call = group((
        class,
        just(K::Dot).ignore_then(name(K::Name)),
        list(expr.clone()),
    ));
    let calls = build(call, |state, call, range| (call, state.span(range)))
        .repeated()
        .collect::<Vec<_>>();
    let parenthesised = expr
        .clone()
        .delimited_by(just(K::OpenParen), just(K::CloseParen));
    let primary = build(primary(expr), State::expr).or(parenthesised);
    build(primary.then(calls), |state, (first, calls), _| {
        calls
            .into_iter()
            .fold(first, |receiver, ((class, method, arguments), span)| {
                let span = state.exprs[receiver].span.to(span);
                let kind = ExprKind::Call(Call {
                    receiver: Some(receiver),
                    class,
                    method,
                    arguments,
                });
                state.exprs.push(Expr { kind, span })
            })
    })
    .boxed()
}

fn primary<'t, 'a: 't>(expr: impl Rule<'t, 'a, ExprId>) -> impl Rule<'t, 'a, ExprKind<'a>> {
    let after = |keyword: K| just(keyword).ignore_then(expr.clone()).boxed();
    let suffix = list(expr.clone()).map(Ok).or(after(K::Assign).map(Err));
    let named = name(K::Name)
        .then(suffix.or_not())
        .map(|(name, suffix)| match suffix {
            Some(Ok(arguments)) => ExprKind::Call(Call {
                receiver: None,
                class: None,
                method: name,
                arguments,
            }),
            Some(Err(value)) => ExprKind::Assign(name, value),
            None => ExprKind::Name(name),
        });
    let literal = build(
        one_of([K::Integer, K::String, K::True, K::False]),
        |state, kind, range| match kind {
            K::Integer => ExprKind::Int(
                state
                    .tokens
                    .text(range.start)
                    .parse()
                    .map_or(0, u32::cast_signed),
            ),
            K::String => ExprKind::String(state.tokens.strings[&range.start].clone()),
            _ => ExprKind::Bool(kind == K::True),
        },
    );
    let if_ = group((after(K::If), after(K::Then), after(K::Else), just(K::Fi))).map(
        |(condition, then, otherwise, _)| ExprKind::If {
            condition,
            then,
            otherwise,
        },
    );
    let while_ = group((after(K::While), after(K::Loop), just(K::Pool)))
        .map(|(condition, body, _)| ExprKind::While { condition, body });
    let skipped = build(skip(end_of_item), |state, (), range| {
        state.expr(ExprKind::Error, range)
    });
    let item = expr
        .clone()
        .then_ignore(semicolon())
        .recover_with(via_parser(skipped));
    let block = item
        .repeated()
        .at_least(1)
        .collect()
        .delimited_by(just(K::OpenBrace), just(K::CloseBrace));
    let binding = declared()
        .then(initialiser(expr.clone()))
        .map(|(declared, value)| Binding { declared, value });
    let let_ = just(K::Let)
        .ignore_then(binding.separated_by(just(K::Comma)).at_least(1).collect())
        .then(after(K::In))
        .map(|(bindings, body)| ExprKind::Let(bindings, body));
    let branches = declared()
        .then(after(K::Arrow))
        .then_ignore(semicolon())
        .repeated()
        .at_least(1)
        .collect();
    let case = after(K::Case)
        .then(branches.delimited_by(just(K::Of), just(K::Esac)))
        .map(|(value, branches)| ExprKind::Case(value, branches));
    choice((
        named.boxed(),
        literal.boxed(),
        if_.boxed(),
        while_.boxed(),
        block.map(ExprKind::Block).boxed(),
        let_.boxed(),
        case.boxed(),
        just(K::New)
            .ignore_then(name(K::Type))
            .map(ExprKind::New)
            .boxed(),
        after(K::Not)
            .map(|it| ExprKind::Unary(UnaryOp::Not, it))
            .boxed(),
    ))
}

fn binary_op(kind: K) -> BinaryOp {
    match kind {
        K::Plus => BinaryOp::Add,
        K::Minus => BinaryOp::Subtract,
        K::Star => BinaryOp::Multiply,
        K::Slash => BinaryOp::Divide,
        K::Less => BinaryOp::Less,
        K::LessEqual => BinaryOp::LessEqual,
        K::Equal => BinaryOp::Equal,
        _ => unreachable!("{kind:?} is at no level of precedence"),
    }
}

/// A rule that moves to the token which `decide` gives, or fails if it gives none.
fn advance<'t, 'a: 't>(
    decide: impl Fn(&State<'t, 'a>, usize) -> Option<usize> + Clone + 't,
) -> impl Rule<'t, 'a, ()> {
    custom(
        move |input: &mut InputRef<'t, '_, Input<'t>, Extra<'t, 'a>>| {
            let (at, state) = (*input.cursor().inner(), input.state());
            let end = state
                .too_deep
                .is_none()
                .then(|| decide(state, at))
                .flatten();
            (at..end.ok_or(Unexpected::at(at))?).for_each(|_| input.skip());
            Ok(())
        },
    )
}

/// Parses `inner` one level deeper, unless that passes the limit.
fn nested<'t, 'a: 't, A: 't>(inner: impl Rule<'t, 'a, A>) -> impl Rule<'t, 'a, A> {
    let within_limit = custom(|input: &mut InputRef<'t, '_, Input<'t>, Extra<'t, 'a>>| {
        let at = *input.cursor().inner();
        if *input.ctx() >= MAX_NESTING {
            input.state().too_deep.get_or_insert(at);
        }
        input
            .state()
            .too_deep
            .map_or(Ok(()), |_| Err(Unexpected::at(at)))
    });
    within_limit
        .ignore_then(map_ctx::<_, A, Input<'t>, Extra<'t, 'a>, Extra<'t, 'a>, _>(
            |depth| depth + 1,
            inner,
        ))
        .boxed()
}

/// A `;`. One that is missing is supplied where the next item or the end of its list must follow.
fn semicolon<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    let forgotten = advance(|state, at| {
        let line = |at| state.tokens.source.line_index(state.tokens.span(at).start);
        let fits = match state.tokens.kind(at) {
            None | Some(K::CloseBrace | K::Esac | K::Class) => true,
            Some(K::Name | K::If | K::While | K::Let | K::Case) => line(at) != line(at - 1),
            Some(_) => false,
        };
        fits.then_some(at)
    });
    just(K::Semicolon)
        .ignored()
        .recover_with(via_parser(forgotten))
}

/// Gives the token after a broken item that starts at the given one.
type Skip = fn(&[K], usize) -> usize;

fn skip<'t, 'a: 't>(end: Skip) -> impl Rule<'t, 'a, ()> {
    advance(move |state, at| Some(end(&state.tokens.kinds, at)).filter(|&it| it > at))
}

fn end_of_item(kinds: &[K], start: usize) -> usize {
    // The branches of a `case` end in `;` too. One without its `esac` ends with the braces around it.
    let (mut braces, mut cases) = (0_usize, 0_usize);
    for (at, kind) in kinds.iter().enumerate().skip(start) {
        match kind {
            K::Class => return at,
            K::CloseBrace if braces == 0 => return at,
            K::CloseBrace => braces -= 1,
            K::OpenBrace => braces += 1,
            K::Case if braces == 0 => cases += 1,
            K::Esac if braces == 0 => cases = cases.saturating_sub(1),
            K::Semicolon if braces == 0 && cases == 0 => return at + 1,
            _ => {}
        }
    }
    kinds.len()
}

fn end_of_class(kinds: &[K], start: usize) -> usize {
    (start + 1..kinds.len())
        .find(|&at| kinds[at] == K::Class)
        .unwrap_or(kinds.len())
}
