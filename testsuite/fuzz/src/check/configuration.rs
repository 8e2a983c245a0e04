//! The ways to compile a program, and their choice from a seed.

use std::fmt;

use fastrand::Rng;
use sysyc_backend_riscv::{Allocator, Options, Threads};
use sysyc_middle::ir::{InstData, Module, Odds};
use sysyc_middle::pass::{OptLevel, Pass, Pipeline, Registry};

use super::tools::Linking;

const ARCHITECTURES: [&str; 6] = [
    "rv64gc",
    "rv64gc_zba",
    "rv64gc_zbb",
    "rv64gc_zba_zbb",
    "rv64gcv",
    "rv64gcv_zba_zbb",
];
/// Nearly every generated program has floats.
const NARROW_ARCHITECTURES: [&str; 2] = ["rv32imafc", "rv32gc"];
const CORES: [&str; 3] = ["boom", "u74", "x60"];
/// Long enough for most pairs of passes to meet, and short enough that unrolling stays in bounds.
const MAX_RANDOM_PASSES: usize = 24;

/// What a command line would choose. It prints as that command line.
#[derive(Clone)]
pub(crate) struct Configuration {
    level: OptLevel,
    /// In place of the level's.
    passes: Option<Pipeline>,
    pub(crate) backend: Options,
    pub(super) linking: Linking,
    /// The seed of a made-up profile.
    profile: Option<u64>,
}

impl Configuration {
    /// What `-O0`, `-O1` or `-O2` chooses, with every verifier on.
    pub(crate) fn at(level: OptLevel) -> Self {
        let mut backend = Options::for_level(level);
        backend.verify = true;
        Self {
            level,
            passes: None,
            backend,
            linking: Linking::Relaxed,
            profile: None,
        }
    }

    /// `-O2 -march=rv64gcv`.
    pub(crate) fn vectorised() -> Self {
        let mut configuration = Self::at(OptLevel::O2);
        configuration.backend.isa.v = true;
        configuration
    }

    /// `-O2` with a few threads, which share every loop that they can, and perhaps with vectors.
    pub(crate) fn threaded(rng: &mut Rng) -> Self {
        let mut configuration = Self::at(OptLevel::O2);
        configuration.backend.isa.v = rng.u8(..4) == 0;
        configuration.with_threads(rng)
    }

    fn with_threads(mut self, rng: &mut Rng) -> Self {
        self.backend.threads = rng
            .u8(2..=4)
            .to_string()
            .parse()
            .expect("a number of threads");
        let pipeline = self.pipeline();
        self.with_passes(
            pipeline
                .passes()
                .iter()
                .map(|&it| it.set("work", 0).unwrap_or(it))
                .collect(),
        )
    }

    /// The sizes of vector register that its code is run with.
    pub(super) fn vector_bits(&self) -> &'static [u32] {
        if self.backend.isa.v {
            &[128, 256, 1024]
        } else {
            &[128]
        }
    }

    /// Any level, allocator and target, and sometimes any passes or any profile.
    pub(crate) fn random_mix(rng: &mut Rng) -> Self {
        let mut mix = match rng.u8(..8) {
            0 => Self::at(OptLevel::O0),
            1 | 2 => Self::at(OptLevel::O1),
            3..=5 => Self::at(OptLevel::O2),
            _ => Self::random_passes(rng),
        };
        let architecture = ARCHITECTURES[rng.usize(..ARCHITECTURES.len())];
        mix.backend.isa = architecture.parse().expect("a known architecture");
        mix.backend.core = CORES[rng.usize(..CORES.len())]
            .parse()
            .expect("a known core");
        mix.backend.allocator = if rng.bool() {
            Allocator::Linear
        } else {
            Allocator::Coloring
        };
        if rng.u8(..4) > 0 {
            mix.linking = Linking::Unrelaxed;
        }
        mix.profile = (rng.u8(..3) == 0).then(|| rng.u64(..));
        mix
    }

    /// The same on RV32.
    pub(crate) fn random_rv32(rng: &mut Rng) -> Self {
        let mut mix = Self::random_mix(rng);
        let architecture = NARROW_ARCHITECTURES[rng.usize(..NARROW_ARCHITECTURES.len())];
        mix.backend.isa = architecture.parse().expect("a known architecture");
        mix.backend.threads = Threads::ONE;
        mix
    }

    /// Gives every branch random odds, if there is a profile. No profile may make a program wrong.
    pub(super) fn apply_profile(&self, module: &mut Module) {
        let Some(mut rng) = self.profile.map(Rng::with_seed) else {
            return;
        };
        for id in module.functions().collect::<Vec<_>>() {
            let Some(body) = module.body_mut(id) else {
                continue;
            };
            for inst in body.all_insts().collect::<Vec<_>>() {
                let mut data = body.data(inst).clone();
                if let InstData::Branch { odds, .. } = &mut data {
                    let percent = [0, 1, 99, 100, rng.u8(..=100)][rng.usize(..5)];
                    *odds = Some(Odds::from_percent(percent).with_miss_percent(rng.u8(..=50)));
                    body.set_terminator(body.block_of(inst), data, body.span(inst));
                }
            }
        }
    }

    /// Passes in an order that a user might write: `-O2` with some changes, or any list at all.
    pub(crate) fn random_passes(rng: &mut Rng) -> Self {
        let registry = Registry::default();
        let any = |rng: &mut Rng| *rng.choice(registry.passes()).expect("there are passes");
        let usual = registry.pipeline(OptLevel::O2);
        let mut passes: Vec<Pass> = Vec::new();
        if rng.bool() {
            for &pass in usual.passes() {
                match rng.u8(..10) {
                    0 | 1 => {}
                    2 => passes.extend([pass, any(rng)]),
                    _ => passes.push(pass),
                }
            }
        } else {
            // Most passes find little to do until the first has made SSA form.
            passes.extend(usual.passes().first().filter(|_| rng.u8(..8) > 0));
            passes.extend((0..rng.usize(1..=MAX_RANDOM_PASSES)).map(|_| any(rng)));
        }
        let mut configuration = Self::at(OptLevel::O2).with_passes(passes);
        configuration.backend.isa.v = rng.bool();
        match rng.u8(..3) {
            0 => configuration.with_threads(rng),
            _ => configuration,
        }
    }

    pub(crate) fn with_passes(&self, passes: Vec<Pass>) -> Self {
        Self {
            passes: Some(passes.into_iter().collect()),
            ..self.clone()
        }
    }

    pub(crate) fn pipeline(&self) -> Pipeline {
        (self.passes.clone()).unwrap_or_else(|| Registry::default().pipeline(self.level))
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Options {
            isa,
            core,
            allocator,
            threads,
            ..
        } = &self.backend;
        if self.profile.is_some() {
            out.write_str("a random profile and ")?;
        }
        write!(
            out,
            "-{:?} --verify-each --regalloc={allocator}",
            self.level
        )?;
        write!(out, " -march={isa} -mtune={core}")?;
        if *threads != Threads::ONE {
            write!(out, " --threads={threads}")?;
        }
        self.passes
            .iter()
            .try_for_each(|passes| write!(out, " --passes={passes}"))
    }
}
