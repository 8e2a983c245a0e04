//! Writes a program's twin in C, with everything spelt out that C leaves open and SysY does not.
//!
//! Integer arithmetic goes through `runtime/twin.h`, conversions are explicit, and wherever a call
//! or an assignment could show the order of evaluation, operands go through temporaries from left to
//! right. Only an array's initialiser is left to C, so it must hold neither.

use std::collections::HashMap;

use crate::syntax::{Expr, Fixity, Function, Program, Statement, Type, Variable};

const PRELUDE: &str = include_str!("../runtime/twin.h");

/// One C file whose executable runs the twin of `programs[N]` when given the argument N.
pub(crate) fn translate(programs: &[&Program]) -> String {
    let mut text = PRELUDE.to_owned();
    let mut mains = String::new();
    for (index, program) in programs.iter().enumerate() {
        let mut twin = Twin {
            prefix: format!("p{index}_"),
            ..Twin::default()
        };
        text.extend(program.items.iter().map(|item| twin.statement(item)));
        mains += &format!("p{index}_main, ");
    }
    text + &format!("int (*const twins[])(void) = {{{mains}}};\n")
}

#[derive(Default)]
struct Twin<'a> {
    prefix: String,
    /// No generated name hides another, so the latest declaration is the right one.
    variables: HashMap<&'a str, Type>,
    functions: HashMap<&'a str, &'a Function>,
    result: Option<Type>,
    temporaries: usize,
}

/// An expression in C. The type of an array is that of its elements.
struct Typed(String, Type);

impl<'a> Twin<'a> {
    fn block(&mut self, statements: &'a [Statement]) -> String {
        let lines: String = statements.iter().map(|it| self.statement(it)).collect();
        format!("{{\n{lines}}}\n")
    }

    fn statement(&mut self, statement: &'a Statement) -> String {
        match statement {
            Statement::Define(function) => self.header(function) + &self.block(&function.body),
            Statement::Prototype(function) => self.header(function) + ";\n",
            Statement::Declare(variable, None) => format!("{};\n", self.declare(variable)),
            Statement::Declare(variable, Some(value)) => {
                let value = self.converted(value, variable.ty);
                format!("{} = {value};\n", self.declare(variable))
            }
            Statement::Assign(place, value) => {
                let Typed(target, ty) = self.expr(place);
                let operands = vec![format!("&{target}"), self.converted(value, ty)];
                let is_ordered = place.has_effect() || value.has_effect();
                self.apply(operands, is_ordered, |it| format!("*{} = {}", it[0], it[1])) + ";\n"
            }
            Statement::Evaluate(value) => self.expr(value).0 + ";\n",
            Statement::Block(body) => self.block(body),
            Statement::If(test, then, otherwise) => {
                let (test, then) = (self.expr(test).0, self.block(then));
                format!("if ({test}) {then} else {}", self.block(otherwise))
            }
            Statement::While(test, body) => {
                format!("while ({}) {}", self.expr(test).0, self.block(body))
            }
            Statement::DoWhile(test, body) => {
                format!("do {} while ({});\n", self.block(body), self.expr(test).0)
            }
            Statement::For(start, [test, step], body) => {
                let (start, test, step) =
                    (self.statement(start), self.expr(test).0, self.expr(step).0);
                format!("for ({start} {test}; {step}) {}", self.block(body))
            }
            Statement::Switch(value, body) => {
                format!("switch ({}) {}", self.expr(value).0, self.block(body))
            }
            Statement::Label(Some(value)) => format!("case {}:;\n", self.expr(value).0),
            Statement::Label(None) => "default:;\n".to_owned(),
            Statement::Break => "break;\n".to_owned(),
            Statement::Continue => "continue;\n".to_owned(),
            Statement::Return(value) => match (value, self.result) {
                (Some(value), Some(ty)) => format!("return {};\n", self.converted(value, ty)),
                _ => "return;\n".to_owned(),
            },
        }
    }

    fn header(&mut self, function: &'a Function) -> String {
        self.functions.insert(&function.name, function);
        self.result = function.result;
        let result = function
            .result
            .map_or("void".to_owned(), |it| it.to_string());
        let parameters: Vec<_> = function
            .parameters
            .iter()
            .map(|it| self.declare(it))
            .collect();

        format!(
            "{result} {}{}({}) ",
            self.prefix,
            function.name,
            parameters.join(", ")
        )
    }

    fn declare(&mut self, variable: &'a Variable) -> String {
        self.variables.insert(&variable.name, variable.ty);
        let storage = if variable.is_static { "static " } else { "" };
        let mut text = format!("{storage}{} {}{}", variable.ty, self.prefix, variable.name);
        for dimension in &variable.dimensions {
            let extent = dimension.as_ref().map(|it| self.expr(it).0);
            text += &format!("[{}]", extent.unwrap_or_default());
        }
        text
    }

    fn converted(&mut self, expr: &Expr, ty: Type) -> String {
        if let Expr::List(elements) = expr {
            let elements: Vec<_> = elements.iter().map(|it| self.converted(it, ty)).collect();
            return format!("{{{}}}", elements.join(", "));
        }
        convert(self.expr(expr), ty)
    }

