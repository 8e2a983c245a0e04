//! Makes a random program, each expression for the type that its place needs.
//!
//! The first parameter of every method is `fuel`. A call passes on one less, and a method that has none left calls no other, so
//! recursions end. What may stop the program is nearly always guarded. `main` ends by printing all that it can reach.

use fastrand::Rng;

use super::tree::*;

const FUEL: &str = "fuel";
/// The method that prints an object's attributes, and then changes some: so old objects come to hold young ones.
const SHOW: &str = "show";
/// How often `main` ends by calling it.
const VISITS: i32 = 5;
/// Few names, so that they hide each other.
const LOCAL_NAMES: [&str; 4] = ["x", "y", "z", "a0"];
/// One in so many of the operations that may fail goes without its guard.
const UNGUARDED: u32 = 250;

struct Generator {
    rng: Rng,
    program: Program,
    /// The methods of each class, inherited ones too.
    signatures: Vec<Vec<Signature>>,
    class: ClassId,
    /// The innermost last.
    scope: Vec<Variable>,
    has_fuel: bool,
    /// How many classes may be made. An initialiser makes only earlier ones, so that it ends.
    makeable: usize,
}

pub(super) fn generate(rng: Rng) -> Program {
    let basic = |(index, name): (usize, &str)| Class {
        name: name.to_owned(),
        parent: (index > 0).then_some(OBJECT),
        attributes: Vec::new(),
        methods: Vec::new(),
    };
    let mut generator = Generator {
        rng,
        program: Program {
            classes: BASIC.into_iter().enumerate().map(basic).collect(),
        },
        signatures: vec![Vec::new(); BASIC.len()],
        class: OBJECT,
        scope: Vec::new(),
        has_fuel: false,
        makeable: 0,
    };
    generator.declare_classes();
    (BASIC.len()..generator.program.classes.len()).for_each(|it| generator.define(ClassId(it)));
    generator.program
}

fn name(text: &str) -> Expr {
    Expr::Name(text.to_owned())
}

fn variable(name: &str, class: ClassId) -> Variable {
    Variable {
        name: name.to_owned(),
        ty: Type::Class(class),
    }
}

fn binary(op: Binary, left: Expr, right: Expr) -> Expr {
    Expr::Binary(op, Box::new([left, right]))
}

fn if_(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::If(Box::new([condition, then, otherwise]))
}

fn let_(variable: Variable, value: Expr, body: Expr) -> Expr {
    Expr::Let(variable, Some(Box::new(value)), Box::new(body))
}

fn call(receiver: Expr, method: &str, arguments: Vec<Expr>) -> Expr {
    Expr::Call {
        receiver: Box::new(receiver),
        class: None,
        method: method.to_owned(),
        arguments,
    }
}

fn is_void(value: Expr) -> Expr {
    Expr::Unary(Unary::IsVoid, Box::new(value))
}

fn less_fuel() -> Expr {
    binary(Binary::Subtract, name(FUEL), Expr::Int(1))
}

fn print(method: &str, value: Expr) -> Expr {
    call(
        call(Expr::New(Type::Class(IO)), method, vec![value]),
        "out_string",
        vec![Expr::String("\n".into())],
    )
}

