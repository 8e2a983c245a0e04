//! Random loop nests over pointers that may or may not overlap, against gcc's unoptimised build.
//!
//! Each seed gives a function and some calls of it. All pointers start near the middle of one large
//! array, and no nest can travel from there to its ends, so every access is defined. Counters have any
//! type and direction and may wrap, loops may be empty, and subscripts may run past their rows.

use std::io;
use std::ops::Range;

use fastrand::Rng;

use super::workshop::{Verdict, Workshop};

pub(super) const BATCH: u64 = 25;
const SECONDS: u32 = 30;
const CALLS: usize = 8;

const PRELUDE: &str = r#"#include <stddef.h>
int printf(const char *, ...);
#define ROWS 1024
#define MIDDLE 512
#define HARNESS(E, pool) \
  __attribute__((noinline)) static E *fill_##pool(void) { \
    for (int i = 0; i < ROWS * 16; i++) ((E *)pool)[i] = i * 7 % 11; \
    return pool[MIDDLE]; \
  }
#define TRY(E, pool, call) { E *at = fill_##pool(); show(#call, call, pool, sizeof pool); }
__attribute__((noinline)) static void show(char *call, unsigned long hash, void *pool, size_t size) {
  for (size_t i = 0; i < size / 8; i++) hash = hash * 31 + ((unsigned long *)pool)[i];
  printf("%s %lx\n", call, hash);
}
"#;

pub(super) fn program(seeds: Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    text.extend(seeds.clone().map(|it| Kernel::new(it).text()));
    text += "\nint main(void) {\n";
    text.extend(seeds.map(|it| format!("  try{it}();\n")));
    text + "}\n"
}

pub(super) fn judge(text: &[u8], workshop: &Workshop) -> io::Result<Verdict> {
    workshop.write("program.c", text)?;
    workshop.gcc("-O0 -w -fwrapv -ffp-contract=off -static program.c -o program")?;
    let Some(expected) = workshop.run_program(SECONDS)? else {
        return Ok(Verdict::Unfair);
    };
    workshop.try_each_build("program.c", || {
        let found = workshop.run_program(SECONDS)?.unwrap_or("no end".into());
        let mut lines = expected.lines().zip(found.lines());
        Ok(lines
            .find(|it| it.0 != it.1)
            .map(|(expected, found)| format!("expected {expected}\nfound    {found}")))
    })
}

struct Kernel {
    rng: Rng,
    seed: u64,
    element: &'static str,
    /// Whether all its integers are signed, so that its sizes and subscripts may be negative.
    is_signed: bool,
    is_restricted: bool,
    /// Whether it keeps to the usual forms, which the passes are most apt to take.
    is_tidy: bool,
    /// The type of its parameters, and of most counters.
    integer: &'static str,
    /// For each loop around the current place that has one, a number from 0 to 20.
    indices: Vec<String>,
    /// The pointers that those loops move.
    cursors: Vec<String>,
    /// What is declared at the top, so that its last value can be seen.
    variables: Vec<(String, String)>,
}

impl Kernel {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let elements = [
            "int",
            "int",
            "int",
            "float",
            "float",
            "double",
            "short",
            "unsigned char",
        ];
        let mut kernel = Self {
            seed,
            element: elements[rng.usize(..elements.len())],
            is_signed: rng.bool(),
            is_restricted: rng.u8(..6) == 0,
            is_tidy: rng.u8(..3) > 0,
            integer: "int",
            rng,
            indices: Vec::new(),
            cursors: Vec::new(),
            variables: Vec::new(),
        };
        kernel.integer = kernel.any_integer();
        kernel
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// A chance of something that mostly keeps the passes away.
    fn oddly(&mut self, percent: u8) -> bool {
        self.chance(if self.is_tidy { percent / 4 } else { percent })
    }

