//! Turns copies that happen at once into copies that happen one after another.

use crate::mir::Reg;
use rustc_hash::FxHashMap;

/// One step of a parallel copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Copy {
        to: Reg,
        from: Reg,
    },
    /// Puts the value of a register aside, to break a cycle. One value is aside at a time.
    Save(Reg),
    /// Writes the value that was put aside.
    Restore(Reg),
}

/// Orders `copies`, given as `(to, from)` with no destination twice, so that no register is
/// written before it has been read.
pub(crate) fn sequence(copies: &[(Reg, Reg)], mut emit: impl FnMut(Step)) {
    let copies = || copies.iter().copied().filter(|(to, from)| to != from);
    let mut sources: FxHashMap<Reg, Reg> = copies().collect();
    let mut readers: FxHashMap<Reg, u32> = FxHashMap::default();
    for (_, from) in copies() {
        *readers.entry(from).or_default() += 1;
    }
    for (mut to, _) in copies() {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = sources.remove(&to)
        {
            emit(Step::Copy { to, from });
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    // Only cycles are left.
    for (first, _) in copies() {
        let mut to = first;
        while let Some(from) = sources.remove(&to) {
            if to == first {
                emit(Step::Save(first));
            }
            emit(match from == first {
                true => Step::Restore(to),
                false => Step::Copy { to, from },
            });
            to = from;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_destination_gets_the_old_value_of_its_source() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let count = random.usize(1..9);
            let mut copies = Vec::new();
            let mut expected: Vec<usize> = (0..count).collect();
            for (to, value) in expected.iter_mut().enumerate() {
                if random.u8(..4) != 0 {
                    *value = random.usize(..count);
                    copies.push((Reg::physical(to), Reg::physical(*value)));
                }
            }
            let mut values: Vec<usize> = (0..count).collect();
            let mut aside = None;
            sequence(&copies, |step| match step {
                Step::Copy { to, from } => values[to.index()] = values[from.index()],
                Step::Save(reg) => assert_eq!(aside.replace(values[reg.index()]), None),
                Step::Restore(reg) => values[reg.index()] = aside.take().unwrap(),
            });
            assert_eq!(values, expected, "{copies:?}");
        }
    }
}
