//! The syntax tree.
//!
//! Nodes live in arenas and refer to each other by handle, so dropping a tree never recurses. What
//! is flat in the source costs no depth: an `else if` chain is one node, and a long sum is walked
//! along its left operands by a loop. Text that did not parse leaves an `Error` node, which the
//! checker passes over in silence.

use cranelift_entity::{PrimaryMap, entity_impl};
use sysyc_middle::ir::Span;

/// An interned name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);
entity_impl!(Symbol, "symbol");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct StmtId(u32);
entity_impl!(StmtId, "stmt");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct InitId(u32);
entity_impl!(InitId, "init");

/// The syntax tree of a file. `Display` shows it as an outline.
#[derive(Debug)]
pub struct Ast<'a> {
    pub(crate) source: &'a crate::source::Source,
    pub(crate) options: crate::options::Options,
    pub(crate) items: Vec<Item>,
    pub(crate) names: PrimaryMap<Symbol, &'a str>,
    pub(crate) exprs: PrimaryMap<ExprId, Expr>,
    pub(crate) stmts: PrimaryMap<StmtId, Stmt>,
    pub(crate) inits: PrimaryMap<InitId, Init>,
    /// The last token, where errors about the whole file point.
    pub(crate) end: Span,
}

/// One occurrence of a name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub(crate) symbol: Symbol,
    pub(crate) span: Span,
}

/// The type of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Int,
    Float,
}

/// The names that text which did not parse may have been meant to declare.
pub(crate) type Skipped = Vec<Symbol>;

#[derive(Debug)]
pub(crate) enum Item {
    Declaration(Declaration),
    Function(Function),
    /// A function with no body.
    Prototype(Function),
    Error(Skipped),
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub(crate) is_static: bool,
    pub(crate) is_const: bool,
    pub(crate) is_tensor: bool,
    pub(crate) base: Scalar,
    pub(crate) definitions: Vec<Definition>,
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub(crate) name: Name,
    pub(crate) dimensions: Vec<ExprId>,
    pub(crate) init: Option<InitId>,
}

#[derive(Debug)]
pub(crate) enum Init {
    Expr(ExprId),
    List(Vec<InitId>, Span),
}

#[derive(Debug)]
pub(crate) struct Function {
    /// `None` for `void`.
    pub(crate) result: Option<Scalar>,
    pub(crate) returns_tensor: bool,
    pub(crate) name: Name,
    pub(crate) params: Result<Vec<Param>, Skipped>,
    pub(crate) body: Vec<StmtId>,
    /// The closing brace.
    pub(crate) end: Span,
}

#[derive(Debug)]
pub(crate) struct Param {
    pub(crate) is_tensor: bool,
    pub(crate) base: Scalar,
    /// A prototype may leave it out.
    pub(crate) name: Option<Name>,
    /// That of the name, or else of the whole.
    pub(crate) span: Span,
    /// For an array, the dimensions after the first.
    pub(crate) inner_dimensions: Option<Vec<ExprId>>,
}

#[derive(Debug)]
pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    Declaration(Declaration),
    /// The target is any expression here; the checker insists on a place.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    Expr(ExprId),
    Empty,
    Block(Vec<StmtId>),
    /// A condition and a body for the `if` and for each `else if`.
    If {
        arms: Vec<(ExprId, StmtId)>,
        otherwise: Option<StmtId>,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    For {
        start: Vec<StmtId>,
        condition: Option<ExprId>,
        step: Vec<StmtId>,
        body: StmtId,
    },
    Switch {
        value: ExprId,
        body: Vec<StmtId>,
    },
    /// `case` with its value, or `default`. The checker insists on a `switch` directly around it.
    Label(Option<ExprId>),
    Break,
    Continue,
    Return(Option<ExprId>),
    Error(Skipped),
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Int(i32),
    Float(f32),
    String(Vec<u8>),
    Place(Name, Vec<ExprId>),
    Call(Name, Vec<ExprId>),
    Parenthesised(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(Binary),
    Cast(Scalar, ExprId),
    /// `?:`.
    Choice([ExprId; 3]),
    /// `=` or a compound assignment, within an expression.
    Assign {
        op: Option<Arithmetic>,
        target: ExprId,
        value: ExprId,
    },
    /// `++` or `--`.
    Step {
        op: Arithmetic,
        target: ExprId,
        is_postfix: bool,
    },
    Error,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    pub(crate) op: BinaryOp,
    pub(crate) op_span: Span,
    pub(crate) lhs: ExprId,
    pub(crate) rhs: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Minus,
    Not,
    /// `~`.
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    Logical(Logical),
    /// `@`, of two matrices.
    Product,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logical {
    And,
    Or,
}

impl Arithmetic {
    pub(crate) const ALL: [Self; 10] = [
        Self::Add,
        Self::Sub,
        Self::Mul,
        Self::Div,
        Self::Rem,
        Self::And,
        Self::Or,
        Self::Xor,
        Self::ShiftLeft,
        Self::ShiftRight,
    ];

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
        }
    }
}

impl BinaryOp {
    /// How it is written. The source may have only the name of a macro.
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Arithmetic(op) => op.symbol(),
            Self::Comparison(Comparison::Equal) => "==",
            Self::Comparison(Comparison::NotEqual) => "!=",
            Self::Comparison(Comparison::Less) => "<",
            Self::Comparison(Comparison::LessEqual) => "<=",
            Self::Comparison(Comparison::Greater) => ">",
            Self::Comparison(Comparison::GreaterEqual) => ">=",
            Self::Logical(Logical::And) => "&&",
            Self::Logical(Logical::Or) => "||",
            Self::Product => "@",
        }
    }
}

impl Ast<'_> {
    /// Unrolls `a + b - c` into its first operand and the operations that follow, in order.
    pub(crate) fn chain(&self, mut expr: ExprId) -> (ExprId, smallvec::SmallVec<[Binary; 4]>) {
        let mut operations = smallvec::SmallVec::new();
        while let ExprKind::Binary(binary) = self.exprs[expr].kind {
            operations.push(binary);
            expr = binary.lhs;
        }
        operations.reverse();
        (expr, operations)
    }

    pub(crate) fn init_span(&self, init: InitId) -> Span {
        match self.inits[init] {
            Init::Expr(expr) => self.exprs[expr].span,
            Init::List(_, span) => span,
        }
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Int => "int",
            Self::Float => "float",
        })
    }
}
