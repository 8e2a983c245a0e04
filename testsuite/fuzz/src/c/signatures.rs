//! Random signatures, called both ways between our code and gcc's.
//!
//! One file is compiled by both, with `OURS` defined for us. So each has its own copy of every callee,
//! and of a caller of the other's copy. A callee checks every scalar in its arguments, and its caller
//! every scalar in the result. The sizes and alignments of the aggregates are compared too.

use std::io;
use std::ops::Range;

use super::types::{Leaf, Type, Types};
use super::workshop::{Verdict, Workshop};

pub(super) const BATCH: u64 = 50;
const SECONDS: u32 = 30;

const PRELUDE: &str = r#"#include <stdarg.h>
int printf(const char *, ...);
#ifdef OURS
#define OWN(name) name##_ours
#define OTHER(name) name##_gcc
#else
#define OWN(name) name##_gcc
#define OTHER(name) name##_ours
#endif
#define CHECK(a, b) if ((a) != (b)) printf("%s finds %s wrong\n", __func__, #a)
"#;

pub(super) fn program(seeds: Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    text.extend(seeds.clone().map(signature));
    text += "\n#ifndef OURS\nint main(void) {\n";
    text.extend(seeds.map(|it| format!("  OWN(caller{it})();\n  OTHER(caller{it})();\n")));
    text + "  printf(\"done\\n\");\n}\n#endif\n"
}

pub(super) fn judge(text: &[u8], workshop: &Workshop) -> io::Result<Verdict> {
    workshop.write("program.c", text)?;
    // Optimised, gcc's callees rely on how their narrow arguments were extended.
    workshop.gcc("-O1 -w -Wno-psabi -c program.c -o gcc.o")?;
    workshop.try_each_build("-DOURS program.c gcc.o", || {
        let found = workshop.run_program(SECONDS)?.unwrap_or("no end".into());
        Ok((found != "done\nexit status: 0").then_some(found))
    })
}

/// A parameter or the result.
struct Variable {
    name: String,
    ty: Type,
    leaves: Vec<Leaf>,
}

impl Variable {
    fn new(name: String, ty: Type, types: &mut Types) -> Self {
        let leaves = types.value(&ty, &name);
        Self { name, ty, leaves }
    }

    fn declaration(&self) -> String {
        format!("{} {}", self.ty.name(), self.name)
    }

    fn definition(&self) -> String {
        let parts = self.leaves.iter();
        let parts: String = parts
            .map(|it| format!(" {} = {};", it.path, it.constant))
            .collect();
        format!("  {};{parts}\n", self.declaration())
    }

    fn checks(&self) -> String {
        let parts = self.leaves.iter();
        parts
            .map(|it| format!("  CHECK({}, {});\n", it.path, it.constant))
            .collect()
    }
}

fn signature(seed: u64) -> String {
    let mut types = Types::new(seed);
    // A run of one scalar uses up one kind of register, so that what follows meets the last of them.
    let filler = types.scalar();
    let fillers = [0, 0, 0, 3, 6, 7, 8][types.rng.usize(..7)];
    let mut parameters = vec![filler; fillers];
    parameters.extend((0..types.rng.usize(1..=7)).map(|_| types.any()));
    let is_variadic = types.rng.u8(..4) == 0;
    let fixed = match is_variadic {
        true => types.rng.usize(1..=parameters.len()),
        false => parameters.len(),
    };
    let result = (types.rng.u8(..8) > 0).then(|| types.any());
    let result = result.map(|ty| Variable::new("r".into(), ty, &mut types));
    let parameters = parameters.into_iter().enumerate();
    let parameters: Vec<Variable> =
        (parameters.map(|(at, ty)| Variable::new(format!("a{at}"), ty, &mut types))).collect();

    let mut list: Vec<String> = parameters[..fixed]
        .iter()
        .map(Variable::declaration)
        .collect();
    list.extend(is_variadic.then(|| "...".to_owned()));
    let result_type = result.as_ref().map_or("void", |it| it.ty.name());
    let heading = |name: &str| format!("{result_type} {name}({})", list.join(", "));
    let (own, other) = (format!("OWN(callee{seed})"), format!("OTHER(callee{seed})"));

    let mut text = format!(
        "\n{}{};\n{} {{\n",
        types.definitions,
        heading(&other),
        heading(&own)
    );
    if is_variadic {
        text += &format!("  va_list list;\n  va_start(list, a{});\n", fixed - 1);
        for it in &parameters[fixed..] {
            text += &format!(
                "  {} = va_arg(list, {});\n",
                it.declaration(),
                it.ty.promoted_name()
            );
        }
        text += "  va_end(list);\n";
    }
    text.extend(parameters.iter().map(Variable::checks));
    text.extend(result.iter().map(|it| it.definition() + "  return r;\n"));

    let measures = types.names.iter();
    let measures: Vec<String> = measures
        .map(|it| format!("sizeof({it}) * 100 + _Alignof({it})"))
        .collect();
    text += &format!(
        "}}\nconst long OWN(layout{seed})[] = {{0, {}}};\n",
        measures.join(", ")
    );
    text += &format!("extern const long OTHER(layout{seed})[];\n");
    text += &format!("void OTHER(caller{seed})(void);\nvoid OWN(caller{seed})(void) {{\n");
    for (index, measure) in measures.iter().enumerate() {
        text += &format!("  CHECK({measure}, OTHER(layout{seed})[{}]);\n", index + 1);
    }
    text.extend(parameters.iter().map(Variable::definition));
    let mut callee = other;
    if types.rng.u8(..4) == 0 {
        text += &format!("  {} = {callee};\n", heading("(*volatile pointer)"));
        callee = "pointer".into();
    }
    let names: Vec<&str> = parameters.iter().map(|it| it.name.as_str()).collect();
    let call = format!("{callee}({});\n", names.join(", "));
    text += &match &result {
        Some(result) => format!("  {} = {call}{}", result.declaration(), result.checks()),
        None => format!("  {call}"),
    };
    text + "}\n"
}
