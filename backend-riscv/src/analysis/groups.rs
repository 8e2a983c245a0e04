//! Lists of values by key, all in one allocation.

/// For each key below some bound, the values that were given for it, in their order.
pub(crate) struct Groups<T> {
    /// Where the values of each key start; one more entry tells where the last ones end.
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Sorts `pairs` of a key and a value by counting. Every key is below `bound`.
    pub(crate) fn new(bound: usize, pairs: &[(u32, T)]) -> Groups<T> {
        let mut starts = vec![0; bound + 1];
        for &(key, _) in pairs {
            starts[key as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut values: Vec<T> = pairs.iter().map(|&(_, value)| value).collect();
        for &(key, value) in pairs.iter().rev() {
            let start = &mut starts[key as usize];
            *start -= 1;
            values[*start as usize] = value;
        }
        Groups { starts, values }
    }

    /// The same groups, with what `add` adds to a list in place of each value.
    pub(crate) fn expand<U>(mut self, add: impl Fn(&T, &mut Vec<U>)) -> Groups<U> {
        let mut values = Vec::with_capacity(4 * self.values.len());
        let mut start = 0;
        for end in &mut self.starts[1..] {
            for value in &self.values[start..*end as usize] {
                add(value, &mut values);
            }
            start = std::mem::replace(end, values.len() as u32) as usize;
        }
        Groups {
            starts: self.starts,
            values,
        }
    }

    /// The values of `key`; none if it is beyond the bound.
    pub(crate) fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.values[start as usize..end as usize],
            _ => &[],
        }
    }
}
