//! The model of the X60 against `llvm-mca-22`, and what it adds to that: groups of registers and caches.
//!
//! A kernel is a few instructions that are repeated without a branch. Both sides give the cycles that
//! eight more repeats take once the pipeline has settled, with all code and data in the first level.

#[path = "../../../testsuite/src/tools.rs"]
mod tools;

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use sysyc_simulator::cores::{U74, X60};
use sysyc_simulator::{Program, Simulator};

const GCC: &str = "riscv64-linux-gnu-gcc";
const MCA: &str = "llvm-mca-22";
const REPEATS: u64 = 8;

/// The bits of an element, and the grouping as `vsetvli` names it.
type Setting = (u32, &'static str);
const SCALAR: Setting = (32, "m1");
const GROUPINGS: [&str; 7] = ["mf8", "mf4", "mf2", "m1", "m2", "m4", "m8"];

/// In its code `;` ends an instruction, and `@` stands for the bits of an element. `a0` points to
/// zeros, `a5` to room for results, and `a1` is 8.
#[derive(Clone, Debug)]
struct Kernel {
    code: String,
    setting: Setting,
}

fn kernel(code: &str, setting: Setting) -> Kernel {
    let code = code.replace('@', &setting.0.to_string());
    Kernel { code, setting }
}

/// `code` is the start of a program, which has its number of arguments in `s0` and zeros at `a0`.
fn assemble(code: &str) -> Program {
    let folder = tempfile::tempdir().unwrap();
    let source = format!(
        ".globl _start\n_start: ld s0, (sp); lla a0, zeros; li a1, 8; addi a5, a0, 1024\n{code}\n\
         li a7, 93; ecall\n.bss\n.balign 64\nzeros: .zero 65536\n"
    );
    fs::write(folder.path().join("a.s"), source).unwrap();
    let mut gcc = Command::new(GCC);
    gcc.args("-static -nostdlib -march=rv64gcv_zba_zbb -Wl,--no-relax a.s".split(' '));
    assert!(gcc.current_dir(&folder).status().unwrap().success());
    Program::from_elf(&fs::read(folder.path().join("a.out")).unwrap()).unwrap()
}

/// Each kernel runs once for each argument, so a second argument shows it with warm caches. It
/// starts by waiting for a quotient of all ones, so that it does not depend on the kernel before.
fn on_the_model(kernels: &[Kernel]) -> Vec<u64> {
    let loops = kernels.iter().enumerate().map(|(index, kernel)| {
        let Kernel {
            code,
            setting: (bits, grouping),
        } = kernel;
        let repeats = format!(".rept {REPEATS}\n{code}\n.endr");
        format!(
            "mv s1, s0\n1: div t0, a1, x0; vsetvli t0, t0, e{bits}, {grouping}, ta, ma\n{repeats}\n\
             .type k{index}, @function\nk{index}: {repeats}\n.size k{index}, . - k{index}\n\
             addi s1, s1, -1; bnez s1, 1b\n"
        )
    });
    let program = assemble(&loops.collect::<String>());
    let [cold, both] = [1, 2].map(|passes| {
        let arguments = vec![OsString::new(); passes];
        let simulator = Simulator::new(&program).arguments(&arguments);
        let outcome = simulator.timed_on(&X60).profiled(true).run(&mut ());
        let mut cycles = vec![0; kernels.len()];
        for (address, counts) in outcome.unwrap().profile {
            if let Some(index) = program
                .function_at(address)
                .and_then(|it| it.strip_prefix('k'))
            {
                cycles[index.parse::<usize>().unwrap()] += counts.cycles;
            }
        }
        cycles
    });
    both.iter()
        .zip(cold)
        .map(|(both, cold)| both - cold)
        .collect()
}

fn by_llvm_mca(kernels: &[Kernel]) -> Vec<u64> {
    let regions = kernels.iter().map(|Kernel { code, setting }| {
        format!(
            "# LLVM-MCA-BEGIN\n# LLVM-MCA-RISCV-LMUL {}\n# LLVM-MCA-RISCV-SEW E{}\n{}\n# LLVM-MCA-END\n",
            setting.1.to_uppercase(),
            setting.0,
            code.replace(';', "\n")
        )
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, regions.collect::<String>()).unwrap();
    let [short, long] = [REPEATS, 2 * REPEATS].map(|repeats| {
        let mut mca = Command::new(MCA);
        mca.args("-mtriple=riscv64 -mcpu=spacemit-x60 -all-views=0 -summary-view".split(' '));
        let output = mca
            .arg(format!("-iterations={repeats}"))
            .arg(file.path())
            .output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        let totals = text
            .lines()
            .filter_map(|it| it.strip_prefix("Total Cycles:"));
        let totals: Vec<u64> = totals.map(|it| it.trim().parse().unwrap()).collect();
        assert_eq!(totals.len(), kernels.len());
        totals
    });
    long.iter()
        .zip(short)
        .map(|(long, short)| long - short)
        .collect()
}

/// Asserts `agrees(ours, theirs)` of the cycles of each kernel.
fn compare(kernels: &[Kernel], agrees: impl Fn(u64, u64) -> bool) {
    if tools::skips("the model of the X60 against llvm-mca", &[GCC, MCA]) {
        return;
    }
    let cycles = on_the_model(kernels).into_iter().zip(by_llvm_mca(kernels));
    let wrong: Vec<String> = (kernels.iter().zip(cycles))
        .filter(|&(_, (ours, theirs))| ours == 0 || !agrees(ours, theirs))
        .map(|(kernel, (ours, theirs))| format!("{kernel:?}: {ours}, not {theirs}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn scalars_take_as_long_as_llvm_mca_says() {
    let kernels = [
        "add a2, a3, a4",
        "add a2, a2, a4",
        "add a2, a2, a4; xor a3, a3, a4",
        "mulw a2, a2, a4",
        "mul a2, a2, a4",
        "mulh a2, a3, a4",
        "divw a2, a3, a4",
        "remu a2, a3, a4",
        "sh2add a2, a2, a4",
        "min a2, a2, a4",
        "lw a2, (a0)",
        "sd zero, (a0)",
        "ld a2, (a0); add a0, a0, a2",
        "flw fa0, (a0); fmv.x.w a2, fa0; add a0, a0, a2",
        "fadd.s fa0, fa1, fa2",
        "fadd.s fa0, fa0, fa2",
        "fmul.d fa0, fa0, fa2",
        "fdiv.s fa0, fa1, fa2",
        "fsqrt.d fa0, fa1",
        "flt.s a2, fa0, fa1; fcvt.s.w fa0, a2",
        "bnez zero, 2f; 2:",
        "vsetvli t0, a1, e32, m1, ta, ma",
    ];
    compare(&kernels.map(|it| kernel(it, SCALAR)), |ours, theirs| {
        ours == theirs
    });
}

/// Instructions, with the bits of elements and the number of groupings from the least that they allow.
#[rustfmt::skip]
const INSTRUCTIONS: [(&[u32], usize, &[&str]); 6] = [
    (&[8, 32, 64], 7, &[
        "vadd.vv v8, v16, v24", "vsra.vi v8, v16, 1", "vmin.vx v8, v16, a1", "vsadd.vv v8, v16, v24",
        "vmerge.vvm v8, v16, v24, v0", "vmv.v.x v8, a1", "vid.v v8", "vmseq.vv v8, v16, v24",
        "vmul.vv v8, v16, v24", "vsmul.vv v8, v16, v24", "vdiv.vv v8, v16, v24", "vredsum.vs v8, v16, v24",
        "vmand.mm v8, v16, v24", "vmsbf.m v8, v16", "vcpop.m a2, v16", "vmv.x.s a2, v16", "vmv.s.x v8, a1",
        "vmv1r.v v8, v16", "vmv4r.v v8, v16", "vslidedown.vi v8, v16, 1", "vslide1up.vx v8, v16, a1",
        "vrgather.vi v8, v16, 1", "vrgather.vv v8, v16, v24", "vcompress.vm v8, v16, v24",
        "vle@.v v8, (a0)", "vle@ff.v v8, (a0)", "vse@.v v16, (a0)", "vlse@.v v8, (a0), a1",
        "vsse@.v v16, (a0), a1", "vluxei@.v v8, (a0), v16", "vsoxei@.v v24, (a0), v16", "vsm.v v16, (a0)",
        "vl2re@.v v8, (a0)", "vs8r.v v16, (a0)",
    ]),
    (&[8, 32], 6, &["vwadd.vv v8, v16, v24", "vwmul.vx v8, v16, a1", "vnsrl.wi v8, v16, 1"]),
    (&[8, 32, 64], 5, &["vlseg2e@.v v8, (a0)", "vsseg3e@.v v16, (a0)", "vlsseg4e@.v v8, (a0), a1"]),
    (&[32, 64], 7, &[
        "vsext.vf2 v8, v16", "vle8.v v8, (a0)", "vfadd.vv v8, v16, v24", "vfmul.vf v8, v16, fa1",
        "vfmacc.vv v8, v16, v24", "vfdiv.vv v8, v16, v24", "vfdiv.vf v8, v16, fa1", "vfsqrt.v v8, v16",
        "vmflt.vv v8, v16, v24", "vfsgnjn.vv v8, v16, v24", "vfcvt.f.x.v v8, v16", "vfredusum.vs v8, v16, v24",
        "vfredosum.vs v8, v16, v24", "vfmv.f.s fa2, v16", "vfslide1down.vf v8, v16, fa1",
    ]),
    (&[32], 6, &[
        "vfwadd.vv v8, v16, v24", "vfwmul.vv v8, v16, v24", "vfwmacc.vv v8, v16, v24", "vfwcvt.f.f.v v8, v16",
        "vfncvt.x.f.w v8, v16",
    ]),
    (&[32], 7, &["vfwredosum.vs v8, v16, v24"]),
];

/// Each of [`INSTRUCTIONS`] under each of its settings, followed by what `then` makes of it.
fn vector_kernels(then: impl Fn(&str) -> &'static str) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for (widths, groupings, instructions) in INSTRUCTIONS {
        for &bits in widths {
            for grouping in &GROUPINGS[bits.ilog2() as usize - 3..groupings] {
                let whole = |it: &&str| kernel(&format!("{it}{}", then(it)), (bits, grouping));
                kernels.extend(instructions.iter().map(whole));
            }
        }
    }
    kernels
}

#[test]
fn vector_instructions_hold_their_pipes_as_long_as_llvm_mca_says() {
    compare(&vector_kernels(|_| ""), |ours, theirs| ours == theirs);
}

#[test]
fn vector_results_come_as_late_as_llvm_mca_says() {
    // The next repeat waits for the scalar that this makes of the result.
    let consumer = |instruction: &str| match instruction.split(' ').nth(1) {
        Some("a2,") => "; add a3, a2, a2",
        Some("fa2,") => "; fmv.x.w a2, fa2; add a3, a2, a2",
        _ => "; vmv.x.s a2, v8; add a3, a2, a2",
    };
    compare(&vector_kernels(consumer), |ours, theirs| ours == theirs);
}

/// The bodies of loops, each with its result in `v24`, at each whole grouping and followed by `tail`.
fn loop_kernels(tail: &str) -> Vec<Kernel> {
    let bodies = [
        "vle32.v v8, (a0); vle32.v v16, (a0); vmul.vv v24, v8, v16; vse32.v v24, (a5)",
        "vle32.v v24, (a0); vle32.v v16, (a0); vfmacc.vf v24, fa0, v16; vse32.v v24, (a5)",
        "vle32.v v8, (a0); vmslt.vx v0, v8, a1; vadd.vv v24, v24, v8, v0.t",
        "vlse32.v v8, (a0), a1; vfmul.vv v8, v8, v16; vfredosum.vs v24, v8, v24",
        "vle32.v v8, (a0); vsll.vi v8, v8, 2; vluxei32.v v24, (a0), v8; vse32.v v24, (a5)",
    ];
    let with = |grouping: &&'static str| {
        let head = format!("vsetvli t0, x0, e32, {grouping}, ta, ma");
        bodies.map(|body| kernel(&format!("{head}; {body}; {tail}"), (32, grouping)))
    };
    GROUPINGS[3..].iter().flat_map(with).collect()
}

#[test]
fn chains_of_vector_instructions_take_as_long_as_llvm_mca_says() {
    let kernels = loop_kernels("vdiv.vv v8, v24, v24; vmv.x.s a2, v8; add a3, a2, a2");
    compare(&kernels, |ours, theirs| ours == theirs);
}

/// `llvm-mca` holds an instruction back until it would finish after all before it, so there the
/// iterations hardly overlap. The model lets a short one finish first, as it does on the U74.
#[test]
fn iterations_overlap_more_than_llvm_mca_says() {
    let kernels = loop_kernels("sub a2, a2, t0; add a3, a3, t0");
    compare(&kernels, |ours, theirs| {
        ours <= theirs && 5 * ours >= 3 * theirs
    });
}

/// `llvm-mca` sees only the register that an instruction names.
#[test]
fn a_result_is_waited_for_in_every_register_of_its_group() {
    if tools::skips("the model of the X60", &[GCC]) {
        return;
    }
    let kernels = ["v8", "v11", "v12"].map(|it| {
        let code = format!("vmul.vv v8, v16, v24; vmv.x.s a2, {it}; add a3, a2, a2");
        kernel(&code, (32, "m4"))
    });
    // The product takes 16 cycles and holds its pipe for 4. The move takes 6.
    assert_eq!(on_the_model(&kernels), [22, 22, 10].map(|it| it * REPEATS));
}

#[test]
fn a_vector_access_misses_once_for_each_line() {
    if tools::skips("the model of the X60", &[GCC]) {
        return;
    }
    let counts = |code: &str| {
        let program = assemble(&format!(
            "li a2, 1024; vsetvli t0, x0, e32, m8, ta, ma; {code}"
        ));
        Simulator::new(&program)
            .timed_on(&X60)
            .run(&mut ())
            .unwrap()
            .counts
    };
    let misses = |code| counts(code).misses - counts("").misses;
    assert_eq!(misses("vle32.v v8, (a0)"), 4);
    assert_eq!(misses("vse32.v v8, (a0); vle32.v v8, (a0)"), 4);
    assert_eq!(misses("addi a0, a0, 4; vle32.v v8, (a0)"), 5);
    assert_eq!(misses("vlse32.v v8, (a0), a1"), 8);
    assert_eq!(misses("vlse32.v v8, (a0), a2"), 64);
    assert_eq!(misses("vluxei32.v v8, (a0), v16"), 1);
    assert_eq!(misses("vlse32.v v8, (a0), a2, v0.t"), 0);
    let cycles = |stride| counts(&format!("vlse32.v v8, (a0), {stride}")).cycles;
    assert_eq!(cycles("a2") - cycles("x0"), 63 * X60.caches.memory_cycles);
}

#[test]
fn its_vector_registers_have_256_bits() {
    if tools::skips("the model of the X60", &[GCC]) {
        return;
    }
    let program = assemble("csrr a0, vlenb");
    let bytes = |core| {
        Simulator::new(&program)
            .timed_on(core)
            .run(&mut ())
            .unwrap()
            .status
    };
    assert_eq!([&X60, &U74].map(bytes), [32, 16]);
}
