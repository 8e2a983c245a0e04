//! Makes a random SysY program and its input from a seed.
//!
//! Programs are well defined by construction. Arithmetic is total in SysY, so only three things need
//! care: every local is written before it is read, every subscript is built from variables of known
//! range (`scope`), and every loop and recursion has a bound that is charged to a budget.
//!
//! Free-form code (`statement`, `expression`, `loops`) finds the cases that nobody thought of.
//! It is mixed with idioms (`idiom`): templates of the shapes that passes look for, and of their
//! near misses. Values come from the input, and results flow into a checksum that `main` prints.
//! One seed in three also draws on the `extended` dialect.

mod expression;
mod extended;
mod function;
mod idiom;
mod loops;
mod scope;
mod statement;

use std::borrow::Cow;
use std::io;

use fastrand::Rng;

use self::function::{Callee, Frame};
use self::scope::{Access, Array, Scalar, Scope};
use crate::case::{Case, Naming};
use crate::check::{Behaviour, Subject, Tools, Trial};
use crate::syntax::{self, Program, Type};
use crate::twin;

/// A program of free-form code and idioms, whose twin is in C.
#[derive(Clone, PartialEq)]
pub(crate) struct FreeForm {
    pub(crate) program: Program,
    pub(crate) input: String,
}

impl Case for FreeForm {
    const NAMING: Naming = Naming::sysy("");

    fn generate(seed: u64) -> Result<Self, String> {
        let mut generator = Generator::new(seed);
        generator.program();
        let mut program =
            syntax::parse(&generator.text).map_err(|it| format!("seed {seed}: {it}"))?;
        if program.is_extended {
            generator.defer_definitions(&mut program);
        }
        let input = generator.input.iter().map(|it| format!("{it}\n")).collect();
        Ok(Self { program, input })
    }

    fn source(&self) -> String {
        self.program.to_string()
    }

    fn input(&self) -> &str {
        &self.input
    }

    fn twin(&self) -> String {
        twin::translate(&[&self.program])
    }

    fn subject(&self) -> Result<Subject<'_>, String> {
        Subject::new(Cow::Borrowed(&self.program), &self.input)
    }

    fn trials(seed: u64) -> Vec<Trial> {
        Trial::for_seed(seed)
    }

    fn run_twins(cases: &[Self], tools: &Tools) -> io::Result<Option<Vec<Behaviour>>> {
        let programs: Vec<_> = cases.iter().map(|case| &case.program).collect();
        tools.build_twins(&programs)?.map_err(io::Error::other)?;
        let runs = cases.iter().enumerate();
        runs.map(|(at, case)| tools.run_twin(at, &case.input))
            .collect::<io::Result<_>>()
            .map(Some)
    }

    fn reduce(&mut self, mut is_interesting: impl FnMut(&Self) -> bool) {
        syntax::reduce(&mut self.program, |program| {
            is_interesting(&Self {
                program: program.clone(),
                input: self.input.clone(),
            })
        });
    }
}

/// The percentages that one program uses throughout. Programs that differ in kind find more faults
/// than programs that all have a little of everything.
struct Style {
    floats: u8,
    idioms: u8,
    calls: u8,
    extremes: u8,
    /// 0 for strict SysY.
    extended: u8,
}

