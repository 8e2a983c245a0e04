//! The declarations, functions and statements of a tensor program.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::expression::{Extent, Tensor, declarator, each_element};
use super::{TensorProgram, Twins};
use crate::syntax::Type;

/// Both sides of what is unrolled fully, jammed, and kept on the stack.
const EXTENTS: [u32; 10] = [1, 2, 3, 4, 7, 9, 10, 11, 12, 13];
pub(super) const MAX_EXTENT: u32 = 13;
/// Each variable is this many matrices, so that views of one may or may not be the same.
const STACK: u32 = 2;
/// The deepest expression.
pub(super) const MAX_DEPTH: u32 = 3;
/// The deepest recursion.
pub(super) const MAX_LEVEL: u32 = 2;
/// Operations on elements after which one body or statement gets no further products or calls.
pub(super) const BUDGET: u32 = 6000;

/// `tensor T name(tensor P p[][columns], tensor P q[][columns], int n)`, for any number of rows.
#[derive(Clone)]
pub(super) struct Function {
    pub(super) name: String,
    pub(super) parameter: Type,
    pub(super) columns: u32,
    pub(super) result: Type,
    pub(super) result_columns: u32,
    pub(super) cost: u32,
}

pub(super) struct Generator {
    pub(super) rng: Rng,
    pub(super) extents: [u32; 2],
    pub(super) variables: Vec<Tensor>,
    pub(super) functions: Vec<Function>,
    /// The function being written, while it may make one more call of itself.
    pub(super) recursion: Vec<Function>,
    /// The twin's statements that compute the current expression.
    pub(super) plain: String,
    pub(super) names: u32,
    pub(super) cost: u32,
}

pub(super) fn generate(seed: u64) -> TensorProgram {
    let mut rng = Rng::with_seed(seed);
    let input = format!("{}\n", rng.u16(..));
    let mut generator = Generator {
        extents: [(); 2].map(|()| EXTENTS[rng.usize(..EXTENTS.len())]),
        rng,
        variables: Vec::new(),
        functions: Vec::new(),
        recursion: Vec::new(),
        plain: String::new(),
        names: 0,
        cost: 0,
    };
    let mut opening = Twins::default();
    opening.push_both(&generator.globals());
    // Within an expression, only a call converts to `int`.
    for columns in BTreeSet::from(generator.extents) {
        opening.tensor +=
            &format!("tensor int truncate{columns}(tensor float m[][{columns}]) {{ return m; }}\n");
    }
    for _ in 0..generator.rng.u8(..6) {
        opening.append(&generator.function());
    }

    let (ty, rows, columns) = (generator.ty(), generator.extent(), generator.extent());
    let local = generator.variable(ty, rows, columns);
    opening.push_both(&format!(
        "int main() {{\nstate = getint();\nint n = state % 2;\ntensor {} = {{}};\n",
        declarator(&local)
    ));
    let stir = format!(
        "{}stir_globals();\nputint(state);\nputch(10);\n",
        stir(&local)
    );
    opening.push_both(&stir);
    let statement = |_| {
        generator.cost = 0;
        let mut statement = generator.assignment();
        statement.push_both(&stir);
        statement
    };
    TensorProgram {
        opening,
        statements: (0..5).map(statement).collect(),
        input,
    }
}

/// Adds every element to the checksum, and replaces those that have stopped being informative.
fn stir(tensor: &Tensor) -> String {
    each_element(&tensor.shape, |at| {
        let element = format!("{}{at}", tensor.name);
        format!(
            "if ({element} > -9999 && {element} < 9999 && {element} != 0) mix({element} * 64);\nelse {element} = mix({element} == 0) % 9;"
        )
    })
}

impl Generator {
    pub(super) fn ty(&mut self) -> Type {
        if self.rng.bool() {
            Type::Int
        } else {
            Type::Float
        }
    }

    pub(super) fn extent(&mut self) -> u32 {
        self.extents[self.rng.usize(..2)]
    }

    pub(super) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn variable(&mut self, ty: Type, rows: u32, columns: u32) -> Tensor {
        let shape = [STACK, rows, columns].map(Extent::Known).into();
        let tensor = Tensor {
            name: self.name("v"),
            ty,
            shape,
        };
        self.variables.push(tensor.clone());
        tensor
    }

