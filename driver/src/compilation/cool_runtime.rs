//! The runtime of Cool, which is C that this compiler compiles.
//!
//! It is joined to a program only after the passes have run on that. So dumps show the program alone, the runtime is
//! optimised at every level, and no pass sees into the collector from the code that it collects for.

use std::borrow::Cow;
use std::sync::OnceLock;

use sysyc_backend_riscv::{self as backend, MachineModule};
use sysyc_c::preprocess;
use sysyc_frontend::{Diagnostics, Source};
use sysyc_middle::ir::{self, Module, Symbol};
use sysyc_middle::pass::{InternalError, OptLevel, PassManager, Registry};

macro_rules! part {
    ($name:literal) => {
        ($name, include_str!(concat!("../../runtime/cool/", $name)))
    };
}

const HEADERS: [(&str, &str); 2] = [part!("heap.h"), part!("object.h")];
const SOURCES: [(&str, &str); 6] = [
    part!("check.c"),
    part!("collector.c"),
    part!("heap.c"),
    part!("process.c"),
    part!("streams.c"),
    part!("strings.c"),
];
const MACHINE: &str = part!("machine.ir").1;

/// What a program may name starts so.
const PREFIX: &str = "cool_";
/// Every program calls this.
const START: &str = "cool_start";

/// Whether `module` needs the runtime. That is asked of IR, so that it holds for a dump that is read back.
pub(crate) fn needs_runtime(module: &Module) -> bool {
    module
        .function_named(START)
        .is_some_and(|it| module.is_outside(Symbol::Function(it)))
}

/// `module`, and the runtime too if it needs that.
pub(crate) fn with_runtime(module: &Module) -> Result<Cow<'_, Module>, InternalError> {
    static RUNTIME: OnceLock<Result<Module, String>> = OnceLock::new();
    if !needs_runtime(module) {
        return Ok(Cow::Borrowed(module));
    }
    let failed = |message: String| InternalError::new("runtime", None, message);
    let runtime = RUNTIME.get_or_init(build).clone().map_err(failed)?;
    let whole = ir::link(vec![module.clone(), runtime], &|name| {
        !name.starts_with(PREFIX)
    });
    whole.map(Cow::Owned).map_err(|error| failed(error.message))
}

/// The executable of a program that has been compiled with the runtime, which needs no other tool.
pub(crate) fn own_executable(machine: &MachineModule) -> Option<Vec<u8>> {
    machine
        .defines(START)
        .then(|| machine.executable().ok()?.file())?
}

fn build() -> Result<Module, String> {
    let mut modules = vec![ir::parse(MACHINE).map_err(|error| error.message)?];
    for (name, text) in SOURCES {
        modules.push(compile(name, text)?);
    }
    let mut runtime =
        ir::link(modules, &|name| name.starts_with(PREFIX)).map_err(|error| error.message)?;
    let (pipeline, target) = (
        Registry::default().pipeline(OptLevel::O2),
        backend::Options::default().target(),
    );
    PassManager::new(&target)
        .run(&pipeline, &mut runtime, &mut ())
        .map_err(|error| error.to_string())?;
    // Its spans are not in the program's source.
    for id in runtime.functions().collect::<Vec<_>>() {
        runtime.edit_body(id, |body, _| body.clear_spans());
    }
    Ok(runtime)
}

fn compile(name: &str, text: &str) -> Result<Module, String> {
    // The headers are in no folder, so they are pasted in.
    let paste = |text: String, (name, header): &(&str, &str)| {
        text.replace(&format!("#include \"{name}\""), header)
    };
    let text = HEADERS.iter().fold(text.to_owned(), paste);
    let mut source = Source::decode(name, text.as_bytes()).map_err(|error| error.message)?;
    let (options, mut diagnostics) = (preprocess::Options::default(), Diagnostics::default());
    let tokens = preprocess::tokens(&mut source, &options, &mut diagnostics);
    let module =
        tokens.and_then(|it| sysyc_c::compile(it.output, &options.language, &mut diagnostics));
    match diagnostics.into_sorted().first() {
        Some(first) => Err(format!("{name}: {}", first.message)),
        None => module.ok_or_else(|| format!("{name} is refused")),
    }
}
