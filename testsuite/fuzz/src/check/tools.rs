//! The programs outside this process: the host's C compiler, the RISC-V tools and QEMU.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{Behaviour, Configuration};
use crate::syntax::Program;
use crate::twin;

const RUNTIME: &str = include_str!("../../runtime/riscv.c");

/// Whether the linker shortens calls and addresses. In a small program it shortens them all, which
/// hides what the long forms do to registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linking {
    Relaxed,
    Unrelaxed,
}

/// A scratch folder in which one thread runs the tools.
pub(crate) struct Tools {
    folder: TempDir,
}

impl Tools {
    pub(crate) fn new() -> io::Result<Self> {
        let tools = Self {
            folder: TempDir::new()?,
        };
        fs::write(tools.path("runtime.c"), RUNTIME)?;
        for (march, abi) in [
            ("rv64gc", "lp64d"),
            ("rv32gc", "ilp32d"),
            ("rv32gc", "ilp32f"),
        ] {
            let flags = "-O1 -ffreestanding -fno-pie -fno-stack-protector";
            let arguments = format!("{flags} -march={march} -mabi={abi} -c runtime.c -o {abi}.o");
            tools
                .build("riscv64-linux-gnu-gcc", &arguments)?
                .map_err(io::Error::other)?;
        }
        Ok(tools)
    }

    /// Compiles the twins of `programs` at once, since the C compiler is slow to start.
    pub(crate) fn build_twins(&self, programs: &[&Program]) -> io::Result<Result<(), String>> {
        fs::write(self.path("twins.c"), twin::translate(programs))?;
        let compiler = std::env::var("CC").unwrap_or("cc".to_owned());
        self.build(&compiler, "-O0 -w -pipe -ffp-contract=off twins.c -o twins")
    }

    /// Runs one of the twins that were built last.
    pub(crate) fn run_twin(&self, index: usize, input: &str) -> io::Result<Behaviour> {
        self.run(
            Command::new(self.path("twins")).arg(index.to_string()),
            input,
        )
    }

    /// Assembles and links `assembly`, with any `outside` object, and runs it with each size of vector register.
    pub(crate) fn emulate(
        &self,
        assembly: &str,
        outside: Option<&[u8]>,
        configuration: &Configuration,
        input: &str,
    ) -> io::Result<Vec<Behaviour>> {
        let (xlen, abi) = (
            configuration.backend.isa.xlen(),
            configuration.backend.isa.abi(),
        );
        let assemble = format!("-march=rv{xlen}gc -mabi={abi} program.s -o program.o");
        let mut link = format!("-melf{xlen}lriscv program.o {abi}.o -o program");
        if configuration.linking == Linking::Unrelaxed {
            link += " --no-relax";
        }
        if let Some(object) = outside {
            fs::write(self.path("outside.o"), object)?;
            link += " outside.o";
        }
        fs::write(self.path("program.s"), assembly)?;
        for (tool, arguments) in [
            ("riscv64-linux-gnu-as", &assemble),
            ("riscv64-linux-gnu-ld", &link),
        ] {
            if let Err(complaint) = self.build(tool, arguments)? {
                return Ok(vec![Behaviour::stopped(complaint)]);
            }
        }
        const EXTENSIONS: &str = "zba=true,zbb=true,v=true,vext_spec=v1.0";
        let runs = configuration.vector_bits().iter().map(|bits| {
            // Lanes that the code says it does not care about are spoilt.
            let cpu =
                format!("rv{xlen},{EXTENSIONS},vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true");
            self.run(
                Command::new(format!("qemu-riscv{xlen}")).args(["-cpu", &cpu, "program"]),
                input,
            )
        });
        runs.collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The inner error is the tool's complaint; the outer says that it did not start.
    fn build(&self, tool: &str, arguments: &str) -> io::Result<Result<(), String>> {
        let output = self.output(Command::new(tool).args(arguments.split(' ')))?;
        Ok(match output.status.success() {
            true => Ok(()),
            false => Err(format!(
                "{tool} fails: {}",
                String::from_utf8_lossy(&output.stderr)
            )),
        })
    }

    /// Both runtimes set a timer, so this always returns.
    fn run(&self, command: &mut Command, input: &str) -> io::Result<Behaviour> {
        fs::write(self.path("input"), input)?;
        let output = self.output(command.stdin(File::open(self.path("input"))?))?;
        Ok(Behaviour {
            output: String::from_utf8_lossy(&output.stdout).into_owned(),
            status: output
                .status
                .code()
                .ok_or_else(|| output.status.to_string()),
        })
    }

    fn output(&self, command: &mut Command) -> io::Result<std::process::Output> {
        command.current_dir(&self.folder).output().map_err(|error| {
            let tool = command.get_program().display();
            io::Error::new(error.kind(), format!("cannot run {tool}: {error}"))
        })
    }
}
