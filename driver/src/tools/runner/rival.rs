//! Other compilers: gcc and clang, set up to take SysY or C, and any other by its command line.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use sysyc_backend_riscv::Core;
use sysyc_frontend::{Diagnostic, Library};

use super::outcome::Refusal;
use super::process;
use crate::arguments::Settings;
use crate::console::Failure;
use crate::tools::toolchain;

const HEADER: &str = include_str!("../../../runtime/sylib.h");

/// In a compiler's command, these stand for the SysY file and for the assembly that it must write.
const SOURCE: &str = "{source}";
const OUTPUT: &str = "{output}";
/// This stands for the folder that holds `sylib.h`.
const INCLUDE: &str = "{include}";

const COMMON_FLAGS: &str = "-O2 -w -ffp-contract=off -fno-pic -mcmodel=medany";
const CLANG_FLAGS: &str = "-x c -fno-addrsig -fno-integrated-as";
/// Only as C++ does gcc take a `const` as the size of an array.
const GCC_SYSY_FLAGS: &str =
    "-x c++ -fpermissive -fno-exceptions -fno-operator-names -fsingle-precision-constant";
const CLANG_SYSY_FLAGS: &str =
    "-std=gnu17 -Xclang -cl-single-precision-constant -Wno-incompatible-pointer-types";
const COMMON_SYSY_FLAGS: &str = "-I{include} -include sylib.h";
/// Debian names each clang after its version.
const CLANG_VERSIONS: std::ops::RangeInclusive<u32> = 14..=40;

pub(super) struct Rival {
    words: Vec<String>,
    is_clang: bool,
}

impl Rival {
    /// `words` is not empty.
    pub(super) fn new(mut words: Vec<String>, settings: &Settings) -> Result<Self, Failure> {
        let is_clang = words[0] == "clang";
        let preset = match words[0].as_str() {
            "gcc" => Some((toolchain::gcc()?, "-x c", GCC_SYSY_FLAGS)),
            "clang" => Some((find_clang()?, CLANG_FLAGS, CLANG_SYSY_FLAGS)),
            _ => None,
        };
        if let Some((program, flags, sysy_flags)) = preset {
            let isa = settings.compilation.backend.isa;
            let triple = if is_clang {
                format!("--target=riscv{}-linux-gnu", isa.xlen())
            } else {
                String::new()
            };
            let tuning = tuning(&program, &triple, settings.compilation.backend.core);
            let flags = format!(
                "{triple} {flags} {COMMON_FLAGS} -march={isa} -mabi={} {tuning}",
                isa.abi()
            );
            let split = |text: &str| {
                text.split_whitespace()
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            };
            let language = match &settings.c {
                Some(c) => c.for_rival(),
                None if settings.compilation.sysy.library == Library::ReadWrite => split(&format!(
                    "{sysy_flags} -DSYSY_READ_WRITE {COMMON_SYSY_FLAGS}"
                )),
                None => split(&format!("{sysy_flags} {COMMON_SYSY_FLAGS}")),
            };
            words.splice(..1, [vec![program], split(&flags), language].concat());
        }
        if !words.iter().any(|word| word.contains(SOURCE)) {
            words.extend([SOURCE, "-S", "-o", OUTPUT].map(str::to_owned));
        }
        Ok(Self { words, is_clang })
    }

    /// The assembly of the program at `source`, or the compiler's refusal. The outer error says why it gave neither.
    pub(super) fn compile(
        &self,
        source: &Path,
        timeout: Option<Duration>,
    ) -> Result<Result<String, Refusal>, String> {
        let cannot_prepare = |error| format!("cannot prepare to run the compiler: {error}");
        let folder = tempfile::tempdir().map_err(cannot_prepare)?;
        fs::write(folder.path().join("sylib.h"), HEADER).map_err(cannot_prepare)?;
        // An absolute path cannot be taken for an option.
        let source = std::path::absolute(source).map_err(cannot_prepare)?;
        let output = folder.path().join("program.s");
        let places = [
            (SOURCE, source.as_path()),
            (OUTPUT, &output),
            (INCLUDE, folder.path()),
        ];
        let words: Vec<OsString> = self
            .words
            .iter()
            .map(|it| process::fill_in(it, &places))
            .collect();
        let mut command = Command::new(&words[0]);
        let finished = process::run(
            command.args(&words[1..]),
            Some(b""),
            timeout,
            "the compiler",
        )?;
        if finished.status != 0 {
            let errors = String::from_utf8_lossy(&finished.errors);
            let reason = errors
                .lines()
                .find(|it| it.contains("error"))
                .or(errors.lines().next());
            let reason = reason.map(|it| format!(": {it}")).unwrap_or_default();
            let status = finished.status;
            let reason = format!("the compiler exits with status {status}{reason}");
            // With these a shell says that it could not run a command, or that a signal killed it.
            return match status {
                126.. if status != u8::MAX => Err(reason),
                _ => Ok(Err(Refusal { status, reason })),
            };
        }
        let bytes = match self.words.iter().any(|word| word.contains(OUTPUT)) {
            true => fs::read(output)
                .map_err(|error| format!("the compiler wrote no assembly: {error}"))?,
            false => finished.output,
        };
        let assembly = String::from_utf8_lossy(&bytes);
        // clang names extensions that an older assembler refuses.
        let is_kept = |line: &&str| !(self.is_clang && line.trim_start().starts_with(".attribute"));
        Ok(Ok(assembly.split_inclusive('\n').filter(is_kept).collect()))
    }
}

/// The flag that tunes `program` for `core`. Neither compiler knows BOOM.
fn tuning(program: &str, triple: &str, core: Core) -> &'static str {
    const U74: &str = "-mtune=sifive-u74";
    const X60: &str = "-mtune=spacemit-x60";
    let knows = |flag: &str| {
        let mut command = Command::new(program);
        command.args(triple.split_whitespace());
        // `output` gives it no input, which is an empty program.
        let output = command
            .args([flag, "-fsyntax-only", "-x", "c", "-"])
            .output();
        output.is_ok_and(|it| it.status.success())
    };
    match core {
        Core::X60 if knows(X60) => X60,
        // To an older compiler, that is the nearest: two wide and in order.
        Core::U74 | Core::X60 => U74,
        _ => "",
    }
}

fn find_clang() -> Result<String, Failure> {
    let versions = CLANG_VERSIONS.rev().map(|it| format!("clang-{it}"));
    let mut names = versions.chain(["clang".to_owned()]);
    let found = names.find(|it| Command::new(it).arg("--version").output().is_ok());
    found.ok_or_else(|| Failure::Environment(Diagnostic::error("there is no clang on PATH")))
}