/// Does `work` so many times. No other expression knows the name of the counter.
fn repeat(times: i32, work: Expr) -> Expr {
    let step = Expr::Assign(
        "turn".into(),
        Box::new(binary(Binary::Add, name("turn"), Expr::Int(1))),
    );
    let goes_on = binary(Binary::Less, name("turn"), Expr::Int(times));
    Expr::Let(
        variable("turn", INT),
        None,
        Box::new(Expr::While(Box::new([
            goes_on,
            Expr::Block(vec![work, step]),
        ]))),
    )
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn any_class(&mut self) -> ClassId {
        match self.rng.u32(..10) {
            0..3 => INT,
            3..6 => ClassId(self.rng.usize(..BASIC.len())),
            _ => self.own_class(),
        }
    }

    fn own_class(&mut self) -> ClassId {
        ClassId(self.rng.usize(BASIC.len()..self.program.classes.len()))
    }

    fn any_type(&mut self) -> Type {
        if self.one_in(8) {
            Type::LikeSelf
        } else {
            Type::Class(self.any_class())
        }
    }

    fn declare_classes(&mut self) {
        let count = BASIC.len() + self.rng.usize(2..8);
        for index in BASIC.len()..count {
            let name = if index + 1 == count {
                "Main".to_owned()
            } else {
                format!("C{index}")
            };
            let parent = if self.one_in(5) {
                OBJECT
            } else {
                ClassId(self.rng.usize(IO.0..index))
            };
            self.program.classes.push(Class {
                name,
                parent: Some(parent),
                attributes: Vec::new(),
                methods: Vec::new(),
            });
        }
        for index in BASIC.len()..count {
            let parent = self.program.classes[index].parent.unwrap_or(OBJECT);
            let inherited = self.attributes(parent).len();
            // Now and then an object is larger than a block of the heap.
            let added = if self.one_in(150) {
                400
            } else {
                self.rng.usize(..5)
            };
            for number in inherited..inherited + added {
                let attribute = Variable {
                    name: format!("a{number}"),
                    ty: self.any_type(),
                };
                self.program.classes[index]
                    .attributes
                    .push((attribute, None));
            }
            let mut signatures = self.signatures[parent.0].clone();
            for _ in 0..self.rng.usize(..3) {
                let mut formals = vec![variable(FUEL, INT)];
                formals.extend(
                    (0..self.rng.usize(..4)).map(|it| variable(LOCAL_NAMES[it], self.any_class())),
                );
                signatures.push(Signature {
                    name: format!("m{}", signatures.len()),
                    formals,
                    result: self.any_type(),
                });
            }
            self.signatures.push(signatures);
        }
    }

    fn attributes(&self, class: ClassId) -> Vec<Variable> {
        let all = self
            .program
            .ancestors(class)
            .flat_map(|it| &self.program.classes[it.0].attributes);
        all.map(|it| it.0.clone()).collect()
    }

    fn define(&mut self, class: ClassId) {
        (self.class, self.scope, self.has_fuel, self.makeable) =
            (class, self.attributes(class), false, class.0);
        for index in 0..self.program.classes[class.0].attributes.len().min(6) {
            let ty = self.program.classes[class.0].attributes[index].0.ty;
            self.program.classes[class.0].attributes[index].1 =
                self.rng.bool().then(|| self.expr(ty, 2));
        }
        self.makeable = self.program.classes.len();
        let inherited =
            self.signatures[self.program.classes[class.0].parent.unwrap_or(OBJECT).0].len();
        let mut methods = vec![self.show()];
        for (index, signature) in self.signatures[class.0].clone().into_iter().enumerate() {
            if index >= inherited || self.rng.bool() {
                let bodies = [(false, 1), (true, self.rng.u32(1..5))].map(|(has_fuel, depth)| {
                    self.has_fuel = has_fuel;
                    self.within(&signature.formals[1..], |it| {
                        it.expr(signature.result, depth)
                    })
                });
                let [last, usual] = bodies;
                methods.push((
                    signature,
                    if_(
                        binary(Binary::LessEqual, name(FUEL), Expr::Int(0)),
                        last,
                        usual,
                    ),
                ));
            }
        }
        if class.0 + 1 == self.program.classes.len() {
            self.has_fuel = true;
            let mut work: Vec<Expr> = (0..self.rng.u32(4..10))
                .map(|_| self.statement(4))
                .collect();
            work.push(repeat(VISITS, call(name("self"), SHOW, vec![Expr::Int(3)])));
            let signature = Signature {
                name: "main".into(),
                formals: Vec::new(),
                result: Type::Class(OBJECT),
            };
            methods.push((
                signature,
                let_(
                    variable(FUEL, INT),
                    Expr::Int(self.rng.i32(2..5)),
                    Expr::Block(work),
                ),
            ));
        }
        self.program.classes[class.0].methods = methods;
    }

    fn show(&mut self) -> (Signature, Expr) {
        let attributes = self.attributes(self.class);
        let some = attributes.iter().step_by(1 + attributes.len() / 12);
        let mut work = vec![print(
            "out_string",
            call(name("self"), "type_name", Vec::new()),
        )];
        work.extend(some.map(|it| self.shown(name(&it.name), true)));
        for attribute in attributes.iter().take(6) {
            let value = self.fresh(attribute.ty);
            work.extend(
                self.rng
                    .bool()
                    .then(|| Expr::Assign(attribute.name.clone(), Box::new(value))),
            );
        }
        let signature = Signature {
            name: SHOW.into(),
            formals: vec![variable(FUEL, INT)],
            result: Type::Class(OBJECT),
        };
        (
            signature,
            if_(
                binary(Binary::Less, Expr::Int(0), name(FUEL)),
                Expr::Block(work),
                Expr::Int(0),
            ),
        )
    }

    /// A new object, which is either young or has for a while been held by a variable alone.
    fn fresh(&mut self, ty: Type) -> Expr {
        let text = || {
            call(
                Expr::String("new ".into()),
                "concat",
                vec![Expr::String("text".into())],
            )
        };
        let value = match ty {
            Type::Class(STRING | OBJECT) => text(),
            Type::Class(INT | BOOL) => self.leaf(ty),
            _ => Expr::New(ty),
        };
        let waits = repeat(self.rng.i32(0..2) * 3, print("out_string", text()));
        let_(
            Variable {
                name: "kept".into(),
                ty,
            },
            value,
            Expr::Block(vec![waits, name("kept")]),
        )
    }

    /// Prints a value of any class.
    fn shown(&self, value: Expr, has_fuel: bool) -> Expr {
        let mut branches = vec![
            (variable("it", INT), print("out_int", name("it"))),
            (
                variable("it", OBJECT),
                print("out_string", call(name("it"), "type_name", Vec::new())),
            ),
            (variable("it", STRING), print("out_string", name("it"))),
            (
                variable("it", BOOL),
                print("out_int", if_(name("it"), Expr::Int(1), Expr::Int(0))),
            ),
        ];
        let is_root = |it: &usize| {
            has_fuel
                && self.program.classes[*it]
                    .parent
                    .is_some_and(|it| it.0 < BASIC.len())
        };
        let roots = (BASIC.len()..self.program.classes.len()).filter(is_root);
        branches.extend(roots.map(|it| {
            (
                variable("it", ClassId(it)),
                call(name("it"), SHOW, vec![less_fuel()]),
            )
        }));
        let case = Expr::Case(Box::new(name("it")), branches);
        let_(
            variable("it", OBJECT),
            value,
            if_(is_void(name("it")), print("out_int", Expr::Int(-1)), case),
        )
    }

    fn within(&mut self, variables: &[Variable], make: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.scope.extend_from_slice(variables);
        let expr = make(self);
        self.scope.truncate(self.scope.len() - variables.len());
        expr
    }

    fn conforms(&self, found: Type, wanted: Type) -> bool {
        match (found, wanted) {
            (_, Type::LikeSelf) => found == wanted,
            (Type::LikeSelf, Type::Class(wanted)) => self.program.conforms(self.class, wanted),
            (Type::Class(found), Type::Class(wanted)) => self.program.conforms(found, wanted),
        }
    }

    fn visible(&mut self, wanted: Type) -> Option<Variable> {
        let is_hidden = |at: usize| {
            self.scope[at + 1..]
                .iter()
                .rev()
                .take(16)
                .any(|it| it.name == self.scope[at].name)
        };
        let fitting = (0..self.scope.len())
            .filter(|&at| self.conforms(self.scope[at].ty, wanted) && !is_hidden(at));
        let chosen = self.rng.choice(fitting.collect::<Vec<_>>())?;
        Some(self.scope[chosen].clone())
    }

    fn of(&mut self, class: ClassId, depth: u32) -> Expr {
        self.expr(Type::Class(class), depth)
    }

    fn statement(&mut self, depth: u32) -> Expr {
        let (ty, deeper) = (self.any_type(), depth.saturating_sub(1));
        match self.rng.u32(..20) {
            0..3 if depth > 0 => repeat(self.rng.i32(0..7), self.statement(deeper)),
            3..6 => print("out_int", self.of(INT, deeper)),
            6..8 => {
                let value = self.expr(ty, deeper);
                self.shown(value, self.has_fuel)
            }
            // Enough garbage to fill the nursery.
            8 if self.has_fuel && depth > 2 => {
                let text = || Expr::String("litter ".repeat(140));
                repeat(self.rng.i32(60..150), call(text(), "concat", vec![text()]))
            }
            9..16 => self
                .assignment(Type::Class(OBJECT), depth)
                .unwrap_or(Expr::Int(0)),
            _ => self.expr(ty, depth),
        }
    }

    fn assignment(&mut self, wanted: Type, depth: u32) -> Option<Expr> {
        let Variable { name, ty } = self.visible(wanted)?;
        Some(Expr::Assign(
            name,
            Box::new(self.expr(ty, depth.saturating_sub(1))),
        ))
    }

    fn expr(&mut self, ty: Type, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty);
        };
        let chosen = match self.rng.u32(..24) {
            0..2 => Some(if_(
                self.of(BOOL, depth),
                self.expr(ty, depth),
                self.expr(ty, depth),
            )),
            2..5 => {
                let mut items: Vec<Expr> = (0..self.rng.u32(1..4))
                    .map(|_| self.statement(depth))
                    .collect();
                items.push(self.expr(ty, depth));
                Some(Expr::Block(items))
            }
            5..8 => {
                let local = Variable {
                    name: LOCAL_NAMES[self.rng.usize(..LOCAL_NAMES.len())].into(),
                    ty: self.any_type(),
                };
                let value = (!self.one_in(5)).then(|| Box::new(self.expr(local.ty, depth)));
                Some(Expr::Let(
                    local.clone(),
                    value,
                    Box::new(self.within(&[local], |it| it.expr(ty, depth))),
                ))
            }
            8 => Some(self.case(ty, depth)),
            9 => self.assignment(ty, depth),
            10..16 => self.method_call(ty, depth),
            16 => Some(self.on_object(ty, ty, depth, |_, it| call(it, "copy", Vec::new()))),
            _ => self.operation(ty, depth),
        };
        chosen.unwrap_or_else(|| self.leaf(ty))
    }

    fn leaf(&mut self, ty: Type) -> Expr {
        if let Some(variable) = self.visible(ty).filter(|_| !self.one_in(3)) {
            return Expr::Name(variable.name);
        }
        if self.conforms(Type::LikeSelf, ty) && (ty == Type::LikeSelf || self.one_in(4)) {
            return if self.has_fuel && self.one_in(3) {
                Expr::New(Type::LikeSelf)
            } else {
                name("self")
            };
        }
        let classes = (0..self.makeable)
            .map(ClassId)
            .filter(|&it| self.conforms(Type::Class(it), ty));
        match self.rng.choice(classes.collect::<Vec<_>>()) {
            None => Expr::Let(
                Variable {
                    name: "none".into(),
                    ty,
                },
                None,
                Box::new(name("none")),
            ),
            Some(class) if self.one_in(30) => Expr::New(Type::Class(class)),
            Some(INT) if self.one_in(8) => {
                Expr::Int([i32::MIN, i32::MAX, -1, self.rng.i32(..)][self.rng.usize(..4)])
            }
            Some(INT) => Expr::Int(self.rng.i32(-3..20)),
            Some(BOOL) => Expr::Bool(self.rng.bool()),
            Some(STRING) => {
                let length = [0, 1, 1, 2, 7, 8, 9, 16, 37, 700][self.rng.usize(..10)];
                Expr::String(
                    (0..length)
                        .map(|_| b"aab\"\\\t"[self.rng.usize(..6)] as char)
                        .collect(),
                )
            }
            Some(class) => Expr::New(Type::Class(class)),
        }
    }

    /// What `work` makes of some object of type `ty`, as a `result`.
    fn on_object(
        &mut self,
        ty: Type,
        result: Type,
        depth: u32,
        work: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let object = self.expr(ty, depth);
        let is_there = matches!(ty, Type::Class(INT | BOOL | STRING))
            || matches!(&object, Expr::New(_))
            || matches!(&object, Expr::Name(it) if it == "self");
        if is_there || self.one_in(UNGUARDED) {
            return work(self, object);
        }
        let held = Variable {
            name: format!("held{depth}"),
            ty,
        };
        let guarded = if_(
            is_void(name(&held.name)),
            self.leaf(result),
            work(self, name(&held.name)),
        );
        let_(held, object, guarded)
    }

    fn method_call(&mut self, ty: Type, depth: u32) -> Option<Expr> {
        let mut fitting = Vec::new();
        for (class, signatures) in self.signatures.iter().enumerate() {
            let own = (class == self.class.0).then_some(Type::LikeSelf);
            for (receiver, signature) in own
                .into_iter()
                .chain([Type::Class(ClassId(class))])
                .flat_map(|it| signatures.iter().map(move |s| (it, s)))
            {
                let result = if signature.result == Type::LikeSelf {
                    receiver
                } else {
                    signature.result
                };
                fitting.extend(
                    self.conforms(result, ty)
                        .then(|| (ClassId(class), receiver, signature.clone())),
                );
            }
        }
        let (class, receiver, signature) = self
            .rng
            .choice(fitting)
            .filter(|_| self.has_fuel || (self.makeable == self.class.0 && self.one_in(4)))?;
        Some(self.on_object(receiver, ty, depth, |it, receiver| {
            let mut arguments = vec![if it.has_fuel {
                less_fuel()
            } else {
                Expr::Int(0)
            }];
            arguments.extend(
                signature.formals[1..]
                    .iter()
                    .map(|formal| it.expr(formal.ty, depth)),
            );
            let class = it.one_in(5).then_some(class);
            Expr::Call {
                receiver: Box::new(receiver),
                class,
                method: signature.name,
                arguments,
            }
        }))
    }

    fn case(&mut self, ty: Type, depth: u32) -> Expr {
        let examined = if self.rng.bool() {
            OBJECT
        } else {
            self.any_class()
        };
        self.on_object(Type::Class(examined), ty, depth, |it, value| {
            let mut classes: Vec<ClassId> = (0..it.rng.u32(1..4)).map(|_| it.any_class()).collect();
            classes.extend((!it.one_in(UNGUARDED / 10)).then_some(examined));
            classes.sort_by_key(|it| it.0);
            classes.dedup();
            it.rng.shuffle(&mut classes);
            let branch = |class| {
                let local = variable(LOCAL_NAMES[it.rng.usize(..LOCAL_NAMES.len())], class);
                (local.clone(), it.within(&[local], |it| it.expr(ty, depth)))
            };
            Expr::Case(Box::new(value), classes.into_iter().map(branch).collect())
        })
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Option<Expr> {
        let class = match ty {
            Type::Class(OBJECT) if self.one_in(UNGUARDED) => {
                return Some(call(name("self"), "abort", Vec::new()));
            }
            Type::Class(OBJECT) => [INT, BOOL, STRING][self.rng.usize(..3)],
            Type::Class(class) => class,
            Type::LikeSelf => return None,
        };
        Some(match (class, self.rng.usize(..8)) {
            (INT, 0) => Expr::Unary(Unary::Negate, Box::new(self.of(INT, depth))),
            (INT, 1) => call(self.of(STRING, depth), "length", Vec::new()),
            (INT, 2) if self.one_in(UNGUARDED / 10) => {
                binary(Binary::Divide, self.of(INT, depth), self.of(INT, depth))
            }
            (INT, 2) => {
                let odd = binary(
                    Binary::Subtract,
                    binary(Binary::Multiply, Expr::Int(2), self.of(INT, depth)),
                    Expr::Int(1),
                );
                binary(Binary::Divide, self.of(INT, depth), odd)
            }
            (INT, choice) => binary(
                [Binary::Add, Binary::Subtract, Binary::Multiply][choice % 3],
                self.of(INT, depth),
                self.of(INT, depth),
            ),
            (BOOL, 0) => Expr::Unary(Unary::Not, Box::new(self.of(BOOL, depth))),
            (BOOL, 1) => is_void(self.of(OBJECT, depth)),
            (BOOL, choice @ 2..4) => binary(
                [Binary::Less, Binary::LessEqual][choice % 2],
                self.of(INT, depth),
                self.of(INT, depth),
            ),
            (BOOL, choice) => {
                // Two numbers or strings may also be compared as objects.
                let compared = self.any_class();
                let held_as = if choice == 4 { OBJECT } else { compared };
                let mut operand = || match self.of(compared, depth) {
                    value if held_as == OBJECT => let_(variable("it", OBJECT), value, name("it")),
                    value => value,
                };
                binary(Binary::Equal, operand(), operand())
            }
            (STRING, 0) => {
                self.on_object(Type::Class(OBJECT), Type::Class(STRING), depth, |_, it| {
                    call(it, "type_name", Vec::new())
                })
            }
            (STRING, 1..4) => self.substr(depth),
            (STRING, _) => call(
                self.of(STRING, depth),
                "concat",
                vec![self.of(STRING, depth)],
            ),
            _ => return None,
        })
    }

    fn substr(&mut self, depth: u32) -> Expr {
        let (text, cut) = (self.of(STRING, depth), self.rng.i32(0..12));
        if self.one_in(UNGUARDED / 10) {
            return call(
                text,
                "substr",
                vec![self.of(INT, depth), self.of(INT, depth)],
            );
        }
        let rest = || {
            binary(
                Binary::Subtract,
                call(name("it"), "length", Vec::new()),
                Expr::Int(cut),
            )
        };
        let arguments = if self.rng.bool() {
            vec![Expr::Int(cut), rest()]
        } else {
            vec![rest(), Expr::Int(self.rng.i32(0..=cut))]
        };
        let part = if_(
            binary(Binary::Less, rest(), Expr::Int(0)),
            name("it"),
            call(name("it"), "substr", arguments),
        );
        let_(variable("it", STRING), text, part)
    }
}
