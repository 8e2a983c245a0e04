//! Reads the SysY that the generator writes: no comments, no escaped quotes, and one name to a declaration.

use super::{
    ASSIGNMENTS, EXTENDED, Expr, Fixity, Function, OPERATORS, Program, Statement, Type, Variable,
};

/// Parses generated text. An error shows where the generator went wrong.
pub(crate) fn parse(text: &str) -> Result<Program, String> {
    let is_extended = text.starts_with(EXTENDED);
    let rest = text.strip_prefix(EXTENDED).unwrap_or(text);
    let mut parser = Parser { rest, is_extended };
    let mut items = Vec::new();
    while !parser.peek().is_empty() {
        items.push(parser.statement()?);
    }
    Ok(Program { items, is_extended })
}

struct Parser<'a> {
    rest: &'a str,
    is_extended: bool,
}

type Parsed<T> = Result<T, String>;

impl<'a> Parser<'a> {
    /// The next token, which is empty at the end.
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let bytes = self.rest.as_bytes();
        let continues_word = |at: usize| match bytes[at] {
            b'-' => bytes[0].is_ascii_digit() && bytes[at - 1] == b'e',
            byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
        };
        let length = match bytes {
            [] => 0,
            [b'"', ..] => self.rest[1..].find('"').map_or(1, |end| end + 2),
            [b'\'', ..] => self.rest[1..].find('\'').map_or(1, |end| end + 2),
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
            [b'<', b'<', ..] | [b'>', b'>', ..] => 2,
            [
                b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
                b'=',
                ..,
            ] => 2,
            // The generator puts a sign directly before a negative number.
            [b'+', b'+', next, ..] | [b'-', b'-', next, ..]
                if self.is_extended && !next.is_ascii_digit() =>
            {
                2
            }
            [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
            _ => (0..bytes.len())
                .take_while(|&at| continues_word(at))
                .count()
                .max(1),
        };
        &self.rest[..length]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.eat(token)
            .then_some(())
            .ok_or_else(|| self.error(token))
    }

    fn error(&self, wanted: &str) -> String {
        let line = self.rest.lines().next().unwrap_or_default();
        format!("expected {wanted} before `{line}`")
    }

