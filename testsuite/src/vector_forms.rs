//! Programs that run every vector operation, with each mix of vectors, variables and constants as its operands.

use sysyc_middle::ir::{BinaryOp, Predicate, Reduction, Type, UnaryOp};

const NUMBERS: [Type; 6] = [
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::F32,
    Type::F64,
];

const START: &str = "
@a.i8 = global [4 x i8] {-128, 16, 0, 77}
@b.i8 = global [4 x i8] {-1, 16, 35, 0}
@a.i16 = global [4 x i16] {-32768, 16, 0, 777}
@b.i16 = global [4 x i16] {-1, 16, 35, 0}
@a.i32 = global [4 x i32] {-2147483648, 16, 0, 77}
@b.i32 = global [4 x i32] {-1, 16, 35, 0}
@a.i64 = global [4 x i64] {-9223372036854775808, 16, 0, 77777777777}
@b.i64 = global [4 x i64] {-1, 16, 35, 0}
@a.f32 = global [4 x f32] {0x7fc00000, 0.0, -2.5, 1e20}
@b.f32 = global [4 x f32] {1.0, -0.0, 3.0, 1e20}
@a.f64 = global [4 x f64] {0x7ff8000000000000, 0.0, -2.7, 1e200}
@b.f64 = global [4 x f64] {1.0, -0.0, 3.0, 1e200}
@offsets = global [4 x i32] {0, 2, 3, 1}
@out = global [4 x i64]
declare readonly void @putarray(i32, ptr)
define i32 @main() {
entry:
";

/// Every machine has four lanes, in groups of two registers or more. `#` stands for the number of the
/// step, `@T` for the type of the operands, `@B` for its size and `@G` for the grouping.
const LOADS: &str = "
  %n# = load @T, @b.@T
  %l# = vector length i64 (i64 4, i32 @G)
  %a# = vector load v@T (i64 %l#, ptr @a.@T, i64 @B)
  %b# = vector load v@T (i64 %l#, ptr @b.@T, i64 @B)
  %p# = vector @LESS vi1 (i64 %l#, v@T %a#, v@T %b#)
  %q# = vector @SAME vi1 (i64 %l#, v@T %b#, @T %n#)
";
const OFFSETS: &str = "
  %e# = vector load vi32 (i64 %l#, ptr @offsets, i64 4)
  %o# = vector mul vi32 (i64 %l#, vi32 %e#, i32 @B)
";

/// Two vectors, a variable and some constants.
fn operands(ty: Type) -> Vec<String> {
    let constants: &[&str] = match ty {
        Type::F32 | Type::F64 => &["-0.0"],
        Type::I32 => &["0", "-16", "16", "33"],
        _ => &["-16", "33"],
    };
    let constants = constants.iter().map(|it| format!("{ty} {it}"));
    [
        format!("v{ty} %a#"),
        format!("v{ty} %b#"),
        format!("{ty} %n#"),
    ]
    .into_iter()
    .chain(constants)
    .collect()
}

/// The keyword, the result's type and the operands after the length, of each operation on `lane`.
fn operations(lane: Type) -> Vec<(String, Type, String)> {
    use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
    let mut all = Vec::new();
    let mut add = |op: &dyn ToString, ty, operands: &[&str]| {
        all.push((op.to_string(), ty, operands.join(", ")));
    };
    let vector = |ty: Type| ty.vector().expect("it is a number");
    let (ty, is_float, operands) = (vector(lane), lane.is_float(), operands(lane));
    let reductions = || Reduction::ALL.iter().filter(|it| it.is_float() == is_float);
    let has_lanes = |op: &&BinaryOp| match lane.is_narrow() {
        true => matches!(op, Add | Sub | Mul | And | Or | Xor),
        false => op.is_float() == is_float,
    };
    for (a, b) in operands
        .iter()
        .flat_map(|a| operands.iter().map(move |b| (a, b)))
    {
        for op in BinaryOp::ALL.iter().filter(has_lanes) {
            add(op, ty, &[a, b]);
        }
        for predicate in Predicate::ALL.iter().filter(|it| it.is_float() == is_float) {
            add(predicate, Type::VI1, &[a, b]);
        }
        for extreme in reductions().filter(|it| it.operator().is_none()) {
            add(&format!("lane{extreme}"), ty, &[a, b]);
        }
        add(&"select", ty, &["vi1 %p#", a, b]);
    }
    for number in &operands[2..] {
        add(&"splat", ty, &[number]);
    }
    for lanes in &operands {
        for op in reductions() {
            add(op, lane, &[&operands[2], lanes]);
            add(op, lane, &[&operands[3], lanes, "vi1 %q#"]);
        }
        let is_conversion =
            |op: &&UnaryOp| !["popcount", "clz", "ctz", "bswap"].contains(&op.keyword());
        for op in UnaryOp::ALL.iter().filter(is_conversion) {
            for to in NUMBERS.into_iter().filter(|&to| op.accepts(lane, to)) {
                add(op, vector(to), &[lanes]);
            }
        }
    }
    for op in ["and", "or", "xor"] {
        add(&op, Type::VI1, &["vi1 %p#", "vi1 %q#"]);
    }
    add(&"not", Type::VI1, &["vi1 %p#"]);
    add(&"first", lane, &[&operands[0]]);
    for distance in ["i64 0", "i64 3"] {
        add(&"slide", ty, &[&operands[0], distance]);
    }
    for places in ["i64 0", "vi32 %o#"] {
        add(&"load", ty, &["ptr @a.@T", places]);
    }
    if matches!(lane, Type::I32 | Type::I64) {
        add(&"index", ty, &[]);
    }
    all
}

fn step(lane: Type, op: &str, mut ty: Type, operands: &str) -> String {
    let comma = if operands.is_empty() { "" } else { ", " };
    let offsets = if op == "load" { OFFSETS } else { "" };
    let mut step = format!("{LOADS}{offsets}  %r# = vector {op} {ty} (i64 %l#{comma}{operands})\n");
    let (mut result, mut places) = ("%s#", format!("i64 {}", ty.bytes()));
    if ty == Type::VI1 {
        step += "  %s# = vector select vi8 (i64 %l#, vi1 %r#, i8 1, i8 0)\n";
        ty = Type::VI8;
    } else if op == "slide" {
        // The last lanes may hold anything.
        step += "  %s# = vector first @T (i64 %l#, v@T %r#)\n";
        ty = lane;
    } else {
        result = "%r#";
    }
    if op == "load" {
        places = "vi32 %o#".into();
    }
    step += &format!("  vector store void (i64 %l#, ptr @out, {places}, {ty} {result})\n");
    step += &format!("  call void @putarray(i32 {}, ptr @out)\n", ty.bytes());
    let [less, same] = if lane.is_float() {
        ["olt", "une"]
    } else {
        ["slt", "ne"]
    };
    (step.replace("@LESS", less).replace("@SAME", same))
        .replace("@T", lane.keyword())
        .replace("@B", &lane.bytes().to_string())
}

/// One program in IR for each type of lane, which prints each result.
pub fn programs() -> impl Iterator<Item = String> {
    NUMBERS.into_iter().map(program)
}

fn program(lane: Type) -> String {
    let mut text = START.to_owned();
    for (number, (op, ty, operands)) in operations(lane).into_iter().enumerate() {
        let step = step(lane, &op, ty, &operands).replace("@G", ["2", "4", "8"][number % 3]);
        text += &step.replace('#', &number.to_string());
    }
    text + "  ret i32 0\n}\n"
}
