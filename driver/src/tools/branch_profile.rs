//! The profile that guides optimisation: how often each function of the unoptimised IR was entered, and
//! how each of its branches and switches went.
//!
//! All of that becomes advice in the IR, from which the passes draw frequencies and trip counts. Advice
//! never changes what a program means, so a wrong profile can only cost time.
//!
//! A function is found by its name and its [`fingerprint`], and not by its file. So one profile serves a
//! program whether its files are compiled together or one by one, and from any folder.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sysyc_frontend::{Code, Diagnostic, Source};
use sysyc_middle::ir::{CaseCounts, FuncId, Function, Inst, InstData, Module, Odds, Symbol};

use super::stored::Stored;

/// A warning names no more functions than this.
const MAX_NAMED: usize = 5;
/// In C a branch has the span of its operator alone. A profile that counts no entries was made with no margin.
const MARGIN: usize = 40;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct BranchProfile {
    /// A function whose name is taken gets a suffix, as in a module.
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
    fingerprint: String,
    /// How often it was called.
    #[serde(default)]
    pub(super) entered: Option<u64>,
    /// In the order of the source. A function that was never entered may leave out these and its switches.
    pub(super) branches: Vec<Outcomes>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) switches: Vec<Choices>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Outcomes {
    /// The times that the condition held.
    pub(super) held: u64,
    pub(super) failed: u64,
    pub(super) mispredicted: u64,
}

/// How often a switch saw the value of each case, and any other.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Choices {
    pub(super) cases: BTreeMap<i32, u64>,
    pub(super) others: u64,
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

/// The branches and the switches of `body`, each in the order of the source.
pub(super) fn decisions(body: &Function) -> (Vec<Inst>, Vec<Inst>) {
    let deciding = body.blocks().filter(|&it| body.successors(it).len() > 1);
    let mut all: Vec<Inst> = deciding.filter_map(|it| body.terminator(it)).collect();
    all.sort_by_key(|&it| body.span(it));
    all.into_iter()
        .partition(|&it| matches!(body.data(it), InstData::Branch { .. }))
}

/// The hash of the text of each branch, without white space. So a profile outlives edits that leave a
/// function's conditions as they were. Up to `margin` bytes of the operands count on either side.
fn fingerprint(body: &Function, branches: &[Inst], source: &Source, margin: usize) -> String {
    let text = source.text().as_bytes();
    let is_operand = |it: &&u8| !b"\n;,(){}&|?:".contains(it);
    let condition = |&branch| {
        let Range { start, end } = body.span(branch).range();
        let before = text
            .get(..start)?
            .iter()
            .rev()
            .take(margin)
            .take_while(is_operand);
        let after = text.get(end..)?.iter().take(margin).take_while(is_operand);
        text.get(start - before.count()..end + after.count())
            .filter(|_| start < end)
    };
    let bytes = branches.iter().map(condition).flat_map(|text| {
        let visible = text
            .into_iter()
            .flatten()
            .filter(|it| !it.is_ascii_whitespace());
        visible.copied().chain([0])
    });
    format!("{:016x}", hash(bytes))
}

/// FNV-1a, which unlike the standard library's hashes is the same in every release.
pub(super) fn hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

pub(super) fn defined(module: &Module) -> Vec<(FuncId, String)> {
    module
        .bodies()
        .map(|(id, _)| (id, module.declaration(id).name.clone()))
        .collect()
}

impl FunctionProfile {
    /// That of a `body` which has not run.
    pub(super) fn blank(body: &Function, source: &Source) -> Self {
        let (branches, switches) = decisions(body);
        let choices = |&switch| match body.data(switch) {
            InstData::Switch { cases, .. } => Choices {
                cases: cases.iter().map(|it| (it.0, 0)).collect(),
                others: 0,
            },
            _ => Choices::default(),
        };
        Self {
            fingerprint: fingerprint(body, &branches, source, MARGIN),
            entered: Some(0),
            branches: vec![Outcomes::default(); branches.len()],
            switches: switches.iter().map(choices).collect(),
        }
    }

    /// Whether it may be of the same function as `other`, which has all its branches.
    fn fits(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
            && (self.entered == Some(0) || self.branches.len() == other.branches.len())
    }

