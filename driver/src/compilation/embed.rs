//! `-flto`: the IR that an object carries beside its code.
//!
//! It is IR text, after only those passes that make it shorter and hide nothing from later ones. The
//! linker leaves its section out of whatever it makes.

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

const PASSES: &str = "mem2reg,simplifycfg,dce";

/// Tidies `module`, and gives the assembly of the section that holds it.
pub(super) fn section(module: &mut Module, options: &Options) -> Result<String, InternalError> {
    let pipeline = Registry::default().parse_pipeline(PASSES);
    let pipeline = pipeline.expect("these passes are built in");
    let target = options.backend.target();
    let manager = PassManager::new(&target).verify_each(options.verify_each);
    manager.run(&pipeline, module, &mut ())?;
    let mut assembly = format!("\t.section {IR_SECTION},\"e\",@progbits\n");
    for line in format!("{HEADING}{module}").split_inclusive('\n') {
        assembly.extend(["\t.ascii \"", &escape(line), "\"\n"]);
    }
    Ok(assembly)
}

/// The IR text in the contents of an [`IR_SECTION`], unless another version wrote it or `ld -r` has
/// joined several.
pub(crate) fn embedded_ir(contents: &[u8]) -> Option<&str> {
    let text = str::from_utf8(contents).ok()?;
    (text.rfind(HEADING) == Some(0)).then_some(text)
}
