//! Links the release build of the `sysyc` command statically, where the C library allows it.
//!
//! To load and relocate shared libraries takes a sixth of the time that a small program takes to
//! compile. rustc's own switch, `+crt-static`, cannot be set for one binary, and breaks procedural
//! macros when it is set for all. So the linker is given a folder in which the names of those
//! libraries stand for their archives.
//!
//! A trial program is built and run that way first. If it fails, as it does where the archives are
//! not installed, the command is linked as usual. So it is if `SYSYC_LINK_DYNAMICALLY` is set.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const OPT_OUT: &str = "SYSYC_LINK_DYNAMICALLY";

/// The C library and the unwinder need each other.
const C_LIBRARY: &str = "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)";
/// The shared libraries that Rust's standard library asks for, each with a linker script to replace it.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", C_LIBRARY),
    ("libgcc_s.so", C_LIBRARY),
    ("libm.so", "INPUT(-l:libm.a)"),
];

/// Uses what static linking could break: threads, unwinding and the mathematical library.
const TRIAL: &str = r#"
fn main() {
    assert!(std::thread::spawn(|| panic!("to be caught")).join().is_err());
    assert!(std::hint::black_box(2.0_f64).ln() > 0.0);
}
"#;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_wanted = variable("PROFILE") == "release" && env::var_os(OPT_OUT).is_none();
    // The trial knows nothing of another machine, another linker or flags such as a sanitiser's.
    let is_plain = variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("RUSTC_LINKER").is_empty()
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty();
    if !(is_wanted && is_plain) {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (name, script) in STAND_INS {
        fs::write(folder.join(name), script)?;
    }
    let search = format!("-L{}", folder.display());
    let arguments = [search.as_str(), "-static", "-no-pie"];
    if passes_trial(&variable("RUSTC"), &folder, &arguments)? {
        for argument in arguments {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    Ok(())
}

/// Whether [`TRIAL`] links with `arguments`, and then runs.
fn passes_trial(rustc: &str, folder: &Path, arguments: &[&str]) -> io::Result<bool> {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, TRIAL)?;
    let succeeds = |command: &mut Command| command.output().is_ok_and(|it| it.status.success());
    let mut build = Command::new(rustc);
    build.arg(&source).arg("-o").arg(&program);
    build.args(arguments.iter().map(|it| format!("-Clink-arg={it}")));
    Ok(succeeds(&mut build) && succeeds(&mut Command::new(&program)))
}