    fn add(&mut self, other: Self) {
        let add = |sum: &mut u64, more| *sum = sum.saturating_add(more);
        if let Some(count @ 1..) = other.entered {
            add(self.entered.get_or_insert(0), count);
            self.branches
                .resize(other.branches.len(), Outcomes::default());
            self.switches
                .resize(other.switches.len(), Choices::default());
        }
        for (sum, more) in self.branches.iter_mut().zip(other.branches) {
            add(&mut sum.held, more.held);
            add(&mut sum.failed, more.failed);
            add(&mut sum.mispredicted, more.mispredicted);
        }
        for (sum, more) in self.switches.iter_mut().zip(other.switches) {
            add(&mut sum.others, more.others);
            for (value, count) in more.cases.into_iter().filter(|it| it.1 > 0) {
                add(sum.cases.entry(value).or_default(), count);
            }
        }
    }

    fn advise(&self, body: &mut Function) {
        let (branches, switches) = decisions(body);
        for (branch, outcomes) in branches.into_iter().zip(&self.branches) {
            let mut data = body.data(branch).clone();
            if let InstData::Branch { odds, .. } = &mut data {
                *odds = outcomes.odds().or(*odds);
            }
            body.set_terminator(body.block_of(branch), data, body.span(branch));
        }
        if switches.len() == self.switches.len() {
            for (switch, choices) in switches.into_iter().zip(&self.switches) {
                let counts = CaseCounts::new(choices.cases.clone(), choices.others);
                body.set_case_counts(body.block_of(switch), Some(counts));
            }
        }
    }
}

impl BranchProfile {
    /// The functions that have `name` but for a suffix, as the `static` ones of several files may.
    fn namesakes(&self, name: &str) -> impl Iterator<Item = (&String, &FunctionProfile)> {
        let stem = name.split('.').next().unwrap_or(name);
        // `/` follows `.`, and sorts before all else that a name can hold.
        self.functions.range(stem.to_owned()..format!("{stem}/"))
    }

    /// Adds the counts of a run to those of the same function.
    pub(super) fn add(&mut self, name: String, counts: FunctionProfile) {
        let numbered = (1..).map(|it| format!("{name}.{it}"));
        let is_free = |key: &String| self.functions.get(key).is_none_or(|it| it.fits(&counts));
        let key = [name.clone()].into_iter().chain(numbered).find(is_free);
        let sum = self.functions.entry(key.expect("the numbers do not end"));
        let sum = sum.or_insert_with(|| FunctionProfile {
            fingerprint: counts.fingerprint.clone(),
            entered: Some(0),
            branches: Vec::new(),
            switches: Vec::new(),
        });
        sum.add(counts);
    }

    /// Gives its advice to the unoptimised `module`. A function that it does not fit gets none, and there
    /// is a warning. `is_part` excuses one that it has never heard of, which may not have been linked.
    pub(crate) fn apply(
        &self,
        module: &mut Module,
        source: &Source,
        is_part: bool,
    ) -> Option<Diagnostic> {
        let mut stale = Vec::new();
        for (id, name) in defined(module) {
            let body = module.body_mut(id).expect("it is defined");
            let wanted = FunctionProfile::blank(body, source);
            let namesakes = self.namesakes(&name).map(|it| it.1);
            let mut candidates = self
                .functions
                .get(&name)
                .into_iter()
                .chain(namesakes)
                .peekable();
            let is_excused = is_part && candidates.peek().is_none();
            let fits = |it: &&FunctionProfile| match it.entered {
                Some(_) => it.fits(&wanted),
                None => {
                    it.branches.len() == wanted.branches.len()
                        && it.fingerprint == fingerprint(body, &decisions(body).0, source, 0)
                }
            };
            match candidates.find(fits) {
                Some(profile) => {
                    profile.advise(body);
                    module.attributes_mut(Symbol::Function(id)).entry_count = profile.entered;
                }
                None if is_excused => {}
                None => stale.push(format!("`{name}`")),
            }
        }
        let more = if stale.len() > MAX_NAMED {
            " and others"
        } else {
            ""
        };
        stale.truncate(MAX_NAMED);
        let warning = Diagnostic::new(
            Code::RequestDoubt,
            format!(
                "the profile of {} is stale, and is not used for {}{more}",
                source.name(),
                stale.join(", ")
            ),
        );
        (!stale.is_empty()).then(|| warning.help("`sysyc profile --save` makes a new one"))
    }
}
