//! At each level, a loop pass is credited with a change only if it has done work of its own.

use sysyc_backend_riscv::Options;
use sysyc_frontend::{Diagnostics, Source};
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Observer, OptLevel, PassInfo, PassManager, Registry, Report};
use sysyc_testsuite::{program_test, workspace_root};

/// The loop passes that changed something and counted nothing.
#[derive(Default)]
struct Idle(Vec<&'static str>);

impl Observer<Module> for Idle {
    fn after(&mut self, pass: PassInfo, _: &Module, report: &Report) {
        let others = ["licm", "exit-values", "recurrences", "bit-operations"];
        let is_loop_pass = pass.name.starts_with("loop-") || others.contains(&pass.name);
        if is_loop_pass
            && pass.name != "loop-simplify"
            && report.changed
            && report.counts.is_empty()
        {
            self.0.push(pass.name);
        }
    }
}

#[test]
fn only_loop_simplify_is_credited_with_the_form_of_loops() {
    for folder in [
        "examples",
        "benches/programs",
        "testsuite/files/restructuring",
    ] {
        for (name, path) in program_test::cases(&workspace_root().join(folder)) {
            let source = Source::decode(&name, &std::fs::read(path).unwrap()).unwrap();
            for level in [OptLevel::O1, OptLevel::O2] {
                let mut module =
                    sysyc_frontend::compile(&source, &mut Diagnostics::default()).unwrap();
                let (pipeline, mut idle) = (Registry::default().pipeline(level), Idle::default());
                let target = Options::for_level(level).target();
                PassManager::new(&target)
                    .run(&pipeline, &mut module, &mut idle)
                    .unwrap();
                assert_eq!(idle.0, [""; 0], "{name} at {level:?}");
            }
        }
    }
}
