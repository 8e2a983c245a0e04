//! The outside module: functions that the optimiser knows only by their declarations.
//!
//! Each declaration states some of what is true of its function, and never more. The module holds
//! just the functions that the main one declares, so it shrinks along with that.

use super::generator::Generator;

/// What a declaration may promise.
#[derive(Clone, Copy)]
pub(super) enum Promise {
    ReadOnly,
    NoCallback,
    NoCapture,
    OwnState,
    Fresh,
}

use Promise::{Fresh, NoCallback, NoCapture, OwnState, ReadOnly};

const HARMLESS: &[Promise] = &[ReadOnly, NoCallback, NoCapture];

/// The bytes of the buffer that the outside owns. No window is larger.
pub(super) const BUFFER_BYTES: i64 = 128;
/// How many parameters a function has at most. Each has a place for `hand_over`.
pub(super) const MAX_PARAMETERS: usize = 4;

#[derive(Clone, PartialEq)]
pub(super) struct Definition {
    name: String,
    text: String,
}

/// The heading of each function, what is true of it, and its instructions.
const LIBRARY: [(&str, &[Promise], &str); 15] = [
    (
        "ptr @allocate(i64 %bytes)",
        &[Fresh, OwnState, NoCallback, NoCapture],
        "%used = load i64, @outside.used | %p = ptradd @outside.heap, %used | %next = add i64 %used, 256 | \
         store i64 %next, @outside.used | ret ptr %p",
    ),
    (
        "void @spill(ptr %p)",
        &[ReadOnly, OwnState, NoCallback, NoCapture],
        "%x = load i32, %p | store i32 %x, @outside.buffer | ret void",
    ),
    (
        "i32 @peek(ptr %p)",
        HARMLESS,
        "%x = load i32, %p | ret i32 %x",
    ),
    (
        "void @poke(ptr %p, i32 %x)",
        &[NoCallback, NoCapture],
        "store i32 %x, %p | ret void",
    ),
    ("ptr @same(ptr %p)", &[ReadOnly, NoCallback], "ret ptr %p"),
    ("ptr @buffer()", HARMLESS, "ret ptr @outside.buffer"),
    (
        "ptr @keep(ptr %p)",
        &[ReadOnly, NoCallback],
        "%old = load ptr, @outside.kept | store ptr %p, @outside.kept | ret ptr %old",
    ),
    (
        "ptr @kept()",
        HARMLESS,
        "%p = load ptr, @outside.kept | ret ptr %p",
    ),
    (
        "i32 @peek_kept()",
        HARMLESS,
        "%p = load ptr, @outside.kept | %x = load i32, %p | ret i32 %x",
    ),
    (
        "void @poke_kept(i32 %x)",
        HARMLESS,
        "%p = load ptr, @outside.kept | store i32 %x, %p | ret void",
    ),
    (
        "void @poke_number(i64 %n, i32 %x)",
        HARMLESS,
        "%p = inttoptr i64 %n to ptr | store i32 %x, %p | ret void",
    ),
    (
        "void @poke_slot(ptr %slot, i32 %x)",
        &[NoCallback, NoCapture],
        "%p = load ptr, %slot | store i32 %x, %p | ret void",
    ),
    (
        "void @fill_slot(ptr %slot, ptr %p)",
        &[NoCallback],
        "store ptr %p, %slot | ret void",
    ),
    (
        "void @hand_over(i32 %at, ptr %p)",
        &[ReadOnly, NoCallback],
        "%slot = elem @outside.handed, %at, stride 8 | store ptr %p, %slot | ret void",
    ),
    (
        "ptr @take_over(i32 %at)",
        HARMLESS,
        "%slot = elem @outside.handed, %at, stride 8 | %p = load ptr, %slot | ret ptr %p",
    ),
];

/// Calls `main`, but only the first time.
const AGAIN: &str = "declare i32 @main()
@outside.entered = global i32
define i32 @again() {
entry:
  %entered = load i32, @outside.entered
  %is_first = icmp eq i32 %entered, 0
  br %is_first, first, later
first:
  store i32 1, @outside.entered
  %status = call i32 @main()
  ret i32 %status
later:
  ret i32 0
}
";

/// The text of the outside module for the main module `main`.
pub(super) fn module(definitions: &[Definition], main: &str) -> String {
    let declarations: Vec<&str> = main
        .lines()
        .filter(|it| it.starts_with("declare "))
        .collect();
    let is_declared = |it: &&Definition| declarations.iter().any(|line| line.contains(&it.name));
    let globals = format!(
        "@outside.buffer = global [{} x i32] {{7, 11, 13}}\n\
         @outside.kept = global ptr\n\
         @outside.used = global i64\n\
         @outside.heap = global [256 x i64]\n\
         @outside.handed = global [{MAX_PARAMETERS} x ptr]\n",
        BUFFER_BYTES / 4
    );
    definitions
        .iter()
        .filter(is_declared)
        .fold(globals, |text, it| text + &it.text)
}

/// `heading` without the names of its parameters.
pub(super) fn prototype(heading: &str) -> String {
    let (start, parameters) = heading
        .trim_end_matches(')')
        .split_once('(')
        .expect("a heading has parameters");
    let types: Vec<&str> = parameters
        .split(", ")
        .filter_map(|it| it.split(' ').next())
        .collect();
    format!("{start}({})", types.join(", "))
}

/// A function of one block, whose `instructions` are set apart by bars.
pub(super) fn function(heading: &str, instructions: &str) -> String {
    format!(
        "define {heading} {{\nentry:\n  {}\n}}\n",
        instructions.replace(" | ", "\n  ")
    )
}

impl Generator {
    /// Declares the runtime and the library.
    pub(super) fn declare_outside(&mut self) {
        for heading in [
            "i32 @getint()",
            "void @putint(i32 %x)",
            "void @putch(i32 %x)",
        ] {
            let line = self.declaration(heading, HARMLESS);
            self.top.optional(line);
        }
        for (heading, truths, instructions) in LIBRARY {
            let line = self.add_outside(heading, truths, function(heading, instructions));
            self.top.optional(line);
        }
        let line = self.add_outside("i32 @again()", &[ReadOnly, NoCapture], AGAIN.to_owned());
        self.top.optional(line);
    }

    /// Adds `text` to the outside module, and gives a declaration of the function that it defines.
    pub(super) fn add_outside(
        &mut self,
        heading: &str,
        truths: &[Promise],
        text: String,
    ) -> String {
        let name = heading
            .split_inclusive([' ', '('])
            .nth(1)
            .expect("a heading has a name");
        self.outside.push(Definition {
            name: name.to_owned(),
            text,
        });
        self.declaration(heading, truths)
    }

    fn declaration(&mut self, heading: &str, truths: &[Promise]) -> String {
        let stated = truths.iter().filter(|_| self.chance(70));
        let keywords = stated.map(|promise| match promise {
            ReadOnly => "readonly ",
            NoCallback => "nocallback ",
            NoCapture => "nocapture ",
            OwnState => "ownstate ",
            Fresh => "fresh ",
        });
        format!(
            "declare {}{}",
            keywords.collect::<String>(),
            prototype(heading)
        )
    }
}
