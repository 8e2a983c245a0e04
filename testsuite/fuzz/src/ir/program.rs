//! A whole program: the facts that it states, its globals, and `main`.
//!
//! A fact is stated only if the program keeps it. Every program ends and has small objects, so those
//! two are stated or not by chance. The others are mostly broken where they are not stated.

use fastrand::Rng;
use sysyc_middle::ir::Type;

use super::IrProgram;
use super::function::{Frame, Manner, array_type};
use super::generator::{Generator, INPUTS, Style};
use super::outside::{BUFFER_BYTES, MAX_PARAMETERS};
use super::scope::{Lifetime, Pointer, Slot, bytes};

/// The rows and columns of a matrix. `array-layout` pads the rows of the last.
const MATRICES: [(i64, i64); 5] = [(4, 4), (5, 7), (6, 6), (8, 8), (5, 256)];

const IDENTITY: &str = "
define internal ptr @identity(ptr %p) {
entry:
  ret ptr %p
}";

const HASH: &str = "
define internal i32 @hash(ptr %p, i32 %words) {
entry:
  br loop
loop:
  %i = phi i32 [0, entry], [%next, loop]
  %hash = phi i32 [0, entry], [%mixed, loop]
  %address = elem %p, %i, stride 4
  %word = load i32, %address
  %scaled = mul i32 %hash, 33
  %mixed = xor i32 %scaled, %word
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %words
  br %more, loop, done
done:
  ret i32 %mixed
}";

pub(super) fn generate(seed: u64) -> IrProgram {
    let mut rng = Rng::with_seed(seed);
    let style = Style {
        is_closed: rng.bool(),
        keeps_subscripts: rng.bool(),
        omits_extents: rng.u8(..3) == 0,
        window: [4, 4, 8, 16, 48, BUFFER_BYTES][rng.usize(..6)],
        punning: [0, 10, 25, 60][rng.usize(..4)],
        inputs: [rng.i64(2..=7), rng.i64(0..=1), rng.i32(..).into()],
    };
    let mut generator = Generator::new(rng, style);
    generator.program();
    let Generator {
        mut top,
        code,
        outside,
        ..
    } = generator;
    top.append(code);
    // `main` may be entered twice.
    let input = style.inputs.map(|it| format!("{it}\n")).concat().repeat(2);
    IrProgram {
        main: top,
        outside,
        input,
    }
}

impl Generator {
    fn program(&mut self) {
        self.facts();
        self.declare_outside();
        self.globals();
        for helper in [IDENTITY, HASH] {
            self.code.optional(helper.to_owned());
        }
        for _ in 0..self.rng.u8(1..=3) {
            self.function();
        }
        let frame = Frame::new(Manner::Any, self.rng.u32(6..=16));
        self.definition("i32 @main()", frame, Self::main);
    }

    fn facts(&mut self) {
        let facts = [
            ("closed_world", self.style.is_closed),
            ("loops_end", self.chance(50)),
            ("subscripts_in_range", self.style.keeps_subscripts),
            ("small_objects", self.chance(50)),
            (
                "extents_hold",
                self.style.omits_extents || (self.style.keeps_subscripts && self.chance(50)),
            ),
        ];
        let stated: Vec<&str> = facts.iter().filter(|it| it.1).map(|it| it.0).collect();
        if !stated.is_empty() {
            self.top.optional(format!("assume {}", stated.join(", ")));
        }
    }

    fn globals(&mut self) {
        let numbers = (0..INPUTS)
            .map(|at| format!("@k{at}"))
            .chain(["@total".into(), "@entered".into()]);
        let slots = (0..MAX_PARAMETERS)
            .map(|at| format!("@relay{at}"))
            .chain(["@slot", "@lent", "@handle"].map(Into::into));
        for (name, ty) in numbers
            .map(|it| (it, "i32"))
            .chain(slots.map(|it| (it, "ptr")))
        {
            self.top.optional(format!("{name} = global {ty}"));
        }
        self.top.optional("@table = global [2 x ptr]".to_owned());
        self.scope.weight = 1;
        self.scope
            .numbers
            .extend((0..INPUTS).map(|at| (Type::I32, format!("%k{at}"))));
        self.scope.slots.push(Slot {
            operand: "@slot".to_owned(),
            holds: Lifetime::Static,
        });

        // There is always somewhere for a window to be.
        let mut first = self.as_window(String::new(), Lifetime::Static);
        first.room += self.pick(&[0, 4, 12, 100]);
        self.global(first);
        for _ in 0..self.rng.u8(1..=3) {
            let object = self.shape(Lifetime::Static);
            self.global(object);
        }
        if self.chance(60) {
            let ((rows, columns), object) = (self.pick(&MATRICES), self.shape(Lifetime::Static));
            let room = rows * columns * bytes(object.element);
            self.global(Pointer {
                room,
                columns: Some(columns),
                ..object
            });
        }
    }

