//! The profile that guides optimisation: how each branch of the unoptimised IR went.
//!
//! Each branch is given [`Odds`], from which the passes draw frequencies and trip counts.
//! Odds never change what a program means, so a wrong profile can only cost time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::{FuncId, Function, Inst, InstData, Module, Odds};

use super::stored::Stored;

/// A warning names no more functions than this.
const MAX_NAMED: usize = 5;

#[derive(Serialize, Deserialize)]
pub(crate) struct BranchProfile {
    pub(super) functions: BTreeMap<String, FunctionProfile>,
}

impl Stored for BranchProfile {
    const FORMAT: &str = "sysyc-profile";
    const VERSION: u32 = 1;
    const WRITER: &str = "sysyc profile --save";
}

#[derive(Serialize, Deserialize)]
pub(super) struct FunctionProfile {
    /// See [`fingerprint`].
    pub(super) fingerprint: String,
    /// In the order of the source.
    pub(super) branches: Vec<Outcomes>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Outcomes {
    /// The times that the condition held.
    pub(super) held: u64,
    pub(super) failed: u64,
    pub(super) mispredicted: u64,
}

impl Outcomes {
    fn odds(self) -> Option<Odds> {
        let total = self.held as f64 + self.failed as f64;
        let percent = |count: u64| (100.0 * count as f64 / total).round() as u8;
        // Only what never happened is given no chance at all.
        let (least, most) = (u8::from(self.held > 0), 100 - u8::from(self.failed > 0));
        let odds = Odds::from_percent(percent(self.held).clamp(least, most));
        (total > 0.0).then(|| odds.with_miss_percent(percent(self.mispredicted)))
    }
}

pub(super) fn branches(body: &Function) -> Vec<Inst> {
    let is_branch = |&inst: &Inst| matches!(body.data(inst), InstData::Branch { .. });
    let mut branches: Vec<Inst> = body.all_insts().filter(is_branch).collect();
    branches.sort_by_key(|&it| body.span(it));
    branches
}

/// The FNV-1a hash of the text of each branch, without white space. So a profile outlives edits
/// that leave a function's conditions as they were.
pub(super) fn fingerprint(body: &Function, source: &Source) -> String {
    let texts = branches(body)
        .into_iter()
        .map(|it| source.text().get(body.span(it).range()).unwrap_or_default());
    let bytes = texts.flat_map(|text| {
        text.bytes()
            .filter(|it| !it.is_ascii_whitespace())
            .chain([0])
    });
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

pub(super) fn defined(module: &Module) -> Vec<(FuncId, String)> {
    module
        .bodies()
        .map(|(id, _)| (id, module.declaration(id).name.clone()))
        .collect()
}

impl BranchProfile {
    /// Gives odds to the branches of the unoptimised `module`. If the profile does not fit some
    /// function, that one gets none, and there is a warning.
    pub(crate) fn apply(&self, module: &mut Module, source: &Source) -> Option<Diagnostic> {
        let mut stale = Vec::new();
        for (id, name) in defined(module) {
            let body = module.body_mut(id).expect("it is defined");
            let branches = branches(body);
            let fits = |it: &&FunctionProfile| {
                it.branches.len() == branches.len() && it.fingerprint == fingerprint(body, source)
            };
            let Some(profile) = self.functions.get(&name).filter(fits) else {
                stale.push(format!("`{name}`"));
                continue;
            };
            for (branch, outcomes) in branches.into_iter().zip(&profile.branches) {
                let mut data = body.data(branch).clone();
                if let InstData::Branch { odds, .. } = &mut data {
                    *odds = outcomes.odds();
                }
                body.set_terminator(body.block_of(branch), data, body.span(branch));
            }
        }
        let more = if stale.len() > MAX_NAMED {
            " and others"
        } else {
            ""
        };
        stale.truncate(MAX_NAMED);
        let warning = Diagnostic::warning(format!(
            "the profile of {} is stale, and is not used for {}{more}",
            source.name(),
            stale.join(", ")
        ));
        (!stale.is_empty()).then(|| warning.help("`sysyc profile --save` makes a new one"))
    }
}
