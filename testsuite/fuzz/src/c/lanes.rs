//! Random single loops over arrays of every element type, against gcc's unoptimised build.
//!
//! They are what the vectoriser takes, and near misses of that: mixed widths, totals, extremes and last
//! values, and accesses at distances and strides that only the caller knows. Subscripts stay near the middle
//! of their arrays, no divisor is zero, and a float is converted only to an integer that can hold it.

use std::ops::Range;

use fastrand::Rng;

pub(super) const BATCH: u64 = 25;
const CALLS: usize = 6;

const INTEGERS: [&str; 8] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"];
const FLOATS: [&str; 2] = ["f32", "f64"];
/// The arrays that one loop uses.
const ARRAYS: [&str; 3] = ["a", "b", "c"];

const PRELUDE: &str = r#"int printf(const char *, ...);
typedef signed char i8; typedef unsigned char u8; typedef short i16; typedef unsigned short u16;
typedef int i32; typedef unsigned u32; typedef long i64; typedef unsigned long u64;
typedef float f32; typedef double f64;
#define SIZE 2048
#define MIDDLE 1024
static u64 state, hash;
__attribute__((noinline)) static i64 draw(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (i64)(state ^ state >> 29) >> (state >> 62) * 20;
}
__attribute__((noinline)) static f64 real(void) {
  i64 kind = draw() & 15;
  return kind == 0 ? -0.0 : kind == 1 ? 0.0 : draw() % 999 / -7.0;
}
__attribute__((noinline)) static void keep(void *bytes, u64 size) {
  while (size--) hash = hash * 31 + ((u8 *)bytes)[size];
}
#define FILL(array, with) for (int i = 0; i < SIZE; i++) array[i] = with();
#define KEEP(type, value) { type copy = value; keep(&copy, sizeof copy); }
"#;

pub(super) fn program(seeds: Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    text.extend(seeds.clone().map(|it| Kernel::new(it).text()));
    text += "\nint main(void) {\n";
    text.extend(seeds.map(|it| format!("  try{it}();\n")));
    text + "}\n"
}

struct Kernel {
    rng: Rng,
    seed: u64,
    /// The element type of each array.
    types: [&'static str; 3],
    /// Whether the arrays are parameters, and not globals.
    has_pointers: bool,
    /// The type and the first value of each variable that the loop carries.
    variables: Vec<(&'static str, &'static str)>,
}

fn is_float(ty: &str) -> bool {
    FLOATS.contains(&ty)
}

impl Kernel {
    fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        let mut kernel = Self {
            rng,
            seed,
            types: ["i32"; 3],
            has_pointers: false,
            variables: Vec::new(),
        };
        let usual = kernel.any_type();
        kernel.types = [(); 3].map(|()| {
            if kernel.rng.bool() {
                usual
            } else {
                kernel.any_type()
            }
        });
        kernel.has_pointers = kernel.rng.bool();
        kernel
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn any_type(&mut self) -> &'static str {
        match self.rng.u8(..4) {
            0 => self.pick(&FLOATS),
            _ => self.pick(&INTEGERS),
        }
    }

    fn text(mut self) -> String {
        let Self { seed, types, .. } = self;
        let counter = self.pick(&["int", "int", "long"]);
        let header = self.pick(&[
            "i = 0; i < n; i++",
            "i = 0; i < n; i++",
            "i = n - 1; i >= 0; i--",
            "i = 1; i <= n; i += 2",
        ]);
        let body: String = (0..self.pick(&[1, 1, 2, 3]))
            .map(|_| format!("    {}\n", self.statement()))
            .collect();
        let (mut text, mut parameters, mut before) =
            (String::from("\n"), String::new(), String::new());
        let (mut fills, mut keeps, mut after) = (String::new(), String::new(), String::new());
        for (name, ty) in ARRAYS.into_iter().zip(types) {
            text += &format!("{ty} {name}{seed}[SIZE];\n");
            fills += &format!(
                " FILL({name}{seed}, {})",
                if is_float(ty) { "real" } else { "draw" }
            );
            keeps += &format!(" keep({name}{seed}, sizeof {name}{seed});");
            match self.has_pointers {
                true => parameters += &format!(", {ty} *{name}"),
                false => before += &format!("  {ty} *{name} = {name}{seed} + MIDDLE;\n"),
            }
        }
        for (number, (ty, first)) in self.variables.iter().enumerate() {
            before += &format!("  {ty} v{number} = {first};\n");
            after += &format!("  KEEP({ty}, v{number})\n");
        }
        text += &format!(
            "void kernel{seed}({counter} n, {counter} d, int k{parameters}) {{\n\
             {before}  for ({counter} {header}) {{\n{body}  }}\n{after}}}\n\
             __typeof__(kernel{seed}) *volatile hidden{seed} = kernel{seed};\n\
             void try{seed}(void) {{\n  state = {seed}; hash = 0;\n"
        );
        for _ in 0..CALLS {
            let call = format!("hidden{seed}({})", self.arguments());
            text += &format!(" {fills}\n  {call};{keeps}\n  printf(\"{call} %lx\\n\", hash);\n");
        }
        text + "}\n"
    }

