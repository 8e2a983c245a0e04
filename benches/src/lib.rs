//! Inputs for the benchmarks of the compiler. `cargo bench` runs those in `benches/`.

pub mod shapes;

use std::fmt::Write;
use std::path::Path;

use sysyc_frontend::Source;

/// The programs in `programs/`: everyday algorithms of about a hundred lines each.
///
/// # Panics
/// If they cannot be read.
pub fn everyday_programs() -> Vec<Source> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let entries = folder
        .read_dir()
        .expect("the folder of programs is readable");
    let mut paths: Vec<_> = entries
        .map(|entry| entry.expect("its entries are too").path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sy"));
    paths.sort();
    let read = |path: &Path| source(&std::fs::read(path).expect("the program is readable"));
    paths.iter().map(|path| read(path)).collect()
}

/// One function with `steps` loops and branches, like the contest's generated programs.
pub fn long_function(steps: usize) -> Source {
    let mut text = "int a[64];\nint main() {\n  int v0 = getarray(a);\n".to_owned();
    for step in 1..=steps {
        let (value, previous, slot) = (format!("v{step}"), format!("v{}", step - 1), step % 64);
        writeln!(
            text,
            "  int {value} = {previous} * 3 + a[{slot}];\n  \
             while ({value} > {step}) {value} = {value} / 2;\n  \
             if ({value} % 5 == 0) a[{slot}] = {value};"
        )
        .expect("a string takes any text");
    }
    source(format!("{text}  return v{steps};\n}}\n").as_bytes())
}

fn source(bytes: &[u8]) -> Source {
    Source::decode("benchmark.sy", bytes).expect("the program is within the limit on size")
}
