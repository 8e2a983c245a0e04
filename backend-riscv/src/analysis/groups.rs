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
        for key in 0..bound {
            starts[key + 1] += starts[key];
        }
        let mut values: Vec<T> = pairs.iter().map(|&(_, value)| value).collect();
        for &(key, value) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            values[starts[key as usize] as usize] = value;
        }
        Groups { starts, values }
    }

    /// The values of `key`; none if it is beyond the bound.
    pub(crate) fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.values[start as usize..end as usize],
            _ => &[],
        }
    }
}