    fn arguments(&mut self) -> String {
        let n = self.pick(&[0, 1, 7, 24, 33, 64, 100, 131, 257, 300]);
        let d = match n {
            ..=24 => self.rng.i32(-40..=40),
            _ => self.pick(&[-3, -1, 0, 1, 2, 3]),
        };
        let mut text = format!(
            "{n}, {d}, {}",
            self.pick(&[-60, -9, -1, 0, 1, 3, 17, 40, 70])
        );
        let passed = if self.has_pointers { ARRAYS.len() } else { 0 };
        for at in 0..passed {
            let shares = self.types[at] == self.types[0] && self.rng.u8(..4) == 0;
            let (name, shift) = (
                ARRAYS[if shares { 0 } else { at }],
                self.pick(&[0, 0, 1, -2, 19]),
            );
            text += &format!(", {name}{} + MIDDLE + {shift}", self.seed);
        }
        text
    }

    /// An element, and its type.
    fn place(&mut self) -> (String, &'static str) {
        let at = self.rng.usize(..ARRAYS.len());
        let index = match self.rng.u8(..4) {
            0 => self.pick(&[
                "i + 1", "i - 1", "i + 20", "i - 37", "i + k", "i - k", "i * d", "i * 2", "-i", "d",
            ]),
            _ => "i",
        };
        (format!("{}[{index}]", ARRAYS[at]), self.types[at])
    }

    /// An expression that can be assigned to a `ty`.
    fn value(&mut self, ty: &str, depth: u8) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return match (self.rng.u8(..8), self.place()) {
                (0, _) => self.pick(&["i", "k", "3", "200", "-77"]).to_owned(),
                (_, (place, own)) if is_float(own) && !is_float(ty) => {
                    format!(
                        "({place} > -99 && {place} < 99 ? ({}){place} : 0)",
                        self.pick(&["i32", "i64"])
                    )
                }
                (_, (place, _)) => place,
            };
        }
        let (a, b) = (self.value(ty, depth - 1), self.value(ty, depth - 1));
        match self.rng.u8(..10) {
            // Without the variable, gcc 12 narrows the operands of a maximum that is narrowed, even at -O0.
            0 => format!(
                "({{ __auto_type t{depth} = {a} {} {b} ? {a} : {b}; t{depth}; }})",
                self.pick(&["<", ">", ">="])
            ),
            1 if is_float(ty) => format!("({}){a}", self.pick(&FLOATS)),
            1 => format!("({}){a}", self.pick(&INTEGERS)),
            2 if is_float(ty) => format!("({a} / -1.5f)"),
            2 => format!(
                "({a} {} {})",
                self.pick(&["/", "%", ">>", ">>", "<<"]),
                self.rng.u8(1..12)
            ),
            3 => format!("({})", self.condition()),
            _ if is_float(ty) => format!("({a} {} {b})", self.pick(&["+", "-", "* 0.01f *"])),
            _ => format!(
                "({a} {} {b})",
                self.pick(&["+", "+", "-", "*", "&", "|", "^"])
            ),
        }
    }

    fn condition(&mut self) -> String {
        let (left, other) = (self.place().0, self.place().0);
        let right = self.pick(&[&other, &other, "0", "k", "100", "200", "-3", "40000u"]);
        format!(
            "{left} {} {right}",
            self.pick(&["<", "<=", ">", ">=", "==", "!="])
        )
    }

    fn statement(&mut self) -> String {
        let (place, ty) = self.place();
        let statement = match self.rng.u8(..5) {
            0 | 1 => format!("{place} = {};", self.value(ty, 2)),
            2 => format!("{place} += {};", self.value(ty, 1)),
            _ => self.carrying(ty),
        };
        match self.rng.u8(..4) {
            0 => format!("if ({}) {{ {statement} }}", self.condition()),
            _ => statement,
        }
    }

    /// A statement that assigns a variable, which is mostly a new one of type `usual`.
    fn carrying(&mut self, usual: &'static str) -> String {
        if self.variables.is_empty() || self.rng.u8(..5) > 0 {
            let ty = if self.rng.u8(..3) > 0 {
                usual
            } else {
                self.any_type()
            };
            let first = self.pick(&["0", "1", "k", "k", "-1"]);
            self.variables.push((ty, first));
        }
        let number = self.variables.len() - 1;
        let (name, ty) = (format!("v{number}"), self.variables[number].0);
        let value = self.value(ty, 1);
        match self.rng.u8(..12) {
            0 | 1 => format!("{name} {} {value};", self.pick(&["+=", "+=", "-="])),
            2 if !is_float(ty) => format!("{name} *= {value} | 1;"),
            3 if !is_float(ty) => format!("{name} {} {value};", self.pick(&["^=", "|=", "&="])),
            4 => format!("{name} = {value};"),
            5 => format!("if ({}) {name} = i;", self.condition()),
            6 => format!(
                "if ({}) {name} = {value}; else if (i == k) {name} = 5;",
                self.condition()
            ),
            7 => format!("{name} = {value} - {name};"),
            8 => format!(
                "{{ {ty} x = {value}; {name} = {name} {} x ? {name} : x; }}",
                self.pick(&["<", ">"])
            ),
            _ => format!(
                "{{ {ty} x = {value}; if (x {} {name}) {name} = x; }}",
                self.pick(&["<", ">", ">", ">="])
            ),
        }
    }
}
