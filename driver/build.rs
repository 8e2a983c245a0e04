//! Links the command at a fixed address, as gcc is. A compilation takes a few milliseconds, of which
//! the loader would spend a part on relocating the command's tables.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // A static link has a flag of its own for this, which rustc chooses.
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