    fn any_integer(&mut self) -> &'static str {
        match self.is_signed {
            true => self.pick(&["int", "int", "long"]),
            false => self.pick(&["int", "unsigned", "size_t", "size_t", "long"]),
        }
    }

    fn text(mut self) -> String {
        let Self {
            seed,
            element,
            integer,
            ..
        } = self;
        let depth = self.pick(&[1, 2, 2, 2, 3, 3]);
        let mut body = self.nest(depth, 1);
        if self.chance(if depth == 1 { 70 } else { 15 }) {
            body += &self.nest(depth, 1);
        }
        let pointer = if self.is_restricted {
            "*restrict "
        } else {
            "*"
        };
        let mut text = format!(
            "\n{element} pool{seed}[ROWS][16] __attribute__((aligned(8)));\nHARNESS({element}, pool{seed})\n\
             __attribute__((noinline)) long kernel{seed}({integer} n, {integer} m, {integer} w, {integer} s,\n    \
             {element} {pointer}a, {element} {pointer}b, {element} {pointer}c) {{\n  {element} sum = 0;\n"
        );
        let mut result = String::from("(sum > 99)");
        for (ty, name) in self.variables.clone() {
            text += &format!("  {ty} {name} = 0;\n");
            match self.oddly(15) {
                true if ty.ends_with('*') => result += &format!(" + ({name} ? {name} - c : 0)"),
                true => result += &format!(" + {name}"),
                false => {}
            }
        }
        text += &format!("{body}  c[-1] = sum;\n  return {result};\n}}\nvoid try{seed}(void) {{\n");
        for _ in 0..CALLS {
            let arguments = self.arguments();
            text += &format!("  TRY({element}, pool{seed}, kernel{seed}({arguments}))\n");
        }
        text + "}\n"
    }

    fn arguments(&mut self) -> String {
        let least = -2 * i64::from(self.is_signed);
        let sizes = [least, 0, 1, 5, 9, 11, 12, 13, 13, 16, 17];
        let (n, other) = (self.pick(&sizes), self.pick(&sizes));
        let m = self.pick(&[n, other]);
        let w = self.pick(&[n, m, 17, 17, 20, 4, 0, 8 * least]);
        let s = self.pick(&[
            "0",
            "3",
            "2147483640",
            "4294967290",
            "9223372036854775800",
            "-5",
        ]);
        let are_apart = self.is_restricted || self.chance(55);
        let starts = [-3000, 3000, 0].map(|far| match are_apart {
            true => far,
            false => self.pick(&[0, 0, 1, -1, 2, 13, 16, -17, 100, 169, 3000]),
        });
        format!(
            "{n}, {m}, {w}, {s}, at + {}, at + {}, at + {}",
            starts[0], starts[1], starts[2]
        )
    }

    fn variable(&mut self, ty: &str, stem: &str) -> String {
        let name = format!("{stem}{}", self.variables.len());
        self.variables.push((ty.to_owned(), name.clone()));
        name
    }

    /// `depth` loops, of which this is number `level`.
    fn nest(&mut self, depth: usize, level: usize) -> String {
        let (indices, cursors) = (self.indices.clone(), self.cursors.clone());
        let (indent, mut text) = ("  ".repeat(level), String::new());
        // A cursor goes on through at most two loops, and so stays near its start.
        if level + 1 >= depth && self.oddly(40) {
            let (start, cursor) = (
                self.address(),
                self.variable(&format!("{} *", self.element), "p"),
            );
            text += &format!("{indent}{cursor} = {start};\n");
            self.cursors.push(cursor);
        }
        let moved = self.cursors.last().cloned();
        text += &format!("{indent}{} {{\n", self.header());
        for part in 0..3 {
            if part == 1 && level < depth {
                text += &self.nest(depth, level + 1);
            } else if part == 1 || (level < depth && self.chance(12)) || self.oddly(20) {
                text += &format!("{indent}  {}\n", self.statement());
            }
        }
        if let Some(cursor) = moved.filter(|it| it.starts_with('p')) {
            let is_own = !cursors.contains(&cursor);
            let step = self.pick(&[
                "++",
                "++",
                "--",
                " += 2",
                if is_own { " += w" } else { "++" },
            ]);
            text += &format!("{indent}  {cursor}{step};\n");
        }
        (self.indices, self.cursors) = (indices, cursors);
        format!("{text}{indent}}}\n")
    }

    fn header(&mut self) -> String {
        let ty = if self.chance(85) {
            self.integer
        } else {
            self.any_integer()
        };
        let outer = self.indices.last().cloned().unwrap_or("n".into());
        let n = self
            .pick(&["n", "n", "n", "n", "m", "m", "m", "12", "16", "3", &outer])
            .to_owned();
        // Only an ordering ends a loop whose size is negative.
        let differs = if self.is_signed {
            "<"
        } else {
            self.pick(&["<", "!="])
        };
        if self.oddly(24) {
            let (start, q) = (
                self.address(),
                self.variable(&format!("{} *", self.element), "q"),
            );
            self.cursors.push(q.clone());
            return match self.rng.u8(..4) {
                0 => format!("for ({q} = {start} + {n}; {q} > {start}; {q}--)"),
                1 => format!("for ({q} = {start}; {q} <= {start} + {n}; {q} += 3)"),
                _ => format!("for ({q} = {start}; {q} {differs} {start} + {n}; {q}++)"),
            };
        }
        let (i, step) = (self.variable(ty, "i"), self.rng.u8(2..=3));
        let (header, index) = match self.rng.u8(..16) {
            0 => (format!("{i} = 1; {i} <= {n}; {i}++"), format!("({i} - 1)")),
            1 => (format!("{i} = {n}; {i}-- > 0;"), i),
            2 => (format!("{i} = {n}; {i} > 0; {i}--"), format!("({i} - 1)")),
            3 if self.is_signed => (format!("{i} = {n} - 1; {i} >= 0; {i} -= {step}"), i),
            4 => (format!("{i} = 0; {i} < {n}; {i} += {step}"), i),
            5 => (format!("{i} = 1; {i} + 1 < {n}; {i}++"), i),
            6 | 7 if !self.is_signed => (
                format!("{i} = s; {i} {differs} ({ty})(s + {n}); {i}++"),
                format!("({i} - ({ty})s)"),
            ),
            _ => (format!("{i} = 0; {i} {differs} {n}; {i}++"), i),
        };
        self.indices.push(index);
        format!("for ({header})")
    }

    fn index(&mut self) -> String {
        match self.indices.len() {
            0 => "1".into(),
            count => self.indices[self.rng.usize(..count)].clone(),
        }
    }

    /// A row and a column, mostly from different loops.
    fn two_indices(&mut self) -> (String, String) {
        let (row, column) = (self.index(), self.index());
        if column == row && self.indices.len() > 1 && !self.oddly(40) {
            return self.two_indices();
        }
        let near = self.pick(&[
            "",
            "",
            "",
            "",
            "",
            " + 1",
            " + 2",
            if self.is_signed { " - 1" } else { "" },
        ]);
        let beside = self.pick(&["", "", "", "", "", "", " + 1"]);
        (format!("({row}{beside})"), format!("{column}{near}"))
    }

    fn address(&mut self) -> String {
        let (array, row) = (self.pick(&["a", "b", "c"]), self.index());
        match self.rng.u8(..3) {
            0 => array.to_owned(),
            1 => format!("{array} + {row}"),
            _ => format!("{array} + {row} * w"),
        }
    }

    fn place(&mut self, array: &str) -> String {
        let (row, column) = self.two_indices();
        if !self.cursors.is_empty() && self.chance(50) {
            let cursor = self.pick(&self.cursors.clone());
            return format!(
                "{cursor}[{}]",
                self.pick(&["0", "0", "0", "1", "-1", &column])
            );
        }
        match self.rng.u8(..20) {
            0..8 if self.is_tidy && self.chance(60) => format!("{array}[{row} * n + {column}]"),
            0..4 => format!("{array}[{column}]"),
            4 => format!("{array}[40 - ({column})]"),
            5 => format!("{array}[{row} * 2 + {column}]"),
            6 => format!("{array}[{row} * 16 + {column}]"),
            7 => format!("{array}[(unsigned char)({column} + 250)]"),
            8..11 if !self.is_restricted => format!("pool{}[MIDDLE + {row}][{column}]", self.seed),
            11 | 12 => format!("(({} (*)[12]){array})[{row}][{column}]", self.element),
            _ => format!(
                "{array}[{row} * {} + {column}]",
                self.pick(&["n", "n", "m", "w"])
            ),
        }
    }

    fn statement(&mut self) -> String {
        let arrays = [
            self.pick(&["c", "c", "c", "a"]),
            self.pick(&["a", "a", "a", "c"]),
            "b",
        ];
        let [target, first, second] = arrays.map(|it| self.place(it));
        let (index, outer) = (self.index(), self.index());
        match self.rng.u8(..12) {
            0 | 1 => format!("{target} = {first} + 1;"),
            2 => format!("{target} = {index};"),
            3 => format!("{target} = sum; sum = 0;"),
            4 | 5 => format!("sum += {first} * {second};"),
            6 => format!("if ({first} > 4) {target} = {second};"),
            7 => format!("if ({index} < {outer}) {target} -= {first};"),
            8 | 9 => format!("{target} += {first};"),
            _ => format!("{target} += {first} * {second};"),
        }
    }
}
