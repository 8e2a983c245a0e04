//! `--emit=ast`: one node to a line, with its children indented below it.

use std::fmt::{self, Display, Formatter};

use super::ast::{Ast, BinaryOp, Binding, Declared, ExprId, ExprKind, Feature, UnaryOp};

/// Deeper nodes give their depth as a number, so that a long sum does not print quadratic text.
const MAX_INDENT: usize = 40;

/// What is still to be printed, at some depth.
enum Node {
    Line(String, Vec<Node>),
    Expr(ExprId),
}

impl Display for Ast<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let classes = self.classes.iter().map(|class| {
            let parent = class
                .parent
                .map(|it| format!(" inherits {}", it.text))
                .unwrap_or_default();
            Node::Line(
                format!("class {}{parent}", class.name.text),
                class.features.iter().map(feature).collect(),
            )
        });
        let mut open: Vec<(usize, Node)> = classes.rev().map(|it| (0, it)).collect();
        while let Some((depth, node)) = open.pop() {
            let (text, children) = match node {
                Node::Line(text, children) => (text, children),
                Node::Expr(id) => expression(&self.exprs[id].kind),
            };
            write!(out, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            if depth > MAX_INDENT {
                write!(out, "[{depth}] ")?;
            }
            writeln!(out, "{text}")?;
            open.extend(children.into_iter().rev().map(|it| (depth + 1, it)));
        }
        Ok(())
    }
}

impl Display for Declared<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} : {}", self.name.text, self.ty.text)
    }
}

fn feature(feature: &Feature<'_>) -> Node {
    match feature {
        Feature::Attribute(it) => binding("attribute", it),
        Feature::Method(method) => {
            let formals: Vec<String> = method.formals.iter().map(ToString::to_string).collect();
            let text = format!(
                "method {}({}) : {}",
                method.name.text,
                formals.join(", "),
                method.result.text
            );
            Node::Line(text, vec![Node::Expr(method.body)])
        }
    }
}

fn binding(word: &str, binding: &Binding<'_>) -> Node {
    Node::Line(
        format!("{word} {}", binding.declared),
        binding.value.map(Node::Expr).into_iter().collect(),
    )
}

fn expression(kind: &ExprKind<'_>) -> (String, Vec<Node>) {
    let node = |text: &str, children: &[ExprId]| {
        (
            text.to_owned(),
            children.iter().map(|&it| Node::Expr(it)).collect(),
        )
    };
    match *kind {
        ExprKind::Int(number) => node(&number.cast_unsigned().to_string(), &[]),
        ExprKind::Bool(truth) => node(&truth.to_string(), &[]),
        ExprKind::String(ref bytes) => node(&format!("{:?}", String::from_utf8_lossy(bytes)), &[]),
        ExprKind::Name(name) => node(name.text, &[]),
        ExprKind::Assign(name, value) => node(&format!("{} <-", name.text), &[value]),
        ExprKind::Call(ref call) => {
            let on = match (call.receiver, call.class) {
                (_, Some(class)) => format!("@{}.", class.text),
                (Some(_), None) => ".".to_owned(),
                (None, None) => String::new(),
            };
            let children: Vec<ExprId> = call
                .receiver
                .iter()
                .chain(&call.arguments)
                .copied()
                .collect();
            node(&format!("call {on}{}", call.method.text), &children)
        }
        ExprKind::If {
            condition,
            then,
            otherwise,
        } => node("if", &[condition, then, otherwise]),
        ExprKind::While { condition, body } => node("while", &[condition, body]),
        ExprKind::Block(ref items) => node("block", items),
        ExprKind::Let(ref bindings, body) => {
            let bindings = bindings.iter().map(|it| binding("variable", it));
            (
                "let".to_owned(),
                bindings.chain([Node::Expr(body)]).collect(),
            )
        }
        ExprKind::Case(value, ref branches) => {
            let branches = branches
                .iter()
                .map(|(name, body)| Node::Line(format!("branch {name}"), vec![Node::Expr(*body)]));
            (
                "case".to_owned(),
                [Node::Expr(value)].into_iter().chain(branches).collect(),
            )
        }
        ExprKind::New(class) => node(&format!("new {}", class.text), &[]),
        ExprKind::Unary(UnaryOp::Negate, operand) => node("~", &[operand]),
        ExprKind::Unary(UnaryOp::Not, operand) => node("not", &[operand]),
        ExprKind::Unary(UnaryOp::IsVoid, operand) => node("isvoid", &[operand]),
        ExprKind::Binary(op, _, operands) => node(spelling(op), &operands),
        ExprKind::Error => node("<error>", &[]),
    }
}

fn spelling(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Less => "<",
        BinaryOp::LessEqual => "<=",
        BinaryOp::Equal => "=",
    }
}