    /// A variable of each type and shape, and `poke`, which changes some in mid-expression.
    fn globals(&mut self) -> String {
        let mut text =
            "int state;\nint mix(int x) { state = state * 31 + x + 7; return state / 256; }\n"
                .to_owned();
        let (mut stirs, mut pokes) = (String::new(), String::new());
        let [a, b] = self.extents;
        let shapes = [(a, a), (a, b), (b, a), (b, b)];
        for &(rows, columns) in &shapes[..if a == b { 1 } else { 4 }] {
            for ty in [Type::Int, Type::Float] {
                let tensor = self.variable(ty, rows, columns);
                text += &format!("tensor {};\n", declarator(&tensor));
                stirs += &stir(&tensor);
                if self.rng.bool() {
                    pokes += &format!(
                        "{0}[0][0][0] = mix(1) % 7;\n{0}[1][0][0] = mix(2) % 7;\n",
                        tensor.name
                    );
                }
            }
        }
        format!(
            "{text}void stir_globals() {{\n{stirs}}}\nint poke() {{\n{pokes}return mix(3) % 5;\n}}\n"
        )
    }

    fn function(&mut self) -> Twins {
        let mut function = Function {
            name: self.name("f"),
            parameter: self.ty(),
            columns: self.extent(),
            result: self.ty(),
            result_columns: self.extent(),
            cost: 0,
        };
        let Function {
            name,
            parameter,
            columns,
            result,
            result_columns,
            ..
        } = function.clone();
        let params =
            format!("tensor {parameter} p[][{columns}], tensor {parameter} q[][{columns}], int n");
        let mut text = Twins::default();
        text.push(
            &format!("tensor {result} {name}({params}) {{\n"),
            &format!(
                "void {name}({}, int rows, {result} result[][{result_columns}]) {{\n",
                params.replace("tensor ", "")
            ),
        );
        let globals = self.variables.len();
        self.variables.extend(["p", "q"].map(|name| Tensor {
            name: name.to_owned(),
            ty: parameter,
            shape: vec![Extent::Rows, Extent::Known(columns)],
        }));
        self.cost = 0;
        for _ in 0..self.rng.u8(..3) {
            text.append(&self.assignment());
        }

        let shape = [Extent::Rows, Extent::Known(result_columns)];
        let branches = self.rng.usize(..3);
        self.recursion = vec![function.clone(); branches];
        text.push_both("if (n > 0) {\n");
        text.append(&self.return_statement(&shape));
        text.push_both("}\n");
        let branches = (branches - std::mem::take(&mut self.recursion).len()) as u32;
        text.append(&self.return_statement(&shape));
        text.push_both("}\n");

        self.variables.truncate(globals);
        function.cost = self.cost
            * (0..=MAX_LEVEL)
                .map(|level| branches.pow(level))
                .sum::<u32>();
        self.functions.push(function);
        text
    }

    fn return_statement(&mut self, shape: &[Extent]) -> Twins {
        let ty = self.ty();
        let value = self.tensor(ty, shape, MAX_DEPTH);
        let copy = each_element(shape, |at| format!("result{at} = {}{at};", value.plain));
        Twins {
            tensor: format!("return {};\n", value.tensor),
            plain: format!("{}{copy}return;\n", std::mem::take(&mut self.plain)),
        }
    }

    fn assignment(&mut self) -> Twins {
        // Parameters and locals come last, and are the likeliest to overlap something.
        let count = self.variables.len();
        let at = self.rng.usize(..count + 4);
        let variable = self.variables[if at < count { at } else { count - 1 - at % 2 }].clone();
        let rank = [2, 2, 2, 2, 1, 3][self.rng.usize(..6)].min(variable.shape.len());
        let (target, shape) = (
            self.view(&variable, rank),
            &variable.shape[variable.shape.len() - rank..],
        );
        let ty = if self.rng.u8(..4) == 0 {
            self.ty()
        } else {
            variable.ty
        };
        let (value, copy) = if self.rng.u8(..12) == 0 {
            let number = self.number(ty);
            (
                number.tensor,
                each_element(shape, |at| format!("{target}{at} = {};", number.plain)),
            )
        } else {
            let depth = self.rng.u32(1..=MAX_DEPTH);
            let value = self.tensor(ty, shape, depth);
            (
                value.tensor,
                each_element(shape, |at| format!("{target}{at} = {}{at};", value.plain)),
            )
        };
        Twins {
            tensor: format!("{target} = {value};\n"),
            plain: std::mem::take(&mut self.plain) + &copy,
        }
    }
}
