//! `-flto`: the IR that an object carries beside its code.
//!
//! It is IR text, after only those passes that make it shorter and hide nothing from later ones. The
//! linker leaves its section out of whatever it makes.

use rustc_hash::FxHashSet;
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{InternalError, PassManager, Registry};

use super::annotate::escape;
use super::options::Options;

pub(crate) const IR_SECTION: &str = ".sysyc.ir";

/// The first line. The text form may differ between versions.
const HEADING: &str = concat!(
    "; for link-time optimisation by sysyc ",
    env!("CARGO_PKG_VERSION"),
    "\n"
);

/// The second line starts so, and lists what the module defines for others.
const EXPORTS: &str = "; exports";

const PASSES: &str = "mem2reg,simplifycfg,dce";

/// Tidies `module`, and gives the contents of the section that holds it.
pub(super) fn contents(module: &mut Module, options: &Options) -> Result<String, InternalError> {
    let pipeline = Registry::default().parse_pipeline(PASSES);
    let pipeline = pipeline.expect("these passes are built in");
    let target = options.backend.target();
    let manager =
        PassManager::with_jobs(&target, options.backend.jobs).verify_each(options.verify_each);
    manager.run(&pipeline, module, &mut ())?;
    let exports = module
        .symbols()
        .filter(|&it| module.is_linked(it) && module.defines(it));
    let exports: String = exports.flat_map(|it| [" ", module.name_of(it)]).collect();
    Ok(format!("{HEADING}{EXPORTS}{exports}\n{module}"))
}

/// The section with these `contents`, for an assembler.
pub(super) fn assembly(contents: &str) -> String {
    let mut assembly = format!("\t.section {IR_SECTION},\"e\",@progbits\n");
    for line in contents.split_inclusive('\n') {
        assembly.extend(["\t.ascii \"", &escape(line), "\"\n"]);
    }
    assembly
}

/// The IR text in the `contents` of an [`IR_SECTION`], if it stands for the whole of an object whose
/// global definitions are `defined`. It does not if another version wrote it, or if `ld -r` has joined
/// the object with others.
pub(crate) fn embedded_ir<'a, 'n>(
    contents: &'a [u8],
    mut defined: impl Iterator<Item = &'n str>,
) -> Option<&'a str> {
    let text = str::from_utf8(contents).ok()?;
    let rest = text
        .strip_prefix(HEADING)
        .filter(|it| !it.contains(HEADING))?;
    let exports: FxHashSet<&str> = rest
        .lines()
        .next()?
        .strip_prefix(EXPORTS)?
        .split(' ')
        .collect();
    defined.all(|it| exports.contains(it)).then_some(text)
}
