//! The state of the generator, and the writing of lines, names and groups.

use std::fmt::Display;
use std::mem;

use fastrand::Rng;

use super::code::Code;
use super::function::{Callee, Frame};
use super::outside::Definition;
use super::scope::Scope;

/// How many numbers a program reads. Each function has them as `%k0` and so on.
pub(super) const INPUTS: usize = 3;

/// What is drawn once for a whole program.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// Whether outside code never calls back.
    pub(super) is_closed: bool,
    /// Whether every subscript is in range.
    pub(super) keeps_subscripts: bool,
    /// Whether extents are left out, as in C, so that none lies.
    pub(super) omits_extents: bool,
    /// The room of every pointer that is stored, passed or returned. The less it is, the more often
    /// two accesses meet, and the smaller the objects that escape.
    pub(super) window: i64,
    /// The percentage of accesses that ignore the elements of their object.
    pub(super) punning: u8,
    pub(super) inputs: [i64; INPUTS],
}

pub(super) struct Generator {
    pub(super) rng: Rng,
    pub(super) style: Style,
    /// The declarations and globals of the main module.
    pub(super) top: Code,
    /// The group that is being written.
    pub(super) code: Code,
    pub(super) outside: Vec<Definition>,
    pub(super) callees: Vec<Callee>,
    pub(super) frame: Frame,
    pub(super) scope: Scope,
    names: u32,
}

impl Generator {
    pub(super) fn new(rng: Rng, style: Style) -> Self {
        Self {
            rng,
            style,
            top: Code::default(),
            code: Code::default(),
            outside: Vec::new(),
            callees: Vec::new(),
            frame: Frame::default(),
            scope: Scope::default(),
            names: 0,
        }
    }

    pub(super) fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub(super) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    /// One of `options`, more often a later one.
    pub(super) fn pick_recent<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        let count = Some(options.len()).filter(|&it| it > 0)?;
        Some(options[self.rng.usize(..count).max(self.rng.usize(..count))].clone())
    }

    /// A name that nothing else in the program has.
    pub(super) fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub(super) fn inst(&mut self, text: impl Display) {
        self.frame.cost += self.scope.weight;
        let mut line = format!("  {text}");
        if let Some(at) = line.find(", extent").filter(|_| self.style.omits_extents) {
            line.truncate(at);
        }
        self.code.line(line);
    }

    /// Writes an instruction, and gives the name of its result.
    pub(super) fn define(&mut self, text: impl Display) -> String {
        let name = self.fresh("%v");
        self.inst(format_args!("{name} = {text}"));
        name
    }

    pub(super) fn label(&mut self, block: &str) {
        self.code.line(format!("{block}:"));
    }

    /// Jumps to `block`, and starts it.
    pub(super) fn enter(&mut self, block: &str) {
        self.inst(format_args!("br {block}"));
        self.label(block);
    }

    /// Starts a block for a phi to name, since any block that a group opens may be shrunk away.
    pub(super) fn enter_fresh(&mut self) -> String {
        let block = self.fresh("from");
        self.enter(&block);
        block
    }

    /// What `write` adds to the scope is forgotten afterwards.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = write(self);
        self.scope = outer;
        result
    }

    /// What `write` writes may be shrunk away.
    pub(super) fn group<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::take(&mut self.code);
        let result = write(self);
        let group = mem::replace(&mut self.code, outer);
        self.code.group(group);
        result
    }
}
