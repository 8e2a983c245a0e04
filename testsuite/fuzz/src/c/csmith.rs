//! Csmith's programs, which have no undefined behaviour and print a checksum of their variables.

use std::io;

use super::workshop::{Verdict, Workshop};

const HEADERS: &str = "-I/usr/include/csmith";
/// Nearly all end at once, or never.
const REFERENCE_SECONDS: u32 = 1;
const OWN_SECONDS: u32 = 30;

/// The seeds take turns with these, which make programs of other shapes.
const VARIATIONS: [&str; 4] = [
    "--no-argc",
    "--max-funcs 5 --inline-function",
    "--max-block-depth 3 --max-array-dim 2 --no-volatiles",
    "--max-expr-complexity 5 --no-volatiles --no-volatile-pointers --no-packed-struct",
];

pub(super) fn program(seed: u64, workshop: &Workshop) -> io::Result<Vec<u8>> {
    let variation = VARIATIONS[seed as usize % VARIATIONS.len()];
    workshop.must("csmith", &format!("--seed {seed} {variation}"))
}

pub(super) fn judge(text: &[u8], workshop: &Workshop) -> io::Result<Verdict> {
    workshop.write("program.c", text)?;
    workshop.gcc(&format!("-O0 -w -static {HEADERS} program.c -o program"))?;
    let Some(expected) = workshop.run_program(REFERENCE_SECONDS)? else {
        return Ok(Verdict::Unfair);
    };
    workshop.try_each_build(&format!("{HEADERS} program.c"), || {
        let found = workshop
            .run_program(OWN_SECONDS)?
            .unwrap_or("no end".into());
        Ok((found != expected).then(|| format!("expected {expected:?}\nfound    {found:?}")))
    })
}
