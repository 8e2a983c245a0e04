//! A program that has been checked: each name is resolved, and each expression has its class.
//!
//! Classes are numbered in preorder of the tree of inheritance, so the descendants of one are a range. `SELF_TYPE` has
//! become the class in which it stands.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use sysyc_middle::ir::Span;

pub(crate) use crate::syntax::ast::{BinaryOp, UnaryOp};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId(u32);
entity_impl!(ClassId);

impl ClassId {
    pub(crate) const OBJECT: ClassId = ClassId(0);
    pub(crate) const INT: ClassId = ClassId(1);
    pub(crate) const BOOL: ClassId = ClassId(2);
    pub(crate) const STRING: ClassId = ClassId(3);
    pub(crate) const IO: ClassId = ClassId(4);

    /// Whether its objects are compared by their contents, and are never void.
    pub(crate) fn is_value(self) -> bool {
        matches!(self, ClassId::INT | ClassId::BOOL | ClassId::STRING)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MethodId(u32);
entity_impl!(MethodId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct AttributeId(u32);
entity_impl!(AttributeId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LocalId(u32);
entity_impl!(LocalId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId);

#[derive(Default)]
pub(crate) struct Program<'a> {
    pub(crate) classes: PrimaryMap<ClassId, Class<'a>>,
    /// Each comes after the one that it overrides.
    pub(crate) methods: PrimaryMap<MethodId, Method<'a>>,
    pub(crate) attributes: PrimaryMap<AttributeId, Attribute<'a>>,
    pub(crate) locals: PrimaryMap<LocalId, Local<'a>>,
    pub(crate) exprs: PrimaryMap<ExprId, Expr>,
    /// `(new Main).main()`
    pub(crate) start: Option<ExprId>,
}

pub(crate) struct Class<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    pub(crate) parent: Option<ClassId>,
    /// The number after that of its last descendant.
    pub(crate) end: u32,
    /// Those that it adds to its parent's.
    pub(crate) attributes: Vec<AttributeId>,
    /// Whether some `new` names it. No other class has objects.
    pub(crate) is_made: bool,
}

pub(crate) struct Attribute<'a> {
    pub(crate) name: &'a str,
    pub(crate) class: ClassId,
    pub(crate) value: Option<ExprId>,
}

pub(crate) struct Local<'a> {
    pub(crate) name: &'a str,
    pub(crate) class: ClassId,
}

pub(crate) struct Method<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    pub(crate) owner: ClassId,
    pub(crate) formals: Vec<LocalId>,
    /// `None` stands for `SELF_TYPE`.
    pub(crate) result: Option<ClassId>,
    /// The method that first had this name and signature, which may be itself.
    pub(crate) root: MethodId,
    /// Of a root: all that override it, in the order of their classes.
    pub(crate) overriders: Vec<MethodId>,
    pub(crate) body: Body,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Basic(Basic),
    Written(ExprId),
    /// Only while the checker runs.
    Pending,
}

/// A method of a basic class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Basic {
    Abort,
    TypeName,
    Copy,
    Length,
    Concat,
    Substr,
    OutString,
    OutInt,
    InString,
    InInt,
}

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) class: ClassId,
    /// Of a call and an operator, only the name or the sign, for a message to point at.
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Variable {
    Local(LocalId),
    Attribute(AttributeId),
}

pub(crate) enum ExprKind {
    Int(i32),
    Bool(bool),
    String(Vec<u8>),
    SelfObject,
    Read(Variable),
    Assign(Variable, ExprId),
    Call {
        receiver: ExprId,
        method: MethodId,
        is_static: bool,
        arguments: Vec<ExprId>,
    },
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
    Let(Vec<(LocalId, Option<ExprId>)>, ExprId),
    Case(ExprId, Vec<(LocalId, ExprId)>),
    New,
    NewLikeSelf,
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, [ExprId; 2]),
    /// Only in a program that is refused.
    Error,
}

impl Program<'_> {
    /// The numbers of `class` and its descendants.
    pub(crate) fn family(&self, class: ClassId) -> Range<u32> {
        class.0..self.classes[class].end
    }

    pub(crate) fn conforms(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.family(ancestor).contains(&class.0)
    }

    /// `class`, its parent, and so on.
    pub(crate) fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&it| self.classes[it].parent)
    }
}
