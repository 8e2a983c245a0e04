//! A well-typed Cool program as a tree, and its text.

use std::fmt::{self, Display, Formatter};

/// An index into the classes of a [`Program`], of which the basic ones are the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ClassId(pub(super) usize);

pub(super) const OBJECT: ClassId = ClassId(0);
pub(super) const INT: ClassId = ClassId(1);
pub(super) const BOOL: ClassId = ClassId(2);
pub(super) const STRING: ClassId = ClassId(3);
pub(super) const IO: ClassId = ClassId(4);
pub(super) const BASIC: [&str; 5] = ["Object", "Int", "Bool", "String", "IO"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Class(ClassId),
    /// `SELF_TYPE`
    LikeSelf,
}

/// The last class is `Main`.
pub(super) struct Program {
    pub(super) classes: Vec<Class>,
}

pub(super) struct Class {
    pub(super) name: String,
    pub(super) parent: Option<ClassId>,
    pub(super) attributes: Vec<(Variable, Option<Expr>)>,
    pub(super) methods: Vec<(Signature, Expr)>,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Type,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub(super) name: String,
    pub(super) formals: Vec<Variable>,
    pub(super) result: Type,
}

pub(super) enum Expr {
    Int(i32),
    Bool(bool),
    String(String),
    /// `self` is one too.
    Name(String),
    Assign(String, Box<Expr>),
    Call {
        receiver: Box<Expr>,
        class: Option<ClassId>,
        method: String,
        arguments: Vec<Expr>,
    },
    If(Box<[Expr; 3]>),
    While(Box<[Expr; 2]>),
    Block(Vec<Expr>),
    Let(Variable, Option<Box<Expr>>, Box<Expr>),
    Case(Box<Expr>, Vec<(Variable, Expr)>),
    New(Type),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
}

#[derive(Clone, Copy)]
pub(super) enum Unary {
    Negate,
    Not,
    IsVoid,
}

#[derive(Clone, Copy)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessEqual,
    Equal,
}

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Open,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

impl Program {
    pub(super) fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |it| self.classes[it.0].parent)
    }

    pub(super) fn conforms(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.ancestors(class).any(|it| it == ancestor)
    }

    fn name(&self, ty: Type) -> &str {
        match ty {
            Type::Class(class) => &self.classes[class.0].name,
            Type::LikeSelf => "SELF_TYPE",
        }
    }

    fn declared(&self, variable: &Variable, value: Option<&Expr>) -> String {
        let value = value.map(|it| format!(" <- {}", self.text(it, Level::Open)));
        format!(
            "{} : {}{}",
            variable.name,
            self.name(variable.ty),
            value.unwrap_or_default()
        )
    }

    /// With only the parentheses that it needs to bind as tightly as `least`, which tests the parser.
    fn text(&self, expr: &Expr, least: Level) -> String {
        let open = |it: &Expr| self.text(it, Level::Open);
        let (level, text) = match expr {
            Expr::Int(number @ ..0) => (Level::Prefix, format!("~{}", number.unsigned_abs())),
            Expr::Int(number) => (Level::Atom, number.to_string()),
            Expr::Bool(truth) => (Level::Atom, truth.to_string()),
            Expr::String(text) => (Level::Atom, format!("{text:?}")),
            Expr::Name(name) => (Level::Atom, name.clone()),
            Expr::Assign(name, value) => (Level::Open, format!("{name} <- {}", open(value))),
            Expr::Call {
                receiver,
                class,
                method,
                arguments,
            } => {
                let arguments: Vec<String> = arguments.iter().map(open).collect();
                let on = match (self.text(receiver, Level::Atom), class) {
                    (receiver, Some(class)) => {
                        format!("{receiver}@{}.", self.classes[class.0].name)
                    }
                    (receiver, None) if receiver == "self" => String::new(),
                    (receiver, None) => receiver + ".",
                };
                (
                    Level::Atom,
                    format!("{on}{method}({})", arguments.join(", ")),
                )
            }
            Expr::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(open);
                (
                    Level::Atom,
                    format!("if {condition}\nthen {then}\nelse {otherwise} fi"),
                )
            }
            Expr::While(parts) => (
                Level::Atom,
                format!("while {} loop {} pool", open(&parts[0]), open(&parts[1])),
            ),
            Expr::Block(items) => {
                let items: String = items.iter().map(|it| open(it) + ";\n").collect();
                (Level::Atom, format!("{{\n{items}}}"))
            }
            Expr::Let(variable, value, body) => (
                Level::Open,
                format!(
                    "let {} in {}",
                    self.declared(variable, value.as_deref()),
                    open(body)
                ),
            ),
            Expr::Case(value, branches) => {
                let branch = |(variable, body): &(Variable, Expr)| {
                    format!("{} => {};\n", self.declared(variable, None), open(body))
                };
                (
                    Level::Atom,
                    format!(
                        "case {} of\n{}esac",
                        open(value),
                        branches.iter().map(branch).collect::<String>()
                    ),
                )
            }
            Expr::New(ty) => (Level::Atom, format!("new {}", self.name(*ty))),
            Expr::Unary(Unary::Not, operand) => (Level::Open, format!("not {}", open(operand))),
            Expr::Unary(Unary::Negate, operand) => (
                Level::Prefix,
                format!("~{}", self.text(operand, Level::Prefix)),
            ),
            Expr::Unary(Unary::IsVoid, operand) => (
                Level::Prefix,
                format!("isvoid {}", self.text(operand, Level::Prefix)),
            ),
            Expr::Binary(op, operands) => {
                let (sign, level, [left, right]) = match op {
                    Binary::Add => ("+", Level::Sum, [Level::Sum, Level::Product]),
                    Binary::Subtract => ("-", Level::Sum, [Level::Sum, Level::Product]),
                    Binary::Multiply => ("*", Level::Product, [Level::Product, Level::Prefix]),
                    Binary::Divide => ("/", Level::Product, [Level::Product, Level::Prefix]),
                    Binary::Less => ("<", Level::Comparison, [Level::Sum; 2]),
                    Binary::LessEqual => ("<=", Level::Comparison, [Level::Sum; 2]),
                    Binary::Equal => ("=", Level::Comparison, [Level::Sum; 2]),
                };
                (
                    level,
                    format!(
                        "{} {sign} {}",
                        self.text(&operands[0], left),
                        self.text(&operands[1], right)
                    ),
                )
            }
        };
        if level < least {
            format!("({text})")
        } else {
            text
        }
    }
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for class in self.classes[BASIC.len()..].iter().rev() {
            writeln!(
                out,
                "class {} inherits {} {{",
                class.name,
                self.name(Type::Class(class.parent.unwrap_or(OBJECT)))
            )?;
            for (variable, value) in &class.attributes {
                writeln!(out, "{};", self.declared(variable, value.as_ref()))?;
            }
            for (
                Signature {
                    name,
                    formals,
                    result,
                },
                body,
            ) in &class.methods
            {
                let formals: Vec<String> =
                    formals.iter().map(|it| self.declared(it, None)).collect();
                let (result, body) = (self.name(*result), self.text(body, Level::Open));
                writeln!(
                    out,
                    "{name}({}) : {result} {{ {body} }};",
                    formals.join(", ")
                )?;
            }
            writeln!(out, "}};\n")?;
        }
        Ok(())
    }
}
