//! The checked program, which is all that lowering needs.
//!
//! Names are resolved to handles, every conversion is a node, operators are the IR's, constant
//! expressions are folded, and initialisers are flat lists. A tree of this kind has no errors.

use cranelift_entity::{PrimaryMap, entity_impl};
use sysyc_middle::ir::{BinaryOp, Constant, Predicate, Span, Type, UnaryOp};

use crate::runtime::RuntimeFunction;
use crate::syntax::ast::{Logical, Scalar};

/// The size of an `int` and of a `float`.
pub(crate) const ELEMENT_BYTES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FunctionId(u32);
entity_impl!(FunctionId, "function");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct StmtId(u32);
entity_impl!(StmtId, "stmt");

/// A program that has passed every check.
#[derive(Debug, Default)]
pub struct Program<'a> {
    pub(crate) variables: PrimaryMap<VariableId, Variable<'a>>,
    pub(crate) functions: PrimaryMap<FunctionId, Function<'a>>,
    pub(crate) exprs: PrimaryMap<ExprId, Expr>,
    pub(crate) stmts: PrimaryMap<StmtId, Stmt>,
}

#[derive(Debug)]
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    pub(crate) base: Scalar,
    /// Outermost first; empty for a scalar.
    pub(crate) dimensions: Vec<Dimension>,
    pub(crate) storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dimension {
    /// `None` for the first dimension of a parameter.
    pub(crate) extent: Option<u32>,
    /// How many numbers one step in this dimension passes over.
    pub(crate) stride: u32,
}

/// The elements that an initialiser gives, by increasing flat index. The rest are zero.
pub(crate) type Elements<T> = Vec<(u32, T)>;

#[derive(Debug)]
pub(crate) enum Storage {
    Global(Elements<Constant>),
    /// A `const`, local or global.
    Constant(Elements<Constant>),
    Local,
    Parameter,
}

#[derive(Debug)]
pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    pub(crate) params: Vec<VariableId>,
    pub(crate) result: Option<Scalar>,
    pub(crate) locals: Vec<VariableId>,
    pub(crate) body: Vec<StmtId>,
    /// The closing brace.
    pub(crate) end: Span,
}

#[derive(Debug)]
pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    Assign(Place, ExprId),
    /// Gives a local array its value.
    Initialise(VariableId, Elements<ExprId>),
    Evaluate(ExprId),
    If {
        arms: Vec<(ExprId, Vec<StmtId>)>,
        otherwise: Vec<StmtId>,
    },
    While {
        condition: ExprId,
        body: Vec<StmtId>,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
}

/// A variable, or a part of an array.
#[derive(Debug)]
pub(crate) struct Place {
    pub(crate) variable: VariableId,
    pub(crate) subscripts: Vec<ExprId>,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    /// `i1` for the result of a test, `ptr` for an array or a string, `None` for a `void` call.
    pub(crate) ty: Option<Type>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Constant(Constant),
    String(Vec<u8>),
    Load(Place),
    Address(Place),
    Call(Callee, Vec<ExprId>),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Compare(Predicate, ExprId, ExprId),
    /// The opposite of a test.
    Not(ExprId),
    /// Two tests, of which the second may not run.
    Logical(Logical, ExprId, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    Defined(FunctionId),
    Runtime(&'static RuntimeFunction),
}

impl Scalar {
    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Int => Type::I32,
            Self::Float => Type::F32,
        }
    }
}

/// How many numbers an object of these dimensions holds; 0 if a parameter leaves that open.
pub(crate) fn element_count(dimensions: &[Dimension]) -> u32 {
    dimensions
        .first()
        .map_or(1, |first| first.extent.unwrap_or(0) * first.stride)
}
