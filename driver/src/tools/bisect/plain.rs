//! Runs IR that needs the C library: as machine code that no optional pass has touched.

use sysyc_backend_riscv::{self as backend, MachineModule};
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Decision, Observer, PassInfo};

use crate::arguments::{Limits, Runner, Settings};
use crate::console::{Console, Failure};
use crate::tools::runner::{Built, Code, Finished, Launcher, Stopped};

pub(super) struct PlainRunner<'a> {
    pub(super) settings: &'a Settings,
    pub(super) console: &'a Console,
}

impl PlainRunner<'_> {
    pub(super) fn build(&self, module: &Module) -> Result<Built, Failure> {
        let machine = backend::compile(
            module,
            &self.settings.compilation.backend,
            &mut OnlyRequired,
        )?;
        let code = Code::of(&machine, self.settings, &Runner::Simulator, self.console)?;
        Ok(Built::foreign(code))
    }

    pub(super) fn run(
        &self,
        program: &Built,
        stdin: &[u8],
        steps: u64,
    ) -> Result<Finished, Stopped> {
        let limits = Limits {
            max_steps: Some(steps),
            ..Limits::default()
        };
        let mut launcher = Launcher::new(Runner::Simulator, limits);
        launcher.pass_arguments(self.settings);
        launcher.run(program, Some(stdin))
    }
}

struct OnlyRequired;

impl Observer<MachineModule> for OnlyRequired {
    fn before(&mut self, pass: PassInfo, _: &MachineModule) -> Decision {
        match pass.optional {
            true => Decision::Skip,
            false => Decision::Run,
        }
    }
}
