//! Any text gives the IR parser either an error with a place, or a module that compiles.

use sysyc_backend_riscv::Options;
use sysyc_frontend::{Diagnostics, Source};
use sysyc_middle::ir::{self, Module};
use sysyc_middle::pass::{OptLevel, PassManager, Registry};
use sysyc_testsuite::{find_files, mutation, workspace_root};

/// A longer file only makes each mutant slower.
const MAX_CORPUS_FILE: usize = 3000;

#[rustfmt::skip]
const DICTIONARY: &[&str] = &[
    "i1", "i32", "i64", "f32", "ptr", "void", "add", "sub", "mul", "sdiv", "srem", "shl", "and",
    "fadd", "fneg", "sext", "zext", "trunc", "eq", "slt", "sge", "phi", "select", "load", "store",
    "alloca", "elem", "ptradd", "clear", "call", "br", "switch", "ret", "define", "declare", "global",
    "constant", "entry", "main", "%", "@", "=", ",", ":", ";", "(", ")", "[", "]", "{", "}", "...", " x ",
    "\"", "\\", "-", "true", "0", "1", "-1", "4", "64", "2147483647", "-2147483648", "4294967296",
    "9223372036854775807", "-9223372036854775808", "1.5", "0x7fc00000", "1e99", "\n", "\r", "\0",
    "中", "\nbr entry\n", "\nret void\n", "\nspin:\nbr spin\n",
];

#[test]
fn any_text_gives_a_module_or_an_error() {
    let (mut accepted, mut refused) = (0, 0);
    mutation::for_each_mutant(&corpus(), DICTIONARY, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        match ir::parse(&text) {
            Ok(module) => {
                accepted += 1;
                let printed = module.to_string();
                assert_eq!(ir::parse(&printed).unwrap().to_string(), printed);
                compile(module.clone(), OptLevel::O0);
                compile(module, OptLevel::O2);
            }
            Err(error) => {
                refused += 1;
                let place = text.get(error.span.start as usize..error.span.end as usize);
                let has_place = place.is_some() && error.span.is_known();
                assert!(has_place && !error.message.is_empty(), "{error}");
            }
        }
    });
    println!("{accepted} mutants were accepted and {refused} refused");
    assert!(
        accepted > 0 && refused > 0,
        "the mutants do not reach both outcomes"
    );
}

/// The IR files of the tests, and the IR of the test programs at each level.
fn corpus() -> Vec<Vec<u8>> {
    let files = |extension| {
        let folders = [
            "middle/tests",
            "testsuite/files",
            "testsuite/programs",
            "examples",
        ];
        let paths = folders.map(|it| find_files(&workspace_root().join(it), &[extension]));
        let texts = paths
            .into_iter()
            .flatten()
            .map(|path| std::fs::read(path).unwrap());
        texts.filter(|text| text.len() <= MAX_CORPUS_FILE)
    };
    let mut corpus: Vec<_> = files("ir").collect();
    for text in files("sy") {
        let source = Source::decode("seed.sy", &text).unwrap();
        if let Some(mut module) = sysyc_frontend::compile(&source, &mut Diagnostics::default()) {
            for level in [OptLevel::O0, OptLevel::O1, OptLevel::O2] {
                optimise(&mut module, level);
                corpus.push(module.to_string().into_bytes());
            }
        }
    }
    corpus.retain(|text| text.len() <= MAX_CORPUS_FILE);
    corpus
}

fn optimise(module: &mut Module, level: OptLevel) {
    let target = Options::default().target();
    let manager = PassManager::new(&target).verify_each(true);
    manager
        .run(&Registry::default().pipeline(level), module, &mut ())
        .unwrap();
}

fn compile(mut module: Module, level: OptLevel) {
    optimise(&mut module, level);
    let mut options = Options::for_level(level);
    options.verify = true;
    let machine = sysyc_backend_riscv::compile(&module, &options, &mut ()).unwrap();
    std::hint::black_box(machine.assembly());
}
