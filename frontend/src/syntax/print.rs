//! Shows a syntax tree as an outline: a line for each statement, and expressions in prefix form.

use std::fmt::{self, Formatter};

use super::ast::*;
use crate::limits::with_stack;

/// Deeper statements are indented no further, so that the output stays linear in the input.
const MAX_INDENT: usize = 100;

impl fmt::Display for Ast<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { ast: self, out };
        self.items.iter().try_for_each(|item| printer.item(item))
    }
}

fn type_name(is_tensor: bool, base: Scalar) -> String {
    format!("{}{base}", if is_tensor { "tensor " } else { "" })
}

struct Printer<'p, 'f> {
    ast: &'p Ast<'p>,
    out: &'p mut Formatter<'f>,
}

impl Printer<'_, '_> {
    fn item(&mut self, item: &Item) -> fmt::Result {
        let (keyword, function) = match item {
            Item::Declaration(declaration) => return self.declaration(declaration, 0),
            Item::Error(_) => return self.line(0, "error", &[]),
            Item::Function(function) => ("function", function),
            Item::Prototype(function) => ("prototype", function),
        };
        let result = function.result.map_or("void".to_owned(), |base| {
            type_name(function.returns_tensor, base)
        });
        writeln!(
            self.out,
            "{keyword} {result} {}",
            self.ast.names[function.name.symbol]
        )?;
        for param in function.params.iter().flatten() {
            write!(
                self.out,
                "  param {} {}",
                type_name(param.is_tensor, param.base),
                param.name.map_or("_", |it| self.ast.names[it.symbol])
            )?;
            if let Some(dimensions) = &param.inner_dimensions {
                self.out.write_str("[]")?;
                self.subscripts(dimensions)?;
            }
            writeln!(self.out)?;
        }
        function
            .body
            .iter()
            .try_for_each(|&stmt| self.stmt(stmt, 1))
    }

