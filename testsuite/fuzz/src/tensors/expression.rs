//! Tensor expressions. Each gives its text, and the variable in which the twin has its value.

use std::fmt;

use super::Twins;
use super::program::{BUDGET, Function, Generator, MAX_DEPTH, MAX_EXTENT, MAX_LEVEL};
use crate::syntax::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Known(u32),
    /// The first extent of the function's parameters, which the twin is passed as `rows`.
    Rows,
}

impl Extent {
    fn most(self) -> u32 {
        match self {
            Self::Known(extent) => extent,
            Self::Rows => MAX_EXTENT,
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(extent) => extent.fmt(out),
            Self::Rows => out.write_str("rows"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Tensor {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) shape: Vec<Extent>,
}

pub(super) fn declarator(Tensor { name, ty, shape }: &Tensor) -> String {
    let dimensions: String = shape.iter().map(|it| format!("[{}]", it.most())).collect();
    format!("{ty} {name}{dimensions}")
}

/// A nest over `i0`, `i1` and so on, whose body is made from the subscripts `[i0][i1]`.
pub(super) fn each_element(shape: &[Extent], body: impl FnOnce(&str) -> String) -> String {
    let subscripts: String = (0..shape.len()).map(|at| format!("[i{at}]")).collect();
    let nest = shape
        .iter()
        .enumerate()
        .rfold(body(&subscripts), |body, (at, extent)| {
            format!("{{ int i{at} = 0; while (i{at} < {extent}) {{ {body} i{at} = i{at} + 1; }} }}")
        });
    nest + "\n"
}

impl Generator {
    pub(super) fn tensor(&mut self, ty: Type, shape: &[Extent], depth: u32) -> Twins {
        let is_matrix = shape.len() == 2 && self.cost < BUDGET;
        let is_recursion_due = shape.len() == 2 && depth < MAX_DEPTH && !self.recursion.is_empty();
        match self.rng.u8(..12) {
            _ if depth == 0 => self.leaf(ty, shape),
            // A recursive call as an operand keeps a temporary alive across levels.
            ..9 if is_recursion_due && let Some(call) = self.call(ty, shape, depth) => call,
            0 => self.leaf(ty, shape),
            1 => {
                let (sign, operand) = (
                    if self.rng.bool() { "-" } else { "+" },
                    self.tensor(ty, shape, depth - 1),
                );
                let text = format!("{sign}({})", operand.tensor);
                self.computed(text, ty, shape, |at| format!("{sign}{}{at}", operand.plain))
            }
            2..=4 if is_matrix => {
                let inner = Extent::Known(self.extent());
                let [left, right] = self.operand_types(ty);
                let lhs = self.tensor(left, &[shape[0], inner], depth - 1);
                let rhs = self.tensor(right, &[inner, shape[1]], depth - 1);
                self.product(ty, shape, inner, &lhs, &rhs)
            }
            5..=8 if is_matrix && let Some(call) = self.call(ty, shape, depth) => call,
            _ => self.element_wise(ty, shape, depth),
        }
    }

    /// A number, which the twin evaluates once.
    pub(super) fn number(&mut self, ty: Type) -> Twins {
        let tensor = match (self.rng.u8(..5), ty) {
            (0 | 1, _) => {
                let variable = self
                    .any_variable(|it| it.ty == ty)
                    .expect("there are globals of each type");
                self.view(&variable, 0)
            }
            (2, Type::Int) => "poke()".to_owned(),
            (2, Type::Float) => "(poke() * 0.3)".to_owned(),
            (_, Type::Int) => self.rng.u8(..9).to_string(),
            (_, Type::Float) => format!("{}.{}", self.rng.u8(..3), self.rng.u8(..4)),
        };
        let plain = self.name("s");
        self.plain += &format!("{ty} {plain} = {tensor};\n");
        Twins { tensor, plain }
    }

    /// A part of `variable` that has `rank` dimensions left.
    pub(super) fn view(&mut self, variable: &Tensor, rank: usize) -> String {
        let subscripts = variable.shape[..variable.shape.len() - rank]
            .iter()
            .map(|extent| match *extent {
                Extent::Known(extent) if self.rng.u8(..3) == 0 => format!("[n % {extent}]"),
                Extent::Known(extent) => format!("[{}]", self.rng.u32(..extent.min(2))),
                Extent::Rows => "[0]".to_owned(),
            });
        format!("{}{}", variable.name, subscripts.collect::<String>())
    }

    fn any_variable(&mut self, fits: impl Fn(&Tensor) -> bool) -> Option<Tensor> {
        let fitting: Vec<_> = self.variables.iter().filter(|it| fits(it)).collect();
        self.rng.choice(fitting).cloned()
    }

    fn any_view(&mut self, ty: Type, shape: &[Extent]) -> Option<String> {
        let variable = self.any_variable(|it| it.ty == ty && it.shape.ends_with(shape))?;
        Some(self.view(&variable, shape.len()))
    }

    /// Two types that give `ty` when they meet.
    fn operand_types(&mut self, ty: Type) -> [Type; 2] {
        match self.rng.u8(..6) {
            0 => [Type::Int, ty],
            1 => [ty, Type::Int],
            _ => [ty, ty],
        }
    }

    fn leaf(&mut self, ty: Type, shape: &[Extent]) -> Twins {
        if let Some(view) = self.any_view(ty, shape) {
            return self.computed(view.clone(), ty, shape, |at| format!("{view}{at}"));
        }
        // Only the parameters have the open extent, so other types and widths are made from them.
        let parameter = self
            .any_variable(|it| it.shape[0] == Extent::Rows)
            .expect("this is in a function");
        let inner = parameter.shape[1];
        let lhs = if (parameter.ty, ty) == (Type::Float, Type::Int) {
            let text = format!("truncate{inner}({})", parameter.name);
            self.computed(text, ty, &parameter.shape, |at| {
                format!("{}{at}", parameter.name)
            })
        } else {
            self.leaf(parameter.ty, &parameter.shape)
        };
        let rhs = self.leaf(ty, &[inner, shape[1]]);
        self.product(ty, shape, inner, &lhs, &rhs)
    }

    fn element_wise(&mut self, ty: Type, shape: &[Extent], depth: u32) -> Twins {
        let operators = ["+", "-", "*", "+", "-", "/", "%"];
        let op = operators[self
            .rng
            .usize(..operators.len() - usize::from(ty == Type::Float))];
        let (types, number_side) = (self.operand_types(ty), self.rng.usize(..5));
        let [lhs, rhs] = [0, 1].map(|side| match side == number_side {
            true => self.number(types[side]),
            false => self.tensor(types[side], shape, depth - 1),
        });
        let text = format!("({} {op} {})", lhs.tensor, rhs.tensor);
        self.computed(text, ty, shape, |at| {
            let [left, right] = [0, 1].map(|side| if side == number_side { "" } else { at });
            format!("{}{left} {op} {}{right}", lhs.plain, rhs.plain)
        })
    }

    fn product(
        &mut self,
        ty: Type,
        shape: &[Extent],
        inner: Extent,
        lhs: &Twins,
        rhs: &Twins,
    ) -> Twins {
        let text = format!("({} @ {})", lhs.tensor, rhs.tensor);
        let result = self.computed(text, ty, shape, |_| "0".to_owned());
        let (sum, nest) = (
            format!("{}[i0][i1]", result.plain),
            [shape[0], shape[1], inner],
        );
        self.plain += &each_element(&nest, |_| {
            format!(
                "{sum} = {sum} + {}[i0][i2] * {}[i2][i1];",
                lhs.plain, rhs.plain
            )
        });
        self.cost += nest.iter().map(|it| it.most()).product::<u32>();
        result
    }

    fn call(&mut self, ty: Type, shape: &[Extent], depth: u32) -> Option<Twins> {
        let fits = |it: &Function| it.result == ty && Extent::Known(it.result_columns) == shape[1];
        // The shape of a recursive call may be another than that of the running one.
        let (callee, level) = match self.recursion.pop_if(|it| fits(it)) {
            Some(callee) => (callee, "n - 1".to_owned()),
            None => {
                let affordable = self
                    .functions
                    .iter()
                    .filter(|it| fits(it) && it.cost < 4 * BUDGET);
                let callee = self.rng.choice(affordable.collect::<Vec<_>>())?.clone();
                (callee, self.rng.u32(..=MAX_LEVEL).to_string())
            }
        };
        self.cost += callee.cost;
        let argument_shape = [shape[0], Extent::Known(callee.columns)];
        let [p, q] = [(); 2].map(
            |()| match self.any_view(callee.parameter, &argument_shape) {
                Some(view) if self.rng.u8(..3) > 0 => Twins {
                    tensor: view.clone(),
                    plain: view,
                },
                _ => {
                    // The sign makes it a value even if it is a mere view.
                    let value = self.tensor(callee.parameter, &argument_shape, depth - 1);
                    Twins {
                        tensor: format!("+{}", value.tensor),
                        ..value
                    }
                }
            },
        );
        let (name, plain) = (callee.name, self.array(ty, shape));
        self.plain += &format!(
            "{name}({}, {}, {level}, {}, {plain});\n",
            p.plain, q.plain, shape[0]
        );
        Some(Twins {
            tensor: format!("{name}({}, {}, {level})", p.tensor, q.tensor),
            plain,
        })
    }

    /// Gives the twin a new array that holds `element` at each of its subscripts.
    fn computed(
        &mut self,
        tensor: String,
        ty: Type,
        shape: &[Extent],
        element: impl FnOnce(&str) -> String,
    ) -> Twins {
        let plain = self.array(ty, shape);
        self.plain += &each_element(shape, |at| format!("{plain}{at} = {};", element(at)));
        Twins { tensor, plain }
    }

    fn array(&mut self, ty: Type, shape: &[Extent]) -> String {
        let array = Tensor {
            name: self.name("t"),
            ty,
            shape: shape.to_vec(),
        };
        self.plain += &format!("{};\n", declarator(&array));
        self.cost += shape.iter().map(|it| it.most()).product::<u32>();
        array.name
    }
}
