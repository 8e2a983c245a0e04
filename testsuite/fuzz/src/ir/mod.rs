//! Random programs in IR, which do what SysY cannot say.
//!
//! A program is two modules. The compiler sees the main one, and of the `outside` one only
//! declarations. The reference is the interpreter on the two joined.
//!
//! Programs are well defined by construction, and each statement is so without the others, so
//! `code` can shrink a program by leaving statements out. Four rules see to it:
//!
//! - Memory holds numbers or pointers, never both at one place. An address meets a number only in a
//!   comparison or a difference that is the same wherever objects lie (`value`).
//! - Each pointer has some room after it that `address` keeps within, and a lifetime that decides
//!   where `pointer` may store it (`scope`).
//! - The generator knows the input, so it runs each loop's counter to see that it ends (`loops`).
//! - A function calls earlier ones, or itself with a smaller depth (`function`).

mod address;
mod code;
mod function;
mod generator;
mod loops;
mod outside;
mod pointer;
mod program;
mod scope;
mod statement;
mod value;

use std::io;

use self::code::Code;
use self::outside::Definition;
use crate::case::{Case, Naming};
use crate::check::{self, Behaviour, Subject, Tools, Trial};

/// A main module, with the outside functions that it may declare.
#[derive(Clone, PartialEq)]
pub(crate) struct IrProgram {
    main: Code,
    outside: Vec<Definition>,
    input: String,
}

impl Case for IrProgram {
    const NAMING: Naming = Naming {
        prefix: "ir-",
        extension: "ir",
        comment: ";",
    };

    fn generate(seed: u64) -> Result<Self, String> {
        Ok(program::generate(seed))
    }

    fn source(&self) -> String {
        self.main.to_string()
    }

    fn outside(&self) -> Option<String> {
        Some(outside::module(&self.outside, &self.source()))
    }

    fn input(&self) -> &str {
        &self.input
    }

    fn twin(&self) -> String {
        let main = self.source();
        check::join(&main, &outside::module(&self.outside, &main))
    }

    fn subject(&self) -> Result<Subject<'_>, String> {
        let main = self.source();
        Subject::with_outside(&main, outside::module(&self.outside, &main), &self.input)
    }

    fn trials(seed: u64) -> Vec<Trial> {
        Trial::usual(seed)
    }

    fn run_twins(_: &[Self], _: &Tools) -> io::Result<Option<Vec<Behaviour>>> {
        Ok(None)
    }

    fn reduce(&mut self, mut is_interesting: impl FnMut(&Self) -> bool) {
        let mut trial = self.clone();
        self.main.reduce(|main| {
            trial.main = main.clone();
            is_interesting(&trial)
        });
    }
}
