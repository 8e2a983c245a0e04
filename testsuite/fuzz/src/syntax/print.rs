//! Writes a tree as SysY, with no more parentheses than its meaning needs.

use std::fmt::{Display, Formatter, Result};

use super::{EXTENDED, Expr, Fixity, OPERATORS, Program, Statement, Type, Variable};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if self.is_extended {
            out.write_str(EXTENDED)?;
        }
        lines(out, &self.items, 0)
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(match self {
            Type::Int => "int",
            Type::Float => "float",
        })
    }
}

impl Display for Variable {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let constant = if self.is_constant { "const " } else { "" };
        let storage = if self.is_static { "static " } else { "" };
        write!(out, "{storage}{constant}{} {}", self.ty, self.name)?;
        self.dimensions
            .iter()
            .try_for_each(|it| write!(out, "[{}]", Commas(it.as_slice())))
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Expr::Int(value) => write!(out, "{value}"),
            Expr::Float(text) | Expr::Text(text) | Expr::Character(text) => out.write_str(text),
            Expr::Place(name, subscripts) => {
                out.write_str(name)?;
                subscripts.iter().try_for_each(|it| write!(out, "[{it}]"))
            }
            Expr::Call(name, arguments) => write!(out, "{name}({})", Commas(arguments)),
            Expr::List(elements) => write!(out, "{{{}}}", Commas(elements)),
            Expr::Cast(ty, inner) => {
                write!(out, "({ty})")?;
                operand(out, inner, binding(inner) < binding(self))
            }
            Expr::Choice(parts) => {
                let [test, then, otherwise] = &**parts;
                operand(out, test, binding(test) == binding(self))?;
                write!(out, " ? {then} : {otherwise}")
            }
            Expr::Update(operator, place, value) => write!(out, "{place} {operator} {value}"),
            Expr::Step(sign, Fixity::Prefix, place) => write!(out, "{sign}{sign}{place}"),
            Expr::Step(sign, Fixity::Postfix, place) => write!(out, "{place}{sign}{sign}"),
            Expr::Unary(sign, inner) => {
                write!(out, "{sign}")?;
                operand(out, inner, binding(inner) <= binding(self))
            }
            Expr::Binary(operator, left, right) => {
                operand(out, left, binding(left) < binding(self))?;
                write!(out, " {operator} ")?;
                operand(out, right, binding(right) <= binding(self))
            }
        }
    }
}

/// How tightly an expression holds together.
fn binding(expr: &Expr) -> usize {
    match expr {
        Expr::Choice(_) | Expr::Update(..) => 0,
        Expr::Binary(operator, ..) => {
            1 + OPERATORS
                .iter()
                .take_while(|it| !it.contains(operator))
                .count()
        }
        Expr::Unary(..) | Expr::Cast(..) | Expr::Step(_, Fixity::Prefix, _) => OPERATORS.len() + 1,
        _ => OPERATORS.len() + 2,
    }
}

fn operand(out: &mut Formatter<'_>, expr: &Expr, needs_parentheses: bool) -> Result {
    match needs_parentheses {
        true => write!(out, "({expr})"),
        false => write!(out, "{expr}"),
    }
}

struct Commas<'a, T>(&'a [T]);

impl<T: Display> Display for Commas<'_, T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(out, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

fn lines(out: &mut Formatter<'_>, statements: &[Statement], indent: usize) -> Result {
    for it in statements {
        write!(out, "{:indent$}", "")?;
        statement(out, it, indent)?;
        writeln!(out)?;
    }
    Ok(())
}

fn block(out: &mut Formatter<'_>, statements: &[Statement], indent: usize) -> Result {
    writeln!(out, "{{")?;
    lines(out, statements, indent + 2)?;
    write!(out, "{:indent$}}}", "")
}

fn statement(out: &mut Formatter<'_>, it: &Statement, indent: usize) -> Result {
    match it {
        Statement::Define(function) | Statement::Prototype(function) => {
            let result = function
                .result
                .map_or("void".to_owned(), |it| it.to_string());
            write!(
                out,
                "{result} {}({})",
                function.name,
                Commas(&function.parameters)
            )?;
            if matches!(it, Statement::Prototype(_)) {
                return out.write_str(";");
            }
            out.write_str(" ")?;
            block(out, &function.body, indent)
        }
        Statement::Declare(variable, None) => write!(out, "{variable};"),
        Statement::Declare(variable, Some(value)) => write!(out, "{variable} = {value};"),
        Statement::Assign(place, value) => write!(out, "{place} = {value};"),
        Statement::Evaluate(value) => write!(out, "{value};"),
        Statement::Block(body) => block(out, body, indent),
        Statement::If(test, then, otherwise) => {
            write!(out, "if ({test}) ")?;
            block(out, then, indent)?;
            if !otherwise.is_empty() {
                out.write_str(" else ")?;
            }
            match otherwise.as_slice() {
                [] => Ok(()),
                [next @ Statement::If(..)] => statement(out, next, indent),
                _ => block(out, otherwise, indent),
            }
        }
        Statement::While(test, body) => {
            write!(out, "while ({test}) ")?;
            block(out, body, indent)
        }
        Statement::DoWhile(test, body) => {
            out.write_str("do ")?;
            block(out, body, indent)?;
            write!(out, " while ({test});")
        }
        Statement::For(start, [test, step], body) => {
            out.write_str("for (")?;
            statement(out, start, indent)?;
            write!(out, " {test}; {step}) ")?;
            block(out, body, indent)
        }
        Statement::Switch(value, body) => {
            write!(out, "switch ({value}) ")?;
            block(out, body, indent)
        }
        Statement::Label(Some(value)) => write!(out, "case {value}:"),
        Statement::Label(None) => out.write_str("default:"),
        Statement::Break => out.write_str("break;"),
        Statement::Continue => out.write_str("continue;"),
        Statement::Return(None) => out.write_str("return;"),
        Statement::Return(Some(value)) => write!(out, "return {value};"),
    }
}
