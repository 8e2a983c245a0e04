//! Suggestions for a misspelt name.

/// The candidate closest to `name`, if one is close enough to be what was meant. Of equally
/// close ones, the first in alphabetical order wins, so the order of `candidates` does not matter.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    /// Comparing takes quadratic time, and nobody types a longer name by hand.
    const MAX_LENGTH: usize = 100;
    if name.len() > MAX_LENGTH {
        return None;
    }
    let tolerance = name.len().div_ceil(3);
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|it| (strsim::osa_distance(&name, &it.to_lowercase()), it))
        .filter(|&(distance, _)| distance <= tolerance && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest_name;

    #[test]
    fn suggests_only_what_is_close() {
        let names = ["licm", "sccp", "mem2reg", "N"];
        assert_eq!(nearest_name("lcim", names), Some("licm"));
        assert_eq!(nearest_name("n", names), Some("N"));
        assert_eq!(nearest_name("x", names), None);
        assert_eq!(nearest_name("vectorize", names), None);
    }
}
