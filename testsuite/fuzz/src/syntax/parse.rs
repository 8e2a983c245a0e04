//! Reads the SysY that the generator writes: no comments, no escaped quotes, and one name to a declaration.

use super::{Expr, Function, OPERATORS, Program, Statement, Type, Variable};

/// Parses generated text. An error shows where the generator went wrong.
pub(crate) fn parse(text: &str) -> Result<Program, String> {
    let mut parser = Parser { rest: text };
    let mut items = Vec::new();
    while !parser.peek().is_empty() {
        items.push(parser.statement()?);
    }
    Ok(Program { items })
}

struct Parser<'a> {
    rest: &'a str,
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
            let (test, then) = (self.operand()?, self.body()?);
            let otherwise = if self.eat("else") {
                self.body()?
            } else {
                Vec::new()
            };
            return Ok(Statement::If(test, then, otherwise));
        } else if self.eat("while") {
            return Ok(Statement::While(self.operand()?, self.body()?));
        } else if self.peek() == "{" {
            return Ok(Statement::Block(self.body()?));
        } else if self.eat("void") {
            let name = self.next().to_owned();
            return self.function(None, name);
        } else if matches!(self.peek(), "const" | "int" | "float") {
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
            let first = self.expr()?;
            match self.eat("=") {
                true => Statement::Assign(first, self.expr()?),
                false => Statement::Evaluate(first),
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
        Ok(Statement::Define(Function {
            result,
            name,
            parameters: self.list(")", Self::variable)?,
            body: self.body()?,
        }))
    }

    fn variable(&mut self) -> Parsed<Variable> {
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
            is_constant,
            ty,
            name,
            dimensions,
        })
    }

    fn expr(&mut self) -> Parsed<Expr> {
        self.binary(0)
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
            Some(sign @ ('-' | '+' | '!')) => Ok(Expr::Unary(sign, self.operand()?.into())),
            Some('{') => Ok(Expr::List(self.list("}", Self::expr)?)),
            Some('"') => Ok(Expr::Text(token.to_owned())),
            Some('(') => {
                let inner = self.expr()?;
                self.expect(")")?;
                Ok(inner)
            }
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
                Ok(Expr::Place(token.to_owned(), subscripts))
            }
            _ => Err(self.error(&format!("an operand, not `{token}`,"))),
        }
    }
}
