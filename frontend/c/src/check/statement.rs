//! Statements, which become labels and jumps (C17 6.8).

use sysyc_frontend::limits::with_stack;

use super::{Checked, Checker};
use crate::syntax::ast::{self, StatementKind as Syntax};
use crate::typed::*;
use crate::types::Type;

impl Checker<'_, '_> {
    /// Checks the items of the innermost scope, and leaves the regions that they began.
    pub(super) fn block_items(&mut self, items: &[ast::StatementId]) {
        self.closing_regions(|it| items.iter().for_each(|&item| it.statement(item)));
    }

    fn closing_regions(&mut self, check: impl FnOnce(&mut Self)) {
        let outer = self.body.jumps.region;
        check(self);
        let exit = self.leave_regions(outer);
        if exit.from != exit.to {
            self.emit(Statement::Leave(exit));
        }
    }

    pub(super) fn statement(&mut self, id: ast::StatementId) {
        let statement = &self.ast.statements[id];
        // An error has been reported, and ends nothing larger than the statement.
        let _ = with_stack(|| self.at(statement.site, |it| it.statement_kind(&statement.kind)));
    }

    fn statement_kind(&mut self, kind: &Syntax) -> Checked<()> {
        match *kind {
            Syntax::Empty => {}
            Syntax::Expr(expr) => self.evaluate(expr)?,
            Syntax::Declaration(declaration) => self.declaration(declaration),
            Syntax::LocalLabels(ref names) => {
                names.iter().for_each(|&it| self.declare_local_label(it))
            }
            Syntax::Block(ref items) => self.scoped(|it| it.block_items(items)),
            Syntax::If(condition, then, otherwise) => {
                self.scoped(|it| it.if_statement(condition, then, otherwise))
            }
            Syntax::Switch(value, body) => self.scoped(|it| it.switch(value, body))?,
            Syntax::While(condition, body) => {
                self.scoped(|it| it.for_loop(Some(condition), None, body))
            }
            Syntax::DoWhile(body, condition) => self.scoped(|it| it.do_loop(body, condition)),
            Syntax::For {
                start,
                condition,
                step,
                body,
            } => self.scoped(|it| {
                it.closing_regions(|it| {
                    it.loop_start(start);
                    it.for_loop(condition, step, body);
                });
            }),
            Syntax::Labelled(label, statement) => {
                let _ = match label {
                    ast::Label::Named(name) => self.named_label(name),
                    ast::Label::Case(first, last) => self.case_label(first, last),
                    ast::Label::Default => self.default_label(),
                };
                self.statement(statement);
            }
            Syntax::Goto(name) => self.goto(name),
            Syntax::ComputedGoto(target) => self.computed_goto(target)?,
            Syntax::Break => match self.body.jumps.on_break {
                Some(label) => self.jump(label),
                None => return self.fail("`break` is not in a loop or a `switch`"),
            },
            Syntax::Continue => match self.body.jumps.on_continue {
                Some(label) => self.jump(label),
                None => return self.fail("`continue` is not in a loop"),
            },
            Syntax::Return(value) => self.return_statement(value)?,
            Syntax::Assembly(ref assembly) => self.assembly(assembly)?,
        }
        Ok(())
    }

    fn evaluate(&mut self, expr: ast::ExprId) -> Checked<()> {
        let value = self.value(expr)?;
        self.emit(Statement::Evaluate(value));
        Ok(())
    }

    fn branch(&mut self, condition: ast::ExprId, then: LabelId, otherwise: LabelId) {
        if let Ok(condition) = self.condition(condition) {
            self.emit(Statement::Branch(condition, then, otherwise));
        }
    }

    fn if_statement(
        &mut self,
        condition: ast::ExprId,
        then: ast::StatementId,
        otherwise: Option<ast::StatementId>,
    ) {
        let [start, end] = ["if.then", "if.end"].map(|it| self.add_label(it));
        let other = otherwise.map_or(end, |_| self.add_label("if.else"));
        self.branch(condition, start, other);
        self.emit(Statement::Label(start));
        self.statement(then);
        if let Some(otherwise) = otherwise {
            self.jump(end);
            self.emit(Statement::Label(other));
            self.statement(otherwise);
        }
        self.emit(Statement::Label(end));
    }

