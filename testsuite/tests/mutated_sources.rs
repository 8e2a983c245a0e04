//! Any bytes give the front end either well-formed IR or an error that can be shown.

use sysyc_frontend::{Diagnostics, Renderer, Severity, Source, check, lex, lower, parse};
use sysyc_testsuite::{find_files, mutation, workspace_root};

/// A longer file only makes each mutant slower.
const MAX_CORPUS_FILE: usize = 3000;

#[rustfmt::skip]
const DICTIONARY: &[&str] = &[
    "int ", "float ", "void ", "const ", "if ", "else ", "while ", "break;", "continue;", "return ",
    "main", "putf", "getarray", "starttime()", "for", "char ", "(", ")", "[", "]", "{", "}", "[]",
    "[0]", "{}", ",", ";", "=", "+", "-", "*", "/", "%", "!", "<", "==", "&&", "||", "++", "+=", "?",
    "0", "1.5", "2147483647", "-2147483648", "536870912", "0x", "0x1p-999", "1e99", "\"", "\"%d\"",
    "'", "\\", "/*", "*/", "//", "#define ", "\n", "\r", "\x0C", "\0", "；", "－", "（", "｛", "“",
    "中", "\u{A0}", "\u{FEFF}", "\u{2028}", "tensor ", "tensor int ", "@", " @ a",
];

#[test]
fn any_bytes_give_a_module_or_an_error() {
    let folders = [
        "testsuite/programs",
        "testsuite/files/diagnostics",
        "testsuite/files/lowering",
        "examples",
    ];
    let corpus: Vec<Vec<u8>> = (folders.iter())
        .flat_map(|folder| find_files(&workspace_root().join(folder), &["sy"]))
        .map(|path| std::fs::read(path).unwrap())
        .filter(|text| text.len() <= MAX_CORPUS_FILE)
        .collect();

    let (mut accepted, mut refused) = (0, 0);
    mutation::for_each_mutant(&corpus, DICTIONARY, |bytes| {
        *(if is_accepted(bytes) {
            &mut accepted
        } else {
            &mut refused
        }) += 1;
    });
    println!("{accepted} mutants were accepted and {refused} refused");
    assert!(
        accepted > 0 && refused > 0,
        "the mutants do not reach both outcomes"
    );
}

fn is_accepted(bytes: &[u8]) -> bool {
    let source = Source::decode("mutant.sy", bytes).unwrap();
    let mut diagnostics = Diagnostics::default();
    let tokens = lex(&source, &mut diagnostics);
    let ast = parse(&tokens, &mut diagnostics);
    let program = ast.as_ref().and_then(|ast| check(ast, &mut diagnostics));
    if let Some(program) = &program {
        sysyc_middle::ir::verify(&lower(program)).unwrap();
    }
    // Printing must not panic either.
    std::hint::black_box((tokens.to_string(), ast.map(|ast| ast.to_string())));

    let diagnostics = diagnostics.into_sorted();
    let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
    assert_eq!(program.is_none(), has_error);
    let renderer = Renderer::new(Some(&source), false);
    for diagnostic in diagnostics.iter().filter(|it| it.span().is_some()) {
        let mut shown = Vec::new();
        renderer.render(diagnostic, &mut shown).unwrap();
        let shown = String::from_utf8(shown).unwrap();
        let line = source.line(diagnostic.span().unwrap().start);
        assert!(shown.contains(&format!("mutant.sy:{line}:")), "{shown}");
    }
    program.is_some()
}
