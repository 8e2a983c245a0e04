//! Statements. Blocks vanish here, since their only meaning is scope.

use sysyc_middle::ir::Span;

use super::Checker;
use super::control::{Header, stray_label};
use super::function::describe_result;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::with_stack;
use crate::syntax::ast::{self, StmtKind as Syntax};
use crate::typed::*;

/// Whether control can pass from a statement to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    GoesOn,
    Leaves,
}

impl Checker<'_, '_> {
    /// Checks statements in the current scope, and appends them to `out`.
    pub(super) fn statements(&mut self, list: &[ast::StmtId], out: &mut Vec<StmtId>) -> Flow {
        let mut flow = Flow::GoesOn;
        for &stmt in list {
            if with_stack(|| self.statement(stmt, out)) == Flow::Leaves {
                flow = Flow::Leaves;
            }
        }
        flow
    }

    fn statement(&mut self, stmt: ast::StmtId, out: &mut Vec<StmtId>) -> Flow {
        let ast::Stmt { ref kind, span } = self.ast.stmts[stmt];
        let (kind, flow) = match *kind {
            Syntax::Declaration(ref declaration) => {
                self.declaration(declaration, Some(out));
                return Flow::GoesOn;
            }
            Syntax::Block(ref list) => {
                self.scopes.open();
                let flow = self.statements(list, out);
                self.scopes.close();
                return flow;
            }
            Syntax::Error(ref names) => {
                self.scopes.poison_all(names);
                return Flow::GoesOn;
            }
            Syntax::Empty => return Flow::GoesOn,
            Syntax::Assign { target, value } => (self.assignment(target, value), Flow::GoesOn),
            Syntax::Expr(expr) => (self.discarded(expr).map(StmtKind::Evaluate), Flow::GoesOn),
            Syntax::If {
                ref arms,
                otherwise,
            } => self.if_statement(arms, otherwise),
            Syntax::While { condition, body } => {
                self.loop_statement(Header::Before(Some(condition), &[]), body, span)
            }
            Syntax::DoWhile { body, condition } => {
                self.loop_statement(Header::After(condition), body, span)
            }
            Syntax::For {
                ref start,
                condition,
                ref step,
                body,
            } => {
                self.scopes.open();
                self.statements(start, out);
                let checked = self.loop_statement(Header::Before(condition, step), body, span);
                self.scopes.close();
                checked
            }
            Syntax::Switch { value, ref body } => self.switch(value, body),
            Syntax::Label(_) => (self.fail(stray_label(span)), Flow::GoesOn),
            Syntax::Break => (self.break_statement(span), Flow::Leaves),
            Syntax::Continue => (self.continue_statement(span), Flow::Leaves),
            Syntax::Return(value) => (self.return_statement(value, span), Flow::Leaves),
        };
        out.extend(kind.map(|kind| self.program.stmts.push(Stmt { kind, span })));
        flow
    }

    pub(super) fn body(&mut self, stmt: Option<ast::StmtId>) -> (Vec<StmtId>, Flow) {
        let mut body = Vec::new();
        let flow = self.statements(stmt.as_slice(), &mut body);
        (body, flow)
    }

    fn assignment(&mut self, target: ast::ExprId, value: ast::ExprId) -> Option<StmtKind> {
        let place = self.assignable(target);
        let value = self.expr(value, Code::ValueType);
        if let Some(place) = &place
            && !self.dimensions_of(place).is_empty()
        {
            let span = self.ast.exprs[target].span;
            let shape = self.shape_of(place, span)?;
            let value = self.assigned_tensor(&shape, span, value?)?;
            return Some(StmtKind::Assign(place.clone(), value));
        }
        // After a wrong target, as in `row = other_row`, the value's type is no second fault.
        let (place, value) = (place?, self.require_number(value?, Code::ValueType)?);
        self.function
            .uninitialised
            .assign(place.variable, self.ast.exprs[target].span);
        let ty = self.program.variables[place.variable].base.ty();
        Some(StmtKind::Assign(place, self.convert(value, ty)))
    }

    fn if_statement(
        &mut self,
        arms: &[(ast::ExprId, ast::StmtId)],
        otherwise: Option<ast::StmtId>,
    ) -> (Option<StmtKind>, Flow) {
        let mut any_goes_on = false;
        let mut checked = Vec::with_capacity(arms.len());
        for &(condition, body) in arms {
            let condition = self.condition(condition);
            let (body, flow) = self.body(Some(body));
            any_goes_on |= flow == Flow::GoesOn;
            checked.extend(condition.map(|condition| (condition, body)));
        }
        let (otherwise, flow) = self.body(otherwise);
        let flow = if any_goes_on { Flow::GoesOn } else { flow };
        (
            Some(StmtKind::If {
                arms: checked,
                otherwise,
            }),
            flow,
        )
    }

    fn return_statement(&mut self, value: Option<ast::ExprId>, span: Span) -> Option<StmtKind> {
        let function = &self.program.functions[self.function.id?];
        let (name, defined) = (function.name, function.span);
        match (value, function.result.clone()) {
            (None, Returns::Nothing) => Some(StmtKind::Return(None)),
            (Some(value), Returns::Tensor(base, _)) => {
                Some(StmtKind::Return(Some(self.returned_tensor(value, base)?)))
            }
            (Some(value), Returns::Number(result)) => Some(StmtKind::Return(Some(
                self.converted(value, result.ty(), Code::Return)?,
            ))),
            (None, result) => self.fail(
                Diagnostic::new(Code::Return, format!("`{name}` must return a value"))
                    .label(span, "no value is given")
                    .label(defined, format!("returns {}", describe_result(&result)?)),
            ),
            // The error for a `void main` says that it should return a value.
            (Some(_), Returns::Nothing) if name == "main" => None,
            (Some(value), Returns::Nothing) => {
                self.expr(value, Code::Return);
                self.fail(
                    Diagnostic::new(Code::Return, format!("`{name}` cannot return a value"))
                        .label(self.ast.exprs[value].span, "a value is given")
                        .label(defined, "defined as `void`"),
                )
            }
        }
    }
}