    fn loop_start(&mut self, start: ast::StatementId) {
        use ast::Storage::{Auto, Register};
        if let Syntax::Declaration(id) = self.ast.statements[start].kind
            && let ast::Declaration::List(specifiers, list) = &self.ast.declarations[id]
        {
            let is_function = |it: &ast::Declared| {
                matches!(
                    it.declarator.derivations.last(),
                    Some(ast::Derivation::Function(_))
                )
            };
            if !matches!(specifiers.storage, None | Some(Auto | Register))
                || list.iter().any(is_function)
            {
                let _ = self.fail_at::<()>(
                    specifiers.site,
                    "a `for` can declare only automatic variables",
                );
            }
        }
        self.statement(start);
    }

    fn for_loop(
        &mut self,
        condition: Option<ast::ExprId>,
        step: Option<ast::ExprId>,
        body: ast::StatementId,
    ) {
        let [test, start, end] =
            ["loop.test", "loop.body", "loop.end"].map(|it| self.add_label(it));
        let next = step.map_or(test, |_| self.add_label("loop.step"));
        self.emit(Statement::Label(test));
        if let Some(condition) = condition {
            self.branch(condition, start, end);
            self.emit(Statement::Label(start));
        }
        self.loop_body(body, end, next);
        if let Some(step) = step {
            self.emit(Statement::Label(next));
            let _ = self.evaluate(step);
        }
        self.jump(test);
        self.emit(Statement::Label(end));
    }

    fn do_loop(&mut self, body: ast::StatementId, condition: ast::ExprId) {
        let [start, test, end] = ["do.body", "do.test", "do.end"].map(|it| self.add_label(it));
        self.emit(Statement::Label(start));
        self.loop_body(body, end, test);
        self.emit(Statement::Label(test));
        self.branch(condition, start, end);
        self.emit(Statement::Label(end));
    }

    fn loop_body(&mut self, body: ast::StatementId, on_break: LabelId, on_continue: LabelId) {
        let jumps = &mut self.body.jumps;
        let outer = (
            jumps.on_break.replace(on_break),
            jumps.on_continue.replace(on_continue),
        );
        self.statement(body);
        (self.body.jumps.on_break, self.body.jumps.on_continue) = outer;
    }

    fn return_statement(&mut self, value: Option<ast::ExprId>) -> Checked<()> {
        let result = self.body.result.expect("statements are in functions");
        let value = match value.map(|it| self.value(it)).transpose()? {
            Some(value) if result.is_void() => {
                if !self.type_of(value).is_void() {
                    self.warn("this function returns `void`, so the value is dropped");
                }
                Some(self.convert(value, Type::VOID))
            }
            Some(value) => Some(self.assigned(value, result)?),
            None if result.is_void() => None,
            None => {
                self.warn(format!(
                    "this function returns {}, but no value is given",
                    self.show(result)
                ));
                None
            }
        };
        let from = self.departure();
        self.emit(Statement::Return(value, from, self.site));
        Ok(())
    }

    /// `({ ... })`, whose value is that of its last statement.
    pub(super) fn statement_expression(&mut self, items: &[ast::StatementId]) -> Checked<ExprId> {
        if self.body.result.is_none() {
            return self.fail("a statement expression is allowed only in a function");
        }
        let (outer_statements, outer_region) = (
            std::mem::take(&mut self.body.statements),
            self.body.jumps.region,
        );
        self.enter_region("a statement expression", None);
        self.body.jumps.expression_depth += 1;
        let value = self.scoped(|it| {
            let Some((&last, rest)) = items.split_last() else {
                return Ok(None);
            };
            rest.iter().for_each(|&item| it.statement(item));
            if let Syntax::Expr(value) = it.ast.statements[last].kind {
                return it.value(value).map(Some);
            }
            it.statement(last);
            Ok(None)
        });
        self.body.jumps.expression_depth -= 1;
        let exit = self.leave_regions(outer_region);
        let statements = std::mem::replace(&mut self.body.statements, outer_statements);
        let value = value?;
        if let Some(constant) = value.filter(|&it| statements.is_empty() && self.is_number(it)) {
            return Ok(constant);
        }
        let ty = value.map_or(Type::VOID, |it| self.type_of(it));
        Ok(self.node(ExprKind::Statements(statements, value, exit), ty))
    }
}