struct Generator {
    rng: Rng,
    style: Style,
    /// Every vector has at least this many elements, so any can stand for any other.
    length: i32,
    /// Every matrix has this many columns, and at least this many rows.
    side: i32,
    /// The finished declarations and functions.
    text: String,
    input: Vec<i32>,
    names: usize,
    globals: Scope,
    callees: Vec<Callee>,
    /// The function being written.
    frame: Frame,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut one_of = |shares: [u8; 4]| shares[rng.usize(..shares.len())];
        let style = Style {
            floats: one_of([0, 0, 15, 45]),
            idioms: one_of([10, 30, 50, 80]),
            calls: one_of([0, 3, 6, 15]),
            extremes: one_of([2, 8, 15, 35]),
            extended: if seed % 3 == 2 {
                one_of([10, 20, 30, 50])
            } else {
                0
            },
        };
        Self {
            style,
            length: rng.i32(16..=40),
            side: rng.i32(4..=9),
            rng,
            text: String::new(),
            input: Vec::new(),
            names: 0,
            globals: Scope::default(),
            callees: Vec::new(),
            frame: Frame::default(),
        }
    }

    fn program(&mut self) {
        if self.style.extended > 0 {
            self.text += syntax::EXTENDED;
        }
        let start = self.declare_globals();
        for _ in 0..self.rng.u8(..=4) {
            self.function();
        }
        self.main(&start);
    }

    /// Returns the statements with which `main` reads the globals from the input.
    fn declare_globals(&mut self) -> String {
        let mut start = String::new();
        for (stem, min, max) in self.useful_ranges() {
            let name = self.name(stem);
            let value = self.rng.i32(min..=max).max(self.rng.i32(min..=max));
            self.input.push(value);
            self.text += &format!("int {name};\n");
            start += &format!("{name} = getint();\n");
            self.globals.scalars.push(Scalar::within(name, min, max));
        }
        for _ in 0..self.rng.u8(2..=6) {
            start += &self.global_scalar();
        }
        for _ in 0..self.rng.u8(2..=5) {
            start += &self.global_array();
        }
        if self.chance(30) {
            start += &self.subscript_table();
        }
        start
    }

    /// The ranges of the variables that disguise constants, bound loops and shift subscripts.
    fn useful_ranges(&self) -> [(&'static str, i32, i32); 4] {
        [
            ("zero", 0, 0),
            ("n", 0, self.length),
            ("m", 0, self.side),
            ("k", -3, 3),
        ]
    }

    fn global_scalar(&mut self) -> String {
        let (name, ty) = (self.name("g"), self.any_type());
        let value = self.literal(ty);
        let (mut access, mut start) = (Access::Writable, String::new());
        match self.rng.u8(..8) {
            0 => {
                access = Access::Constant;
                self.text += "const ";
            }
            1 => access = Access::ReadOnly,
            2 => {}
            _ => start = format!("{name} = {};\n", self.read(ty)),
        }
        self.text += &format!("{ty} {name} = {value};\n");
        self.globals.scalars.push(Scalar { name, ty, access });
        start
    }

    fn global_array(&mut self) -> String {
        let mut array = Array {
            name: self.name("a"),
            ty: self.any_type(),
            dimensions: self.any_shape(),
            access: Access::Writable,
        };
        let mut start = String::new();
        match self.rng.u8(..10) {
            0 => {
                array.access = Access::Constant;
                self.text += "const ";
            }
            1 => array.access = Access::ReadOnly,
            2 => {}
            _ => {
                let values: Vec<_> = (0..array.size()).map(|_| self.input_value()).collect();
                self.input.push(array.size());
                self.input.extend(values);
                start = format!("get{}array({});\n", array.letter(), array.name);
            }
        }
        let values = match start.is_empty() {
            true => self.initialiser(&array.dimensions, &mut |it| it.literal(array.ty)),
            false => "{}".to_owned(),
        };
        self.text += &format!("{array} = {values};\n");
        self.globals.arrays.push(array);
        start
    }

    /// A vector whose elements can be subscripts.
    fn subscript_table(&mut self) -> String {
        let (name, limit) = (self.name("table"), self.pick(&[self.side, self.length]));
        self.input.push(self.length);
        self.input
            .extend((0..self.length).map(|_| self.rng.i32(0..limit)));
        self.text += &format!("int {name}[{}];\n", self.length);
        let start = format!("getarray({name});\n");
        self.globals.arrays.push(Array {
            name,
            ty: Type::Int,
            dimensions: vec![self.length],
            access: Access::Within(0, limit - 1),
        });
        start
    }

    fn any_shape(&mut self) -> Vec<i32> {
        let (few, spare) = (self.rng.i32(2..=3), self.pick(&[0, 0, 1, 5]));
        match self.rng.u8(..16) {
            0..=5 => vec![self.length + spare],
            6..=9 => vec![self.side + spare, self.side],
            10 | 11 => vec![few, self.length],
            12 => vec![few, self.side, self.side],
            // Too large for the offset of a load to span.
            13 if self.chance(25) => vec![self.rng.i32(500..=1100)],
            13 => vec![few, self.rng.i32(1..=3)],
            _ => vec![self.rng.i32(1..=6)],
        }
    }

    /// Braces for an array of this shape, often with elements or inner braces left out.
    fn initialiser(
        &mut self,
        shape: &[i32],
        element: &mut dyn FnMut(&mut Self) -> String,
    ) -> String {
        const MAX_ELEMENTS: i32 = 10;
        let elements: Vec<_> = if shape.len() > 1 && self.chance(50) {
            let rows = self.rng.i32(1..=shape[0].min(3));
            (0..rows)
                .map(|_| self.initialiser(&shape[1..], element))
                .collect()
        } else {
            let most = shape.iter().product::<i32>().min(MAX_ELEMENTS);
            (0..self.rng.i32(0..=most + 2).min(most))
                .map(|_| element(self))
                .collect()
        };
        format!("{{{}}}", elements.join(", "))
    }

    /// An expression that reads a new value. Only for code that runs once, in the order written.
    fn read(&mut self, ty: Type) -> &'static str {
        let value = self.input_value();
        self.input.push(value);
        match ty {
            Type::Int => "getint()",
            Type::Float => self.pick(&["getfloat()", "getint() / 8.0", "getint() * 0.3"]),
        }
    }

    fn input_value(&mut self) -> i32 {
        if self.chance(30) {
            self.rng.i32(-1000..=1000)
        } else {
            self.number()
        }
    }

    /// A name that nothing else in the program has.
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn any_type(&mut self) -> Type {
        if self.chance(self.style.floats) {
            Type::Float
        } else {
            Type::Int
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    /// Prefers the later options, which are the names declared last.
    fn pick_recent<T>(&mut self, mut options: Vec<T>) -> Option<T> {
        let count = Some(options.len()).filter(|&it| it > 0)?;
        Some(options.swap_remove(self.rng.usize(..count).max(self.rng.usize(..count))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_always_gives_one_program_which_prints_as_it_parses() {
        let generate = FreeForm::generate;
        for seed in 0..50 {
            let program = generate(seed).unwrap().program;
            assert_eq!(program, generate(seed).unwrap().program);
            assert_ne!(program, generate(seed + 1).unwrap().program);
            assert_eq!(program, syntax::parse(&program.to_string()).unwrap());
        }
    }
}
