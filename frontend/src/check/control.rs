//! Loops and `switch`, and the jumps out of them.
//!
//! All three loops become one kind of statement. Their parts are checked in the order of the text,
//! which is the order that `uninitialised` goes by.

use rustc_hash::FxHashMap;
use sysyc_middle::ir::Span;

use super::Checker;
use super::statement::Flow;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast;
use crate::typed::*;

/// What a loop has besides its body.
#[derive(Clone, Copy)]
pub(super) enum Header<'h> {
    /// The condition and the step of a `while` or a `for`.
    Before(Option<ast::ExprId>, &'h [ast::StmtId]),
    /// The condition of a `do`.
    After(ast::ExprId),
}

impl Checker<'_, '_> {
    pub(super) fn loop_statement(
        &mut self,
        header: Header<'_>,
        body: ast::StmtId,
        span: Span,
    ) -> (Option<StmtKind>, Flow) {
        self.function.uninitialised.enter_loop(span);
        let (mut condition, mut step) = (None, Vec::new());
        if let Header::Before(test, actions) = header {
            condition = match test {
                Some(test) => self.condition(test),
                None => Some(self.add_constant(true, span)),
            };
            self.statements(actions, &mut step);
        }
        self.function.breaks.push(false);
        self.function.continues.push(false);
        let (body, body_flow) = self.body(Some(body));
        let has_break = self.function.breaks.pop() == Some(true);
        let has_continue = self.function.continues.pop() == Some(true);
        if let Header::After(test) = header {
            condition = self.condition(test);
        }
        self.function.uninitialised.leave_loop();

        let is_tested_first = matches!(header, Header::Before(..));
        let is_tested = is_tested_first || has_continue || body_flow == Flow::GoesOn;
        let always_holds = condition.and_then(|it| self.as_constant(it)) == Some(true.into());
        let flow = match has_break || (is_tested && !always_holds) {
            true => Flow::GoesOn,
            false => Flow::Leaves,
        };
        let checked = condition.map(|condition| Loop {
            condition,
            is_tested_first,
            body,
            step,
        });
        (checked.map(StmtKind::Loop), flow)
    }

    pub(super) fn switch(
        &mut self,
        value: ast::ExprId,
        body: &[ast::StmtId],
    ) -> (Option<StmtKind>, Flow) {
        let value = self.integer(value, "the value of a `switch`", Code::Operand);
        self.scopes.open();
        self.function.breaks.push(false);
        let mut sections: Vec<(Option<i32>, Vec<StmtId>)> = Vec::new();
        let (mut seen, mut unreached, mut flow) = (FxHashMap::default(), Vec::new(), Flow::GoesOn);
        for &stmt in body {
            if let ast::Stmt {
                kind: ast::StmtKind::Label(label),
                span,
            } = self.ast.stmts[stmt]
            {
                let label = self.label(label, span, &mut seen);
                sections.extend(label.map(|it| (it, Vec::new())));
                flow = Flow::GoesOn;
                continue;
            }
            let out = sections.last_mut().map_or(&mut unreached, |it| &mut it.1);
            if self.statements(&[stmt], out) == Flow::Leaves {
                flow = Flow::Leaves;
            }
        }
        if self.function.breaks.pop() == Some(true) || !seen.contains_key(&None) {
            flow = Flow::GoesOn;
        }
        self.scopes.close();
        (value.map(|it| StmtKind::Switch(it, sections)), flow)
    }

    /// The value of a label, which must not be among those `seen`. That of `default` is `None`.
    fn label(
        &mut self,
        value: Option<ast::ExprId>,
        span: Span,
        seen: &mut FxHashMap<Option<i32>, Span>,
    ) -> Option<Option<i32>> {
        let what = "the value of a `case`";
        let value = match value {
            Some(expr) => Some(
                self.constant(expr, what, |it| it.integer(expr, what, Code::Operand))?
                    .as_i32(),
            ),
            None => None,
        };
        let Some(earlier) = seen.insert(value, span) else {
            return Some(value);
        };
        let label = value.map_or("default".to_owned(), |it| format!("case {it}"));
        let error = Diagnostic::new(Code::Label, format!("this `switch` has `{label}` twice"));
        self.fail(
            error
                .label(span, "again here")
                .label(earlier, "already here"),
        )
    }

    pub(super) fn break_statement(&mut self, span: Span) -> Option<StmtKind> {
        let Some(has_break) = self.function.breaks.last_mut() else {
            return self.fail(self.stray_jump("break", "loop or `switch`", span));
        };
        *has_break = true;
        Some(StmtKind::Break)
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> Option<StmtKind> {
        let Some(has_continue) = self.function.continues.last_mut() else {
            return self.fail(self.stray_jump("continue", "loop", span));
        };
        *has_continue = true;
        Some(StmtKind::Continue)
    }

    /// `wanted` is what the extended dialect would take around it.
    fn stray_jump(&self, keyword: &str, wanted: &str, span: Span) -> Diagnostic {
        let wanted = if self.ast.options.is_extended() {
            wanted
        } else {
            "`while`"
        };
        Diagnostic::new(Code::StrayJump, format!("`{keyword}` outside a loop"))
            .label(span, format!("no {wanted} encloses this"))
    }
}

pub(super) fn stray_label(span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::Label,
        "a label must stand directly in the braces of a `switch`",
    )
    .label(span, "this does not")
}