    fn expr(&mut self, expr: &Expr) -> Typed {
        let is_ordered = expr.operands().into_iter().any(Expr::has_effect);
        match expr {
            Expr::Int(value) => Typed(format!("(int){value}u"), Type::Int),
            Expr::Float(text) => Typed(format!("{text}f"), Type::Float),
            Expr::Text(text) | Expr::Character(text) => Typed(text.clone(), Type::Int),
            Expr::List(_) => unreachable!("braces stand only in an initialiser"),
            Expr::Place(name, subscripts) => {
                let subscripts = subscripts.iter().map(|it| self.expr(it).0).collect();
                let array = format!("&{}{name}", self.prefix);
                let address = self.apply(subscripts, is_ordered, |subscripts| {
                    (subscripts.iter()).fold(array, |place, it| format!("{place}[{it}]"))
                });
                Typed(format!("(*{address})"), self.variables[name.as_str()])
            }
            Expr::Call(name, arguments) => self.call(name, arguments, is_ordered),
            Expr::Cast(ty, operand) => Typed(self.converted(operand, *ty), *ty),
            Expr::Choice(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|it| self.expr(it));
                let ty = if then.1 == otherwise.1 {
                    then.1
                } else {
                    Type::Float
                };
                Typed(
                    format!(
                        "({} ? {} : {})",
                        test.0,
                        convert(then, ty),
                        convert(otherwise, ty)
                    ),
                    ty,
                )
            }
            Expr::Update(operator, place, value) => {
                self.update(operator.trim_end_matches('='), place, value, Fixity::Prefix)
            }
            Expr::Step(sign, fixity, place) => {
                self.update(&sign.to_string(), place, &Expr::Int(1), *fixity)
            }
            Expr::Unary(sign, operand) => match (sign, self.expr(operand)) {
                ('!', Typed(text, _)) => Typed(format!("(!{text})"), Type::Int),
                ('-', Typed(text, Type::Int)) => Typed(format!("WRAP(0, -, {text})"), Type::Int),
                (_, Typed(text, ty)) => Typed(format!("({sign}{text})"), ty),
            },
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.binary(operator, left, right, is_ordered)
            }
        }
    }

    /// Takes the address, reads the old value unless `operator` is empty, and only then evaluates `value`.
    fn update(&mut self, operator: &str, place: &Expr, value: &Expr, fixity: Fixity) -> Typed {
        let (Typed(target, ty), mut value) = (self.expr(place), self.expr(value));
        let [address, old] = [(); 2].map(|()| self.temporary());
        let mut steps = format!("{ty} *{address} = &{target}; ");
        if !operator.is_empty() {
            steps += &format!("{ty} {old} = *{address}; ");
            value = self.binary(operator, Typed(old.clone(), ty), value, false);
        }
        let (new, value) = (self.temporary(), convert(value, ty));
        let result = if fixity == Fixity::Postfix {
            &old
        } else {
            &new
        };
        Typed(
            format!("({{ {steps}{ty} {new} = {value}; *{address} = {new}; {result}; }})"),
            ty,
        )
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("t{}", self.temporaries)
    }

    fn binary(&mut self, operator: &str, left: Typed, right: Typed, is_ordered: bool) -> Typed {
        if matches!(operator, "&&" | "||") {
            return Typed(format!("({} {operator} {})", left.0, right.0), Type::Int);
        }
        let ty = if left.1 == right.1 {
            left.1
        } else {
            Type::Float
        };
        let operands = vec![convert(left, ty), convert(right, ty)];
        let text = self.apply(operands, is_ordered, |it| match (operator, ty) {
            ("+" | "-" | "*", Type::Int) => format!("WRAP({}, {operator}, {})", it[0], it[1]),
            ("/", Type::Int) => format!("quotient({}, {})", it[0], it[1]),
            ("<<", _) => format!("WRAP({}, <<, {} & 31)", it[0], it[1]),
            (">>", _) => format!("({} >> ({} & 31))", it[0], it[1]),
            ("%", _) => format!("modulo({}, {})", it[0], it[1]),
            _ => format!("({} {operator} {})", it[0], it[1]),
        });
        Typed(
            text,
            if "+-*/".contains(operator) {
                ty
            } else {
                Type::Int
            },
        )
    }

    fn call(&mut self, name: &str, arguments: &[Expr], is_ordered: bool) -> Typed {
        let (callee, result, parameters) = match self.functions.get(name) {
            Some(function) => {
                let parameters = function.parameters.iter().map(|it| it.ty).collect();
                (
                    format!("{}{name}", self.prefix),
                    function.result,
                    parameters,
                )
            }
            None => {
                let result = (name == "getfloat").then_some(Type::Float);
                let parameters = match name {
                    "putfloat" | "getfarray" => vec![Type::Float],
                    "putfarray" => vec![Type::Int, Type::Float],
                    "putf" => arguments.iter().map(|it| self.expr(it).1).collect(),
                    _ => vec![Type::Int; arguments.len()],
                };
                (name.to_owned(), result, parameters)
            }
        };
        let arguments = arguments.iter().zip(parameters);
        let arguments = arguments.map(|(it, ty)| self.converted(it, ty)).collect();
        let text = self.apply(arguments, is_ordered, |it| {
            format!("{callee}({})", it.join(", "))
        });
        Typed(text, result.unwrap_or(Type::Int))
    }

    /// Applies `operation` to `operands`, having first evaluated them one by one if `is_ordered`.
    fn apply(
        &mut self,
        mut operands: Vec<String>,
        is_ordered: bool,
        operation: impl FnOnce(&[String]) -> String,
    ) -> String {
        if !is_ordered {
            return operation(&operands);
        }
        let mut steps = String::new();
        for operand in &mut operands {
            let temporary = self.temporary();
            steps += &format!("__auto_type {temporary} = {operand}; ");
            *operand = temporary;
        }
        format!("({{ {steps}{}; }})", operation(&operands))
    }
}

fn convert(Typed(text, from): Typed, to: Type) -> String {
    match from == to {
        true => text,
        false => format!("to_{to}({text})"),
    }
}
