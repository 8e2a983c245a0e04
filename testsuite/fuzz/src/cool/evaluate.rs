//! Runs a tree by the operational rules of Cool's manual. It shares nothing with the compiler.

use std::rc::Rc;

use super::tree::*;

/// A program that needs more than these is of no use as a test.
const MAX_STEPS: u32 = 60_000;
const MAX_DEPTH: u32 = 60;
const MAX_STRING_BYTES: usize = 20_000;

/// What a run must give.
#[derive(Debug, PartialEq)]
pub(super) struct Outcome {
    pub(super) output: String,
    /// Words of the message, if it ends with one.
    pub(super) failure: Option<&'static str>,
}

#[derive(Clone, PartialEq)]
enum Value {
    Void,
    Int(i32),
    Bool(bool),
    String(Rc<str>),
    Object(usize),
}

enum Stop {
    Failure(&'static str),
    TooLong,
}

type Bindings<'p> = Vec<(&'p str, Value)>;

struct Machine<'p> {
    program: &'p Program,
    heap: Vec<(ClassId, Bindings<'p>)>,
    output: String,
    steps: u32,
    depth: u32,
}

struct Frame<'p> {
    own: usize,
    locals: Bindings<'p>,
}

/// Gives nothing if the program runs for too long.
pub(super) fn evaluate(program: &Program) -> Option<Outcome> {
    let mut machine = Machine {
        program,
        heap: Vec::new(),
        output: String::new(),
        steps: 0,
        depth: 0,
    };
    let main = ClassId(program.classes.len() - 1);
    let failure = match machine
        .make(main)
        .and_then(|it| machine.call(it, main, "main", Vec::new()))
    {
        Ok(_) => None,
        Err(Stop::Failure(cause)) => Some(cause),
        Err(Stop::TooLong) => return None,
    };
    Some(Outcome {
        output: machine.output,
        failure,
    })
}

fn default(ty: Type) -> Value {
    match ty {
        Type::Class(INT) => Value::Int(0),
        Type::Class(BOOL) => Value::Bool(false),
        Type::Class(STRING) => Value::String("".into()),
        _ => Value::Void,
    }
}

impl<'p> Machine<'p> {
    fn class_of(&self, value: &Value) -> Option<ClassId> {
        Some(match *value {
            Value::Void => return None,
            Value::Int(_) => INT,
            Value::Bool(_) => BOOL,
            Value::String(_) => STRING,
            Value::Object(index) => self.heap[index].0,
        })
    }

    fn make(&mut self, class: ClassId) -> Result<Value, Stop> {
        if matches!(class, INT | BOOL | STRING) {
            return Ok(default(Type::Class(class)));
        }
        let (program, own) = (self.program, self.heap.len());
        let lineage: Vec<ClassId> = program.ancestors(class).collect();
        let attributes = lineage
            .iter()
            .rev()
            .flat_map(|it| &program.classes[it.0].attributes);
        self.heap.push((
            class,
            attributes
                .clone()
                .map(|(it, _)| (it.name.as_str(), default(it.ty)))
                .collect(),
        ));
        for (index, (_, value)) in attributes.enumerate() {
            if let Some(value) = value {
                self.heap[own].1[index].1 = self.enter(
                    value,
                    Frame {
                        own,
                        locals: Vec::new(),
                    },
                )?;
            }
        }
        Ok(Value::Object(own))
    }

    fn enter(&mut self, body: &'p Expr, mut frame: Frame<'p>) -> Result<Value, Stop> {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH {
            Err(Stop::TooLong)
        } else {
            self.value(body, &mut frame)
        };
        self.depth -= 1;
        result
    }