    /// Items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let statement = if self.eat("if") {
            let (test, then) = (self.condition()?, self.body()?);
            let otherwise = if self.eat("else") {
                self.body()?
            } else {
                Vec::new()
            };
            return Ok(Statement::If(test, then, otherwise));
        } else if self.eat("while") {
            return Ok(Statement::While(self.condition()?, self.body()?));
        } else if self.eat("do") {
            let body = self.body()?;
            self.expect("while")?;
            Statement::DoWhile(self.condition()?, body)
        } else if self.eat("for") {
            self.expect("(")?;
            let (start, test) = (self.statement()?, self.expr_before(";")?);
            let step = self.expr_before(")")?;
            return Ok(Statement::For(start.into(), [test, step], self.body()?));
        } else if self.eat("switch") {
            return Ok(Statement::Switch(self.condition()?, self.body()?));
        } else if self.eat("case") {
            return Ok(Statement::Label(Some(self.expr_before(":")?)));
        } else if self.eat("default") {
            return self.expect(":").map(|()| Statement::Label(None));
        } else if self.peek() == "{" {
            return Ok(Statement::Block(self.body()?));
        } else if self.eat("void") {
            let name = self.next().to_owned();
            return self.function(None, name);
        } else if matches!(self.peek(), "static" | "const" | "int" | "float") {
            let variable = self.variable()?;
            if self.peek() == "(" {
                return self.function(Some(variable.ty), variable.name);
            }
            Statement::Declare(variable, self.eat("=").then(|| self.expr()).transpose()?)
        } else if self.eat("break") {
            Statement::Break
        } else if self.eat("continue") {
            Statement::Continue
        } else if self.eat("return") {
            Statement::Return((self.peek() != ";").then(|| self.expr()).transpose()?)
        } else {
            match self.expr()? {
                Expr::Update("=", place, value) => Statement::Assign(*place, *value),
                other => Statement::Evaluate(other),
            }
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn body(&mut self) -> Parsed<Vec<Statement>> {
        if !self.eat("{") {
            return Ok(vec![self.statement()?]);
        }
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn function(&mut self, result: Option<Type>, name: String) -> Parsed<Statement> {
        self.expect("(")?;
        let parameters = self.list(")", Self::variable)?;
        let mut function = Function {
            result,
            name,
            parameters,
            body: Vec::new(),
        };
        if self.eat(";") {
            return Ok(Statement::Prototype(function));
        }
        function.body = self.body()?;
        Ok(Statement::Define(function))
    }

    fn variable(&mut self) -> Parsed<Variable> {
        let is_static = self.eat("static");
        let is_constant = self.eat("const");
        let ty = match self.next() {
            "int" => Type::Int,
            "float" => Type::Float,
            _ => return Err(self.error("a type")),
        };
        let name = self.next().to_owned();
        let mut dimensions = Vec::new();
        while self.eat("[") {
            dimensions.push(self.list("]", Self::expr)?.pop());
        }
        Ok(Variable {
            is_static,
            is_constant,
            ty,
            name,
            dimensions,
        })
    }

    fn expr(&mut self) -> Parsed<Expr> {
        let first = self.binary(0)?;
        if self.eat("?") {
            return Ok(Expr::Choice(
                [first, self.expr_before(":")?, self.expr()?].into(),
            ));
        }
        match ASSIGNMENTS.into_iter().find(|it| self.eat(it)) {
            Some(operator) => Ok(Expr::Update(operator, first.into(), self.expr()?.into())),
            None => Ok(first),
        }
    }

    fn expr_before(&mut self, end: &str) -> Parsed<Expr> {
        let expr = self.expr()?;
        self.expect(end).map(|()| expr)
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        self.expr_before(")")
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand();
        };
        let mut left = self.binary(level + 1)?;
        loop {
            let token = self.peek();
            let Some(operator) = operators.iter().find(|it| **it == token) else {
                return Ok(left);
            };
            self.next();
            left = Expr::Binary(operator, left.into(), self.binary(level + 1)?.into());
        }
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let token = self.next();
        match token.chars().next() {
            Some(sign @ ('-' | '+')) if token.len() == 2 => {
                Ok(Expr::Step(sign, Fixity::Prefix, self.operand()?.into()))
            }
            Some('\'') => Ok(Expr::Character(token.to_owned())),
            Some('(') if matches!(self.peek(), "int" | "float") => {
                let ty = if self.next() == "int" {
                    Type::Int
                } else {
                    Type::Float
                };
                self.expect(")")?;
                Ok(Expr::Cast(ty, self.operand()?.into()))
            }
            Some(sign @ ('-' | '+' | '!' | '~')) => Ok(Expr::Unary(sign, self.operand()?.into())),
            Some('{') => Ok(Expr::List(self.list("}", Self::expr)?)),
            Some('"') => Ok(Expr::Text(token.to_owned())),
            Some('(') => self.expr_before(")"),
            Some('0'..='9') if token.contains(['.', 'e']) => Ok(Expr::Float(token.to_owned())),
            Some('0'..='9') => token
                .parse()
                .map(Expr::Int)
                .map_err(|_| self.error("an int")),
            Some('a'..='z' | 'A'..='Z') if self.eat("(") => {
                Ok(Expr::Call(token.to_owned(), self.list(")", Self::expr)?))
            }
            Some('a'..='z' | 'A'..='Z') => {
                let mut subscripts = Vec::new();
                while self.eat("[") {
                    subscripts.push(self.expr()?);
                    self.expect("]")?;
                }
                let place = Expr::Place(token.to_owned(), subscripts);
                Ok(
                    match [("++", '+'), ("--", '-')]
                        .into_iter()
                        .find(|it| self.eat(it.0))
                    {
                        Some((_, sign)) => Expr::Step(sign, Fixity::Postfix, place.into()),
                        None => place,
                    },
                )
            }
            _ => Err(self.error(&format!("an operand, not `{token}`,"))),
        }
    }
}
