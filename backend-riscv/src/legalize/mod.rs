//! Makes IR fit the machine, before selection.
//!
//! On RV64, `parts` gives a module that needs them its threads. The rest is for a machine of 32 bits.
//!
//! `check` says what such a machine cannot do. `split` then replaces each `i64` by two `i32`s, with the arithmetic of `halves`.
//! A high half that nothing needs, as of an offset, is dead code afterwards. For Venus, `venus` first adds the runtime.
//!
//! The result is only for selection, and takes liberties that the verifier would refuse: `mulh` of `i32`s, an `i32` as an
//! offset or as the bits of an address, and `i32`s for the system's call.

mod check;
mod halves;
mod parts;
mod split;
mod venus;

use crate::Options;
use std::borrow::Cow;
use sysyc_middle::ir::{self, FuncId, Module};

pub use check::Unsupported;

/// Long division, which is itself split.
const DIVISION: &str = include_str!("division.ir");
const DIVIDE: &str = ".divide";

pub(crate) fn run<'m>(
    module: &'m Module,
    options: &Options,
) -> Result<Cow<'m, Module>, Unsupported> {
    options.check(module)?;
    if !options.isa.is_rv32() {
        return Ok(options.with_thread_pool(module));
    }
    let mut module = if options.venus {
        venus::with_runtime(module.clone())
    } else {
        module.clone()
    };
    let divides = module.bodies().any(|(_, body)| split::divides(body));
    let divide = divides.then(|| add_division(&mut module));
    for id in module.functions().collect::<Vec<FuncId>>() {
        module.edit_body(id, |function, module| split::run(function, module, divide));
    }
    Ok(Cow::Owned(module))
}

fn add_division(module: &mut Module) -> FuncId {
    let helper = ir::parse(DIVISION).expect("it is well formed");
    let (id, body) = helper.bodies().next().expect("it has one function");
    let added = module.declare(
        DIVIDE,
        helper.declaration(id).signature.clone(),
        ir::Linkage::Internal,
    );
    module.define(added, body.clone());
    added
}