    fn declaration(&mut self, declaration: &Declaration, depth: usize) -> fmt::Result {
        let storage = if declaration.is_static { "static " } else { "" };
        let keyword = if declaration.is_const { "const" } else { "var" };
        for definition in &declaration.definitions {
            self.indent(depth)?;
            let name = self.ast.names[definition.name.symbol];
            let base = type_name(declaration.is_tensor, declaration.base);
            write!(self.out, "{storage}{keyword} {base} {name}")?;
            self.subscripts(&definition.dimensions)?;
            if let Some(init) = definition.init {
                self.out.write_str(" = ")?;
                self.init(init)?;
            }
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn init(&mut self, init: InitId) -> fmt::Result {
        match &self.ast.inits[init] {
            Init::Expr(expr) => self.expr(*expr),
            Init::List(items, _) => {
                self.out.write_str("{")?;
                for (index, &item) in items.iter().enumerate() {
                    self.out.write_str(if index == 0 { "" } else { ", " })?;
                    with_stack(|| self.init(item))?;
                }
                self.out.write_str("}")
            }
        }
    }

    fn stmt(&mut self, stmt: StmtId, depth: usize) -> fmt::Result {
        with_stack(|| match &self.ast.stmts[stmt].kind {
            StmtKind::Declaration(declaration) => self.declaration(declaration, depth),
            StmtKind::Assign { target, value } => self.line(depth, "assign", &[*target, *value]),
            StmtKind::Expr(expr) => self.line(depth, "evaluate", &[*expr]),
            StmtKind::Empty => self.line(depth, "empty", &[]),
            StmtKind::Block(body) => self.part(depth, "block", &[], body),
            StmtKind::If { arms, otherwise } => {
                for (index, &(condition, body)) in arms.iter().enumerate() {
                    self.line(
                        depth,
                        if index == 0 { "if" } else { "else if" },
                        &[condition],
                    )?;
                    self.stmt(body, depth + 1)?;
                }
                otherwise.map_or(Ok(()), |body| {
                    self.line(depth, "else", &[])?;
                    self.stmt(body, depth + 1)
                })
            }
            StmtKind::While { condition, body } => {
                self.line(depth, "while", &[*condition])?;
                self.stmt(*body, depth + 1)
            }
            StmtKind::DoWhile { body, condition } => {
                self.part(depth, "do while", &[*condition], &[*body])
            }
            StmtKind::For {
                start,
                condition,
                step,
                body,
            } => {
                self.line(depth, "for", condition.as_slice())?;
                self.part(depth + 1, "start", &[], start)?;
                self.part(depth + 1, "step", &[], step)?;
                self.stmt(*body, depth + 1)
            }
            StmtKind::Switch { value, body } => self.part(depth, "switch", &[*value], body),
            StmtKind::Label(Some(value)) => self.line(depth, "case", &[*value]),
            StmtKind::Label(None) => self.line(depth, "default", &[]),
            StmtKind::Break => self.line(depth, "break", &[]),
            StmtKind::Continue => self.line(depth, "continue", &[]),
            StmtKind::Return(value) => self.line(depth, "return", value.as_slice()),
            StmtKind::Error(_) => self.line(depth, "error", &[]),
        })
    }

    /// A line, and statements below it.
    fn part(
        &mut self,
        depth: usize,
        head: &str,
        operands: &[ExprId],
        body: &[StmtId],
    ) -> fmt::Result {
        self.line(depth, head, operands)?;
        body.iter().try_for_each(|&stmt| self.stmt(stmt, depth + 1))
    }

    fn expr(&mut self, id: ExprId) -> fmt::Result {
        let Expr { kind, span } = &self.ast.exprs[id];
        let source = self.ast.source;
        with_stack(|| match kind {
            ExprKind::Int(value) => write!(self.out, "{value}"),
            ExprKind::Float(value) => write!(self.out, "{value:?}"),
            ExprKind::String(bytes) => write!(self.out, "\"{}\"", bytes.escape_ascii()),
            ExprKind::Place(name, subscripts) => {
                self.out.write_str(self.ast.names[name.symbol])?;
                self.subscripts(subscripts)
            }
            ExprKind::Call(name, arguments) => {
                write!(self.out, "(call {}", self.ast.names[name.symbol])?;
                self.last_operands(arguments)
            }
            ExprKind::Parenthesised(inner) => self.expr(*inner),
            ExprKind::Unary(op, operand) => {
                self.out.write_str(match op {
                    UnaryOp::Plus => "(+",
                    UnaryOp::Minus => "(-",
                    UnaryOp::Not => "(!",
                    UnaryOp::Complement => "(~",
                })?;
                self.last_operands(&[*operand])
            }
            ExprKind::Binary(_) => {
                let (first, operations) = self.ast.chain(id);
                for operation in operations.iter().rev() {
                    write!(self.out, "({} ", operation.op.symbol())?;
                }
                self.expr(first)?;
                operations
                    .iter()
                    .try_for_each(|operation| self.last_operands(&[operation.rhs]))
            }
            ExprKind::Cast(base, operand) => {
                write!(self.out, "({base}")?;
                self.last_operands(&[*operand])
            }
            ExprKind::Choice(operands) => {
                self.out.write_str("(?:")?;
                self.last_operands(operands)
            }
            ExprKind::Assign { op, target, value } => {
                write!(self.out, "({}=", op.map_or("", Arithmetic::symbol))?;
                self.last_operands(&[*target, *value])
            }
            ExprKind::Step {
                op,
                target,
                is_postfix,
            } => {
                let side = if *is_postfix { "post" } else { "pre" };
                write!(self.out, "({side}{0}{0}", op.symbol())?;
                self.last_operands(&[*target])
            }
            ExprKind::Error => write!(self.out, "(error {})", source.slice(*span)),
        })
    }

    fn last_operands(&mut self, operands: &[ExprId]) -> fmt::Result {
        self.operands(operands)?;
        self.out.write_str(")")
    }

    fn operands(&mut self, operands: &[ExprId]) -> fmt::Result {
        operands.iter().try_for_each(|&operand| {
            self.out.write_str(" ")?;
            self.expr(operand)
        })
    }

    fn subscripts(&mut self, subscripts: &[ExprId]) -> fmt::Result {
        subscripts.iter().try_for_each(|&subscript| {
            self.out.write_str("[")?;
            self.expr(subscript)?;
            self.out.write_str("]")
        })
    }

    fn line(&mut self, depth: usize, head: &str, operands: &[ExprId]) -> fmt::Result {
        self.indent(depth)?;
        self.out.write_str(head)?;
        self.operands(operands)?;
        writeln!(self.out)
    }

    fn indent(&mut self, depth: usize) -> fmt::Result {
        write!(self.out, "{:1$}", "", 2 * depth.min(MAX_INDENT))
    }
}
