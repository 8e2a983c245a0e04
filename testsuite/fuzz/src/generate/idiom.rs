//! Expands the templates in `idioms/`, which are SysY with holes. `docs/testing.md` lists their forms.
//!
//! A template is expanded line by line, so a hole sees the counters and variables of the lines
//! above it. The template's author keeps its subscripts in range and its loops finite; the
//! reference interpreter reports any slip.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Generator;
use super::expression::COMPARISONS;
use super::function::Frame;
use super::loops::{Iterations, OpenLoop};
use super::scope::{Access, Array, Bounded, Scalar};
use super::statement::Mark;
use crate::syntax::Type;

const FILES: [&str; 9] = [
    include_str!("../../idioms/scalars.txt"),
    include_str!("../../idioms/memory.txt"),
    include_str!("../../idioms/loops.txt"),
    include_str!("../../idioms/nests.txt"),
    include_str!("../../idioms/vectors.txt"),
    include_str!("../../idioms/calls.txt"),
    include_str!("../../idioms/kernels.txt"),
    include_str!("../../idioms/recurrences.txt"),
    include_str!("../../idioms/threads.txt"),
];

struct Idiom {
    /// About how many statements it runs.
    cost: u32,
    /// Globals and functions, which go before the function that holds the statements.
    definitions: &'static str,
    statements: &'static str,
}

static IDIOMS: LazyLock<Vec<Idiom>> = LazyLock::new(|| {
    let sections = FILES.iter().flat_map(|file| file.split("\n== ").skip(1));
    let idiom = |section: &'static str| {
        let (heading, body) = section.split_once('\n')?;
        let (definitions, statements) = body.split_once("--\n").unwrap_or(("", body));
        let cost = heading.split_once(':')?.0.parse().ok()?;
        Some(Idiom {
            cost,
            definitions,
            statements,
        })
    };
    sections
        .map(|it| idiom(it).expect("a heading is `== COST: title`"))
        .collect()
});

/// What `#name` and `$name` stand for in one use of an idiom.
type Bindings = HashMap<String, String>;

/// A brace or a loop of the template that is not closed yet.
enum Open {
    Brace(Mark),
    Loop(OpenLoop),
    /// A plain loop, with its counter.
    Count(Mark, String),
}

impl Generator {
    /// Writes some idiom, unless the one drawn costs too much here.
    pub(super) fn idiom(&mut self) -> bool {
        let idiom = &IDIOMS[self.rng.usize(..IDIOMS.len())];
        // One that is over the budget by itself may still stand where it runs once.
        if self.frame.weight > 1 && !self.affords(idiom.cost) {
            return false;
        }
        let mut bindings = Bindings::new();
        let outer = std::mem::replace(
            &mut self.frame,
            Frame {
                weight: 1,
                ..Frame::default()
            },
        );
        self.expand_lines(idiom.definitions, &mut bindings);
        self.text += &std::mem::replace(&mut self.frame, outer).text;

        let (mark, extent) = (self.mark(), self.frame.scope.extent());
        self.frame.cost += self.frame.weight * idiom.cost;
        self.line("{");
        self.expand_lines(idiom.statements, &mut bindings);
        self.keep_variables(extent);
        self.line("}");
        self.restore(mark);
        true
    }

    fn expand_lines(&mut self, template: &str, bindings: &mut Bindings) {
        let mut open = Vec::new();
        for line in template
            .lines()
            .map(str::trim)
            .filter(|it| !it.starts_with("//"))
        {
            if line.starts_with('}') || line == "@end" {
                match open.pop().expect("the template closes only what it opened") {
                    Open::Brace(mark) => self.restore(mark),
                    Open::Loop(it) => self.close_loop(it),
                    Open::Count(mark, counter) => {
                        self.line(format!("{counter} = {counter} + 1; }} }}"));
                        self.restore(mark);
                    }
                }
            }
            let line = self.expand(line, bindings);
            match line.strip_prefix('@') {
                Some(directive) => open.extend(self.directive(directive, bindings)),
                None if line.is_empty() => {}
                None => self.line(&line),
            }
            if line.ends_with('{') {
                open.push(Open::Brace(self.mark()));
            }
        }
    }

