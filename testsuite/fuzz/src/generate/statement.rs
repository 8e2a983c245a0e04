//! Random statements, and the ways in which their results reach the output.

use super::Generator;
use super::function::Effects;
use super::loops::Iterations;
use super::scope::{Access, Array, Bounded, Extent, Scalar};
use crate::syntax::Type;

/// What to restore at the end of a block.
pub(super) struct Mark {
    extent: Extent,
    recent: usize,
    step: Option<String>,
    weight: u32,
}

impl Generator {
    pub(super) fn line(&mut self, text: impl AsRef<str>) {
        self.frame.text += text.as_ref();
        self.frame.text.push('\n');
        self.frame.cost += self.frame.weight;
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            extent: self.frame.scope.extent(),
            recent: self.frame.recent.len(),
            step: self.frame.step.clone(),
            weight: self.frame.weight,
        }
    }

    pub(super) fn restore(&mut self, mark: Mark) {
        self.frame.scope.scalars.truncate(mark.extent.scalars);
        self.frame.scope.arrays.truncate(mark.extent.arrays);
        self.frame.recent.truncate(mark.recent);
        (self.frame.step, self.frame.weight) = (mark.step, mark.weight);
    }

    /// Up to `count` statements, as far as the fuel goes.
    pub(super) fn statements(&mut self, count: u32) {
        for _ in 0..count {
            if self.frame.fuel > 0 {
                self.frame.fuel -= 1;
                self.statement();
            }
        }
    }

    /// A block of at least one statement.
    pub(super) fn block(&mut self) {
        let mark = self.mark();
        self.line("{");
        let count = self.rng.u32(..=3);
        self.statements(count);
        self.assignment();
        self.keep_variables(mark.extent);
        self.line("}");
        self.restore(mark);
    }

    fn statement(&mut self) {
        if self.chance(self.style.idioms) && self.idiom() {
            return;
        }
        if self.draws_extended() && self.extended_statement() {
            return;
        }
        let ty = self.any_type();
        match self.rng.u8(..32) {
            0..=7 if self.counted_loop() => {}
            8..=10 if self.wrapping_loop() => {}
            11..=15 => self.branch(),
            16..=18 if self.jump() => {}
            19..=21 => {
                let value = self.value(ty);
                self.declare(ty, &value);
            }
            22 if self.affords(100) => {
                let shape = self.any_shape();
                self.declare_array(ty, shape);
            }
            23 if self.chance(50) && self.affords(60) => self.register_pressure(),
            24 | 25 if let Some(call) = self.call_giving(None) => self.line(call + ";"),
            26 if let Some(call) = self.call_giving(Some(ty)) => self.keep(&call, ty),
            27 => {
                let value = self.value(ty);
                self.keep(&value, ty);
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) {
        let ty = self.any_type();
        let from = if self.chance(10) { self.any_type() } else { ty };
        let value = self.value(from);
        let Some(place) = self.place(ty) else {
            return self.keep(&value, from);
        };
        // An update keeps the old value alive, where a plain store would hide a fault in it.
        match self.pick(&["", "", "+", "+", "-", "* 3 +"]) {
            "" => self.line(format!("{place} = {value};")),
            update => self.line(format!("{place} = {place} {update} {value};")),
        }
    }

    fn branch(&mut self) {
        let condition = self.condition(2);
        self.line(format!("if ({condition})"));
        self.block();
        if self.chance(45) {
            self.line("else");
            if self.chance(25) {
                self.branch()
            } else {
                self.block()
            }
        }
    }

    fn jump(&mut self) -> bool {
        let jump = match (
            self.rng.u8(..5),
            self.frame.step.clone(),
            self.frame.exit.clone(),
        ) {
            (0 | 1, Some(step), _) => format!("{step} continue;"),
            (2 | 3, Some(_), _) | (_, Some(_), None) => "break;".to_owned(),
            (_, _, Some(exit)) => exit,
            _ => return false,
        };
        // Two conditions, so that what follows usually runs.
        let (first, second) = (self.test(1), self.test(0));
        let condition = if self.chance(50) {
            first
        } else {
            format!("{first} && {second}")
        };
        self.line(format!("if ({condition}) {{ {jump} }}"));
        true
    }

    /// More values than there are registers, live across a block and changed in a loop.
    fn register_pressure(&mut self) {
        let mark = self.mark();
        self.line("{");
        let ty = self.any_type();
        let mut names = Vec::new();
        for _ in 0..self.rng.u8(10..=40) {
            let value = format!("{} + {}", self.leaf(ty), names.len());
            names.push(self.declare(ty, &value));
        }
        let (counter, iterations) = (self.name("i"), self.upper_bound(4));
        let open = self.open_loop(counter, &Bounded::constant(0), &iterations, Iterations::Any);
        for _ in 0..names.len() / 2 {
            let (target, source) = (self.pick(&names), self.pick(&names));
            let rest = if self.chance(70) {
                format!(" + {target}")
            } else {
                String::new()
            };
            self.line(format!("{target} = {source}{rest};"));
        }
        self.block();
        self.close_loop(open);
        self.keep(&names.join(" - "), ty);
        self.line("}");
        self.restore(mark);
    }

    /// So many values live across so many branches that the back end stops tracking them all.
    pub(super) fn crowd(&mut self) {
        let mark = self.mark();
        self.line("{");
        let first = self.read(Type::Int);
        let mut names = vec![self.declare(Type::Int, first)];
        for _ in 0..self.rng.u16(540..=600) {
            let (ty, other) = (self.any_type(), self.pick(&names));
            let name = self.name("x");
            self.line(format!("{ty} {name} = {other} * 3 + {};", names.len()));
            self.line(format!("if ({name} < {other}) putch(46);"));
            names.push(name);
        }
        self.block();
        for some in names.chunks(20) {
            self.keep(&some.join(" - "), Type::Float);
        }
        self.line("}");
        self.restore(mark);
    }

    pub(super) fn declare(&mut self, ty: Type, value: &str) -> String {
        let name = self.name("x");
        self.line(format!("{ty} {name} = {value};"));
        let scalar = Scalar {
            name: name.clone(),
            ty,
            access: Access::Writable,
        };
        self.frame.scope.scalars.push(scalar);
        name
    }

    fn declare_array(&mut self, ty: Type, dimensions: Vec<i32>) {
        let array = Array {
            name: self.name("b"),
            ty,
            dimensions,
            access: Access::Writable,
        };
        if array.size() <= 6 || self.chance(30) {
            let values = self.initialiser(&array.dimensions, &mut |it| it.leaf(ty));
            self.line(format!("{array} = {values};"));
            self.frame.cost += self.frame.weight * array.size().unsigned_abs() / 4;
        } else {
            self.line(format!("{array};"));
            self.for_each_element(&array, |this, element| {
                let counter = this
                    .ranged(|min, max| min < max)
                    .map_or("1".into(), |it| it.text);
                let (factor, term) = (this.literal(ty), this.leaf(ty));
                this.line(format!("{element} = {counter} * {factor} + {term};"));
            });
        }
        self.frame.scope.arrays.push(array);
    }

    /// A writable array of at least this shape, declared here if there is none.
    pub(super) fn view_or_declare(&mut self, ty: Type, shape: &[i32]) -> String {
        self.view(ty, shape, true).unwrap_or_else(|| {
            self.declare_array(ty, shape.to_vec());
            self.view(ty, shape, true).expect("one was just declared")
        })
    }

    /// Gives the elements of `array` small values that follow no pattern.
    pub(super) fn scramble(&mut self, array: &Array) {
        let (state, start) = (self.name("state"), self.leaf(Type::Int));
        self.line(format!("int {state} = {start};"));
        self.for_each_element(array, |this, element| {
            this.line(format!(
                "{state} = {state} * 69069 + 1; {element} = {state} / 16777216;"
            ));
        });
    }

    /// Makes every element of `array` count towards the output, and prints none.
    pub(super) fn checksum(&mut self, array: &Array) {
        let (sum, whole) = (self.frame.checksum.clone(), self.name("w"));
        let scale = if array.ty == Type::Float {
            " * 4096"
        } else {
            ""
        };
        self.for_each_element(array, |this, element| {
            this.line(format!(
                "int {whole} = {element}{scale}; {sum} = {sum} * 31 + {whole};"
            ));
        });
    }

    fn for_each_element(&mut self, array: &Array, body: impl FnOnce(&mut Self, &str)) {
        let mark = self.mark();
        let (mut element, mut loops) = (array.name.clone(), Vec::new());
        for &extent in &array.dimensions {
            let counter = self.name("i");
            element += &format!("[{counter}]");
            let (low, high) = (Bounded::constant(0), Bounded::constant(extent));
            loops.push(self.open_loop(counter, &low, &high, Iterations::Every));
        }
        body(self, &element);
        loops.into_iter().rev().for_each(|it| self.close_loop(it));
        self.restore(mark);
    }

    /// Makes `value` count towards the output.
    pub(super) fn keep(&mut self, value: &str, ty: Type) {
        let checksum = self.frame.checksum.clone();
        if self.frame.effects == Effects::Prints
            && self.chance(if ty == Type::Float { 80 } else { 15 })
        {
            self.print(value, ty);
        } else if ty == Type::Float {
            let whole = self.name("w");
            self.line(format!(
                "int {whole} = ({value}) * 64; {checksum} = {checksum} * 31 + {whole};"
            ));
        } else {
            self.line(format!("{checksum} = {checksum} * 31 + ({value});"));
        }
    }

    pub(super) fn print(&mut self, value: &str, ty: Type) {
        self.line(format!("put{ty}({value}); putch(10);"));
    }

    /// Keeps most of the variables that were declared since the scope had this extent.
    pub(super) fn keep_variables(&mut self, since: Extent) {
        let scalars = self.frame.scope.scalars[since.scalars..].to_vec();
        let arrays = self.frame.scope.arrays[since.arrays..].to_vec();
        for scalar in scalars {
            if scalar.access == Access::Writable && self.chance(80) {
                self.keep(&scalar.name, scalar.ty);
            }
        }
        for array in arrays {
            self.keep_array(&array);
        }
    }

    pub(super) fn keep_array(&mut self, array: &Array) {
        let size = array.size().unsigned_abs();
        if self.frame.effects == Effects::Prints && self.affords(size) && self.chance(70) {
            self.line(format!(
                "put{}array({size}, {});",
                array.letter(),
                array.name
            ));
        } else if self.affords(size) && self.chance(85) {
            self.for_each_element(array, |this, element| this.keep(element, array.ty));
        } else {
            let element = self.subscripted(array, 0);
            self.keep(&element, array.ty);
        }
    }
}
