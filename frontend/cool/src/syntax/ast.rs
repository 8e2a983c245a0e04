//! A program as it was written. Expressions lie in an arena, so that a long sum needs no deep stack to drop.

use cranelift_entity::{PrimaryMap, entity_impl};
use sysyc_middle::ir::Span;

#[derive(Default)]
pub(crate) struct Ast<'a> {
    pub(crate) classes: Vec<Class<'a>>,
    pub(crate) exprs: PrimaryMap<ExprId, Expr<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) text: &'a str,
    pub(crate) span: Span,
}

pub(crate) struct Class<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) parent: Option<Name<'a>>,
    pub(crate) features: Vec<Feature<'a>>,
}

pub(crate) enum Feature<'a> {
    Attribute(Binding<'a>),
    Method(Method<'a>),
}

pub(crate) struct Method<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) formals: Vec<Declared<'a>>,
    pub(crate) result: Name<'a>,
    pub(crate) body: ExprId,
}

/// `name : Type`
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) ty: Name<'a>,
}

/// `name : Type <- value`
pub(crate) struct Binding<'a> {
    pub(crate) declared: Declared<'a>,
    pub(crate) value: Option<ExprId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId);

pub(crate) struct Expr<'a> {
    pub(crate) kind: ExprKind<'a>,
    pub(crate) span: Span,
}

pub(crate) enum ExprKind<'a> {
    Int(i32),
    Bool(bool),
    String(Vec<u8>),
    Name(Name<'a>),
    Assign(Name<'a>, ExprId),
    Call(Call<'a>),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    While {
        condition: ExprId,
        body: ExprId,
    },
    Block(Vec<ExprId>),
    Let(Vec<Binding<'a>>, ExprId),
    Case(ExprId, Vec<(Declared<'a>, ExprId)>),
    New(Name<'a>),
    Unary(UnaryOp, ExprId),
    /// With the span of its operator.
    Binary(BinaryOp, Span, [ExprId; 2]),
    /// Text that did not parse, and has been reported.
    Error,
}

/// `receiver@Class.method(arguments)`
pub(crate) struct Call<'a> {
    pub(crate) receiver: Option<ExprId>,
    pub(crate) class: Option<Name<'a>>,
    pub(crate) method: Name<'a>,
    pub(crate) arguments: Vec<ExprId>,
}

#[derive(Clone, Copy)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
    IsVoid,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessEqual,
    Equal,
}
