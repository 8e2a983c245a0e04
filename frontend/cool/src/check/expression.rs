//! Gives each expression its type.

use rustc_hash::FxHashMap;
use sysyc_frontend::limits::with_stack;
use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::ir::Span;

use super::{Checker, SELF, Type};
use crate::syntax::ast::{self, Binding, Call, Declared, Name};
use crate::typed::{BinaryOp, ClassId, Expr, ExprId, ExprKind, LocalId, UnaryOp, Variable};

const INT: Type = Type::Class(ClassId::INT);
const BOOL: Type = Type::Class(ClassId::BOOL);
const FAILED: (ExprKind, Type) = (ExprKind::Error, Type::Unknown);

impl<'a> Checker<'_, 'a> {
    /// Checks an expression that must conform to `wanted`, perhaps because of a declaration.
    pub(super) fn expect(&mut self, id: ast::ExprId, wanted: Type, declared_at: Span) -> ExprId {
        let (expr, found) = self.expression(id);
        self.require(id, found, wanted, declared_at);
        expr
    }

    fn require(&mut self, mut id: ast::ExprId, found: Type, wanted: Type, declared_at: Span) {
        if self.conforms(found, wanted) {
            return;
        }
        // The value is that of the last expression.
        loop {
            id = match &self.ast.exprs[id].kind {
                ast::ExprKind::Block(items) => items[items.len() - 1],
                ast::ExprKind::Let(_, body) => *body,
                _ => break,
            };
        }
        let (ast::Expr { kind, span }, [found_name, wanted_name]) = (
            &self.ast.exprs[id],
            [found, wanted].map(|it| self.type_name(it)),
        );
        let mut error = Diagnostic::new(
            Code::CoolMeaning,
            format!("expected `{wanted_name}`, found `{found_name}`"),
        );
        error = error.label(*span, format!("this is `{found_name}`"));
        if declared_at.is_known() {
            error = error.label(declared_at, "because of this");
        }
        let help = match kind {
            ast::ExprKind::While { .. } => Some("a `while` gives void, as an `Object`"),
            ast::ExprKind::If { .. } | ast::ExprKind::Case(..) => {
                Some("its type is the nearest class that all its branches have")
            }
            _ if wanted == Type::LikeSelf => {
                Some("`self` and `new SELF_TYPE` have that type, and no named class has")
            }
            _ => self
                .conforms(wanted, found)
                .then_some("`case` finds out whether an object is of a narrower class"),
        };
        error.help = help.map(str::to_owned);
        self.report(error);
    }

    fn conforms(&self, found: Type, wanted: Type) -> bool {
        match (found, wanted) {
            (Type::Unknown, _) | (_, Type::Unknown) => true,
            (_, Type::LikeSelf) => found == wanted,
            (_, Type::Class(class)) => self.program.conforms(self.bound(found), class),
        }
    }

    /// The least type that both conform to.
    fn join(&self, a: Type, b: Type) -> Type {
        if a == b || a == Type::Unknown || b == Type::Unknown {
            return if a == b { a } else { Type::Unknown };
        }
        let mut ancestors = self.program.ancestors(self.bound(a));
        Type::Class(
            ancestors
                .find(|&it| self.program.conforms(self.bound(b), it))
                .unwrap_or(ClassId::OBJECT),
        )
    }

    fn operand(&mut self, id: ast::ExprId, wanted: Type) -> ExprId {
        self.expect(id, wanted, Span::default())
    }

    fn expression(&mut self, id: ast::ExprId) -> (ExprId, Type) {
        let ast::Expr { kind, span } = &self.ast.exprs[id];
        let span = match *kind {
            ast::ExprKind::Call(Call { method, .. }) => method.span,
            ast::ExprKind::Binary(_, sign, _) => sign,
            _ => *span,
        };
        let (kind, ty) = with_stack(|| self.kind(kind, span));
        (self.node(kind, ty, span), ty)
    }

    fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let class = self.bound(ty);
        self.program.exprs.push(Expr { kind, class, span })
    }

    fn kind(&mut self, kind: &ast::ExprKind<'a>, span: Span) -> (ExprKind, Type) {
        use ast::ExprKind as Written;
        match *kind {
            Written::Int(number) => (ExprKind::Int(number), INT),
            Written::Bool(truth) => (ExprKind::Bool(truth), BOOL),
            Written::String(ref bytes) => (
                ExprKind::String(bytes.clone()),
                Type::Class(ClassId::STRING),
            ),
            Written::Name(Name { text: SELF, .. }) => (ExprKind::SelfObject, Type::LikeSelf),
            Written::Name(name) => self
                .variable(name)
                .map_or(FAILED, |(it, ty)| (ExprKind::Read(it), ty)),
            Written::Assign(name, value) => self.assignment(name, value),
            Written::Call(ref call) => self.call(call),
            Written::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.operand(condition, BOOL);
                let [(then, a), (otherwise, b)] = [then, otherwise].map(|it| self.expression(it));
                (
                    ExprKind::If {
                        condition,
                        then,
                        otherwise,
                    },
                    self.join(a, b),
                )
            }
            Written::While { condition, body } => {
                let (condition, body) = (self.operand(condition, BOOL), self.expression(body).0);
                (
                    ExprKind::While { condition, body },
                    Type::Class(ClassId::OBJECT),
                )
            }
            Written::Block(ref items) => {
                let (items, types): (Vec<_>, Vec<_>) =
                    items.iter().map(|&it| self.expression(it)).unzip();
                (ExprKind::Block(items), types[types.len() - 1])
            }
            Written::Let(ref bindings, body) => self.let_(bindings, body),
            Written::Case(value, ref branches) => self.case(value, branches),
            Written::New(name) => match self.named_type(name) {
                Type::Class(class) => {
                    self.program.classes[class].is_made = true;
                    (ExprKind::New, Type::Class(class))
                }
                ty => (ExprKind::NewLikeSelf, ty),
            },
            Written::Unary(op, operand) => {
                let (wanted, result) = match op {
                    UnaryOp::Negate => (INT, INT),
                    UnaryOp::Not => (BOOL, BOOL),
                    UnaryOp::IsVoid => (Type::Unknown, BOOL),
                };
                (ExprKind::Unary(op, self.operand(operand, wanted)), result)
            }
            Written::Binary(BinaryOp::Equal, _, operands) => self.equality(operands, span),
            Written::Binary(op, _, operands) => {
                let result = if matches!(op, BinaryOp::Less | BinaryOp::LessEqual) {
                    BOOL
                } else {
                    INT
                };
                (
                    ExprKind::Binary(op, operands.map(|it| self.operand(it, INT))),
                    result,
                )
            }
            Written::Error => FAILED,
        }
    }

    fn variable(&mut self, name: Name<'_>) -> Option<(Variable, Type)> {
        if let Some(&local) = self.scope.get(name.text).and_then(|it| it.last()) {
            return Some((Variable::Local(local), self.local_types[local]));
        } else if let Some(attribute) = self.attributes.find(name.text, self.class) {
            return Some((
                Variable::Attribute(attribute),
                self.attribute_types[attribute],
            ));
        } else if self.methods.find(name.text, self.class).is_some() {
            let error = Diagnostic::new(
                Code::CoolMeaning,
                format!("`{}` is a method, not a variable", name.text),
            );
            self.report(
                error
                    .label(name.span, "here")
                    .help(format!("call it as `{}(...)`", name.text)),
            );
            return None;
        }
        self.report_unknown(format!("`{}` is not defined", name.text), name, |it| {
            let locals = it
                .scope
                .iter()
                .filter(|it| !it.1.is_empty())
                .map(|it| *it.0);
            locals
                .chain(it.attributes.names(it.class))
                .chain([SELF])
                .collect()
        });
        None
    }

    fn assignment(&mut self, name: Name<'_>, written: ast::ExprId) -> (ExprKind, Type) {
        let (value, ty) = self.expression(written);
        if name.text == SELF {
            self.error(name.span, "`self` cannot be assigned");
            return FAILED;
        }
        let Some((variable, wanted)) = self.variable(name) else {
            return FAILED;
        };
        self.require(written, ty, wanted, name.span);
        (ExprKind::Assign(variable, value), ty)
    }

    fn equality(&mut self, operands: [ast::ExprId; 2], span: Span) -> (ExprKind, Type) {
        let [(left, a), (right, b)] = operands.map(|it| self.expression(it));
        let has_value = self.bound(a).is_value() || self.bound(b).is_value();
        if has_value && a != b && ![a, b].contains(&Type::Unknown) {
            let error = Diagnostic::new(
                Code::CoolMeaning,
                format!(
                    "`{}` cannot be compared with `{}`",
                    self.type_name(a),
                    self.type_name(b)
                ),
            );
            self.report(
                error
                    .label(span, "here")
                    .help("an `Int`, a `Bool` or a `String` is compared only with another"),
            );
        }
        (ExprKind::Binary(BinaryOp::Equal, [left, right]), BOOL)
    }

    fn call(&mut self, call: &Call<'a>) -> (ExprKind, Type) {
        let name = call.method;
        let (receiver, own) = match call.receiver {
            Some(receiver) => self.expression(receiver),
            None => (
                self.node(ExprKind::SelfObject, Type::LikeSelf, name.span),
                Type::LikeSelf,
            ),
        };
        let mut searched = own;
        if let Some((class, receiver)) = call.class.zip(call.receiver) {
            searched = self.named_class(class, "named after `@`");
            self.require(receiver, own, searched, class.span);
        }
        let (arguments, types): (Vec<_>, Vec<_>) =
            call.arguments.iter().map(|&it| self.expression(it)).unzip();
        if searched == Type::Unknown {
            return FAILED;
        }
        let class = self.bound(searched);
        let Some(method) = self.methods.find(name.text, class) else {
            let message = format!(
                "`{}` has no method `{}`",
                self.program.classes[class].name, name.text
            );
            self.report_unknown(message, name, |it| it.methods.names(class));
            return FAILED;
        };
        let formals = self.program.methods[method].formals.clone();
        if formals.len() == arguments.len() {
            for ((&argument, found), formal) in call.arguments.iter().zip(types).zip(formals) {
                self.require(argument, found, self.local_types[formal], name.span);
            }
        } else {
            let (count, given) = (formals.len(), arguments.len());
            let message = format!(
                "`{}` takes {count} argument{}, not {given}",
                name.text,
                if count == 1 { "" } else { "s" }
            );
            let help = format!("it is `{}`", self.signature(method));
            self.report(
                Diagnostic::new(Code::CoolMeaning, message)
                    .label(name.span, "here")
                    .help(help),
            );
        }
        let ty = Some(self.result_types[method])
            .filter(|&it| it != Type::LikeSelf)
            .unwrap_or(own);
        (
            ExprKind::Call {
                receiver,
                method,
                is_static: call.class.is_some(),
                arguments,
            },
            ty,
        )
    }

    fn let_(&mut self, written: &[Binding<'a>], body: ast::ExprId) -> (ExprKind, Type) {
        let mut bindings = Vec::new();
        for &Binding { declared, value } in written {
            self.refuse_self(declared.name, "a variable");
            let ty = self.named_type(declared.ty);
            let value = value.map(|it| self.expect(it, ty, declared.ty.span));
            let local = self.add_local(declared.name.text, ty);
            self.enter(local);
            bindings.push((local, value));
        }
        let (body, ty) = self.expression(body);
        bindings.iter().for_each(|it| self.leave(it.0));
        (ExprKind::Let(bindings, body), ty)
    }

    fn case(
        &mut self,
        value: ast::ExprId,
        written: &[(Declared<'a>, ast::ExprId)],
    ) -> (ExprKind, Type) {
        let value = self.expression(value).0;
        let mut seen: FxHashMap<&str, Span> = FxHashMap::default();
        let (mut branches, mut joined) = (Vec::new(), None);
        for &(declared, body) in written {
            self.refuse_self(declared.name, "a variable");
            if let Some(first) = seen.insert(declared.ty.text, declared.ty.span) {
                self.report_twice("the branch for", declared.ty, first);
            }
            let class = self.named_class(declared.ty, "the class of a branch");
            let local = self.add_local(declared.name.text, class);
            self.enter(local);
            let (body, ty) = self.expression(body);
            self.leave(local);
            joined = Some(joined.map_or(ty, |it| self.join(it, ty)));
            branches.push((local, body));
        }
        (ExprKind::Case(value, branches), joined.unwrap_or_default())
    }

    pub(super) fn enter(&mut self, local: LocalId) {
        self.scope
            .entry(self.program.locals[local].name)
            .or_default()
            .push(local);
    }

    pub(super) fn leave(&mut self, local: LocalId) {
        self.scope
            .entry(self.program.locals[local].name)
            .or_default()
            .pop();
    }
}
