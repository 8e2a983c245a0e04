//! Expressions. The binary operators are parsed by precedence climbing, so a long sum is a loop.

use super::{Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexeme::Lexeme;
use crate::syntax::literal::{self, StringLiteral};
use crate::types::Integer;

enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

/// An operator, and how tightly it binds.
fn infix(lexeme: Lexeme) -> Option<(Infix, u8)> {
    let compare = BinaryOp::Compare;
    let (op, precedence) = match lexeme {
        Lexeme::OrOr => return Some((Infix::Logical(LogicalOp::Or), 1)),
        Lexeme::AndAnd => return Some((Infix::Logical(LogicalOp::And), 2)),
        Lexeme::Bar => (BinaryOp::Or, 3),
        Lexeme::Caret => (BinaryOp::Xor, 4),
        Lexeme::Ampersand => (BinaryOp::And, 5),
        Lexeme::Equal => (compare(Relation::Equal), 6),
        Lexeme::NotEqual => (compare(Relation::NotEqual), 6),
        Lexeme::Less => (compare(Relation::Less), 7),
        Lexeme::LessEqual => (compare(Relation::LessEqual), 7),
        Lexeme::Greater => (compare(Relation::Greater), 7),
        Lexeme::GreaterEqual => (compare(Relation::GreaterEqual), 7),
        Lexeme::ShiftLeft => (BinaryOp::ShiftLeft, 8),
        Lexeme::ShiftRight => (BinaryOp::ShiftRight, 8),
        Lexeme::Plus => (BinaryOp::Add, 9),
        Lexeme::Minus => (BinaryOp::Subtract, 9),
        Lexeme::Star => (BinaryOp::Multiply, 10),
        Lexeme::Slash => (BinaryOp::Divide, 10),
        Lexeme::Percent => (BinaryOp::Remainder, 10),
        _ => return None,
    };
    Some((Infix::Binary(op), precedence))
}

fn compound_assignment(lexeme: Lexeme) -> Option<BinaryOp> {
    Some(match lexeme {
        Lexeme::PlusAssign => BinaryOp::Add,
        Lexeme::MinusAssign => BinaryOp::Subtract,
        Lexeme::StarAssign => BinaryOp::Multiply,
        Lexeme::SlashAssign => BinaryOp::Divide,
        Lexeme::PercentAssign => BinaryOp::Remainder,
        Lexeme::AmpersandAssign => BinaryOp::And,
        Lexeme::BarAssign => BinaryOp::Or,
        Lexeme::CaretAssign => BinaryOp::Xor,
        Lexeme::ShiftLeftAssign => BinaryOp::ShiftLeft,
        Lexeme::ShiftRightAssign => BinaryOp::ShiftRight,
        _ => return None,
    })
}

fn prefix(lexeme: Lexeme) -> Option<UnaryOp> {
    Some(match lexeme {
        Lexeme::Plus => UnaryOp::Plus,
        Lexeme::Minus => UnaryOp::Negate,
        Lexeme::Tilde => UnaryOp::Complement,
        Lexeme::Bang => UnaryOp::Not,
        Lexeme::Star => UnaryOp::Dereference,
        Lexeme::Ampersand => UnaryOp::AddressOf,
        _ => return None,
    })
}

fn step(lexeme: Lexeme) -> Option<BinaryOp> {
    match lexeme {
        Lexeme::PlusPlus => Some(BinaryOp::Add),
        Lexeme::MinusMinus => Some(BinaryOp::Subtract),
        _ => None,
    }
}

impl Parser<'_> {
    fn add_expr(&mut self, kind: ExprKind, site: Site) -> ExprId {
        self.ast.exprs.push(Expr { kind, site })
    }

    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.at(Lexeme::Comma) {
            let site = self.advance();
            let right = self.assignment()?;
            left = self.add_expr(ExprKind::Comma(left, right), site);
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let target = self.conditional()?;
        let op = compound_assignment(self.peek());
        if op.is_none() && !self.at(Lexeme::Assign) {
            return Ok(target);
        }
        let site = self.advance();
        let value = self.nested(Self::assignment)?;
        Ok(self.add_expr(ExprKind::Assign(op, target, value), site))
    }

    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let condition = self.binary(0)?;
        if !self.at(Lexeme::Question) {
            return Ok(condition);
        }
        let site = self.advance();
        self.nested(|it| {
            let then = (!it.at(Lexeme::Colon))
                .then(|| it.expression())
                .transpose()?;
            it.expect(Lexeme::Colon)?;
            let otherwise = it.conditional()?;
            Ok(it.add_expr(ExprKind::Conditional(condition, then, otherwise), site))
        })
    }

    /// An expression of the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<ExprId> {
        let mut left = self.unary()?;
        while let Some((op, precedence)) = infix(self.peek()).filter(|it| it.1 > floor) {
            let site = self.advance();
            let right = self.binary(precedence)?;
            let kind = match op {
                Infix::Binary(op) => ExprKind::Binary(op, left, right),
                Infix::Logical(op) => ExprKind::Logical(op, left, right),
            };
            left = self.add_expr(kind, site);
        }
        Ok(left)
    }

    /// A cast expression or a unary one. Every cycle of the grammar's expressions passes through here.
    fn unary(&mut self) -> Parsed<ExprId> {
        self.nested(|it| {
            let (site, lexeme) = (it.site(), it.peek());
            let kind = if let Some(op) = prefix(lexeme) {
                it.advance();
                ExprKind::Unary(op, it.unary()?)
            } else if let Some(op) = step(lexeme) {
                it.advance();
                ExprKind::Step(op, Fixity::Prefix, it.unary()?)
            } else if it.eat(Lexeme::Extension) {
                return it.unary();
            } else if it.eat(Lexeme::AndAnd) {
                ExprKind::LabelAddress(it.name()?)
            } else if it.eat(Lexeme::Sizeof) {
                ExprKind::SizeOf(it.subject()?)
            } else if it.eat(Lexeme::Alignof) {
                ExprKind::AlignOf(it.subject()?)
            } else if it.opens_type() {
                match it.subject()? {
                    Subject::Type(ty) => ExprKind::Cast(ty, it.unary()?),
                    Subject::Expr(literal) => return Ok(literal),
                }
            } else {
                let primary = it.primary()?;
                return it.postfix(primary);
            };
            Ok(it.add_expr(kind, site))
        })
    }

    fn opens_type(&self) -> bool {
        self.at(Lexeme::OpenParen) && self.starts_specifiers(1)
    }

    /// A type in parentheses, or a unary expression, which may be a compound literal that starts with one.
    fn subject(&mut self) -> Parsed<Subject> {
        if !self.opens_type() {
            return self.unary().map(Subject::Expr);
        }
        let site = self.site();
        let ty = self.parenthesised(Self::type_name)?;
        if !self.at(Lexeme::OpenBrace) {
            return Ok(Subject::Type(ty));
        }
        let kind = ExprKind::CompoundLiteral(ty, self.initialiser()?);
        let literal = self.add_expr(kind, site);
        self.postfix(literal).map(Subject::Expr)
    }

    fn postfix(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        loop {
            let mut site = self.site();
            let kind = if let Some(op) = step(self.peek()) {
                self.advance();
                ExprKind::Step(op, Fixity::Postfix, operand)
            } else if self.eat(Lexeme::OpenBracket) {
                let index = self.expression()?;
                self.expect(Lexeme::CloseBracket)?;
                ExprKind::Index(operand, index)
            } else if self.at(Lexeme::OpenParen) {
                site = self.ast.exprs[operand].site;
                let arguments = self.parenthesised(|it| match it.peek() {
                    Lexeme::CloseParen => Ok(Vec::new()),
                    _ => it.separated(Self::assignment),
                })?;
                ExprKind::Call(operand, arguments)
            } else if self.eat(Lexeme::Dot) {
                ExprKind::Member(operand, self.name()?)
            } else if self.eat(Lexeme::Arrow) {
                ExprKind::Arrow(operand, self.name()?)
            } else {
                return Ok(operand);
            };
            operand = self.add_expr(kind, site);
        }
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let site = self.site();
        let kind = match self.peek() {
            Lexeme::Identifier if !self.starts_specifiers(0) => {
                ExprKind::Name(self.name()?.spelling)
            }
            Lexeme::Number => self.constant(literal::number)?,
            Lexeme::Character => self.constant(literal::character)?,
            Lexeme::String => ExprKind::String(self.string()?),
            Lexeme::OpenParen if self.ahead(1) == Lexeme::OpenBrace => {
                ExprKind::Statements(self.parenthesised(Self::block)?)
            }
            Lexeme::OpenParen => return self.parenthesised(Self::expression),
            Lexeme::Generic => {
                let associations = |it: &mut Self| it.separated(Self::association);
                self.special_form(Self::assignment, associations, ExprKind::Generic)?
            }
            Lexeme::VaArg => {
                self.special_form(Self::assignment, Self::type_name, ExprKind::VaArg)?
            }
            Lexeme::Offsetof => {
                self.special_form(Self::type_name, Self::member_path, ExprKind::OffsetOf)?
            }
            Lexeme::TypesCompatible => {
                self.special_form(Self::type_name, Self::type_name, ExprKind::TypesCompatible)?
            }
            _ => return self.expected("an expression"),
        };
        Ok(self.add_expr(kind, site))
    }

    /// `keyword(first, second)`, which is no call because a part of it is not an expression.
    fn special_form<A, B>(
        &mut self,
        first: fn(&mut Self) -> Parsed<A>,
        second: fn(&mut Self) -> Parsed<B>,
        build: fn(A, B) -> ExprKind,
    ) -> Parsed<ExprKind> {
        self.advance();
        self.parenthesised(|it| {
            let first = first(it)?;
            it.expect(Lexeme::Comma)?;
            Ok(build(first, second(it)?))
        })
    }

    fn association(&mut self) -> Parsed<(Option<TypeNameId>, ExprId)> {
        let ty = (!self.eat(Lexeme::Default))
            .then(|| self.type_name())
            .transpose()?;
        self.expect(Lexeme::Colon)?;
        Ok((ty, self.assignment()?))
    }

    fn member_path(&mut self) -> Parsed<Vec<Designator>> {
        let mut path = vec![Designator::Member(self.name()?)];
        path.extend(self.designators()?);
        Ok(path)
    }

    fn constant(&mut self, read: fn(&str) -> Result<literal::Number, String>) -> Parsed<ExprKind> {
        let site = self.advance();
        let number = read(self.text(site)).or_else(|message| self.fail(site, message))?;
        Ok(ExprKind::Number(number))
    }

    fn string(&mut self) -> Parsed<StringLiteral> {
        let site = self.expect(Lexeme::String)?;
        let mut texts = vec![self.text(site)];
        while self.at(Lexeme::String) {
            let next = self.advance();
            texts.push(self.text(next));
        }
        literal::string(&texts).or_else(|message| self.fail(site, message))
    }

    /// A string that is for the compiler, such as the name of a section.
    pub(super) fn plain_string(&mut self) -> Parsed<String> {
        let site = self.site();
        let string = self.string()?;
        if string.element != Integer::Char {
            return self.fail(site, "a wide string is not allowed here");
        }
        Ok(String::from_utf8_lossy(&string.bytes[..string.bytes.len() - 1]).into_owned())
    }
}
