//! A few instructions at a time: their faults, and their cycles against the cores' figures.

use sysyc_simulator::cores::{BOOM, CoreModel, U74, X60};
use sysyc_simulator::{Access, Fault, Program, Simulator};

const START: u64 = 0x1_0000;
const EXIT: [u32; 2] = [0x05d0_0893, 0x0000_0073];

fn program(words: &[u32]) -> Program {
    let bytes: Vec<u8> = words
        .iter()
        .chain(&EXIT)
        .flat_map(|it| it.to_le_bytes())
        .collect();
    let mut program = Program::new(START);
    program.add_segment(START..START + bytes.len() as u64, bytes, Access::Execute);
    program
}

/// The cycles of one iteration of a loop that holds `body` eight times, its counter and its branch.
fn cycles_per_iteration(core: &CoreModel, body: u32) -> u64 {
    const ITERATIONS: u64 = 4096;
    // lui t0, 1; nop; then addi t0, t0, -1; bnez t0, -36
    let words = [
        &[0x0000_12b7, 0x13][..],
        &[body; 8],
        &[0xfff2_8293, 0xfc02_9ee3],
    ]
    .concat();
    let counts = Simulator::new(&program(&words))
        .timed_on(core)
        .run(&mut ())
        .unwrap()
        .counts;
    assert_eq!(counts.instructions, 10 * ITERATIONS + 4);
    counts.cycles / ITERATIONS
}

#[test]
fn loops_take_the_time_that_the_figures_give() {
    const INDEPENDENT: u32 = 0x0010_0513; // li a0, 1
    const MULTIPLY: u32 = 0x02a5_0533; // mul a0, a0, a0
    const FLOAT_ADD: u32 = 0x00a5_7553; // fadd.s fa0, fa0, fa0
    const LOAD: u32 = 0x0001_2503; // lw a0, 0(sp)
    let on =
        |core| [INDEPENDENT, MULTIPLY, FLOAT_ADD, LOAD].map(|it| cycles_per_iteration(core, it));
    assert_eq!(on(&BOOM), [5, 8 * 6, 8 * 7, 8]);
    assert_eq!(on(&U74), [5, 8 * 3, 8 * 5, 9]);
}

#[test]
fn boom_has_one_multiplier() {
    const MULTIPLY: u32 = 0x02c5_8533; // mul a0, a1, a2
    assert_eq!(cycles_per_iteration(&BOOM, MULTIPLY), 8);
}

/// The figures are those of `llvm-mca-22 -mcpu=sifive-u74 -mattr=+zba,+zbb`.
#[test]
fn the_u74_has_one_pipe_for_bits_and_is_slower_on_wide_operands() {
    let on_u74 = |body| cycles_per_iteration(&U74, body);
    // sh1add, min and clz of a1 and a2, which share their pipe with the branch; and andn.
    let bits = [0x20c5_a533, 0x0ac5_c533, 0x6005_9513, 0x40c5_f533];
    assert_eq!(bits.map(on_u74), [9, 9, 9, 5]);
    // divw and div of a1 and a2, and fdiv.s and fdiv.d of fa1 and fa2.
    let quotients = [0x02c5_c53b, 0x02c5_c533, 0x18c5_f553, 0x1ac5_f553];
    assert_eq!(quotients.map(|it| on_u74(it).div_ceil(8)), [33, 65, 26, 55]);
    // fadd.d and fmadd.d, each of fa0 alone.
    assert_eq!([0x02a5_7553, 0x52a5_7543].map(on_u74), [8 * 7; 2]);
}

#[test]
fn counters_count_instructions_and_cannot_be_written() {
    // nop; nop; then rdcycle, rdtime or rdinstret a0
    for read in [0xc000_2573, 0xc010_2573, 0xc020_2573] {
        let program = program(&[0x13, 0x13, read]);
        assert_eq!(Simulator::new(&program).run(&mut ()).unwrap().status, 2);
    }
    const WRITE: u32 = 0xc005_1073; // csrw cycle, a0
    let trap = Simulator::new(&program(&[WRITE])).run(&mut ()).unwrap_err();
    assert_eq!(trap.fault, Fault::IllegalInstruction(WRITE));
}

#[test]
fn ctzw_ignores_the_upper_half() {
    // li a0, 1; slli a0, a0, 40; ctzw a0, a0
    let program = program(&[0x0010_0513, 0x0285_1513, 0x6015_151b]);
    assert_eq!(Simulator::new(&program).run(&mut ()).unwrap().status, 32);
}