    fn global(&mut self, mut object: Pointer) {
        const MAX_INITIALISED: i64 = 64;
        object.operand = self.fresh("@g");
        let values = (0..object.count().min(MAX_INITIALISED)).map(|_| self.literal(object.element));
        let values = values.collect::<Vec<_>>().join(", ");
        // `array-layout` leaves an array with an initialiser alone.
        let is_zero = self.chance(if object.count() > MAX_INITIALISED {
            80
        } else {
            10
        });
        let initialiser = if is_zero {
            String::new()
        } else {
            format!(" {{{values}}}")
        };
        self.top.optional(format!(
            "{} = global {}{initialiser}",
            object.operand,
            array_type(&object)
        ));
        self.scope.pointers.push(object);
    }

    fn main(&mut self) {
        for at in 0..INPUTS {
            self.inst(format_args!("%k{at} = call i32 @getint()"));
            self.inst(format_args!("store i32 %k{at}, @k{at}"));
        }
        let is_reentered = self.chance(if self.style.is_closed { 10 } else { 50 });
        let mut objects = self.scope.pointers.clone();
        objects.extend(self.locals(if is_reentered {
            Lifetime::Own
        } else {
            Lifetime::Static
        }));
        self.fill_slots();
        self.statements(2..=3);
        for callee in self.callees.clone() {
            self.statement(|it| it.call_to(&callee));
            self.statements(0..=1);
        }
        if is_reentered {
            self.statement(Self::reenter);
        }
        self.statements(1..=2);
        self.print_checksums(&objects);
        // Only an outer `main` can see what this does.
        self.statement(Self::write);
        self.inst("ret i32 0");
    }

    fn fill_slots(&mut self) {
        self.group(|it| it.inst("store ptr @slot, @handle"));
        for (global, offset) in [("@slot", 0), ("@lent", 0), ("@table", 0), ("@table", 8)] {
            self.group(|it| {
                let (pointer, slot) = (
                    it.shared(Lifetime::Static),
                    it.displace(global.to_owned(), offset),
                );
                it.store_pointer(&pointer.operand, &slot);
            });
        }
        let kept = self.shared(Lifetime::Static).operand;
        self.group(|it| it.define(format_args!("call ptr @keep(ptr {kept})")));
    }

    /// Runs `main` once more: from outside, or in a closed world from here.
    fn reenter(&mut self) {
        if !self.style.is_closed {
            self.define("call i32 @again()");
            return;
        }
        let entered = self.define("load i32, @entered");
        let is_first = self.define(format_args!("icmp eq i32 {entered}, 0"));
        let call = |it: &mut Self| {
            it.inst("store i32 1, @entered");
            it.define("call i32 @main()");
        };
        self.branch(&is_first, call, |_| {});
    }

    /// Prints a line for what was read, for each object, and for where the slots point.
    fn print_checksums(&mut self, objects: &[Pointer]) {
        let print = |it: &mut Self| {
            it.group(|it| {
                let sum = it.define("load i32, %sum");
                it.inst(format_args!("call void @putint(i32 {sum})"));
                it.inst("call void @putch(i32 10)");
            });
        };
        self.group(Self::add_to_total);
        print(self);
        for object in objects {
            self.observe_all(object);
            print(self);
        }
        let windows = ["call ptr @buffer()", "load ptr, @slot", "load ptr, @table"];
        for instruction in windows {
            self.group(|it| {
                let operand = it.define(instruction);
                let window = it.as_window(operand, Lifetime::Static);
                it.observe_all(&window);
            });
        }
        print(self);
    }
}
