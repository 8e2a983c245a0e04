//! A syntax tree of SysY that owes nothing to the compiler's front end.
//!
//! The generator writes text, because text is the clearest way to say what a program looks like.
//! That text is read back into this tree, from which the C twin is written and on which a failure is
//! shrunk. A fault in the compiler's own parser therefore cannot reach the oracle.

mod parse;
mod print;
mod reduce;

pub(crate) use parse::parse;
pub(crate) use reduce::reduce;

/// The first line of a program in the extended dialect.
pub(crate) const EXTENDED: &str = "// Needs --dialect=extended\n";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Program {
    /// Declarations and functions.
    pub(crate) items: Vec<Statement>,
    pub(crate) is_extended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Int,
    Float,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Function {
    pub(crate) result: Option<Type>,
    pub(crate) name: String,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    pub(crate) is_static: bool,
    pub(crate) is_constant: bool,
    pub(crate) ty: Type,
    pub(crate) name: String,
    /// The first dimension of a parameter is `None`.
    pub(crate) dimensions: Vec<Option<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Statement {
    Define(Function),
    /// A function whose body is empty here.
    Prototype(Function),
    Declare(Variable, Option<Expr>),
    Assign(Expr, Expr),
    Evaluate(Expr),
    Block(Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    While(Expr, Vec<Statement>),
    DoWhile(Expr, Vec<Statement>),
    /// Its start, its test and its step.
    For(Box<Statement>, [Expr; 2], Vec<Statement>),
    Switch(Expr, Vec<Statement>),
    /// `case` with its value, or `default`.
    Label(Option<Expr>),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Int(u32),
    /// As it is spelt, so that each compiler does its own rounding.
    Float(String),
    /// The format of `putf`, as it is spelt.
    Text(String),
    Place(String, Vec<Expr>),
    Call(String, Vec<Expr>),
    Unary(char, Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    /// As it is spelt, with its quotes.
    Character(String),
    Cast(Type, Box<Expr>),
    Choice(Box<[Expr; 3]>),
    /// One of [`ASSIGNMENTS`], with its place and its value.
    Update(&'static str, Box<Expr>, Box<Expr>),
    /// `++` or `--`, by its sign.
    Step(char, Fixity, Box<Expr>),
    /// Braces in an initialiser.
    List(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fixity {
    Prefix,
    Postfix,
}

/// The first five take floats too.
pub(crate) const ASSIGNMENTS: [&str; 11] = [
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=",
];

/// The binary operators, from the loosest to the tightest.
const OPERATORS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Expr {
    pub(crate) fn operands(&self) -> Vec<&Expr> {
        match self {
            Expr::Int(_) | Expr::Float(_) | Expr::Text(_) | Expr::Character(_) => Vec::new(),
            Expr::Place(_, list) | Expr::Call(_, list) | Expr::List(list) => list.iter().collect(),
            Expr::Unary(_, operand) | Expr::Cast(_, operand) | Expr::Step(_, _, operand) => {
                vec![operand]
            }
            Expr::Binary(_, left, right) | Expr::Update(_, left, right) => vec![left, right],
            Expr::Choice(parts) => parts.iter().collect(),
        }
    }

    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Expr::Int(_) | Expr::Float(_) | Expr::Text(_) | Expr::Character(_) => Vec::new(),
            Expr::Place(_, list) | Expr::Call(_, list) | Expr::List(list) => {
                list.iter_mut().collect()
            }
            Expr::Unary(_, operand) | Expr::Cast(_, operand) | Expr::Step(_, _, operand) => {
                vec![operand]
            }
            Expr::Binary(_, left, right) | Expr::Update(_, left, right) => vec![left, right],
            Expr::Choice(parts) => parts.iter_mut().collect(),
        }
    }

    pub(crate) fn has_effect(&self) -> bool {
        matches!(self, Expr::Call(..) | Expr::Update(..) | Expr::Step(..))
            || self.operands().into_iter().any(Expr::has_effect)
    }
}

impl Statement {
    /// The expressions of this statement itself, and the lists of statements inside it.
    pub(crate) fn parts_mut(&mut self) -> (Vec<&mut Expr>, Vec<&mut Vec<Statement>>) {
        match self {
            Statement::Define(Function { body, .. }) | Statement::Block(body) => {
                (Vec::new(), vec![body])
            }
            Statement::Declare(_, value) | Statement::Return(value) | Statement::Label(value) => {
                (value.iter_mut().collect(), Vec::new())
            }
            Statement::Assign(place, value) => (vec![place, value], Vec::new()),
            Statement::Evaluate(value) => (vec![value], Vec::new()),
            Statement::If(test, then, otherwise) => (vec![test], vec![then, otherwise]),
            Statement::While(test, body)
            | Statement::DoWhile(test, body)
            | Statement::Switch(test, body) => (vec![test], vec![body]),
            Statement::For(_, [test, step], body) => (vec![test, step], vec![body]),
            Statement::Break | Statement::Continue | Statement::Prototype(_) => {
                (Vec::new(), Vec::new())
            }
        }
    }
}
