//! A second module, which is linked with the one under test but never shown to the optimiser.

use sysyc_backend_riscv::{Options, compile};
use sysyc_middle::ir::{self, Module};
use sysyc_middle::pass::OptLevel;

pub(super) struct Outside {
    text: String,
    /// Its code, for the linker.
    pub(super) object: Vec<u8>,
}

impl Outside {
    pub(super) fn new(text: String) -> Result<Self, String> {
        let module = ir::parse(&text).map_err(|it| format!("the outside module: {it}"))?;
        let machine = compile(&module, &Options::for_level(OptLevel::O0), &mut ());
        let object = machine.map_err(|it| it.to_string())?.object();
        Ok(Self { text, object })
    }

    /// One module of this and the IR text `main`, for the interpreter.
    pub(super) fn joined_with(&self, main: &str) -> Result<Module, String> {
        ir::parse(&join(main, &self.text)).map_err(|it| format!("the joined modules: {it}"))
    }
}

/// The text of two modules as one, without the declarations of what either defines. Their internal
/// names must differ.
pub(crate) fn join(main: &str, outside: &str) -> String {
    let lines = || main.lines().chain(outside.lines());
    let defined: Vec<&str> = lines()
        .filter_map(|it| function_after("define ", it))
        .collect();
    let is_needed =
        |line: &&str| function_after("declare ", line).is_none_or(|it| !defined.contains(&it));
    lines()
        .filter(is_needed)
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// The name of the function, if `line` starts with `keyword`.
fn function_after<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    line.strip_prefix(keyword)?.split(['@', '(']).nth(1)
}
