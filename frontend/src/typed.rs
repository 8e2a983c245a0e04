//! The checked program, which is all that lowering needs.
//!
//! Names are resolved to handles, every conversion is a node, operators are the IR's, constant
//! expressions are folded, and initialisers are flat lists. A tree of this kind has no errors.

use std::fmt;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashSet;
use sysyc_middle::ir::{BinaryOp, Constant, Predicate, Span, Type, UnaryOp};

use crate::runtime::RuntimeFunction;
use crate::syntax::ast::{Logical, Scalar};

/// The size of an `int` and of a `float`.
pub(crate) const ELEMENT_BYTES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// Within a function, an operand has a lower number than what is evaluated after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    /// The size of all globals and constants.
    pub(crate) global_bytes: u64,
}

#[derive(Debug)]
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    pub(crate) base: Scalar,
    pub(crate) is_tensor: bool,
    /// Outermost first; empty for a scalar.
    pub(crate) dimensions: Vec<Dimension>,
    pub(crate) storage: Storage,
    /// For a `static` local, which is stored as a global, the name of its function.
    pub(crate) owner: Option<&'a str>,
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
    pub(crate) result: Returns,
    pub(crate) locals: Vec<VariableId>,
    pub(crate) body: Vec<StmtId>,
    /// The closing brace.
    pub(crate) end: Span,
    pub(crate) footprint: Footprint,
    /// Whether the body needs the first extent of a parameter. Then only its instances are lowered.
    pub(crate) is_generic: bool,
    /// Whether more than a prototype has been seen.
    pub(crate) has_body: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Returns {
    Nothing,
    Number(Scalar),
    /// Once a `return` has been checked, with the shape and where it was first given.
    Tensor(Scalar, Option<(Shape, Span)>),
}

/// What a function's own statements do that can reach its caller's arrays.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    /// Its calls, in the order of evaluation.
    pub(crate) calls: Vec<ExprId>,
    /// The global arrays that it names.
    pub(crate) globals: FxHashSet<VariableId>,
    /// Whether it writes to an array that is not its own local.
    pub(crate) writes_arrays: bool,
    /// Its assignments to elements of arrays within expressions, in the order of evaluation.
    pub(crate) updates: Vec<ExprId>,
    /// Whether it may call itself or another instance of its definition, also by way of a prototype.
    pub(crate) is_recursive: bool,
}

/// The type of a tensor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) base: Scalar,
    /// Outermost first; never empty.
    pub(crate) extents: Rc<[u32]>,
}

/// How a tensor is computed. Its operands are tensors, converted to its own element type.
#[derive(Clone, Debug)]
pub(crate) enum TensorOp {
    View(Place),
    /// A number, evaluated once, for every element.
    Broadcast(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Product(ExprId, ExprId),
    /// What an [`ExprKind::Call`] returns.
    Result(ExprId),
}

#[derive(Debug)]
pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    /// The value is a tensor exactly if the place is one.
    Assign(Place, ExprId),
    /// Gives a local array its value.
    Initialise(VariableId, Elements<ExprId>),
    Evaluate(ExprId),
    If {
        arms: Vec<(ExprId, Vec<StmtId>)>,
        otherwise: Vec<StmtId>,
    },
    Loop(Loop),
    /// An `int`, and the statements after each label. `default` has no value.
    Switch(ExprId, Vec<(Option<i32>, Vec<StmtId>)>),
    Break,
    Continue,
    Return(Option<ExprId>),
}

/// `while`, `do` or `for`.
#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) condition: ExprId,
    pub(crate) is_tested_first: bool,
    pub(crate) body: Vec<StmtId>,
    /// What follows the body, and `continue` too.
    pub(crate) step: Vec<StmtId>,
}

/// An assignment within an expression. Its place is evaluated once, before its value.
#[derive(Debug)]
pub(crate) struct Update {
    pub(crate) place: Place,
    pub(crate) value: ExprId,
    pub(crate) kind: UpdateKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UpdateKind {
    /// Gives the new value, and does not read the old.
    Plain,
    /// Gives the new value, which is computed from [`ExprKind::Previous`].
    Compound,
    /// The same, but gives the old value.
    Postfix,
}

/// A variable, or a part of an array.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) variable: VariableId,
    pub(crate) subscripts: Vec<ExprId>,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    /// `i1` for the result of a test, `ptr` for an array, a tensor or a string, `None` for a call
    /// that gives no number.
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
    /// A test and two numbers, of which one is evaluated.
    Choice([ExprId; 3]),
    Update(Box<Update>),
    /// What the place of the innermost enclosing [`Update`] held.
    Previous,
    Tensor(Box<(Shape, TensorOp)>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    Defined(FunctionId),
    Runtime(&'static RuntimeFunction),
}

impl Program<'_> {
    /// The shape of an expression and how it is computed, if it is a tensor.
    pub(crate) fn tensor(&self, expr: ExprId) -> Option<&(Shape, TensorOp)> {
        match &self.exprs[expr].kind {
            ExprKind::Tensor(tensor) => Some(tensor),
            _ => None,
        }
    }
}

impl Returns {
    pub(crate) fn number(&self) -> Option<Scalar> {
        match *self {
            Self::Number(base) => Some(base),
            _ => None,
        }
    }
}

impl Shape {
    /// How many numbers it holds.
    pub(crate) fn count(&self) -> u64 {
        self.extents.iter().map(|&it| u64::from(it)).product()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.count() * u64::from(ELEMENT_BYTES)
    }

    pub(crate) fn with_base(&self, base: Scalar) -> Self {
        let extents = Rc::clone(&self.extents);
        Self { base, extents }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`tensor {}", self.base)?;
        (self.extents.iter()).try_for_each(|extent| write!(out, "[{extent}]"))?;
        out.write_str("`")
    }
}

impl Scalar {
    /// The operators that multiply and add numbers of this type.
    pub(crate) fn multiply_and_add(self) -> (BinaryOp, BinaryOp) {
        match self {
            Self::Int => (BinaryOp::Mul, BinaryOp::Add),
            Self::Float => (BinaryOp::FMul, BinaryOp::FAdd),
        }
    }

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
