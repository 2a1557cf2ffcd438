//! "Did you mean": `nearest("chararry", TYPES)` is `chararray`.

/// The candidate that `name` most likely misspells, if any is close. Case costs nothing.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = (name.chars().count() + 1) / 3;
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_close_names() {
        assert_eq!(nearest("chararry", ["bytearray", "chararray"]), Some("chararray"));
        assert_eq!(nearest("count", ["COUNT", "CONCAT"]), Some("COUNT"));
        assert_eq!(nearest("x", ["y"]), None);
    }
}
