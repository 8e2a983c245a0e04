//! Functions, their calls, and the budget that keeps a program's run short.

use super::Generator;
use super::scope::{Access, Array, Extent, Scalar, Scope};
use crate::syntax::Type;

/// The most statements that one loop, idiom or call may run in one call of its function.
const BUDGET: u32 = 1500;
/// The deepest that a free-form function calls itself.
const MAX_RECURSION: i32 = 3;
/// One program in this many has a function of thousands of statements, which is slow to check.
const CROWD_RARITY: u16 = 150;

/// What a function may do besides computing its result.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effects {
    #[default]
    None,
    Reads,
    Writes,
    Prints,
}

#[derive(Clone)]
enum Parameter {
    Scalar(Scalar),
    Array(Array),
}

#[derive(Clone)]
pub(super) struct Callee {
    pub(super) name: String,
    result: Option<Type>,
    parameters: Vec<Parameter>,
    effects: Effects,
    /// About how many statements a call runs at most.
    cost: u32,
}

/// The state of the function being written.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) text: String,
    pub(super) scope: Scope,
    pub(super) effects: Effects,
    /// The statements that end the function early; `None` in `main`.
    pub(super) exit: Option<String>,
    /// The local that gathers the function's results.
    pub(super) checksum: String,
    /// Expressions written lately, all of whose names are still in scope.
    pub(super) recent: Vec<String>,
    /// In a loop that may be left or continued, the statement that must precede `continue`.
    pub(super) step: Option<String>,
    /// How many more free-form statements may be nested or chained.
    pub(super) fuel: u32,
    /// How often the current point can run in one call.
    pub(super) weight: u32,
    pub(super) cost: u32,
}

impl Generator {
    /// Whether the current point can afford to run `cost` statements.
    pub(super) fn affords(&self, cost: u32) -> bool {
        self.frame.weight.saturating_mul(cost) <= BUDGET
    }

    fn begin(&mut self, effects: Effects, scope: Scope, fuel: u32) {
        let checksum = self.name("sum");
        self.frame = Frame {
            text: format!("int {checksum} = 0;\n"),
            scope,
            effects,
            checksum,
            fuel,
            weight: 1,
            ..Frame::default()
        };
    }

    pub(super) fn function(&mut self) {
        let effects = self.pick(&[
            Effects::None,
            Effects::Reads,
            Effects::Writes,
            Effects::Writes,
            Effects::Prints,
        ]);
        let is_void = effects >= Effects::Writes && self.chance(35);
        let mut callee = Callee {
            name: self.name("fun"),
            result: Some(self.any_type()).filter(|_| !is_void),
            parameters: self.parameters(effects),
            effects,
            cost: 0,
        };
        let depth = self.chance(20).then(|| self.name("depth"));
        if let Some(depth) = &depth {
            let parameter = Scalar::within(depth.clone(), 0, MAX_RECURSION);
            callee.parameters.insert(0, Parameter::Scalar(parameter));
        }
        let mut scope = self.visible_globals(effects);
        let scalars = scope.scalars.len();
        for parameter in callee.parameters.clone() {
            match parameter {
                Parameter::Scalar(scalar) => scope.scalars.push(scalar),
                Parameter::Array(array) => scope.arrays.push(array),
            }
        }
        // An array parameter is kept by its owner.
        let outside = Extent {
            scalars,
            ..scope.extent()
        };
        let fuel = self.pick(&[1, 2, 4, 6, 10, 16]);
        self.begin(effects, scope, fuel);
        let exit = self.exit(callee.result);
        self.frame.exit = Some(exit.clone());
        if depth.is_some() {
            self.frame.weight += MAX_RECURSION.unsigned_abs();
        }
        self.statements(fuel.div_ceil(2));
        if let Some(depth) = depth {
            self.recurse(&callee, &depth);
        }
        self.statements(fuel);
        self.keep_variables(outside);
        self.line(exit);

        let result = callee.result.map_or("void".to_owned(), |it| it.to_string());
        let parameters: Vec<_> = callee.parameters.iter().map(declaration).collect();
        let (name, body) = (&callee.name, &self.frame.text);
        self.text += &format!("{result} {name}({}) {{\n{body}}}\n", parameters.join(", "));
        callee.cost = self.frame.cost;
        self.callees.push(callee);
    }

