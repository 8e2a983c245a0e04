//! Where the system keeps its tools and headers for RISC-V.
//!
//! The headers are found by looking, and not by asking gcc, which would take longer than many a
//! compilation does.

use std::env;
use std::path::{Path, PathBuf};

/// What distributions and the upstream toolchain call RISC-V Linux. Its gcc is `TRIPLE-gcc`.
pub(crate) const TRIPLES: [&str; 3] = [
    "riscv64-linux-gnu",
    "riscv64-unknown-linux-gnu",
    "riscv64-linux-musl",
];

/// The folders of the C library's headers, under `sysroot` or else beside the gcc on `PATH`.
pub(super) fn library_headers(sysroot: Option<&Path>) -> Vec<PathBuf> {
    let in_root = |root: &Path| {
        let folders = [
            "usr/local/include",
            "usr/include/riscv64-linux-gnu",
            "usr/include",
        ];
        folders.map(|it| root.join(it)).to_vec()
    };
    let mut folders = match sysroot {
        Some(root) => [in_root(root), vec![root.join("include")]].concat(),
        None => Vec::from_iter(beside_gcc()),
    };
    // With Debian's multiarch, the machine's own folders serve a foreign architecture too.
    let is_shared = Path::new("/usr/include/riscv64-linux-gnu").is_dir();
    if sysroot.is_none() && (is_shared || cfg!(target_arch = "riscv64")) {
        folders.extend(in_root(Path::new("/")));
    }
    folders.retain(|it| it.is_dir());
    folders
}

fn beside_gcc() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    TRIPLES.iter().find_map(|triple| {
        let holders =
            env::split_paths(&path).filter(|it| it.join(format!("{triple}-gcc")).exists());
        let prefixes = holders.filter_map(|it| Some(it.parent()?.to_owned()));
        let mut folders = prefixes.chain(["/usr".into()]).flat_map(|prefix: PathBuf| {
            [
                prefix.join("sysroot/usr/include"),
                prefix.join(triple).join("sysroot/usr/include"),
                prefix.join(triple).join("include"),
            ]
        });
        folders.find(|it| it.join("stdio.h").exists())
    })
}