    fn directive(&mut self, text: &str, bindings: &mut Bindings) -> Option<Open> {
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        match (word, split_words(rest).as_slice()) {
            ("let", [name, value @ ..]) => {
                drop(bindings.insert(format!("${name}"), value.join(" ")))
            }
            ("for" | "all", &[counter, low, high]) => {
                let (low, limit) = (Bounded::constant(difference(low)), difference(high));
                let (high, iterations) = match word {
                    "for" => (self.upper_bound(limit), Iterations::Any),
                    _ => (Bounded::constant(limit), Iterations::Every),
                };
                return Some(Open::Loop(self.open_loop(
                    counter.into(),
                    &low,
                    &high,
                    iterations,
                )));
            }
            ("count", &[counter, from, to]) => {
                let test = match self.chance(80) {
                    true => format!("{counter} < {to}"),
                    false => format!("{counter} <= {to} - 1"),
                };
                let head = match self.chance(85) {
                    true => format!("while ({test}) {{"),
                    false => format!("while (1) {{ if ({counter} >= {to}) break;"),
                };
                self.line(format!("{{ int {counter} = {from}; {head}"));
                return Some(Open::Count(self.mark(), counter.into()));
            }
            ("end", _) => {}
            ("shuffle", words) => {
                let mut words = words.to_vec();
                self.rng.shuffle(&mut words);
                let keys = (1..).map(|place| format!("${place}"));
                bindings.extend(keys.zip(words.into_iter().map(String::from)));
            }
            ("fill" | "check", [ty, name, extents @ ..]) => {
                let corner = Array {
                    name: name.to_string(),
                    ty: type_named(ty),
                    dimensions: extents.iter().map(|it| difference(it)).collect(),
                    access: Access::Writable,
                };
                match word {
                    "fill" => self.scramble(&corner),
                    _ => self.checksum(&corner),
                }
            }
            ("int" | "float", names) => {
                let ty = type_named(word);
                let scalar = |name: &&str| Scalar {
                    name: name.to_string(),
                    ty,
                    access: Access::ReadOnly,
                };
                self.frame.scope.scalars.extend(names.iter().map(scalar));
            }
            ("keep", _) => self.keep(rest, Type::Int),
            ("keepfloat", _) => self.keep(rest, Type::Float),
            ("block", _) => self.block(),
            _ => panic!("an idiom has the unknown directive `@{text}`"),
        }
        None
    }

    fn expand(&mut self, mut template: &str, bindings: &mut Bindings) -> String {
        let mut text = String::new();
        while let Some(at) = template.find(['$', '#']) {
            text += &template[..at];
            template = &template[at..];
            if let Some(inside) = template.strip_prefix("$(") {
                let (options, rest) = split_options(inside);
                let option = self.pick(&options);
                text += &match option
                    .split_once("..")
                    .map(|(min, max)| (min.parse::<i32>(), max.parse()))
                {
                    Some((Ok(min), Ok(max))) => self.rng.i32(min..=max).to_string(),
                    _ => self.expand(option, bindings),
                };
                template = rest;
                continue;
            }
            let letters = template[1..]
                .bytes()
                .take_while(u8::is_ascii_alphanumeric)
                .count();
            let (key, rest) = template.split_at(1 + letters);
            if key.starts_with('#') && !bindings.contains_key(key) {
                bindings.insert(key.to_owned(), self.name(&format!("{}_", &key[1..])));
            }
            text += &bindings
                .get(key)
                .cloned()
                .unwrap_or_else(|| self.hole(&key[1..]));
            template = rest;
        }
        text + template
    }

    fn hole(&mut self, name: &str) -> String {
        let (length, side) = (self.length, self.side);
        match name {
            "L" => length.to_string(),
            "S" => side.to_string(),
            "n" => self.upper_bound(length).text,
            "m" => self.upper_bound(side).text,
            "index" => self.bounded(0, length - 1).text,
            "zero" => self.disguised(0),
            "number" => self.literal(Type::Int),
            "real" => self.literal(Type::Float),
            "divisor" => self.divisor().to_string(),
            "compare" => self.pick(&COMPARISONS).to_owned(),
            "leaf" => self.leaf(Type::Int),
            "int" => self.value(Type::Int),
            "float" => self.value(Type::Float),
            "test" => self.test(1),
            "place" => self.place(Type::Int).unwrap_or(self.frame.checksum.clone()),
            "vector" => self.view_or_declare(Type::Int, &[length]),
            "floats" => self.view_or_declare(Type::Float, &[length]),
            "matrix" => self.view_or_declare(Type::Int, &[side, side]),
            "floatmatrix" => self.view_or_declare(Type::Float, &[side, side]),
            "argument" => {
                (self.argument(Type::Int, &[length], true)).unwrap_or_else(|| self.hole("vector"))
            }
            _ => panic!("an idiom has the unknown hole `${name}`"),
        }
    }
}

/// Splits `a | b) rest` into its options and the rest.
fn split_options(text: &str) -> (Vec<&str>, &str) {
    let (mut options, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        let is_separator =
            character == '|' && !text[..at].ends_with('|') && !text[at..].starts_with("||");
        if depth == 0 && (is_separator || character == ')') {
            options.push(text[start..at].trim());
            start = at + 1;
        }
        match character {
            ')' if depth == 0 => return (options, &text[start..]),
            ')' => depth -= 1,
            '(' => depth += 1,
            _ => {}
        }
    }
    panic!("an idiom does not close `$({text}`");
}

/// Splits at the spaces that are outside brackets.
fn split_words(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let words = text.split(|character| {
        depth += i32::from(matches!(character, '(' | '['));
        depth -= i32::from(matches!(character, ')' | ']'));
        character == ' ' && depth == 0
    });
    words.collect()
}

/// The value of `8` or `8-1`.
fn difference(text: &str) -> i32 {
    let terms = text
        .split('-')
        .map(|it| it.parse().expect("a loop's bound is a number"));
    terms.reduce(|left: i32, right| left - right).unwrap_or(0)
}

fn type_named(name: &str) -> Type {
    match name {
        "int" => Type::Int,
        "float" => Type::Float,
        _ => panic!("an idiom has the unknown type `{name}`"),
    }
}
