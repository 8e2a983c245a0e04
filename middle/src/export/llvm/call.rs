//! Calls, intrinsics and pairs of results, as LLVM IR.

use super::body::Writer;
use super::{helpers, passed, result_type, symbol_name, type_name};
use crate::ir::{FuncId, Inst, Intrinsic, Signature, Symbol, Type, Value, quoted};

impl Writer<'_> {
    pub(super) fn call(&mut self, inst: Inst, callee: FuncId, arguments: &[Value]) -> String {
        let declaration = self.module.declaration(callee);
        let (mut signature, mut arguments) = (declaration.signature.clone(), arguments.to_vec());
        let target = match declaration.intrinsic {
            None => symbol_name(self.module, Symbol::Function(callee)),
            Some(Intrinsic::Call) => {
                signature.params.pop();
                self.bare(arguments.remove(signature.params.len()))
            }
            Some(Intrinsic::Assembly) => assembly(&declaration.assembly, &signature),
            Some(intrinsic) => return self.intrinsic(inst, intrinsic, &arguments),
        };
        let mut text = String::new();
        let mut written = Vec::new();
        for (position, &value) in arguments.iter().enumerate() {
            if position >= signature.params.len() && self.function.type_of(value) == Type::F32 {
                let wide = format!("%{inst}$double{position}");
                let widening = format!("fpext {} to double", self.typed(value));
                text += &helpers::canonical(&wide, "double", &widening);
                written.push(format!("double {wide}"));
            } else {
                written.push(self.argument(value));
            }
        }
        if let Some(result) = self.function.result(inst) {
            text += &format!("{} = ", self.bare(result));
        } else if signature.result_pair.is_some() {
            text += &format!("%{inst}$pair = ");
        }
        let result = result_type(&signature);
        text += &format!("call {result}");
        if signature.variadic {
            let fixed = passed(&signature, &signature.params)
                .iter()
                .map(|&ty| type_name(ty));
            text += &format!(" ({})", fixed.chain(["..."]).collect::<Vec<_>>().join(", "));
        }
        text += &format!(" {target}({})\n", passed(&signature, &written).join(", "));
        for (index, (ty, offset)) in signature.result_pair.into_iter().flatten().enumerate() {
            let (piece, ty, place) = (format!("%{inst}${index}"), type_name(ty), &written[0]);
            text += &format!("{piece} = extractvalue {result} %{inst}$pair, {index}\n");
            text += &format!("{piece}$at = getelementptr i8, {place}, i64 {offset}\n");
            text += &format!("store {ty} {piece}, ptr {piece}$at, align 1\n");
        }
        text
    }

    /// A `ret` without a value, which may stand for a pair of results.
    pub(super) fn return_nothing(&self, inst: Inst) -> String {
        let (mut text, mut pair) = (String::new(), String::new());
        let result = result_type(self.signature);
        for (index, (ty, offset)) in self.signature.result_pair.into_iter().flatten().enumerate() {
            let (piece, ty) = (format!("%{inst}${index}"), type_name(ty));
            let place = self.typed(self.function.params()[0]);
            let before = if index == 0 { "zeroinitializer" } else { &pair };
            text += &format!("{piece}$at = getelementptr i8, {place}, i64 {offset}\n");
            text += &format!("{piece} = load {ty}, ptr {piece}$at, align 1\n");
            text += &format!("{piece}$in = insertvalue {result} {before}, {ty} {piece}, {index}\n");
            pair = format!("{piece}$in");
        }
        format!("{text}ret {result} {pair}").trim_end().into()
    }

    fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Value]) -> String {
        use Intrinsic as I;
        let value = self.function.result(inst);
        let result = value.map(|it| self.bare(it)).unwrap_or_default();
        let ty = value
            .or(arguments.first().copied())
            .map_or(Type::I8, |it| self.function.type_of(it));
        let (align, ty) = (ty.bytes(), type_name(ty));
        let typed: Vec<String> = arguments.iter().map(|&it| self.typed(it)).collect();
        let all = typed.join(", ");
        let mut declare = |text: &str| self.needed.insert(format!("declare {text}\n"));
        match intrinsic {
            I::VolatileLoad => format!("{result} = load volatile {ty}, {all}, align 1"),
            I::VolatileStore => format!("store volatile {all}, align 1"),
            I::Copy | I::CopyApart => {
                declare("void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)");
                let all = typed[..3].join(", ");
                format!("call void @llvm.memmove.p0.p0.i64({all}, i1 false)")
            }
            I::Fill => {
                self.needed.insert(helpers::MEMSET.into());
                let (to, byte, bytes) = (&typed[0], format!("%{inst}$byte"), &typed[2]);
                let narrowing = format!("{byte} = trunc {} to i8", typed[1]);
                format!(
                    "{narrowing}\ncall void @llvm.memset.p0.i64({to}, i8 {byte}, {bytes}, i1 false)"
                )
            }
            // On RISC-V, a `va_list` is the address that is wanted.
            I::VaStart => {
                declare("void @llvm.va_start(ptr)");
                let start = format!("call void @llvm.va_start(ptr {result}$list)");
                format!(
                    "{result}$list = alloca ptr\n{start}\n{result} = load ptr, ptr {result}$list"
                )
            }
            I::StackAllocate => format!("{result} = alloca i8, {all}, align 16"),
            I::StackSave => {
                declare("ptr @llvm.stacksave()");
                format!("{result} = call ptr @llvm.stacksave()")
            }
            I::StackRestore => {
                declare("void @llvm.stackrestore(ptr)");
                format!("call void @llvm.stackrestore({all})")
            }
            I::ThreadLocal => format!("{result} = getelementptr i8, {all}, i64 0"),
            I::AtomicLoad => format!("{result} = load atomic {ty}, {all} seq_cst, align {align}"),
            I::AtomicStore => format!("store atomic {all} seq_cst, align {align}"),
            I::AtomicSwap => format!("{result} = atomicrmw xchg {all} seq_cst"),
            I::AtomicAdd => format!("{result} = atomicrmw add {all} seq_cst"),
            I::AtomicAnd => format!("{result} = atomicrmw and {all} seq_cst"),
            I::AtomicOr => format!("{result} = atomicrmw or {all} seq_cst"),
            I::AtomicXor => format!("{result} = atomicrmw xor {all} seq_cst"),
            I::AtomicCompareSwap => {
                let swap = format!("{result}$both = cmpxchg {all} seq_cst seq_cst");
                format!("{swap}\n{result} = extractvalue {{ {ty}, i1 }} {result}$both, 0")
            }
            I::Fence => "fence seq_cst".into(),
            I::Trap | I::Unreachable => {
                declare("void @llvm.trap()");
                "call void @llvm.trap()".into()
            }
            I::Allocate => {
                let refill = self.bare(arguments[2]);
                format!("{result} = call ptr {refill}({}, {})", typed[0], typed[3])
            }
            I::StackPointer => format!("{result} = call i64 asm \"mv $0, sp\", \"=r\"()"),
            I::ThreadPointer => format!("{result} = call i64 asm \"mv $0, tp\", \"=r\"()"),
            // LLVM has nothing like it, so it stays for the linker to miss.
            I::Part => {
                declare("i32 @sysyc.part(i32, i64)");
                format!("{result} = call i32 @sysyc.part({all})")
            }
            I::SpillRegisters => {
                declare("void @llvm.eh.unwind.init()");
                declare("ptr @llvm.stacksave()");
                format!("call void @llvm.eh.unwind.init()\n{result} = call ptr @llvm.stacksave()")
            }
            I::SystemCall => {
                let places: String = (10..)
                    .zip(&typed[1..])
                    .map(|(reg, _)| format!("{{x{reg}}},"))
                    .collect();
                let constraints = format!("={{x10}},{{x17}},{places}~{{memory}}");
                format!("{result} = call i64 asm sideeffect \"ecall\", \"{constraints}\"({all})")
            }
            I::Call | I::Assembly => unreachable!("these are written as calls"),
        }
    }
}

/// What is called to run `text`, whose operands LLVM writes as we do.
fn assembly(text: &str, signature: &Signature) -> String {
    let class = |ty: &Type| if ty.is_float() { "f" } else { "r" };
    let result = signature
        .result
        .iter()
        .map(|it| format!("=&{},", class(it)));
    let params = signature.params.iter().map(|it| format!("{},", class(it)));
    // The text may change whatever a call may.
    let integers = [1..2, 5..8, 10..18, 28..32]
        .into_iter()
        .flatten()
        .map(|it| format!("~{{x{it}}},"));
    let floats = [0..8, 10..18, 28..32]
        .into_iter()
        .flatten()
        .map(|it| format!("~{{f{it}}},"));
    let constraints: String = result.chain(params).chain(integers).chain(floats).collect();
    format!(
        "asm sideeffect {}, \"{constraints}~{{memory}}\"",
        quoted(text.as_bytes())
    )
}