    fn call(
        &mut self,
        receiver: Value,
        class: ClassId,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Value, Stop> {
        let program = self.program;
        let mut methods = program
            .ancestors(class)
            .flat_map(|it| &program.classes[it.0].methods);
        if let (Some((signature, body)), &Value::Object(own)) =
            (methods.find(|it| it.0.name == name), &receiver)
        {
            let locals = signature
                .formals
                .iter()
                .map(|it| it.name.as_str())
                .zip(arguments)
                .collect();
            return self.enter(body, Frame { own, locals });
        }
        Ok(match (name, &receiver, &arguments[..]) {
            ("abort", ..) => return Err(Stop::Failure("`abort`")),
            ("type_name", ..) => Value::String(
                program.classes[self.class_of(&receiver).unwrap_or(class).0]
                    .name
                    .as_str()
                    .into(),
            ),
            ("copy", &Value::Object(index), _) => {
                self.heap.push(self.heap[index].clone());
                Value::Object(self.heap.len() - 1)
            }
            ("copy", ..) => receiver,
            ("length", Value::String(text), _) => Value::Int(text.len() as i32),
            ("concat", Value::String(a), [Value::String(b)])
                if a.len() + b.len() > MAX_STRING_BYTES =>
            {
                return Err(Stop::TooLong);
            }
            ("concat", Value::String(a), [Value::String(b)]) => {
                Value::String(format!("{a}{b}").into())
            }
            ("substr", Value::String(text), &[Value::Int(start), Value::Int(length)]) => {
                let part = text
                    .get(start as usize..)
                    .and_then(|it| it.get(..length as usize));
                Value::String(part.ok_or(Stop::Failure("`substr`"))?.into())
            }
            ("out_string", _, [Value::String(text)]) => {
                self.output += text;
                receiver
            }
            ("out_int", _, [Value::Int(number)]) => {
                self.output += &number.to_string();
                receiver
            }
            _ => unreachable!("the program is well typed, and has no `{name}`"),
        })
    }

    fn place<'f>(&'f mut self, name: &str, frame: &'f mut Frame<'p>) -> &'f mut Value {
        let mut all = frame
            .locals
            .iter_mut()
            .rev()
            .chain(&mut self.heap[frame.own].1);
        &mut all.find(|it| it.0 == name).expect("the name is defined").1
    }

    fn with(
        &mut self,
        variable: &'p Variable,
        value: Value,
        body: &'p Expr,
        frame: &mut Frame<'p>,
    ) -> Result<Value, Stop> {
        frame.locals.push((&variable.name, value));
        let result = self.value(body, frame);
        frame.locals.pop();
        result
    }

    fn value(&mut self, expr: &'p Expr, frame: &mut Frame<'p>) -> Result<Value, Stop> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Stop::TooLong);
        }
        Ok(match expr {
            Expr::Int(number) => Value::Int(*number),
            Expr::Bool(truth) => Value::Bool(*truth),
            Expr::String(text) => Value::String(text.as_str().into()),
            Expr::Name(name) if name == "self" => Value::Object(frame.own),
            Expr::Name(name) => self.place(name, frame).clone(),
            Expr::Assign(name, value) => {
                let value = self.value(value, frame)?;
                *self.place(name, frame) = value.clone();
                value
            }
            Expr::Call {
                receiver,
                class,
                method,
                arguments,
            } => {
                let arguments = arguments
                    .iter()
                    .map(|it| self.value(it, frame))
                    .collect::<Result<_, _>>()?;
                let receiver = self.value(receiver, frame)?;
                let own_class = self
                    .class_of(&receiver)
                    .ok_or(Stop::Failure("dispatch on void"))?;
                self.call(receiver, class.unwrap_or(own_class), method, arguments)?
            }
            Expr::If(parts) => {
                let holds = self.value(&parts[0], frame)? == Value::Bool(true);
                self.value(&parts[if holds { 1 } else { 2 }], frame)?
            }
            Expr::While(parts) => {
                while self.value(&parts[0], frame)? == Value::Bool(true) {
                    self.value(&parts[1], frame)?;
                }
                Value::Void
            }
            Expr::Block(items) => items
                .iter()
                .try_fold(Value::Void, |_, it| self.value(it, frame))?,
            Expr::Let(variable, value, body) => {
                let value = value
                    .as_ref()
                    .map_or(Ok(default(variable.ty)), |it| self.value(it, frame))?;
                self.with(variable, value, body, frame)?
            }
            Expr::Case(value, branches) => {
                let value = self.value(value, frame)?;
                let class = self
                    .class_of(&value)
                    .ok_or(Stop::Failure("`case` on void"))?;
                let branch_for = |class| branches.iter().find(|it| it.0.ty == Type::Class(class));
                let (variable, body) = self
                    .program
                    .ancestors(class)
                    .find_map(branch_for)
                    .ok_or(Stop::Failure("no branch"))?;
                self.with(variable, value, body, frame)?
            }
            Expr::New(Type::Class(class)) => self.make(*class)?,
            Expr::New(Type::LikeSelf) => self.make(self.heap[frame.own].0)?,
            Expr::Unary(op, operand) => match (op, self.value(operand, frame)?) {
                (Unary::Negate, Value::Int(number)) => Value::Int(number.wrapping_neg()),
                (Unary::IsVoid, value) => Value::Bool(value == Value::Void),
                (_, value) => Value::Bool(value != Value::Bool(true)),
            },
            Expr::Binary(op, operands) => match (
                op,
                self.value(&operands[0], frame)?,
                self.value(&operands[1], frame)?,
            ) {
                (Binary::Add, Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_add(b)),
                (Binary::Subtract, Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_sub(b)),
                (Binary::Multiply, Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_mul(b)),
                (Binary::Divide, _, Value::Int(0)) => {
                    return Err(Stop::Failure("division by zero"));
                }
                (Binary::Divide, Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_div(b)),
                (Binary::Less, Value::Int(a), Value::Int(b)) => Value::Bool(a < b),
                (Binary::LessEqual, Value::Int(a), Value::Int(b)) => Value::Bool(a <= b),
                (_, a, b) => Value::Bool(a == b),
            },
        })
    }
}
