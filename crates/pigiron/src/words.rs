//! Numbers and users' text as a terminal shows them.

/// `12,345`
pub fn grouped(count: u64) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len().div_ceil(3)).map(|group| digits.len() - 3 * group).collect::<Vec<_>>() {
        digits.insert(at, ',');
    }
    digits
}

/// `1 row`, `12,345 rows`
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    let units = [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|(_, unit)| bytes as f64 >= *unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => counted(bytes, "byte"),
    }
}

/// With control characters written out, so that data cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}

/// Printable, and cut to about this many characters.
pub fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some(_) => printable(&text.chars().take(length - 1).collect::<String>()) + "…",
        None => printable(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_easy_to_read() {
        assert_eq!(
            [0, 1, 999, 1_234_567].map(|n| counted(n, "row")),
            ["0 rows", "1 row", "999 rows", "1,234,567 rows"]
        );
        assert_eq!([12, 38_240_000].map(size), ["12 bytes", "38.2 MB"]);
    }
}
