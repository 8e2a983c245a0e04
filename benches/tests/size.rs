//! Where values and edges grow together, the code stays linear in size and does the same.

use sysyc::runtime::Runtime;
use sysyc_backend_riscv::Options;
use sysyc_benches::shapes::{CROSSED_SHAPES, Shape};
use sysyc_frontend::Diagnostics;
use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Observer, OptLevel, PassInfo, PassManager, Registry, Report};

/// The most operands that the module had after any pass.
#[derive(Default)]
struct Peak(usize);

impl Observer<Module> for Peak {
    fn after(&mut self, _: PassInfo, module: &Module, _: &Report) {
        let operands = module.bodies().flat_map(|(_, body)| {
            let insts = body.all_insts();
            insts.map(|inst| body.data(inst).operands().count())
        });
        self.0 = self.0.max(operands.sum());
    }
}

fn optimised(shape: &Shape, size: usize, level: OptLevel, peak: &mut Peak) -> Module {
    let source = shape.program(size);
    let mut module = sysyc_frontend::compile(&source, &mut Diagnostics::default()).unwrap();
    let (target, pipeline) = (
        Options::for_level(level).target(),
        Registry::default().pipeline(level),
    );
    let manager = PassManager::new(&target).verify_each(true);
    manager.run(&pipeline, &mut module, peak).unwrap();
    module
}

fn output(module: &Module, input: &str) -> Vec<u8> {
    let mut runtime = Runtime::new(input.as_bytes());
    let main = module.entry_point().unwrap();
    Interpreter::new(module)
        .run(main, &[], &mut runtime)
        .unwrap();
    runtime.output().to_vec()
}

#[test]
fn ten_times_the_input_gives_at_most_twenty_times_the_code() {
    for shape in &CROSSED_SHAPES {
        for level in [OptLevel::O1, OptLevel::O2] {
            let [small, large] = [100, 1000].map(|size| {
                let mut peak = Peak::default();
                let module = optimised(shape, size, level, &mut peak);
                let machine =
                    sysyc_backend_riscv::compile(&module, &Options::for_level(level), &mut ());
                [
                    peak.0,
                    machine.unwrap().assembly().to_string().lines().count(),
                ]
            });
            let is_linear = large
                .iter()
                .zip(small)
                .all(|(&it, before)| it <= 20 * before);
            assert!(
                is_linear,
                "{} at {level:?}: {small:?}, then {large:?}",
                shape.name
            );
        }
    }
}

#[test]
fn variables_that_stay_in_memory_keep_their_values() {
    let inputs = ["5 3 399 7 250 1 2 9", "4 1 2 3 4 3 12", "3 0 398 6 390 -4"];
    // `nests` goes one level deeper for each `1`.
    let inputs = inputs.map(|it| format!("{it} {}0110", "1".repeat(390)));
    for shape in &CROSSED_SHAPES {
        let [plain, optimised] = [OptLevel::O0, OptLevel::O2]
            .map(|level| optimised(shape, 400, level, &mut Peak::default()));
        for input in &inputs {
            assert_eq!(
                output(&optimised, input),
                output(&plain, input),
                "{}",
                shape.name
            );
        }
    }
}
