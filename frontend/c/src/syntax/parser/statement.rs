//! Statements.

use super::{Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexeme::Lexeme;
use sysyc_frontend::limits::with_stack;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Vec<StatementId>> {
        self.scoped(|it| it.braced(Self::block_item))
    }

    pub(super) fn block_item(&mut self) -> Parsed<StatementId> {
        let site = self.site();
        let kind = if self.starts_label() {
            // As in C23, a label may also stand before a declaration or end a block.
            let label = self.label()?;
            StatementKind::Labelled(label, self.add_statement(StatementKind::Empty, site))
        } else if self.eat(Lexeme::Label) {
            let names = self.separated(Self::name)?;
            self.terminated(StatementKind::LocalLabels(names))?
        } else if self.starts_declaration() {
            StatementKind::Declaration(self.declaration()?)
        } else {
            return self.statement();
        };
        Ok(self.add_statement(kind, site))
    }

    fn add_statement(&mut self, kind: StatementKind, site: Site) -> StatementId {
        self.ast.statements.push(Statement { kind, site })
    }

    fn starts_declaration(&self) -> bool {
        let first = (0..)
            .take_while(|&it| self.ahead(it) == Lexeme::Extension)
            .count();
        let is_empty_statement = self.ahead(self.after_attributes(first)) == Lexeme::Semicolon;
        (self.starts_specifiers(first) && !is_empty_statement)
            || self.ahead(first) == Lexeme::StaticAssert
            || self.starts_unknown_type()
    }

    fn starts_label(&self) -> bool {
        matches!(
            (self.peek(), self.ahead(1)),
            (Lexeme::Case | Lexeme::Default, _) | (Lexeme::Identifier, Lexeme::Colon)
        )
    }

    fn label(&mut self) -> Parsed<Label> {
        let label = if self.eat(Lexeme::Default) {
            Label::Default
        } else if self.eat(Lexeme::Case) {
            let (first, last) = self.range()?;
            Label::Case(first, last)
        } else {
            Label::Named(self.name()?)
        };
        self.expect(Lexeme::Colon)?;
        if matches!(label, Label::Named(_)) {
            self.skip_attributes()?;
        }
        Ok(label)
    }

    fn statement(&mut self) -> Parsed<StatementId> {
        self.nested(Self::chained_statement)
    }

    /// A statement that is not counted as nested, since a chain of `else if` is flat to its reader.
    fn chained_statement(&mut self) -> Parsed<StatementId> {
        let site = self.site();
        let kind = with_stack(|| self.statement_kind())?;
        Ok(self.add_statement(kind, site))
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        if self.starts_label() {
            return Ok(StatementKind::Labelled(
                self.label()?,
                self.chained_statement()?,
            ));
        }
        let rest: fn(&mut Self) -> Parsed<StatementKind> = match self.peek() {
            Lexeme::OpenBrace => return self.block().map(StatementKind::Block),
            Lexeme::If => Self::if_statement,
            Lexeme::For => |it| it.scoped(Self::for_statement),
            Lexeme::Do => Self::do_statement,
            Lexeme::While => |it| Ok(StatementKind::While(it.condition()?, it.statement()?)),
            Lexeme::Switch => |it| Ok(StatementKind::Switch(it.condition()?, it.statement()?)),
            Lexeme::Break => |it| it.terminated(StatementKind::Break),
            Lexeme::Continue => |it| it.terminated(StatementKind::Continue),
            Lexeme::Return => |it| {
                it.expression_before(Lexeme::Semicolon)
                    .map(StatementKind::Return)
            },
            Lexeme::Goto => Self::goto_statement,
            Lexeme::Asm => Self::assembly_statement,
            _ => {
                self.skip_attributes()?;
                let expr = self.expression_before(Lexeme::Semicolon)?;
                return Ok(expr.map_or(StatementKind::Empty, StatementKind::Expr));
            }
        };
        self.advance();
        rest(self)
    }

    fn terminated(&mut self, kind: StatementKind) -> Parsed<StatementKind> {
        self.expect(Lexeme::Semicolon)?;
        Ok(kind)
    }

    /// An optional expression, and then `end`.
    fn expression_before(&mut self, end: Lexeme) -> Parsed<Option<ExprId>> {
        let expr = (!self.at(end)).then(|| self.expression()).transpose()?;
        self.expect(end)?;
        Ok(expr)
    }

    fn condition(&mut self) -> Parsed<ExprId> {
        self.parenthesised(Self::expression)
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        let (condition, then) = (self.condition()?, self.statement()?);
        let otherwise = self
            .eat(Lexeme::Else)
            .then(|| self.chained_statement())
            .transpose()?;
        Ok(StatementKind::If(condition, then, otherwise))
    }

    fn do_statement(&mut self) -> Parsed<StatementKind> {
        let body = self.statement()?;
        self.expect(Lexeme::While)?;
        let condition = self.condition()?;
        self.terminated(StatementKind::DoWhile(body, condition))
    }

    fn for_statement(&mut self) -> Parsed<StatementKind> {
        let site = self.expect(Lexeme::OpenParen)?;
        let start = if self.starts_declaration() {
            StatementKind::Declaration(self.declaration()?)
        } else {
            let expr = self.expression_before(Lexeme::Semicolon)?;
            expr.map_or(StatementKind::Empty, StatementKind::Expr)
        };
        Ok(StatementKind::For {
            start: self.add_statement(start, site),
            condition: self.expression_before(Lexeme::Semicolon)?,
            step: self.expression_before(Lexeme::CloseParen)?,
            body: self.statement()?,
        })
    }

    fn goto_statement(&mut self) -> Parsed<StatementKind> {
        let kind = if self.eat(Lexeme::Star) {
            StatementKind::ComputedGoto(self.expression()?)
        } else {
            StatementKind::Goto(self.name()?)
        };
        self.terminated(kind)
    }

    fn assembly_statement(&mut self) -> Parsed<StatementKind> {
        while self.eat(Lexeme::Volatile) || self.eat(Lexeme::Inline) {}
        if self.at(Lexeme::Goto) {
            return self.fail(self.site(), "`asm goto` is not supported");
        }
        let assembly = self.parenthesised(|it| {
            Ok(Assembly {
                template: it.plain_string()?,
                is_extended: it.at(Lexeme::Colon),
                outputs: it.assembly_section(Self::assembly_operand)?,
                inputs: it.assembly_section(Self::assembly_operand)?,
                clobbers: it.assembly_section(Self::plain_string)?,
            })
        })?;
        self.terminated(StatementKind::Assembly(Box::new(assembly)))
    }

    fn assembly_section<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.eat(Lexeme::Colon) || matches!(self.peek(), Lexeme::Colon | Lexeme::CloseParen) {
            return Ok(Vec::new());
        }
        self.separated(item)
    }

    fn assembly_operand(&mut self) -> Parsed<AssemblyOperand> {
        let mut name = None;
        if self.eat(Lexeme::OpenBracket) {
            name = Some(self.name()?);
            self.expect(Lexeme::CloseBracket)?;
        }
        Ok(AssemblyOperand {
            name,
            constraint: self.plain_string()?,
            value: self.parenthesised(Self::expression)?,
        })
    }
}
