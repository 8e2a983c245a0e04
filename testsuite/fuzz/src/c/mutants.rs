//! Any bytes give the C front end either an error that can be shown, or IR that every pass and the
//! back end can take. Nothing is run, so it all happens in this process.

use std::path::PathBuf;
use std::{fs, io};

use sysyc_backend_riscv as backend;
use sysyc_c::preprocess;
use sysyc_frontend::{Diagnostics, Renderer, Severity, Source};
use sysyc_middle::ir::{self, Module};
use sysyc_middle::pass::{InternalError, OptLevel, PassManager, Registry, guard};
use sysyc_testsuite::{find_files, mutation, workspace_root};

use super::signatures;
use super::workshop::Verdict;

/// A longer file only makes each mutant slower.
const MAX_CORPUS_FILE: usize = 6000;

#[rustfmt::skip]
const DICTIONARY: &[&str] = &[
    "int ", "char ", "long ", "unsigned ", "short ", "float ", "double ", "long double ", "void ", "_Bool ",
    "__int128 ", "struct ", "union ", "enum ", "struct {} ", "typedef ", "static ", "extern ", "register ",
    "inline ", "const ", "volatile ", "restrict ", "_Atomic ", "_Thread_local ", "_Alignas(32) ", "_Alignof ",
    "sizeof ", "typeof ", "__auto_type ", "_Generic(", "_Static_assert(", "if ", "else ", "while ", "do ", "for ",
    "switch ", "case 1:", "case 1 ... 9:", "default:", "break;", "continue;", "return ", "goto ", "goto *", "&&",
    "asm(\"\")", "__attribute__((packed))", "__attribute__((aligned(64)))", "__attribute__((weak))",
    "__attribute__((cleanup(main)))", "__attribute__((alias(\"main\")))", "__builtin_va_arg(", "__builtin_offsetof(",
    "__builtin_expect(", "__builtin_alloca(", "__func__", "main", "(", ")", "[", "]", "{", "}", "({", "})", "[]", "[0]",
    "[*]", "[n]", "{}", "{0}", "()", "(void)", "(int)", "(char *)", "(int[]){1}", "[1] =", ".x =", "[0 ... 3] =", ",",
    ";", ":", ": 0", ": 3", "...", ".", "->", "=", "+=", "<<=", "+", "-", "*", "&", "/", "%", "!", "~", "<", "==",
    "<<", "||", "++", "?", "?:", "0", "-1", "1.5", "1.5f", "1e999L", "0x1p-1074", "2147483647", "4294967296",
    "9223372036854775807", "18446744073709551615u", "0x", "08", "\"", "\"a\"", "L\"a\"", "u8\"\\xff\"", "'", "'ab'",
    "'\\777'", "\\", "\\\n", "\\u00e9", "/*", "*/", "//", "#", "##", "\n#define ", "\n#define F(x, ...) ",
    "\n#undef ", "\n#if ", "\n#ifdef ", "\n#elif ", "\n#else\n", "\n#endif\n", "\n#include ", "\n#line 9 ",
    "\n#pragma pack(1)\n", "_Pragma(", "defined ", "__VA_ARGS__", "__VA_OPT__(", "__LINE__", "__has_include(", "??/",
    "<%", "\n", "\r", "\0", "中", "\u{FEFF}",
];

/// The short C files in `folders`, or with none those of the project and some signatures.
pub(super) fn corpus(folders: &[PathBuf]) -> io::Result<Vec<Vec<u8>>> {
    let own = ["testsuite", "frontend", "examples"].map(|it| workspace_root().join(it));
    let mut corpus = Vec::new();
    if folders.is_empty() {
        corpus.extend((0..20).map(|it| signatures::program(it..it + 1).into_bytes()));
    }
    for folder in if folders.is_empty() { &own } else { folders } {
        folder.read_dir()?;
        for path in find_files(folder, &["c"]) {
            corpus.push(fs::read(path)?);
        }
    }
    corpus.retain(|it| it.len() <= MAX_CORPUS_FILE);
    match corpus.is_empty() {
        true => Err(io::Error::other("there is no short C file to mutate")),
        false => Ok(corpus),
    }
}

pub(super) fn program(seed: u64, corpus: &[Vec<u8>]) -> Vec<u8> {
    mutation::mutant(seed, corpus, DICTIONARY)
}

pub(super) fn judge(text: &[u8], headers: &[PathBuf]) -> Verdict {
    let module = guard("front-end", None, || lower(text, headers));
    match module.and_then(|it| it.map(compile).transpose()) {
        Ok(Some(())) => Verdict::Pass,
        Ok(None) => Verdict::Refused,
        Err(error) => Verdict::Fail(error.to_string()),
    }
}

fn lower(text: &[u8], headers: &[PathBuf]) -> Option<Module> {
    let mut source = Source::decode("mutant.c", text).ok()?;
    let mut options = preprocess::Options::default();
    options.search.library = headers.to_vec();
    let mut diagnostics = Diagnostics::default();
    let unit = preprocess::tokens(&mut source, &options, &mut diagnostics);
    let module =
        unit.and_then(|it| sysyc_c::compile(it.output, &options.language, &mut diagnostics));
    let diagnostics = diagnostics.into_sorted();
    let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
    assert_eq!(
        module.is_none(),
        has_error,
        "there is IR exactly if there is no error"
    );
    let renderer = Renderer::new(Some(&source), false);
    for diagnostic in &diagnostics {
        (renderer.render(diagnostic, &mut io::sink())).expect("a diagnostic can be shown");
    }
    module
}

fn compile(mut module: Module) -> Result<(), InternalError> {
    ir::verify(&module).map_err(|error| InternalError::new("front-end", None, error))?;
    // The size is as good as a coin, and the same whenever the file is tried again.
    let level = [OptLevel::O0, OptLevel::O2][module.size() % 2];
    let mut options = backend::Options::for_level(level);
    options.verify = true;
    let pipeline = Registry::default().pipeline(level);
    PassManager::new(&options.target()).run(&pipeline, &mut module, &mut ())?;
    ir::verify(&module).map_err(|error| InternalError::new("the passes", None, error))?;
    let machine = backend::compile(&module, &options, &mut ())?;
    guard("emit", None, || drop(machine.assembly()))
}
