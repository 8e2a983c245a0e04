//! What a pass is: a plain function, with a name and perhaps options.

use super::{Context, ModuleContext, PassInfo};
use crate::ir::{Function, Module};
use std::fmt;

/// The most options that one pass takes.
const MAX_OPTIONS: usize = 8;

/// A named transformation. It prints as a list of passes names it: `loop-unroll<factor=2>`.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    info: PassInfo,
    pub(super) body: PassBody,
    pub(super) is_idempotent: bool,
    pub(super) is_isolated: bool,
    options: &'static [PassOption],
    /// What each option has been set to.
    settings: [Option<u32>; MAX_OPTIONS],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PassBody {
    Function(fn(&mut Function, &mut Context<'_>)),
    Module(fn(&mut Module, &mut ModuleContext<'_>)),
}

/// A number that users can set for a pass, and that it reads with [`Context::option`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassOption {
    /// Its name in a list of passes.
    pub name: &'static str,
    /// Its value where it is not set.
    pub default: u32,
}

impl PassOption {
    /// Describes an option.
    pub const fn new(name: &'static str, default: u32) -> PassOption {
        PassOption { name, default }
    }
}

impl Pass {
    /// A pass that works on one function at a time.
    pub const fn function(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Function, &mut Context<'_>),
    ) -> Pass {
        Pass::new(PassInfo::optional(name, summary), PassBody::Function(run))
    }

    /// A pass that works on the whole program.
    pub const fn module(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Module, &mut ModuleContext<'_>),
    ) -> Pass {
        Pass::new(PassInfo::optional(name, summary), PassBody::Module(run))
    }

    const fn new(info: PassInfo, body: PassBody) -> Pass {
        Pass {
            info,
            body,
            is_idempotent: false,
            is_isolated: false,
            options: &[],
            settings: [None; MAX_OPTIONS],
        }
    }

    /// The same pass, to be skipped on a function of which nothing has changed since it last ran there.
    pub const fn idempotent(mut self) -> Pass {
        self.is_idempotent = true;
        self
    }

    /// The same pass, which reads no body but the one that it is given, and keeps no state. In a large
    /// module it then works on [several functions at once](super::PassManager::with_jobs).
    pub const fn isolated(mut self) -> Pass {
        self.is_isolated = true;
        self
    }

    /// The same pass, taking these options.
    ///
    /// # Panics
    /// If there are more than eight.
    pub const fn with_options(mut self, options: &'static [PassOption]) -> Pass {
        assert!(options.len() <= MAX_OPTIONS, "too many options");
        self.options = options;
        self
    }

    /// The same pass with its option `name` set, if it has such an option.
    pub fn set(mut self, name: &str, value: u32) -> Option<Pass> {
        self.settings[self.options.iter().position(|it| it.name == name)?] = Some(value);
        Some(self)
    }

    /// Its name and summary.
    pub fn info(&self) -> PassInfo {
        self.info
    }

    /// The options that it takes.
    pub fn options(&self) -> &'static [PassOption] {
        self.options
    }

    /// Each option that is set, with its value.
    pub(super) fn settings(&self) -> impl Iterator<Item = (PassOption, u32)> {
        (self.options.iter().zip(self.settings))
            .filter_map(|(&option, value)| Some((option, value?)))
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings: Vec<String> = self
            .settings()
            .map(|(it, value)| format!("{}={value}", it.name))
            .collect();
        match settings.is_empty() {
            true => out.write_str(self.info.name),
            false => write!(out, "{}<{}>", self.info.name, settings.join(";")),
        }
    }
}