    fn parameters(&mut self, effects: Effects) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        // More than the eight of each type that go in registers.
        let count = if self.chance(12) {
            self.rng.u8(9..=24)
        } else {
            self.rng.u8(..=3)
        };
        for _ in 0..count {
            let (name, ty) = (self.name("p"), self.any_type());
            parameters.push(Parameter::Scalar(Scalar {
                name,
                ty,
                access: Access::Writable,
            }));
        }
        for (stem, min, max) in self.useful_ranges() {
            if self.chance(if effects == Effects::None { 60 } else { 20 }) {
                parameters.push(Parameter::Scalar(Scalar::within(self.name(stem), min, max)));
            }
        }
        for _ in 0..if effects == Effects::None {
            0
        } else {
            self.rng.u8(..=3)
        } {
            let shape = if self.chance(70) {
                vec![self.length]
            } else {
                vec![self.side; 2]
            };
            let is_written = effects >= Effects::Writes && self.chance(80);
            parameters.push(Parameter::Array(Array {
                name: self.name("v"),
                ty: self.any_type(),
                dimensions: shape,
                access: if is_written {
                    Access::Writable
                } else {
                    Access::ReadOnly
                },
            }));
        }
        self.rng.shuffle(&mut parameters);
        parameters
    }

    /// Some of the globals, so that others are used by few functions or by `main` alone.
    fn visible_globals(&mut self, effects: Effects) -> Scope {
        let mut scope = self.globals.clone();
        let mut admit = |access: &mut Access| {
            if *access == Access::Writable && effects < Effects::Writes {
                *access = Access::ReadOnly;
            }
            *access == Access::Constant || effects > Effects::None && self.chance(65)
        };
        scope.scalars.retain_mut(|it| admit(&mut it.access));
        scope.arrays.retain_mut(|it| admit(&mut it.access));
        scope
    }

    /// The statements that hand over the checksum and return.
    fn exit(&mut self, result: Option<Type>) -> String {
        let checksum = self.frame.checksum.clone();
        match result {
            Some(Type::Int) => format!("return {checksum};"),
            Some(Type::Float) => {
                format!("return {checksum} % 1000 + {};", self.scalar(Type::Float))
            }
            None => match self.place(Type::Int) {
                Some(place) => format!("{place} = {place} + {checksum}; return;"),
                None => format!("putint({checksum}); putch(10); return;"),
            },
        }
    }

    fn recurse(&mut self, callee: &Callee, depth: &str) {
        let Some(mut arguments) = self.arguments(&callee.parameters[1..]) else {
            return;
        };
        arguments.insert(0, format!("{depth} - 1"));
        let call = format!("{}({})", callee.name, arguments.join(", "));
        self.line(format!("if ({depth} > 0) {{"));
        match callee.result {
            None => self.line(format!("{call};")),
            Some(ty) if self.chance(50) => self.keep(&call, ty),
            Some(_) => {
                let rest = self.pick(&["", "SUM + ", "SUM * ", "SUM - "]);
                self.line(format!(
                    "return {}{call};",
                    rest.replace("SUM", &self.frame.checksum)
                ));
            }
        }
        self.line("}");
    }

    /// A call of some function with this result, if one can be made here.
    pub(super) fn call_giving(&mut self, result: Option<Type>) -> Option<String> {
        let suits = |it: &&Callee| {
            it.result == result && it.effects <= self.frame.effects && self.affords(it.cost)
        };
        let callee = self.pick_recent(self.callees.iter().filter(suits).cloned().collect())?;
        self.call(&callee)
    }

    fn call(&mut self, callee: &Callee) -> Option<String> {
        let arguments = self.arguments(&callee.parameters)?;
        self.frame.cost += self.frame.weight * callee.cost;
        Some(format!("{}({})", callee.name, arguments.join(", ")))
    }

    fn arguments(&mut self, parameters: &[Parameter]) -> Option<Vec<String>> {
        let argument = |parameter: &Parameter| match parameter {
            Parameter::Array(it) => {
                self.argument(it.ty, &it.dimensions, it.access == Access::Writable)
            }
            Parameter::Scalar(it) => Some(match (it.access, self.rng.u8(..10)) {
                (Access::Within(min, max), _) => self.bounded(min, max).text,
                (_, 0 | 1) => self.literal(it.ty),
                (_, 2) => self.expression(it.ty, 1),
                (_, 3) => {
                    let ty = self.any_type();
                    self.leaf(ty)
                }
                _ => self.leaf(it.ty),
            }),
        };
        parameters.iter().map(argument).collect()
    }

    pub(super) fn main(&mut self, start: &str) {
        let fuel = self.pick(&[4, 8, 12, 20]);
        self.begin(Effects::Prints, self.globals.clone(), fuel);
        self.line(start);
        for _ in 0..self.rng.u8(1..=3) {
            let ty = self.any_type();
            let value = self.read(ty);
            self.declare(ty, value);
        }
        self.statements(fuel / 2);
        for callee in self.callees.clone() {
            for _ in 0..self.pick(&[1, 1, 2, 3]) {
                self.call_from_main(&callee);
            }
        }
        self.statements(fuel);
        if self.rng.u16(..CROWD_RARITY) == 0 {
            self.crowd();
        }

        // A global that is not printed may turn out to be only written.
        for scalar in self.frame.scope.scalars.clone() {
            if scalar.access == Access::Writable && self.chance(90) {
                self.print(&scalar.name, scalar.ty);
            }
        }
        for array in self.frame.scope.arrays.clone() {
            if array.access == Access::Writable && self.chance(92) {
                self.keep_array(&array);
            }
        }
        let checksum = self.frame.checksum.clone();
        self.print(&checksum, Type::Int);
        self.text += &format!("int main() {{\n{}return {checksum};\n}}\n", self.frame.text);
    }

    fn call_from_main(&mut self, callee: &Callee) {
        for parameter in &callee.parameters {
            if let Parameter::Array(it) = parameter {
                self.view_or_declare(it.ty, &it.dimensions);
            }
        }
        let call = self.call(callee).expect("every array argument is at hand");
        match callee.result {
            Some(ty) if self.chance(90) => self.print(&call, ty),
            _ => self.line(format!("{call};")),
        }
    }
}

fn declaration(parameter: &Parameter) -> String {
    match parameter {
        Parameter::Scalar(it) => format!("{} {}", it.ty, it.name),
        Parameter::Array(it) => {
            let inner: String = it.dimensions[1..]
                .iter()
                .map(|it| format!("[{it}]"))
                .collect();
            format!("{} {}[]{inner}", it.ty, it.name)
        }
    }
}