#[test]
fn faults_name_their_instruction() {
    let trap = |words: &[u32]| {
        let trap = Simulator::new(&program(words))
            .max_steps(1000)
            .run(&mut ())
            .unwrap_err();
        (trap.fault, trap.address - START)
    };
    assert_eq!(trap(&[0x13, 0x0080_2503]), (Fault::StrayRead(8), 4)); // lw a0, 8(zero)
    assert_eq!(trap(&[0x0517, 0x0005_2023]), (Fault::StrayWrite(START), 4)); // to its own code
    assert_eq!(trap(&[0x13, 0x0000_0067]), (Fault::StrayJump(0), 4));
    assert_eq!(
        trap(&[0x13, 0xffff_ffff]),
        (Fault::IllegalInstruction(u32::MAX), 4)
    );
    assert_eq!(trap(&[0x6f]), (Fault::StepLimit, 0));
}

const E32_M2: u32 = 0x0d10_72d7; // vsetvli t0, x0, e32, m2, ta, ma

#[test]
fn vector_instructions_with_reserved_registers_are_illegal() {
    let fault = |words: &[u32]| {
        Simulator::new(&program(words))
            .run(&mut ())
            .err()
            .map(|it| it.fault)
    };
    // Each pair is an instruction that is legal, and its neighbour that is not.
    let pairs = [
        (0x030c_0457, 0x030c_04d7), // vadd.vv v8, v16, v24; and into v9
        (0x010c_0457, 0x010c_0057), // vadd.vv v8, v16, v24, v0.t; and into v0
        (0xc6ac_2457, 0xc68c_2457), // vwadd.vv v8, v10, v24; and of v8
        (0xb280_b457, 0xb280_b557), // vnsrl.wi v8, v8, 1; and into v10
        (0x630c_0857, 0x630c_08d7), // vmseq.vv v16, v16, v24; and into v17
        (0x3b00_b457, 0x3b00_b857), // vslideup.vi v8, v16, 1; and into v16
        (0x330c_0457, 0x330c_0c57), // vrgather.vv v8, v16, v24; and into v24
        (0x5318_2457, 0x5318_2857), // viota.m v8, v17; and into v16
        (0x2201_0f07, 0x2201_0f87), // vlseg2e8.v v30, (sp); and into v31
        (0x9f00_b457, 0x9f10_b457), // vmv2r.v v8, v16; and of v17
    ];
    for (legal, illegal) in pairs {
        assert_eq!(fault(&[E32_M2, legal]), None, "{legal:#x}");
        assert_eq!(
            fault(&[E32_M2, illegal]),
            Some(Fault::IllegalInstruction(illegal))
        );
        // There is no valid `vtype` at the start.
        assert_eq!(fault(&[legal]), Some(Fault::IllegalInstruction(legal)));
    }
}

#[test]
fn a_vector_load_faults_at_its_first_stray_element_or_stops_there() {
    // The page of the code is the last that is mapped: lui a0, 0x11; addi a0, a0, -12
    let run = |load| {
        const READ_LENGTH: u32 = 0xc200_2573; // csrr a0, vl
        let program = program(&[0x0001_1537, 0xff45_0513, E32_M2, load, READ_LENGTH]);
        let outcome = Simulator::new(&program).run(&mut ());
        outcome.map(|it| it.status).map_err(|it| it.fault)
    };
    assert_eq!(run(0x0205_6407), Err(Fault::StrayRead(0x1_1000))); // vle32.v v8, (a0)
    assert_eq!(run(0x0305_6407), Ok(3)); // vle32ff.v v8, (a0)
    assert_eq!(run(0x0005_6407), Ok(8)); // vle32.v v8, (a0), v0.t
    assert_eq!(run(0x0300_6407), Err(Fault::StrayRead(0))); // vle32ff.v v8, (zero)
    assert_eq!(run(0x0205_6427), Err(Fault::StrayWrite(0x1_0ff4))); // vse32.v v8, (a0)
}

#[test]
fn no_vector_instruction_makes_the_simulator_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let outcomes = (0..20_000).map(|_| {
        let setting = 0x0000_72d7 | random.u32(..32) << 20;
        // Registers are often aligned, and `rs1` is often `sp`.
        let bits = random.u32(..) & [!0x7f, !0x0073_83ff][random.usize(..2)];
        let from_stack = bits & !0x100f_8000 | 2 << 15;
        let word = [bits | 0x57, from_stack | 0x07, from_stack | 0x27][random.usize(..3)];
        let program = program(&[setting, word]);
        Simulator::new(&program)
            .max_bytes(1 << 20)
            .timed_on(&X60)
            .run(&mut ())
    });
    let ended = outcomes.filter(Result::is_ok).count();
    assert!(ended > 1000 && ended < 19_000, "{ended}");
}

#[test]
fn no_bits_make_the_simulator_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let outcomes = (0..3000).map(|_| {
        let words: Vec<u32> = (0..4).map(|_| random.u32(..)).collect();
        let program = program(&words);
        Simulator::new(&program)
            .max_bytes(1 << 20)
            .max_steps(100)
            .run(&mut ())
    });
    let ended = outcomes.filter(Result::is_ok).count();
    assert!(ended > 0 && ended < 3000);
    assert!(Program::from_elf(b"\x7fELF").is_err());
}
